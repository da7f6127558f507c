//! Takes unions apart, and changes or filters their cases.

use smallvec::SmallVec;

use super::Evaluator;
use crate::typescript::native::Native;
use crate::typescript::value::*;

pub(in crate::typescript) type Cases<'a> = SmallVec<[Value<'a>; 4]>;

impl<'a> Evaluator<'a> {
    /// The cases of a value that is a union, or that its library can split.
    #[inline(always)]
    fn split(&self, value: Value<'a>) -> Option<&'a [Value<'a>]> {
        match self.force(value) {
            Value::Union(members) => Some(members),
            Value::Native(native) => self.split_native(native),
            _ => None,
        }
    }

    fn split_native(&self, native: &'a dyn Native<'a>) -> Option<&'a [Value<'a>]> {
        match native.as_data()?.cases(self)? {
            Value::Union(members) => Some(members),
            only => Some(self.alloc_slice(&[only])),
        }
    }

    /// Every case of a value, with names and cells kept.
    pub fn cases(&self, value: Value<'a>) -> Vec<Value<'a>> {
        self.few_cases(value).into_vec()
    }

    /// The same, with no allocation for most values.
    pub(in crate::typescript) fn few_cases(&self, value: Value<'a>) -> Cases<'a> {
        let mut all = Cases::new();
        self.collect_cases(value, &mut all);
        all
    }

    #[inline]
    fn collect_cases(&self, value: Value<'a>, all: &mut Cases<'a>) {
        match self.split(value) {
            Some(cases) => self.collect_each(cases, all),
            None if matches!(self.force(value), Value::Never) => {}
            None => all.push(self.resolve(value)),
        }
    }

    fn collect_each(&self, cases: &[Value<'a>], all: &mut Cases<'a>) {
        if self.deeper(|| cases.iter().for_each(|case| self.collect_cases(*case, all))).is_none() {
            all.push(self.too_complex());
        }
    }

    /// Applies `change` to each case. Where none changes, the value keeps its name.
    #[inline]
    pub fn map_cases(
        &self,
        value: Value<'a>,
        change: &dyn Fn(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        match self.split(value) {
            Some(cases) => self.map_each(cases, change).unwrap_or(value),
            None => change(self.resolve(value)),
        }
    }

    /// `None` where none changes.
    fn map_each(
        &self,
        cases: &'a [Value<'a>],
        change: &dyn Fn(Value<'a>) -> Value<'a>,
    ) -> Option<Value<'a>> {
        let mapped = self.deeper(|| {
            let mut all = cases.iter().map(|case| self.map_cases(*case, change)).enumerate();
            let (kept, first) = all.find(|(at, new)| !new.is(self.resolve(cases[*at])))?;
            let kept = cases[..kept].iter().map(|case| self.resolve(*case));
            Some(self.union(kept.chain([first]).chain(all.map(|(_, new)| new))))
        });
        mapped.unwrap_or(Some(self.too_complex()))
    }

    /// The cases whose content passes.
    pub fn filter(&self, value: Value<'a>, keep: impl Fn(Value<'a>) -> bool) -> Value<'a> {
        self.map_cases(value, &|case| if keep(self.force(case)) { case } else { Value::Never })
    }

    pub fn non_nullish(&self, value: Value<'a>) -> Value<'a> {
        self.filter(value, |case| !case.is_nullish())
    }

    /// A value that a test has found to be there, which an unknown one then remembers.
    pub fn surely_there(&self, value: Value<'a>) -> Value<'a> {
        let is_unknown = |case| matches!(case, Value::Unknown(None) | Value::Any);
        self.map_cases(value, &|case| {
            if is_unknown(case) && self.in_handler() { Value::PRESENT } else { case }
        })
    }

    pub fn defined(&self, value: Value<'a>) -> Value<'a> {
        self.filter(value, |case| !matches!(case, Value::Undefined))
    }
}
