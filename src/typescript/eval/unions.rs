//! Builds unions and takes them apart.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Evaluator;
use crate::typescript::value::*;

/// Up to this many, a search beats a hash set.
const FEW: usize = 12;
const INSTANCES_AT_START: usize = 3;

pub(in crate::typescript) type Cases<'a> = SmallVec<[Value<'a>; 4]>;
type Members<'a> = SmallVec<[Value<'a>; FEW]>;

impl<'a> Evaluator<'a> {
    pub fn union(&self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let mut values = values.into_iter().filter(|value| !matches!(value, Value::Never));
        let Some(first) = values.next() else { return Value::Never };
        let Some(second) = values.find(|value| !value.is(first)) else { return first };
        let mut all = Members::from_slice(&[first, second]);
        all.extend(values);
        self.union_like(&all, first)
    }

    /// `known` is given back where it has the same cases, so that nothing seems to have changed.
    pub(super) fn union_like(&self, values: &[Value<'a>], known: Value<'a>) -> Value<'a> {
        let (mut members, mut seen) = (Members::new(), FxHashSet::default());
        for (position, value) in values.iter().enumerate() {
            let cases = match value {
                Value::Never => continue,
                _ if position > 0 && values[position - 1].is(*value) => continue,
                Value::Union(inner) if self.spend(inner.len() / 4) => inner,
                Value::Union(_) => return self.too_complex(),
                single => std::slice::from_ref(single),
            };
            if members.is_empty() {
                members.extend_from_slice(cases);
            } else if members.len().min(cases.len()) <= 2 && values.len() <= FEW
                || members.len() + cases.len() <= FEW
            {
                let earlier = members.len();
                for case in cases {
                    if !members[..earlier].iter().any(|it| it.is(*case)) {
                        members.push(*case);
                    }
                }
            } else {
                seen.extend(members[seen.len()..].iter().map(|it| it.identity()));
                members.extend(cases.iter().copied().filter(|it| seen.insert(it.identity())));
            }
        }
        // What a start makes anew again and again would be a burden to every request.
        let instances = members.iter().filter(|it| matches!(it, Value::Instance(_)));
        if self.is_starting() && instances.count() > INSTANCES_AT_START {
            return Value::UNKNOWN;
        }
        let is_known = |cases: &[Value<'a>]| {
            cases.len() == members.len()
                && (values.iter().any(|it| it.is(known))
                    || (cases.len() <= 4 * FEW
                        && cases.iter().all(|case| members.iter().any(|it| it.is(*case)))))
        };
        match (known, &members[..]) {
            (_, []) => Value::Never,
            (_, [only]) => *only,
            (Value::Union(cases), _) if is_known(cases) => known,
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
        self.few_cases(value).into_vec()
    }

    /// The same, with no allocation for most values.
    pub(in crate::typescript) fn few_cases(&self, value: Value<'a>) -> Cases<'a> {
        let mut all = Cases::new();
        self.collect_cases(value, &mut all);
        all
    }

    fn collect_cases(&self, value: Value<'a>, all: &mut Cases<'a>) {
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
}
