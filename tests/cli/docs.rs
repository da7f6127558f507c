//! `oas-extract docs`.

use std::fs::{self, File};

use oas_extract::document::tree;
use oas_extract::search::{Index, records};
use serde_json::{Value, json};

use crate::fixtures::{DOCUMENT, PING, script, shop};
use crate::support::{Run, Scratch, repository};

const PAGE: &str = "openapi/index.html";
const HOSTILE: &str =
    "Ends </script><script>window.injected = 1</script> and <!-- too, with Array<Brand>.";

fn documented_shop(base: &str) -> Scratch {
    let store = shop();
    store.write("oas-extract.toml", "title = '</title> & co'");
    store.write(
        "src/api/store/ping/route.ts",
        format!("/**\n * Ring the bell\n *\n * {HOSTILE} See `a<b>`.\n */\n{PING}"),
    );
    store.run(["docs", "--base", base]).exits(0).says(PAGE);
    store
}

#[test]
fn the_page_holds_its_renderer_and_no_markup_of_the_users() {
    let store = documented_shop("none");
    let page = store.read(PAGE);
    assert!(page.contains("Ring the bell") && page.contains("Custom routes"));
    assert_eq!((page.matches("</script>").count(), page.matches("</title>").count()), (5, 1));

    store.run(["docs", "--base", "none", "--offline"]).exits(0).says("Unchanged");
    store.write(PAGE, "<h1>Mine</h1>");
    store.run(["docs", "--base", "none"]).exits(2).says("--force");
}

#[test]
fn the_page_of_a_written_document_holds_no_secret() {
    let store = Scratch::new();
    let info =
        r#"{ "title": "Shop", "version": "1", "description": "ftp://erp:hunter2@erp.example" }"#;
    store.write(
        "openapi/old.json",
        format!(r#"{{ "openapi": "3.1.0", "info": {info}, "paths": {{}} }}"#),
    );
    store.run(["docs", "--spec", "openapi/old.json"]).exits(0);
    let page = store.read(PAGE);
    assert!(page.contains("[masked]@erp.example") && !page.contains("hunter2"));
}

#[test]
fn the_page_of_another_backend_has_no_word_of_medusa() {
    let app = Scratch::new();
    let document = json!({
        "openapi": "3.1.0",
        "info": { "title": "Notes", "version": "1" },
        "x-extraction": { "format": 2, "backend": "hono", "base": "none" },
        "paths": { "/notes": { "get": { "x-origin": "custom", "responses": {} } } },
    });
    app.write("openapi/notes.json", document.to_string());
    app.run(["docs", "--spec", "openapi/notes.json"]).exits(0);
    let page = app.read(PAGE);
    assert!(page.contains(r#""name":"Operations""#) && page.contains(r#""badges":[]"#));
    assert!(!page.to_lowercase().contains("medusa") && !page.contains("Custom routes"));
}

#[test]
fn the_page_needs_no_download_and_is_the_same_each_time() {
    let store = shop();
    let flags = ["docs", "--base", "none", "--cache-dir", "empty"];
    Run::of(store.command().args(flags).env("PATH", "")).exits(0).says(PAGE);
    store.run(flags).exits(0).says("Unchanged");
}

/// What each step of `browse.js` showed. No step may cause a request or an error.
fn browse(store: &Scratch, steps: Value) -> Value {
    store.write("steps.json", steps.to_string());
    let steps = File::open(store.path("steps.json")).unwrap();
    let run = Run::of(script("browse.js").arg(store.path(PAGE)).stdin(steps)).exits(0);
    let seen: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(json!([seen["requests"], seen["errors"], seen["injected"]]), json!([[], [], false]));
    seen
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_finds_a_custom_route_with_no_network() {
    let seen = browse(&documented_shop("package"), json!([{ "go": "bell" }]));
    let text = seen["steps"][0].as_str().unwrap();
    assert!(text.contains(&format!("{HOSTILE} See a<b>.")), "{text}");
    assert!(text.find("Custom routes").unwrap() < text.find("Medusa core").unwrap());
    assert_eq!(seen["title"], "</title> & co");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_opens_every_operation_and_finds_first_what_search_finds_first() {
    let store = documented_shop("package");
    store.run(["--base", "package"]).exits(0);
    let document = store.json(DOCUMENT);
    let mut queries = [
        "refund an order",
        "bell",
        "/store/carts/cart_1",
        "post /admin/products/x?a=b",
        "get_store_ping",
        "notif",
        "custmer",
        "constructor",
        "zzzz",
    ]
    .map(String::from)
    .to_vec();
    for name in ["tuning", "held-out", "custom"] {
        let rows = fs::read_to_string(repository(&format!("bench/agents/{name}.jsonl"))).unwrap();
        queries.extend(rows.lines().map(|row| tree::text(&row.parse::<Value>().unwrap()["query"])));
    }
    let steps = queries.iter().map(|query| json!({ "search": query }));
    let seen = browse(&store, steps.chain([json!({ "tour": true })]).collect());
    let (opened, firsts) = tree::items(&seen["steps"]).split_last().unwrap();
    assert_eq!(*opened, tree::operations(&document).count());

    let index = Index::new(records(&document));
    let differences = queries.iter().zip(firsts).filter_map(|(query, on_page)| {
        let found = index.search(query, 1).unwrap();
        let first = found.first().map_or(String::new(), |it| format!("{} {}", it.method, it.path));
        (*on_page != first).then(|| format!("{query}: {on_page}, not {first}"))
    });
    assert_eq!(differences.collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_shows_any_document_and_folds_what_is_long() {
    let store = Scratch::new();
    store.write("openapi/pets.yaml", include_str!("docs_pets.yaml"));
    store.run(["docs", "--spec", "openapi/pets.yaml"]).exits(0);
    let seen = browse(
        &store,
        json!([{ "tour": true }, { "unfold": "addPet" }, { "unfold": "schema/Loop" }]),
    );
    assert_eq!(seen["steps"][0], 2);
    let view = &seen["steps"][1];
    let [folded, text] = ["folded", "text"].map(|key| view[key].as_str().unwrap());
    for shown in [
        "Adds one <b>pet</b>",
        "[$gte] [$in]",
        "Default fields (2)",
        "kind: cat",
        "kind: dog",
        "Cat | null",
        "Default 9",
        "Above 0",
        "One of tabby black",
        "No such shop",
        "Required x-key header",
        "Python",
        "curl -X POST 'https://eu.example.com/shops/{shop}/pets'",
        "-H 'x-key: {key}'",
        r#""name": "O'\''Malley""#,
    ] {
        assert!(folded.contains(shown), "{shown} is not in {folded}");
    }
    for hidden in ["born[$gte]", "*owner", "$ilike", "Why not"] {
        assert!(!folded.contains(hidden) && text.contains(hidden), "{hidden} in {text}");
    }
    assert_eq!(view["links"], json!(["https://example.com/guide", "https://example.com/cat.png"]));
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_tells_a_login_that_is_not_known_from_none() {
    let app = Scratch::new();
    let paths = json!({
        "/kilns": { "get": { "operationId": "kilns", "x-login-unknown": "It is sealed." } },
        "/glazes": { "get": { "operationId": "glazes", "security": [] } },
    });
    app.write("openapi/api.json", json!({ "openapi": "3.1.0", "paths": paths }).to_string());
    app.run(["docs", "--spec", "openapi/api.json"]).exits(0);
    let seen = browse(&app, json!([{ "unfold": "kilns" }, { "unfold": "glazes" }]));
    let [unknown, public] = [0, 1].map(|at| tree::text(&seen["steps"][at]["text"]));
    assert!(unknown.contains("Not known. It is sealed.") && !unknown.contains("None"), "{unknown}");
    assert!(public.contains("None") && !public.contains("Not known"), "{public}");
}
