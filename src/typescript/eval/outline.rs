//! Shallow hashes of values, which tell when following code once more would show nothing new.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHasher};
use smallvec::SmallVec;

use super::Evaluator;
use crate::typescript::value::*;

/// How far into a value an outline goes.
const DEPTH: usize = 3;
/// Past so many parts, it stays at the surface.
const MAX_PARTS: usize = 400;

struct Outliner<'e, 'a> {
    ev: &'e Evaluator<'a>,
    parts_left: Cell<usize>,
    /// Whether `string | "a"` differs from `string`.
    keeps_constants: bool,
}

impl<'a> Evaluator<'a> {
    /// Equal for two values that look the same near their surface. It works nothing out.
    pub fn outline(&self, value: Value<'a>) -> u64 {
        Outliner::of(self, value, true)
    }

    /// Whether code could go another way with one of them than with the other.
    pub(super) fn differ_for_code(&self, a: Value<'a>, b: Value<'a>) -> bool {
        !a.is(b) && Outliner::of(self, a, false) != Outliner::of(self, b, false)
    }
}

impl<'e, 'a> Outliner<'e, 'a> {
    fn of(ev: &'e Evaluator<'a>, value: Value<'a>, keeps_constants: bool) -> u64 {
        Outliner { ev, parts_left: Cell::new(MAX_PARTS), keeps_constants }.value(value, DEPTH)
    }

    fn value(&self, value: Value<'a>, depth: usize) -> u64 {
        self.parts_left.update(|left| left.saturating_sub(1));
        let depth = if self.parts_left.get() == 0 { 0 } else { depth };
        let hasher = FxBuildHasher;
        match value {
            Value::Cell(slot) => self.value(slot.get(), depth),
            Value::Union(cases) => self.set(cases, depth),
            Value::Object(object) if depth > 0 => {
                let depth = if object.exact { depth - 1 } else { 0 };
                self.ev.spend(object.props.len() / 4);
                let mut parts = FxHasher::default();
                object.rest.map(|rest| self.value(rest, depth)).hash(&mut parts);
                for it in object.props {
                    (it.name, it.optional, self.value(it.value, depth)).hash(&mut parts);
                }
                parts.finish()
            }
            Value::List(list) if depth > 0 => {
                let cases = self.ev.items(list).iter().flat_map(|it| it.value.members());
                hasher
                    .hash_one([self.set(&cases.copied().collect::<SmallVec<[_; 8]>>(), depth - 1)])
            }
            Value::Named(named) => hasher.hash_one(named.name),
            Value::Bool(_) => hasher.hash_one(value.identity()),
            Value::Num(_) | Value::Str(_) | Value::Literal(_) if depth + 1 >= DEPTH => {
                hasher.hash_one(value.identity())
            }
            _ => hasher.hash_one(discriminant(&value.widened())),
        }
    }

    fn set(&self, cases: &[Value<'a>], depth: usize) -> u64 {
        let general = cases.iter().filter(|it| !self.keeps_constants && it.constant().is_none());
        let general = general.fold(0, |all, it| all | kind(*it));
        let own =
            cases.iter().filter(|it| it.constant().is_none() || kind(it.widened()) & general == 0);
        let mut all: SmallVec<[_; 16]> = own.map(|it| self.value(*it, depth)).collect();
        self.ev.spend(cases.len() / 4);
        all.sort_unstable();
        all.dedup();
        if let [only] = all[..] { only } else { FxBuildHasher.hash_one(all) }
    }
}

/// A bit for each type that has constants.
fn kind(value: Value) -> u8 {
    match value {
        Value::Boolean => 1,
        Value::Number => 2,
        Value::String => 4,
        _ => 0,
    }
}
