//! Builds, takes apart and joins unions.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::{Evaluator, Props};
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

/// Up to this many, a search beats a hash set.
const FEW: usize = 12;
const INSTANCES_AT_START: usize = 3;

impl<'a> Evaluator<'a> {
    pub fn union(&self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let mut values = values.into_iter().filter(|value| !matches!(value, Value::Never));
        let Some(first) = values.next() else { return Value::Never };
        let mut others = values.filter(|value| !value.is(first)).peekable();
        if others.peek().is_none() {
            return first;
        }
        let mut members = SmallVec::<[_; FEW]>::new();
        for value in [first].into_iter().chain(others) {
            match value {
                Value::Union(inner) if self.spend(inner.len() / 4) => {
                    members.extend_from_slice(inner)
                }
                Value::Union(_) => return self.too_complex(),
                single => members.push(single),
            }
        }
        if members.len() > FEW {
            let mut seen = FxHashSet::with_capacity_and_hasher(members.len(), FxBuildHasher);
            members.retain(|member| seen.insert(member.identity()));
        } else {
            for index in (1..members.len()).rev() {
                if members[..index].iter().any(|earlier| earlier.is(members[index])) {
                    members.remove(index);
                }
            }
        }
        // What a start makes anew again and again would be a burden to every request.
        let instances = members.iter().filter(|it| matches!(it, Value::Instance(_)));
        if self.is_starting() && instances.count() > INSTANCES_AT_START {
            return Value::UNKNOWN;
        }
        match (first, &members[..]) {
            (Value::Union(same), _) if same.len() == members.len() => first,
            (_, [only]) => *only,
            _ => Value::Union(self.alloc_slice(&members)),
        }
    }

    pub fn or_undefined(&self, value: Value<'a>) -> Value<'a> {
        self.union([value, Value::Undefined])
    }

    pub fn or_null(&self, value: Value<'a>) -> Value<'a> {
        self.union([value, Value::Null])
    }

    /// The cases of a value that is a union, or that its library can split.
    fn split(&self, value: Value<'a>) -> Option<&'a [Value<'a>]> {
        match self.force(value) {
            Value::Union(members) => Some(members),
            Value::Native(native) => match native.as_data()?.cases(self)? {
                Value::Union(members) => Some(members),
                only => Some(self.alloc_slice(&[only])),
            },
            _ => None,
        }
    }

    /// Every case of a value, with names and cells kept.
    pub fn cases(&self, value: Value<'a>) -> Vec<Value<'a>> {
        let mut all = Vec::new();
        self.collect_cases(value, &mut all);
        all
    }

    fn collect_cases(&self, value: Value<'a>, all: &mut Vec<Value<'a>>) {
        let Some(cases) = self.split(value) else {
            return all
                .extend((!matches!(self.force(value), Value::Never)).then(|| self.resolve(value)));
        };
        if self.deeper(|| cases.iter().for_each(|case| self.collect_cases(*case, all))).is_none() {
            all.push(self.too_complex());
        }
    }

    /// Applies `change` to each case. Where none changes, the value keeps its name.
    pub fn map_cases(
        &self,
        value: Value<'a>,
        change: &dyn Fn(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Some(cases) = self.split(value) else { return change(self.resolve(value)) };
        self.nested(|| {
            let changed: SmallVec<[_; FEW]> =
                cases.iter().map(|case| self.map_cases(*case, change)).collect();
            let same = changed.iter().zip(cases).all(|(new, old)| new.is(self.resolve(*old)));
            if same { value } else { self.union(changed) }
        })
    }

    /// The cases whose content passes.
    pub fn filter(&self, value: Value<'a>, keep: impl Fn(Value<'a>) -> bool) -> Value<'a> {
        self.map_cases(value, &|case| if keep(self.force(case)) { case } else { Value::Never })
    }

    pub fn non_nullish(&self, value: Value<'a>) -> Value<'a> {
        self.filter(value, |case| !case.is_nullish())
    }

    /// A value that a test has found to be there, which an unknown one then remembers.
    pub(super) fn surely_there(&self, value: Value<'a>) -> Value<'a> {
        let is_unknown = |case| matches!(case, Value::Unknown(None) | Value::Any);
        self.map_cases(value, &|case| {
            if is_unknown(case) && self.in_handler() { Value::PRESENT } else { case }
        })
    }

    pub fn defined(&self, value: Value<'a>) -> Value<'a> {
        self.filter(value, |case| !matches!(case, Value::Undefined))
    }

    /// What a slot holds where two paths meet. `looped` means that `b` may have happened often.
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
            Value::Num(_) | Value::Str(_) if looped && !a.is(b) => value.widened(),
            other => other,
        };
        self.union([widen(a), widen(b)])
    }

    fn join_objects(&self, a: &'a Object<'a>, b: &'a Object<'a>, looped: bool) -> Value<'a> {
        let mut props = Props::default();
        for mine in a.props {
            props.set(match self.prop(b, mine.name) {
                Some(theirs) => Prop {
                    value: self.join_values(mine.value, theirs.value, looped),
                    optional: mine.optional || theirs.optional,
                    ..*mine
                },
                None => self.or_among(*mine, b.rest),
            });
        }
        let added = b.props.iter().filter(|theirs| self.prop(a, theirs.name).is_none());
        added.for_each(|theirs| props.set(self.or_among(*theirs, a.rest)));
        let rests = || a.rest.into_iter().chain(b.rest);
        props.rest = rests().next().map(|_| self.union(rests()));
        props.exact = a.exact && b.exact;
        props.record = super::objects::joined_record(a.record, b.record);
        props.finish(self)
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
        self.list(&a[..shared].iter().copied().chain(unsure).collect_vec())
    }
}
