//! `oas-extract docs`.

use serde_json::Value;

use crate::fixtures::{PING, script, shop};
use crate::support::{Run, Scratch};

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
    assert!(
        page.len() > 1_000_000 && page.contains("Ring the bell") && page.contains("Custom routes")
    );
    assert_eq!((page.matches("</script>").count(), page.matches("</title>").count()), (3, 1));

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
fn a_cached_renderer_that_was_changed_is_not_used() {
    let store = shop();
    store.write(
        "cache/renderer/1.82.1.json",
        r#"{"format":1,"key":"renderer/1.82.1.json","value":"alert(1)"}"#,
    );
    store
        .run(["docs", "--base", "none", "--cache-dir", "cache", "--offline"])
        .exits(2)
        .says("cannot get the renderer");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_finds_a_custom_route_with_no_network() {
    let store = documented_shop("package");
    let run =
        Run::of(script("browse.js").arg(store.path(PAGE)).args(["Ring the bell"; 2])).exits(0);
    let seen: Value = serde_json::from_str(&run.stdout).unwrap();
    let text = seen["text"].as_str().unwrap();
    assert!(text.contains(&format!("{HOSTILE} See a<b>.")), "{text}");
    assert!(text.contains("Custom routes") && text.contains("Medusa core"));
    assert_eq!(seen["title"], "</title> & co");
    assert_eq!(
        format!("{} {} {}", seen["requests"], seen["errors"], seen["injected"]),
        "[] [] false"
    );
}
