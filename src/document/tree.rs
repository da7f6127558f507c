//! Walks a document that is held as plain JSON.

use serde_json::{Map, Value as Json};

pub type Object = Map<String, Json>;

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

/// What `value[key]` is. Most objects are small, and are searched faster than a key is hashed.
#[inline]
pub fn at<'a>(value: &'a Json, key: &str) -> &'a Json {
    static NULL: Json = Json::Null;
    get(value, key).unwrap_or(&NULL)
}

/// What `value.get(key)` is, in the same way.
#[inline]
pub fn get<'a>(value: &'a Json, key: &str) -> Option<&'a Json> {
    find(value.as_object()?, key)
}

#[inline]
pub fn find<'a>(object: &'a Object, key: &str) -> Option<&'a Json> {
    const SMALL: usize = 16;
    if object.len() > SMALL {
        return object.get(key);
    }
    object.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
}

/// The items of an array; none for any other value.
pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The items of an array, or any other value alone.
pub fn one_or_many(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A string as it is, and any other value as JSON.
pub fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn type_of(value: &Json) -> &'static str {
    match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(_) => "number",
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    }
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

/// Appends those of `more` that `list` lacks.
pub fn add_new(list: &mut Vec<Json>, more: &[Json]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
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
