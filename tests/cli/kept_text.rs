//! The printed files come from the cache only while all that they are made of stays.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::fixtures::{DOCUMENT, PING, RECORDS, UNRESOLVED, shop};
use crate::network::{endpoint, honest, run};
use crate::server::Server;
use crate::support::Scratch;

const ROUTE: &str = "src/api/store/ping/route.ts";

fn entry(store: &Scratch, name: &str) -> PathBuf {
    let group = store.path("cache/derived").read_dir().unwrap().next().unwrap();
    group.unwrap().path().join(name)
}

fn written(store: &Scratch, name: &str) -> SystemTime {
    entry(store, name).metadata().unwrap().modified().unwrap()
}

fn published_files(store: &Scratch) -> impl Iterator<Item = PathBuf> + use<> {
    let all = walkdir::WalkDir::new(store.path("cache/published")).into_iter().flatten();
    all.map(|it| it.into_path()).filter(|it| it.is_file())
}

/// The next run gathers the prose anew, and so takes no kept text and leaves none.
fn drop_prose(store: &Scratch) {
    let is_prose = |it: &PathBuf| it.file_name().unwrap().to_string_lossy().starts_with("prose");
    fs::remove_file(published_files(store).find(is_prose).unwrap()).unwrap();
}

/// With the published prose and the printed files in its cache.
fn warm_shop(server: &Server) -> Scratch {
    let store = shop();
    run(&store, server, &[]).exits(0);
    run(&store, server, &[]).exits(0);
    assert!(entry(&store, "printed").exists());
    store
}

/// Both files, and what the run says.
fn outcome(store: &Scratch, server: &Server, flags: &[&str]) -> [String; 3] {
    fs::remove_dir_all(store.path("openapi")).unwrap();
    let said = run(store, server, flags).exits(0).stderr;
    [store.read(DOCUMENT), store.read(RECORDS), said]
}

fn outcome_anew(store: &Scratch, server: &Server, flags: &[&str]) -> [String; 3] {
    drop_prose(store);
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
    for file in published_files(&store) {
        let text = fs::read_to_string(&file).unwrap();
        fs::write(file, text.replace("Published prose.", "Mended prose.")).unwrap();
    }
    assert!(outcome(&store, &server, &[])[0].contains("Mended prose."));
}

#[test]
fn the_text_is_reused_until_it_is_damaged() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    let first = written(&store, "printed");
    let whole = outcome(&store, &server, &[]);
    run(&store, &server, &["--check"]).exits(0);
    assert_eq!(written(&store, "printed"), first);

    store.write(DOCUMENT, whole[0].replace("/store/brands", "/store/marks"));
    run(&store, &server, &["--check"]).exits(1).says("added   GET /store/brands");

    for name in ["printed", "core-text"] {
        let bytes = fs::read(entry(&store, name)).unwrap();
        let mut changed = bytes.clone();
        changed[bytes.windows(11).position(|it| it == b"operationId").unwrap()] = b'g';
        for damaged in [&changed[..], &bytes[..bytes.len() / 2], &bytes[..20], &[]] {
            fs::remove_file(entry(&store, "printed")).unwrap();
            fs::write(entry(&store, name), damaged).unwrap();
            assert!(outcome(&store, &server, &[]) == whole);
        }
    }
}

#[test]
fn cores_text_outlasts_an_edit_unless_the_edit_changes_it() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    let sending = |value: &str| format!("export const GET = async (req, res) => res.json({value})");
    let region = "(await req.scope.resolve('query').graph({ entity: 'region', fields: ['name'] }))";
    // Core gives a shape this name while it is free.
    let namesake = "interface JsonObject { own: number }
        export const GET = (req, res) => res.json(req.body as JsonObject)";
    // Core has `code[$ilike]` once, so the name of its component goes to this one.
    let operator = "import { z } from '@medusajs/framework/zod'
        const Query = z.object({ code: z.object({ $ilike: z.string().min(7) }) })
        export const GET = (req, res) => res.json(Query.parse(req.query))
        export const DELETE = GET";
    let edits = [
        sending("{ a: 1 }"),
        sending("{ a: { b: req.query.b }, c: { b: req.query.b } }"),
        sending(&format!("{{ regions: {region}.data }}")),
        namesake.into(),
        sending("{ id: String(req.query.id), deleted: Boolean(req.query.all) }"),
        "export const GET = (req, res) => res.status(404).json({ message: req.url })".into(),
        operator.replace("$ilike", "like"),
        operator.into(),
    ];
    store.write(ROUTE, PING);
    outcome(&store, &server, &[]);
    let outlasts = edits.map(|edit| {
        let before = written(&store, "core-text");
        store.write(ROUTE, &edit);
        assert!(outcome(&store, &server, &[]) == outcome_anew(&store, &server, &[]), "{edit}");
        written(&store, "core-text") == before
    });
    assert!(outlasts[0] && !outlasts[3] && !outlasts[7], "{outlasts:?}");
}

#[test]
fn other_commands_answer_alike_from_the_kept_text() {
    let server = endpoint(honest);
    let store = warm_shop(&server);
    let url = format!("{}/versions", server.url);
    let flags = ["--cache-dir", "cache", "--versions-url", &url];
    let answer = |words: &[&str]| store.run(words.iter().chain(&flags)).exits(0).stdout;
    let commands =
        [&["explain", "/admin/customer-groups"][..], &["search", "list brands", "--json"]];
    let answers = || commands.map(answer);
    let kept = answers();
    fs::remove_file(entry(&store, "printed")).unwrap();
    assert_eq!(kept, answers());
    for (at, kept) in kept.iter().enumerate() {
        drop_prose(&store);
        assert_eq!(*kept, answer(commands[at]));
    }
    assert!(kept[1].contains("/store/brands"));
}
