//! What a schema gives out: the data that a handler works with.

use better_any::tid;

use super::absence::takes_nothing;
use super::input::node_input;
use super::node::{Edition, Kind, Node, Others};
use crate::api::Schema;
use crate::typescript::{Data, Describer, Evaluator, Item, Native, Parsed, Prop, Props, Value};

/// What a schema gives out, which is also `z.infer` of it.
struct Output<'a>(&'a Node<'a>);
tid!(Output<'a>);

impl<'a> Native<'a> for Output<'a> {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Output<'a> {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        output_of(ev, self.0)
    }

    fn cases(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        let kind = match self.0.kind {
            Kind::Sent(inner) => match Node::of(ev, inner)?.kind {
                Kind::Default(inner, _) => Kind::Optional(inner),
                kind => kind,
            },
            kind => kind,
        };
        matches!(kind, Kind::Optional(_) | Kind::Nullable(_) | Kind::Union(_) | Kind::Values(_))
            .then(|| self.view(ev))
    }

    fn as_parsed(&'a self) -> Option<&'a dyn Parsed<'a>> {
        Some(self)
    }
}

impl<'a> Parsed<'a> for Output<'a> {
    fn input(&'a self, describer: &mut Describer<'_, 'a>) -> Schema {
        node_input(describer, self.0, false)
    }

    fn input_in_place(&'a self, describer: &mut Describer<'_, 'a>) -> Schema {
        node_input(describer, self.0, true)
    }

    fn may_be_left_out(&'a self, ev: &Evaluator<'a>) -> bool {
        takes_nothing(ev, Value::Native(self.0))
    }
}

/// The data of a schema, which still knows the schema's input side.
pub fn data_of<'a>(ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
    let Some(node) = Node::of(ev, schema) else {
        return match ev.force(schema) {
            Value::Union(cases) => {
                ev.nested(|| ev.union(cases.iter().map(|case| data_of(ev, *case))))
            }
            unknown @ Value::Unknown(_) => unknown,
            _ => Value::UNKNOWN,
        };
    };
    let data = node.data.get().unwrap_or_else(|| ev.native(Output(node)));
    node.data.set(Some(data));
    data
}

/// Whether it is the data of a schema that a stand-in has built.
pub fn is_shared_data(data: Value) -> bool {
    data.downcast::<Output>().is_some_and(|it| it.0.edition == Edition::Shared)
}

pub(super) fn output_of<'a>(ev: &Evaluator<'a>, node: &'a Node<'a>) -> Value<'a> {
    if node.output.get().is_none() {
        node.output.set(Some(Value::UNKNOWN));
        node.output.set(Some(node.once(ev, || ev.nested(|| kind_output(ev, node)))));
    }
    node.output.get().unwrap_or(Value::UNKNOWN)
}

fn kind_output<'a>(ev: &Evaluator<'a>, node: &'a Node<'a>) -> Value<'a> {
    let data = |schema| data_of(ev, schema);
    match node.kind {
        Kind::Plain(ty) | Kind::Coerced(ty) => ty,
        Kind::Values(values) => {
            ev.union(ev.iterate(values).iter().map(|item| ev.literal(ev.force(item.value))))
        }
        Kind::Array(element) => ev.array_of(data(element)),
        Kind::Tuple(items, rest) => {
            let items =
                ev.iterate(items).iter().map(|item| Item { value: data(item.value), ..*item });
            ev.tuple(&items.chain(rest.map(|rest| Item::many(data(rest)))).collect::<Vec<_>>())
        }
        Kind::Record { value, .. } => ev.record(data(value)),
        Kind::Object { shape, others } => object_output(ev, node, shape, others),
        Kind::Union(cases) => ev.union(ev.iterate(cases).iter().map(|case| data(case.value))),
        Kind::Intersection(left, right) => ev.intersection(vec![data(left), data(right)]),
        Kind::Optional(inner) => ev.or_undefined(data(inner)),
        Kind::Nullable(inner) => ev.or_null(data(inner)),
        Kind::Sent(inner) => super::sent::output(ev, inner),
        Kind::Default(inner, default) if ev.force(default).is(Value::Null) => {
            ev.or_null(ev.defined(data(inner)))
        }
        Kind::NonOptional(inner) | Kind::Default(inner, _) => ev.defined(data(inner)),
        Kind::Through(inner) => {
            // A recursive schema is named where it is lazy, and needs that name within.
            let named = node.name.and_then(|(name, at)| Node::of(ev, inner)?.named(ev, name, at));
            data(named.unwrap_or(inner))
        }
        Kind::Catch(inner) | Kind::Preprocess { inner, .. } | Kind::Pipe(_, inner) => data(inner),
        Kind::Transform { inner, function } => match ev.on_data(|| {
            ev.deep_copy(ev.awaited(ev.apply(function, &[data(inner), Value::UNKNOWN], node.at)))
        }) {
            Value::Never => Value::UNKNOWN,
            result => result,
        },
    }
}

fn object_output<'a>(
    ev: &Evaluator<'a>,
    node: &'a Node<'a>,
    shape: Value<'a>,
    others: Others<'a>,
) -> Value<'a> {
    let Value::Object(shape) = ev.force(shape) else { return ev.record(Value::UNKNOWN) };
    let mut props = Props::default();
    for prop in shape.props {
        props.set(Prop { value: data_of(ev, prop.value), ..*prop });
    }
    props.label = node.name;
    props.rest = match (shape.rest, others) {
        (Some(unknown), _) => Some(data_of(ev, unknown)),
        (None, Others::Keep) => Some(Value::Any),
        (None, Others::Check(schema)) => Some(data_of(ev, schema)),
        (None, Others::Strip | Others::Refuse) => None,
    };
    props.finish(ev)
}
