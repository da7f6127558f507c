//! The methods of arrays, maps and sets.

use crate::typescript::eval::{Call, Evaluator, decided};
use crate::typescript::native::Observation;
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn array_method(
        &self,
        receiver: Value<'a>,
        list: &'a List<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let replace = |content| {
            if let Value::Cell(slot) = receiver {
                self.note_change(slot);
                self.write(slot, content);
            }
        };
        if name == "push" {
            replace(self.linked_list(Some(list), &call.items(), false));
            return Some(Value::Number);
        }
        let items = self.items(list);
        let fresh = |items: &[Item<'a>]| self.cell(self.list(items));
        let any = || self.union(items.iter().map(|item| item.value));
        let shuffled = || self.array_of(any());
        let callback =
            |item, position| self.apply(call.arg(0), &[item, position, receiver], call.at);
        let mapped = || self.for_items(items, callback);
        Some(match name {
            "map" => fresh(&mapped()),
            "flatMap" => fresh(&self.flattened(&mapped())),
            "flat" => fresh(&self.flattened(items)),
            "filter" => fresh(&self.filtered(items, call)),
            "forEach" => {
                mapped();
                Value::Undefined
            }
            "some" | "every" => {
                let wanted = name == "some";
                let tests = mapped();
                let truth = |item: &Item<'a>| self.truth(item.value);
                let settles = tests
                    .iter()
                    .any(|it| it.presence == Presence::One && truth(it) == Some(wanted));
                let never = !tests.is_empty() && tests.iter().all(|it| truth(it) == Some(!wanted));
                decided((settles || never).then_some(settles == wanted))
            }
            "find" | "findLast" => {
                self.picked(self.item_at(&self.unsure(&self.filtered(items, call)), 0))
            }
            "findIndex" | "findLastIndex" => {
                let tests = mapped();
                let passes =
                    |it: &Item<'a>| self.truth(it.value).filter(|_| it.presence == Presence::One);
                match tests.iter().position(|it| passes(it) != Some(false)) {
                    None if !tests.is_empty() => Value::Num(-1.0),
                    Some(at) if name == "findIndex" && passes(&tests[at]) == Some(true) => {
                        Value::Num(at as f64)
                    }
                    _ => Value::Number,
                }
            }
            "reduce" => self.reduced(items, call),
            "reduceRight" => self.reduced(&items.iter().rev().copied().collect::<Vec<_>>(), call),
            "includes" => decided(self.includes(items, call.arg(0))),
            "indexOf" if self.includes(items, call.arg(0)) == Some(false) => Value::Num(-1.0),
            "join" => self.joined(items, call.arg(0)),
            "concat" => fresh(&[items, &self.flattened(&call.items())].concat()),
            "slice" if call.args.is_empty() => fresh(items),
            "slice" => fresh(&self.unsure(items)),
            "toSorted" | "toReversed" => self.cell(shuffled()),
            "sort" | "reverse" => {
                // The order of names never matters, and each one must stay known.
                if !items.iter().all(|item| matches!(item.value, Value::Str(_)))
                    && self.in_handler()
                {
                    let any = any();
                    replace(self.list(
                        &items.iter().map(|it| Item { value: any, ..*it }).collect::<Vec<_>>(),
                    ));
                }
                receiver
            }
            "at" => self.picked(self.item_at(&self.unsure(items), 0)),
            "unshift" => {
                replace(self.list(&[&call.items(), items].concat()));
                Value::Number
            }
            "pop" | "shift" => {
                replace(shuffled());
                self.item_at(&self.unsure(items), 0)
            }
            "splice" => {
                replace(self.array_of(
                    self.union([any()].into_iter().chain(call.args.iter().skip(2).copied())),
                ));
                self.cell(shuffled())
            }
            "fill" => {
                let kept = if call.args.len() > 1 { any() } else { Value::Never };
                let filled = self.array_of(self.union([call.arg(0), kept]));
                replace(filled);
                self.cell(filled)
            }
            "keys" => self.array_of(Value::Number),
            "values" => receiver,
            "entries" => self.array_of(self.list_of([Value::Number, any()])),
            _ => return None,
        })
    }

    fn unsure(&self, items: &[Item<'a>]) -> Vec<Item<'a>> {
        items
            .iter()
            .map(|item| Item { presence: item.presence.max(Presence::Optional), ..*item })
            .collect()
    }

    fn flattened(&self, items: &[Item<'a>]) -> Vec<Item<'a>> {
        let mut all = Vec::new();
        for item in items {
            let cases = self.cases(item.value);
            let least =
                if cases.len() > 1 { item.presence.max(Presence::Optional) } else { item.presence };
            for case in cases {
                let inner = match self.plain(case) {
                    Value::List(_) => self.iterate(case),
                    unknown if unknown.is_open() => &[Item::many(unknown)],
                    _ => &[Item::one(case)],
                };
                all.extend(
                    inner
                        .iter()
                        .map(|inner| Item { presence: inner.presence.max(least), ..*inner }),
                );
            }
        }
        all
    }

    fn filtered(&self, items: &[Item<'a>], call: &Call<'a>) -> Vec<Item<'a>> {
        let mut verdicts = Vec::new();
        let mut kept = self.for_items(items, |item, position| {
            let passes = |case| self.truth(self.apply(call.arg(0), &[case, position], call.at));
            let verdict = passes(item);
            verdicts.push(verdict);
            match verdict {
                Some(false) => Value::Never,
                Some(true) => item,
                None => self.filter(item, |case| {
                    !case.is_nullish() && !case.is(Value::Bool(false))
                        || passes(case) != Some(false)
                }),
            }
        });
        if verdicts.len() != kept.len() {
            verdicts = vec![None; kept.len()];
        }
        for (item, _) in kept.iter_mut().zip(verdicts).filter(|(_, verdict)| verdict.is_none()) {
            item.presence = item.presence.max(Presence::Optional);
        }
        kept.retain(|item| !matches!(item.value, Value::Never));
        kept
    }

    fn reduced(&self, items: &[Item<'a>], call: &Call<'a>) -> Value<'a> {
        let first = call
            .args
            .get(1)
            .copied()
            .unwrap_or_else(|| self.union(items.iter().map(|item| item.value)));
        let total = self.variable(first);
        self.for_items(items, |item, position| {
            let next = self.apply(call.arg(0), &[total.get(), item, position], call.at);
            // `all.concat(…)` in several branches adds a list for each of them in every round.
            let is_list = |it: &Value<'a>| matches!(self.force(*it), Value::List(_));
            let next = match next {
                Value::Union(cases) if cases.len() > 2 && cases.iter().all(is_list) => {
                    self.cell(self.array_of(self.element(next)))
                }
                _ => next,
            };
            self.write(total, next);
            next
        });
        total.get()
    }

    fn includes(&self, items: &[Item<'a>], wanted: Value<'a>) -> Option<bool> {
        let wanted = self.resolve(wanted);
        self.observe(wanted, Observation::LookedUp(items.len()));
        let is_it = |item: &Item<'a>| {
            let value = self.force(item.value);
            self.equal(value.constant().unwrap_or(value), wanted, true)
        };
        let answers: Vec<_> = items.iter().map(is_it).collect();
        let is_sure = |(item, answer): (&Item, &Option<bool>)| {
            item.presence == Presence::One && *answer == Some(true)
        };
        if items.iter().zip(&answers).any(is_sure) {
            return Some(true);
        }
        (!items.is_empty() && answers.iter().all(|it| *it == Some(false))).then_some(false)
    }

    fn joined(&self, items: &[Item<'a>], separator: Value<'a>) -> Value<'a> {
        if items.is_empty() || items.iter().any(|item| item.presence != Presence::One) {
            return Value::String;
        }
        let separator =
            if matches!(separator, Value::Undefined) { Value::Str(",") } else { separator };
        let parts = itertools::intersperse(items.iter().map(|item| item.value), separator);
        self.concatenate(&parts.collect::<Vec<_>>())
    }

    pub(in crate::typescript) fn collection(&self, items: &[Item<'a>], is_map: bool) -> Value<'a> {
        Value::Collection(
            self.alloc(Collection { entries: self.heap_slot(self.list(items)), is_map }),
        )
    }

    pub(super) fn collection_method(
        &self,
        collection: &'a Collection<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let this = Value::Collection(collection);
        let entries = Value::Cell(collection.entries);
        let column = |position: f64| {
            let part = |item: &Item<'a>| match collection.is_map {
                true => Item {
                    value: self.defined(self.index(
                        item.value,
                        Value::Num(position),
                        false,
                        call.at,
                    )),
                    ..*item
                },
                false => *item,
            };
            self.iterate(this).iter().map(part).collect::<Vec<_>>()
        };
        Some(match name {
            "add" | "set" => {
                let entry = if collection.is_map {
                    self.list_of([call.arg(0), call.arg(1)])
                } else {
                    call.arg(0)
                };
                self.invoke(entries, "push", &Call::new(self.alloc_slice(&[entry]), call.at));
                this
            }
            "get" => self.item_at(&self.unsure(&column(1.0)), 0),
            "has" => decided(self.includes(&column(0.0), call.arg(0))),
            "delete" | "clear" => {
                self.write(collection.entries, self.list(&self.unsure(self.iterate(entries))));
                Value::Boolean
            }
            "keys" => self.list(&column(0.0)),
            "values" => self.list(&column(1.0)),
            "entries" => self.list(self.iterate(this)),
            "forEach" => {
                let key = self.element(self.list(&column(0.0)));
                self.for_items(&column(1.0), |value, _| {
                    self.apply(call.arg(0), &[value, key], call.at)
                });
                Value::Undefined
            }
            _ => return None,
        })
    }
}
