//! A reference page that works offline as one file.

mod present;
mod renderer;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::project::Cache;

const GENERATOR: &str = r#"<meta name="generator" content="oas-extract">"#;
const STARTER: &str = include_str!("start.js");

pub fn page(mut document: Json, cache: &Cache) -> Result<String> {
    // A comment opener inside a script changes where HTML thinks that the script ends.
    let renderer = renderer::script(cache)?.replace("<!--", r"\x3C!--");
    let title = document["info"]["title"].as_str().unwrap_or_default();
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    present::arrange(&mut document);
    let data = document.to_string().replace('<', r"\u003c");
    let starter = STARTER.replace('\r', "");
    let [renderer_hash, starter_hash] =
        [&renderer, &starter].map(|it| BASE64_STANDARD.encode(Sha256::digest(it)));
    let credit = renderer::credit();
    // The policy lets only these two scripts run, and lets nothing reach the network.
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{renderer_hash}' 'sha256-{starter_hash}'; style-src 'unsafe-inline'; img-src data:; font-src data:">
<title>{title}</title>
</head>
<body>
<div id="reference"></div>
<script type="application/json" id="document">{data}</script>
<!-- {credit} -->
<script>{renderer}</script>
<script>{starter}</script>
</body>
</html>
"#
    ))
}

pub fn is_our_page(text: &str) -> bool {
    text.contains(GENERATOR)
}
