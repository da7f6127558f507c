//! Our document says what Medusa's own loaders and router enforce.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::symlink;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::judge;
use crate::support::document::{Document, list};
use crate::support::{PACKAGE_JSON, Scratch, medusa_modules, node_modules, repository};

const PLUGIN: &str = "@rokmohar/medusa-plugin-meilisearch";
/// Its middleware verifies a reset token by itself, and the judge sees only `authenticate`.
const OWN_LOGIN: &str = "POST /auth/{actor_type}/{auth_provider}/update";

#[test]
fn core_agrees() {
    let compared = compare(&Scratch::store(&[]).path(""), "core");
    assert!(compared > 7000, "{compared}");
}

#[test]
fn the_demo_store_agrees() {
    medusa_modules();
    let compared = compare(&repository("fixtures/demo-store"), "custom");
    assert!(compared > 50, "{compared}");
}

#[test]
fn a_published_plugin_agrees() {
    let store = Scratch::new();
    symlink(medusa_modules(), store.path("node_modules")).unwrap();
    store.copy(&node_modules(judge::FOLDER), "shop/node_modules", |name| !name.starts_with("zod-"));
    store.write("shop/package.json", PACKAGE_JSON);
    let config = format!(
        "import {{ defineConfig }} from '@medusajs/framework/utils'
         module.exports = defineConfig({{ plugins: [{{ resolve: '{PLUGIN}', options: {{}} }}] }})"
    );
    store.write("shop/medusa-config.ts", config);
    let compared = compare(&store.path("shop"), PLUGIN);
    assert!(compared > 20, "{compared}");
}

/// Checks every operation and login, and gives the number of request fields of one origin, which
/// it checks too.
fn compare(project: &Path, origin: &str) -> usize {
    let scratch = Scratch::new();
    scratch
        .run([project.to_str().unwrap(), "--base", "package", "--offline", "--out", "."])
        .exits(0);
    let ours = Document(scratch.json("openapi.json"));
    let medusas = Document(judge::ask("enforced.cjs", project));
    let (our_operations, operations) = (ours.operations(), medusas.operations());

    let names: [BTreeSet<_>; 2] = [&our_operations, &operations].map(|it| it.keys().collect());
    // `medusa start` adds this one after the loaders have run.
    assert_eq!(names[0].symmetric_difference(&names[1]).join(", "), "GET /health");
    let (mut compared, mut faults) = (0, Vec::new());
    for (name, operation) in &operations {
        let our_operation = our_operations[name];
        let needs_login = medusas.needs_login(operation) || *name == OWN_LOGIN;
        assert_eq!(ours.needs_login(our_operation), needs_login, "{name}");
        if our_operation["x-origin"] != origin {
            continue;
        }
        let parts = request(&medusas, operation).into_iter().zip(request(&ours, our_operation));
        for (wanted, found) in parts.filter(|(wanted, _)| !wanted.is_empty()) {
            for path in wanted.keys().chain(found.keys().filter(|it| is_extra(it, &wanted))) {
                compared += 1;
                let (wanted, found) = (wanted.get(path), found.get(path));
                if !wanted.zip(found).is_some_and(|(wanted, found)| wanted.admits(found)) {
                    faults.push(format!("{name} {path}: {found:?}, not {wanted:?}"));
                }
            }
        }
    }
    println!("{origin}: {} of {compared} fields differ", faults.len());
    assert!(faults.len() * 200 <= compared, "more than 0.5% differ:\n{}", faults.join("\n"));
    compared
}

/// A field that only we list, unless it lies in a value that the reference leaves open.
fn is_extra(path: &str, wanted: &BTreeMap<String, Facts>) -> bool {
    let is_closed = |(parent, _): (&str, _)| {
        wanted.get(parent.trim_end_matches("[]")).is_some_and(|it| !it.types.is_empty())
    };
    !wanted.contains_key(path) && path.rsplit_once('.').is_none_or(is_closed)
}

/// The fields of the body, and those of the query.
fn request(document: &Document, operation: &Value) -> [BTreeMap<String, Facts>; 2] {
    let media = operation["requestBody"]["content"].as_object().and_then(|it| it.values().next());
    let body = media.map_or(&Value::Null, |media| &media["schema"]);
    [(body, 3), (&document.parameter_schema(operation, "query"), 2)].map(|(schema, depth)| {
        let mut fields = document.fields(schema, depth);
        // These repeat their siblings.
        fields.retain(|path, _| !path.contains("$and[]") && !path.contains("$or[]"));
        // Medusa takes it from the query before a validator could know it.
        fields.remove("locale");
        let facts = |it: crate::support::document::Field| {
            Facts::of(&document.alternatives(&it.schema, 0), it.is_required)
        };
        fields.into_iter().map(|(path, field)| (path, facts(field))).collect()
    })
}

#[derive(Debug)]
struct Facts {
    /// Empty where anything will do.
    types: BTreeSet<String>,
    /// Empty where any string will do.
    choices: BTreeSet<String>,
    is_required: bool,
}

fn constants(schema: &Value) -> &[Value] {
    schema.get("const").map_or(list(&schema["enum"]), std::slice::from_ref)
}

fn types(schema: &Value) -> Vec<String> {
    let of_constant = |value| oas_extract::document::tree::type_of(value);
    let names = match &schema["type"] {
        Value::String(name) => vec![name.as_str()],
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        _ if schema.get("properties").is_some() => vec!["object"],
        _ => constants(schema).iter().map(of_constant).collect(),
    };
    names.into_iter().map(|name| name.replace("integer", "number")).collect()
}

impl Facts {
    fn of(options: &[Value], is_required: bool) -> Facts {
        let is_open = options.iter().any(|option| types(option).is_empty());
        let is_free = |it: &Value| types(it).contains(&"string".into()) && constants(it).is_empty();
        let has_choices = !options.iter().any(is_free);
        let choices = options.iter().flat_map(constants).filter_map(Value::as_str);
        Facts {
            types: options.iter().filter(|_| !is_open).flat_map(types).collect(),
            choices: choices.filter(|_| has_choices).map(String::from).collect(),
            is_required,
        }
    }

    /// We may know a type that zod's converter leaves open, such as a date's.
    fn admits(&self, ours: &Facts) -> bool {
        (self.types.is_empty() || self.types == ours.types)
            && self.choices == ours.choices
            && self.is_required == ours.is_required
    }
}
