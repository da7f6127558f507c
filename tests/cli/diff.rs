//! `oas-extract diff`. Each row is checked in both directions.

use std::collections::BTreeSet;

use oas_extract::diff::Kind;
use oas_extract::yaml;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::Scratch;

/// Two schemas, and the kinds of change from the first to the second and back: as a request's
/// field, then as a response's.
const SCHEMAS: &[(&str, &str, &str)] = &[
    (
        "{properties: {a: {}}}",
        "{properties: {a: {}, b: {}}}",
        "request-field-added request-field-removed response-field-added response-field-removed",
    ),
    (
        "{properties: {a: {}}}",
        "{properties: {a: {}, b: {}}, required: [b]}",
        "request-field-required request-field-removed response-field-added response-field-removed",
    ),
    (
        "{properties: {a: {}}}",
        "{properties: {a: {}}, required: [a]}",
        "request-field-required request-field-optional response-field-required response-field-optional",
    ),
    (
        "{properties: {a: {}}}",
        "{properties: {a: {}}, additionalProperties: false}",
        "request-narrowed request-widened none none",
    ),
    (
        "{type: number, default: 1}",
        "{type: number, default: 2}",
        "request-default-changed request-default-changed none none",
    ),
    (
        "{type: number}",
        "{type: number, default: 1}",
        "request-widened request-default-changed none none",
    ),
    ("{type: number, x-coerced: true}", "{type: number}", "request-narrowed none none none"),
    (
        "{properties: {a: {}}}",
        "{properties: {a: {readOnly: true}}}",
        "request-field-removed request-field-added none none",
    ),
    (
        "{properties: {a: {}}}",
        "{properties: {a: {writeOnly: true}}}",
        "none none response-field-removed response-field-added",
    ),
    (
        "{type: object, propertyNames: {enum: [a, b]}}",
        "{type: object, propertyNames: {const: a}}",
        NARROWER,
    ),
    ("{type: object}", "{type: object, propertyNames: {maxLength: 2}}", NARROWER),
    (
        "{type: object, dependentRequired: {a: [b]}}",
        "{type: object, dependentRequired: {a: [c, b]}}",
        NARROWER,
    ),
    ("{type: [string, number]}", "{type: [string, number], not: {const: a}}", NARROWER),
    ("{type: array}", "{type: array, contains: {type: string}}", NARROWER),
    ("{maximum: 2}", "{maximum: 1}", NARROWER),
    ("{type: string, not: {const: a, title: A}}", "{type: string, not: {enum: [a]}}", SAME),
    ("{anyOf: [{type: string}, {type: number}], allOf: [{}]}", "{type: [number, string]}", SAME),
    (
        "{anyOf: [{properties: {a: {const: 1}}}, {properties: {a: {const: 2}}}]}",
        "{oneOf: [{properties: {a: {const: 1}}}, {properties: {a: {const: 2}}}], discriminator: {propertyName: a}}",
        SAME,
    ),
    ("{type: string}", "{}", "became-unknown request-narrowed became-unknown became-known"),
    ("{type: string}", "{type: string, enum: [a]}", NARROWER),
    ("{enum: [a, b]}", "{const: a}", NARROWER),
    ("{type: [string, 'null']}", "{type: string}", NARROWER),
    ("{type: number}", "{type: integer}", NARROWER),
    ("{type: number, minimum: 0}", "{type: number, exclusiveMinimum: 0}", NARROWER),
    ("{type: string, maxLength: 9}", "{type: string, maxLength: 8}", NARROWER),
    ("{type: string}", "{type: string, format: email}", NARROWER),
    (
        "{type: array, items: {type: [string, number]}}",
        "{type: array, items: {type: string}}",
        NARROWER,
    ),
    (
        "{type: array, prefixItems: [{type: number}]}",
        "{type: array, prefixItems: [{type: integer}]}",
        NARROWER,
    ),
    (
        "{type: object, additionalProperties: {type: number}}",
        "{type: object, additionalProperties: {type: integer}}",
        NARROWER,
    ),
    (
        "{oneOf: [{properties: {a: {const: 1}}}, {properties: {a: {const: 2}}}]}",
        "{properties: {a: {const: 2}}}",
        NARROWER,
    ),
    (
        "{anyOf: [{const: a}, {const: b}, {type: 'null'}]}",
        "{type: [string, 'null'], enum: [b, null, a]}",
        SAME,
    ),
    (
        "{allOf: [{properties: {a: {}}}, {properties: {b: {}}}]}",
        "{type: object, description: Both, properties: {b: {}, a: {}}}",
        SAME,
    ),
    (
        "{anyOf: [{properties: {a: {}}}, {properties: {b: {}}}]}",
        "{anyOf: [{properties: {b: {}}}, {properties: {a: {}}}]}",
        SAME,
    ),
];
const NARROWER: &str = "request-narrowed request-widened response-narrowed response-widened";
const SAME: &str = "none none none none";

/// Two operations, and the kinds of change there and back.
const OPERATIONS: &[(&str, &str, &str)] = &[
    ("null", "{}", "route-added route-removed"),
    ("{}", "{x-feature-flag: kits}", "route-flagged route-unflagged"),
    ("{}", "{requestBody: {}}", "request-field-added request-field-removed"),
    ("{}", "{parameters: [{name: id, in: cookie}]}", "request-field-added request-field-removed"),
    (
        "{parameters: [{name: q, in: query}]}",
        "{parameters: [{name: q, in: query, explode: false}]}",
        "not-compared not-compared",
    ),
    (
        "{responses: {200: {}}}",
        "{responses: {200: {headers: {ETag: {}}}}}",
        "response-field-added response-field-removed",
    ),
    (
        "{responses: {200: {}}}",
        "{x-always-fails: No service, responses: {500: {}}}",
        "route-fails route-mended",
    ),
    ("{responses: {500: {}}}", "{x-always-fails: No service, responses: {500: {}}}", "none none"),
    (
        "{parameters: [{name: fields, in: query, x-default-fields: 'id,name,*tags'}]}",
        "{parameters: [{name: fields, in: query, x-default-fields: 'tags.*'}]}",
        "default-field-removed default-field-added",
    ),
    (
        "{parameters: [{name: fields, in: query, x-default-fields: 'name,tags.label'}]}",
        "{parameters: [{name: fields, in: query, x-default-fields: 'name,*tags'}]}",
        "default-field-added default-field-removed",
    ),
    (
        "{parameters: [{name: fields, in: query, x-default-fields: name}]}",
        "{parameters: [{name: fields, in: query}]}",
        "became-unknown none",
    ),
    ("{}", "{deprecated: true}", "route-deprecated none"),
    ("{}", "{security: [{token: []}]}", "login-tightened login-lost"),
    ("{security: [{}, {token: []}]}", "{security: [{token: []}]}", "login-tightened login-lost"),
    (
        "{security: [{token: []}]}",
        "{security: [{token: [], cookie: []}]}",
        "login-tightened login-lost",
    ),
    ("{security: [{token: []}]}", "{security: [{token: [admin]}]}", "login-tightened login-lost"),
    ("{security: [{key: []}]}", "{security: [{key: [], token: []}]}", "login-tightened login-lost"),
    ("{security: []}", "{security: [{key: []}]}", "login-tightened login-relaxed"),
    ("{x-login-unknown: Sealed}", "{security: [{token: []}]}", "login-tightened login-unproven"),
    ("{x-login-unknown: Sealed}", "{security: []}", "became-known became-unknown"),
    ("{x-login-unknown: Sealed}", "{x-login-unknown: Locked}", "none none"),
    ("{responses: {200: {}}}", "{responses: {200: {}, 403: {}}}", "error-added refusal-removed"),
    (
        "{security: [{token: []}, {cookie: []}]}",
        "{security: [{token: []}]}",
        "login-tightened login-relaxed",
    ),
    (
        "{security: [{token: []}], x-actors: ['*']}",
        "{security: [{token: []}], x-actors: [user]}",
        "login-tightened login-relaxed",
    ),
    ("{}", "{security: [{}, {token: []}], x-actors: [customer]}", "none none"),
    ("{responses: {200: {}}}", "{responses: {200: {}, 202: {}}}", "success-added success-removed"),
    (
        "{responses: {200: {}}}",
        "{responses: {200: {content: {text/csv: {}}}}}",
        "success-added success-removed",
    ),
    ("{responses: {200: {}}}", "{responses: {200: {}, 404: {}}}", "error-added error-removed"),
    (
        "{responses: {201: {}}}",
        "{responses: {default: {x-evidence: unknown}}}",
        "became-unknown became-known",
    ),
    (
        "{requestBody: {}}",
        "{requestBody: {required: true}}",
        "request-field-required request-field-optional",
    ),
    (
        "{}",
        "{parameters: [{name: q, in: query, required: true}]}",
        "request-field-required request-field-removed",
    ),
    (
        "{x-strict-query: true}",
        "{x-strict-query: true, parameters: [{name: q, in: query}]}",
        "request-field-added request-field-removed",
    ),
    (
        "{parameters: [{name: X-Key, in: header}]}",
        "{parameters: [{name: x-key, in: header}]}",
        "none none",
    ),
];

fn document(operation: Value) -> Value {
    let schemes = json!({ "token": { "type": "http", "scheme": "bearer" }, "cookie": { "type": "apiKey", "in": "cookie", "name": "id" }, "key": { "type": "apiKey", "in": "header", "name": "x-publishable-api-key" } });
    let paths =
        if operation.is_null() { json!({}) } else { json!({ "/kits": { "post": operation } }) };
    json!({ "openapi": "3.1.0", "paths": paths, "components": { "securitySchemes": schemes } })
}

fn content(schema: &Value) -> Value {
    json!({ "content": { "application/json": { "schema": { "properties": { "it": schema } } } } })
}

pub fn taking(schema: &Value) -> Value {
    document(json!({ "requestBody": content(schema) }))
}

fn sending(schema: &Value) -> Value {
    document(json!({ "responses": { "200": content(schema) } }))
}

fn diff(old: &Value, new: &Value, flags: &[&str]) -> crate::support::Run {
    let folder = Scratch::new();
    folder.write("old.json", old.to_string());
    folder.write("new.json", new.to_string());
    folder.run(["diff", "old.json", "new.json"].iter().chain(flags))
}

fn changes(old: &Value, new: &Value) -> Vec<Value> {
    let report: Value =
        serde_json::from_str(&diff(old, new, &["--format", "json"]).exits(0).stdout).unwrap();
    report["changes"].as_array().unwrap().clone()
}

fn there_and_back(first: &Value, second: &Value) -> String {
    let kinds = |old, new| match changes(old, new).as_slice() {
        [] => "none".to_owned(),
        all => all.iter().map(|it| it["kind"].as_str().unwrap()).collect::<Vec<_>>().join("+"),
    };
    format!("{} {}", kinds(first, second), kinds(second, first))
}

#[test]
fn a_change_of_schema_has_a_direction() {
    for (first, second, expected) in SCHEMAS {
        let [a, b] = [first, second].map(|text| yaml::parse(text).unwrap());
        let found = [taking, sending].map(|wrap| there_and_back(&wrap(&a), &wrap(&b))).join(" ");
        assert_eq!(found, *expected, "{first} to {second}");
    }
}

#[test]
fn a_change_of_operation_has_a_direction() {
    for (first, second, expected) in OPERATIONS {
        let [a, b] = [first, second].map(|text| document(yaml::parse(text).unwrap()));
        assert_eq!(there_and_back(&a, &b), *expected, "{first} to {second}");
    }
}

#[test]
fn every_kind_has_a_row_here_and_in_the_docs() {
    let tested: BTreeSet<_> =
        SCHEMAS.iter().chain(OPERATIONS).flat_map(|row| row.2.split(' ')).collect();
    for kind in Kind::ALL {
        let row = format!("| `{}` | {} |", kind.name(), json!(kind.severity()).as_str().unwrap());
        assert!(
            tested.contains(kind.name()) && include_str!("../../docs/diff.md").contains(&row),
            "{row}"
        );
    }
}

#[test]
fn a_change_in_a_shared_recursive_schema_is_one_change_whatever_the_names() {
    let version = |name: &str, parameter: &str, title: &str| {
        let node = json!({ "$ref": format!("#/components/schemas/{name}") });
        let get = json!({ "get": { "responses": { "200": content(&node) } } });
        let schema =
            json!({ "properties": { "children": { "type": "array", "items": node }, title: {} } });
        let paths = json!({ "/a": get, format!("/b/{{{parameter}}}"): get });
        json!({ "openapi": "3.1.0", "paths": paths, "components": { "schemas": { name: schema } } })
    };
    assert!(changes(&version("Node", "id", "title"), &version("Tree", "key", "title")).is_empty());
    let found = changes(&version("Node", "id", "title"), &version("Tree", "id", "label"));
    assert_eq!(found.len(), 2);
    assert_eq!([&found[0]["severity"], &found[0]["at"]], ["breaking", "response 200: Tree.title"]);
    assert_eq!(found[0]["operations"], json!(["GET /a", "GET /b/{id}"]));
}

#[test]
fn a_shared_change_stands_under_the_nearest_of_the_projects_own_routes() {
    let version = |field: &str| {
        let company = json!({ "$ref": "#/components/schemas/Company" });
        let get = |origin: &str, schema: &Value| json!({ "get": { "x-origin": origin, "responses": { "200": content(schema) } } });
        let paths = json!({
            "/api-keys": get("core", &company),
            "/approvals": get("custom", &json!({ "properties": { "company": company } })),
            "/companies": get("custom", &company),
        });
        let schemas = json!({ "Company": { "properties": { "id": {}, field: {} } } });
        json!({ "openapi": "3.1.0", "paths": paths, "components": { "schemas": schemas } })
    };
    let text = diff(&version("phone"), &version("mobile"), &[]).stdout;
    let wanted = "Breaking (1)\n  GET /companies\n    response 200: Company.phone: the field is gone (also in 1 more, and in 1 of Medusa's)";
    assert!(text.starts_with(wanted), "{text}");
}

#[test]
fn schemas_that_double_at_each_level_or_refer_to_themselves_end() {
    let reference =
        |level: usize| json!({ "$ref": format!("#/components/schemas/{}", level % 60) });
    for keyword in ["anyOf", "allOf"] {
        let mut document = sending(&reference(0));
        let level = |at: usize| {
            (at.to_string(), json!({ keyword: [reference(at + 1), reference(at + 1)] }))
        };
        document["components"]["schemas"] = (0..60).map(level).collect();
        assert!(changes(&document, &document).is_empty());
    }
}

#[test]
fn fail_on_sets_the_exit_status() {
    let [known, open, wider] =
        [json!({ "type": "integer" }), json!({}), json!({ "type": "number" })]
            .map(|it| sending(&it));
    let rows = [
        (&known, &wider, [1, 1, 1]),
        (&known, &open, [0, 1, 1]),
        (&wider, &known, [0, 0, 1]),
        (&known, &known, [0, 0, 0]),
    ];
    for (old, new, codes) in rows {
        for (threshold, code) in ["breaking", "lost-coverage", "any"].into_iter().zip(codes) {
            diff(old, new, &["--fail-on", threshold]).exits(code);
        }
    }
    diff(&json!({}), &known, &[]).exits(2).says("old.json");
}

#[test]
fn names_stay_text_in_markdown() {
    let old = sending(&json!({ "properties": { "a": {}, "`|<b>\n@team": {} } }));
    let table =
        diff(&old, &sending(&json!({ "properties": { "a": {} } })), &["--format", "markdown"])
            .stdout;
    let row = r"| `POST /kits` | `` response 200: it.`\|<b> @team `` | `the field is gone` | response-field-removed |";
    assert!(table.starts_with("### Breaking (1)\n") && table.contains(row), "{table}");
}

#[test]
fn since_compares_the_committed_document_with_the_source_as_it_is() {
    let store = shop();
    extract(&store, &[]);
    commit_all(&store);
    store.write("src/types.ts", TYPES.replace("name: string", "name?: string"));
    std::fs::remove_dir_all(store.path("openapi")).unwrap();
    let run = store.run(["diff", "--since", "main", "--offline", "--fail-on", "breaking"]).exits(1);
    assert_eq!(
        run.stdout,
        "Breaking (1)\n  GET /store/brands\n    response 200: it.name: is now optional [response-field-optional]\n      at src/api/store/brands/route.ts:3\n"
    );
    store.run(["diff", "--since=--output=x", "--offline"]).exits(2).says("Git cannot find");
}

#[test]
fn stored_pairs_get_their_verdicts() {
    let pairs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/diffs"));
    for pair in pairs.unwrap().map(|it| it.unwrap().path()) {
        let read = |name| std::fs::read_to_string(pair.join(name)).unwrap();
        let [old, new] = ["old.yaml", "new.yaml"].map(|it| yaml::parse(&read(it)).unwrap());
        assert_eq!(changes(&old, &new)[0]["severity"], read("verdict").trim(), "{pair:?}");
    }
}

#[test]
fn moving_a_schema_into_a_component_is_no_change() {
    for (_, schema, _) in SCHEMAS {
        let schema = yaml::parse(schema).unwrap();
        let uses = |it: &Value| taking(&json!({ "properties": { "a": it }, "if": it }));
        let mut moved = uses(&json!({ "$ref": "#/components/schemas/It" }));
        moved["components"]["schemas"]["It"] = schema.clone();
        assert_eq!(there_and_back(&uses(&schema), &moved), "none none", "{schema}");
    }
}

#[test]
fn a_route_behind_a_feature_flag_says_so() {
    let flagged = document(json!({ "x-feature-flag": "kits" }));
    let text = diff(&document(Value::Null), &flagged, &[]).stdout;
    assert!(text.contains("POST /kits (behind the feature flag kits)"), "{text}");
}

const SINCE: [&str; 6] = ["diff", "--since", "main", "--offline", "--base", "none"];

#[test]
fn since_extracts_a_revision_with_no_document_or_an_older_one() {
    let older = json!({ "openapi": "3.1.0", "paths": {}, "x-oas-extract": { "format": 1, "medusa": "2.0.0", "base": "none" } });
    for stored in [None, Some(older)] {
        let store = shop();
        store.write(".gitattributes", "src export-ignore\n");
        stored.iter().for_each(|it| store.write(DOCUMENT, it.to_string()));
        commit_all(&store);
        let index = std::fs::read(store.path(".git/index")).unwrap();
        assert_eq!(store.run(SINCE).exits(0).stdout, "No API changes.\n");
        store.write("src/types.ts", TYPES.replace("name: string", "name?: string"));
        let text = store.run(SINCE).exits(0).stdout;
        assert!(
            text.starts_with("Breaking (1)") && text.contains("it.name: is now optional"),
            "{text}"
        );
        assert_eq!(std::fs::read(store.path(".git/index")).unwrap(), index);
        assert_eq!(store.path("openapi").exists(), stored.is_some());
    }
}

#[test]
fn since_applies_the_overlays_of_the_revision() {
    let store = shop();
    store.write("oas-extract.toml", "overlays = ['more.yaml']");
    let actions = "[{target: $.info}, {target: $.paths, update: {/store/kits: {get: {}}}}]";
    store.write("more.yaml", format!("overlay: 1.1.0\nactions: {actions}"));
    commit_all(&store);
    store.write("oas-extract.toml", "");
    std::fs::remove_file(store.path("more.yaml")).unwrap();
    let text = store.run(SINCE).exits(0).stdout;
    assert_eq!(text, "Breaking (1)\n  GET /store/kits\n    the route is gone [route-removed]\n");
}

#[test]
fn since_follows_a_project_that_moved_and_takes_one_that_is_new() {
    let store = shop();
    commit_all(&store);
    let manifest = store.read("package.json");
    store.write("next/package.json", &manifest);
    store.write("next/src/types.ts", TYPES);
    store.write("next/src/api/store/brands/route.ts", route_that_sends("Brand"));
    let since = || store.run(SINCE.iter().chain(&["next", "--only", "store"])).exits(0);
    assert!(since().says("every route is new").stdout.contains("route-added"));
    std::fs::remove_dir_all(store.path("src")).unwrap();
    std::fs::remove_file(store.path("package.json")).unwrap();
    assert_eq!(since().stdout, "No API changes.\n");
}

#[cfg(unix)]
#[test]
fn since_borrows_an_installed_package_only_at_the_version_of_the_revision() {
    let store = shop();
    let want = |version: &str| {
        let mut manifest = store.json("package.json");
        manifest["dependencies"]["kinds"] = version.into();
        store.write("package.json", manifest.to_string());
    };
    let install = |version: &str| {
        let manifest = json!({ "name": "kinds", "version": version, "types": "index.d.ts" });
        store.write("node_modules/kinds/package.json", manifest.to_string());
    };
    want("1.0.0");
    store.write("src/types.ts", "export * from 'kinds'");
    commit_all(&store);
    store.write("node_modules/kinds/index.d.ts", TYPES);
    install("1.0.0");
    assert_eq!(store.run(SINCE).exits(0).stdout, "No API changes.\n");
    store.write("package.json", store.read("package.json") + "\n");
    assert_eq!(store.run(SINCE).exits(0).stdout, "No API changes.\n");
    want("2.0.0");
    install("2.0.0");
    assert!(store.run(SINCE).exits(0).says("kinds").stdout.contains("became-known"));
}

#[test]
fn an_audience_narrows_both_documents() {
    let store = shop();
    extract(&store, &[]);
    commit_all(&store);
    std::fs::remove_dir_all(store.path("src/api/admin")).unwrap();
    store.run(["--base", "none", "--out", "new"]).exits(0);
    for sides in [["--since", "main"], [DOCUMENT, "new/openapi.json"]] {
        for (audience, code) in [("store", 0), ("admin", 1)] {
            let flags = ["diff", "--offline", "--fail-on", "any", "--only", audience];
            store.run(flags.iter().chain(&sides)).exits(code);
        }
    }
}

const SERVER: &str = "import express from 'express'
import { mount } from './routes'
const app = express()
mount(app)
app.listen(3000)";

#[test]
fn a_lost_login_fails_as_breaking_and_a_lost_refusal_stands_beside_it() {
    let routes = |guards: &str| {
        format!(
            "const login = (req, res, next) => req.headers.authorization ? next() : res.sendStatus(401)
            const owner = (req, res, next) => Math.random() > 0.5 ? next() : res.sendStatus(403)
            export const mount = (app) => app.get('/pots', {guards} (req, res) => res.json({{}}))"
        )
    };
    let app = express(&[("src/server.ts", SERVER), ("src/routes.ts", &routes("login, owner,"))]);
    commit_all(&app);
    let since = |threshold| app.run(SINCE.iter().chain(&["--fail-on", threshold]));
    app.write("src/routes.ts", routes("login,"));
    assert!(since("breaking").exits(0).stdout.starts_with("Suspect (1)\n"));
    since("lost-coverage").exits(1);
    app.write("src/routes.ts", routes(""));
    since("exposing").exits(1);
    let expected = "Exposing (1)\n  GET /pots\n    callers with no credentials are now let in [login-lost]\n      at src/routes.ts:3\n\n\
        Suspect (1)\n  GET /pots\n    response 403: is no longer listed [refusal-removed]\n";
    let text = since("breaking").exits(1).stdout;
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn since_reads_the_schema_and_the_entry_of_the_revision_and_todays_ignored_files() {
    let schema =
        "datasource db {\n provider = \"sqlite\"\n}\nmodel Pot {\n id Int @id\n glaze String\n}";
    let routes = "import { PrismaClient } from '@prisma/client'
        import { kinds } from '../.generated/kinds'
        export const mount = (app) => {
          app.get('/pots', async (req, res) => res.json(await new PrismaClient().pot.findMany()))
          app.get('/kinds', (req, res) => res.json(kinds))
        }";
    let app = express(&[
        ("src/server.ts", SERVER),
        ("src/routes.ts", routes),
        ("prisma/schema.prisma", schema),
        (".generated/.gitignore", "*"),
        (".generated/kinds.ts", "export { kinds } from '../src/kinds'"),
        ("src/kinds.ts", "export const kinds = { cup: 1 }"),
    ]);
    commit_all(&app);
    let entry = app.path("src/server.ts");
    let since =
        || app.run(SINCE.iter().chain(&["--entry", entry.to_str().unwrap()])).exits(0).stdout;
    assert_eq!(since(), "No API changes.\n");
    app.write("prisma/schema.prisma", schema.replace("glaze String", ""));
    app.write("src/kinds.ts", "export const kinds = { jug: 1 }");
    let text = since();
    for gone in ["glaze: the field is gone", "cup: the field is gone"] {
        assert!(text.contains(gone), "{text}");
    }
    app.write("src/routes.ts", routes.replace("'/kinds'", "'/sorts'"));
    assert!(since().contains("GET /kinds\n    the route is gone"));
}

#[test]
fn a_version_whose_operations_are_not_all_read_is_refused() {
    let later = json!({ "openapi": "3.2.0", "paths": { "/kits": { "query": {} } } });
    diff(&later, &document(Value::Null), &[]).exits(2).says("only 3.0 and 3.1");
}

const KILN: &str = "import { Module, MedusaService, model } from '@medusajs/framework/utils'
const Kiln = model.define('kiln', { id: model.id().primaryKey(), name: model.text(), heat: model.number() })
export default Module('kiln', { service: class extends MedusaService({ Kiln }) {} })";
const KILN_QUERY: &str = "import { defineMiddlewares, validateAndTransformQuery } from '@medusajs/framework/http'
import { z } from '@medusajs/framework/zod'
const query = validateAndTransformQuery(z.object({ fields: z.string().optional() }), { defaults: ['id', 'name'] })
export default defineMiddlewares({ routes: [{ matcher: '/admin/kilns', method: 'GET', middlewares: [query] }] })";
const KILN_ROUTES: &str = "export const GET = async (req, res) =>
  res.json((await req.scope.resolve('query').graph({ entity: 'kiln', fields: req.queryConfig.fields })).data)
export const POST = async (req, res) => {
  await req.scope.resolve('kiln').deleteKilns('k')
  res.json({})
}";

#[test]
fn since_places_each_change_names_its_callers_and_tells_new_warnings_from_old() {
    for is_committed in [false, true] {
        let store = Scratch::store(&[
            ("src/modules/kiln/index.ts", KILN),
            ("src/api/middlewares.ts", KILN_QUERY),
            ("src/api/admin/kilns/route.ts", KILN_ROUTES),
            ("src/api/store/ping/route.ts", PING),
            ("src/api/store/old/route.ts", UNRESOLVED),
            ("src/api/store/notes/route.ts", NOTES),
            ("src/admin/kilns.ts", KILN_CALLS),
        ]);
        if is_committed {
            extract(&store, &[]);
        }
        commit_all(&store);
        store.write("src/modules/kiln/index.ts", KILN.replace(", heat: model.number()", ""));
        store.write("src/api/middlewares.ts", KILN_QUERY.replace(", 'name'", ""));
        store.write(
            "src/api/admin/kilns/route.ts",
            KILN_ROUTES.replace("deleteKilns", "deleteKiln"),
        );
        store.write("src/api/store/old/route.ts", format!("\n\n{UNRESOLVED}"));
        store.write("src/api/store/notes/route.ts", NOTES.replace(".optional()", ""));
        std::fs::remove_dir_all(store.path("src/api/store/ping")).unwrap();

        let run = |flags: &[&str]| store.run([&SINCE[..], &["--warnings"], flags].concat());
        let all: Value = serde_json::from_str(&run(&["--format", "json"]).exits(0).stdout).unwrap();
        let found = all["changes"].as_array().unwrap().iter();
        let lines = |it: &Value| {
            it["callers"]
                .as_array()
                .map(|all| all.iter().map(|it| it["line"].clone()).collect::<Value>())
        };
        assert_eq!(
            found
                .map(|it| json!([it["kind"], it["file"], it["line"], lines(it)]))
                .collect::<Value>(),
            json!([
                ["default-field-removed", "src/api/middlewares.ts", 3, [11]],
                ["response-field-removed", "src/modules/kiln/index.ts", 2, [13]],
                ["route-removed", "src/api/store/ping/route.ts", null, [3]],
                ["route-fails", "src/api/admin/kilns/route.ts", 4, [4]],
                ["request-field-required", "src/api/store/notes/route.ts", 3, [5]],
            ])
        );
        let warnings = &all["warnings"];
        assert_eq!(
            json!([warnings["new"][0]["code"], warnings["new"][1], warnings["old"]]),
            json!(["always-fails", null, 1])
        );
        let page = run(&["--format", "markdown", "--fail-on", "breaking"]).exits(1).stdout;
        let (changes, warnings) = page.split_once("## New warnings (1)").unwrap();
        let row = "| route-fails | `src/api/admin/kilns/route.ts:4` | `src/admin/kilns.ts:4` |";
        assert!(changes.contains(row), "{page}");
        assert!(warnings.ends_with("|\n\n1 warning was there before.\n"), "{page}");
    }
}

const KILN_CALLS: &str = "import Medusa from '@medusajs/js-sdk'
const sdk = new Medusa({ baseUrl: '/' })
export const ping = () => sdk.client.fetch('/store/ping')
export const empty = () => sdk.client.fetch('/admin/kilns', { method: 'POST' })
export const note = () => sdk.client.fetch('/store/notes', { method: 'POST', body: { text: 'a' } })
export const signed = () => sdk.client.fetch('/store/notes', { method: 'POST', body: { text: 'a', author: 'b' } })
export async function show() {
  const usual = await sdk.client.fetch('/admin/kilns')
  const chosen = await sdk.client.fetch('/admin/kilns', { query: { fields: 'name,heat' } })
  console.log(usual.map((it) => it.id))
  console.log(usual.map((it) => it.name))
  console.log(chosen.map((it) => it.name))
  console.log(chosen.map((it) => it.heat))
}";
const NOTES: &str = "import { z } from '@medusajs/framework/zod'
export const POST = (req, res) => {
  z.object({ text: z.string(), author: z.string().optional() }).parse(req.body)
  res.json({})
}";
