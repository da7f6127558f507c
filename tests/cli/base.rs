//! Merging with a base.

use serde_json::{Value, json};

use crate::fixtures::{DOCUMENT, PING, keys, operations, shop};
use crate::support::Scratch;

pub const ADMIN: &str = include_str!("base/admin.yaml");
pub const STORE: &str = include_str!("base/store.json");
const FILES: [&str; 4] = ["--base", "admin.yaml", "--base", "store.json"];

fn with_files(store: &Scratch, flags: &[&str]) -> Value {
    store.write("admin.yaml", ADMIN);
    store.write("store.json", STORE);
    store.run(FILES.iter().chain(flags)).exits(0);
    store.json(DOCUMENT)
}

fn success_schema(operation: &Value) -> &Value {
    &operation["responses"]["200"]["content"]["application/json"]["schema"]
}

#[test]
fn nothing_of_the_base_is_lost() {
    let document = with_files(&shop(), &[]);
    let (paths, schemas) = (&document["paths"], &document["components"]["schemas"]);
    assert_eq!(operations(&document).len(), 10);
    assert_eq!(document["x-kept"], "at the root");
    assert_eq!(paths["/admin/currencies"]["get"]["x-codeSamples"][0]["source"], "curl it");
    assert_eq!(paths["/admin/currencies"]["get"]["parameters"][1]["style"], "deepObject");
    assert_eq!(paths["/admin/never-served/{id}"]["get"]["parameters"][0]["name"], "id");
    assert_eq!(
        paths["/auth/session"]["delete"]["description"],
        "Logs a user out.\n\nLogs a customer out."
    );
    let either = json!({ "anyOf": [{ "type": "string" }, { "type": "number" }] });
    assert_eq!(*success_schema(&paths["/auth/session"]["delete"]), either);
    assert_eq!(schemas["Unused"], json!({ "type": "boolean" }));
    let fields = &schemas["Currency"]["properties"];
    assert_eq!(fields["margin"], json!({ "type": ["number", "null"], "exclusiveMinimum": 0 }));
    assert_eq!(fields["problem"]["description"], "Beside a reference.");
    let tags = document["tags"].to_string();
    assert!(tags.contains("What an admin does") && tags.contains("What a shopper does"));
}

#[test]
fn what_two_documents_name_alike_stays_apart_whatever_their_order() {
    let store = shop();
    let document = with_files(&store, &[]);
    let schemas = &document["components"]["schemas"];
    let (admin, shopper) = (
        &document["paths"]["/admin/currencies"]["get"],
        &document["paths"]["/store/currencies"]["get"],
    );
    assert_eq!(
        [&admin["operationId"], &shopper["operationId"]],
        ["AdminGetCurrencies", "StoreGetCurrencies"]
    );
    assert_eq!(success_schema(shopper)["$ref"], "#/components/schemas/CurrencyList_Store");
    assert_eq!(
        schemas["CurrencyList_Store"]["items"]["$ref"],
        "#/components/schemas/Currency_Store"
    );
    assert_eq!(keys(&schemas["Currency_Store"]["properties"]), ["symbol"]);
    assert!(schemas.get("Problem_Store").is_none());
    store.run(["--base", "store.json", "--base", "admin.yaml", "--check"]).exits(0);
}

#[test]
fn a_custom_handler_replaces_cores_and_takes_its_spelling_and_id() {
    let sends_currency = r#"import type { MedusaRequest, MedusaResponse } from "@medusajs/framework/http"
import type { HttpTypes } from "@medusajs/framework/types"
export const POST = (req: MedusaRequest<HttpTypes.StoreCurrency>, res: MedusaResponse<HttpTypes.StoreCurrency>) => res.json(req.it)"#;
    let store = Scratch::store(&[
        ("src/api/store/currencies/route.ts", PING),
        ("src/api/store/currencies/[iso]/route.ts", sends_currency),
    ]);
    let paths = &with_files(&store, &[])["paths"];
    let replaced = &paths["/store/currencies"]["get"];
    assert_eq!([&replaced["x-origin"], &replaced["operationId"]], ["custom", "StoreGetCurrencies"]);
    assert!(paths.get("/store/currencies/{iso}").is_none());
    let added = &paths["/store/currencies/{code}"]["post"];
    assert_eq!(added["parameters"][0]["name"], "code");
    let body = &added["requestBody"]["content"]["application/json"]["schema"];
    assert_eq!(body["$ref"], "#/components/schemas/StoreCurrency");
    // In a reply, Medusa's type is no promise that a field is there.
    assert_eq!(success_schema(added)["$ref"], "#/components/schemas/PartialStoreCurrency");
}

#[test]
fn a_storefront_document_holds_nothing_of_admin() {
    let store = shop();
    let document = with_files(&store, &["--only", "store"]);
    assert_eq!(
        operations(&document),
        ["GET /store/brands", "GET /store/currencies", "GET /store/currencies/{code}"]
    );
    let written = (store.read(DOCUMENT) + &store.read(crate::fixtures::RECORDS)).to_lowercase();
    for secret in ["admin", "margin", "src/api", "unused"] {
        assert!(!written.contains(secret), "{secret}");
    }
}

#[test]
fn a_broken_base_is_refused_and_the_output_stays() {
    let store = shop();
    with_files(&store, &[]);
    let before = store.read(DOCUMENT);
    let bomb = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(50_000));
    let cases = [
        ("<html>Sign in</html>".to_owned(), "no OpenAPI 3 document"),
        (ADMIN.replace("in: query", "in: pocket"), "no usable base"),
        (ADMIN.replace("    Problem:", "    Other:"), "#/components/schemas/Problem"),
        (STORE[..200].to_owned(), "line"),
        (format!("a0: &a0 [x]\n{}", bomb.collect::<String>()), "no usable base"),
        (wide, "aliases expand too far"),
        ("[".repeat(1_000_000), "nests too deeply"),
        ("- ".repeat(100_000), "recursion limit"),
        (
            ADMIN.replace("#/components/schemas/Problem", "#/info"),
            "`#/info`, which is no component",
        ),
        (before.clone(), "output of oas-extract"),
    ];
    for (text, cause) in cases {
        store.write("admin.yaml", text);
        store.run(FILES).exits(2).says("admin.yaml").says(cause);
    }
    std::fs::File::create(store.path("admin.yaml")).unwrap().set_len(200 << 20).unwrap();
    store.run(FILES).exits(2).says("larger than 128 MB");
    assert_eq!(store.read(DOCUMENT), before);
}

#[test]
fn a_base_saved_on_windows_gives_the_same_bytes() {
    let store = shop();
    with_files(&store, &[]);
    for (name, text) in [("admin.yaml", ADMIN), ("store.json", STORE)] {
        store.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    store.run(FILES.iter().chain(&["--check"])).exits(0);
}
