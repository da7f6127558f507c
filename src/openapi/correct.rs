//! Corrects a published operation by what Medusa's package does, and keeps its prose and examples.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::api::Evidence;
use crate::document::tree::{self, children_mut, entries};
use crate::document::{Document, evidence};

/// How far below a request's root the published prose is looked for.
const MAX_DEPTH: usize = 8;

pub fn security(published: &mut Json, derived: &Json) {
    for key in ["security", "x-actors", "x-feature-flag", "x-writes"] {
        if let Some(value) = derived.get(key) {
            published[key] = value.clone();
        }
    }
    // Medusa's own flag would contradict `security` where that was wrong.
    tree::remove(published, "x-authenticated");
}

/// `base` holds the components that `published` refers to.
pub fn operation(published: &mut Json, mut derived: Json, base: Document) {
    security(published, &derived);
    if let Some(mut body) = tree::remove(&mut derived, "requestBody") {
        let earlier = base.follow(&published["requestBody"]);
        if earlier.is_null() || evidence(&body) == Evidence::Enforced {
            copy_prose(&[earlier], &mut body);
            for (media_type, media) in body["content"].as_object_mut().into_iter().flatten() {
                copy_prose_and_schemas(&earlier["content"][media_type], media, base);
            }
            published["requestBody"] = body;
        }
    }
    parameters(published, &mut derived, base);
    for (status, reply) in entries(&derived["responses"]) {
        // The published success stands, or a route would get two: ours may be a guess at 200.
        let is_news = status.starts_with('4') && published["responses"].get(status).is_none();
        if is_news {
            published["responses"][status] = reply.clone();
        }
    }
}

fn parameters(published: &mut Json, derived: &mut Json, base: Document) {
    let identity = |parameter: &Json| {
        let parameter = base.follow(parameter);
        let name = parameter["name"].as_str().unwrap_or_default();
        (parameter["in"].clone(), name.trim_end_matches("[]").to_owned())
    };
    let is_strict = derived["x-strict-query"] == true;
    let earlier = children_mut(published, "parameters").map(|it| (identity(it), it.take()));
    let mut earlier: Vec<_> = earlier.collect();
    let mut merged = Vec::new();
    for parameter in children_mut(derived, "parameters") {
        let wanted = identity(parameter);
        let same = earlier.iter().position(|(it, _)| *it == wanted).map(|at| earlier.remove(at).1);
        merged.push(match same {
            Some(same) if evidence(parameter) != Evidence::Enforced => same,
            Some(same) => {
                copy_prose_and_schemas(base.follow(&same), parameter, base);
                parameter.take()
            }
            None => parameter.take(),
        });
    }
    earlier.retain(|((place, _), _)| !is_strict || place != "query");
    merged.extend(earlier.into_iter().map(|(_, parameter)| parameter));
    if is_strict {
        published["x-strict-query"] = true.into();
    }
    if !merged.is_empty() || published.get("parameters").is_some() {
        published["parameters"] = merged.into();
    }
}

/// Takes each kind of prose from the first of `sources` that has it.
fn copy_prose(sources: &[&Json], to: &mut Json) {
    let Json::Object(to) = to else { return };
    for key in ["description", "example", "examples", "externalDocs"] {
        let Some(published) = sources.iter().find_map(|source| source.get(key)) else { continue };
        let value = match (published, to.get(key)) {
            (Json::String(published), Some(Json::String(ours))) => joined(published, ours).into(),
            _ => published.clone(),
        };
        to.insert(key.into(), value);
    }
}

/// Our first paragraph says what the published text does. Later ones add facts, such as defaults.
fn joined(published: &str, ours: &str) -> String {
    let news = ours.split("\n\n").skip(1).filter(|paragraph| !published.contains(paragraph));
    std::iter::once(published).chain(news).join("\n\n")
}

fn copy_prose_and_schemas(from: &Json, to: &mut Json, base: Document) {
    copy_prose(&[from], to);
    if let Some(schema) = to.get_mut("schema") {
        describe(&[&from["schema"]], schema, base, 0);
    }
}

/// Gives each field of an enforced schema the prose of the published field at the same place.
fn describe(published: &[&Json], schema: &mut Json, base: Document, depth: usize) {
    if published.is_empty() || depth > MAX_DEPTH {
        return;
    }
    let parts = published.iter().flat_map(|it| base.parts(it)).collect_vec();
    copy_prose(&parts[..parts.len().min(2)], schema);
    describe_children(&parts, schema, base, depth);
}

fn describe_children(parts: &[&Json], schema: &mut Json, base: Document, depth: usize) {
    let properties = schema.get_mut("properties").and_then(Json::as_object_mut);
    for (name, field) in properties.into_iter().flatten() {
        let same: Vec<_> = parts.iter().filter_map(|part| part["properties"].get(name)).collect();
        describe(&same, field, base, depth + 1);
    }
    if let Some(item) = schema.get_mut("items") {
        let same: Vec<_> = parts.iter().filter_map(|part| part.get("items")).collect();
        describe(&same, item, base, depth + 1);
    }
    for key in ["anyOf", "allOf"] {
        children_mut(schema, key).for_each(|member| describe_children(parts, member, base, depth));
    }
}
