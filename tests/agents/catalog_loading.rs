//! Reading a catalog from a file or URL, and keeping it fresh.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::mock::{Mock, hang, respond};
use crate::session::{Session, command, eventually};
use crate::support::{Run, Scratch};

#[test]
fn every_way_to_save_the_records_gives_the_same_catalog() {
    let scratch = Scratch::new();
    for (name, text, flags) in [
        ("plain.json", r#"[{"id":1},{"id":"é"}]"#, vec![]),
        (
            "mein Katalog 商品.json",
            "\u{feff}[\r\n{\"id\": 1},\r\n{\"id\": \"\\u00e9\"}\r\n]\r\n",
            vec![],
        ),
        ("wrapped.json", r#"{"tags":["a"],"items":[{"id":0,"id":1},{"id":"é"}]}"#, vec![]),
        (
            "deep.json",
            r#"{"a":[{}],"data":[{"items":[{"id":1},{"id":"é"}]}]}"#,
            vec!["--records-path", "data.0.items"],
        ),
        ("lines.txt", "\u{feff}{\"id\":1}\r\n\r\n{\"id\":\"é\"}", vec![]),
    ] {
        scratch.write(name, text);
        let mut session = Session::start(
            command().args(["catalog", "--file"]).arg(scratch.path(name)).args(flags),
        );
        assert_eq!(
            session.ok("catalog_query", json!({}))["records"],
            json!([{ "id": 1 }, { "id": "é" }]),
            "{name}"
        );
    }
    scratch.write("one.jsonl", r#"{"id":1,"parts":[{"a":1},{"a":2}]}"#);
    let mut session =
        Session::start(command().args(["catalog", "--file"]).arg(scratch.path("one.jsonl")));
    assert_eq!(session.ok("catalog_stats", json!({}))["total_records"], 1);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let refuses = |part: &str| {
        Run::of(command().args(["catalog", "--file"]).arg(scratch.path("bad.json")))
            .exits(2)
            .says(part)
    };
    let nested = format!("[{{\"a\":{}{}}}]", "[".repeat(100_000), "]".repeat(100_000));
    for (bytes, part) in [
        (&b"[\n{\"id\": 1},\n{\"id\" 2}]"[..], "line 3 column 7"),
        (b"{\"id\":1}\n{\"id\":}", "line 2 column 7"),
        (b" \n", "it is empty"),
        (b"{\"a\":[{}],\"b\":[{}]}", "several arrays of records (a, b)"),
        (b"{\"data\":{\"items\":[{}]}}", "--records-path"),
        (b"[{},\n7]", "record 2 (line 2) is not an object"),
        (b"\xFF\xFE[\0]\0", "not UTF-8"),
        (nested.as_bytes(), "nested more than 64 deep"),
    ] {
        scratch.write("bad.json", bytes);
        refuses(part);
    }
    std::fs::File::create(scratch.path("bad.json")).unwrap().set_len(513 << 20).unwrap();
    refuses("larger than 512 MB");
}

#[test]
fn a_url_past_the_limit_is_refused_unread() {
    let source = Mock::raw(|_, out| {
        write!(out, "HTTP/1.1 200 OK\r\ncontent-length: 999999999\r\n\r\n")
            .and_then(|()| out.flush())
            .and_then(|()| hang())
    });
    let mut session = Session::start(command().args(["catalog", "--url", &source.url]));
    session.fails("catalog_schema", json!({}), &["larger than 512 MB"]);
}

#[test]
fn a_refresh_is_conditional_and_a_failed_one_keeps_the_data() {
    let requests = AtomicUsize::new(0);
    let source = Mock::raw(move |_, out| match requests.fetch_add(1, Ordering::SeqCst) {
        0 => respond(out, 200, "etag: \"v1\"", r#"[{"id":1}]"#),
        1 => respond(out, 304, "etag: \"v1\"", ""),
        2 => respond(out, 500, "x-fault: yes", ""),
        3 => respond(out, 200, "etag: \"v2\"", r#"{"a":[{}],"b":[{}]}"#),
        _ => respond(out, 200, "etag: \"v3\"", r#"[{"id":1},{"id":2}]"#),
    });
    let url = format!(
        "{}/hunter4-0123456789/feed?key=hunter3",
        source.url.replace("//", "//owner:hunter%402@")
    );
    let mut session = Session::start(command().arg("catalog").env("CATALOG_URL", url));
    let mut stats = |refresh: bool| {
        let mut stats = session.ok("catalog_stats", json!({ "refresh": refresh }));
        eventually(|| {
            stats = session.ok("catalog_stats", json!({}));
            stats["refreshing"].is_null()
        });
        assert!(!stats.to_string().contains("hunter"), "{stats}");
        (
            stats["total_records"].as_u64().unwrap(),
            stats["refresh_error"].as_str().unwrap_or_default().to_owned(),
        )
    };
    assert_eq!(stats(false), (1, String::new()));
    assert_eq!(
        (source.seen().len(), source.last().header("authorization")),
        (1, Some("Basic b3duZXI6aHVudGVyQDI="))
    );
    assert_eq!(stats(true), (1, String::new()));
    assert_eq!(source.last().header("if-none-match"), Some("\"v1\""));
    assert!(matches!(stats(true), (1, fault) if fault.contains("500")));
    assert!(matches!(stats(true), (1, fault) if fault.contains("several arrays")));
    assert_eq!(stats(true), (2, String::new()));
}

#[test]
fn calls_go_on_while_a_refresh_hangs() {
    let requests = AtomicUsize::new(0);
    let source = Mock::raw(move |_, out| match requests.fetch_add(1, Ordering::SeqCst) {
        0 => respond(out, 200, "content-type: application/json", r#"[{"id":1}]"#),
        _ => hang(),
    });
    let mut session = Session::start(command().args([
        "catalog",
        "--url",
        &source.url,
        "--ttl",
        "0",
        "--timeout",
        "3600",
    ]));
    for _ in 0..5 {
        assert_eq!(session.ok("catalog_query", json!({}))["count"], 1);
    }
    assert_eq!(session.ok("catalog_stats", json!({ "refresh": true }))["refreshing"], true);
    eventually(|| source.seen().len() == 2);
}

#[test]
fn a_changed_file_is_read_once_its_ttl_has_passed() {
    let scratch = Scratch::new();
    scratch.write("stock.json", "[]");
    let start = |ttl: &str| {
        Session::start(
            command()
                .args(["catalog", "--file"])
                .arg(scratch.path("stock.json"))
                .env("CATALOG_TTL_SEC", ttl),
        )
    };
    let (mut eager, mut patient) = (start("0"), start("3600"));
    scratch.write("stock.json", "[{}]");
    eventually(|| eager.ok("catalog_query", json!({}))["count"] == 1);
    assert_eq!(patient.ok("catalog_query", json!({}))["count"], 0);
}
