//! Arranges a document for reading: the project's own routes first, and prose kept as text.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::document::{is_served, tree};
use crate::openapi::naming;

pub fn arrange(document: &mut Json) {
    group_by_origin(document);
    escape_prose(document);
}

/// One group of tags for the project, one for each plugin, and one for core.
fn group_by_origin(document: &mut Json) {
    let known: BTreeMap<_, _> = tree::items(&document["tags"])
        .iter()
        .map(|tag| (tag["name"].to_string(), tag.clone()))
        .collect();
    let mut groups: BTreeMap<(u8, String), BTreeSet<String>> = BTreeMap::new();
    let mut tags = BTreeMap::new();
    for (path, _, operation) in tree::operations_mut(document) {
        let origin = operation["x-origin"].as_str().unwrap_or("core").to_owned();
        let shown = operation["tags"][0].as_str().map_or_else(|| naming::tag(path), String::from);
        let (group, name) = match origin.as_str() {
            "custom" => ((0, "Custom routes".into()), format!("{shown} (custom)")),
            "core" => ((2, "Medusa core".into()), shown.clone()),
            plugin => ((1, plugin.into()), format!("{shown} ({plugin})")),
        };
        let mut tag = known.get(&json!(shown).to_string()).cloned().unwrap_or_else(|| json!({}));
        tag["name"] = name.as_str().into();
        tag["x-displayName"] = shown.into();
        operation["tags"] = json!([name]);
        let unserved = (!is_served(operation)).then_some("not served");
        let badges = (origin != "core").then_some(origin.as_str()).into_iter().chain(unserved);
        operation["x-badges"] = badges.map(|name| json!({ "name": name })).collect();
        groups.entry(group).or_default().insert(name.clone());
        tags.insert(name, tag);
    }
    document["tags"] = tags.into_values().collect();
    let groups = groups.into_iter().map(|((_, name), tags)| json!({ "name": name, "tags": tags }));
    document["x-tagGroups"] = groups.collect();
}

fn escape_prose(node: &mut Json) {
    node.as_array_mut().into_iter().flatten().for_each(escape_prose);
    for (key, value) in node.as_object_mut().into_iter().flatten() {
        match value {
            Json::String(text) if key == "description" && text.contains('<') => {
                *text = without_html(text)
            }
            _ if key == "example" || key == "examples" => {}
            _ => escape_prose(value),
        }
    }
}

/// Markdown in which `<` is a character, so that `Array<Brand>` is shown and not taken for a tag.
/// In code it already is one.
fn without_html(markdown: &str) -> String {
    let mut out = String::with_capacity(markdown.len());
    let mut rest = markdown;
    while let Some(start) = rest.find('`') {
        let (prose, from_fence) = rest.split_at(start);
        let after_fence = from_fence.trim_start_matches('`');
        let fence = &from_fence[..from_fence.len() - after_fence.len()];
        let length = fence.len() + after_fence.find(fence).map_or(0, |end| end + fence.len());
        out.push_str(&prose.replace('<', "&lt;"));
        out.push_str(&from_fence[..length]);
        rest = &from_fence[length..];
    }
    out + &rest.replace('<', "&lt;")
}
