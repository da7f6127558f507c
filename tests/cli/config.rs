//! `oas-extract.toml`, overlays and audiences.

use serde_json::json;

use crate::fixtures::*;
use crate::support::Scratch;

fn with_overlay(actions: &str) -> Scratch {
    let store = shop();
    store.write("oas-extract.toml", "overlays = ['docs/extra.yaml']");
    store.write(
        "docs/extra.yaml",
        format!("overlay: 1.1.0\ninfo: {{ title: Extra, version: '1' }}\nactions:{actions}"),
    );
    store
}

#[test]
fn the_file_sets_what_flags_set_and_flags_win() {
    let store = shop();
    let config = "# Saved on Windows\nbase = 'none'\nout = 'spec'\nonly = 'admin'\ntitle = 'Läden'\nversion = '7'\nservers = ['https://shop.example']\n";
    store.write("oas-extract.toml", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    store.run(["--offline"]).exits(0);
    let document = store.json("spec/openapi.json");
    assert_eq!(document["info"], json!({ "title": "Läden", "version": "7" }));
    assert_eq!(document["servers"], json!([{ "url": "https://shop.example" }]));
    assert_eq!(operations(&document), ["GET /admin/margins"]);
    assert_eq!(
        operations(&extract(&store, &["--out", "openapi", "--only", "store"])),
        ["GET /store/brands"]
    );
}

#[test]
fn an_unknown_key_code_or_audience_is_named() {
    let store = shop();
    store
        .run(["--base", "none", "--only", "stoer"])
        .exits(2)
        .says("stoer")
        .says("admin, auth, core");
    for (config, name) in
        [("titel = 'x'", "titel"), ("silence = ['unresolvd']", "unresolvd"), ("base = 3", "base")]
    {
        store.write("oas-extract.toml", config);
        store.run(WITHOUT_CORE).exits(2).says("oas-extract.toml").says(name);
    }
}

#[test]
fn excluded_and_internal_routes_go_with_their_schemas() {
    let store = shop();
    store.write("src/api/store/brands-old/route.ts", format!("/** @deprecated */\n{PING}"));
    store.write(
        "src/api/admin/margins/route.ts",
        route_that_sends("Margin").replace("export", "/** @internal */\nexport"),
    );
    store.write("oas-extract.toml", "exclude = ['GET /*/brands', 'POST /admin/products']");
    store.run(WITHOUT_CORE).exits(0).says("products` under `exclude` matches no route");
    let document = store.json(DOCUMENT);
    assert_eq!(operations(&document), ["GET /store/brands-old"]);
    assert_eq!(document["paths"]["/store/brands-old"]["get"]["deprecated"], true);
    assert!(!store.read(DOCUMENT).contains("Margin") && !store.read(RECORDS).contains("margins"));
    assert_eq!(
        extract(&store, &["--internal"])["paths"]["/admin/margins"]["get"]["x-internal"],
        true
    );
}

#[test]
fn audiences_and_origins_narrow_together() {
    let store = shop();
    store.run(["--base", "package", "--only", "custom", "--only", "admin"]).exits(0);
    assert_eq!(operations(&store.json(DOCUMENT)), ["GET /admin/margins"]);
    assert!(!store.read(DOCUMENT).contains("AdminProduct"));
}

#[test]
fn an_overlay_updates_copies_and_removes_in_order() {
    let store = with_overlay(
        "
  - target: $.paths['/store/brands'].get
    update: { summary: All brands, tags: [One, Two, Three] }
  - target: $.paths.*.get.tags[?@ == 'One' || @ == 'Two']
    remove: true
  - target: $.paths['/admin/margins'].get.summary
    copy: $.paths['/store/brands'].get.summary
  - target: $.servers
    update: { url: 'https://shop.example' }
  - target: $.paths['/admin/margins'].get['x-source']
    remove: true",
    );
    let document = extract(&store, &[]);
    assert_eq!(document["paths"]["/store/brands"]["get"]["tags"], json!(["Store Brands", "Three"]));
    assert_eq!(document["paths"]["/admin/margins"]["get"]["summary"], "All brands");
    assert!(document["paths"]["/admin/margins"]["get"].get("x-source").is_none());
    assert_eq!(document["servers"][1]["url"], "https://shop.example");
    assert_eq!(store.json(RECORDS)[0]["summary"], "All brands");
}

#[test]
fn an_overlay_reuses_an_action_and_adds_a_custom_operation() {
    let store = with_overlay(
        "
  - target: $.paths
    update: { /health: { get: { responses: { 200: { description: Up } } } } }
  - { $ref: '#/components/actions/retire', target: $.paths.*.get }
components:
  actions:
    retire: { fields: { update: { deprecated: true } } }",
    );
    let document = extract(&store, &[]);
    assert_eq!(document["paths"]["/health"]["get"]["x-origin"], "custom");
    let records = store.json(RECORDS);
    let records = records.as_array().unwrap();
    assert_eq!(records.len(), 3);
    assert!(records.iter().all(|it| it["deprecated"] == true && it["origin"] == "custom"));
}

#[test]
fn a_faulty_overlay_is_named() {
    let cases = [
        ("{ target: \"$.paths['/gone']\", update: {} }", "`$.paths['/gone']` matches nothing"),
        ("{ target: '$.paths[', update: {} }", "is no JSONPath"),
        ("{ target: $.info, updaet: {} }", "unknown key `updaet`"),
        ("{ target: $.info, update: { title: [] } }", "`title`: cannot merge array into string"),
        ("{ target: $.components.schemas.Brand, remove: true }", "#/components/schemas/Brand"),
        ("{ target: $.info, $ref: '#/components/actions/gone' }", "is no reusable action"),
        ("{ target: $, remove: true }", "root cannot be removed"),
    ];
    for (action, cause) in cases {
        with_overlay(&format!(" [{action}]"))
            .run(WITHOUT_CORE)
            .exits(2)
            .says("extra.yaml")
            .says(cause);
    }
}

#[test]
fn an_exclusion_that_can_mean_no_route_is_an_error() {
    let server = "import express from 'express'
        express().get('/debug', (req, res) => res.json({})).listen(3000)";
    for project in [shop(), express(&[("src/server.ts", server)])] {
        for rule in ["/admin/margin", "/debgu", "POST /debug"] {
            project.write("oas-extract.toml", format!("exclude = ['{rule}']"));
            project
                .run(WITHOUT_CORE)
                .exits(2)
                .says(&format!("`{rule}` under `exclude` matches no route"));
            assert!(!project.path(DOCUMENT).exists());
        }
        // A revision's slip does not block the change that mends it.
        commit_all(&project);
        project.write("oas-extract.toml", "");
        project.run(["diff", "--since", "main", "--base", "none"]).exits(0);
    }
}

#[test]
fn a_warning_shows_no_secret() {
    let server = "import express from 'express'
        express().get('/in/(a|b)/sk_live_hunter2abcdefg', (req, res) => res.json({})).listen(3000)";
    let run = express(&[("src/server.ts", server)]).run(WITHOUT_CORE).exits(0).says("[masked]");
    assert!(!run.stderr.contains("hunter2"));
}
