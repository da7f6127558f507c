//! Merges base documents, and renames the things that share a name but differ in meaning.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use heck::ToUpperCamelCase;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::{Base, prepare};
use crate::document::paths;
use crate::document::references::{self, Key};
use crate::document::tree::{self, children_mut, entries, items};
use crate::openapi::components::Reserved;
use crate::openapi::{naming, security};

struct Labelled {
    /// Its main audience, such as `Admin`.
    label: String,
    document: Json,
}

pub fn all(documents: Vec<Json>) -> Base {
    let mut parts: Vec<_> = documents.into_par_iter().map(Labelled::new).collect();
    parts.sort_by(|a, b| a.label.cmp(&b.label));
    let mut contested = BTreeSet::new();
    let joined = parts.into_iter().reduce(|first, second| first.join(second, &mut contested));
    let mut document = joined.map_or_else(|| json!({}), |part| part.document);
    make_ids_unique(&mut document);

    let names = || entries(&document["components"]["schemas"]).map(|(name, _)| name.clone());
    let shared = names().filter(|name| !contested.contains(&format!("schemas/{name}")));
    Base { reserved: Reserved { taken: names().collect(), shared: shared.collect() }, document }
}

impl Labelled {
    fn new(mut document: Json) -> Labelled {
        prepare::prepare(&mut document);
        let audiences = entries(&document["paths"]).counts_by(|(path, _)| paths::audience(path));
        let main = audiences.into_iter().max_by_key(|&(name, count)| (count, name));
        let label = main.map(|(name, _)| name.to_upper_camel_case()).unwrap_or_default();
        Labelled { label: label.replace(|c: char| !c.is_ascii_alphanumeric(), ""), document }
    }

    fn join(mut self, mut other: Labelled, contested: &mut BTreeSet<Key>) -> Labelled {
        let clashes = clashes(&self.document, &other.document);
        // `StoreCart` stays the store's, though the admin document came first.
        let (theirs, ours): (Vec<_>, Vec<_>) =
            clashes.iter().partition(|key| key.contains(&format!("/{}", other.label)));
        let (new_ours, new_theirs) =
            (self.new_names(&theirs, &other), other.new_names(&ours, &self));
        references::rename(&mut self.document, &new_ours);
        references::rename(&mut other.document, &new_theirs);
        contested.extend(clashes);

        let mut spellings: HashMap<_, _> = entries(&self.document["paths"])
            .map(|(path, _)| (paths::pattern(path), path.clone()))
            .collect();
        for (path, mut item) in into_entries(tree::remove(&mut other.document, "paths")) {
            let spelling = spellings.entry(paths::pattern(&path)).or_insert_with(|| path.clone());
            respell(&mut item, &path, spelling);
            absorb(&mut self.document["paths"][spelling.as_str()], item, 2);
        }
        for (section, all) in into_entries(tree::remove(&mut other.document, "components")) {
            absorb(&mut self.document["components"][section], all, 1);
        }
        absorb(&mut self.document, other.document, 1);
        self
    }

    fn new_names(&self, keys: &[&Key], other: &Labelled) -> BTreeMap<Key, String> {
        let new_name = |key: &Key| {
            let is_free = |key: &Key| {
                [self, other].iter().all(|it| references::component(&it.document, key).is_none())
            };
            let numbers = std::iter::once(String::new()).chain((2..).map(|it: u32| it.to_string()));
            let free =
                numbers.map(|number| format!("{key}_{}{number}", self.label)).find(is_free)?;
            Some((key.clone(), free.split_once('/')?.1.to_owned()))
        };
        keys.iter().filter_map(|key| new_name(key)).collect()
    }
}

fn into_entries(object: Option<Json>) -> tree::Object {
    if let Some(Json::Object(map)) = object { map } else { tree::Object::new() }
}

/// The components that both define differently, or alike but in terms of such a one.
fn clashes(first: &Json, second: &Json) -> BTreeSet<Key> {
    let differs = |(key, theirs): &(Key, &Json)| match references::component(first, key) {
        Some(ours) if key.starts_with("securitySchemes/") => {
            security::meaning(ours) != security::meaning(theirs)
        }
        Some(ours) => ours != *theirs,
        None => false,
    };
    let different = references::components(second).filter(differs).map(|(key, _)| key);
    let mut clashes = references::with_users(second, different.collect());
    clashes.retain(|key| references::component(first, key).is_some());
    clashes
}

/// Adds what `target` lacks, down to `depth` levels of objects. Two documents describe
/// `/auth/session`, each for its own kind of user, so lists, prose and schemas are joined.
fn absorb(target: &mut Json, addition: Json, depth: usize) {
    let (Json::Object(kept), Json::Object(_)) = (&mut *target, &addition) else {
        if target.is_null() {
            *target = addition;
        }
        return;
    };
    for (key, value) in into_entries(Some(addition)) {
        match (key.as_str(), kept.entry(&key).or_insert(Json::Null), value) {
            (_, slot @ Json::Null, value) => *slot = value,
            ("description", Json::String(text), Json::String(more)) if *text != more => {
                *text = format!("{text}\n\n{more}");
            }
            ("tags" | "security" | "x-codeSamples", Json::Array(list), more) => {
                tree::add_new(list, items(&more))
            }
            ("schema", slot, value) if *slot != value => *slot = json!({ "anyOf": [slot, value] }),
            // Down through status, content and media type to the schema.
            ("responses", slot, value) => absorb(slot, value, 4),
            ("requestBody", slot, value) => absorb(slot, value, 3),
            (_, slot, value) if slot.get("$ref").or(value.get("$ref")).is_some() => {}
            (_, slot, value) if depth > 1 => absorb(slot, value, depth - 1),
            _ => {}
        }
    }
}

/// Renames the path parameters of an item that moves to another spelling of its pattern.
fn respell(item: &mut Json, from: &str, to: &str) {
    let names = |path| str::split(path, '/').filter_map(paths::parameter_name);
    let new_names: HashMap<_, _> = names(from).zip(names(to)).collect();
    let operations = item.as_object_mut().into_iter().flat_map(|item| item.values_mut());
    let parameters = operations.flat_map(|operation| children_mut(operation, "parameters"));
    for parameter in parameters.filter(|it| it["in"] == "path") {
        if let Some(name) = parameter["name"].as_str().and_then(|name| new_names.get(name)) {
            parameter["name"] = (*name).into();
        }
    }
}

/// `GetProducts` of both documents becomes `AdminGetProducts` and `StoreGetProducts`.
fn make_ids_unique(document: &mut Json) {
    let id_of = |operation: &Json| operation["operationId"].as_str().unwrap_or_default().to_owned();
    let mut rename_duplicates = |new_id: fn(&str, &str, &str) -> String| {
        let uses = tree::operations(document).counts_by(|(_, _, operation)| id_of(operation));
        for (path, method, it) in tree::operations_mut(document).filter(|it| uses[&id_of(it.2)] > 1)
        {
            it["operationId"] = new_id(path, method, &id_of(it)).into();
        }
    };
    rename_duplicates(|path, _, id| paths::audience(path).to_upper_camel_case() + id);
    rename_duplicates(|path, method, _| naming::operation_id(method, path));
}
