//! The catalog's tools on small catalogs with known answers.

use serde_json::{Value, json};

use crate::session::{Session, command};
use crate::support::Scratch;

const GEAR: &str = r#"{ "note": "stock", "items": [
  { "id": 9007199254740993, "name": "Zelt", "price": 250, "tags": ["camp", "sale"], "added": "2025-01-31T23:30:00Z",
    "variants": [{ "sku": "Z1", "prices": [{ "amount": 5 }, { "amount": 500 }] }] },
  { "id": 9007199254740992, "name": "Äxte", "price": "on request", "tags": [], "added": "2025-02-01T00:30:00+02:00",
    "variants": [{ "sku": "A1", "prices": [{ "amount": 50 }] }, { "sku": "A2", "prices": [] }] },
  { "id": "k3", "name": "boot", "price": 30.5, "tags": ["sale"], "added": "2025-02-01", "size": { "unit": "EU" } },
  { "id": "k3", "name": "Cup", "price": null },
  { "id": 123456789012345678901234567890, "name": "mat", "price": 12 },
  { "name": "Rope", "price": 20 }
] }"#;

pub fn serve(scratch: &Scratch, text: &str) -> Session {
    scratch.write("catalog.json", text);
    Session::start(command().arg("catalog").env("CATALOG_FILE", scratch.path("catalog.json")))
}

fn names(session: &mut Session, arguments: Value) -> String {
    let reply = session.ok("catalog_query", arguments);
    itertools::join(
        reply["records"].as_array().unwrap().iter().map(|record| record["name"].as_str().unwrap()),
        " ",
    )
}

#[test]
fn there_are_seven_read_only_tools() {
    let tools = serve(&Scratch::new(), GEAR).tools();
    let expected = ["query", "get", "count_by", "top", "values", "schema", "stats"]
        .map(|name| format!("catalog_{name}"));
    assert_eq!(
        tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>(),
        expected
    );
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true
        && tool["annotations"]["idempotentHint"] == true));
}

#[test]
fn filters_mean_what_the_manual_says() {
    let mut session = serve(&Scratch::new(), GEAR);
    for (filter, expected) in [
        (json!({ "max": { "price": 100 } }), "boot mat Rope"),
        (json!({ "eq": { "price": "250" } }), ""),
        (json!({ "eq": { "price": 250.0 } }), "Zelt"),
        (json!({ "eq": { "added": null } }), "Cup mat Rope"),
        (json!({ "eq": { "id": 9007199254740993_u64 } }), "Zelt"),
        (json!({ "min": { "id": 9007199254740993_u64 } }), "Zelt"),
        (json!({ "has": { "tags": ["sale", "camp"] } }), "Zelt"),
        (json!({ "has": { "variants.sku": ["A1", "A2"] } }), "Äxte"),
        (json!({ "contains": { "name": "äX" } }), "Äxte"),
        (json!({ "contains": { "*": "eu" } }), "boot"),
        (
            json!({ "min": { "variants.prices.amount": 10 }, "max": { "variants.prices.amount": 100 } }),
            "Äxte",
        ),
        (json!({ "max": { "added": "2025-01-31" } }), "Zelt Äxte"),
        (json!({ "min": { "added": "2025-01-31T23:00:00Z" } }), "Zelt boot"),
    ] {
        assert_eq!(names(&mut session, json!({ "filter": filter })), expected, "{filter}");
    }
}

#[test]
fn what_has_no_value_sorts_last_in_both_directions() {
    let mut session = serve(&Scratch::new(), GEAR);
    for (field, direction, expected) in [
        ("price", "asc", "mat Rope boot Zelt Äxte Cup"),
        ("price", "desc", "Zelt boot Rope mat Äxte Cup"),
        ("name", "asc", "Äxte boot Cup mat Rope Zelt"),
        ("added", "asc", "Äxte Zelt boot Cup mat Rope"),
        ("variants.prices.amount", "asc", "Zelt Äxte boot Cup mat Rope"),
        ("variants.prices.amount", "desc", "Zelt Äxte boot Cup mat Rope"),
    ] {
        assert_eq!(
            names(&mut session, json!({ "sort_by": field, "sort_dir": direction })),
            expected,
            "{field}"
        );
    }
    let top = session.ok(
        "catalog_top",
        json!({ "sort_by": "price", "limit": 1, "fields": ["name", "variants.sku"] }),
    );
    assert_eq!(top["records"], json!([{ "name": "Zelt", "variants.sku": ["Z1"] }]));
}

#[test]
fn a_mistake_is_an_error_and_never_an_empty_result() {
    let mut session = serve(&Scratch::new(), GEAR);
    for (arguments, part) in [
        (json!({ "filter": { "price": 5 } }), "eq, min, max, has, contains"),
        (json!({ "filter": { "max": { "prise": 5 } } }), "nearest are: price"),
        (json!({ "filter": { "max": { "price": "5" } } }), "must be numbers, or ISO dates"),
        (json!({ "filter": { "eq": { "tags": ["sale"] } } }), "use `has`"),
        (json!({ "sort_by": "amount" }), "nearest are: variants.prices.amount"),
        (json!({ "fields": ["nmae"] }), "nearest are: name"),
        (json!({ "filters": {} }), "no argument `filters`"),
        (json!({ "limit": 501 }), "from 1 to 500"),
    ] {
        session.fails("catalog_query", arguments, &[part]);
    }
}

#[test]
fn keys_are_exact_and_duplicates_are_pointed_out() {
    let mut session = serve(&Scratch::new(), GEAR);
    let mut get =
        |key: Value| session.ok("catalog_get", json!({ "key": key, "fields": ["id", "name"] }));
    assert_eq!(
        get(json!("9007199254740993"))["record"],
        json!({ "id": 9007199254740993_u64, "name": "Zelt" })
    );
    assert_eq!(get(json!(9007199254740992_u64))["record"]["name"], "Äxte");
    assert_eq!(
        get(json!("123456789012345678901234567890"))["record"]["id"],
        "123456789012345678901234567890"
    );
    assert!(get(json!("k3"))["note"].as_str().unwrap().contains("first of 2"));
    assert_eq!(
        get(json!("undefined")),
        json!({ "found": false, "key_field": "id", "key": "undefined" })
    );
    serve(&Scratch::new(), r#"[{"sku":"a"}]"#).fails(
        "catalog_get",
        json!({ "key": "a" }),
        &["--key", "sku"],
    );
}

#[test]
fn counts_statistics_and_the_schema() {
    let mut session = serve(&Scratch::new(), GEAR);
    let counts = session.ok("catalog_count_by", json!({ "field": "tags" }));
    assert_eq!(counts["counts"].to_string(), r#"{"(null)":3,"sale":2,"camp":1}"#);
    let values = session.ok("catalog_values", json!({ "field": "tags", "limit": 1 }));
    assert_eq!(
        values,
        json!({ "field": "tags", "distinct_values": 3, "truncated": true, "values": { "(null)": 3 } })
    );
    let stats = session.ok("catalog_stats", json!({ "numeric_fields": ["price"] }));
    let price = json!({ "field": "price", "count": 4, "min": 12, "max": 250, "mean": 78.13, "median": 25.25 });
    assert_eq!(
        (&stats["numeric"][0], &stats["document_keys"]),
        (&price, &json!(["note", "items"]))
    );

    let schema = session.ok("catalog_schema", json!({}));
    let field = |list: &str, name: &str| {
        schema[list].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    };
    assert_eq!(field("fields", "price")["types"], json!({ "number": 4, "string": 1, "null": 1 }));
    assert_eq!(field("fields", "price")["coverage"], 0.833);
    assert_eq!(field("nested_fields", "variants.prices.amount")["max"], 500);
}

#[test]
fn paging_through_cut_replies_gives_every_record_once() {
    let records: Value =
        (0..300).map(|at| json!({ "id": at, "text": format!("{at} ").repeat(100) })).collect();
    let mut session = serve(&Scratch::new(), &records.to_string());
    let mut seen = Vec::new();
    loop {
        let reply = session.ok("catalog_query", json!({ "limit": 500, "offset": seen.len() }));
        let page = reply["records"].as_array().unwrap();
        assert!(reply.to_string().len() <= 25_000 && reply["count"] == page.len());
        seen.extend(page.iter().cloned());
        if reply["has_more"] == false {
            break;
        }
    }
    assert_eq!(Value::from(seen), records);
    let counts = session.ok("catalog_count_by", json!({ "field": "text" }));
    assert!(
        counts.to_string().len() <= 25_000
            && counts["truncated"] == true
            && counts["distinct_values"] == 300
    );
}

#[test]
fn an_empty_catalog_answers_with_nothing() {
    let mut session = serve(&Scratch::new(), "[]");
    assert_eq!(
        session.ok(
            "catalog_query",
            json!({ "filter": { "contains": { "name": "" } }, "sort_by": "price" })
        )["count"],
        0
    );
    assert_eq!(
        session.ok("catalog_schema", json!({})),
        json!({ "total_records": 0, "field_count": 0, "fields": [] })
    );
    assert_eq!(session.ok("catalog_get", json!({ "key": "1" }))["found"], false);
}
