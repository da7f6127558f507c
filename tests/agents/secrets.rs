//! What is masked in a store's replies and in every output, and what is left as it is.

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::session::{Session, command};
use crate::shop;
use crate::support::Scratch;

/// Each holds `hunter2` as a secret.
const SECRET_TEXTS: &[&str] = &[
    "postgres://admin:hunter2@db.internal/prod",
    "redis://:hunter2@cache:6379",
    "mysql://root:p@ss-hunter2@db/shop and amqp://guest:a/hunter2@queue",
    "http://shop:9000/in?token=hunter2&to=a@b.example",
    "Use the key sk_live_hunter2abcdefg or the token eyJhbGciOiJIUzI1NiIs.hunter2.hunter2",
    "https://hunter2abc@sentry.example/1",
    "<a href=\"https://shop.example/reset?lang=en&amp;token=hunter2\">",
    "https://shop.example/back#access_token=hunter2&state=1",
    "https://shop.example/go?to=%2Freset%3Ftoken%3Dhunter2",
    "Server=db;User Id=sa;Pwd=hunter2;",
    "DefaultEndpointsProtocol=https;AccountKey=hunter2hunter2hunter2==;",
    "-----BEGIN RSA PRIVATE KEY-----\nhunter2\nhunter2\n-----END RSA PRIVATE KEY-----",
    "curl -u admin:hunter2 -H 'x-api-key: hunter2' -H 'Authorization: Bearer hunter2'",
    "Send {\"password\": \"two hunter2 words\"} to log in",
    "The password is hunter2, and the API key: hunter2",
    "$2b$10$hunter2hunter2hunter2hunter2hunter2hunter2hunter2abcd",
    "$argon2id$v=19$m=65536,t=3,p=4$hunter2hunter2$hunter2hunter2",
    "pbkdf2_sha256$600000$hunter2$hunter2hunter2=",
    "connect.sid=s%3Ahunter2; JSESSIONID=hunter2",
    "ghp_hunter2hunter2hunter2hunter2",
    "https://hooks.slack.com/services/T000/B000/hunter2hunter2",
];

const HARMLESS_TEXTS: &[&str] = &[
    "Authorization: Bearer {access_token}, or Basic authentication",
    "The token: a base64 text. The password is required. Secret: sha256 of the body",
    "Open /reset?token=<token>&page_token=abc123&sort_key=created_at",
    "postgres://user:${PASSWORD}@db, ssh://git@example.com and http://localhost:9000/u/a@b.example",
    "Use sk_test_xxxxxxxx for prod_01G1G5V2MBA328390B5AXJ610F",
    "-----BEGIN PUBLIC KEY-----",
];

fn read(reply: Value) -> Value {
    let store = Mock::json(move |_| (200, reply.clone()));
    let path = json!({ "path": "/admin/products" });
    shop::connected(&store.url, &[]).ok("read_admin_api", path)["body"].take()
}

#[test]
fn secrets_in_a_reply_are_masked_in_every_form() {
    let reply = read(json!({
        "texts": SECRET_TEXTS,
        "pass": "hunter2",
        "password_digest": "hunter2",
        "hashedKey": "hunter2",
        "key_hash": "hunter2",
        "sessionId": "hunter2",
        "user_session_id": "hunter2",
        "session_key": "hunter2",
        "sid": "hunter2",
        "resetCode": "hunter2",
        "sessions": [{ "id": "hunter2x8f3k29dk38sl20x9", "expiresAt": "2030-01-01" }],
        "smtpPass": "hunter2",
        "erp_pass": "hunter2",
        "master_key": "hunter2",
        "api_key_live": "hunter2",
        "CLIENT_SECRET_V2": "hunter2",
        "cookie": "sid=hunter2; Path=/",
        "login": { "hash": "hunter2", "salt": "hunter2" },
        "settings": [{ "key": "stripe_secret", "value": "hunter2" }, { "name": "API Key", "value": "hunter2" }],
        "config": json!({ "inner": json!({ "token": "hunter2" }).to_string(), "port": 25 }).to_string(),
    }));
    assert!(!reply.to_string().contains("hunter2"), "{reply:#}");
    assert_eq!(reply["texts"][0], "postgres://[masked]@db.internal/prod");
    assert_eq!(reply["settings"][0]["key"], "stripe_secret");
    assert_eq!(
        serde_json::from_str::<Value>(reply["config"].as_str().unwrap()).unwrap()["port"],
        25
    );
}

#[test]
fn goods_that_are_named_like_secrets_are_not_masked() {
    let reply = json!({
        "texts": HARMLESS_TEXTS,
        "nutrition": { "salt": "0.5 g", "sea_salt": "coarse", "cookie": "oat and raisin" },
        "per_100g": { "salt": 1.2, "secret_ingredient": "love" },
        "season_pass": "gold",
        "payment_session_id": "payses_01G1G5V2MBA328390B5AXJ610F",
        "sessions": [{ "id": "01G1G5V2MBA328390B5AXJ610F", "title": "Glazing" }],
        "commit": { "hash": "a873a23f00a873a23f00a873a23f00" },
        "max_tokens": 100,
        "file": { "key": "01G1G5V2MBA328390B5AXJ610F.png" },
        "settings": [{ "key": "colour", "value": "red" }],
        "config": "{ \"a\":  1 }",
    });
    assert_eq!(read(reply.clone()), reply);
}

#[test]
fn a_write_that_holds_a_mask_is_refused() {
    let store = Mock::json(|_| (200, json!({ "metadata": { "feed": "ftp://a:hunter2@erp/" } })));
    let mut session = shop::connected(&store.url, &["--allow-writes"]);
    let body = session.ok("read_store_api", json!({ "path": "/store/reviews" }))["body"].take();
    for (mut call, place) in [
        (json!({ "body": body }), "body.metadata.feed"),
        (json!({ "body": json!({ "list": [1, "[masked]"] }).to_string() }), "body.list.1"),
        (json!({ "body": { "[masked]": 1 } }), "body.[masked]"),
        (json!({ "query": { "token": "[masked]" } }), "query.token"),
        (json!({ "path": "/store/reviews?token=%5Bmasked%5D" }), "path"),
    ] {
        call["method"] = "POST".into();
        call["path"] = call.get("path").cloned().unwrap_or("/store/reviews".into());
        session.fails("write_store_api", call, &[&format!("not sent: {place} holds [masked]")]);
    }
    assert_eq!(store.seen().len(), 1);
}

#[test]
fn no_output_of_a_project_holds_a_secret_of_its_prose() {
    let comment = [SECRET_TEXTS, HARMLESS_TEXTS].concat().join("\n");
    let route = format!(
        "/** Syncs with ftp://erp:hunter2@erp.example\n\n{comment}\n*/\nexport const GET = (req, res) => res.json({{}})"
    );
    let store = Scratch::store(&[
        ("src/api/store/sync/route.ts", &route),
        ("oas-extract.toml", "base = 'none'\nservers = ['https://me:hunter2@shop.example']"),
    ]);
    store.run(["--offline"]).exits(0);
    let document = store.json("openapi/openapi.json");
    assert_eq!(document["servers"][0]["url"], "https://shop.example");
    let description = document["paths"]["/store/sync"]["get"]["description"].as_str().unwrap();
    assert!(description.ends_with(&HARMLESS_TEXTS.join("\n")), "{description}");
    let mut session = Session::start(command().arg("mcp").arg(store.path("")));
    for output in [
        document.to_string(),
        store.read("openapi/search-records.json"),
        store.run(["explain", "/store/sync"]).exits(0).stdout,
        session.ok("describe_commerce_api", json!({ "path": "/store/sync" })).to_string(),
    ] {
        assert!(output.contains("ftp://[masked]@erp") && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_written_document_is_redacted_before_it_is_shown() {
    let scratch = Scratch::new();
    let parameter = json!({ "name": "api_key", "in": "query", "schema": { "default": "hunter2" } });
    let operation = json!({ "summary": "Sync by ?token=hunter2", "parameters": [parameter] });
    let document = json!({ "openapi": "3.1.0", "paths": { "/sync": { "get": operation } } });
    scratch.write("old.json", document.to_string());
    let mut session =
        Session::start(command().args(["mcp", "--spec"]).arg(scratch.path("old.json")));
    for output in [
        scratch.run(["search", "sync", "--spec", "old.json"]).exits(0).stdout,
        session.ok("describe_commerce_api", json!({ "path": "/sync" })).to_string(),
    ] {
        assert!(output.contains("token=[masked]") && !output.contains("hunter2"), "{output}");
    }
}
