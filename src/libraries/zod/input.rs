//! What a schema takes in: the side that a request shows.

use super::absence::least_items;
use super::absence::takes_nothing;
use super::absence::takes_undefined;
use super::checks::Check;
use super::node::{Kind, Node, Others};
use super::output::data_of;
use super::{checks, methods};
use crate::api::{self, ArrayShape, ObjectShape, Property, Schema, StringRules};
use crate::typescript::{Describer, Evaluator, Value, address};

/// With `in_place`, the schema itself and not a reference to it.
pub fn input_of<'a>(
    describer: &mut Describer<'_, 'a>,
    schema: Value<'a>,
    in_place: bool,
) -> Schema {
    let ev = describer.ev;
    describer.nested(|describer| match (Node::of(ev, schema), ev.force(schema)) {
        (Some(node), _) => node_input(describer, node, in_place),
        (None, Value::Union(cases)) => {
            either(cases.iter().map(|case| input_of(describer, *case, in_place)).collect())
        }
        (None, other) => describer.report(other),
    })
}

pub(super) fn node_input<'a>(
    describer: &mut Describer<'_, 'a>,
    node: &'a Node<'a>,
    in_place: bool,
) -> Schema {
    let data = data_of(describer.ev, Value::Native(node));
    let work = move |describer: &mut Describer<'_, 'a>| describer.in_place(data);
    match (node.kind, node.name) {
        _ if in_place => {}
        (Kind::Object { .. } | Kind::Union(_) | Kind::Intersection(..), Some((name, at))) => {
            return describer.component(address(node), name, at, work);
        }
        // Only through these can a schema come to hold itself.
        (Kind::Object { .. } | Kind::Through(_), name) => {
            return describer.inline(
                address(node),
                name.map_or("Nested", |(name, _)| name),
                node.at,
                work,
            );
        }
        _ => {}
    }
    let mut schema = kind_input(describer, node, in_place && methods::inner(node.kind).is_some());
    checks::apply(node.checks, &mut schema);
    schema.description = node.description.map(String::from).or(schema.description);
    if let Some(examples) = node.examples.and_then(|it| describer.ev.exact_values(it)) {
        schema.examples = examples.into_iter().filter_map(|it| describer.json(it)).collect();
    }
    schema.deprecated |= node.deprecated;
    schema.coerced |= matches!(node.kind, Kind::Coerced(_) | Kind::Preprocess { .. })
        || checks::follow_a_rewrite(node.checks);
    schema
}

fn kind_input<'a>(describer: &mut Describer<'_, 'a>, node: &'a Node<'a>, in_place: bool) -> Schema {
    let ev = describer.ev;
    match node.kind {
        // JSON has no dates, so only a conversion before it can make one.
        Kind::Plain(Value::Date) if describer.is_as_sent => api::Kind::Never.into(),
        Kind::Preprocess { inner, .. } => {
            describer.as_sent(false, |it| input_of(it, inner, in_place))
        }
        Kind::Plain(Value::Bytes) => api::Kind::Binary.into(),
        Kind::Plain(ty) | Kind::Coerced(ty) => describer.schema(ty),
        Kind::Values(values) => {
            let cases = ev.iterate(values).iter().flat_map(|item| ev.cases(item.value));
            Schema::any_of(cases.map(|case| describer.constant(ev.force(case))).collect())
        }
        Kind::Array(element) => Schema::array(input_of(describer, element, false)),
        Kind::Tuple(items, rest) => tuple_input(describer, node, items, rest),
        Kind::Record { key, value, partial, loose } => {
            record_input(describer, (key, value), partial, loose)
        }
        Kind::Object { shape, others } => object_input(describer, shape, others),
        Kind::Union(cases) => either(
            ev.iterate(cases).iter().map(|case| input_of(describer, case.value, false)).collect(),
        ),
        Kind::Intersection(left, right) => {
            let mut sides = [left, right].map(|side| input_of(describer, side, true));
            for side in sides.iter_mut().filter(|_| node.edition.pools_keys()) {
                if let api::Kind::Object(shape) = &mut side.kind
                    && shape.additional.kind == api::Kind::Never
                {
                    shape.additional = Schema::default();
                }
            }
            api::Kind::AllOf(sides.into()).into()
        }
        Kind::Nullable(inner) => {
            let mut inner = input_of(describer, inner, in_place);
            let (description, default) = (inner.description.take(), inner.default.take());
            let examples = std::mem::take(&mut inner.examples);
            Schema { description, default, examples, ..either(vec![inner, api::Kind::Null.into()]) }
        }
        Kind::Default(inner, default) => Schema {
            default: describer.json(default).map(Box::new),
            ..input_of(describer, inner, in_place)
        },
        // A bad value is replaced, not refused.
        Kind::Catch(inner) => {
            Schema::any_of(vec![input_of(describer, inner, in_place), Schema::default()])
        }
        Kind::Pipe(from, to) if passes_on(ev, from) => {
            describer.as_sent(false, |it| input_of(it, to, in_place))
        }
        Kind::Pipe(from, to) if is_leaf(ev, from) && is_leaf(ev, to) => {
            let sides =
                describer.as_sent(false, |it| [from, to].map(|side| input_of(it, side, true)));
            let coerced = trims(ev, from) || sides.iter().any(|side| side.coerced);
            let [from, to] = sides;
            Schema { coerced, ..piped(from, to) }
        }
        kind => methods::inner(kind)
            .map_or_else(Schema::default, |inner| input_of(describer, inner, in_place)),
    }
}

/// Whether it holds no other schema, and gives out what it took.
fn is_leaf<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    Node::of(ev, schema).is_some_and(|node| {
        matches!(node.kind, Kind::Plain(_) | Kind::Values(_))
            && !node.checks.iter().any(|check| matches!(check, Check::ChangesCase))
    })
}

fn trims<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    Node::of(ev, schema).is_some_and(|node| node.checks.iter().any(|it| matches!(it, Check::Trims)))
}

fn passes_on<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> bool {
    Node::of(ev, schema).is_some_and(|node| matches!(node.kind, Kind::Plain(Value::Any)))
}

fn tuple_input<'a>(
    describer: &mut Describer<'_, 'a>,
    node: &Node<'a>,
    items: Value<'a>,
    rest: Option<Value<'a>>,
) -> Schema {
    let ev = describer.ev;
    let Some(items) = ev.exact_values(items) else { return Schema::array(Schema::default()) };
    let least = least_items(ev, node.edition, &items, rest.is_some());
    let shape = ArrayShape {
        prefix: items.iter().map(|item| input_of(describer, *item, false)).collect(),
        items: rest
            .map_or_else(|| api::Kind::Never.into(), |rest| input_of(describer, rest, false)),
        min_items: Some(least as u64),
        max_items: rest.is_none().then_some(items.len() as u64),
    };
    api::Kind::Array(Box::new(shape)).into()
}

fn record_input<'a>(
    describer: &mut Describer<'_, 'a>,
    (key, value): (Value<'a>, Value<'a>),
    partial: bool,
    loose: bool,
) -> Schema {
    let keys = input_of(describer, key, true);
    let mut properties = Vec::new();
    if let api::Kind::Enum(keys) = &keys.kind {
        let required = !partial && !takes_undefined(describer.ev, value);
        // Each is described anew, so that it counts against the limit on size.
        properties.extend(keys.iter().map(|key| Property {
            name: key.as_str().map_or_else(|| key.to_string(), String::from),
            required,
            schema: input_of(describer, value, false),
        }));
    }
    let additional = match keys.kind {
        _ if loose && keys != Schema::string() => Schema::default(),
        api::Kind::Enum(_) => api::Kind::Never.into(),
        _ => input_of(describer, value, false),
    };
    let is_limited =
        matches!(&keys.kind, api::Kind::String(rules) if **rules != StringRules::default());
    let keys = if is_limited && !loose && !keys.coerced { keys } else { Schema::default() };
    api::Kind::Object(Box::new(ObjectShape {
        properties,
        additional,
        keys,
        ..ObjectShape::default()
    }))
    .into()
}

fn object_input<'a>(
    describer: &mut Describer<'_, 'a>,
    shape: Value<'a>,
    others: Others<'a>,
) -> Schema {
    let ev = describer.ev;
    let shape = match ev.force(shape) {
        Value::Object(shape) => shape,
        unknown => {
            describer.report(unknown);
            return Schema::object(Vec::new());
        }
    };
    let property = |prop: &crate::typescript::Prop<'a>| Property {
        name: prop.name.to_owned(),
        required: !prop.optional && !takes_nothing(ev, prop.value),
        schema: input_of(describer, prop.value, false),
    };
    let properties = shape.props.iter().map(property).collect();
    let additional = match (shape.rest, others) {
        // Some of its keys are not known, so none can be refused.
        (Some(unknown), _) => describer.report(ev.force(unknown)),
        (None, Others::Strip | Others::Keep) => Schema::default(),
        (None, Others::Refuse) => api::Kind::Never.into(),
        (None, Others::Check(schema)) => input_of(describer, schema, false),
    };
    api::Kind::Object(Box::new(ObjectShape { properties, additional, ..ObjectShape::default() }))
        .into()
}

/// A union merges its members, so it carries their mark of coercion.
fn either(mut cases: Vec<Schema>) -> Schema {
    let coerced = cases.iter_mut().fold(false, |any, case| std::mem::take(&mut case.coerced) | any);
    Schema { coerced, ..Schema::any_of(cases) }
}

/// What passes two schemas in a row.
fn piped(from: Schema, to: Schema) -> Schema {
    match (&from.kind, &to.kind) {
        (api::Kind::String(_), api::Kind::String(_) | api::Kind::Enum(_))
        | (api::Kind::Number(_), api::Kind::Number(_) | api::Kind::Enum(_)) => {
            match from == to || from == Schema::string() || from == Schema::number() {
                true => to,
                false => api::Kind::AllOf(vec![from, to]).into(),
            }
        }
        _ => from,
    }
}
