//! A reference page that works offline as one file. The code that runs in it is in `page/`.

mod contents;
mod integers;
mod logins;
mod prose;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

const GENERATOR: &str = r#"<meta name="generator" content="oas-extract">"#;
const STYLE: &str = include_str!("page/style.css");
/// Each comes after those that it imports. They share one scope, so top-level names must differ.
const MODULES: [&str; 14] = [
    include_str!("page/data.js"),
    include_str!("page/dom.js"),
    include_str!("page/schema.js"),
    include_str!("page/tree.js"),
    include_str!("page/texts.js"),
    include_str!("page/samples.js"),
    include_str!("page/curl.js"),
    include_str!("page/evidence.js"),
    include_str!("page/parameters.js"),
    include_str!("page/operation.js"),
    include_str!("page/search.js"),
    include_str!("page/overview.js"),
    include_str!("page/sidebar.js"),
    include_str!("page/main.js"),
];

pub fn page(document: &Json) -> String {
    let title = document["info"]["title"].as_str().unwrap_or_default();
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    let data = [
        ("document", document),
        ("contents", &contents::groups(document)),
        ("prose", &prose::rendered(document)),
        ("integers", &integers::large(document)),
    ];
    let data = data.map(|(id, json)| {
        let json = json.to_string().replace('<', r"\u003c");
        format!(r#"<script type="application/json" id="data-{id}">{json}</script>"#)
    });
    let data = data.join("\n");
    let script =
        MODULES.iter().flat_map(|it| it.lines()).filter(|it| !it.starts_with("import ")).join("\n");
    let style = STYLE.lines().join("\n");
    let [script_hash, style_hash] =
        [&script, &style].map(|it| BASE64_STANDARD.encode(Sha256::digest(it)));
    // The policy admits only this script and this style, and lets nothing reach the network.
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
{data}
<script type="module">{script}</script>
</body>
</html>
"#
    )
}

pub fn is_our_page(text: &str) -> bool {
    text.contains(GENERATOR)
}
