//! Finds the reason why a route would refuse every request that a call can send.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::api::{Api, Kind, ObjectShape, Operation, Property, Schema, Taken};
use crate::calls::call::{Field, Object, Request, Sent, Shape};

const MAX_DEPTH: usize = 32;

/// `a[b]` and `a.b` are parts of `a`.
pub fn root_of(parameter: &str) -> &str {
    parameter.split(['[', '.']).next().unwrap_or(parameter)
}

pub fn by_query(request: &Request, route: &Operation) -> Option<String> {
    let (sent, taken) = (&request.query, &route.certain.query);
    let fields = route.query.as_ref().map_or(&[][..], |it| &it.fields);
    let is_missing = |name: &&String| {
        !sent.is_open && sent.fields.iter().all(|it| root_of(&it.name) != root_of(name))
    };
    let required = fields.iter().filter(|it| it.required && taken.is_checked).map(|it| &it.name);
    if let Some(name) = required.chain(&taken.needed).find(is_missing) {
        return Some(format!("it needs the parameter `{name}`, which is never sent"));
    }
    let is_strict = route.query.as_ref().is_some_and(|it| it.strict);
    let fault = |Field { name, shape, .. }: &Field| {
        let known = fields.iter().find(|it| root_of(&it.name) == root_of(name));
        match (known, shape) {
            // An empty list or object sends nothing.
            (None, Shape::List(_) | Shape::Object(_) | Shape::Either(_)) => None,
            (None, _) => is_strict.then(|| format!("it does not allow the parameter `{name}`")),
            (Some(Property { name: own, schema, .. }), Shape::Text(Some(text)))
                if let Kind::Enum(all) = &schema.kind
                    && own == name
                    && !schema.coerced
                    && !text.is_empty()
                    && all.iter().all(|it| it.is_string() && it != text) =>
            {
                Some(not_among(name, &Json::from(text.as_str()), all))
            }
            _ => None,
        }
    };
    sent.fields.iter().filter(|it| it.sent == Sent::Always && taken.is_checked).find_map(fault)
}

pub fn by_body(request: &Request, route: &Operation, api: &Api, is_medusa: bool) -> Option<String> {
    let body = route.body.as_ref().filter(|it| it.media_types == ["application/json"])?;
    let Taken { is_checked, needed, .. } = &route.certain.body;
    match &request.body {
        // Medusa's parser takes only an object or a list.
        Shape::Encoded if is_medusa || !needed.is_empty() => Some(ENCODED_TWICE.into()),
        Shape::Object(sent) if let Some(name) = needed.iter().find(|it| sent.lacks(it)) => {
            Some(missing(name))
        }
        Shape::Object(Object { fields, .. }) if fields.is_empty() && !body.required => None,
        sent => is_checked.then(|| Judge { api, depth: 0 }.fault(sent, &body.schema, ""))?,
    }
}

const ENCODED_TWICE: &str = "the body is encoded as JSON twice, so it arrives as a text";

fn missing(name: &str) -> String {
    format!("it needs the field `{name}`, which is never sent")
}

fn not_among(name: &str, sent: &Json, all: &[Json]) -> String {
    format!("`{name}` is {sent}, but must be one of {}", all.iter().join(", "))
}

#[derive(Clone, Copy)]
struct Judge<'a> {
    api: &'a Api,
    depth: usize,
}

impl Judge<'_> {
    /// `None` where some value of the shape may fit. `name` is empty for the whole body.
    fn fault(self, sent: &Shape, schema: &Schema, name: &str) -> Option<String> {
        let inner = Judge { depth: self.depth + 1, ..self };
        let by_component = |id: usize| inner.fault(sent, &self.api.components[id].schema, name);
        let wrong = |wanted: &str| {
            let name = if name.is_empty() { "the body".into() } else { format!("`{name}`") };
            Some(format!("{name} is {}, but must be {wanted}", kind_of(sent)))
        };
        match (sent, &schema.kind) {
            _ if self.depth > MAX_DEPTH || schema.coerced => None,
            (Shape::Unknown, _) | (_, Kind::Open | Kind::Binary) => None,
            (Shape::Either(cases), _) => {
                of_all(cases.iter().map(|it| inner.fault(it, schema, name)))
            }
            (_, Kind::Ref(id)) => by_component(id.0),
            (_, Kind::Tagged(union)) => {
                of_all(union.cases.iter().map(|(_, id)| by_component(id.0)))
            }
            (_, Kind::AnyOf(cases) | Kind::OneOf(cases)) => {
                of_all(cases.iter().map(|it| inner.fault(sent, it, name)))
            }
            (_, Kind::AllOf(parts)) => parts.iter().find_map(|it| inner.fault(sent, it, name)),
            (_, Kind::Never) => Some(format!("it does not allow the field `{name}`")),
            (Shape::Object(sent), Kind::Object(shape)) => inner.in_object(sent, shape, name),
            (Shape::List(items), Kind::Array(shape)) => {
                let rest = items.iter().filter(|_| shape.prefix.is_empty());
                rest.filter_map(|it| inner.fault(it, &shape.items, &format!("{name}[]"))).next()
            }
            (Shape::Text(Some(text)), Kind::Enum(all)) => {
                let sent = Json::from(text.as_str());
                (!all.contains(&sent)).then(|| not_among(name, &sent, all))
            }
            (Shape::Text(_), Kind::Enum(all)) if all.iter().any(Json::is_string) => None,
            (Shape::Number(_), Kind::Enum(all)) if all.iter().any(Json::is_number) => None,
            (Shape::Boolean, Kind::Enum(all)) if all.iter().any(Json::is_boolean) => None,
            (_, Kind::Enum(all)) => wrong(&format!("one of {}", all.iter().join(", "))),
            (Shape::Number(Some(number)), Kind::Number(rules)) => {
                let is_low = rules
                    .minimum
                    .is_some_and(|it| *number < it.value || (it.exclusive && *number == it.value));
                let is_high = rules
                    .maximum
                    .is_some_and(|it| *number > it.value || (it.exclusive && *number == it.value));
                (is_low || is_high).then(|| format!("`{name}` is {number}, which is out of range"))
            }
            (Shape::Text(_) | Shape::Encoded, Kind::String(_))
            | (Shape::Number(_), Kind::Number(_))
            | (Shape::Boolean, Kind::Boolean) => None,
            (Shape::Encoded, _) => Some(ENCODED_TWICE.into()),
            (_, Kind::String(_)) => wrong("a string"),
            (_, Kind::Number(_)) => wrong("a number"),
            (_, Kind::Boolean) => wrong("a boolean"),
            (_, Kind::Array(_)) => wrong("a list"),
            (_, Kind::Object(_)) => wrong("an object"),
            (_, Kind::Null) => wrong("null"),
        }
    }

    fn in_object(self, sent: &Object, shape: &ObjectShape, name: &str) -> Option<String> {
        let below = |key: &str| if name.is_empty() { key.into() } else { format!("{name}.{key}") };
        let lacking = shape.properties.iter().find(|it| it.required && sent.lacks(&it.name));
        let fault = |field: &Field| {
            let known = shape.properties.iter().find(|it| it.name == field.name);
            match known.map_or(&shape.additional, |it| &it.schema) {
                Schema { kind: Kind::Never, .. } => {
                    Some(format!("it does not allow the field `{}`", below(&field.name)))
                }
                schema => self.fault(&field.shape, schema, &below(&field.name)),
            }
        };
        let mut sure = sent.fields.iter().filter(|it| it.sent == Sent::Always);
        lacking.map(|it| missing(&below(&it.name))).or_else(|| sure.find_map(fault))
    }
}

/// The first fault, where each choice has one.
pub fn of_all<T>(faults: impl Iterator<Item = Option<T>>) -> Option<T> {
    faults.collect::<Option<Vec<_>>>()?.into_iter().next()
}

fn kind_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Number(_) => "a number",
        Shape::Boolean => "a boolean",
        Shape::List(_) => "a list",
        Shape::Object(_) => "an object",
        _ => "a string",
    }
}
