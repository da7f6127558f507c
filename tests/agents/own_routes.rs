//! Finding, browsing and describing the routes that a store adds to Medusa's.

use serde_json::{Value, json};

use crate::session::{Session, command, initialize};
use crate::support::Scratch;

const SEND: &str = r#"
import { MedusaError } from "@medusajs/framework/utils"
import { createStep, createWorkflow, StepResponse, WorkflowResponse } from "@medusajs/framework/workflows-sdk"
const step = createStep("mail", async () => new StepResponse({ mailed: 1 }))
const dispatchMailshotWorkflow = createWorkflow("dispatch-mailshot", () => new WorkflowResponse(step()))
export const POST = async (req, res) => {
  if (req.params.id === "old") throw new MedusaError(MedusaError.Types.CONFLICT, "It has expired")
  if (req.params.id === "none") return res.status(404).json({ message: "No such blast" })
  res.json((await dispatchMailshotWorkflow(req.scope).run()).result)
}"#;

fn store() -> Scratch {
    let sending = |method: &str, body: &str| {
        format!("export const {method} = (req, res) => res.json({body})")
    };
    Scratch::store(&[
        ("src/api/store/blasts/[id]/route.ts", SEND),
        ("src/api/store/blasts/route.ts", &sending("GET", "{ blasts: [] }")),
        ("src/api/store/carts/[id]/bnpl/route.ts", &sending("POST", "{}")),
        ("src/api/store/carts/[id]/giftwrap/route.ts", &sending("POST", "{}")),
        ("src/api/admin/kiln/route.ts", &sending("GET", "{ temperature: 900 }")),
    ])
}

fn serve(store: &Scratch, flags: &[&str]) -> Session {
    Session::start(command().args(["mcp", "--base", "none"]).arg(store.path("")).args(flags))
}

fn text(reply: Value) -> String {
    reply["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_route_is_found_by_what_it_does_and_by_what_its_path_is_short_for() {
    let store = store();
    let mut session = serve(&store, &[]);
    for (query, path) in [
        ("dispatch a mailshot", "/store/blasts/{id}"),
        ("temperature", "/admin/kiln"),
        ("buy now pay later on a cart", "/store/carts/{id}/bnpl"),
        ("gift wrap a cart", "/store/carts/{id}/giftwrap"),
    ] {
        let found = session.ok("find_commerce_api", json!({ "query": query }));
        assert_eq!(found["operations"][0]["path"], path);
        assert!(!found["hint"].to_string().contains("English"), "{found}");
    }
    for query in ["Bestellung eines Kunden stornieren", "注文をキャンセル"] {
        let found = session.ok("find_commerce_api", json!({ "query": query }));
        assert!(found["hint"].as_str().unwrap().contains("Ask in English"));
    }
}

#[test]
fn several_wordings_are_fused_and_a_weak_match_names_the_resources() {
    let store = store();
    let mut session = serve(&store, &[]);
    let mut find = |query: Value| session.ok("find_commerce_api", json!({ "query": query }));
    let vague = "how hot is the pottery oven for carts";
    let weak = find(json!(vague));
    assert_ne!(weak["operations"][0]["path"], "/admin/kiln");
    assert!(weak["resources"].as_str().unwrap().contains("giftwrap, kiln"), "{weak}");
    assert!(weak["hint"].is_string());

    let wordings = json!([vague, "get the kiln", "oven heat"]);
    let fused = find(wordings.clone());
    assert_eq!(fused["operations"][0]["path"], "/admin/kiln");
    assert_eq!(json!([fused["resources"], fused["hint"]]), json!([null, null]));
    assert_eq!(find(wordings.to_string().into()), fused);
    for wrong in [json!([]), json!(vec!["kiln"; 6])] {
        session.fails("find_commerce_api", json!({ "query": wrong }), &["from 1 to 5 wordings"]);
    }

    let run = store.run(["search", vague, "--also", "get the kiln", "--base", "none"]).exits(0);
    assert!(run.stdout.lines().next().unwrap().contains("/admin/kiln"), "{}", run.stdout);
}

fn serve_document(document: Value) -> (Scratch, Session) {
    let store = Scratch::store(&[]);
    store.write("api.json", document.to_string());
    let session = Session::start(command().args(["mcp", "--spec"]).arg(store.path("api.json")));
    (store, session)
}

#[test]
fn a_word_finds_no_other_word_with_its_stem_and_an_own_name_beats_a_synonym() {
    let own = json!({ "get": { "x-origin": "custom" } });
    let paths = json!({
        "/admin/custom": own,
        "/store/free-shipping/prices": own,
        "/store/promotions": { "get": {} },
    });
    let (_store, mut session) = serve_document(json!({ "openapi": "3.1.0", "paths": paths }));
    let mut first = |query: &str| {
        session.ok("find_commerce_api", json!({ "query": query }))["operations"][0]["path"].clone()
    };
    assert_eq!(first("customers"), Value::Null);
    assert_eq!(first("custom"), "/admin/custom");
    assert_eq!(first("free shipping"), "/store/free-shipping/prices");
}

#[test]
fn a_description_opens_a_short_enum_and_names_a_long_one() {
    let named = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
    let schema = json!({ "properties": { "heat": named("Heat"), "cone": named("Cone") } });
    let reply = json!({ "content": { "application/json": { "schema": schema } } });
    let (_store, mut session) = serve_document(json!({
        "openapi": "3.1.0",
        "paths": { "/kiln": { "get": { "responses": { "200": reply } } } },
        "components": { "schemas": {
            "Heat": { "enum": ["low", "high"] },
            "Cone": { "enum": Vec::from_iter(1..=12) },
        } },
    }));
    let described = text(session.ok("describe_commerce_api", json!({ "path": "/kiln" })));
    assert!(described.contains("heat?: \"low\" | \"high\"\n  cone?: Cone\n"), "{described}");
}

#[test]
fn a_public_document_has_no_name_from_the_source() {
    let store = store();
    for (only, has_names) in [("custom", true), ("store", false)] {
        store.run(["--base", "none", "--force", "--only", only]).exits(0);
        for file in ["openapi/openapi.json", "openapi/search-records.json"] {
            assert_eq!(store.json(file).to_string().contains("mailshot"), has_names, "{file}");
        }
    }
}

#[test]
fn routes_are_listed_by_origin_path_or_tag() {
    let store = store();
    let mut session = serve(&store, &[]);
    let mut list = |what: &str| text(session.ok("find_commerce_api", json!({ "list": what })));
    assert_eq!(list("custom").lines().count(), 5);
    assert_eq!(list("/store/blasts"), "GET /store/blasts\nPOST /store/blasts/{id}");
    assert_eq!(list("store blasts"), list("/store/blasts/"));
    assert_eq!(list("/store/carts/cart_1/bnpl"), "POST /store/carts/{id}/bnpl");
    session.fails("find_commerce_api", json!({ "list": "/store/blast" }), &["no route"]);
    session.fails("find_commerce_api", json!({}), &["`query` or `list`"]);

    let instructions = session.request("initialize", initialize())["result"]["instructions"].take();
    assert!(instructions.as_str().unwrap().contains("/admin/kiln, /store/blasts, /store/carts."));
}

#[test]
fn many_routes_are_listed_as_their_areas() {
    let paths =
        (0..300).map(|it| (format!("/admin/area{}/part{it}", it % 3), json!({ "get": {} })));
    let document = json!({ "openapi": "3.1.0", "paths": paths.collect::<Value>() });
    let (_store, mut session) = serve_document(document);
    let listed = text(session.ok("find_commerce_api", json!({ "list": "/admin" })));
    assert!(
        listed.starts_with("/admin/area0 (100)\n/admin/area1 (100)\n/admin/area2 (100)\nA number")
    );
    let area = text(session.ok("find_commerce_api", json!({ "list": "/admin/area1" })));
    assert_eq!(area.lines().count(), 100);
}

#[test]
fn a_description_says_what_runs_and_why_a_call_fails() {
    let store = store();
    let mut session = serve(&store, &[]);
    let mut describe = |method: &str, path: &str| {
        text(session.ok("describe_commerce_api", json!({ "method": method, "path": path })))
    };
    let send = describe("POST", "/store/blasts/{id}");
    for line in ["runs: dispatch-mailshot", "writes: it may", "error 404: \"No such blast\""] {
        assert!(send.lines().any(|it| it == line), "{send}");
    }
    let read = describe("GET", "/admin/kiln");
    assert!(
        read.contains("writes: none seen\n") && read.contains("error 401: no valid login"),
        "{read}"
    );
}

#[test]
fn the_revision_that_demands_batches_is_answered_with_the_one_before() {
    let store = store();
    let mut session = serve(&store, &[]);
    for (asked, offered) in [("2025-03-26", "2024-11-05"), ("2025-06-18", "2025-06-18")] {
        let mut request = initialize();
        request["protocolVersion"] = asked.into();
        assert_eq!(session.request("initialize", request)["result"]["protocolVersion"], offered);
    }
}
