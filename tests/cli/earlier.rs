//! A run that lacks an input leaves alone the document that had it.

use std::fs;

use crate::fixtures::*;
use crate::support::{PACKAGE_JSON, Scratch};

const WITH_PLUGIN: &str = r#"module.exports = { plugins: ["./vendor/back-office"] }"#;

fn shop_with_plugin() -> Scratch {
    let store = shop();
    store.write("medusa-config.js", WITH_PLUGIN);
    store.write("vendor/back-office/package.json", r#"{ "name": "back-office" }"#);
    store.write("vendor/back-office/src/api/admin/desks/route.ts", PING);
    store
}

/// Every command that meets the committed document names the cause, and the files stay.
#[track_caller]
fn assert_guarded(store: &Scratch, flags: &[&str], cause: &str) {
    let before = [store.read(DOCUMENT), store.read(RECORDS)];
    store.run(flags).exits(2).says(cause).says("--force");
    for command in [&["--check"][..], &["diff", "--since", "HEAD"]] {
        store.run(command.iter().chain(flags)).exits(2).says(cause);
    }
    assert!([store.read(DOCUMENT), store.read(RECORDS)] == before);
}

#[test]
fn a_plugin_that_is_gone_stops_the_run_until_it_is_forced() {
    let store = shop_with_plugin();
    extract(&store, &[]);
    commit_all(&store);
    fs::remove_dir_all(store.path("vendor/back-office/src")).unwrap();
    assert_guarded(&store, &WITHOUT_CORE, "`./vendor/back-office` is not built");
    store.run(["--base", "none", "--only", "back-office"]).exits(2).says("is not built");

    assert!(!operations(&extract(&store, &["--force"])).contains(&"GET /admin/desks".into()));
    store.write("src/api/store/ping/route.ts", PING);
    assert!(operations(&extract(&store, &[])).contains(&"GET /store/ping".into()));
}

#[test]
fn a_plugin_that_was_unlisted_or_never_read_is_no_lack() {
    let store = shop_with_plugin();
    extract(&store, &[]);
    store.write("medusa-config.js", WITH_PLUGIN.replace("./vendor/back-office", "brand-new"));
    assert_eq!(operations(&extract(&store, &[])), ["GET /admin/margins", "GET /store/brands"]);
}

#[test]
fn a_public_document_is_guarded_in_yaml_too_and_names_no_plugin() {
    let store = shop_with_plugin();
    let flags = ["--base", "none", "--only", "store", "--format", "yaml"];
    store.run(flags).exits(0);
    let text = store.read("openapi/openapi.yaml");
    assert!(!text.contains("vendor") && !text.contains("back-office"), "{text}");
    fs::remove_dir_all(store.path("vendor")).unwrap();
    store.run(flags).exits(2).says("is not installed");
}

#[test]
fn a_dependency_counts_only_where_the_document_would_lose_by_it() {
    let store = Scratch::store(&[("app/src/api/store/ping/route.ts", PING)]);
    let manifest =
        PACKAGE_JSON.replace(r#""dependencies": {"#, r#""dependencies": { "not-installed": "1","#);
    store.write("app/package.json", manifest);
    let flags = ["app", "--base", "none", "--out", "openapi"];
    store.run(flags).exits(0);
    // The earlier document did not need it.
    store.write("app/src/api/store/geo/route.ts", UNRESOLVED);
    store.run(flags).exits(0).says("not-installed");
    // The earlier document lacked it too.
    fs::remove_dir_all(store.path("app/src/api/store/ping")).unwrap();
    store.run(flags).exits(0);

    store.write("app/node_modules/not-installed/package.json", "{}");
    store
        .write("app/node_modules/not-installed/index.d.ts", "export type Place = { city: string }");
    store.run(flags).exits(0);
    commit_all(&store);
    fs::remove_dir_all(store.path("app/node_modules")).unwrap();
    assert_guarded(&store, &flags, "the package `not-installed` is not installed");
}

/// 0.1.0 wrote these for [`shop_with_plugin`], with `--base none`.
const FORMAT_1: [(&str, &str); 2] = [
    ("json", include_str!("format-1/openapi.json")),
    ("yaml", include_str!("format-1/openapi.yaml")),
];

#[test]
fn a_format_1_document_opens_and_is_replaced_without_force() {
    for (format, text) in FORMAT_1 {
        let (store, file) = (shop_with_plugin(), &format!("openapi/openapi.{format}"));
        store.write("oas-extract.toml", format!("format = '{format}'"));
        store.write(file, text);
        commit_all(&store);
        let run = |args: &[&str]| store.run(args.iter().chain(&["--offline"]));

        run(&["--check"]).exits(1).says("Stale");
        run(&["diff", "--since", "HEAD", "--fail-on", "breaking"]).exits(0);
        store.run(["diff", file, file, "--fail-on", "any"]).exits(0);
        assert!(run(&["search", "--spec", file, "desks"]).exits(0).stdout.contains("/admin/desks"));
        run(&["--base", file]).exits(2).says("an output of oas-extract");

        fs::rename(store.path("vendor"), store.path("away")).unwrap();
        store.write("medusa-config.js", WITH_PLUGIN.replace("./vendor/", ""));
        run(&WITHOUT_CORE).exits(2).says("`back-office` is not installed");
        store.write("medusa-config.js", WITH_PLUGIN.replace("vendor", "away"));

        run(&WITHOUT_CORE).exits(0);
        assert!(!store.read(file).contains("x-oas-"));
        let document = oas_extract::openapi::read(&store.path(file)).unwrap();
        assert_eq!(document["x-extraction"]["format"], 2);
    }
}
