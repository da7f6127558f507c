//! `A & B`.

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
            _ => Some(self.merge(objects.iter().map(|(_, object)| *object))),
        };
        merged
            .into_iter()
            .chain(others)
            .reduce(|a, b| self.nested(|| self.intersect(a, b)))
            .unwrap_or(Value::Any)
    }

    fn merge(&self, objects: impl Iterator<Item = &'a Object<'a>>) -> Value<'a> {
        let mut props = Props::default();
        for object in objects {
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
                let (left, right) = (self.members(x), self.members(y));
                if left.len() * right.len() > MAX_CASES {
                    return self.too_complex();
                }
                let pairs = itertools::iproduct!(left, right);
                self.union(pairs.map(|(a, b)| self.nested(|| self.intersect(a, b))))
            }
            (Value::Any, _) => b,
            (_, Value::Any) => a,
            (Value::Object(x), Value::Object(y)) => self.merge([x, y].into_iter()),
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
            (Value::Function(_) | Value::Foreign(_), _) => a,
            _ => Value::Never,
        }
    }
}
