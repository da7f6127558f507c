//! Ways through a document that is held as plain JSON.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value as Json};

pub type Object = Map<String, Json>;

/// What a reference to a named schema opens with.
pub const SCHEMAS: &str = "#/components/schemas/";

/// The keys of a path item that hold operations, in the order in which they are written.
pub const METHODS: [&str; 8] =
    ["get", "post", "put", "patch", "delete", "options", "head", "trace"];

/// An object of these entries. Unlike `json!`, it moves its values and does not copy them.
pub fn object<const N: usize>(entries: [(&str, Json); N]) -> Json {
    Json::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// The entries of an object; none for any other value.
pub fn entries(value: &Json) -> impl Iterator<Item = (&String, &Json)> {
    value.as_object().into_iter().flatten()
}

/// The items of an array; none for any other value.
pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The values of the object, or the items of the array, under `key`.
pub fn children_mut<'a>(
    parent: &'a mut Json,
    key: &str,
) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    let (map, list) = match parent.get_mut(key) {
        Some(Json::Object(map)) => (Some(map.values_mut()), None),
        Some(Json::Array(list)) => (None, Some(list.iter_mut())),
        _ => (None, None),
    };
    map.into_iter().flatten().chain(list.into_iter().flatten())
}

/// Removes a key, and keeps the order of the others.
pub fn remove(parent: &mut Json, key: &str) -> Option<Json> {
    parent.as_object_mut()?.shift_remove(key)
}

/// Every operation, as its path, its method in lower case, and itself.
pub fn operations(document: &Json) -> impl Iterator<Item = (&str, &str, &Json)> {
    entries(&document["paths"]).flat_map(|(path, item)| {
        let methods = entries(item).filter(|(key, _)| METHODS.contains(&key.as_str()));
        methods.map(move |(method, operation)| (path.as_str(), method.as_str(), operation))
    })
}

pub fn operations_mut(document: &mut Json) -> impl Iterator<Item = (&str, &str, &mut Json)> {
    let paths = document.get_mut("paths").and_then(Json::as_object_mut).into_iter().flatten();
    paths.flat_map(|(path, item)| {
        let all = item.as_object_mut().into_iter().flatten();
        all.filter(|(key, value)| METHODS.contains(&key.as_str()) && value.is_object())
            .map(move |(method, operation)| (path.as_str(), method.as_str(), operation))
    })
}

/// What a local `$ref` points to.
pub fn resolve<'a>(document: &'a Json, reference: &str) -> Option<&'a Json> {
    // Nearly every reference is such a one, and a general pointer allocates for each step.
    if let Some(name) = reference.strip_prefix(SCHEMAS).filter(|it| !it.contains(['/', '~', '%'])) {
        return document["components"]["schemas"].get(name);
    }
    document.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy())
}

/// The node behind a chain of `$ref`s.
pub fn follow<'a>(document: &'a Json, node: &'a Json) -> &'a Json {
    const LONGEST_CHAIN: usize = 32;
    let next = |node: &&'a Json| resolve(document, node.get("$ref")?.as_str()?);
    std::iter::successors(Some(node), next).take(LONGEST_CHAIN).last().unwrap_or(node)
}

/// A path without its parameters' names. Paths of one pattern are one route to the server.
pub fn pattern(path: &str) -> String {
    let segments =
        path.split('/').map(|part| if parameter_name(part).is_some() { "{}" } else { part });
    segments.collect::<Vec<_>>().join("/")
}

pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The name in a path segment such as `{id}`.
pub fn parameter_name(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

/// The parameter that a segment starts with, and what follows it, as in `{id}.pdf`.
pub fn leading_parameter(segment: &str) -> Option<(&str, &str)> {
    segment.strip_prefix('{')?.split_once('}')
}

/// The first segment of a path, such as `admin` or `store`.
pub fn audience(path: &str) -> &str {
    path.split('/').nth(1).unwrap_or_default()
}

/// Whether `path` is a case of `route`, whose parameters stand for any segment.
pub fn covers(route: &str, path: &str) -> bool {
    let fits = |(ours, theirs): (&str, &str)| ours == theirs || parameter_name(ours).is_some();
    route.split('/').count() == path.split('/').count()
        && route.split('/').zip(path.split('/')).all(fits)
}
