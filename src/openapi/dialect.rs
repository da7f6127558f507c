//! Converts between OpenAPI 3.0 and 3.1. What 3.0 cannot express is kept under an `x-` key, so that
//! converting back loses nothing.

use serde_json::{Value as Json, json};

use crate::document::tree::{self, Object, children_mut, object};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
pub enum Dialect {
    #[default]
    #[value(name = "3.1")]
    #[serde(rename = "3.1")]
    V31,
    #[value(name = "3.0")]
    #[serde(rename = "3.0")]
    V30,
}

impl Dialect {
    pub fn of(document: &Json) -> Dialect {
        let is_30 = document["openapi"].as_str().is_some_and(|it| it.starts_with("3.0"));
        if is_30 { Dialect::V30 } else { Dialect::V31 }
    }

    /// Rewrites a document of either dialect in this one.
    pub fn convert(self, document: &mut Json) {
        let (version, rewrite): (_, Rewrite) = match (Dialect::of(document), self) {
            (Dialect::V30, Dialect::V31) => ("3.1.0", upgrade),
            (Dialect::V31, Dialect::V30) => ("3.0.3", downgrade),
            _ => return,
        };
        document["openapi"] = version.into();
        document.get_mut("paths").into_iter().for_each(|paths| find_schemas(paths, rewrite));
        let sections = document.get_mut("components").and_then(Json::as_object_mut);
        for (name, section) in sections.into_iter().flatten() {
            let visit = if name == "schemas" { visit_schema } else { find_schemas };
            section.as_object_mut().into_iter().flatten().for_each(|(_, it)| visit(it, rewrite));
        }
        if self == Dialect::V30 {
            for (holder, key) in ONLY_IN_31_DOCUMENTS {
                if let Some(Json::Object(holder)) = document.pointer_mut(holder) {
                    move_key(holder, key, &format!("x-{key}"));
                }
            }
        }
    }
}

type Rewrite = fn(&mut Object);

const ONLY_IN_31_DOCUMENTS: [(&str, &str); 4] = [
    ("", "webhooks"),
    ("", "jsonSchemaDialect"),
    ("/info", "summary"),
    ("/info/license", "identifier"),
];

const ONLY_IN_31_SCHEMAS: [&str; 15] = [
    "prefixItems",
    "contains",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
    "dependentRequired",
    "dependentSchemas",
    "if",
    "then",
    "else",
    "contentMediaType",
    "contentEncoding",
    "examples",
    "$comment",
    "$defs",
];

const BOUNDS: [(&str, &str); 2] =
    [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")];

fn find_schemas(node: &mut Json, rewrite: Rewrite) {
    node.as_array_mut().into_iter().flatten().for_each(|item| find_schemas(item, rewrite));
    for (key, value) in node.as_object_mut().into_iter().flatten() {
        match key.as_str() {
            "schema" => visit_schema(value, rewrite),
            "example" | "examples" => {}
            _ => find_schemas(value, rewrite),
        }
    }
}

/// Rewrites a schema after its parts.
fn visit_schema(schema: &mut Json, rewrite: Rewrite) {
    for key in ["properties", "allOf", "anyOf", "oneOf", "prefixItems", "x-prefixItems"] {
        children_mut(schema, key).for_each(|child| visit_schema(child, rewrite));
    }
    for key in ["items", "x-items", "not", "additionalProperties"] {
        let is_schema = |child: &&mut Json| key != "additionalProperties" || child.is_object();
        if let Some(child) = schema.get_mut(key).filter(is_schema) {
            visit_schema(child, rewrite);
        }
    }
    match schema {
        Json::Object(keywords) => rewrite(keywords),
        Json::Bool(true) => *schema = json!({}),
        Json::Bool(false) => *schema = json!({ "not": {} }),
        _ => {}
    }
}

fn move_key(map: &mut Object, from: &str, to: &str) {
    if let Some(value) = map.shift_remove(from) {
        map.insert(to.to_owned(), value);
    }
}

fn upgrade(schema: &mut Object) {
    if schema.keys().any(|key| key.starts_with("x-")) {
        for key in ONLY_IN_31_SCHEMAS.into_iter().chain(["items"]) {
            move_key(schema, &format!("x-{key}"), key);
        }
    }
    for (inclusive, exclusive) in BOUNDS {
        if schema.get(exclusive).is_some_and(Json::is_boolean)
            && schema.shift_remove(exclusive) == Some(true.into())
        {
            move_key(schema, inclusive, exclusive);
        }
    }
    if schema.shift_remove("nullable") != Some(true.into()) {
        return;
    }
    if schema.get("enum") == Some(&json!([null])) {
        schema.shift_remove("enum");
        schema.insert("type".into(), "null".into());
    } else if ["$ref", "allOf", "anyOf", "oneOf", "type"]
        .iter()
        .any(|key| schema.contains_key(*key))
    {
        let description = schema.shift_remove("description");
        *schema = super::schema::nullable(std::mem::take(schema));
        schema.extend(description.map(|text| ("description".into(), text)));
    }
}

fn downgrade(schema: &mut Object) {
    if let Some(value) = schema.shift_remove("const") {
        schema.insert("enum".into(), vec![value].into());
    }
    for (inclusive, exclusive) in BOUNDS {
        if let Some(bound) = schema.get_mut(exclusive).filter(|it| it.is_number()) {
            let value = std::mem::replace(bound, true.into());
            schema.insert(inclusive.into(), value);
        }
    }
    if let Some(Json::Array(prefix)) = schema.get("prefixItems") {
        let mut members = prefix.clone();
        let longest = schema.get("maxItems").and_then(Json::as_u64);
        let rest = schema.shift_remove("items").unwrap_or_else(|| json!({}));
        if longest.is_none_or(|length| length > members.len() as u64) {
            members.push(rest.clone());
        }
        schema.insert("items".into(), object([("anyOf", members.into())]));
        schema.insert("x-items".into(), rest);
    }
    for key in ONLY_IN_31_SCHEMAS {
        if schema.contains_key(key) {
            move_key(schema, key, &format!("x-{key}"));
        }
    }
    downgrade_type(schema);
    // 3.0 ignores whatever stands beside a reference.
    if schema.len() > 1
        && let Some(reference) = schema.shift_remove("$ref")
    {
        require_too(schema, object([("$ref", reference)]));
    }
}

fn downgrade_type(schema: &mut Object) {
    let Some(declared) = schema.get("type").cloned() else { return };
    let (nulls, kinds): (Vec<_>, Vec<_>) =
        tree::one_or_many(&declared).iter().partition(|kind| *kind == "null");
    let describe = |schema: &mut Object, kind: &Json| {
        schema.insert("type".into(), kind.clone());
        if !nulls.is_empty() {
            schema.insert("nullable".into(), true.into());
        }
        if kind == "array" {
            schema.entry("items").or_insert_with(|| json!({}));
        }
    };
    match kinds.as_slice() {
        // 3.0 has no type for null alone, and `nullable` counts only beside a type.
        [] => {
            describe(schema, &"object".into());
            schema.insert("enum".into(), json!([null]));
        }
        [kind] => describe(schema, kind),
        several => {
            let member = |kind: &&Json| {
                let mut member = Object::new();
                describe(&mut member, kind);
                member
            };
            schema.shift_remove("type");
            let members = several.iter().map(member).collect();
            match schema.contains_key("anyOf") {
                true => require_too(schema, object([("anyOf", members)])),
                false => _ = schema.insert("anyOf".into(), members),
            }
        }
    }
}

fn require_too(schema: &mut Object, part: Json) {
    if let Json::Array(parts) = schema.entry("allOf").or_insert_with(|| json!([])) {
        parts.push(part);
    }
}
