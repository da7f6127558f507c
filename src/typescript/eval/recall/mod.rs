//! A call on data is worked out once, and recalled wherever it is made again on the same data.
//!
//! Routes and trials share their helpers, so most calls have been made before:
//!
//! ```ts
//! const user = await users.byToken(token)   // a string, in each trial of each route
//! ```
//!
//! While such a call runs, `journal.rs` notes what it reads and does. A later call that would read
//! the like (`likeness.rs`) gets a copy of the outcome (`copies.rs`) and is charged the same steps.
//! So a recalled call differs from a followed one only in the time that it takes.

mod apart;
mod copies;
mod journal;
mod likeness;

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::copies::{Copier, Renaming};
use self::journal::Read;
pub use self::journal::Reads;
pub(super) use self::journal::{Event, Recording};
use self::likeness::{Inputs, Natives};
use super::cost::Cost;
use super::{Call, Evaluator, Reach, UnreadCall};
use crate::typescript::value::*;

/// A cheaper call is followed faster than it is recalled.
const LEAST_STEPS: usize = 48;
/// How many calls with the same key are kept. The one that was least recently of use makes way.
const KEPT_PER_KEY: usize = 6;
/// A function is no longer recorded once this many recordings in a row were of no use.
const PATIENCE: u32 = 400;

#[derive(Default)]
pub struct Memory<'a> {
    /// By the address of each function's body that has been costly, the recordings since its last recall.
    costly: RefCell<FxHashMap<usize, u32>>,
    calls: RefCell<FxHashMap<u64, SmallVec<[&'a Outcome<'a>; 2]>>>,
    apart: apart::Results<'a>,
    pub(super) events: RefCell<Vec<Event<'a>>>,
    /// Counts the requests.
    pub(super) request: Cell<u32>,
}

struct Outcome<'a> {
    inputs: Inputs<'a>,
    reads: &'a [Read<'a>],
    /// The request that has made it, where it holds a library's value that may be that request's own.
    not_for: Option<u32>,
    /// The slots of this epoch and later ones are the call's own.
    since: u32,
    cost: Cost,
    /// The bodies of the functions that it calls, sorted.
    callees: &'a [usize],
    events: &'a [Event<'a>],
    unread_calls: &'a [&'a UnreadCall<'a>],
    /// The older slots that it has changed, with their last values.
    writes: &'a [(&'a Slot<'a>, Value<'a>)],
    /// `None` where it never returns.
    result: Option<Value<'a>>,
    /// False where the outcome holds nothing that could change, so that it needs no copy.
    has_slots: bool,
}

impl<'a> Evaluator<'a> {
    /// Gives what `follow` would, which runs the function. `body` is the address of its body.
    pub(super) fn recalled_or(
        &self,
        body: usize,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        follow: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        if !self.may_spare_calls() || call.items.is_some() {
            return follow();
        }
        let Memory { costly, calls, .. } = &self.memory;
        let Some(unused) = costly.borrow().get(&body).copied() else {
            let before = self.budget.own_steps.get();
            let result = follow();
            if self.budget.own_steps.get() >= before + LEAST_STEPS {
                costly.borrow_mut().insert(body, 0);
            }
            return result;
        };
        let inputs = Inputs::of(closure, call);
        let has_escaped = self.has_escaped(Reach::OWN_ERRORS);
        let mode = (body, self.request.lacks_value.get(), self.is_trial(), has_escaped);
        let key = inputs.key(mode);
        let known = calls.borrow().get(&key).cloned().unwrap_or_default();
        for (position, outcome) in known.into_iter().enumerate() {
            if let Some(renaming) = self.renaming_for(outcome, &inputs) {
                costly.borrow_mut().insert(body, 0);
                calls.borrow_mut().entry(key).and_modify(|it| it[..=position].rotate_right(1));
                return self.recall(outcome, renaming);
            }
        }
        if unused >= PATIENCE {
            return follow();
        }
        costly.borrow_mut().insert(body, unused + 1);
        let (result, outcome) = self.recorded(closure, call, follow);
        if let Some(outcome) = outcome {
            let mut calls = calls.borrow_mut();
            let kept = calls.entry(key).or_default();
            kept.truncate(KEPT_PER_KEY - 1);
            kept.insert(0, self.arena.alloc(outcome));
        }
        result
    }

    pub(super) fn may_spare_calls(&self) -> bool {
        self.request.may_recall.get() && self.proxy().is_none()
    }

    /// For the rest of the request, it matters what a function does with one very value.
    pub fn follow_every_call(&self) {
        self.request.may_recall.set(false);
    }

    /// Which of this call's slots stands for which of the outcome's, if it would do the same.
    fn renaming_for(&self, outcome: &Outcome<'a>, inputs: &Inputs<'a>) -> Option<Renaming<'a>> {
        let is_running = |body| outcome.callees.binary_search(&body).is_ok();
        let may_fit = self.would_cost(&outcome.cost)
            && outcome.not_for != Some(self.memory.request.get())
            && !self.request.call_stack.borrow().iter().any(|it| is_running(it.body));
        may_fit.then(|| self.unnoticed(|| outcome.inputs.like(self, inputs, outcome.reads)))?
    }

    fn recall(&self, outcome: &Outcome<'a>, renaming: Renaming<'a>) -> Value<'a> {
        outcome.reads.iter().filter(|it| it.is_used).for_each(|it| renaming.of(it.slot).note_use());
        let result = self.unnoticed(|| {
            let mut copier = Copier::new(self, outcome.since, renaming);
            let copy = |copier: &mut Copier<'_, 'a>, value| match outcome.has_slots {
                true => copier.value(value),
                false => value,
            };
            if self.is_recording() {
                outcome.callees.iter().for_each(|body| self.note_event(Event::Called(*body)));
            }
            self.request.unread_calls.borrow_mut().extend(outcome.unread_calls);
            for event in outcome.events {
                match *event {
                    Event::Threw(error, at, _) => self.may_throw(copy(&mut copier, error), at),
                    Event::MayThrowAnything(_) => self.may_throw_anything(),
                    Event::Escaped(escape) => self.keep_escape(escape),
                    Event::Passed(slot, value) => {
                        self.pass_through(copier.slot(slot), copy(&mut copier, value))
                    }
                    Event::Changed(slot) => self.note_change(slot),
                    Event::Picked(slot) => self.note_pick(copier.slot(slot)),
                    Event::ForgotFacts => self.forget_facts(),
                    Event::Called(_) | Event::Wrote(_) => {}
                }
            }
            for (slot, value) in outcome.writes {
                self.rewrite(copier.slot(slot), copy(&mut copier, *value));
            }
            outcome.result.map(|it| copy(&mut copier, it))
        });
        self.charge(&outcome.cost);
        result.unwrap_or_else(|| self.end_path())
    }

    fn recorded(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        follow: impl FnOnce() -> Value<'a>,
    ) -> (Value<'a>, Option<Outcome<'a>>) {
        let inputs = Inputs::of(closure, call);
        let unread_calls = self.request.unread_calls.borrow().len();
        self.start_recording();
        let (result, cost) = self.with_cost(follow);
        let outcome = self.end_recording(|recording| {
            let cost = cost.filter(|it| it.steps >= LEAST_STEPS)?;
            let mut reads = recording.reads(self);
            let mut copier = Copier::new(self, recording.since, Renaming::default());
            let (mut events, mut callees, mut writes) = (Vec::new(), Vec::new(), Vec::new());
            for event in recording.events(self) {
                match event {
                    Event::Called(body) => callees.push(body),
                    Event::Wrote(slot) => writes.push(slot),
                    Event::Passed(slot, value) => {
                        events.push(Event::Passed(slot, copier.value(value)))
                    }
                    Event::Threw(error, at, target) => {
                        events.push(Event::Threw(copier.value(error), at, target))
                    }
                    other => events.push(other),
                }
            }
            let is_changed = |it: &Read<'a>| {
                !it.slot.value.get().is(it.value) && writes.iter().any(|slot| it.is_of(slot))
            };
            let changed = reads.iter().filter(|it| !self.has_ended() && is_changed(it));
            let writes =
                changed.map(|it| (it.slot, copier.value(it.slot.value.get()))).collect_vec();
            let result = (!self.has_ended()).then(|| copier.value(result));
            // A lazy value or a library's may read later what the call itself has not.
            if copier.has_met_readers() {
                let function = Value::Function(closure);
                recording
                    .read_whole(self, &[&[function], call.this.as_slice(), call.args].concat())?;
                reads = recording.reads(self);
            }
            let natives = inputs.natives(self, &reads)?;
            callees.sort_unstable();
            callees.dedup();
            copier.is_whole().then(|| Outcome {
                inputs,
                reads: self.arena.alloc_slice_copy(&reads),
                not_for: (natives == Natives::Some).then(|| self.memory.request.get()),
                since: recording.since,
                cost,
                callees: self.arena.alloc_slice_copy(&callees),
                events: self.arena.alloc_slice_copy(&events),
                unread_calls: self
                    .arena
                    .alloc_slice_copy(&self.request.unread_calls.borrow()[unread_calls..]),
                writes: self.arena.alloc_slice_copy(&writes),
                result,
                has_slots: copier.has_met_slots(),
            })
        });
        (result, outcome)
    }

    /// Values that another request can have. `for_part` gives what stands there for a part of this one.
    pub fn copies(
        &self,
        values: &[Value<'a>],
        for_part: &dyn Fn(Value<'a>) -> Option<Value<'a>>,
    ) -> Option<Vec<Value<'a>>> {
        let mut copier = Copier::of_request(self);
        copier.for_part = for_part;
        let copies = self.free_of_charge(|| values.iter().map(|it| copier.value(*it)).collect());
        copier.is_whole().then_some(copies)
    }

    /// An error as it is now. Undoing the path that throws it leaves the copy alone.
    pub(super) fn as_thrown(&self, error: Value<'a>) -> Value<'a> {
        self.unnoticed(|| Copier::of_request(self).value(error))
    }

    /// Runs work that is done only for the sake of recall, so that it decides nothing.
    fn unnoticed<T>(&self, work: impl FnOnce() -> T) -> T {
        self.free_of_charge(|| self.unseen_by_loops(work))
    }
}
