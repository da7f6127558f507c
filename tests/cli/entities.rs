//! Replies that are read from code: one component for each entity, `required`, and core's errors.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::fixtures::{DOCUMENT, keys};
use crate::support::Scratch;
use crate::support::document::Document;

const MODELS: &str = r#"import { model } from "@medusajs/framework/utils"
export const Kiln = model.define("kiln", {
  id: model.id().primaryKey(),
  label: model.text(),
  shelves: model.number().nullable(),
  repairs: model.hasMany(() => Repair, { mappedBy: "kiln" }),
})
export const Repair = model.define("repair", {
  id: model.id().primaryKey(),
  invoice_total: model.number(),
  kiln: model.belongsTo(() => Kiln, { mappedBy: "repairs" }),
})"#;

const MODULE: &str = r#"import { MedusaService, Module } from "@medusajs/framework/utils"
import { Kiln, Repair } from "./models/kiln"
class KilnService extends MedusaService({ Kiln, Repair }) {}
export default Module("kiln", { service: KilnService })"#;

const LINK: &str = r#"import { defineLink } from "@medusajs/framework/utils"
import ProductModule from "@medusajs/medusa/product"
import KilnModule from "../modules/kiln"
export default defineLink(ProductModule.linkable.product, KilnModule.linkable.kiln)"#;

const MIDDLEWARES: &str = r#"
import { defineMiddlewares, validateAndTransformQuery } from "@medusajs/framework/http"
import { createFindParams } from "@medusajs/medusa/api/utils/validators"
const reads = (matcher, config) =>
  ({ matcher, method: "GET", middlewares: [validateAndTransformQuery(createFindParams(), config)] })
export default defineMiddlewares({ routes: [
  reads("/admin/kilns", { defaults: ["id", "label"], isList: true }),
  reads("/admin/kilns/:id", { defaults: ["id", "label", "shelves"] }),
  reads("/store/kilns", { defaults: ["id", "label"], allowed: ["id", "label", "shelves"], isList: true }),
] })"#;

fn route(reply: &str) -> String {
    format!(
        r#"export const GET = async (req, res) => {{
  const {{ data }} = await req.scope.resolve("query").graph({{ entity: "kiln", fields: req.queryConfig.fields }})
  res.json({reply})
}}"#
    )
}

fn config(more: &str) -> String {
    format!(
        r#"import {{ defineConfig }} from "@medusajs/framework/utils"
export default defineConfig({{ modules: [{{ resolve: "./src/modules/kiln" }}, {more}] }})"#
    )
}

fn pottery() -> Scratch {
    Scratch::store(&[
        ("medusa-config.ts", &config("")),
        ("src/modules/kiln/models/kiln.ts", MODELS),
        ("src/modules/kiln/index.ts", MODULE),
        ("src/links/product-kiln.ts", LINK),
        ("src/api/middlewares.ts", MIDDLEWARES),
        ("src/api/admin/kilns/route.ts", &route("{ kilns: data }")),
        ("src/api/admin/kilns/[id]/route.ts", &route("{ kiln: data[0] }")),
        ("src/api/store/kilns/route.ts", &route("{ kilns: data }")),
    ])
}

fn read(store: &Scratch, flags: &[&str]) -> Document {
    store.run(["--offline"].iter().chain(flags)).exits(0);
    Document(store.json(DOCUMENT))
}

const WITH_CORE: [&str; 2] = ["--base", "package"];

static WHOLE: LazyLock<Document> = LazyLock::new(|| read(&pottery(), &WITH_CORE));

fn reply<'d>(document: &'d Document, operation: &str) -> &'d Value {
    &document.operations()[operation]["responses"]["200"]["content"]["application/json"]["schema"]
}

/// The names of the components that a schema refers to by itself.
fn references(schema: &Value) -> Vec<&str> {
    match schema {
        Value::String(text) => text.strip_prefix("#/components/schemas/").into_iter().collect(),
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(entries) => entries.values().flat_map(references).collect(),
        _ => vec![],
    }
}

/// The required fields of the object at a path, such as `kilns[]`.
fn required(document: &Document, operation: &str, at: &str) -> Vec<String> {
    let fields = document.fields(reply(document, operation), 2).into_iter();
    let paths = fields.filter(|(_, field)| field.is_required).map(|(path, _)| path);
    paths.filter_map(|path| Some(path.strip_prefix(&format!("{at}."))?.to_owned())).collect()
}

#[test]
fn routes_share_one_component_with_all_that_fields_can_add() {
    let document = read(&pottery(), &["--base", "none", "--only", "admin"]);
    let schemas = &document.0["components"]["schemas"];
    for operation in ["GET /admin/kilns", "GET /admin/kilns/{id}"] {
        assert_eq!(references(reply(&document, operation)), ["Kiln"], "{operation}");
    }
    assert_eq!(
        keys(&document.operations()["GET /admin/kilns"]["responses"]),
        ["200", "400", "401"]
    );
    let fields = keys(&schemas["Kiln"]["properties"]);
    for name in ["id", "label", "shelves", "created_at", "repairs", "product"] {
        assert!(fields.contains(&name), "{name} is not in {fields:?}");
    }
    assert_eq!(references(&schemas["Repair"]["properties"]["kiln"]), ["Kiln"]);

    let validator = document.validator(reply(&document, "GET /admin/kilns"));
    let accepts = |kiln| validator.is_valid(&json!({ "kilns": [kiln] }));
    assert!(accepts(json!({ "id": "k", "shelves": null, "repairs": [{ "invoice_total": 5 }] })));
    assert!(!accepts(json!({ "id": "k", "label": null })));
    assert!(!accepts(json!({ "id": "k", "repairs": [{ "invoice_total": "5" }] })));
}

#[test]
fn a_projects_link_shows_on_cores_entity() {
    let product = &WHOLE.0["components"]["schemas"]["AdminProduct"];
    assert_eq!(references(&product["properties"]["kiln"]), ["Kiln"]);
    let fields = WHOLE.fields(reply(&WHOLE, "GET /admin/products/{id}"), 3);
    assert!(!fields["product.kiln"].is_required && fields.contains_key("product.kiln.label"));
}

#[test]
fn a_product_that_cores_handler_reshapes_is_still_medusas_component() {
    let cases = [
        ("GET /admin/products/{id}", "AdminProduct", "product.variants[].prices[].rules"),
        (
            "GET /store/products/{id}",
            "StoreProduct",
            "product.variants[].calculated_price.calculated_amount_with_tax",
        ),
    ];
    for (operation, name, added) in cases {
        let schema = WHOLE.follow(reply(&WHOLE, operation));
        assert_eq!(references(&schema), [name]);
        assert!(WHOLE.fields(&schema, 4).contains_key(added), "{added}");
    }
    // `ProductProductOption` must not take the name of `ProductOption`.
    let schemas = &WHOLE.0["components"]["schemas"];
    assert!(keys(&schemas["AdminProductOption"]["properties"]).contains(&"title"));
    assert!(!keys(schemas).iter().any(|name| name.starts_with("AdminProductOption_")));
}

#[test]
fn a_store_route_shows_nothing_that_only_an_admin_can_get() {
    let store = pottery();
    let document = read(&store, &["--base", "none"]);
    let fields = |operation| document.fields(reply(&document, operation), 3);
    assert!(fields("GET /admin/kilns").contains_key("kilns[].repairs[].invoice_total"));
    assert_eq!(
        Vec::from_iter(fields("GET /store/kilns").into_keys()),
        ["kilns", "kilns[].id", "kilns[].label", "kilns[].shelves"]
    );
    read(&store, &["--base", "none", "--only", "store"]);
    assert!(!store.read(DOCUMENT).contains("invoice_total"));

    // Medusa closes `orders` to the store's callers.
    let has_orders =
        |name| keys(&WHOLE.0["components"]["schemas"][name]["properties"]).contains(&"orders");
    assert!(has_orders("AdminRegion") && !has_orders("StoreRegion"));
}

#[test]
fn required_is_what_every_call_gets_unless_default_fields_are_asked_for() {
    assert_eq!(required(&WHOLE, "GET /admin/kilns", "kilns[]"), ["id"]);
    assert_eq!(required(&WHOLE, "GET /admin/regions", "regions[]"), ["id"]);

    let store = pottery();
    let by_flag = read(&store, &["--base", "package", "--default-fields"]);
    assert_eq!(required(&by_flag, "GET /admin/kilns", "kilns[]"), ["id", "label"]);
    assert_eq!(required(&by_flag, "GET /admin/kilns/{id}", "kiln"), ["id", "label", "shelves"]);
    let region = required(&by_flag, "GET /admin/regions", "regions[]");
    for name in ["name", "currency_code", "countries"] {
        assert!(region.iter().any(|it| it == name), "{name} is not in {region:?}");
    }

    store.write("oas-extract.toml", "default-fields = true");
    assert!(read(&store, &WITH_CORE).0 == by_flag.0);
}

#[test]
fn a_core_write_may_be_refused() {
    let responses = &WHOLE.operations()["POST /admin/orders/{id}/cancel"]["responses"];
    for (status, kind) in [("400", "not_allowed"), ("404", "not_found")] {
        let schema = &WHOLE.follow(&responses[status])["content"]["application/json"]["schema"];
        let validator = WHOLE.validator(schema);
        assert!(validator.is_valid(&json!({ "type": kind, "message": "No" })), "{status}");
        assert!(!validator.is_valid(&json!({ "order": {} })), "{status}");
    }
}

#[test]
fn only_a_store_with_rbac_forbids() {
    let forbids = |document: &Document, operation: &str| {
        keys(&document.operations()[operation]["responses"]).contains(&"403")
    };
    assert!(!forbids(&WHOLE, "POST /admin/regions"));
    let store = pottery();
    store.write("medusa-config.ts", config(r#"{ resolve: "@medusajs/medusa/rbac" }"#));
    let with_rbac = read(&store, &WITH_CORE);
    assert!(forbids(&with_rbac, "POST /admin/regions"));
    assert!(!forbids(&with_rbac, "GET /store/regions"));
}

#[test]
fn health_is_cores_and_open_unless_the_project_answers_first() {
    let health = WHOLE.operations()["GET /health"];
    assert_eq!((&health["x-origin"], &health["security"]), (&json!("core"), &json!([])));
    assert_eq!(keys(&health["responses"]), ["200"]);
    assert_eq!(health["responses"]["200"]["content"]["text/html"]["schema"]["type"], "string");

    let store = pottery();
    store.write("src/api/health/route.ts", crate::fixtures::PING);
    let own = read(&store, &WITH_CORE);
    assert_eq!(own.operations()["GET /health"]["x-origin"], "custom");
    assert!(own.fields(reply(&own, "GET /health"), 1).contains_key("pong"));
}
