//! Inlines the named types for which client generators would make an empty class.

use rayon::prelude::*;

use crate::api::{Api, Kind, Schema};

/// So many aliases may lead to each other. One that holds itself keeps its name.
const MAX_CHAIN: usize = 4;

pub fn inline(api: &mut Api) {
    for _ in 0..MAX_CHAIN {
        let aliases: Vec<_> = api
            .components
            .iter_mut()
            .map(|it| is_alias(&mut it.schema).then(|| it.schema.clone()))
            .collect();
        if api.par_schemas_mut().filter_map(|it| replace(it, &aliases).then_some(())).count() == 0 {
            return;
        }
    }
}

/// A scalar, or a union of scalars and lists of them.
fn is_alias(schema: &mut Schema) -> bool {
    let cases = if let Kind::AnyOf(cases) = &schema.kind {
        &cases[..]
    } else {
        std::slice::from_ref(schema)
    };
    let is_enum = cases.iter().all(|it| matches!(it.kind, Kind::Enum(_) | Kind::Null));
    !is_enum && !schema.is_open() && is_plain(schema)
}

fn is_plain(schema: &mut Schema) -> bool {
    !matches!(schema.kind, Kind::Ref(_) | Kind::Object(_)) && schema.children_mut().all(is_plain)
}

fn replace(schema: &mut Schema, aliases: &[Option<Schema>]) -> bool {
    if let Kind::Ref(id) = schema.kind
        && let Some(alias) = &aliases[id.0]
    {
        schema.kind = alias.kind.clone();
        schema.coerced |= alias.coerced;
        schema.description = schema.description.take().or_else(|| alias.description.clone());
        schema.default = schema.default.take().or_else(|| alias.default.clone());
        return true;
    }
    let changed = schema.children_mut().fold(false, |any, it| replace(it, aliases) | any);
    if let (true, Kind::AnyOf(cases)) = (changed, &mut schema.kind) {
        schema.kind = Schema::any_of(std::mem::take(cases)).kind;
    }
    changed
}
