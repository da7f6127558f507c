//! Finding and describing, which need no store.

use serde_json::{Map, Value, json};

use crate::session::{Session, command, eventually};
use crate::shop;
use crate::support::{Scratch, repository};

fn describe(session: &mut Session, arguments: Value) -> String {
    let reply = session.ok("describe_commerce_api", arguments);
    assert!(reply.to_string().len() <= 8_000, "{reply}");
    reply["text"].as_str().unwrap().to_owned()
}

fn serve(scratch: &Scratch, document: Value) -> Session {
    scratch.write("openapi.json", document.to_string());
    Session::start(command().args(["mcp", "--spec"]).arg(scratch.path("openapi.json")))
}

fn with_body(schema: Value, schemas: Value) -> Value {
    let post =
        json!({ "requestBody": { "content": { "application/json": { "schema": schema } } } });
    json!({ "openapi": "3.1.0", "paths": { "/kits": { "post": post } }, "components": { "schemas": schemas } })
}

#[test]
fn without_a_store_only_two_tools_are_offered() {
    assert_eq!(
        Session::start(&mut shop::server()).tool_names(),
        ["find_commerce_api", "describe_commerce_api"]
    );
}

#[test]
fn a_login_of_the_routes_own_is_not_passed_off_as_medusas() {
    let get = |security| json!({ "get": { "security": security } });
    let key = |place, name| json!({ "type": "apiKey", "in": place, "name": name });
    let document = json!({
        "openapi": "3.1.0",
        "paths": {
            "/own": get(json!([{ "pass": [] }, { "token": [] }])),
            "/either": get(json!([{ "pass": [] }, { "session": [] }])),
        },
        "components": { "securitySchemes": {
            "pass": key("cookie", "pass"),
            "token": key("header", "authorization"),
            "session": key("cookie", "connect.sid"),
        } },
    });
    let scratch = Scratch::store(&[]);
    let mut session = serve(&scratch, document);
    let own =
        "its own login by cookie pass or header authorization, which this server does not hold";
    for (path, access) in [("/own", own), ("/either", "login")] {
        let text = describe(&mut session, json!({ "method": "get", "path": path }));
        assert!(text.lines().any(|line| line == format!("access: {access}")), "{text}");
    }
}

#[test]
fn a_signature_has_all_that_the_request_needs() {
    let mut session = Session::start(&mut shop::server());
    let text = describe(&mut session, json!({ "method": "post", "path": "/admin/products" }));
    let expected = r#"POST /admin/products
// Create a product
origin: core
access: login
writes: it may
body (enforced): {
  title: string (min length 1) // What shoppers see.
  status?: "draft" | "published" (default "draft")
  variants?: NewVariant[] | null
}
error 400: a request that does not fit

type NewVariant = {
  price: number (min 0)
}
"#;
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn a_published_route_that_the_store_lacks_says_so() {
    let text =
        describe(&mut Session::start(&mut shop::server()), json!({ "path": "/store/swaps" }));
    assert!(text.contains("does not serve it"), "{text}");
}

#[test]
fn deeper_types_are_named_and_can_be_asked_for() {
    let mut session = Session::start(&mut shop::server());
    let text = describe(&mut session, json!({ "method": "GET", "path": "/admin/products" }));
    assert!(text.contains("category?: Category") && !text.contains("type Category"), "{text}");
    for name in ["Category", "Product.category", "response.products.category.parent"] {
        let text = describe(&mut session, json!({ "path": "/admin/products", "type": name }));
        assert!(text.contains("name?: string | null\n  parent?: Category"), "{text}");
    }
    session.fails(
        "describe_commerce_api",
        json!({ "type": "Catgory" }),
        &["nearest are: Category"],
    );
}

#[test]
fn an_unknown_path_gets_the_nearest_real_ones() {
    let mut session = Session::start(&mut shop::server());
    let mut fails = |method, path, part| {
        session.fails("describe_commerce_api", json!({ "method": method, "path": path }), &[part])
    };
    fails("GET", "/admin/prodcts/prod_1", "nearest are: GET /admin/products/{id}");
    fails("PUT", "/store/reviews", "it has: GET /store/reviews, POST /store/reviews");
}

#[test]
fn a_type_too_wide_for_one_reply_comes_in_pages() {
    let wide: Map<_, _> =
        (0..2_000).map(|at| (format!("field_{at}"), json!({ "type": "string" }))).collect();
    let scratch = Scratch::new();
    let mut session = serve(&scratch, with_body(json!({ "properties": wide }), json!({})));
    let mut page = |page: usize| {
        describe(&mut session, json!({ "method": "POST", "path": "/kits", "page": page }))
    };
    let first = page(1);
    let pages: usize =
        first.split("Page 1 of ").nth(1).unwrap().split('.').next().unwrap().parse().unwrap();
    assert_eq!(
        (1..=pages).map(|number| page(number).matches("field_").count()).sum::<usize>(),
        2_000
    );
}

#[test]
fn schemas_that_double_at_each_level_end() {
    let next = |level: usize| json!({ "$ref": format!("#/components/schemas/All/$defs/{}", (level + 1) % 60) });
    let levels: Map<_, _> = (0..60)
        .map(|at| (at.to_string(), json!({ "anyOf": [next(at), next(at), next(at)] })))
        .collect();
    let scratch = Scratch::new();
    let mut session = serve(&scratch, with_body(next(0), json!({ "All": { "$defs": levels } })));
    assert!(describe(&mut session, json!({ "method": "POST", "path": "/kits" })).contains('…'));
}

#[test]
fn a_document_in_openapi_3_0_means_the_same() {
    let mut document = with_body(
        json!({ "properties": { "note": { "type": "string", "nullable": true } } }),
        json!({}),
    );
    document["openapi"] = "3.0.3".into();
    let scratch = Scratch::new();
    let text =
        describe(&mut serve(&scratch, document), json!({ "method": "POST", "path": "/kits" }));
    assert!(text.contains("note?: string | null"), "{text}");
}

fn first_path(session: &mut Session, query: &str) -> Value {
    session.ok("find_commerce_api", json!({ "query": query }))["operations"][0]["path"].clone()
}

#[test]
fn a_new_document_is_picked_up_and_a_broken_one_is_not() {
    let scratch = Scratch::new();
    let mut session = serve(&scratch, with_body(json!({}), json!({})));
    scratch.write("openapi.json", "{ \"openapi\": ");
    assert_eq!(first_path(&mut session, "kits"), "/kits");
    scratch.write("openapi.json", std::fs::read(repository("tests/agents/shop.yaml")).unwrap());
    assert_eq!(first_path(&mut session, "reviews"), "/store/reviews");
}

#[test]
fn a_new_route_of_a_project_is_picked_up() {
    const ROUTE: &str = "export const GET = (req, res) => res.json({})";
    let store = Scratch::store(&[("src/api/store/kits/route.ts", ROUTE)]);
    let mut session = Session::start(command().args(["mcp", "--base", "none"]).arg(store.path("")));
    assert_eq!(first_path(&mut session, "kits"), "/store/kits");
    store.write("src/api/store/tents/route.ts", ROUTE);
    eventually(|| first_path(&mut session, "tents") == "/store/tents");
}
