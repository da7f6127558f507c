//! The demo store's whole document, in the hands of the tools that users give it to.

use std::sync::LazyLock;

use oas_extract::document::tree;
use serde::Deserialize;

use crate::fixtures::{operations, script, tool};
use crate::support::{Run, Scratch, medusa_modules, repository};

/// The text of the document in OpenAPI 3.1 and 3.0.
static DOCUMENTS: LazyLock<[String; 2]> = LazyLock::new(|| {
    medusa_modules();
    ["3.1", "3.0"].map(|dialect| {
        let out = Scratch::new();
        let flags = ["--base", "package", "--out", ".", "--openapi", dialect];
        Run::of(out.command().arg(repository("fixtures/demo-store")).args(flags)).exits(0);
        out.read("openapi.json")
    })
});

fn folder() -> Scratch {
    let folder = Scratch::new();
    folder.write("3.1.json", &DOCUMENTS[0]);
    folder.write("3.0.json", &DOCUMENTS[1]);
    folder
}

#[test]
fn every_operation_has_an_id_of_its_own_a_summary_a_tag_and_its_security() {
    let document = folder().json("3.1.json");
    let mut ids = std::collections::HashSet::new();
    for (path, _, operation) in tree::operations(&document) {
        assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{path}");
        let is_whole = operation["summary"].is_string()
            && operation["tags"][0].is_string()
            && operation["security"].is_array();
        assert!(is_whole, "{path}");
        assert_eq!(operation["x-source"].is_string(), operation["x-origin"] != "core", "{path}");
    }
    assert!(ids.contains("get_store_brands") && ids.contains("post_admin_products_ById"));
}

#[test]
fn redocly_finds_no_error_in_either_dialect() {
    let folder = folder();
    Run::of(
        tool("redocly")
            .args(["lint", "--extends=minimal", "3.1.json", "3.0.json"])
            .current_dir(folder.path("")),
    )
    .exits(0);
    openapiv3::OpenAPI::deserialize(&folder.json("3.0.json")).unwrap();
}

#[test]
fn the_two_dialects_mean_the_same() {
    assert_eq!(folder().run(["diff", "3.0.json", "3.1.json"]).exits(0).stdout, "No API changes.\n");
}

#[test]
fn openapi_typescript_makes_types_that_tsc_accepts() {
    let folder = folder();
    Run::of(
        tool("openapi-typescript").args(["3.1.json", "-o", "api.ts"]).current_dir(folder.path("")),
    )
    .exits(0);
    folder.write(
        "client.ts",
        r#"import type { paths } from "./api"
type Brand = NonNullable<paths["/admin/brands"]["post"]["requestBody"]>["content"]["application/json"]
export const name: Brand["name"] = "Acme"
// @ts-expect-error
export const wrong: Brand["name"] = 1
"#,
    );
    Run::of(
        tool("tsc")
            .args(["--strict", "--noEmit", "--target", "es2022", "client.ts"])
            .current_dir(folder.path("")),
    )
    .exits(0);
}

#[test]
fn postman_imports_every_operation() {
    let folder = folder();
    let run = Run::of(script("postman.js").arg(folder.path("3.1.json"))).exits(0);
    assert_eq!(
        run.stdout.lines().last().unwrap(),
        operations(&folder.json("3.1.json")).len().to_string()
    );
}
