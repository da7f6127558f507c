//! A call whose result is dropped is left out where its function is *idle*, as a logger is: whatever
//! data it gets, it throws nothing, changes none of it and asks neither a database nor the request.
//!
//! `probation.rs` finds that out, once for each function. What an idle one leaves in shared
//! state, and the calls in which it ends, still count.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::probation::{MAX_PARTS, is_code, shared_part};
use super::summaries::Summary;
use super::{Call, Evaluator};
use crate::typescript::value::*;

/// A start sets things up by such calls too, so only a function that it calls this often is judged.
const CALLS_AT_START: usize = 6;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key<'a> {
    is_of_start: bool,
    /// The addresses of the function's code, and of the shared part of its scope.
    code: [usize; 2],
    this: Option<Identity<'a>>,
    /// The code among the variables that it closes over, each with its position.
    captured: Vec<(usize, Identity<'a>)>,
}

#[derive(Default)]
pub struct IdleFunctions<'a> {
    /// `None` for one that is not idle.
    known: RefCell<FxHashMap<Key<'a>, Option<Summary<'a>>>>,
    /// How often the start has called each.
    calls_at_start: RefCell<FxHashMap<Key<'a>, usize>>,
    /// What a shared slot holds once a function may have written this to that.
    joined: RefCell<FxHashMap<[Identity<'a>; 2], Value<'a>>>,
}

impl<'a> Evaluator<'a> {
    /// Stands for a call whose result is not needed, and is false where it must be followed.
    pub(super) fn skip_if_idle(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> bool {
        let Some(key) = self.idle_key(closure, call) else { return false };
        let known = self.idle.known.borrow().get(&key).copied();
        let has_data = |summary: Option<&Summary<'a>>| {
            let captured = closure.scope.variables().filter(|it| !it.is_shared()).map(Slot::get);
            let mut given = captured.filter(|it| !is_code(*it)).chain(call.args.iter().copied());
            let left = Cell::new(MAX_PARTS);
            given.all(|it| self.is_data(it, summary, &left))
        };
        if known.is_none() && !(has_data(None) && self.is_worth_judging(&key)) {
            return false;
        }
        let summary = known.unwrap_or_else(|| self.summary_if_idle(closure, call));
        if known.is_none() {
            self.idle.known.borrow_mut().insert(key, summary);
        }
        let Some(summary) = summary
            .filter(|it| has_data(Some(it)) && !it.state.iter().any(|slot| self.has_changed(slot)))
        else {
            return false;
        };
        self.replay_calls(&summary);
        summary.writes.iter().for_each(|(slot, value)| self.may_have_written(slot, *value));
        true
    }

    fn is_worth_judging(&self, key: &Key<'a>) -> bool {
        self.in_request() || {
            let mut all = self.idle.calls_at_start.borrow_mut();
            *all.entry(key.clone()).and_modify(|calls| *calls += 1).or_insert(1) >= CALLS_AT_START
        }
    }

    fn idle_key(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Option<Key<'a>> {
        let this = closure.receiver(call);
        let is_aside =
            || self.is_starting() && !self.in_handler() && !self.may_register(closure.at().source);
        if !(self.may_spare_calls() || is_aside())
            || call.args.is_empty()
            || !this.is_none_or(Value::is_shared)
        {
            return None;
        }
        let mut captured = Vec::new();
        for (position, slot) in closure.scope.variables().filter(|it| !it.is_shared()).enumerate() {
            match slot.get() {
                Value::Function(it) if it.this.is_none() && closure.scope.is_within(it.scope) => {
                    captured.push((position, Value::Num(it.code() as f64).identity()))
                }
                code if is_code(code) => {
                    captured.push((position, code.is_shared().then(|| code.identity())?))
                }
                _ => {}
            }
        }
        Some(Key {
            is_of_start: !self.in_request(),
            code: [closure.code(), address(shared_part(closure.scope))],
            this: this.and_then(Value::as_receiver),
            captured,
        })
    }

    /// Whether the run on any data covers this value. Without its summary, whether it could.
    fn is_data(&self, value: Value<'a>, summary: Option<&Summary<'a>>, left: &Cell<usize>) -> bool {
        let inner = |value| self.is_data(value, summary, left);
        let unread = summary.map_or(&[][..], |it| it.unread_calls);
        match value {
            _ if value.has_parts() && left.replace(left.get().saturating_sub(1)) == 0 => false,
            Value::Cell(slot) => inner(slot.get()),
            Value::Promise(result) => inner(*result),
            // A use of what a request surely lacks would throw.
            _ if self.is_missing(value) => false,
            Value::Union(cases) if cases.iter().all(|it| self.is_missing(*it)) => false,
            Value::Union(cases) => cases.iter().all(|it| it.is_nullish() || inner(*it)),
            Value::List(list) => self.items(list).iter().all(|it| inner(it.value)),
            Value::Object(object) => {
                let mut values = object.props.iter().map(|it| it.value).chain(object.rest);
                values.all(inner)
            }
            Value::Instance(instance) => {
                let mut methods = unread.iter().map(|it| it.method);
                !methods.any(|it| self.find_member(instance.class, it, false).is_some())
                    && inner(instance.state.get())
            }
            // Code that is not read may check a credential, now or where it is kept for later.
            Value::Native(it) if it.as_data().is_some() => {
                it.reach().is_empty()
                    || summary.is_none_or(|it| {
                        it.writes.is_empty() && unread.iter().all(|it| it.package.is_none())
                    })
            }
            Value::Native(it) => it.is_error(),
            Value::Collection(_) => false,
            other => !is_code(other) && !other.is_deferred(),
        }
    }

    /// The write holds for every path, so that no join has to deal with it.
    fn may_have_written(&self, slot: &'a Slot<'a>, value: Value<'a>) {
        let (before, joined) = (slot.get(), &self.idle.joined);
        let known = joined.borrow().get(&[before, value].map(Value::identity)).copied();
        let after = known.unwrap_or_else(|| {
            self.free_of_charge(|| {
                let after = self.join(slot, before, value, true);
                if self.outline(after) == self.outline(before) { before } else { after }
            })
        });
        joined.borrow_mut().insert([before, value].map(Value::identity), after);
        self.note_change(slot);
        if !after.is(before) {
            self.set_for_request(slot, after);
        }
    }
}
