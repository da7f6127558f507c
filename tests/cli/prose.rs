//! Under `--base auto`, the published documents lend words and nothing else.

use oas_extract::document::Document;
use serde_json::{Value, json};

use crate::fixtures::{DOCUMENT, PING, RECORDS, commit_all, shop};
use crate::network::{endpoint, honest, run};
use crate::server::{Reply, Server};

fn down() -> Server {
    endpoint(|_| Reply::status(403))
}

fn strip_prose(node: &mut Value, holds_names: bool) {
    const PROSE: [&str; 7] = [
        "summary",
        "description",
        "externalDocs",
        "example",
        "examples",
        "x-codeSamples",
        "x-base-license",
    ];
    node.as_array_mut().into_iter().flatten().for_each(|it| strip_prose(it, false));
    if let Value::Object(entries) = node {
        entries.retain(|key, _| holds_names || !PROSE.contains(&key.as_str()));
        for (key, value) in entries {
            strip_prose(value, !holds_names && key == "properties");
        }
    }
}

#[test]
fn the_published_documents_lend_only_words() {
    let store = shop();
    run(&store, &endpoint(honest), &[]).exits(0).says("with its published prose");
    let mut lent = store.json(DOCUMENT);
    let (document, paths) = (Document(&lent), &lent["paths"]);

    let create = &paths["/admin/customer-groups"]["post"];
    assert_eq!(
        [&create["summary"], &create["description"]],
        ["Create Customer Group", "Published prose."]
    );
    let media = &create["requestBody"]["content"]["application/json"];
    assert_eq!(media["example"], json!({ "name": "VIP" }));
    let name = document.member(&media["schema"], "name").unwrap();
    assert!(name["description"].is_string() && name.get("example").is_none(), "{name}");

    let get = &paths["/admin/currencies/{code}"]["get"];
    assert_eq!(get["parameters"][0]["description"], "Which one.");
    assert_eq!(get["responses"]["200"]["description"], "The currency.");
    let media = &get["responses"]["200"]["content"]["application/json"];
    assert!(media.get("example").is_none());
    let currency = document.member(&media["schema"], "currency").unwrap();
    assert_eq!(document.member(currency, "code").unwrap()["example"], "usd");

    assert_eq!(paths["/admin/currencies"]["get"]["x-codeSamples"][0]["source"], "curl it");
    assert_eq!(paths["/auth/{actor_type}/{auth_provider}"]["post"]["summary"], "Authenticate User");
    assert!(lent["tags"].to_string().contains("What a shopper does"));

    store.run(["--base", "package"]).exits(0);
    let mut plain = store.json(DOCUMENT);
    assert_eq!(lent["x-extraction"]["base"], "annotated");
    lent["x-extraction"]["base"] = "package".into();
    strip_prose(&mut lent, false);
    strip_prose(&mut plain, false);
    assert!(lent == plain);
}

const OVERLAY: &str = r#"overlay: 1.1.0
actions:
  - target: $.paths['/admin/currencies'].get['x-codeSamples'][?@.lang == 'Shell']
    remove: true
  - target: $.paths['/admin/customer-groups'].post.description
    remove: true
  - target: $.paths['/store/currencies'].get
    update: { x-team: Prices, description: Ours., x-codeSamples: [{ lang: Go, source: get() }] }
"#;

#[test]
fn an_outage_gives_the_same_bytes() {
    let narrow = ["--only", "store", "--openapi", "3.0", "--format", "yaml"];
    for (flags, file) in [(&[][..], DOCUMENT), (&narrow[..], "openapi/openapi.yaml")] {
        let store = shop();
        store.write("overlay.yaml", OVERLAY);
        store.write("oas-extract.toml", "overlays = ['overlay.yaml']");
        run(&store, &endpoint(honest), flags).exits(0);
        let before = [store.read(file), store.read(RECORDS)];
        run(&store, &down(), flags).exits(0).says("403").says("is kept");
        assert!([store.read(file), store.read(RECORDS)] == before, "{flags:?}");
    }
}

#[test]
fn an_outage_hides_no_change_of_the_store_or_its_version() {
    let (store, down) = (shop(), down());
    run(&store, &endpoint(honest), &[]).exits(0);
    commit_all(&store);
    let url = format!("{}/versions", down.url);
    let since = [
        "diff",
        "--since",
        "HEAD",
        "--fail-on",
        "any",
        "--cache-dir",
        "cache",
        "--versions-url",
        &url,
    ];
    store.run(since).exits(0);

    store.write("src/api/store/ping/route.ts", PING);
    store.write(DOCUMENT, store.read(DOCUMENT).replacen("2.23.1", "2.17.2", 1));
    run(&store, &down, &[]).exits(0).says("of 2.17.2");
    let document = store.json(DOCUMENT);
    assert_eq!(document["x-extraction"]["prose"], "2.17.2");
    assert!(document["paths"]["/store/ping"].is_object());
    assert_eq!(
        document["paths"]["/admin/customer-groups"]["post"]["description"],
        "Published prose."
    );
}

#[test]
fn an_outage_keeps_the_prose_of_a_format_1_document() {
    let store = shop();
    run(&store, &endpoint(honest), &["--base", "published"]).exits(0);
    let mut old = store.json(DOCUMENT);
    old.as_object_mut().unwrap().remove("x-extraction");
    old["x-oas-extract"] = json!({ "format": 1, "medusa": "2.23.1", "base": "corrected" });
    store.write(DOCUMENT, old.to_string());
    run(&store, &down(), &[]).exits(0);
    let paths = &store.json(DOCUMENT)["paths"];
    assert_eq!(paths["/auth/{actor_type}/{auth_provider}"]["post"]["summary"], "Authenticate User");
    assert!(paths.get("/admin/never-served/{id}").is_none());
}
