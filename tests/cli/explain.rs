//! `oas-extract explain`.

use serde_json::json;

use crate::fixtures::{PING, RECORDS, extract, shop};
use crate::support::Scratch;

const MIDDLEWARES: &str = r#"import { defineMiddlewares, validateAndTransformBody } from "@medusajs/framework/http"
import { z } from "@medusajs/framework/zod"
export default defineMiddlewares({ routes: [
  { matcher: "/admin/kits/:id", method: "POST", middlewares: [validateAndTransformBody(z.object({ name: z.string(), note: z.string().nullable(), tags: z.string().nullable().array().nullish() }))] },
] })
"#;

#[test]
fn each_part_comes_with_its_place() {
    let route = "/** Update a kit */ export const POST = (req, res) => {\n  res.status(201).json({ kit: { size: 1 } })\n}\n";
    let store = Scratch::store(&[
        ("src/api/admin/kits/[id]/route.ts", route),
        ("src/api/middlewares.ts", MIDDLEWARES),
    ]);
    let text = store.run(["explain", "post /Admin/kits/kit_1/", "--base", "none"]).exits(0).stdout;
    let expected = [
        "POST /admin/kits/{id}: Update a kit",
        "Login: user by bearer token or session or secret key",
        "Body (enforced)\n  from src/api/middlewares.ts:4:",
        "    name: string\n",
        "    note: string | null",
        "    tags?: (string | null)[] | null",
        "Response 201 (inferred)\n  from src/api/admin/kits/[id]/route.ts:2:",
        "      size: number",
    ];
    for part in expected {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn a_login_of_the_routes_own_names_its_credentials() {
    let route = "export const GET = (req, res) =>
        req.cookies.pass || req.headers.authorization ? res.json({}) : res.sendStatus(401)";
    let store = Scratch::store(&[("src/api/vault/route.ts", route)]);
    let text = store.run(["explain", "GET /vault", "--base", "none"]).exits(0).stdout;
    let expected = "Login: the route's own, by cookie pass or header authorization\n";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn an_unknown_operation_gets_the_nearest_ones() {
    shop()
        .run(["explain", "GET /store/brand", "--base", "none"])
        .exits(2)
        .says("are:\n  GET /store/brands");
}

#[test]
fn a_login_that_is_not_known_says_why_here_and_in_the_records() {
    let store = shop();
    let target = "$.paths['/store/brands'].get";
    let actions = format!(
        "[{{target: \"{target}.security\", remove: true}}, {{target: \"{target}\", update: {{x-login-unknown: It is sealed.}}}}]"
    );
    let explain = || store.run(["explain", "/store/brands", "--base", "none"]).exits(0).stdout;
    assert!(explain().contains("; needs the publishable key\n"));
    store.write("doubt.yaml", format!("overlay: 1.1.0\nactions: {actions}"));
    store.write("oas-extract.toml", "overlays = ['doubt.yaml']");
    assert!(explain().contains("Login: not known. It is sealed.\n"));

    // The second run has to know the first one's records for its own.
    for title in ["First", "Second"] {
        store.write("src/api/store/ping/route.ts", format!("/** {title} */\n{PING}"));
        extract(&store, &[]);
    }
    let records = store.json(RECORDS);
    let record =
        records.as_array().unwrap().iter().find(|it| it["path"] == "/store/brands").unwrap();
    assert_eq!(json!([record["login"], record["login_unknown"]]), json!([null, "It is sealed."]));
}
