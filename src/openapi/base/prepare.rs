//! Brings the operations of a base document into the same form as ours.

use heck::ToTitleCase;
use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::api::Evidence;
use crate::document::paths;
use crate::document::tree::{self, METHODS, children_mut, items};
use crate::openapi::dialect::Dialect;
use crate::openapi::{naming, prose, summary};

pub fn prepare(document: &mut Json) {
    Dialect::V31.convert(document);
    children_mut(document, "paths").for_each(hand_down_parameters);
    qualify_tags(document);
    // Our `info` is the project's, but the base's prose stays under its own licence.
    if let Some(licence) = document["info"].get("license").cloned() {
        document[prose::LICENCE] = licence;
    }

    let security = tree::remove(document, "security").unwrap_or_else(|| json!([]));
    for (path, method, operation) in tree::operations_mut(document) {
        fill(operation, "operationId", || naming::operation_id(method, path).into());
        fill(operation, "summary", || summary(method, path).into());
        fill(operation, "security", || security.clone());
        fill(operation, "x-origin", || "core".into());
        if items(&operation["tags"]).is_empty() {
            operation["tags"] = json!([naming::tag(path)]);
        }
        children_mut(operation, "responses").for_each(mark_declared);
        operation.get_mut("requestBody").into_iter().for_each(mark_declared);
        for parameter in children_mut(operation, "parameters").filter(|it| it["in"] == "query") {
            mark_declared(parameter);
            if parameter.get("style").is_none() && is_nested(&parameter["schema"]) {
                parameter["style"] = "deepObject".into();
                parameter["explode"] = true.into();
            }
        }
    }
    if let Some(components) = document.get_mut("components") {
        for section in ["responses", "requestBodies"] {
            children_mut(components, section).for_each(mark_declared);
        }
    }
}

fn fill(holder: &mut Json, key: &str, value: impl FnOnce() -> Json) {
    if let Json::Object(holder) = holder {
        holder.entry(key).or_insert_with(value);
    }
}

fn mark_declared(part: &mut Json) {
    if part.get("$ref").is_none() {
        fill(part, "x-evidence", || Evidence::Declared.name().into());
    }
}

/// Medusa reads an object in the query from brackets, and not from OpenAPI's default style.
fn is_nested(schema: &Json) -> bool {
    let members = ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| items(&schema[key]));
    schema["type"] == "object"
        || items(&schema["type"]).contains(&"object".into())
        || schema.get("items").into_iter().chain(members).any(is_nested)
}

/// A custom operation may join this path, and must not inherit what the base says of core's.
fn hand_down_parameters(item: &mut Json) {
    let Some(Json::Array(shared)) = tree::remove(item, "parameters") else { return };
    let identity = |it: &Json| ["name", "in", "$ref"].map(|key| it[key].to_string());
    for method in METHODS {
        if let Some(operation) = item.get_mut(method).filter(|it| it.is_object()) {
            let all = items(&operation["parameters"]).iter().chain(&shared);
            operation["parameters"] = all.unique_by(|it| identity(it)).cloned().collect();
        }
    }
}

/// Admin and store both have a tag `Products`, with different prose. As `Admin Products`, it also
/// takes in the custom routes below that path.
fn qualify_tags(document: &mut Json) {
    let mut renamed = Vec::new();
    for (path, _, operation) in tree::operations_mut(document) {
        let audience = paths::audience(path).to_title_case();
        for tag in children_mut(operation, "tags") {
            let old = tag.as_str().unwrap_or_default().to_owned();
            let is_qualified = old.starts_with(&format!("{audience} "));
            if !is_qualified && ["Admin", "Store"].contains(&audience.as_str()) {
                *tag = format!("{audience} {old}").into();
            }
            renamed.push((old, tag.clone()));
        }
    }
    let new_names = renamed.into_iter().unique().into_group_map();
    let definitions = items(&document["tags"]).iter().flat_map(|tag| {
        let names = new_names.get(tag["name"].as_str().unwrap_or_default());
        names.map_or(std::slice::from_ref(&tag["name"]), Vec::as_slice).iter().map(|name| {
            let mut tag = tag.clone();
            tag["name"] = name.clone();
            tag
        })
    });
    document["tags"] = definitions.collect();
    // These list the old names, and renderers hide every tag that they do not list.
    tree::remove(document, "x-tagGroups");
}
