//! What a schema does with a key or an item that the caller left out.

use super::node::{Edition, Kind, Node};
use crate::typescript::{Evaluator, Object, Presence, Value};

/// What a schema makes of `undefined`.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Refuses,
    LeavesOut,
    /// Also where it is not known, so that nothing is called required on a guess.
    Fills,
}

/// Whether an object may lack the key that has this schema.
pub(super) fn takes_nothing<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    let needs_mark = Node::of(ev, schema).is_some_and(|node| node.edition.needs_every_key());
    takes_undefined(ev, schema) && (!needs_mark || is_marked_optional(ev, schema))
}

pub(super) fn takes_undefined<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    outcome_of(ev, schema) != Outcome::Refuses
}

/// Whether a value, or a field that code has put in it, is surely missing where the schema wants one.
pub fn refuses_missing<'a>(ev: &Evaluator<'a>, schema: Value<'a>, given: Value<'a>) -> bool {
    match (ev.force(given), Node::of(ev, schema).map(|it| it.kind)) {
        (Value::Undefined, _) => ev.is_missing(given) && !takes_undefined(ev, schema),
        (Value::Null, _) => ev.is_missing(given) && refuses_null(ev, schema),
        (Value::Object(Object { props, exact: true, .. }), Some(Kind::Object { shape, .. })) => {
            props.iter().filter(|it| ev.is_missing(it.value)).any(|it| {
                ev.field(shape, it.name).is_some_and(|own| refuses_missing(ev, own, it.value))
            })
        }
        (Value::Object(_), Some(Kind::Through(inner) | Kind::Transform { inner, .. })) => {
            ev.deeper(|| refuses_missing(ev, inner, given)) == Some(true)
        }
        _ => false,
    }
}

/// `searchParams.get` gives `null`, which is not what `optional` allows. Other validators convert it.
fn refuses_null<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    match Node::of(ev, schema).filter(|it| it.edition != Edition::Shared).map(|it| it.kind) {
        Some(Kind::Plain(Value::String | Value::Number | Value::Boolean)) => true,
        Some(Kind::Values(all)) => ev.iterate(all).iter().all(|it| ev.text(it.value).is_some()),
        Some(
            Kind::Optional(inner)
            | Kind::Default(inner, _)
            | Kind::Through(inner)
            | Kind::Pipe(inner, _)
            | Kind::Transform { inner, .. },
        ) => ev.deeper(|| refuses_null(ev, inner)) == Some(true),
        _ => false,
    }
}

/// How many items a tuple needs.
pub(super) fn least_items<'a>(
    ev: &Evaluator<'a>,
    edition: Edition,
    items: &[Value<'a>],
    has_rest: bool,
) -> usize {
    let needed = |items: &[Value<'a>], is_optional: &dyn Fn(Value<'a>) -> bool| {
        items.iter().rposition(|item| !is_optional(*item)).map_or(0, |last| last + 1)
    };
    let unmarked = needed(items, &|item| is_marked_optional(ev, item));
    let takes_undefined = |item| takes_undefined(ev, item);
    match (edition, edition.needs_every_key(), has_rest) {
        (Edition::V3, ..) => items.len(),
        (_, true, true) => needed(items, &takes_undefined),
        (_, true, false) => needed(items, &takes_undefined).max(unmarked),
        (_, false, true) => needed(&items[..unmarked], &takes_undefined),
        // Its check of the length lets one more item be missing.
        (_, false, false) => {
            needed(&items[..unmarked], &takes_undefined).max(unmarked.saturating_sub(1))
        }
    }
}

/// Zod 4's `optin`, which `z.any()` lacks although it takes `undefined`.
fn is_marked_optional<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    let inner = |schema| ev.deeper(|| is_marked_optional(ev, schema)).unwrap_or(true);
    let Some(node) = Node::of(ev, schema) else { return true };
    let is_early = !node.edition.needs_every_key();
    match node.kind {
        Kind::Optional(_) | Kind::Default(..) | Kind::Plain(Value::Unknown(_)) => true,
        Kind::Plain(Value::Undefined) => is_early,
        Kind::Preprocess { .. } => !is_early,
        Kind::Catch(schema) => !is_early || inner(schema),
        Kind::Union(cases) => ev.iterate(cases).iter().any(|case| inner(case.value)),
        Kind::Nullable(schema)
        | Kind::Through(schema)
        | Kind::Pipe(schema, _)
        | Kind::Transform { inner: schema, .. } => inner(schema),
        _ => false,
    }
}

fn outcome_of<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> Outcome {
    let work = || match (Node::of(ev, schema), ev.force(schema)) {
        (Some(node), _) => {
            let outcome =
                node.on_undefined.get().unwrap_or_else(|| node.once(ev, || work_out(ev, node)));
            node.on_undefined.set(Some(outcome));
            outcome
        }
        (None, Value::Union(cases)) if !cases.iter().any(|case| takes_undefined(ev, *case)) => {
            Outcome::Refuses
        }
        _ => Outcome::Fills,
    };
    ev.deeper(work).unwrap_or(Outcome::Fills)
}

fn work_out<'a>(ev: &Evaluator<'a>, node: &'a Node<'a>) -> Outcome {
    use Outcome::*;
    // A lazy schema may come back to itself.
    node.on_undefined.set(Some(Refuses));
    let of = |schema| outcome_of(ev, schema);
    let results = |function| {
        let args = [Value::Undefined, Value::UNKNOWN];
        ev.cases(ev.on_data(|| ev.apply(function, &args, node.at)))
    };
    let is_undefined = |value: &Value| matches!(value, Value::Undefined);
    match node.kind {
        Kind::Optional(inner) if node.edition != Edition::V3 && of(inner) == Fills => Fills,
        Kind::Optional(_) | Kind::Plain(Value::Any | Value::Undefined) => LeavesOut,
        Kind::Catch(inner) if of(inner) == LeavesOut => LeavesOut,
        Kind::Default(..)
        | Kind::Catch(_)
        | Kind::Plain(Value::Unknown(_))
        | Kind::Coerced(Value::String | Value::Boolean) => Fills,
        Kind::Values(all) if ev.iterate(all).iter().any(|it| is_undefined(&it.value)) => LeavesOut,
        Kind::Union(cases) => {
            let mut outcomes = ev.iterate(cases).iter().map(|case| match case.presence {
                Presence::Many => Fills,
                _ => of(case.value),
            });
            outcomes.find(|outcome| *outcome != Refuses).unwrap_or(Refuses)
        }
        Kind::Intersection(left, right) if of(left) != Refuses => of(right),
        Kind::NonOptional(inner) if of(inner) == Fills => Fills,
        Kind::Nullable(inner) | Kind::Through(inner) | Kind::Sent(inner) => of(inner),
        Kind::Pipe(from, to) if of(from) == LeavesOut => of(to),
        Kind::Transform { inner, function } if of(inner) == LeavesOut => {
            if results(function).iter().all(is_undefined) { LeavesOut } else { Fills }
        }
        Kind::Pipe(inner, _) | Kind::Transform { inner, .. } => of(inner),
        Kind::Preprocess { function, inner } => {
            let stands_in = |it: &Value| it.constant().is_some() || matches!(it, Value::Cell(_));
            if results(function).iter().all(stands_in) { Fills } else { of(inner) }
        }
        _ => Refuses,
    }
}
