//! Where requests may go, who gets which credential, and what a store's faults do to the server.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::mock::{Mock, hang, respond};
use crate::shop::{self, CUSTOMER_TOKEN, PUBLISHABLE_KEY, SECRET_KEY};
use crate::support::Run;

#[test]
fn the_admin_key_goes_to_admin_routes_alone() {
    let store = Mock::json(|_| (200, json!({})));
    let mut session = shop::connected(&store.url, &[]);
    session.ok("read_admin_api", json!({ "path": "/admin/products" }));
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{SECRET_KEY}:")));
    assert_eq!(store.last().header("authorization"), Some(&*basic));
    for path in ["/store/reviews", "/vendor/reports/sales"] {
        session.fails("read_admin_api", json!({ "path": path }), &["read_store_api"]);
        session.ok("read_store_api", json!({ "path": path }));
        assert_eq!(
            store.last().header("authorization"),
            Some(&*format!("Bearer {CUSTOMER_TOKEN}"))
        );
        assert_eq!(store.last().header("x-publishable-api-key"), Some(PUBLISHABLE_KEY));
    }
    for path in ["/admin/products", "/ADMIN/products", "/%61dmin/products"] {
        session.fails("read_store_api", json!({ "path": path }), &["read_admin_api"]);
    }
    assert_eq!(store.seen().len(), 3);
}

#[test]
fn a_request_goes_only_to_a_documented_operation_of_the_store() {
    let elsewhere = Mock::json(|_| (200, json!({})));
    let location = format!("location: {}/moved", elsewhere.url);
    let store = Mock::raw(move |_, out| respond(out, 302, &location, ""));
    let mut session = shop::connected(&store.url, &[]);
    let host = elsewhere.url.trim_start_matches("http://");
    for (path, part) in [
        (format!("{}/admin/products", elsewhere.url), "must start with `/`"),
        (format!("@{host}/admin/products"), "must start with `/`"),
        (format!("//{host}/admin/products"), "empty segment"),
        ("/admin/products/..".into(), "`..`"),
        ("/admin/products/%2e%2E".into(), "`..`"),
        ("/admin/products/..%2Fusers".into(), "`..`"),
        ("/admin/products/a%0d%0ax:1".into(), "control character"),
        ("/admin/products/{id}".into(), "real value"),
        ("/admin/users".into(), "no operation"),
    ] {
        session.fails("read_admin_api", json!({ "path": path }), &[part]);
    }
    session.fails(
        "read_admin_api",
        json!({ "path": "/admin/products", "headers": {} }),
        &["no argument `headers`"],
    );
    assert!(store.seen().is_empty());

    session.fails(
        "read_admin_api",
        json!({ "path": "/admin/products/a b#é" }),
        &["302", "not followed"],
    );
    assert_eq!(store.last().url, "/admin/products/a%20b%23%C3%A9");
    assert!(elsewhere.seen().is_empty());
}

#[test]
fn writes_need_the_flag_and_stay_under_its_paths() {
    let store = Mock::json(|_| (503, json!({ "message": "busy" })));
    let write = |method: &str, path: &str| json!({ "method": method, "path": path });

    let mut session = shop::connected(&store.url, &[]);
    assert!(session.tools().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    let call =
        json!({ "name": "write_admin_api", "arguments": write("DELETE", "/admin/products/1") });
    assert_eq!(session.request("tools/call", call)["error"]["code"], -32602);
    session.fails(
        "read_admin_api",
        write("DELETE", "/admin/products/1"),
        &["no argument `method`"],
    );

    let mut session = shop::connected(&store.url, &["--allow-writes", "/admin/products"]);
    let tool = session.tools().pop().unwrap();
    assert_eq!(
        (&tool["name"], &tool["annotations"]["destructiveHint"]),
        (&json!("write_admin_api"), &json!(true))
    );
    session.fails(
        "write_admin_api",
        write("POST", "/admin/products-archive"),
        &["only under: /admin/products"],
    );
    assert!(store.seen().is_empty());
    session.fails("write_admin_api", write("DELETE", "/admin/products/1"), &["503"]);
    assert_eq!(store.seen().len(), 1);
}

#[test]
fn credentials_in_a_reply_are_masked() {
    let store = Mock::json(|seen| {
        let reply = json!({
            "echo": format!("{SECRET_KEY} {PUBLISHABLE_KEY} {CUSTOMER_TOKEN} {:?}", seen.header("authorization")),
            "invites": [{ "id": "invite_1", "token": "hidden-1", "email": "kept@example.com" }],
            "api_keys": [{ "id": "apk_1", "title": "kept title", "token": "hidden-2", "salt": "hidden-3" }],
            "payment_sessions": [{ "amount": 12, "data": { "anything": { "at_all": "hidden-4" } } }],
            "metadata": { "stripeApiKey": "hidden-5", "card_number": 4242_4242, "has_password": true },
            "link": "https://shop.example/reset?lang=kept&token=hidden-6",
            "note": format!("eyJhidden7.eyJhidden7.sig and sk_{}", "hidden8".repeat(4)),
            "next_page_token": "kept-cursor",
            "data": { "id": "kept data" },
        });
        (200, reply)
    });
    let reply = shop::connected(&store.url, &[])
        .ok("read_admin_api", json!({ "path": "/admin/products" }))
        .to_string();
    let encoded = BASE64_STANDARD.encode(format!("{SECRET_KEY}:"));
    for secret in ["hidden", "42424242", SECRET_KEY, PUBLISHABLE_KEY, CUSTOMER_TOKEN, &encoded] {
        assert!(!reply.contains(secret), "{secret} in {reply}");
    }
    assert_eq!(reply.matches("kept").count(), 5, "{reply}");
    assert!(
        reply.contains(r#""amount":12"#) && reply.contains(r#""has_password":true"#),
        "{reply}"
    );
}

#[test]
fn a_faulty_store_gives_a_clear_error_and_the_server_lives_on() {
    let store = Mock::raw(|seen, out| {
        let mut endless = |media_type: &str, chunk: &[u8], pause: u64| -> std::io::Result<()> {
            write!(
                out,
                "HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\nconnection: close\r\n\r\n"
            )?;
            loop {
                out.write_all(chunk).and_then(|()| out.flush())?;
                std::thread::sleep(Duration::from_millis(pause));
            }
        };
        match seen.url.rsplit('/').next().unwrap() {
            "silent" => hang(),
            "events" => endless("text/event-stream", b"data: 1\n\n", 50),
            "trickle" => endless("application/json", b" ", 50),
            "flood" => endless("application/json", &[b' '; 1 << 16], 0),
            "page" => respond(out, 502, "content-type: text/html", "<html>Bad Gateway</html>"),
            "torn" => respond(out, 200, "content-type: application/json", "{\"a\":"),
            _ => respond(out, 200, "content-type: application/json", "{}"),
        }
    });
    let path = |name: &str| json!({ "path": format!("/admin/products/{name}") });
    let mut session = shop::connected(&store.url, &[]);
    for (name, part) in [
        ("events", "stream of events"),
        ("flood", "larger than 16 MB"),
        ("page", "502 with an HTML page"),
        ("torn", "broken JSON"),
    ] {
        session.fails("read_admin_api", path(name), &[part]);
    }
    session.ok("read_admin_api", path("fine"));

    let mut session = shop::connected(&store.url, &["--timeout", "1", "--allow-writes"]);
    session.fails("read_admin_api", path("trickle"), &["within 1s"]);
    let write = json!({ "method": "DELETE", "path": "/admin/products/silent" });
    session.fails("write_admin_api", write, &["within 1s", "may have taken effect"]);
    assert_eq!(store.seen().iter().filter(|seen| seen.method == "DELETE").count(), 1);
}

#[test]
fn a_store_that_drops_the_connection_gives_a_clear_error() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let mut session = shop::connected(&url, &[]);
    session.fails(
        "read_admin_api",
        json!({ "path": "/admin/products" }),
        &["cannot reach the store", &url],
    );
    assert_eq!(session.tools().len(), 4);
}

#[test]
fn a_bad_setting_is_named_but_never_shown() {
    let store = Mock::json(|_| (200, json!({})));
    let with_login = store.url.replace("//", "//owner:hunter2@");
    for (name, value) in [("MEDUSA_BACKEND_URL", &*with_login), ("MEDUSA_SECRET_KEY", "hunter2\nx")]
    {
        let run = Run::of(shop::server().env("MEDUSA_BACKEND_URL", &store.url).env(name, value))
            .exits(2)
            .says(name);
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
    }
}
