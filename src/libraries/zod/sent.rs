//! The original value after it has passed a schema. Unlike the schema's output, it may lack the
//! defaults and conversions, and may still have unknown keys.

use super::checks::Check;
use super::node::{Kind, Node, derive};
use super::output::data_of;
use crate::typescript::{Evaluator, Prop, Props, Value};

/// A schema that takes what this one takes, and gives it out untouched.
pub fn left_as_sent<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
    ev.map_cases(schema, &|case| {
        Node::of(ev, case).map_or(case, |node| derive(ev, node, Kind::Sent(case)))
    })
}

pub(super) fn output<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
    let Some(node) = Node::of(ev, schema) else { return Value::UNKNOWN };
    let sent = |schema| data_of(ev, left_as_sent(ev, schema));
    match node.kind {
        _ if node.checks.iter().any(|it| matches!(it, Check::Converts)) => Value::PRESENT,
        Kind::Plain(_) | Kind::Values(_) => data_of(ev, schema),
        Kind::Array(element) => ev.array_of(sent(element)),
        Kind::Object { shape, .. } if let Value::Object(shape) = ev.force(shape) => {
            let mut props = Props::default();
            shape.props.iter().for_each(|it| props.set(Prop { value: sent(it.value), ..*it }));
            props.rest = Some(Value::Any);
            props.finish(ev)
        }
        Kind::Union(cases) => ev.union(ev.iterate(cases).iter().map(|case| sent(case.value))),
        Kind::Optional(inner) | Kind::Default(inner, _) => ev.or_undefined(sent(inner)),
        Kind::Nullable(inner) => ev.or_null(sent(inner)),
        Kind::NonOptional(inner) => ev.defined(sent(inner)),
        Kind::Through(inner) => sent(inner),
        _ => Value::UNKNOWN,
    }
}
