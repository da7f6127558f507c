//! Makes, reads and iterates over lists.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use crate::typescript::distinct::Distinct;
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub fn list(&self, items: &[Item<'a>]) -> Value<'a> {
        self.linked_list(None, items, false)
    }

    pub fn tuple(&self, items: &[Item<'a>]) -> Value<'a> {
        self.linked_list(None, items, true)
    }

    pub fn array_of(&self, element: Value<'a>) -> Value<'a> {
        self.list(&[Item::many(element)])
    }

    pub fn list_of(&self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        self.list(&values.into_iter().map(Item::one).collect::<Vec<_>>())
    }

    pub(in crate::typescript) fn linked_list(
        &self,
        head: Option<&'a List<'a>>,
        items: &[Item<'a>],
        is_tuple: bool,
    ) -> Value<'a> {
        if !self.can_afford(items.len()) {
            return self.too_complex();
        }
        let (head, items) = (Cell::new(head), Cell::new(self.alloc_slice(items)));
        Value::List(self.alloc(List { head, items, is_tuple }))
    }

    pub fn items(&self, list: &'a List<'a>) -> &'a [Item<'a>] {
        if list.head.get().is_some() {
            list.items.set(self.alloc_slice(&list.all_items()));
            list.head.set(None);
        }
        list.items.get()
    }

    /// What iterating over a value gives. Unknown items stand for what cannot be told.
    pub fn iterate(&self, value: Value<'a>) -> &'a [Item<'a>] {
        let only = |element| self.alloc_slice(&[Item::many(element)]);
        let content = self.force(value);
        if !self.spend(1) {
            return only(self.too_complex());
        }
        match content {
            Value::List(list) => self.items(list),
            Value::Collection(collection) => {
                let entries = self.iterate(collection.entries.get());
                // A set drops repeats, so only the presence of distinct constants is sure.
                let is_sure = |item: &Item| collection.is_map || item.value.constant().is_some();
                let distinct = entries.iter().distinct_by(|item| item.value.identity());
                let unsure = |item: &Item<'a>| {
                    if is_sure(item) {
                        *item
                    } else {
                        Item { presence: item.presence.max(Presence::Optional), ..*item }
                    }
                };
                self.alloc_slice(&distinct.map(unsure).collect::<Vec<_>>())
            }
            Value::Union(_) => self.iterate_cases(self.cases(self.non_nullish(value))),
            // `for await (const chunk of req)`.
            Value::Native(stream) if stream.as_data().is_none() => only(stream.item(self)),
            Value::Native(native) => {
                let list = native.as_data().map_or(Value::UNKNOWN, |data| data.iterate(self));
                self.deeper(|| self.iterate(list)).unwrap_or_else(|| only(Value::UNKNOWN))
            }
            Value::String | Value::Str(_) => only(Value::String),
            Value::Never | Value::Undefined | Value::Null => &[],
            other => only(other.unknown_part()),
        }
    }

    fn iterate_cases(&self, cases: Vec<Value<'a>>) -> &'a [Item<'a>] {
        if let [only] = cases[..] {
            return self.iterate(only);
        }
        let lists: Vec<_> = cases.into_iter().map(|case| self.iterate(case)).collect();
        let mut counts = FxHashMap::default();
        for list in &lists {
            let sure = list.iter().filter(|item| item.presence == Presence::One);
            for identity in sure.map(|item| item.value.identity()).distinct_by(|it| *it) {
                *counts.entry(identity).or_insert(0) += 1;
            }
        }
        let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
        for (position, list) in lists.iter().enumerate() {
            let mut repeats = FxHashMap::default();
            for item in *list {
                let identity = item.value.identity();
                let presence = item.presence.max(Presence::Optional);
                let repeat = *repeats.entry(identity).and_modify(|it| *it += 1).or_insert(0);
                // Lists that grew from one list share its items, which would double at each join.
                match counts.get(&identity) == Some(&lists.len()) {
                    true => all.extend((position == 0).then_some(*item)),
                    false if seen.insert((identity, repeat, presence == Presence::Many)) => {
                        all.push(Item { presence, ..*item })
                    }
                    false => {}
                }
            }
        }
        self.alloc_slice(&all)
    }

    /// Any one of the items.
    pub fn element(&self, value: Value<'a>) -> Value<'a> {
        self.union(self.iterate(value).iter().map(|item| item.value))
    }

    /// The values of a list whose every item is surely there.
    pub fn exact_values(&self, value: Value<'a>) -> Option<Vec<Value<'a>>> {
        let Value::List(list) = self.force(value) else { return None };
        let sure = |item: &Item<'a>| (item.presence == Presence::One).then_some(item.value);
        self.items(list).iter().map(sure).collect()
    }
}
