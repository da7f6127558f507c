//! The right files are read, and one that cannot be is named.

use serde_json::json;

use crate::fixtures::*;
use crate::support::{PACKAGE_JSON, Scratch};

#[test]
fn a_workspace_packages_manifest_says_which_source_an_import_means() {
    // The manifest's fields, the import's subpath, and the file that it means.
    let rows = [
        (json!({ "main": "src/v2/brand.ts" }), "", "src/v2/brand.ts"),
        (json!({ "main": "dist/v2/brand.js" }), "", "src/v2/brand.ts"),
        (json!({ "types": "build/types/v2/brand.d.ts" }), "", "src/v2/brand.ts"),
        (json!({ "main": "lib/index.js", "types": "lib/index.d.ts" }), "", "lib/index.d.ts"),
        (json!({ "exports": "./out/brand.mjs" }), "", "source/brand.ts"),
        (
            json!({ "exports": { "browser": "./src/index.ts", "require": "./dist/cjs/v2/brand.cjs" } }),
            "",
            "src/v2/brand.ts",
        ),
        (
            json!({ "exports": { "./*": "./src/*.ts", "./b*": { "types": "./dist/v2/b*.d.ts" } } }),
            "/brand",
            "src/v2/brand.ts",
        ),
        (
            json!({ "exports": { "./*": "./.medusa/server/src/v2/*.js" } }),
            "/brand",
            "src/v2/brand.ts",
        ),
        (json!({}), "/dist/v2/brand", "src/v2/brand.ts"),
        (json!({}), "/v2/brand", "src/v2/brand.ts"),
    ];
    for (mut manifest, subpath, meant) in rows {
        manifest["name"] = "contracts".into();
        let route =
            route_that_sends("Brand").replace("../../../types", &format!("contracts{subpath}"));
        let store = Scratch::store(&[
            ("package.json", r#"{ "workspaces": ["app", "contracts"] }"#),
            ("app/package.json", PACKAGE_JSON),
            ("app/src/api/store/brands/route.ts", &route),
            ("contracts/package.json", &manifest.to_string()),
            ("contracts/tsconfig.json", r#"{ "include": ["source/**/*"] }"#),
        ]);
        for decoy in ["src/index.ts", "src/brand.ts", "dist/v2/brand.d.ts"] {
            store.write(&format!("contracts/{decoy}"), "export type Brand = { wrong: string }");
        }
        store.write(&format!("contracts/{meant}"), "export type Brand = { right: string }");
        let document = extract(&store, &["--out", "openapi"]);
        assert_eq!(
            keys(&document["components"]["schemas"]["Brand"]["properties"]),
            ["right"],
            "{manifest}"
        );
    }
}

#[test]
fn a_tsconfig_that_extends_a_broken_one_names_it() {
    let store = shop();
    store.write("tsconfig.json", r#"{ "extends": "./config/base.json" }"#);
    store.write("config/base.json", "{\n  \"compilerOptions\": {} \"include\": []\n}");
    store.run(WITHOUT_CORE).exits(2).says("config/base.json:2:").says("expected `,`");
}

#[test]
fn source_that_is_not_utf_8_is_named_with_the_place() {
    let utf_16 = "\u{feff}export type Brand = 1".encode_utf16().flat_map(u16::to_le_bytes);
    let files =
        [(b"\nexport type Brand = \"caf\xe9\"".to_vec(), "2:25"), (utf_16.collect(), "1:1")];
    for (bytes, place) in files {
        let store = shop();
        store.write("src/types.ts", bytes);
        store
            .run(WITHOUT_CORE)
            .exits(2)
            .says(&format!("src/types.ts:{place}"))
            .says("not valid UTF-8");
    }
}

/// The version that a run takes for the backend `repo/app`, which asks for Medusa by `range`.
fn version_taken(range: &str, files: &[(&str, &str)]) -> String {
    let folder = Scratch::new();
    folder.write(
        "repo/app/package.json",
        json!({ "dependencies": { "@medusajs/medusa": range } }).to_string(),
    );
    files.iter().for_each(|(name, text)| folder.write(name, text));
    let document = extract(&folder, &["repo/app", "--offline", "--out", "openapi"]);
    document["x-extraction"]["medusa"].as_str().unwrap().into()
}

#[test]
fn an_install_above_the_repository_gives_no_version() {
    let stray = ("node_modules/@medusajs/medusa/package.json", r#"{ "version": "2.9.0" }"#);
    assert_eq!(version_taken("2.8.1", &[stray, ("repo/.git", "")]), "2.8.1");
    assert_eq!(version_taken("2.8.1", &[stray]), "2.8.1");
    assert_eq!(version_taken("2.8.1", &[stray, (".git", "")]), "2.9.0");
    assert_eq!(version_taken("^2.8.1", &[stray]), "2.9.0");
}

#[test]
fn a_catalog_gives_the_version() {
    let settings = "packages: [app]
catalog: { '@medusajs/medusa': 2.8.1 }
catalogs: { next: { '@medusajs/medusa': 2.9.0 } }";
    for (range, version) in
        [("catalog:", "2.8.1"), ("catalog:default", "2.8.1"), ("catalog:next", "2.9.0")]
    {
        assert_eq!(version_taken(range, &[("repo/pnpm-workspace.yaml", settings)]), version);
    }
}

#[test]
fn a_resolution_keyed_by_descriptor_applies_to_that_range_alone() {
    let top = |key: &str, forced: &str| {
        json!({ "workspaces": ["app"], "resolutions": { key: forced } }).to_string()
    };
    let patch = "patch:@medusajs/medusa@npm%3A2.9.0#~/.yarn/patches/medusa.patch";
    for forced in ["2.9.0", "npm:2.9.0", patch] {
        let top = top("@medusajs/medusa@npm:2.8.1", forced);
        assert_eq!(version_taken("2.8.1", &[("repo/package.json", &top)]), "2.9.0");
        assert_eq!(version_taken("2.7.0", &[("repo/package.json", &top)]), "2.7.0");
    }
    let lockfile = r#""@medusajs/medusa@npm:2.5.0":
  version: 2.5.0

"@medusajs/medusa@npm:~2.9.0":
  version: 2.9.3
"#;
    let top = top("@medusajs/medusa@npm:^2.4.0", "~2.9.0");
    assert_eq!(
        version_taken("^2.4.0", &[("repo/package.json", &top), ("repo/yarn.lock", lockfile)]),
        "2.9.3"
    );
}
