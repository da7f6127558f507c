//! `oas-extract docs`.

use std::fs::File;

use oas_extract::document::tree;
use serde_json::{Value, json};

use crate::fixtures::{DOCUMENT, PING, express, script, shop};
use crate::support::{Run, Scratch, medusa_modules, repository};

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
    assert_eq!(seen["title"], "Ring the bell · </title> & co");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_opens_every_operation_and_finds_operations_and_schemas() {
    let store = documented_shop("package");
    store.run(["--base", "package"]).exits(0);
    let (queries, firsts): (Vec<_>, Vec<_>) = [
        ("cancel an order", "POST /admin/orders/{id}/cancel"),
        ("list product categories", "GET /admin/product-categories"),
        ("bell", "GET /store/ping"),
        ("/store/carts/cart_1", "GET /store/carts/{id}"),
        ("/store/customers/me", "GET /store/customers/me"),
        ("post /admin/products/x?a=b", "POST /admin/products/{id}"),
        ("get_store_ping", "GET /store/ping"),
        ("notif", "GET /admin/notifications"),
        ("StoreProduct", "StoreProduct"),
        ("constructor", ""),
    ]
    .into_iter()
    .unzip();
    let steps = queries.iter().map(|query| json!({ "search": query }));
    let seen = browse(&store, steps.chain([json!({ "tour": true })]).collect());
    let (opened, found) = tree::items(&seen["steps"]).split_last().unwrap();
    assert_eq!(found, firsts);
    assert_eq!(*opened, tree::operations(&store.json(DOCUMENT)).count());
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

fn kilns() -> Scratch {
    let app = Scratch::new();
    let document: Value = oas_extract::yaml::parse(include_str!("docs_kilns.yaml")).unwrap();
    app.write(DOCUMENT, document.to_string());
    app.run(["docs", "--spec", DOCUMENT]).exits(0);
    app
}

fn demo_store() -> Scratch {
    medusa_modules();
    let (out, store) = (Scratch::new(), repository("fixtures/demo-store"));
    let flags = ["--base", "package", "--out"];
    Run::of(out.command().arg(store).args(flags).arg(out.path("openapi"))).exits(0);
    out.run(["docs", "--spec", DOCUMENT]).exits(0);
    out
}

fn steps<const N: usize>(app: &Scratch, steps: [Value; N]) -> [Value; N] {
    let mut seen = browse(app, json!(steps.as_slice()));
    std::array::from_fn(|at| seen["steps"][at].take())
}

#[track_caller]
fn assert_shows(text: &Value, parts: &[&str]) {
    let text = tree::text(text).split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(text.contains(part), "{part} is not in {text}"));
}

/// The tabs of each operation, and how many examples were checked. Each must keep to its schema.
fn valid_examples(app: &Scratch) -> (impl Fn(&str, &str) -> Value + use<>, u64) {
    let [views] = steps(app, [json!({ "examples": true })]);
    app.write("examples.json", views.to_string());
    let examples = File::open(app.path("examples.json")).unwrap();
    let run = Run::of(script("check-examples.js").arg(app.path(DOCUMENT)).stdin(examples)).exits(0);
    let verdict: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(verdict["faults"], json!([]));
    let tabs = move |method: &str, path: &str| {
        let mut all = tree::items(&views).iter();
        all.find(|it| it["method"] == method && it["path"] == path).unwrap()["tabs"].clone()
    };
    (tabs, verdict["checked"].as_u64().unwrap())
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_follows_a_type_and_comes_back_to_the_same_place() {
    let [_, _, left, schema, back] = steps(
        &kilns(),
        [
            json!({ "open": "listKilns" }),
            json!({ "click": "main summary:has-text('16 fields')" }),
            json!({ "click": "main .content .content .field:has(.name:text-is('parts')) .name" }),
            json!({ "click": "main .content .content .field:has(.name:text-is('parts')) a" }),
            json!({ "back": true }),
        ],
    );
    assert_eq!(json!([schema["title"], schema["scroll"]]), json!(["Kiln_Store · Kilns", 0]));
    assert!(left["scroll"].as_u64() > Some(100), "{left}");
    for key in ["title", "text", "scroll"] {
        assert_eq!(back[key], left[key]);
    }
    assert_eq!(back["focus"], "main Kiln_Store");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_moves_focus_to_what_was_found_and_tells_of_a_stale_link() {
    let (slash, enter) = (json!({ "press": "/" }), json!({ "press": "Enter" }));
    let query = json!({ "type": "list kilns" });
    let [.., found, _, _, again, stale] = steps(
        &kilns(),
        [
            slash.clone(),
            query.clone(),
            enter.clone(),
            slash,
            query,
            enter,
            json!({ "open": "listOldKilns" }),
        ],
    );
    assert_eq!(
        json!([found["focus"], again["focus"]]),
        json!(["main List kilns", "main List kilns"])
    );
    assert_eq!(
        json!([found["title"], stale["title"]]),
        json!(["List kilns · Kilns", "Not found · Kilns"])
    );
    assert_shows(&stale["text"], &["is named listOldKilns", "Similar names GET /kilns"]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_says_in_words_what_is_known() {
    let [list, add] =
        steps(&kilns(), [json!({ "open": "listKilns" }), json!({ "open": "addKiln" })]);
    assert_shows(
        &list["text"],
        &[
            "Query parameters inferred Inferred: this was worked out",
            "Declared: a type",
            "sealed empty object",
            "notes object with any fields",
        ],
    );
    assert_shows(&add["text"], &["Unknown: the code does not show"]);
    assert!(!tree::text(&add["text"]).contains("Example reply"), "{add}");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_loses_nothing_of_a_written_document() {
    let [home, list, named, _, second_tag] = steps(
        &kilns(),
        [
            json!({ "open": "" }),
            json!({ "open": "listKilns" }),
            json!({ "click": "button:text-is('200: No kilns')" }),
            json!({ "open": "" }),
            json!({ "click": "nav summary:text-is('Workshop')" }),
        ],
    );
    assert_shows(
        &home["text"],
        &[
            "3 operations",
            "/v2 It is relative",
            "{region} Default north",
            "flow authorizationCode",
            "Token https://example.com/token",
            "kilns:fire Light a kiln",
        ],
    );
    assert_shows(
        &list["text"],
        &[
            "curl '{server}/v2/kilns?ids=4,5&heat=low&heat=high'",
            "Written as ids=a,b",
            "Written as heat=a&heat=b",
            "At most 9223372036854775807",
            r#""serial": 9007199254740993 }"#,
        ],
    );
    assert_shows(&named["text"], &[r#""kilns": []"#]);
    assert_shows(&second_tag["sidebar"], &["Workshop GET List kilns /kilns"]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_makes_up_examples_that_keep_to_each_limit() {
    let (tabs, checked) = valid_examples(&kilns());
    assert_eq!(checked, 3);
    let upload = ["-F 'photo=@file'", "--form-string 'caption=@home'"];
    assert_shows(&tabs("POST", "/kilns/photos")["curl"], &upload);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_shows_a_store_with_valid_examples_and_a_login_that_works() {
    let store = demo_store();
    let (tabs, checked) = valid_examples(&store);
    assert!(checked > 1_500, "{checked}");
    assert_shows(&tabs("POST", "/admin/uploads")["curl"], &["-F 'files=@file'"]);
    let [login] = steps(&store, [json!({ "open": "post_auth_ByActorType_ByAuthProvider" })]);
    assert_shows(
        &login["text"],
        &["is emailpass", "/auth/customer/emailpass'", r#""email": "#, r#""password": "#],
    );
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_groups_an_app_by_what_follows_its_prefix() {
    let server = r#"import express from "express"
        const app = express()
        for (const path of ["/api/v1/boats", "/api/v1/boats/sold", "/api/v1/:port/docks", "/health"])
          app.get(path, (req, res) => res.json({}))
        app.listen(3000)"#;
    let app = express(&[("src/server.ts", server)]);
    app.run(["docs"]).exits(0);
    let [boats] = steps(&app, [json!({ "open": "get_api_v1_boats" })]);
    assert_shows(&boats["sidebar"], &["Operations Boats GET", "/api/v1/boats/sold Docks Health"]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it and runs this"]
fn chromium_on_a_phone_opens_the_menu_at_the_current_operation() {
    let menu = json!({ "click": "button:text-is('Menu')" });
    let [_, _, opened, _, _, back] = steps(
        &documented_shop("package"),
        [
            json!({ "phone": true }),
            json!({ "open": "get_store_regions" }),
            menu.clone(),
            json!({ "click": "nav a[href='#get_store_regions_ById']" }),
            menu,
            json!({ "back": true }),
        ],
    );
    assert_eq!(opened["isCurrentInView"], true);
    assert!(opened["lowestButton"].as_u64() >= Some(44), "{}", opened["lowestButton"]);
    assert_shows(&back["title"], &["List regions"]);
    assert!(!tree::text(&back["sidebar"]).contains("Store Regions"));
}
