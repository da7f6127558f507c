//! Builds unions.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Evaluator;
use crate::typescript::native::Native;
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

/// Up to this many, a search beats a hash set.
const FEW: usize = 16;
/// Far more cases than code that tells its objects apart ever has.
const CROWD: usize = 24;
const INSTANCES_AT_START: usize = 3;

/// Most unions are of a few plain types, so each such is made once. By [`plain_code`]s in a row.
pub type PlainUnions<'a> = RefCell<FxHashMap<u64, &'a [Value<'a>]>>;

/// A union in the making.
struct Members<'a> {
    /// The cases of the first value, which often has them all.
    first: &'a [Value<'a>],
    added: SmallVec<[Value<'a>; 5]>,
    /// Filled once there are many.
    seen: FxHashSet<Identity<'a>>,
}

/// Four bits for a value that has no parts.
#[inline]
fn plain_code(value: Value) -> Option<u64> {
    Some(match value {
        Value::Unknown(None) => 1,
        Value::Unknown(_) if value.is_present_unknown() => 2,
        Value::Any => 3,
        Value::Undefined => 4,
        Value::Null => 5,
        Value::Boolean => 6,
        Value::Number => 7,
        Value::String => 8,
        Value::Date => 9,
        Value::Bytes => 10,
        Value::Error => 11,
        Value::Bool(flag) => 12 + u64::from(flag),
        Value::Str("") => 14,
        Value::Num(number) if number.is_nan() => 15,
        _ => return None,
    })
}

/// For a request's list or object that may hold anything and leads to no other, whether it is a list.
fn blank_kind(case: Value) -> Option<bool> {
    let is_anything = |value: Value| match value {
        Value::Union(cases) => {
            cases.iter().any(|it| it.is_open()) && !cases.iter().any(|it| it.has_parts())
        }
        other => other.is_open(),
    };
    let Value::Cell(slot) = case else { return None };
    match slot.get() {
        _ if slot.is_shared() => None,
        Value::Object(Object { props: [], rest: Some(rest), .. }) => {
            is_anything(*rest).then_some(false)
        }
        Value::List(list) if list.head.get().is_none() => {
            let items = list.items.get();
            let has_many = items.iter().any(|it| it.presence == Presence::Many);
            (has_many && items.iter().all(|it| is_anything(it.value))).then_some(true)
        }
        _ => None,
    }
}

impl<'a> Members<'a> {
    #[inline]
    fn of(first: Value<'a>) -> Self {
        let (added, seen) = Default::default();
        let mut members = Members { first: &[], added, seen };
        match first {
            Value::Union(cases) => members.first = cases,
            only => members.added.push(only),
        }
        members
    }

    fn len(&self) -> usize {
        self.first.len() + self.added.len()
    }

    fn iter(&self) -> impl Iterator<Item = Value<'a>> {
        self.first.iter().chain(&self.added).copied()
    }

    fn has(&self, case: Value<'a>) -> bool {
        self.first.iter().any(|it| it.is(case)) || self.added.iter().any(|it| it.is(case))
    }

    fn add(&mut self, ev: &Evaluator<'a>, value: Value<'a>) {
        let cases = match value {
            Value::Never => return,
            Value::Union(cases) if std::ptr::eq(cases, self.first) => return,
            // The task has run out of steps, which `finish` sees.
            Value::Union(cases) if !ev.spend(cases.len() / 4) => return,
            _ => value.members(),
        };
        if self.seen.is_empty() && (self.added.len() + cases.len()).min(self.len()) > FEW {
            self.seen = self.iter().map(Value::identity).collect();
        }
        for case in cases {
            let is_new = match self.seen.is_empty() {
                true => !self.has(*case),
                false => self.seen.insert(case.identity()),
            };
            if is_new {
                self.added.push(*case);
            }
        }
    }

    /// Loops and recursions make blank objects again and again. In a crowd, the first stands for them.
    fn drop_repeats(&mut self) {
        let mut known: FxHashSet<_> = self.first.iter().filter_map(|it| blank_kind(*it)).collect();
        self.added.retain(|it| blank_kind(*it).is_none_or(|kind| known.insert(kind)));
    }

    /// `known` is given back where it has the same cases.
    fn finish(&mut self, ev: &Evaluator<'a>, known: Value<'a>) -> Value<'a> {
        // What a start makes anew again and again would be a burden to every request.
        if ev.is_starting() {
            let first = self.first;
            let is_twin = |it: &dyn Native<'a>| first.iter().any(|other| it.is_twin_of(*other));
            self.added.retain(|it| !matches!(*it, Value::Native(it) if is_twin(it)));
            if self.iter().filter(|it| matches!(it, Value::Instance(_))).count()
                > INSTANCES_AT_START
            {
                return Value::UNKNOWN;
            }
        }
        if !ev.spend(self.first.len() / 4) {
            return ev.too_complex();
        }
        if self.len() > CROWD && !self.added.is_empty() {
            self.drop_repeats();
        }
        let is_known = |cases: &[Value<'a>]| {
            cases.len() == self.len()
                && (std::ptr::eq(cases, self.first)
                    || (cases.len() <= 4 * FEW && cases.iter().all(|it| self.has(*it))))
        };
        match (known, self.first, &self.added[..]) {
            (_, [], [only]) => *only,
            (Value::Union(cases), ..) if is_known(cases) => known,
            (_, first, []) => Value::Union(first),
            _ => Value::Union(self.stored(ev)),
        }
    }

    fn stored(&self, ev: &Evaluator<'a>) -> &'a [Value<'a>] {
        let (first, added) = (self.first, &self.added[..]);
        ev.spend(self.len() / 4);
        ev.spend_memory(self.len() * size_of::<Value>());
        let case = |at: usize| first.get(at).copied().unwrap_or_else(|| added[at - first.len()]);
        let store = || &*ev.arena.alloc_slice_fill_with(self.len(), case);
        match self.iter().try_fold(0, |code, it| Some(code << 4 | plain_code(it)?)) {
            Some(code) => ev.plain_unions.borrow_mut().entry(code).or_insert_with(store),
            None => store(),
        }
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn union(&self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        self.union_like(values, Value::Never)
    }

    /// `known` is given back where it has the same cases, so that nothing seems to have changed.
    #[inline]
    pub(super) fn union_like(
        &self,
        values: impl IntoIterator<Item = Value<'a>>,
        known: Value<'a>,
    ) -> Value<'a> {
        let mut values = values.into_iter().filter(|value| !matches!(value, Value::Never));
        let Some(first) = values.next() else { return Value::Never };
        let Some(second) = values.find(|value| !value.is(first)) else { return first };
        let mut members = Members::of(first);
        members.add(self, second);
        values.for_each(|value| members.add(self, value));
        members.finish(self, known)
    }

    pub fn or_undefined(&self, value: Value<'a>) -> Value<'a> {
        self.union([value, Value::Undefined])
    }

    pub fn or_null(&self, value: Value<'a>) -> Value<'a> {
        self.union([value, Value::Null])
    }
}
