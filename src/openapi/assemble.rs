//! Puts the model's operations and a base's into one OpenAPI 3.1 document.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use serde_json::{Value as Json, json};
use utoipa::openapi::{InfoBuilder, Server, Tag};

use super::base::Base;
use super::components::{Components, Reserved};
use super::operation::Writer;
use super::security::Schemes;
use super::shared_parts::{self, SharedPart};
use super::{Stamp, aliases, naming, query};
use crate::api::{Api, Operation, Origin};
use crate::document::tree::{self, METHODS, object};
use crate::document::{paths, references};

/// What a document says of itself.
#[derive(Debug)]
pub struct About {
    pub title: String,
    pub version: String,
    pub description: Option<String>,
    pub servers: Vec<String>,
    pub stamp: Stamp,
}

/// What stands in for core, where its operations are left unwritten.
#[derive(Clone, Copy)]
pub(super) struct Omission<'a> {
    pub shared: &'a [SharedPart],
    /// The sorted ids of those that no other operation needs.
    pub components: &'a [usize],
}

/// It leaves the model as the document spells it.
pub fn assemble(api: &mut Api, base: Option<Base>, about: &About) -> Json {
    let (base, reserved) = base.map(|it| (it.document, it.reserved)).unzip();
    let components = spell(api, &reserved.unwrap_or_default());
    write(api, &components, base, about, None).0
}

/// Gives the model the parameters and components that the document has.
pub(super) fn spell(api: &mut Api, reserved: &Reserved) -> Components {
    aliases::inline(api);
    api.operations.par_iter_mut().for_each(|operation| {
        operation
            .query
            .iter_mut()
            .for_each(|it| query::flatten(it, &operation.path, &api.components));
        operation.headers.iter_mut().for_each(query::make_texts);
    });
    Components::gather(api, reserved)
}

pub(super) fn write(
    api: &Api,
    components: &Components,
    base: Option<Json>,
    about: &About,
    omission: Option<Omission>,
) -> (Json, Vec<SharedPart>) {
    let has_base = base.is_some();
    let mut rest = base.unwrap_or_else(|| json!({}));
    let from_base: BTreeSet<_> = references::components(&rest).map(|(key, _)| key).collect();
    let mut paths = tree::remove(&mut rest, "paths").unwrap_or_else(|| json!({}));
    let references = &components.references();
    let schemes = Schemes::define(api, &mut rest["components"]);
    let writer = Writer { api, references, schemes: &schemes };
    let spellings = spellings(&paths, api);
    let write = |it: &Operation| {
        let path = spellings[&paths::pattern(&it.path)].as_str();
        let operation = match omission.is_some() && it.origin == Origin::Core {
            true => object([("tags", vec![naming::tag(path)].into()), ("responses", Json::Null)]),
            false => writer.operation(it, path),
        };
        (path, it.method.name().to_ascii_lowercase(), operation)
    };
    let mut written: Vec<_> = api.operations.par_iter().map(write).collect();
    let mut operations: Vec<_> = written.iter_mut().map(|(.., it)| it).collect();
    let (others, omitted) = omission.map(|it| (it.shared, it.components)).unwrap_or_default();
    let shared = shared_parts::share(&mut operations, others, &mut rest["components"]);
    for (path, method, mut operation) in written {
        // Generated clients keep their names when a project overrides a route of the base.
        if let Some(id) = tree::remove(&mut paths[path][&method], "operationId") {
            operation["operationId"] = id;
        }
        paths[path][method] = operation;
    }
    components.write(api, references, omitted, &mut rest["components"]);

    let info = InfoBuilder::new().title(&about.title).version(&about.version);
    let mut document = object([
        ("openapi", "3.1.0".into()),
        (Stamp::KEY, json!(about.stamp)),
        ("info", json!(info.description(about.description.as_ref()).build())),
        ("servers", json!(about.servers.iter().map(Server::new).collect::<Vec<_>>())),
        ("tags", tree::remove(&mut rest, "tags").unwrap_or_default()),
        ("paths", paths),
    ]);
    for (key, value) in rest.as_object_mut().into_iter().flatten() {
        if document.get(key).is_none() && !value.is_null() {
            document[key] = value.take();
        }
    }
    if has_base {
        // A type that is left to the base may have been the only user of others.
        let mut wanted = references::in_use(&document, &from_base);
        wanted.extend(schemes.names().map(|name| format!("securitySchemes/{name}")));
        references::retain(&mut document, &wanted);
    }
    define_tags(&mut document);
    sort(&mut document);
    (document, shared)
}

/// The one way to write each pattern: the base's, else core's, else the first.
fn spellings(paths: &Json, api: &Api) -> HashMap<String, String> {
    let (core, others): (Vec<_>, Vec<_>) =
        api.operations.iter().partition(|it| it.origin == Origin::Core);
    let ours = core.into_iter().chain(others).map(|operation| &operation.path);
    let mut spellings = HashMap::new();
    for path in tree::entries(paths).map(|(path, _)| path).chain(ours) {
        spellings.entry(paths::pattern(path)).or_insert_with(|| path.clone());
    }
    spellings
}

/// One definition for each tag, by name.
fn define_tags(document: &mut Json) {
    let mut tags: BTreeMap<&str, Json> = BTreeMap::new();
    for tag in tree::items(&document["tags"]) {
        let known =
            tags.entry(tag["name"].as_str().unwrap_or_default()).or_insert_with(|| tag.clone());
        if let (Some(first), Some(second)) =
            (known["description"].as_str(), tag["description"].as_str())
            && first != second
        {
            known["description"] = format!("{first}\n\n{second}").into();
        }
    }
    let used = tree::operations(document).flat_map(|(_, _, it)| tree::items(&it["tags"]));
    for name in used.filter_map(Json::as_str) {
        tags.entry(name).or_insert_with(|| json!(Tag::new(name)));
    }
    document["tags"] = tags.into_values().collect();
}

fn sort(document: &mut Json) {
    let sort_keys =
        |map: &mut Json| map.as_object_mut().into_iter().for_each(tree::Object::sort_keys);
    sort_keys(&mut document["paths"]);
    document.get_mut("components").into_iter().for_each(sort_keys);
    tree::children_mut(document, "components").for_each(sort_keys);
    let rank = |key: &String| METHODS.iter().position(|method| method == key);
    for item in tree::children_mut(document, "paths").filter_map(Json::as_object_mut) {
        if !item.keys().is_sorted_by_key(rank) {
            let mut entries: Vec<_> = std::mem::take(item).into_iter().collect();
            entries.sort_by_key(|(key, _)| rank(key));
            item.extend(entries);
        }
    }
}
