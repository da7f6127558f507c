//! Fingerprints shapes, so that equal ones can be found.

use std::hash::Hash;

use crate::api::{Kind, Schema};
use crate::digest::{Digest, Hasher};

/// The same for schemas that differ only in what they say of themselves at the top.
pub fn fingerprint(schema: &Schema, names: &[String]) -> u64 {
    Digest::fed(|hasher| add_kind(&schema.kind, names, hasher)).0[0]
}

fn add(schema: &Schema, names: &[String], hasher: &mut Hasher) {
    let Schema { kind, description, default, examples, deprecated, coerced } = schema;
    (description, default, examples, deprecated, coerced).hash(hasher);
    add_kind(kind, names, hasher);
}

fn add_kind(kind: &Kind, names: &[String], hasher: &mut Hasher) {
    std::mem::discriminant(kind).hash(hasher);
    match kind {
        Kind::Open | Kind::Never | Kind::Null | Kind::Boolean | Kind::Binary => {}
        Kind::Number(rules) => rules.hash(hasher),
        Kind::String(rules) => rules.hash(hasher),
        Kind::Enum(values) => values.hash(hasher),
        Kind::Ref(id) => names[id.0].hash(hasher),
        Kind::Array(shape) => {
            (shape.prefix.len(), shape.min_items, shape.max_items).hash(hasher);
            shape.prefix.iter().chain([&shape.items]).for_each(|it| add(it, names, hasher));
        }
        Kind::Object(shape) => {
            shape.properties.len().hash(hasher);
            for field in &shape.properties {
                (&field.name, field.required).hash(hasher);
                add(&field.schema, names, hasher);
            }
            [&shape.additional, &shape.keys].into_iter().for_each(|it| add(it, names, hasher));
        }
        Kind::AnyOf(members) | Kind::OneOf(members) | Kind::AllOf(members) => {
            members.len().hash(hasher);
            members.iter().for_each(|it| add(it, names, hasher));
        }
        Kind::Tagged(union) => {
            union
                .cases
                .iter()
                .for_each(|(value, id)| (&union.tag, value, &names[id.0]).hash(hasher));
        }
    }
}
