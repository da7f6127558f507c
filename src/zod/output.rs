//! What a schema gives out: the data that a handler works with.

use super::node::{Kind, Node, Others};
use super::{Thing, Zod};
use crate::typescript::{Evaluator, Item, Prop, Props, Value};

impl<'a> Zod<'a> {
    /// The data of a schema, which still knows the schema's input side.
    pub fn data(&self, ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
        let Some(node) = self.node(ev, schema) else {
            return match ev.force(schema) {
                Value::Union(cases) => {
                    ev.nested(|| ev.union(cases.iter().map(|case| self.data(ev, *case))))
                }
                unknown @ Value::Unknown(_) => unknown,
                _ => Value::UNKNOWN,
            };
        };
        let data = node.data.get().unwrap_or_else(|| self.wrap(Thing::Data(node)));
        node.data.set(Some(data));
        data
    }

    pub(super) fn output(&self, ev: &Evaluator<'a>, node: &'a Node<'a>) -> Value<'a> {
        if node.output.get().is_none() {
            node.output.set(Some(Value::UNKNOWN));
            node.output.set(Some(ev.nested(|| self.kind_output(ev, node))));
        }
        node.output.get().unwrap_or(Value::UNKNOWN)
    }

    fn kind_output(&self, ev: &Evaluator<'a>, node: &'a Node<'a>) -> Value<'a> {
        let data = |schema| self.data(ev, schema);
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
            Kind::Object { shape, others } => self.object_output(ev, node, shape, others),
            Kind::Union(cases) => ev.union(ev.iterate(cases).iter().map(|case| data(case.value))),
            Kind::Intersection(left, right) => ev.intersection(vec![data(left), data(right)]),
            Kind::Optional(inner) => ev.or_undefined(data(inner)),
            Kind::Nullable(inner) => ev.or_null(data(inner)),
            Kind::NonOptional(inner) | Kind::Default(inner, _) => ev.defined(data(inner)),
            Kind::Through(inner) => {
                // A recursive schema is named where it is lazy, and needs that name within.
                if let Some(inner) = self.node(ev, inner) {
                    inner.name.set(inner.name.get().or(node.name.get()));
                }
                data(inner)
            }
            Kind::Catch(inner) | Kind::Preprocess { inner, .. } | Kind::Pipe(_, inner) => {
                data(inner)
            }
            Kind::Transform { inner, function } => match ev.on_data(|| {
                ev.frozen(ev.awaited(ev.apply(function, &[data(inner), Value::UNKNOWN], node.at)))
            }) {
                Value::Never => Value::UNKNOWN,
                result => result,
            },
        }
    }

    fn object_output(
        &self,
        ev: &Evaluator<'a>,
        node: &'a Node<'a>,
        shape: Value<'a>,
        others: Others<'a>,
    ) -> Value<'a> {
        let Value::Object(shape) = ev.force(shape) else { return ev.record(Value::UNKNOWN) };
        let mut props = Props::default();
        for prop in shape.props {
            props.set(Prop { value: self.data(ev, prop.value), ..*prop });
        }
        props.label = node.name.get();
        props.rest = match (shape.rest, others) {
            (Some(unknown), _) => Some(self.data(ev, unknown)),
            (None, Others::Keep) => Some(Value::Any),
            (None, Others::Check(schema)) => Some(self.data(ev, schema)),
            (None, Others::Strip | Others::Refuse) => None,
        };
        props.finish(ev)
    }
}
