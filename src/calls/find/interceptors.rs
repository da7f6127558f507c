//! Tracks a client's interceptors. Any file may add one, so they are applied after all calls are found.

use std::collections::BTreeSet;

use super::trace::Traced;
use crate::calls::call::Base;
use crate::typescript::{Evaluator, Loc, Prop, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Base,
    Request,
    Reply,
}

/// By the name of a client.
#[derive(Default)]
pub struct Doubts(pub BTreeSet<(String, Change)>);

impl Doubts {
    pub fn apply(&self, traced: &mut Traced) {
        let has = |change| self.0.contains(&(traced.client.clone(), change));
        for request in &mut traced.requests {
            request.is_altered |= has(Change::Request);
            if has(Change::Base) && request.base == Base::Page {
                request.base = Base::Setting(traced.client.clone());
            }
        }
        if has(Change::Reply) {
            traced.reads.clear();
        }
    }
}

/// Whether a function gives back the object that it gets, with these members as they were.
pub fn keeps<'a>(ev: &Evaluator<'a>, function: Value<'a>, names: &[&'a str], at: Loc<'a>) -> bool {
    let marked = |name: &&'a str| Prop::new(name, ev.cell(ev.record(Value::UNKNOWN)));
    let marks: Vec<_> = names.iter().map(marked).collect();
    let contents: Vec<_> = marks.iter().map(|it| ev.force(it.value)).collect();
    let given = ev.cell(ev.object(&marks));
    let result = ev.maybe(|| ev.awaited(ev.apply(function, &[given], at)));
    let is_kept = |case: Value<'a>| {
        marks.iter().zip(&contents).all(|(mark, content)| {
            ev.field(case, mark.name).is_some_and(|it| ev.force(it).is(*content))
        })
    };
    function.is_nullish() || ev.cases(result).into_iter().all(is_kept)
}
