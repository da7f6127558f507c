//! The methods of object schemas.

use super::methods::call_method;
use super::methods::unknown_method;
use super::node::derive;
use super::node::into_value;
use super::node::{Edition, Kind, Node, Others};
use crate::typescript::{Call, Evaluator, Item, Loc, Prop, Props, Space, Value};

pub(super) fn object_method<'a>(
    ev: &Evaluator<'a>,
    node: &'a Node<'a>,
    (shape, mut others): (Value<'a>, Others<'a>),
    name: &'a str,
    call: &Call<'a>,
) -> Value<'a> {
    let (first, at) = (call.arg(0), call.at);
    let mut props = Props::literal();
    ev.spread_into(&mut props, shape);
    let is_masked = |prop: &Prop| {
        first.is_nullish()
            || ev.field(first, prop.name).is_some_and(|flag| ev.truth(flag) != Some(false))
    };
    let is_mask_known = first.is_nullish()
        || matches!(ev.force(first), Value::Object(object) if object.rest.is_none());
    match name {
        "pick" | "omit" | "partial" | "required" if !is_mask_known => {
            let gap = ev.gap(&format!("the keys of `{name}` are not known"), "Write them out.", at);
            return derive(ev, node, Kind::Plain(gap));
        }
        "extend" | "safeExtend" | "augment" => ev.spread_into(&mut props, first),
        "merge" => match Node::of(ev, first).map(|other| other.kind) {
            Some(Kind::Object { shape, others: theirs }) => {
                ev.spread_into(&mut props, shape);
                others = theirs;
            }
            Some(Kind::Plain(unknown @ Value::Unknown(_))) => props.add_rest(ev, unknown),
            _ => props.add_rest(
                ev,
                if ev.force(first).is_open() { ev.force(first) } else { Value::UNKNOWN },
            ),
        },
        "pick" => props.retain(is_masked),
        "omit" => props.retain(|prop| !is_masked(prop)),
        "partial" | "required" => {
            let method = if name == "required" { "nonoptional" } else { "optional" };
            for prop in props.iter_mut().filter(|prop| is_masked(prop)) {
                let schema = prop.value;
                prop.value = match (name, node.edition) {
                    ("required", Edition::V3) => without_optional(ev, schema),
                    _ => ev.lazy(move |ev| ev.invoke(schema, method, &Call::new(&[], at))),
                };
            }
        }
        "deepPartial" => {
            for prop in props.iter_mut() {
                let inner = deep_partial(ev, prop.value, at);
                prop.value = derive(ev, node, Kind::Optional(inner));
            }
        }
        "strict" | "passthrough" | "strip"
            if node.edition == Edition::V3 && matches!(others, Others::Check(_)) => {}
        "strict" => others = Others::Refuse,
        "passthrough" | "loose" => others = Others::Keep,
        "strip" => others = Others::Strip,
        "catchall" => others = Others::Check(first),
        "keyof" => {
            let keys: Vec<_> =
                props.iter_mut().map(|prop| Item::one(Value::Str(prop.name))).collect();
            return derive(ev, node, Kind::Values(ev.list(&keys)));
        }
        _ => return unknown_method(ev, node, name, call),
    }
    into_value(ev, Node { kind: Kind::Object { shape: props.finish(ev), others }, ..node.copy() })
}

/// Zod 3's `required` takes off the outer `optional`, and nothing else.
fn without_optional<'a>(ev: &Evaluator<'a>, mut schema: Value<'a>) -> Value<'a> {
    while let Some(Node { kind: Kind::Optional(inner), .. }) = Node::of(ev, schema)
        && ev.spend(1)
    {
        schema = *inner;
    }
    schema
}

fn deep_partial<'a>(ev: &Evaluator<'a>, schema: Value<'a>, at: Loc<'a>) -> Value<'a> {
    let Some(node) = Node::of(ev, schema) else { return schema };
    let deeper = |inner| ev.nested(|| deep_partial(ev, inner, at));
    let kind = match node.kind {
        Kind::Object { .. } => {
            return call_method(ev, node, "deepPartial", &Call::new(&[], at));
        }
        Kind::Array(inner) => Kind::Array(deeper(inner)),
        Kind::Optional(inner) => Kind::Optional(deeper(inner)),
        Kind::Nullable(inner) => Kind::Nullable(deeper(inner)),
        Kind::Tuple(items, _) => {
            let items = ev.iterate(items).iter().map(|it| Item { value: deeper(it.value), ..*it });
            Kind::Tuple(ev.list(&items.collect::<Vec<_>>()), None)
        }
        _ => return schema,
    };
    into_value(ev, Node { kind, ..node.copy() })
}

/// The schemas of an object's keys.
pub fn shape_of<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> Option<Value<'a>> {
    let Kind::Object { shape, .. } = Node::of(ev, schema)?.kind else { return None };
    Some(shape)
}

/// `z.object(shape).nullish()`, in the zod that `specifier` names.
pub fn nullish_object<'a>(
    ev: &Evaluator<'a>,
    specifier: &str,
    shape: Value<'a>,
    at: Loc<'a>,
) -> Value<'a> {
    let z = ev.provided(specifier, "z", Space::Value, at).unwrap_or(Value::UNKNOWN);
    let object = ev.apply_method(z, "object", &[shape], at);
    ev.invoke(object, "nullish", &Call::new(&[], at))
}

/// The schema after `.strict()`, where it has that method.
pub fn made_strict<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
    ev.map_cases(schema, &|case| match Node::of(ev, case) {
        Some(node @ Node { kind: Kind::Object { .. }, .. }) => {
            call_method(ev, node, "strict", &Call::new(&[], node.at))
        }
        _ => case,
    })
}
