//! The search records, and the `search` command's own behaviour.

use serde_json::{Map, Value, json};

use crate::session::command;
use crate::support::{Run, Scratch, repository};

fn search(spec: &std::path::Path, query: &str) -> Vec<Value> {
    let run = Run::of(command().args(["search", query, "--json", "--spec"]).arg(spec)).exits(0);
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn a_record_is_flat_and_names_no_source_file() {
    let found = search(&repository("tests/agents/shop.yaml"), "create review");
    let expected = json!({
        "id": found[0]["id"],
        "method": "POST",
        "path": "/store/reviews",
        "operation": "",
        "summary": "",
        "description": "",
        "keywords": ["store", "reviews"],
        "audience": "store",
        "origin": "custom",
        "login": true,
        "deprecated": false,
        "query_evidence": null,
        "body_evidence": "declared",
        "response_evidence": null,
        "path_parameters": [],
        "query_parameters": [],
        "body_parameters": [{ "name": "rating", "type": "number", "required": true }],
    });
    assert_eq!(found[0], expected);
    assert!(found[0]["id"].as_str().unwrap().starts_with("post-store-reviews_"));
}

#[test]
fn ids_are_plain_and_distinct_and_records_are_small() {
    let wide: Map<_, _> =
        (0..5_000).map(|at| (format!("field_{at}"), json!({ "type": "string" }))).collect();
    let schema = json!({ "properties": wide, "required": ["field_4999"] });
    let post = json!({ "post": {
        "description": "größe ".repeat(9_000),
        "requestBody": { "content": { "application/json": { "schema": schema } } },
    }});
    let paths = json!({ "/kits/a-b": post, "/kits/a/b": post, "/kits/a_b": post, "/kits/商品": post, "/kits/注文": post });
    let scratch = Scratch::new();
    scratch
        .write("a spec.json", format!("\u{feff}{}", json!({ "openapi": "3.1.0", "paths": paths })));
    let found = search(&scratch.path("a spec.json"), "kits");
    let ids: std::collections::BTreeSet<_> =
        found.iter().map(|record| record["id"].as_str().unwrap()).collect();
    assert_eq!(ids.len(), 5);
    assert!(
        ids.iter()
            .all(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)))
    );
    for record in &found {
        assert!(record.to_string().len() <= 10_000);
        assert_eq!(
            (&record["truncated"], &record["body_parameters"][0]["name"]),
            (&json!(true), &json!("field_4999"))
        );
    }
}

#[test]
fn typos_starts_of_words_and_real_paths_find_their_operation() {
    for (query, method, path) in [
        ("lsit prodcuts", "GET", "/admin/products"),
        ("delete prod", "DELETE", "/admin/products/{id}"),
        ("DELETE /admin/products/prod_1", "DELETE", "/admin/products/{id}"),
        ("/admin/products/export", "POST", "/admin/products/export"),
        ("listReviews", "GET", "/store/reviews"),
    ] {
        let found = search(&repository("tests/agents/shop.yaml"), query);
        assert_eq!(
            (&found[0]["method"], &found[0]["path"]),
            (&json!(method), &json!(path)),
            "{query}"
        );
    }
}

#[test]
fn an_overlong_query_is_refused_and_an_empty_one_finds_nothing() {
    let spec = repository("tests/agents/shop.yaml");
    Run::of(command().args(["search", &"a ".repeat(600), "--spec"]).arg(&spec))
        .exits(2)
        .says("longer than 1000 bytes");
    assert_eq!(search(&spec, ""), Vec::<Value>::new());
}

#[test]
fn any_text_is_a_query() {
    let pieces = [
        "list", "take", "off", " ", " ", "/", "{", "\"", "*", "…", "İ", "ß", "商", "'s", "GET",
        "of", "\0", "(", "0",
    ];
    let mut session = crate::session::Session::start(&mut crate::shop::server());
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let query: String =
            (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let found = session.ok("find_commerce_api", json!({ "query": query }));
        assert!(found["operations"].as_array().unwrap().len() <= 10, "{query}");
    }
}

#[test]
fn encoded_references_and_the_keywords_beside_them_are_read() {
    let schema =
        serde_json::json!({ "$ref": "#/components/schemas/A%20kit", "required": ["size"] });
    let document = serde_json::json!({
        "paths": { "/kits": { "post": { "requestBody": { "content": { "application/json": { "schema": schema } } } } } },
        "components": { "schemas": { "A kit": { "properties": { "size": { "type": "integer" } } } } },
    });
    assert_eq!(
        serde_json::json!(oas_extract::search::records(&document)[0].body_parameters),
        serde_json::json!([{ "name": "size", "type": "integer", "required": true }])
    );
}
