//! `A & B`.

use itertools::Itertools;

use crate::typescript::eval::{Evaluator, Props};
use crate::typescript::value::*;

/// Intersecting unions multiplies their cases.
const MAX_CASES: usize = 2_000;

impl<'a> Evaluator<'a> {
    pub fn intersection(&self, parts: Vec<Value<'a>>) -> Value<'a> {
        let mut objects = Vec::new();
        let mut others = Vec::new();
        for part in parts {
            match self.data(part) {
                Value::Any => {}
                Value::Object(object) => objects.push((part, object)),
                _ => others.push(part),
            }
        }
        let merged = match objects[..] {
            [] => None,
            [(only, _)] => Some(only),
            _ => Some(self.merge_once(objects.iter().map(|(part, _)| *part).collect())),
        };
        merged
            .into_iter()
            .chain(others)
            .reduce(|a, b| self.nested(|| self.intersect(a, b)))
            .unwrap_or(Value::Any)
    }

    /// The same parts always give the same value. Types that refer to each other through
    /// intersections would otherwise grow without end.
    fn merge_once(&self, parts: Vec<Value<'a>>) -> Value<'a> {
        let taken_apart = |part: Value<'a>| {
            let part = self.resolve(part);
            self.merged_parts.borrow().get(&part.identity()).map_or(vec![part], |it| it.to_vec())
        };
        let parts = parts.into_iter().flat_map(taken_apart).unique_by(|part| part.identity());
        // `A & B` and `B & A` get one name.
        let name =
            |part: &Value<'a>| if let Value::Named(named) = part { Some(named.name) } else { None };
        let mut parts = parts.collect_vec();
        if parts.iter().all(|part| name(part).is_some()) {
            parts.sort_by_key(name);
        }
        let parts = self.alloc_slice(&parts);
        if let [only] = parts {
            return *only;
        }
        let key = (
            0,
            Some((0, address(self.task()))),
            parts.iter().map(|part| part.identity()).collect(),
        );
        if let Some(known) = self.instantiated.borrow().get(&key) {
            return *known;
        }
        let mut merged = self.merge(parts);
        let named = |part: &Value<'a>| match part {
            Value::Named(named @ Named { args: [], .. }) => Some(*named),
            _ => None,
        };
        if let Some(all) = parts.iter().map(named).collect::<Option<Vec<_>>>() {
            let name = self.alloc_str(&all.iter().map(|named| named.name).join("And"));
            merged = Value::Named(self.alloc(Named { name, doc: None, body: merged, ..*all[0] }));
        }
        self.instantiated.borrow_mut().insert(key, merged);
        self.merged_parts.borrow_mut().insert(merged.identity(), parts);
        merged
    }

    fn merge(&self, parts: &[Value<'a>]) -> Value<'a> {
        let mut props = Props::default();
        for part in parts {
            let Value::Object(object) = self.data(*part) else { continue };
            props.rest = props.rest.or(object.rest);
            for &theirs in object.props {
                let merged = props.get(theirs.name).map_or(theirs, |&mut mine| Prop {
                    value: self.lazy(move |ev| ev.intersection(vec![mine.value, theirs.value])),
                    optional: mine.optional && theirs.optional,
                    doc: theirs.doc.or(mine.doc),
                    ..mine
                });
                props.set(merged);
            }
        }
        props.finish(self)
    }

    fn intersect(&self, a: Value<'a>, b: Value<'a>) -> Value<'a> {
        match (self.data(a), self.data(b)) {
            (x, y) if x.is(y) => a,
            (Value::Never, _) | (_, Value::Never) => Value::Never,
            (x @ Value::Union(_), y) | (x, y @ Value::Union(_)) => {
                let (left, right) = (self.cases(x), self.cases(y));
                if left.len() * right.len() > MAX_CASES {
                    return self.too_complex();
                }
                let pairs = itertools::iproduct!(left, right);
                self.union(pairs.map(|(a, b)| self.nested(|| self.intersect(a, b))))
            }
            (Value::Any, _) => b,
            (_, Value::Any) => a,
            (Value::Object(_), Value::Object(_)) => self.merge_once(vec![a, b]),
            (Value::Object(known), unknown @ Value::Unknown(_))
            | (unknown @ Value::Unknown(_), Value::Object(known)) => {
                let mut props = Props::of(known);
                props.rest = Some(unknown);
                props.finish(self)
            }
            (Value::Unknown(_), _) => b,
            (_, Value::Unknown(_)) => a,
            (x, y) if x.is_nullish() || y.is_nullish() => Value::Never,
            // An object beside anything else is a brand.
            (Value::Object(_), _) => b,
            (_, Value::Object(_)) => a,
            (x @ Value::List(_), y @ Value::List(_)) => self
                .array_of(self.lazy(move |ev| ev.intersection(vec![ev.element(x), ev.element(y)]))),
            (x, y) if x.widened().is(y) => a,
            (x, y) if y.widened().is(x) => b,
            (Value::Function(_) | Value::Native(_), _) => a,
            _ => Value::Never,
        }
    }
}
