//! What a slot holds where paths meet.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Evaluator, Props};
use crate::typescript::distinct::Distinct;
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    /// Most paths have only narrowed a value, so that what they leave adds up to what was there.
    pub(super) fn join_all(
        &self,
        slot: &Slot<'a>,
        values: &[Value<'a>],
        before: Value<'a>,
    ) -> Value<'a> {
        match before {
            _ if values.iter().all(|it| it.is(values[0])) => values[0],
            _ if !slot.is_heap => self.union_like(values.iter().copied(), before),
            Value::Object(before) if let Some(joined) = self.join_alike(values, before) => joined,
            _ => {
                let distinct = values.iter().copied().distinct_by(|it| it.identity());
                distinct.reduce(|a, b| self.join(slot, a, b, false)).unwrap_or(before)
            }
        }
    }

    /// `None` unless all are objects that differ from `before` in the values of their fields alone.
    fn join_alike(&self, values: &[Value<'a>], before: &'a Object<'a>) -> Option<Value<'a>> {
        let traits = |it: &Object<'a>| {
            (it.props.len(), it.exact, it.record.map(address), it.rest.map(Value::identity))
        };
        let alike = |value: &Value<'a>| match *value {
            Value::Object(it) if traits(it) == traits(before) => Some(it.props),
            _ => None,
        };
        let all: SmallVec<[_; 4]> = values.iter().map(alike).collect::<Option<_>>()?;
        let mut joined = None;
        for (position, old) in before.props.iter().enumerate() {
            let column = || all.iter().map(|props| &props[position]);
            column().all(|it| is_same_text(it.name, old.name)).then_some(())?;
            let optional = column().any(|it| it.optional);
            let value = match column().all(|it| it.value.is(old.value)) {
                true => old.value,
                false => self.union_like(column().map(|it| it.value), old.value),
            };
            if optional != old.optional || !value.is(old.value) {
                let props = joined.get_or_insert_with(|| Props::of(before));
                *props.iter_mut().nth(position)? = Prop { value, optional, ..*old };
            }
        }
        Some(joined.map_or(Value::Object(before), |it| it.finish(self)))
    }

    /// `looped` means that `b` may have happened often.
    pub(super) fn join(
        &self,
        slot: &Slot<'a>,
        a: Value<'a>,
        b: Value<'a>,
        looped: bool,
    ) -> Value<'a> {
        match (a, b) {
            _ if a.is(b) => a,
            (Value::Object(a), Value::Object(b)) if slot.is_heap => self.join_objects(a, b, looped),
            (Value::List(a), Value::List(b)) if slot.is_heap => self.join_lists(a, b, looped),
            _ => self.join_values(a, b, looped),
        }
    }

    fn join_values(&self, a: Value<'a>, b: Value<'a>, looped: bool) -> Value<'a> {
        let widen = |value| match value {
            Value::Num(_) | Value::Str(_) if looped => value.widened(),
            other => other,
        };
        if a.is(b) { a } else { self.union([widen(a), widen(b)]) }
    }

    fn join_objects(&self, a: &'a Object<'a>, b: &'a Object<'a>, looped: bool) -> Value<'a> {
        let mut props = Props::with_capacity(a.props.len().max(b.props.len()));
        // One is mostly a changed copy of the other, with the same names in the same order.
        let alike = a.props.iter().zip(b.props).take_while(|(a, b)| is_same_text(a.name, b.name));
        let alike = alike.count();
        for (position, mine) in a.props.iter().enumerate() {
            let theirs =
                if position < alike { b.props.get(position) } else { self.prop(b, mine.name) };
            props.push(match theirs {
                Some(theirs) => Prop {
                    value: self.join_values(mine.value, theirs.value, looped),
                    optional: mine.optional || theirs.optional,
                    ..*mine
                },
                None => self.or_among(*mine, b.rest),
            });
        }
        let added = b.props[alike..].iter().filter(|theirs| self.prop(a, theirs.name).is_none());
        added.for_each(|theirs| props.push(self.or_among(*theirs, a.rest)));
        let rests = || a.rest.into_iter().chain(b.rest);
        props.rest = rests().next().map(|_| self.union(rests()));
        props.exact = a.exact && b.exact;
        props.record = super::objects::joined_record(a.record, b.record);
        props.finish_like(self, a)
    }

    fn join_lists(&self, a: &'a List<'a>, b: &'a List<'a>, looped: bool) -> Value<'a> {
        let (a, b) = (self.items(a), self.items(b));
        let shared = a
            .iter()
            .zip(b)
            .take_while(|(a, b)| a.value.is(b.value) && a.presence == b.presence)
            .count();
        let least = if looped { Presence::Many } else { Presence::Optional };
        let unsure = a[shared..].iter().chain(&b[shared..]);
        let unsure = unsure.map(|item| Item { presence: item.presence.max(least), ..*item });
        // One item that stands for many covers its repeats.
        let is_many = |it: &Item<'a>| it.presence == Presence::Many;
        let repeats = |a: &Item<'a>, b: &Item<'a>| is_many(a) && is_many(b) && a.value.is(b.value);
        self.list(&a[..shared].iter().copied().chain(unsure).dedup_by(repeats).collect_vec())
    }
}
