//! Reads and writes: what is sent, what is refused beforehand, and what comes back.

use serde_json::{Value, json};

use crate::mock::{Mock, respond};
use crate::session::Session;
use crate::shop;

fn agreeable() -> Mock {
    Mock::json(|_| (200, json!({ "ok": true })))
}

#[test]
fn nested_query_values_are_spelled_as_qs_reads_them() {
    let store = agreeable();
    let query = json!({
        "limit": "5",
        "fields": ["id", "+title"],
        "title": "a, b & c",
        "created_at": { "$gte": "2025-01-01", "$in": [1, 2] },
        "$or": [{ "id": "a" }, { "id": "b" }],
    });
    let arguments = json!({ "path": "/admin/products?offset=3", "query": query.to_string() });
    let reply = shop::connected(&store.url, &[]).ok("read_admin_api", arguments);
    assert_eq!(reply, json!({ "status": 200, "body": { "ok": true } }));
    let pairs: Vec<_> =
        store.last().query().iter().map(|(name, value)| format!("{name}={value}")).collect();
    let expected = [
        "offset=3",
        "limit=5",
        "fields=id,+title",
        "title[]=a, b & c",
        "title[]=a, b & c",
        "created_at[$gte]=2025-01-01",
        "created_at[$in][]=1",
        "created_at[$in][]=2",
        "$or[0][id]=a",
        "$or[1][id]=b",
    ];
    assert_eq!(pairs, expected);
}

#[test]
fn what_the_store_enforces_is_refused_with_the_field_and_what_is_allowed() {
    let store = agreeable();
    let mut session = shop::connected(&store.url, &["--allow-writes"]);
    for (query, part) in [
        (
            json!({ "staus": "draft" }),
            "query.staus is unknown; allowed: limit, offset, fields, title, status",
        ),
        (json!({ "status": "live" }), r#"query.status must be "draft" | "published", not "live""#),
        (json!({ "limit": 5000 }), "query.limit must be number (max 1000)"),
        (json!({ "title": [] }), "query.title is an empty list"),
        (
            json!({ "created_at": { "a": { "b": { "c": { "d": { "e": { "f": 1 } } } } } } }),
            "nested more than 5 deep",
        ),
    ] {
        session.fails(
            "read_admin_api",
            json!({ "path": "/admin/products", "query": query }),
            &[part],
        );
    }
    for (body, part) in [
        (Value::Null, "body.title is required: string (min length 1)"),
        (
            json!({ "title": "a", "colour": 1 }),
            "body has no field colour; allowed: title, status, variants",
        ),
        (
            json!({ "title": "a", "variants": [{ "price": -1 }] }),
            "body.variants.0.price must be number (min 0), not -1",
        ),
        (json!({ "title": "a", "variants": [{}] }), "body.variants.0.price is required"),
    ] {
        session.fails(
            "write_admin_api",
            json!({ "method": "POST", "path": "/admin/products", "body": body }),
            &[part],
        );
    }
    session.fails(
        "write_admin_api",
        json!({ "method": "POST", "path": "/admin/uploads" }),
        &["file upload"],
    );
    assert!(store.seen().is_empty());
}

#[test]
fn what_is_only_declared_or_inferred_is_left_to_the_store() {
    let store = agreeable();
    let mut session = shop::connected(&store.url, &["--allow-writes"]);
    session.ok("read_store_api", json!({ "path": "/store/reviews", "query": { "other": 1 } }));
    session.ok(
        "write_store_api",
        json!({ "method": "POST", "path": "/store/reviews", "body": r#"{"stars":"five"}"# }),
    );
    let sent = store.last();
    assert_eq!((sent.method.as_str(), sent.body.as_str()), ("POST", r#"{"stars":"five"}"#));
    assert_eq!(sent.header("content-type"), Some("application/json"));
}

#[test]
fn a_large_list_is_cut_between_records_and_says_where_to_go_on() {
    let store = Mock::json(|_| {
        let products: Value =
            (0..200).map(|at| json!({ "id": at, "title": "x".repeat(300) })).collect();
        (200, json!({ "products": products, "count": 900 }))
    });
    let arguments = json!({ "path": "/admin/products", "query": { "offset": 100 } });
    let reply =
        shop::connected(&store.url, &["--max-reply-bytes", "8000"]).ok("read_admin_api", arguments);
    let kept = reply["body"]["products"].as_array().unwrap();
    assert!(reply.to_string().len() <= 8_000 && kept.len() > 15);
    assert!(kept.iter().all(|product| product["title"].as_str().unwrap().len() == 300));
    assert_eq!(reply["body"]["count"], 900);
    let message = reply["truncation_message"].as_str().unwrap();
    assert!(
        message.contains(&format!("body.products shows {} of 200 items", kept.len())),
        "{message}"
    );
    assert!(message.contains(&format!("offset={}", 100 + kept.len())), "{message}");
}

#[test]
fn replies_that_are_not_json_are_shown_for_what_they_are() {
    let store = Mock::raw(|seen, out| match seen.url.rsplit('/').next().unwrap() {
        "csv" => respond(out, 200, "content-type: text/csv", "a,b\r\n1,2"),
        "pdf" => respond(out, 200, "content-type: application/pdf", [0xFF, 0xFE, 0]),
        "plain" => respond(out, 200, "content-type: text/html", "OK"),
        _ => respond(out, 204, "x-empty: yes", ""),
    });
    let mut session = shop::connected(&store.url, &[]);
    let mut read = |name: &str| {
        session.ok("read_store_api", json!({ "path": format!("/vendor/reports/{name}") }))
    };
    assert_eq!(
        read("csv"),
        json!({ "status": 200, "media_type": "text/csv", "body": "a,b\r\n1,2" })
    );
    assert_eq!(read("pdf")["note"], "3 bytes that are not text");
    assert_eq!(read("plain")["body"], "OK");
    assert_eq!(read("none"), json!({ "status": 204 }));
}

#[test]
fn a_refusal_by_the_store_is_an_error_that_names_the_missing_key() {
    let store = Mock::json(|_| (401, json!({ "message": "Unauthorized" })));
    let mut session =
        Session::start(shop::server().env("MEDUSA_BACKEND_URL", format!("{}/shop/", store.url)));
    session.fails(
        "read_admin_api",
        json!({ "path": "/admin/products" }),
        &["401", "Unauthorized", "MEDUSA_SECRET_KEY"],
    );
    assert_eq!(store.last().url, "/shop/admin/products");
}
