//! Keeps only the defaults and examples that a caller could really send.

use rayon::prelude::*;
use serde_json::Value as Json;

use super::{Api, Bound, Component, Kind, NumberRules, Operation, Schema, StringRules};

/// It ends a cycle of references that hold no field between them.
const MAX_DEPTH: usize = 100;

impl Api {
    pub(super) fn drop_refused_samples(&mut self) {
        for position in 0..self.components.len() {
            let mut schema = std::mem::take(&mut self.components[position].schema);
            drop_refused(&mut schema, &self.components);
            self.components[position].schema = schema;
        }
        let schemas = self.operations.par_iter_mut().flat_map_iter(Operation::schemas_mut);
        schemas.for_each(|it| drop_refused(it, &self.components));
    }
}

fn drop_refused(schema: &mut Schema, components: &[Component]) {
    let Schema { kind, default, examples, .. } = schema;
    default.take_if(|value| !admits(kind, value, components, MAX_DEPTH));
    examples.retain(|value| admits(kind, value, components, MAX_DEPTH));
    schema.children_mut().for_each(|child| drop_refused(child, components));
}

fn admits(kind: &Kind, value: &Json, components: &[Component], depth: usize) -> bool {
    let fits = |schema: &Schema, value: &Json| {
        depth > 0 && admits(&schema.kind, value, components, depth - 1)
    };
    match (kind, value) {
        (Kind::Open, _) | (Kind::Null, Json::Null) | (Kind::Boolean, Json::Bool(_)) => true,
        (Kind::Enum(values), _) => values.contains(value),
        (Kind::Number(rules), _) => value.as_f64().is_some_and(|number| rules.admit(number)),
        (Kind::String(rules), Json::String(text)) => rules.admit(text),
        (Kind::Array(shape), Json::Array(items)) => {
            let schemas = shape.prefix.iter().chain(std::iter::repeat(&shape.items));
            is_within(items.len(), shape.min_items, shape.max_items)
                && schemas.zip(items).all(|(schema, item)| fits(schema, item))
        }
        (Kind::Object(shape), Json::Object(fields)) => {
            let named = |name: &String| shape.properties.iter().find(|it| it.name == *name);
            shape.properties.iter().all(|it| !it.required || fields.contains_key(&it.name))
                && fields.iter().all(|(name, field)| {
                    fits(&shape.keys, &name.as_str().into())
                        && fits(named(name).map_or(&shape.additional, |it| &it.schema), field)
                })
        }
        (Kind::AnyOf(members), _) => members.iter().any(|member| fits(member, value)),
        (Kind::AllOf(members), _) => members.iter().all(|member| fits(member, value)),
        (Kind::Ref(id), _) => fits(&components[id.0].schema, value),
        _ => false,
    }
}

fn is_within(length: usize, least: Option<u64>, most: Option<u64>) -> bool {
    (least.unwrap_or(0)..=most.unwrap_or(u64::MAX)).contains(&(length as u64))
}

impl NumberRules {
    fn admit(&self, number: f64) -> bool {
        let passes =
            |bound: Bound, is_inside| is_inside || (!bound.exclusive && bound.value == number);
        let is_whole = |times: f64| (times - times.round()).abs() < 1e-9;
        (!self.integer || number.fract() == 0.0)
            && self.minimum.is_none_or(|it| passes(it, number > it.value))
            && self.maximum.is_none_or(|it| passes(it, number < it.value))
            && self.multiple_of.is_none_or(|step| is_whole(number / step))
    }
}

impl StringRules {
    fn admit(&self, text: &str) -> bool {
        let matches = |pattern: &String| {
            fancy_regex::Regex::new(pattern).is_ok_and(|it| it.is_match(text).unwrap_or(false))
        };
        let has_format = |format: &str| {
            let schema = serde_json::json!({ "format": format });
            let validator = jsonschema::options().should_validate_formats(true).build(&schema);
            validator.is_ok_and(|it| it.is_valid(&text.into()))
        };
        is_within(text.chars().count(), self.min_length, self.max_length)
            && self.patterns.iter().all(matches)
            && self.format.as_deref().is_none_or(has_format)
    }
}
