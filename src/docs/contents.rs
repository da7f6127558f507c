//! The table of contents: the project's own routes first, then each plugin's, then core's.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::logins;
use crate::document::{Document, is_served, tree};
use crate::openapi::naming;

/// A list of `Group`, as `page/data.js` has it.
pub fn groups(document: &Json) -> Json {
    // Only in a Medusa store do routes differ in where they come from.
    let has_origins = Document(document).backend().is_medusa()
        && tree::operations(document).any(|(.., it)| it["x-origin"].is_string());
    let routes = tree::operations(document).map(|it| ("paths", it));
    let webhooks = tree::entries(&document["webhooks"]).flat_map(|(name, item)| {
        let methods = tree::METHODS.into_iter();
        methods.filter_map(move |it| Some(("webhooks", (name.as_str(), it, item.get(it)?))))
    });
    let mut groups: BTreeMap<(u8, &str), BTreeMap<String, Vec<Json>>> = BTreeMap::new();
    let mut anchors = BTreeSet::new();
    for (section, (path, method, operation)) in
        routes.chain(webhooks).filter(|it| it.1.2.is_object())
    {
        let origin = operation["x-origin"].as_str().filter(|_| has_origins).unwrap_or("core");
        let group = match origin {
            _ if section == "webhooks" => (3, "Webhooks"),
            "custom" => (0, "Custom routes"),
            "core" if has_origins => (2, "Medusa core"),
            "core" => (2, "Operations"),
            plugin => (1, plugin),
        };
        let named = tree::items(&operation["tags"]).iter().filter_map(Json::as_str);
        let mut tags = named.unique().map(String::from).collect_vec();
        if tags.is_empty() {
            tags.push(naming::tag(path));
        }
        let id =
            operation["operationId"].as_str().filter(|id| !id.is_empty() && anchors.insert(*id));
        let badges = [
            (origin != "core").then_some(origin),
            (!is_served(operation)).then_some("not served"),
            (operation["deprecated"] == true).then_some("deprecated"),
            (operation["x-internal"] == true).then_some("internal"),
        ];
        let entry = json!({
            "anchor": id.map_or_else(|| format!("{method}{path}"), String::from),
            "section": section,
            "path": path,
            "method": method,
            "title": operation["summary"].as_str().filter(|it| !it.is_empty()).unwrap_or(path),
            "badges": badges.into_iter().flatten().collect_vec(),
            "usage": logins::usage(method, path).filter(|_| has_origins && origin == "core"),
        });
        for tag in tags {
            groups.entry(group).or_default().entry(tag).or_default().push(entry.clone());
        }
    }
    let tag = |(name, entries)| json!({ "name": name, "entries": entries });
    groups
        .into_iter()
        .map(|((_, name), tags)| json!({ "name": name, "tags": tags.into_iter().map(tag).collect_vec() }))
        .collect()
}
