//! Streamable HTTP: who may connect.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::mock::Mock;
use crate::session::{Process, initialize};
use crate::shop;
use crate::support::Run;

fn listen(command: &mut Command) -> (Process, String) {
    let mut child = command.args(["--http", "0"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let url =
        line.trim().strip_prefix("Listening on ").unwrap_or_else(|| panic!("{line}")).to_owned();
    (Process(child), url)
}

fn post(url: &str, headers: &[(&str, &str)], method: &str, params: serde_json::Value) -> u16 {
    let mut request = ureq::post(url)
        .header("accept", "application/json, text/event-stream")
        .content_type("application/json");
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    let request = request.config().http_status_as_error(false).proxy(None).build();
    request.send(message.to_string()).unwrap().status().as_u16()
}

#[test]
fn it_listens_on_loopback_and_checks_origin_and_host() {
    let (_server, url) = listen(shop::server().args(["--allow-host", "mcp.example"]));
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    let status = |headers: &[(&str, &str)]| post(&url, headers, "initialize", initialize());
    assert_eq!(status(&[]), 200);
    assert_eq!(status(&[("origin", url.trim_end_matches("/mcp"))]), 200);
    assert_eq!(status(&[("host", "mcp.example")]), 200);
    for foreign in [
        ("origin", "https://other.example"),
        ("origin", "http://localhost:1"),
        ("origin", "null"),
        ("host", "other.example"),
    ] {
        assert_eq!(status(&[foreign]), 403, "{foreign:?}");
    }
}

#[test]
fn another_address_needs_a_token() {
    Run::of(shop::server().args(["--http", "0.0.0.0:0"])).exits(2).says("OAS_EXTRACT_MCP_TOKEN");
}

#[test]
fn a_token_is_checked_and_no_header_of_the_client_is_passed_on() {
    let store = Mock::json(|_| (200, json!({})));
    let (_server, url) = listen(
        shop::server()
            .env("OAS_EXTRACT_MCP_TOKEN", "open sesame")
            .env("MEDUSA_BACKEND_URL", &store.url),
    );
    let call = || json!({ "name": "read_store_api", "arguments": { "path": "/store/reviews" } });
    assert_eq!(post(&url, &[], "tools/call", call()), 401);
    assert_eq!(post(&url, &[("authorization", "Bearer open")], "tools/call", call()), 401);
    assert_eq!(
        post(
            &url,
            &[("authorization", "Bearer open sesame"), ("cookie", "a=b")],
            "tools/call",
            call()
        ),
        200
    );
    let seen = store.seen();
    assert_eq!(
        (seen.len(), seen[0].header("authorization"), seen[0].header("cookie")),
        (1, None, None)
    );
}
