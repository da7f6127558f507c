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

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::copies::{Copier, Renaming};
pub use self::journal::Reads;
use self::journal::{Effects, Read};
pub(super) use self::journal::{Event, Recording};
use self::likeness::{Inputs, Natives};
use super::cost::Cost;
use super::{Call, Evaluator, Reach, UnreadCall};
use crate::typescript::value::*;

/// A cheaper call is followed faster than it is recalled.
const LEAST_STEPS: usize = 48;
/// How many calls with the same key are kept. The one that was least recently of use makes way.
const KEPT_PER_KEY: usize = 6;
/// What a recording or a comparison costs besides its slots and events, in steps.
const STEPS_OF_RECORDING: isize = 24;
const STEPS_OF_COMPARISON: isize = 6;
/// Of the steps that a function takes, one in so many may go to recordings that turn out useless.
const STAKE: usize = 32;

#[derive(Default)]
pub struct Memory<'a> {
    /// By the address of each function's body that has been costly, the steps that may go to recording it.
    credits: RefCell<FxHashMap<usize, &'a Cell<isize>>>,
    calls: RefCell<FxHashMap<u64, SmallVec<[&'a Outcome<'a>; 2]>>>,
    apart: apart::Results<'a>,
    once: apart::Keyed<'a>,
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
        let Memory { credits, calls, .. } = &self.memory;
        let before = self.budget.own_steps.get();
        let taken = || self.budget.own_steps.get().saturating_sub(before);
        let Some(credit) = credits.borrow().get(&body).copied() else {
            let result = follow();
            if taken() >= LEAST_STEPS {
                credits.borrow_mut().insert(body, self.arena.alloc(Cell::new(taken() as isize)));
            }
            return result;
        };
        let inputs = Inputs::of(closure, call);
        let has_escaped = self.has_escaped(Reach::OWN_ERRORS);
        let mode = (body, self.request.lacks_value.get(), self.is_trial(), has_escaped);
        let key = inputs.key((mode, self.in_package_call(), &*self.request.retyped.borrow()));
        let known = calls.borrow().get(&key).cloned().unwrap_or_default();
        for (position, outcome) in known.into_iter().enumerate() {
            credit.update(|it| it - STEPS_OF_COMPARISON);
            if let Some(renaming) = self.renaming_for(outcome, &inputs) {
                credit.update(|it| it.max(0) + outcome.cost.steps as isize);
                calls.borrow_mut().entry(key).and_modify(|it| it[..=position].rotate_right(1));
                return self.recall(outcome, renaming);
            }
        }
        let (result, outcome) = match credit.get() > 0 {
            true => self.recorded(inputs, closure, credit, follow),
            false => (follow(), None),
        };
        credit.update(|it| it + (taken() / STAKE) as isize);
        if let Some(outcome) = outcome {
            let mut calls = calls.borrow_mut();
            let kept = calls.entry(key).or_default();
            kept.truncate(KEPT_PER_KEY - 1);
            kept.insert(0, self.arena.alloc(outcome));
        }
        result
    }

    pub(super) fn may_spare_calls(&self) -> bool {
        self.request.may_recall.get() && !self.request.walks_fields.get() && self.proxy().is_none()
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
        if self.is_restart_due() {
            self.end_task();
        }
        result.unwrap_or_else(|| self.end_path())
    }

    /// Follows a call, and takes what it costs to record that from `credit`.
    fn recorded(
        &self,
        inputs: Inputs<'a>,
        closure: &'a Closure<'a>,
        credit: &Cell<isize>,
        follow: impl FnOnce() -> Value<'a>,
    ) -> (Value<'a>, Option<Outcome<'a>>) {
        let unread_calls = self.request.unread_calls.borrow().len();
        self.start_recording();
        let (result, cost) = self.with_cost(follow);
        credit.update(|it| it - STEPS_OF_RECORDING);
        let outcome = self.end_recording(|recording| {
            let cost = cost.filter(|it| it.steps >= LEAST_STEPS)?;
            let mut reads = recording.reads(self);
            credit.update(|it| it - 2 * reads.len() as isize);
            let mut natives = inputs.natives(self, &reads)?;
            let mut copier = Copier::new(self, recording.since, Renaming::default());
            let Effects { events, callees, writes } = recording.effects(self, &reads, &mut copier);
            let result = (!self.has_ended()).then(|| copier.value(result));
            credit.update(|it| it - 2 * (events.len() + copier.parts()) as isize);
            // A lazy value or a library's may read later what the call itself has not.
            if copier.has_met_readers() {
                recording.read_whole(self, &inputs.values(closure))?;
                reads = recording.reads(self);
                natives = inputs.natives(self, &reads)?;
            }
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
