//! The printed files come from the cache only while all that they are made of stays.

use std::fs;
use std::path::PathBuf;

use crate::fixtures::{DOCUMENT, PING, RECORDS, UNRESOLVED, shop};
use crate::network::{endpoint, honest, run};
use crate::server::Server;
use crate::support::Scratch;

const ROUTE: &str = "src/api/store/ping/route.ts";

fn entry(store: &Scratch) -> PathBuf {
    let group = store.path("cache/derived").read_dir().unwrap().next().unwrap();
    group.unwrap().path().join("printed")
}

/// With the published prose and the printed files in its cache.
fn warm_shop(server: &Server) -> Scratch {
    let store = shop();
    run(&store, server, &[]).exits(0);
    run(&store, server, &[]).exits(0);
    assert!(entry(&store).exists());
    store
}

/// Both files, and what the run says.
fn outcome(store: &Scratch, server: &Server, flags: &[&str]) -> [String; 3] {
    fs::remove_dir_all(store.path("openapi")).unwrap();
    let said = run(store, server, flags).exits(0).stderr;
    [store.read(DOCUMENT), store.read(RECORDS), said]
}

fn outcome_anew(store: &Scratch, server: &Server, flags: &[&str]) -> [String; 3] {
    fs::remove_file(entry(store)).ok();
    outcome(store, server, flags)
}

fn overlay(summary: &str) -> String {
    let target = "$.paths['/store/ping'].get";
    format!("overlay: 1.1.0\nactions:\n- target: \"{target}\"\n  update: {{summary: {summary}}}")
}

#[test]
fn each_kind_of_change_gives_what_a_run_without_the_kept_text_does() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    let configured = |more: &str| format!("title = 'Shop'\noverlays = ['overlay.yaml']\n{more}");
    let changes: [(&str, String, &[&str]); 11] = [
        (ROUTE, PING.into(), &[]),
        (ROUTE, PING.replace("pong", "pang"), &[]),
        ("src/api/store/lost/route.ts", UNRESOLVED.into(), &[]),
        ("src/api/store/own/route.ts", format!("/** @internal */\n{PING}"), &["--internal"]),
        ("overlay.yaml", overlay("First"), &[]),
        ("oas-extract.toml", "title = 'Shop'".into(), &[]),
        ("oas-extract.toml", configured(""), &[]),
        ("overlay.yaml", overlay("Second"), &[]),
        ("oas-extract.toml", configured("exclude = ['/admin/margins']"), &[]),
        ("unread.txt", String::new(), &["--openapi", "3.0"]),
        ("unread.txt", String::new(), &["--only", "store"]),
    ];
    let mut before = outcome(&store, &server, &[]);
    for (file, content, flags) in changes {
        store.write(file, &content);
        let after = outcome(&store, &server, flags);
        assert!(after != before, "{file}: {content}");
        assert!(after == outcome(&store, &server, flags), "{file}: {content}");
        assert!(after == outcome_anew(&store, &server, flags), "{file}: {content}");
        before = after;
    }
}

#[test]
fn other_prose_is_lent_anew() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    for file in walkdir::WalkDir::new(store.path("cache/published")).into_iter().flatten() {
        if let Ok(text) = fs::read_to_string(file.path()) {
            fs::write(file.path(), text.replace("Published prose.", "Mended prose.")).unwrap();
        }
    }
    assert!(outcome(&store, &server, &[])[0].contains("Mended prose."));
}

#[test]
fn the_text_is_reused_until_it_is_damaged() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    let written = || entry(&store).metadata().unwrap().modified().unwrap();
    let first = written();
    let whole = outcome(&store, &server, &[]);
    run(&store, &server, &["--check"]).exits(0);
    assert_eq!(written(), first);

    store.write(DOCUMENT, whole[0].replace("/store/brands", "/store/marks"));
    run(&store, &server, &["--check"]).exits(1).says("added   GET /store/brands");

    let bytes = fs::read(entry(&store)).unwrap();
    let mut changed = bytes.clone();
    changed[bytes.windows(13).position(|it| it == b"/store/brands").unwrap() + 7] = b'g';
    for damaged in [&changed[..], &bytes[..bytes.len() / 2], &bytes[..20], &[]] {
        fs::write(entry(&store), damaged).unwrap();
        assert!(outcome(&store, &server, &[]) == whole);
    }
}

#[test]
fn other_commands_answer_alike_from_the_kept_text() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    let url = format!("{}/versions", server.url);
    let answers = || {
        [["explain", "/admin/customer-groups"], ["search", "list brands"]].map(|words| {
            let flags = ["--cache-dir", "cache", "--versions-url", &url];
            store.run(words.iter().chain(&flags)).exits(0).stdout
        })
    };
    let kept = answers();
    fs::remove_file(entry(&store)).unwrap();
    assert_eq!(kept, answers());
    assert!(kept[1].contains("/store/brands"));
}
