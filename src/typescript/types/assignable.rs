//! Decides whether one type is assignable to another, and binds type placeholders as it goes.

use crate::typescript::eval::Evaluator;
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

/// Types that agree this deep are taken to agree, which ends recursive ones.
const DEPTH: usize = 5;

/// False beats unknown, and unknown beats true.
fn all(verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for verdict in verdicts {
        match verdict {
            Some(false) => return verdict,
            None => result = None,
            Some(true) => {}
        }
    }
    result
}

fn any(verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    all(verdicts.map(|verdict| verdict.map(|fits| !fits))).map(|none| !none)
}

impl<'a> Evaluator<'a> {
    /// `None` where an unknown part decides.
    pub fn is_assignable(&self, source: Value<'a>, target: Value<'a>) -> Option<bool> {
        self.fits(source, target, DEPTH)
    }

    fn fits(&self, source: Value<'a>, target: Value<'a>, depth: usize) -> Option<bool> {
        let (source, target) = (self.resolve(source), self.resolve(target));
        if let Value::Placeholder(bound) = target {
            bound.set(Some(source));
            return Some(true);
        }
        if depth == 0 || source.is(target) {
            return Some(true);
        }
        if let (Value::Named(a), Value::Named(b)) = (source, target)
            && (a.name, address(a.at.source)) == (b.name, address(b.at.source))
        {
            return all(a.args.iter().zip(b.args).map(|(a, b)| self.fits(*a, *b, depth - 1)));
        }
        self.deeper(|| self.fits_structurally(source, self.data(source), self.data(target), depth))?
    }

    fn fits_structurally(
        &self,
        named: Value<'a>,
        source: Value<'a>,
        target: Value<'a>,
        depth: usize,
    ) -> Option<bool> {
        match (source, target) {
            (_, Value::Any) | (Value::Never, _) => Some(true),
            _ if source.is_open() || target.is_open() => None,
            (Value::Union(_), _) => {
                all(self.cases(source).into_iter().map(|case| self.fits(case, target, depth)))
            }
            (_, Value::Union(cases)) => {
                any(cases.iter().map(|case| self.fits(named, *case, depth)))
            }
            (Value::Promise(a), Value::Promise(b)) => self.fits(*a, *b, depth),
            (Value::List(a), Value::List(b)) => self.list_fits(a, b, depth - 1),
            (Value::Object(a), Value::Object(b)) => self.object_fits(a, b, depth - 1),
            (Value::Function(a), Value::Function(b)) => {
                let params = self.parameter_types(a).into_iter().zip(self.parameter_types(b));
                params
                    .filter(|(_, wanted)| matches!(self.resolve(*wanted), Value::Placeholder(_)))
                    .for_each(|(a, b)| _ = self.fits(a, b, 1));
                let wanted = self.return_type(target, b.at());
                if matches!(wanted, Value::Any) {
                    Some(true)
                } else {
                    self.fits(self.return_type(source, a.at()), wanted, depth - 1)
                }
            }
            (Value::Native(_), _) | (_, Value::Native(_)) => None,
            (_, Value::Object(shape)) => {
                let is_primitive =
                    matches!(source.widened(), Value::String | Value::Number | Value::Boolean);
                let takes_primitives = shape.props.is_empty() && shape.rest.is_none();
                let takes_any_key = shape.rest.is_none_or(|rest| self.force(rest).is_open());
                let needs_nothing = takes_any_key && shape.props.iter().all(|prop| prop.optional);
                Some(
                    !source.is_nullish()
                        && if is_primitive { takes_primitives } else { needs_nothing },
                )
            }
            _ => Some(match (source.constant(), target.constant()) {
                (Some(a), Some(b)) => a.is(b),
                _ => source.widened().is(target),
            }),
        }
    }

    fn object_fits(
        &self,
        source: &'a Object<'a>,
        target: &'a Object<'a>,
        depth: usize,
    ) -> Option<bool> {
        let named = target.props.iter().map(|wanted| match self.prop(source, wanted.name) {
            None => Some(wanted.optional),
            Some(given) if given.optional && !wanted.optional => Some(false),
            Some(given) if wanted.optional => {
                self.fits(self.defined(given.value), wanted.value, depth)
            }
            Some(given) => self.fits(given.value, wanted.value, depth),
        });
        let others = target.rest.iter().filter(|rest| !self.force(**rest).is_open()).map(|rest| {
            self.fits(
                self.union(source.props.iter().map(|prop| prop.value).chain(source.rest)),
                *rest,
                depth,
            )
        });
        all(named.chain(others))
    }

    fn list_fits(&self, source: &'a List<'a>, target: &'a List<'a>, depth: usize) -> Option<bool> {
        let mut given = self.items(source);
        let mut verdicts = Vec::new();
        for wanted in self.items(target) {
            verdicts.push(match (wanted.presence, given) {
                (Presence::Many, _) => {
                    let rest = std::mem::take(&mut given);
                    // `...infer Rest` stands for the rest as a tuple, and `(infer E)[]` for an item.
                    if target.is_tuple && wanted.value.is_open() {
                        None
                    } else {
                        self.fits(
                            self.union(rest.iter().map(|item| item.value)),
                            wanted.value,
                            depth,
                        )
                    }
                }
                (presence, [first, rest @ ..]) if first.presence <= presence => {
                    given = rest;
                    self.fits(first.value, wanted.value, depth)
                }
                (presence, _) => Some(presence == Presence::Optional),
            });
        }
        all(verdicts.into_iter().chain([Some(given.is_empty())]))
    }
}
