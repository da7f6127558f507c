//! Simplifies a union of schemas.

use itertools::Itertools;
use serde_json::Value as Json;

use super::{Kind, ObjectShape, Schema};

/// More cases than this are not compared with each other.
const MAX_COMPARED: usize = 64;

impl Schema {
    pub fn any_of(cases: Vec<Schema>) -> Schema {
        union(cases, |_, _| false)
    }

    /// As [`any_of`](Self::any_of), but lists become one list, and objects of like keys one object.
    pub fn merged(cases: Vec<Schema>) -> Schema {
        union(cases, are_alike)
    }
}

type Merges = fn(&Schema, &Schema) -> bool;

fn union(mut cases: Vec<Schema>, merges: Merges) -> Schema {
    cases.retain(|case| case.kind != Kind::Never);
    if let [only] = &mut cases[..] {
        return std::mem::take(only);
    }
    // By far the most usual union, which keeps its list.
    if let [first, second] = &mut cases[..] {
        if first.kind == Kind::Null {
            std::mem::swap(first, second);
        }
        let stays = !matches!(first.kind, Kind::AnyOf(_) | Kind::Open | Kind::Null | Kind::Enum(_));
        if stays && second.kind == Kind::Null {
            *second = Kind::Null.into();
            return Kind::AnyOf(cases).into();
        }
    }
    let mut flat = Vec::with_capacity(cases.len());
    for case in cases {
        match case.kind {
            Kind::AnyOf(inner) if case.default.is_none() => flat.extend(inner),
            _ => flat.push(case),
        }
    }
    if flat.len() <= 1 {
        return flat.pop().unwrap_or_else(|| Kind::Never.into());
    }
    let (mut kept, mut constants, mut is_nullable) = (Vec::<Schema>::new(), Vec::new(), false);
    for case in flat {
        match case.kind {
            Kind::Open => return Schema::default(),
            Kind::Null => is_nullable = true,
            Kind::Enum(values) if case.description.is_none() => constants.extend(values),
            _ if kept.len() > MAX_COMPARED => kept.push(case),
            _ => add(&mut kept, case, merges),
        }
    }
    add_constants(&mut kept, constants);
    kept.extend(is_nullable.then(|| Kind::Null.into()));
    if kept.len() == 1 { kept.remove(0) } else { Kind::AnyOf(kept).into() }
}

fn add(kept: &mut Vec<Schema>, case: Schema, merges: Merges) {
    if kept.iter().any(|it| it.kind == case.kind && it.coerced == case.coerced) {
        return;
    }
    let is_plain_string = |schema: &Schema| *schema == Schema::string();
    if matches!(case.kind, Kind::String(_)) && kept.iter().any(is_plain_string) {
        return;
    }
    if is_plain_string(&case) {
        kept.retain(|other| !matches!(other.kind, Kind::String(_)));
    }
    match kept.iter_mut().find(|other| merges(other, &case)) {
        Some(other) => merge(other, case),
        None => kept.push(case),
    }
}

fn are_alike(a: &Schema, b: &Schema) -> bool {
    let within = |a: &ObjectShape, b: &ObjectShape| {
        a.properties.iter().all(|mine| b.properties.iter().any(|theirs| theirs.name == mine.name))
    };
    match (&a.kind, &b.kind) {
        (Kind::Array(a), Kind::Array(b)) => a.prefix.is_empty() && b.prefix.is_empty(),
        (Kind::Object(a), Kind::Object(b)) if a.entity.is_some() || b.entity.is_some() => {
            a.entity.map(|it| it.component) == b.entity.map(|it| it.component)
        }
        (Kind::Object(a), Kind::Object(b)) => {
            a.properties.len().max(b.properties.len()) <= 4 * MAX_COMPARED
                && (within(a, b) || within(b, a))
                // A key that only one lists may be among the other's unlisted ones.
                && (!a.has_unlisted || within(b, a))
                && (!b.has_unlisted || within(a, b))
        }
        _ => false,
    }
}

fn merge(into: &mut Schema, other: Schema) {
    let either = |mine: &mut Schema, theirs: Schema| {
        if *mine != theirs {
            *mine = Schema::merged(vec![std::mem::take(mine), theirs]);
        }
    };
    match (&mut into.kind, other.kind) {
        // An empty list has open items, and adds nothing to the other's.
        (Kind::Array(mine), Kind::Array(theirs)) if mine.max_items == Some(0) => *mine = theirs,
        (Kind::Array(_), Kind::Array(theirs)) if theirs.max_items == Some(0) => {}
        (Kind::Array(mine), Kind::Array(theirs)) => either(&mut mine.items, theirs.items),
        (Kind::Object(mine), Kind::Object(mut theirs)) => {
            for property in &mut mine.properties {
                match theirs.properties.iter().position(|other| other.name == property.name) {
                    Some(position) => {
                        let other = theirs.properties.remove(position);
                        property.required &= other.required;
                        either(&mut property.schema, other.schema);
                    }
                    None => property.required = false,
                }
            }
            theirs.properties.iter_mut().for_each(|property| property.required = false);
            mine.properties.extend(theirs.properties);
            mine.has_unlisted |= theirs.has_unlisted;
            either(&mut mine.additional, theirs.additional);
            either(&mut mine.keys, theirs.keys);
        }
        _ => {}
    }
}

/// Puts one enum for each JSON type first, unless that whole type is already a case.
fn add_constants(kept: &mut Vec<Schema>, constants: Vec<Json>) {
    let constants: Vec<_> = constants.into_iter().unique().collect();
    let wholes = [
        (Json::is_boolean as fn(&Json) -> bool, Kind::Boolean.into()),
        (Json::is_number, Schema::number()),
        (Json::is_string, Schema::string()),
    ];
    for (is_kind, whole) in wholes {
        let values: Vec<_> = constants.iter().filter(|value| is_kind(value)).cloned().collect();
        match values.len() {
            _ if values.is_empty() || kept.iter().any(|case| case.kind == whole.kind) => {}
            2 if whole.kind == Kind::Boolean => kept.insert(0, whole),
            _ => kept.insert(0, Kind::Enum(values).into()),
        }
    }
}

/// A list that the code leaves empty is marked so while unions are merged. What is left of the
/// marks must go, since a function that we did not follow may have filled the list.
pub fn reopen_empty_lists(schema: &mut Schema) {
    match &mut schema.kind {
        Kind::Array(shape) => shape.max_items = shape.max_items.filter(|most| *most > 0),
        Kind::AnyOf(cases) if cases.len() <= MAX_COMPARED => lend_items(cases),
        _ => {}
    }
    schema.children_mut().for_each(reopen_empty_lists);
}

/// An object's empty list takes the items that another case has under the same key.
fn lend_items(cases: &mut [Schema]) {
    let objects = cases.iter_mut().filter_map(|case| match &mut case.kind {
        Kind::Object(shape) => Some(&mut shape.properties),
        _ => None,
    });
    let lists = objects.flatten().filter(|it| matches!(it.schema.kind, Kind::Array(_)));
    let (empty, filled): (Vec<_>, Vec<_>) =
        lists.partition(|it| matches!(&it.schema.kind, Kind::Array(it) if it.max_items == Some(0)));
    for list in empty {
        if let Some(other) = filled.iter().find(|it| it.name == list.name) {
            merge(&mut list.schema, other.schema.clone());
        }
    }
}
