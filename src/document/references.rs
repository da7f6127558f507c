//! Resolves, finds, renames and prunes what `$ref`s point to.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::Document;
use super::tree::{self, entries};

const PREFIX: &str = "#/components/";
/// The section for the schemas that only `x-nested-query` needs, where no generator looks.
pub const QUERY_SCHEMAS: &str = "x-query-schemas";
pub const SCHEMA_SECTIONS: [&str; 2] = ["schemas", QUERY_SCHEMAS];
/// How many `$ref`s in a row are followed, which ends a cycle of them.
const LONGEST_CHAIN: usize = 32;

/// A component, as `schemas/AdminProduct`.
pub type Key = String;

impl<'a> Document<'a> {
    /// What a local reference points to.
    pub fn resolve(self, reference: &str) -> Option<&'a Json> {
        // Nearly every reference is to a named schema, and a general pointer allocates for each step.
        if let Some((section, name)) = plain_key(reference) {
            return tree::at(tree::at(self.0, "components"), section).get(name);
        }
        self.0.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy())
    }

    pub fn named_schema(self, name: &str) -> Option<&'a Json> {
        SCHEMA_SECTIONS.iter().find_map(|section| self.0["components"][section].get(name))
    }

    /// What a node's own `$ref` points to.
    pub fn target(self, node: &Json) -> Option<&'a Json> {
        self.resolve(tree::get(node, "$ref")?.as_str()?)
    }

    /// The node behind a chain of `$ref`s.
    pub fn follow(self, node: &'a Json) -> &'a Json {
        let chain = std::iter::successors(Some(node), |node| self.target(node));
        chain.take(LONGEST_CHAIN).last().unwrap_or(node)
    }
}

/// The `$ref` of a component.
pub fn to(section: &str, name: &str) -> String {
    [PREFIX, section, "/", name].concat()
}

/// The section and name that a reference points to, where that needs no decoding.
fn plain_key(reference: &str) -> Option<(&str, &str)> {
    reference
        .strip_prefix(PREFIX)?
        .split_once('/')
        .filter(|(_, name)| !name.contains(['/', '~', '%']))
}

pub fn schema_name(reference: &str) -> Option<&str> {
    plain_key(reference)
        .filter(|(section, _)| SCHEMA_SECTIONS.contains(section))
        .map(|(_, name)| name)
}

fn is_section(name: &str) -> bool {
    !name.starts_with("x-") || name == QUERY_SCHEMAS
}

/// Calls `found` with every reference below `node`, those of a discriminator included.
pub fn each<'a>(node: &'a Json, found: &mut impl FnMut(&'a str)) {
    let Json::Object(object) = node else {
        return tree::items(node).iter().for_each(|item| each(item, found));
    };
    for (key, value) in object {
        match (key.as_str(), value) {
            ("$ref", Json::String(reference)) => found(reference),
            ("example" | "default" | "const" | "enum", _) if is_data(node) => {}
            ("discriminator", _) if value["propertyName"].is_string() => {
                entries(&value["mapping"]).filter_map(|(_, it)| it.as_str()).for_each(&mut *found);
            }
            _ => each(value, found),
        }
    }
}

/// In a schema, `default` and its kin hold data. In a map of properties or replies they are names.
fn is_data(parent: &Json) -> bool {
    parent["type"].is_string() || parent["type"].is_array()
}

/// The component that a reference points to, or into.
pub fn key(reference: &str) -> Option<&str> {
    let rest = reference.strip_prefix(PREFIX)?;
    Some(rest.match_indices('/').nth(1).map_or(rest, |(end, _)| &rest[..end]))
}

pub fn components(document: &Json) -> impl Iterator<Item = (Key, &Json)> {
    let sections = entries(&document["components"]).filter(|(name, _)| is_section(name));
    sections.flat_map(|(section, all)| {
        entries(all).map(move |(name, it)| (format!("{section}/{name}"), it))
    })
}

pub fn component<'a>(document: &'a Json, key: &str) -> Option<&'a Json> {
    let (section, name) = key.split_once('/')?;
    document["components"][section].get(name)
}

/// The components that `pending` nodes refer to, however indirectly.
pub fn reachable<'a>(document: &'a Json, mut pending: Vec<&'a Json>) -> BTreeSet<Key> {
    let mut seen = FxHashSet::default();
    while let Some(node) = pending.pop() {
        each(node, &mut |reference| {
            if let Some(key) = key(reference).filter(|key| seen.insert(*key)) {
                pending.extend(component(document, key));
            }
        });
    }
    seen.into_iter().map(String::from).collect()
}

/// A schema that stands alone, with the components that it needs. None where one is missing.
pub fn bundle(document: &Json, schema: &Json) -> Option<Json> {
    let mut whole = serde_json::json!({ "allOf": [schema] });
    for key in reachable(document, vec![schema]) {
        let (section, name) = key.split_once('/')?;
        whole["components"][section][name] = component(document, &key)?.clone();
    }
    Some(whole)
}

/// The components that the operations use, the `kept` ones, and what those use.
pub fn in_use(document: &Json, kept: &BTreeSet<Key>) -> BTreeSet<Key> {
    let roots = kept.iter().filter_map(|key| component(document, key));
    let mut seen = kept
        | &reachable(document, roots.chain([&document["paths"], &document["webhooks"]]).collect());
    let holders = tree::operations(document).map(|(_, _, it)| it).chain([document]);
    let ways = holders.flat_map(|holder| tree::items(&holder["security"]));
    let schemes: BTreeSet<_> = ways.flat_map(entries).map(|(name, _)| name).collect();
    seen.extend(schemes.into_iter().map(|name| format!("securitySchemes/{name}")));
    seen
}

/// `keys`, and the components that use one of them, however indirectly.
pub fn with_users(document: &Json, mut keys: Vec<Key>) -> BTreeSet<Key> {
    let mut users: BTreeMap<&str, Vec<Key>> = BTreeMap::new();
    for (user, node) in components(document) {
        each(node, &mut |it| {
            users.entry(key(it).unwrap_or_default()).or_default().push(user.clone())
        });
    }
    let mut all = BTreeSet::new();
    while let Some(key) = keys.pop() {
        keys.extend(users.remove(key.as_str()).unwrap_or_default());
        all.insert(key);
    }
    all
}

/// The components that differ between two documents, in themselves or in what they refer to.
pub struct Changed(BTreeSet<Key>);

impl Changed {
    pub fn between(old: &Json, new: &Json) -> Changed {
        let differing = components(new).filter(|(key, it)| component(old, key) != Some(it));
        let gone = components(old).map(|it| it.0).filter(|key| component(new, key).is_none());
        // A reference to anything but a component has the empty key, and may lead to a change.
        Changed(with_users(new, differing.map(|it| it.0).chain(gone).chain([Key::new()]).collect()))
    }

    pub fn is_reached_from(&self, node: &Json) -> bool {
        let mut is_found = false;
        each(node, &mut |it| is_found |= self.0.contains(key(it).unwrap_or_default()));
        is_found
    }
}

pub fn retain(document: &mut Json, wanted: &BTreeSet<Key>) {
    let Some(Json::Object(sections)) = document.get_mut("components") else { return };
    for (section, all) in sections.iter_mut().filter(|(name, _)| is_section(name)) {
        if let Json::Object(all) = all {
            all.retain(|name, _| wanted.contains(&format!("{section}/{name}")));
        }
    }
}

/// Gives components new names, wherever they are defined or used.
pub fn rename(document: &mut Json, new_names: &BTreeMap<Key, String>) {
    if new_names.is_empty() {
        return;
    }
    redirect(document, new_names);
    for (key, new_name) in new_names {
        let Some((section, name)) = key.split_once('/') else { continue };
        let move_entry = |holder: &mut Json| {
            if let Some(value) = tree::remove(holder, name) {
                holder[new_name] = value;
            }
        };
        move_entry(&mut document["components"][section]);
        if section == "securitySchemes" {
            let operations = tree::operations_mut(document);
            operations
                .flat_map(|(_, _, it)| tree::children_mut(it, "security"))
                .for_each(move_entry);
        }
    }
}

fn redirect(node: &mut Json, new_names: &BTreeMap<Key, String>) {
    match node {
        Json::Array(items) => items.iter_mut().for_each(|item| redirect(item, new_names)),
        Json::Object(map) => map.values_mut().for_each(|value| redirect(value, new_names)),
        Json::String(text) => {
            if let Some((old, new_name)) = key(text).and_then(|key| new_names.get_key_value(key)) {
                let start = PREFIX.len() + old.find('/').map_or(0, |slash| slash + 1);
                text.replace_range(start..PREFIX.len() + old.len(), new_name);
            }
        }
        _ => {}
    }
}

/// The first reference of the paths and components that passes a test.
pub fn find(document: &Json, test: impl Fn(&str) -> bool) -> Option<&str> {
    let mut first = None;
    for part in ["paths", "components"] {
        each(&document[part], &mut |it| first = first.or_else(|| test(it).then_some(it)));
    }
    first
}

/// The first reference that leads nowhere in this document.
pub fn dangling(document: &Json) -> Option<&str> {
    // A discriminator may map to a bare schema name.
    let is_bare_name = |it: &str| document["components"]["schemas"].get(it).is_some();
    find(document, |it| Document(document).resolve(it).is_none() && !is_bare_name(it))
}
