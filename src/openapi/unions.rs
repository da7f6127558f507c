//! Writes unions of objects in a form for which a generated client can represent each member.
//!
//! openapi-generator turns an `anyOf` into one class, which requires the fields of all its members.

use itertools::Itertools;
use rayon::prelude::*;

use super::naming::folded;
use crate::api::{Api, Component, Kind, ObjectShape, Property, Schema};

/// How deep the fields of several objects are joined. Below that, they are open.
const MAX_DEPTH: usize = 3;
/// More cases are not compared with each other.
const MAX_CASES: usize = 64;

/// A union whose cases exclude each other becomes a `OneOf`. In a reply, the objects of any other
/// become one, which requires what all of them do. `is_requested` tells the components of requests.
pub fn spell(api: &mut Api, members: &[usize], is_requested: impl Fn(usize) -> bool) {
    for &id in members {
        if has_union(&mut api.components[id].schema) {
            let mut schema = api.components[id].schema.clone();
            respell(&mut schema, &api.components, (!is_requested(id)).then_some(MAX_DEPTH));
            api.components[id].schema = schema;
        }
    }
    api.operations.par_iter_mut().for_each(|operation| {
        operation.body.iter_mut().for_each(|it| respell(&mut it.schema, &api.components, None));
        let replies = operation.responses.values_mut().flat_map(|it| it.content.values_mut());
        replies.for_each(|it| respell(it, &api.components, Some(MAX_DEPTH)));
    });
}

pub fn has_union(schema: &mut Schema) -> bool {
    matches!(&schema.kind, Kind::AnyOf(cases) if cases.iter().filter(|it| it.kind != Kind::Null).count() > 1)
        || schema.children_mut().any(has_union)
}

/// With a `depth`, objects may be joined.
fn respell(schema: &mut Schema, components: &[Component], depth: Option<usize>) {
    if let Kind::AnyOf(cases) = &mut schema.kind {
        let has_fields =
            |it: &Schema| object_of(it, components).is_some_and(|it| !it.properties.is_empty());
        let exclude = |cases: &[Schema]| {
            cases.iter().array_combinations().all(|[a, b]| exclude_each_other(a, b, components))
        };
        let count = cases.iter().filter(|it| it.kind != Kind::Null).count();
        if (2..=MAX_CASES).contains(&count) && cases.iter().any(has_fields) {
            if let Some(depth) = depth.filter(|_| !exclude(cases)) {
                *cases = with_objects_joined(std::mem::take(cases), components, depth);
            }
            match &mut cases[..] {
                [only] => schema.kind = std::mem::take(&mut only.kind),
                [_, Schema { kind: Kind::Null, .. }] => {}
                several if exclude(several) => schema.kind = Kind::OneOf(std::mem::take(cases)),
                _ => {}
            }
            let depth = depth.map(|it| it.saturating_sub(1));
            return schema.children_mut().for_each(|it| respell(it, components, depth));
        }
    }
    schema.children_mut().for_each(|it| respell(it, components, depth));
}

/// What a schema is behind its name, and without what a refinement adds.
fn base<'s>(schema: &'s Schema, components: &'s [Component]) -> &'s Kind {
    match &schema.kind {
        Kind::Ref(id) => &components[id.0].schema.kind,
        Kind::AllOf(parts) if let Some(first) = parts.first() => base(first, components),
        other => other,
    }
}

pub fn object_of<'s>(schema: &'s Schema, components: &'s [Component]) -> Option<&'s ObjectShape> {
    if let Kind::Object(shape) = base(schema, components) { Some(shape) } else { None }
}

fn json_type(kind: &Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Null => "null",
        Kind::Boolean => "boolean",
        Kind::Number(_) => "number",
        Kind::String(_) | Kind::Binary => "string",
        Kind::Array(_) => "array",
        Kind::Object(_) | Kind::Tagged(_) => "object",
        Kind::Enum(values) => {
            values.iter().map(crate::document::tree::type_of).all_equal_value().ok()?
        }
        _ => return None,
    })
}

fn exclude_each_other(a: &Schema, b: &Schema, components: &[Component]) -> bool {
    let refuses = |strict: &ObjectShape, other: &ObjectShape| {
        let lacks = |wanted: &Property| strict.properties.iter().all(|it| it.name != wanted.name);
        strict.additional.kind == Kind::Never
            && other.properties.iter().any(|it| it.required && lacks(it))
    };
    match (base(a, components), base(b, components)) {
        (Kind::Object(a), Kind::Object(b)) => refuses(a, b) || refuses(b, a),
        (a, b) => json_type(a).zip(json_type(b)).is_some_and(|(a, b)| a != b),
    }
}

fn with_objects_joined(cases: Vec<Schema>, components: &[Component], depth: usize) -> Vec<Schema> {
    let objects = cases.iter().filter_map(|it| object_of(it, components)).collect_vec();
    if objects.len() < 2 {
        return cases;
    }
    // Generators cannot tell `Product` from `product`.
    let names = objects
        .iter()
        .flat_map(|it| &it.properties)
        .map(|it| &it.name)
        .sorted_by_key(|it| it.starts_with(char::is_uppercase))
        .unique_by(|it| folded(it))
        .filter(|_| depth > 0);
    let field = |name: &String| {
        let found =
            objects.iter().map(|it| it.properties.iter().find(|it| it.name == *name)).collect_vec();
        // One that does not list the field may still hold it, among its other keys.
        let unlisted = objects
            .iter()
            .zip(&found)
            .filter(|(it, found)| found.is_none() && (it.has_unlisted || !it.additional.is_open()));
        let schemas = found
            .iter()
            .flatten()
            .map(|it| &it.schema)
            .chain(unlisted.map(|(it, _)| &it.additional));
        let required = found.iter().all(|it| it.is_some_and(|it| it.required));
        Property {
            name: name.clone(),
            required,
            schema: Schema::merged(schemas.cloned().collect()),
        }
    };
    let joined = Schema::object(names.map(field).collect());
    std::iter::once(joined)
        .chain(cases.into_iter().filter(|it| object_of(it, components).is_none()))
        .collect()
}
