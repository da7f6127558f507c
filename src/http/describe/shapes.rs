//! Reads a finished schema as one flat object.

use indexmap::IndexMap;

use crate::api::{Component, Kind, Property, Schema};
use crate::typescript::jsdoc;
use crate::typescript::{Evaluator, Value};

/// References and unions within each other, which may form a cycle.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub struct Flat {
    pub fields: IndexMap<String, Property>,
    pub is_strict: bool,
}

/// `None` where the schema is no object.
pub fn flat(schema: &Schema, components: &[Component]) -> Option<Flat> {
    flatten(schema, components, MAX_DEPTH)
}

fn flatten(schema: &Schema, components: &[Component], depth: usize) -> Option<Flat> {
    let inner = |schema| flatten(schema, components, depth.checked_sub(1)?);
    let mut flat = match &schema.kind {
        Kind::Ref(id) => inner(&components[id.0].schema),
        Kind::AllOf(parts) => parts.iter().filter_map(inner).reduce(Flat::and),
        Kind::AnyOf(cases) => cases.iter().filter_map(inner).reduce(Flat::or),
        Kind::Object(shape) => Some(Flat {
            fields: shape
                .properties
                .iter()
                .map(|field| (field.name.clone(), field.clone()))
                .collect(),
            is_strict: shape.additional.kind == Kind::Never,
        }),
        _ => None,
    }?;
    if schema.coerced {
        // What converts the whole may add, drop or change any field.
        flat.is_strict = false;
        flat.fields.values_mut().for_each(|it| (it.required, it.schema.coerced) = (false, true));
    }
    Some(flat)
}

/// Whether an empty request is refused.
pub fn needs_content(schema: &Schema, components: &[Component]) -> bool {
    fn needs(schema: &Schema, components: &[Component], depth: usize) -> bool {
        let inner = |schema| depth > 0 && needs(schema, components, depth - 1);
        match &schema.kind {
            Kind::Open => false,
            Kind::Ref(id) => inner(&components[id.0].schema),
            Kind::AllOf(parts) => parts.iter().any(inner),
            Kind::AnyOf(cases) => cases.iter().all(inner),
            Kind::Object(shape) => shape.properties.iter().any(|field| field.required),
            _ => true,
        }
    }
    needs(schema, components, MAX_DEPTH)
}

impl Flat {
    /// What is left of a schema that only some requests must pass.
    pub fn loosen(&mut self) {
        self.is_strict = false;
        self.fields.values_mut().for_each(|it| it.required = false);
    }

    pub fn add_missing(&mut self, fields: Vec<Property>) {
        for field in fields {
            self.fields.entry(field.name.clone()).or_insert(field);
        }
    }

    /// What both accept. A strict side refuses the fields that it lacks.
    pub fn and(mut self, other: Flat) -> Flat {
        self.fields.retain(|name, _| !other.is_strict || other.fields.contains_key(name));
        for (name, theirs) in other.fields {
            match self.fields.get_mut(&name) {
                Some(mine) if mine.schema.kind == theirs.schema.kind => {
                    mine.required |= theirs.required
                }
                Some(mine) => {
                    mine.required |= theirs.required;
                    mine.schema =
                        Kind::AllOf(vec![std::mem::take(&mut mine.schema), theirs.schema]).into();
                }
                None if self.is_strict => {}
                None => _ = self.fields.insert(name, theirs),
            }
        }
        Flat { is_strict: self.is_strict || other.is_strict, ..self }
    }

    fn or(mut self, other: Flat) -> Flat {
        self.fields.values_mut().for_each(|mine| {
            mine.required &= other.fields.get(&mine.name).is_some_and(|it| it.required)
        });
        for (name, theirs) in other.fields {
            match self.fields.get_mut(&name) {
                Some(mine) => {
                    mine.schema =
                        Schema::any_of(vec![std::mem::take(&mut mine.schema), theirs.schema])
                }
                None => _ = self.fields.insert(name, Property { required: false, ..theirs }),
            }
        }
        Flat { is_strict: self.is_strict && other.is_strict, ..self }
    }
}

/// Gives fields that have no description the one from a declared type.
pub fn add_descriptions<'p, 'a>(
    ev: &Evaluator<'a>,
    fields: impl Iterator<Item = &'p mut Property>,
    declared: Value<'a>,
) {
    let Value::Object(declared) = ev.plain(ev.non_nullish(declared)) else { return };
    for field in fields {
        let Some(prop) = ev.prop(declared, &field.name) else { continue };
        let own = field.schema.description.take();
        jsdoc::annotate(&mut field.schema, prop.doc);
        field.schema.description = own.or(field.schema.description.take());
        describe_within(ev, &mut field.schema, prop.value);
    }
}

pub fn describe_within<'a>(ev: &Evaluator<'a>, schema: &mut Schema, declared: Value<'a>) {
    match &mut schema.kind {
        Kind::Object(shape) => add_descriptions(ev, shape.properties.iter_mut(), declared),
        Kind::Array(shape) if matches!(shape.items.kind, Kind::Object(_)) => {
            describe_within(ev, &mut shape.items, ev.element(declared))
        }
        Kind::AnyOf(parts) | Kind::AllOf(parts) => {
            parts.iter_mut().for_each(|part| describe_within(ev, part, declared))
        }
        _ => {}
    }
}
