//! Which calls reach the store: hidden routes, GETs that write, and what a validator converts.

use std::path::Path;

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::session::{Session, command, eventually};
use crate::support::Scratch;

const GET: &str = "export const GET = (req, res) => res.json({})";

fn serve(folder: &Path, store: &Mock, flags: &[&str]) -> Session {
    let mut command = command();
    command.current_dir(folder).arg("mcp").args(flags).env("MEDUSA_BACKEND_URL", &store.url);
    Session::start(&mut command)
}

fn agreeable() -> Mock {
    Mock::json(|_| (200, json!({})))
}

#[test]
fn a_hidden_route_cannot_be_called_through_a_sibling() {
    let internal = format!("/** @internal */\n{GET}");
    let project = Scratch::store(&[
        ("src/api/store/kits/[id]/route.ts", GET),
        ("src/api/store/kits/[id]/[part]/route.ts", GET),
        ("src/api/store/kits/vault/open/route.ts", GET),
        ("src/api/store/kits/purge/route.ts", &internal),
        ("src/api/store/kits/Dump/route.ts", GET),
        ("src/api/store/kits/erase/route.ts", GET),
        ("src/api/store/kits/[id]/margin/route.ts", &internal),
        ("src/api/store/kits/vault/[name]/route.ts", &internal),
        ("src/api/store/kits/reset/route.ts", &internal.replace("GET", "POST")),
        (
            "hide.yaml",
            "overlay: 1.1.0\nactions: [{ target: \"$.paths['/store/kits/erase']\", remove: true }]",
        ),
        (
            "oas-extract.toml",
            "base = 'none'\nexclude = ['/store/kits/Dump']\noverlays = ['hide.yaml']",
        ),
    ]);
    project.run(["--offline"]).exits(0);
    let written = project.read("openapi/openapi.json").to_lowercase();
    for name in ["purge", "dump", "erase", "margin", "reset"] {
        assert!(!written.contains(name), "{name}");
    }
    for flags in [&[][..], &["--spec", "openapi/openapi.json"]] {
        let store = agreeable();
        let mut session = serve(&project.path(""), &store, flags);
        let call = |rest| json!({ "path": format!("/store/kits/{rest}") });
        for rest in
            ["purge", "PURGE/", "%70urge?a=1", "purge%2F", "dump", "erase", "k_1/margin", "vault/a"]
        {
            session.fails("read_store_api", call(rest), &["no operation"]);
        }
        assert!(store.seen().is_empty());
        for rest in ["k_1", "purged", "reset", "vault", "vault/open", "purge/lid", "margin"] {
            session.ok("read_store_api", call(rest));
        }
    }
}

#[test]
fn a_route_that_only_leaves_out_cannot_be_called_through_a_wider_one() {
    let project = Scratch::store(&[
        ("src/api/[site]/kits/route.ts", GET),
        ("src/api/vendor/kits/route.ts", GET),
    ]);
    let store = agreeable();
    let mut session = serve(&project.path(""), &store, &["--base", "none", "--only", "{site}"]);
    session.fails("read_store_api", json!({ "path": "/vendor/kits" }), &["no operation"]);
    session.ok("read_store_api", json!({ "path": "/north/kits" }));
}

#[test]
fn a_get_that_changes_data_is_a_write() {
    let scratch = Scratch::new();
    let paths = json!({
        "/store/pay/{id}": { "get": {} },
        "/store/pay/capture": { "get": { "x-writes": true } },
        "/store/void": { "get": { "x-writes": true } },
    });
    scratch.write("spec.json", json!({ "openapi": "3.1.0", "paths": paths }).to_string());
    let store = agreeable();
    let flags = ["--spec", "spec.json", "--allow-writes", "/store/pay"];
    for flags in [&flags[..2], &flags] {
        let mut session = serve(&scratch.path(""), &store, flags);
        for path in ["/store/pay/capture", "/store/pay/CAPTURE/"] {
            session.fails(
                "read_store_api",
                json!({ "path": path }),
                &["changes data", "--allow-writes"],
            );
        }
        let text = session.ok("describe_commerce_api", json!({ "path": "/store/pay/capture" }));
        assert!(text.to_string().contains("changes data"), "{text}");
    }
    let mut session = serve(&scratch.path(""), &store, &flags);
    let get = |path| json!({ "method": "GET", "path": path });
    session.fails("write_store_api", get("/store/void"), &["only under: /store/pay"]);
    session.fails("write_store_api", get("/store/pay/p_1"), &["read_store_api"]);
    assert!(store.seen().is_empty());
    session.ok("write_store_api", get("/store/pay/capture"));
    assert_eq!((&*store.last().method, &*store.last().url), ("GET", "/store/pay/capture"));
}

fn post(body: Value) -> Value {
    json!({ "method": "POST", "path": "/store/kits", "body": body })
}

#[test]
fn a_value_that_the_store_converts_is_left_to_the_store() {
    let middlewares = r#"
import { defineMiddlewares, validateAndTransformBody, validateAndTransformQuery } from "@medusajs/framework/http"
import { z } from "@medusajs/framework/zod"
const Body = z.object({
  plain: z.number(),
  count: z.coerce.number().int().nullable(),
  flag: z.coerce.boolean(),
  label: z.coerce.string(),
  when: z.coerce.date(),
  size: z.union([z.literal("all"), z.coerce.number()]),
  tags: z.preprocess((it) => String(it).split(","), z.array(z.string())),
  sizes: z.array(z.coerce.number().pipe(z.number().min(1))),
  level: z.number().catch(0),
  code: z.string().trim().length(2),
  side: z.string().trim().pipe(z.enum(["left"])),
}).partial()
const Query = z.object({ on: z.coerce.boolean(), sort: z.preprocess((it) => String(it).toLowerCase(), z.enum(["asc"])) }).partial()
export default defineMiddlewares({ routes: [
  { matcher: "/store/kits", method: "POST", middlewares: [validateAndTransformBody(Body)] },
  { matcher: "/store/kits", method: "GET", middlewares: [validateAndTransformQuery(Query, {})] },
] })"#;
    let route = format!("{GET}\n{}", GET.replace("GET", "POST"));
    let project = Scratch::store(&[
        ("src/api/middlewares.ts", middlewares),
        ("src/api/store/kits/route.ts", &route),
    ]);
    let store = agreeable();
    let mut session = serve(&project.path(""), &store, &["--base", "none", "--allow-writes"]);
    let body = json!({
        "count": "5", "flag": 1, "label": 5, "when": 0, "size": "5", "tags": "a,b", "sizes": ["5"],
        "level": "high", "code": " dk ", "side": "left ",
    });
    session.ok("write_store_api", post(body));
    session.fails("write_store_api", post(json!({ "plain": "5" })), &["body.plain must be number"]);
    let get = |query| json!({ "path": "/store/kits", "query": query });
    session.ok("read_store_api", get(json!({ "on": "yes", "sort": "ASC", "locale": "fr-FR" })));
    session.fails(
        "read_store_api",
        get(json!({ "language": "fr" })),
        &["query.language is unknown"],
    );
}

#[test]
fn a_document_of_format_1_lists_no_locale_and_marks_no_coercion() {
    let scratch = Scratch::new();
    let schema =
        json!({ "type": "object", "properties": { "type": { "type": "number", "maximum": 9 } } });
    let body = json!({ "x-evidence": "enforced", "content": { "application/json": { "schema": schema } } });
    let item = json!({ "get": { "x-strict-query": true }, "post": { "requestBody": body } });
    let document = json!({
        "openapi": "3.1.0",
        "x-oas-extract": { "format": 1, "medusa": "2.23.1", "base": "none" },
        "paths": { "/store/kits": item, "/vendor/kits": item },
    });
    scratch.write("spec.json", document.to_string());
    let store = agreeable();
    let mut session = serve(&scratch.path(""), &store, &["--spec", "spec.json", "--allow-writes"]);
    session.ok("read_store_api", json!({ "path": "/store/kits?locale=fr-FR" }));
    session.fails("read_store_api", json!({ "path": "/vendor/kits?locale=fr-FR" }), &["unknown"]);
    session.ok("write_store_api", post(json!({ "type": "5" })));
    session.fails("write_store_api", post(json!({ "type": 10 })), &["max 9"]);
}

#[test]
fn an_edit_to_an_overlay_or_a_source_file_in_any_folder_is_picked_up() {
    let overlay = |summary: &str| {
        format!(
            "overlay: 1.1.0\nactions: [{{ target: $.paths.*.get, update: {{ summary: {summary} }} }}]"
        )
    };
    let project = Scratch::store(&[
        ("src/api/store/kits/route.ts", "export { GET } from '../../../../lib/kits'"),
        ("lib/kits.ts", GET),
        ("docs/api/prose.yaml", &overlay("First")),
        ("oas-extract.toml", "base = 'none'\noverlays = ['docs/api/prose.yaml']"),
    ]);
    let mut session = serve(&project.path(""), &agreeable(), &[]);
    let mut shows = |text: &str| {
        let reply = session.ok("describe_commerce_api", json!({ "path": "/store/kits" }));
        reply.to_string().contains(text)
    };
    assert!(shows("First"));
    project.write("docs/api/prose.yaml", overlay("Second"));
    eventually(|| shows("Second"));
    project.write("lib/kits.ts", GET.replace("{}", "{ tents: 1 }"));
    eventually(|| shows("tents"));
}

#[test]
fn a_server_that_goes_by_order_is_called_by_order() {
    let routes = "
        app.get('/:area/purge', reply)
        app.get('/:area/wipe/*', reply)
        app.get('/:area/reset', async (it, res) => { await db.deleteMany(); return reply(it, res) })
        app.get('/orders/:id', reply)
        app.get('/orders/:id/:part/:page', reply)
        app.get('/:area/late', reply)";
    let starts = [
        (
            "express",
            "import express from 'express'\nconst app = express(), reply = (req, res) => res.json({})",
            "app.listen(3000)",
        ),
        (
            "hono",
            "import { Hono } from 'hono'\nconst app = new Hono(), reply = (c) => c.json({})",
            "export default app",
        ),
    ];
    for (backend, start, end) in starts {
        let (project, app) = (Scratch::new(), agreeable());
        let manifest = json!({ "main": "server.ts", "dependencies": { backend: "*" } });
        project.write("package.json", manifest.to_string());
        project.write("server.ts", format!("import db from 'db'\n{start}{routes}\n{end}"));
        project.write("oas-extract.toml", "exclude = ['/*/purge', '/*/wipe', '/*/late']");
        project.run(["--offline"]).exits(0);
        let mut command = command();
        command.args(["mcp", "--spec"]).arg(project.path("openapi/openapi.json"));
        let mut session = Session::start(command.env("API_BASE_URL", &app.url));
        for path in ["/orders/purge", "/orders/wipe/a/b"] {
            session.fails("read_api", json!({ "path": path }), &["no operation"]);
        }
        session.fails("read_api", json!({ "path": "/orders/reset" }), &["changes data"]);
        assert!(app.seen().is_empty());
        for path in ["/orders/1", "/orders/late", "/orders/1/wipe/b"] {
            session.ok("read_api", json!({ "path": path }));
        }
    }
}
