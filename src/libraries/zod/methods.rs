//! The methods and properties of a schema.

use super::node::derive;
use super::node::into_value;
use super::objects::object_method;
use super::output::data_of;
use std::mem::discriminant;

use super::checks::Check;
use super::node::{Edition, Kind, Node};
use crate::libraries::row::literal;
use crate::typescript::{Call, Evaluator, Item, Prop, Value};

pub(super) fn call_method<'a>(
    ev: &Evaluator<'a>,
    node: &'a Node<'a>,
    name: &'a str,
    call: &Call<'a>,
) -> Value<'a> {
    let (this, first) = (Value::Native(node), call.arg(0));
    let is_shared = node.edition == Edition::Shared;
    let kind = match (name, node.kind) {
        ("parse", _) => return parse(ev, this, call),
        ("parseAsync", _) => return ev.promise(parse(ev, this, call)),
        ("validate", _) => return ev.member(safe_parse(ev, this, call), "success", call.at),
        ("safeParse", _) => return safe_parse(ev, this, call),
        ("safeParseAsync" | "spa", _) => return ev.promise(safe_parse(ev, this, call)),
        ("optional" | "exactOptional", _) => Kind::Optional(this),
        ("nonoptional", _) => Kind::NonOptional(this),
        ("nullable", _) => Kind::Nullable(this),
        ("nullish", _) => Kind::Optional(derive(ev, node, Kind::Nullable(this))),
        ("default" | "prefault", _) => Kind::Default(this, ev.deep_copy(first)),
        ("catch", _) => Kind::Catch(this),
        ("array", _) => Kind::Array(this),
        ("or", _) => Kind::Union(ev.list_of([this, first])),
        ("and", _) => Kind::Intersection(this, first),
        // A key that is left out may never reach the function.
        ("transform", Kind::Optional(_)) if is_shared => {
            Kind::Optional(derive(ev, node, Kind::Transform { inner: this, function: first }))
        }
        ("transform", _) => Kind::Transform { inner: this, function: first },
        ("pipe", _) => Kind::Pipe(this, first),
        ("readonly", _) => Kind::Through(this),
        // A refinement only takes values away. In zod 3 it also hides `strict` and the like.
        ("refine" | "superRefine" | "refinement" | "brand", _) if node.edition == Edition::V3 => {
            Kind::Through(this)
        }
        ("refine" | "superRefine" | "brand" | "register" | "clone", _) => return this,
        ("check" | "with", _) => {
            let added = call.args.iter().filter_map(|arg| ev.downcast::<Check>(*arg).copied());
            return checked(ev, node, &added.collect::<Vec<_>>());
        }
        ("describe", _) => {
            return into_value(ev, Node { description: ev.text(first), ..node.copy() });
        }
        ("meta" | "openapi", _) => {
            let given = ev.deep_copy(call.args.last().copied().unwrap_or(first));
            let description = ev.text_field(given, "description").or(node.description);
            let single = || Some(ev.list_of([ev.field(given, "example")?]));
            let examples = ev.field(given, "examples").or_else(single).or(node.examples);
            let deprecated = ev.is_set(given, "deprecated") || node.deprecated;
            return into_value(ev, Node { description, examples, deprecated, ..node.copy() });
        }
        ("unwrap" | "removeDefault" | "removeCatch" | "innerType" | "sourceType", kind) => {
            return inner(kind).unwrap_or(Value::UNKNOWN);
        }
        ("rest", Kind::Tuple(items, _)) => Kind::Tuple(items, Some(first)),
        ("extract" | "exclude", Kind::Values(values)) => {
            let value_of = |name| ev.field(node.members?, ev.text(name)?);
            let named = ev.iterate(first).iter();
            let named =
                named.map(|it| Item { value: value_of(it.value).unwrap_or(it.value), ..*it });
            let mut items: Vec<_> = named.collect();
            if name == "exclude" {
                let is_named =
                    |value| items.iter().any(|it| ev.force(it.value).is(ev.force(value)));
                items =
                    ev.iterate(values).iter().filter(|it| !is_named(it.value)).copied().collect();
            }
            return into_value(ev, Node { kind: Kind::Values(ev.list(&items)), ..node.copy() });
        }
        (_, Kind::Object { shape, others }) => {
            return object_method(ev, node, (shape, others), name, call);
        }
        // A limit on a changed value says nothing of what was sent.
        (_, Kind::Transform { .. } | Kind::Optional(_) | Kind::Default(..) | Kind::Catch(_))
            if is_shared =>
        {
            return this;
        }
        (_, Kind::Plain(unknown @ Value::Unknown(_))) => Kind::Plain(unknown),
        _ => {
            let Some(added) = Check::of_method(ev, node.edition, name, call) else {
                return unknown_method(ev, node, name, call);
            };
            return checked(ev, node, added.as_slice());
        }
    };
    derive(ev, node, kind)
}

fn checked<'a>(ev: &Evaluator<'a>, node: &Node<'a>, added: &[Check<'a>]) -> Value<'a> {
    // An array of zod 3 keeps only the last limit of each kind.
    let replaces = node.edition == Edition::V3 && matches!(node.kind, Kind::Array(_));
    let is_replaced =
        |old: &Check| replaces && added.iter().any(|new| discriminant(new) == discriminant(old));
    let kept = node.checks.iter().filter(|old| !is_replaced(old));
    let checks: Vec<_> = kept.chain(added).copied().collect();
    ev.spend(checks.len());
    into_value(ev, Node { checks: ev.alloc_slice(&checks), ..node.copy() })
}

pub(super) fn unknown_method<'a>(
    ev: &Evaluator<'a>,
    node: &Node<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let gap =
        ev.gap(&format!("zod's method `{name}` is not known here"), "Please report it.", call.at);
    derive(ev, node, Kind::Plain(gap))
}

pub(super) fn property_of<'a>(ev: &Evaluator<'a>, node: &'a Node<'a>, name: &str) -> Value<'a> {
    match (name, node.kind) {
        ("shape", Kind::Object { shape, .. }) => shape,
        ("entries", Kind::Object { shape, .. }) if node.edition == Edition::Shared => shape,
        ("options", Kind::Values(all) | Kind::Union(all)) => all,
        ("element", Kind::Array(element)) => element,
        ("enum", _) if let Some(members) = node.members => members,
        ("enum" | "Enum" | "Values", Kind::Values(all)) => {
            let names = ev
                .iterate(all)
                .iter()
                .filter_map(|item| Some(Prop::new(ev.text(item.value)?, item.value)));
            ev.object(&names.collect::<Vec<_>>())
        }
        ("in", Kind::Pipe(from, _) | Kind::Transform { inner: from, .. }) => from,
        ("_type" | "_output" | "_input", _) => data_of(ev, Value::Native(node)),
        _ => Value::UNKNOWN,
    }
}

fn parse<'a>(ev: &Evaluator<'a>, schema: Value<'a>, call: &Call<'a>) -> Value<'a> {
    if super::refuses_missing(ev, schema, call.arg(0)) {
        ev.throw(super::error(ev), call.at);
        return Value::Never;
    }
    if ev.in_request() {
        ev.may_throw(super::error(ev), call.at);
    }
    parsed(ev, schema, call)
}

fn parsed<'a>(ev: &Evaluator<'a>, schema: Value<'a>, call: &Call<'a>) -> Value<'a> {
    let data = data_of(ev, schema);
    ev.typed_as(call.arg(0), data, call.at);
    data
}

/// The data is taken as there, since code reads it only after it has checked `success`.
fn safe_parse<'a>(ev: &Evaluator<'a>, schema: Value<'a>, call: &Call<'a>) -> Value<'a> {
    if call.arg(0).members().iter().any(|it| it.as_tracked().is_some_and(|it| it.is_invalid())) {
        let at = call.at;
        return ev.namespace(move |ev, name| {
            // Code that asks for the error is taken to refuse, however it does so.
            if name == "error" {
                ev.throw(Value::Error, at);
            }
            Some(if name == "success" { Value::Bool(false) } else { ev.surely_undefined() })
        });
    }
    if super::refuses_missing(ev, schema, call.arg(0)) {
        return literal(ev, &[("success", Value::Bool(false)), ("error", super::error(ev))]);
    }
    ev.object(&[
        Prop::new("success", Value::Boolean),
        Prop::new("data", parsed(ev, schema, call)),
        Prop::optional("error", super::error(ev)),
    ])
}

/// The schema that a wrapper hands its input to.
pub(super) fn inner(kind: Kind) -> Option<Value> {
    match kind {
        Kind::Optional(inner)
        | Kind::NonOptional(inner)
        | Kind::Nullable(inner)
        | Kind::Default(inner, _) => Some(inner),
        Kind::Catch(inner) | Kind::Through(inner) | Kind::Array(inner) | Kind::Pipe(inner, _) => {
            Some(inner)
        }
        Kind::Preprocess { inner, .. } | Kind::Transform { inner, .. } | Kind::Sent(inner) => {
            Some(inner)
        }
        _ => None,
    }
}
