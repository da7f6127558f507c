//! The versions endpoint, as a loopback server plays it.

use serde_json::json;

use crate::base::{ADMIN, STORE};
use crate::fixtures::{DOCUMENT, shop};
use crate::server::{Reply, Request, Server};
use crate::support::{Run, Scratch};

pub fn honest(request: &Request) -> Reply {
    let origin = request.origin;
    let release = json!({ "version": "2.23.1", "admin_url": format!("{origin}/admin"), "store_url": format!("{origin}/store") });
    match request.path {
        "/versions?version=2.23.1" => Reply::ok(
            json!({ "versions": [release], "count": 1, "limit": 15, "offset": 0 }).to_string(),
        ),
        "/admin" => Reply::ok(ADMIN),
        "/store" => Reply::ok(STORE),
        _ => Reply::status(404),
    }
}

pub fn endpoint(answer: fn(&Request) -> Reply) -> Server {
    Server::start(move |request| answer(&request))
}

pub fn run(store: &Scratch, server: &Server, flags: &[&str]) -> Run {
    let url = format!("{}/versions", server.url);
    store.run(["--cache-dir", "cache", "--versions-url", &url].iter().chain(flags))
}

const PUBLISHED: &[&str] = &["--base", "published"];

#[test]
fn a_second_run_needs_no_network_and_a_torn_cache_is_fetched_again() {
    let (store, server) = (shop(), endpoint(honest));
    run(&store, &server, &["--base", "published", "--offline"]).exits(2).says("--offline");
    run(&store, &server, PUBLISHED).exits(0);
    assert_eq!(
        store.json(DOCUMENT)["x-extraction"],
        json!({ "format": 2, "medusa": "2.23.1", "base": "published" })
    );
    run(&store, &server, &["--base", "published", "--offline", "--check"]).exits(0);
    assert_eq!(server.asked().len(), 3);

    for content in [r#"{"format":1,"key":"publ"#, r#"{"format":1,"key":"other","value":{}}"#] {
        let files = walkdir::WalkDir::new(store.path("cache/published")).into_iter().flatten();
        files
            .filter(|it| it.path().is_file())
            .for_each(|it| std::fs::write(it.path(), content).unwrap());
        run(&store, &server, &["--check"]).exits(0);
    }
    assert_eq!(server.asked().len(), 9);
}

#[test]
fn passing_faults_are_tried_again() {
    let server = endpoint(|request| match (request.path, request.repeats) {
        ("/admin", 0) => Reply::Cut(ADMIN.into()),
        (_, 0) => Reply::status(429),
        (_, 1) => Reply::status(500),
        _ => honest(request),
    });
    let store = shop();
    run(&store, &server, PUBLISHED).exits(0);
    assert_eq!(store.json(DOCUMENT)["components"]["schemas"]["Unused"]["type"], "boolean");
}

#[test]
fn a_lasting_fault_leaves_the_output_and_the_cache_as_they_were() {
    type Answer = fn(&Request) -> Reply;
    let faults: [(Answer, &str); 5] = [
        (|_| Reply::status(500), "500"),
        (|_| Reply::Silent, "timeout"),
        (|_| Reply::ok("<html>Sign in</html>"), "no list of versions"),
        (
            |it| if it.path == "/admin" { Reply::Cut(ADMIN.into()) } else { honest(it) },
            "admin document",
        ),
        (|it| if it.path == "/store" { Reply::ok("{}") } else { honest(it) }, "store document"),
    ];
    let store = shop();
    let before = crate::fixtures::extract(&store, &[]);
    for (answer, cause) in faults {
        run(&store, &endpoint(answer), PUBLISHED).exits(2).says(cause);
    }
    assert_eq!(store.json(DOCUMENT), before);
    assert!(!store.path("cache/published").exists());
}

#[test]
fn another_version_is_never_taken() {
    let listing = |_: &Request| {
        Reply::ok(
            r#"{"versions":[{"version":"2.23.0","admin_url":"/admin","store_url":"/store"}]}"#,
        )
    };
    run(&shop(), &endpoint(listing), PUBLISHED).exits(2).says("no documents for 2.23.1");
}

#[test]
fn by_default_the_package_stands_in_and_the_failure_is_remembered() {
    let (store, server) = (shop(), endpoint(|_| Reply::status(404)));
    for _ in 0..2 {
        run(&store, &server, &[])
            .exits(0)
            .says("no documents for 2.23.1")
            .says("core from its package");
    }
    assert_eq!(server.asked().len(), 1);
    assert_eq!(store.json(DOCUMENT)["paths"]["/store/carts"]["post"]["x-origin"], "core");

    let recovered = endpoint(honest);
    run(&store, &recovered, &["--check"]).exits(0);
    assert!(recovered.asked().is_empty());
}

#[test]
fn a_network_fault_never_looks_like_drift() {
    let store = shop();
    run(&store, &endpoint(honest), &[]).exits(0);
    run(&store, &endpoint(|_| Reply::status(503)), &["--check"]).exits(0).says("503");
    let lacking = endpoint(|_| Reply::status(404));
    run(&store, &lacking, &["--check"]).exits(0).says("no documents for 2.23.1");

    // An upgrade to a version that has no documents is drift.
    store.write(DOCUMENT, store.read(DOCUMENT).replacen("2.23.1", "2.17.2", 1));
    run(&store, &lacking, &["--check"]).exits(1).says("changed x-extraction");
}

#[test]
fn the_proxy_of_the_environment_is_used() {
    let (server, proxy) = (endpoint(honest), endpoint(|_| Reply::status(403)));
    let store = shop();
    let mut command = store.command();
    command.args(PUBLISHED).args(["--cache-dir", "cache", "--versions-url", &server.url]);
    Run::of(command.env("ALL_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy"))
        .exits(2);
    assert_eq!((proxy.asked().len(), server.asked().len()), (1, 0));
}
