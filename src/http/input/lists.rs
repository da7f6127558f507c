//! An input that code tests with `Array.isArray`, and may then use either way.

use std::cell::Cell;

use super::{Input, Listing};
use crate::libraries::guard::Part;
use crate::typescript::{Evaluator, Log, Slot, Value};

pub struct ListTest<'a> {
    /// Its outcome on the current path.
    outcome: &'a Slot<'a>,
    /// Code uses the input where it is no list.
    has_other_use: Cell<bool>,
    /// A schema gets it there, so that a list may pass that schema by.
    is_parsed_as_item: Cell<bool>,
    /// The types that it is given behind one outcome alone.
    one_sided: Log<'a, Value<'a>>,
}

impl<'a> Input<'a> {
    pub fn is_tested_for_list(&self) -> bool {
        self.used_as.iter().any(|it| matches!(it, Value::List(_)))
    }

    pub(super) fn note_list_test(&self, ev: &Evaluator<'a>, is_list: bool) {
        if self.trial.is_none() {
            let test = self.list_test.get_or_init(|| {
                let (outcome, one_sided) = (ev.path_slot(Value::Boolean), Log::new(ev));
                let (has_other_use, is_parsed_as_item) = Default::default();
                ev.alloc(ListTest { outcome, has_other_use, is_parsed_as_item, one_sided })
            });
            ev.write(test.outcome, Value::Bool(is_list));
        }
    }

    /// Code does something with it, such as giving it a type.
    pub(super) fn note_use(&self, ty: Option<Value<'a>>) {
        if let Some(test) = self.list_test.get()
            && let Value::Bool(is_list) = test.outcome.glance()
        {
            test.has_other_use.update(|has| has || !is_list);
            match ty {
                Some(ty) if ty.as_parsed().is_none() => test.one_sided.push(ty),
                Some(_) => test.is_parsed_as_item.update(|is| is || !is_list),
                None => {}
            }
        }
    }

    /// Code tests it for an object too, and goes on with it where it is no list.
    pub fn is_walked_as_object(&self) -> bool {
        self.list_test.get().is_some_and(|it| it.has_other_use.get())
            && self.used_as.iter().any(|it| matches!(it, Value::Object(_)))
    }

    pub fn is_parsed_as_item(&self) -> bool {
        self.list_test.get().is_some_and(|it| it.is_parsed_as_item.get())
    }

    /// A request may succeed where it is no list. If code only ignores it then, it is still meant as one.
    pub fn allow_other_than_list(&self, ev: &Evaluator<'a>) {
        let Some(test) = self.list_test.get().filter(|it| it.has_other_use.get()) else { return };
        let item = self.item.get();
        // With no look at an item, the test more likely keeps lists out.
        if item.is_some() || self.part == Part::Query {
            self.types.retain(|ty| !test.one_sided.iter().any(|it| it.is(*ty)));
        }
        let is_own = |kind: Value<'a>| self.used_as.iter().any(|it| it.is(kind));
        let is_used_alike = |it: &Self| !it.used_as.is_empty() && it.used_as.iter().all(is_own);
        let is_wrapped = self.listing.get() == Listing::Iterated && item.is_some_and(is_used_alike);
        self.listing.set(if is_wrapped { Listing::OrItem } else { Listing::Open });

        let all = ev.union(self.types.iter());
        let cases = ev.cases(ev.non_nullish(all));
        let lists = cases.iter().filter(|it| matches!(ev.plain(**it), Value::List(_))).count();
        if (1..cases.len()).contains(&lists) && self.parsed_types().next().is_none() {
            self.types.take();
            self.types.push(all);
        }
    }
}
