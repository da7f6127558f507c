//! Tells whether a route may succeed with some changes to its request, in as few runs as it can.
//!
//! A success shows that each of its changes is harmless, so changes that are likely to be harmless
//! ride along with others. A failure is due only to those that code has come across.

use std::cell::{Cell, RefCell};

use super::trial::{Change, Edit, Extent, Subject, Trial};
use super::{Backend, Exchange, Route, Seen, run};
use crate::typescript::{Evaluator, Log};

/// Past this many runs of one route, what is left is taken to be optional.
const MAX_TRIALS: usize = 96;
/// After so many runs that were in vain, no trial takes riders.
const MAX_FAILED_RIDES: usize = 3;

pub struct Trials<'r, 'a> {
    ev: &'r Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &'r Route<'a>,
    first: &'a Exchange<'a>,
    done: RefCell<Vec<Done<'a>>>,
    riders: RefCell<Vec<Edit<'a>>>,
    failed_rides: Cell<usize>,
    /// A route that fails with nothing changed proves nothing by failing.
    is_unfair: Cell<bool>,
}

struct Done<'a> {
    tried: &'a Exchange<'a>,
    /// Whether it may come to the end of its extent.
    may_succeed: bool,
    /// Those that its outcome tells of.
    edits: Vec<Edit<'a>>,
}

fn edits<'a>(change: Change, subjects: &[Subject<'a>]) -> Vec<Edit<'a>> {
    subjects.iter().map(|it| (*it, change)).collect()
}

impl<'r, 'a> Trials<'r, 'a> {
    pub fn new(
        ev: &'r Evaluator<'a>,
        backend: &'a dyn Backend<'a>,
        route: &'r Route<'a>,
        first: &'a Exchange<'a>,
    ) -> Self {
        let (done, riders, failed_rides, is_unfair) = Default::default();
        Trials { ev, backend, route, first, done, riders, failed_rides, is_unfair }
    }

    /// These will be asked about, and are likely to be harmless.
    pub fn offer(&self, change: Change, subjects: &[Subject<'a>]) {
        self.riders.borrow_mut().extend(edits(change, subjects));
    }

    pub fn run(
        &self,
        change: Change,
        subjects: &[Subject<'a>],
        extent: Extent,
    ) -> &'a Exchange<'a> {
        self.run_with(change, &edits(change, subjects), extent)
    }

    pub fn may_succeed(&self, change: Change, subjects: &[Subject<'a>]) -> bool {
        let Some(failed) = self.failure(change, subjects) else { return true };
        self.is_unfair.set(!self.is_fair(failed, subjects));
        self.is_unfair.get()
    }

    /// Those of which each alone makes every request fail. Most are harmless, so they go in groups.
    pub fn vital(&self, change: Change, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        match subjects {
            [only] if !self.may_succeed(change, subjects) => vec![*only],
            _ if self.failure(change, subjects).is_none() => Vec::new(),
            _ => {
                let (first, second) = subjects.split_at(subjects.len() / 2);
                [self.vital(change, first), self.vital(change, second)].concat()
            }
        }
    }

    /// A trial that fails with this change. It may do so for another cause.
    fn failure(&self, change: Change, subjects: &[Subject<'a>]) -> Option<&'a Exchange<'a>> {
        if subjects.is_empty() || self.is_unfair.get() || self.done.borrow().len() >= MAX_TRIALS {
            return None;
        }
        let asked = edits(change, subjects);
        let (tried, may_succeed) = self
            .known(&asked)
            .or_else(|| self.with_riders(change, &asked))
            .unwrap_or_else(|| self.try_out(change, &asked, Extent::Success));
        (!may_succeed).then_some(tried)
    }

    /// `None` where there are none, or they may be to blame for a failure.
    fn with_riders(&self, change: Change, asked: &[Edit<'a>]) -> Option<(&'a Exchange<'a>, bool)> {
        let is_likely_to_fail = asked.iter().any(|(it, _)| it.is_likely_needed());
        if change != Change::Absent
            || is_likely_to_fail
            || self.failed_rides.get() >= MAX_FAILED_RIDES
        {
            return None;
        }
        let mut all = asked.to_vec();
        for rider in self.riders.borrow().iter().filter(|it| self.known(&[**it]).is_none()) {
            if !all.iter().any(|it| clash(*it, *rider)) {
                all.push(*rider);
            }
        }
        (all.len() > asked.len() && self.known(&all).is_none()).then_some(())?;
        self.try_out(change, &all, Extent::Success);
        let known = self.known(asked);
        self.failed_rides.update(|count| count + usize::from(known.is_none()));
        known
    }

    /// `change` is that which the trial is run for.
    pub fn run_with(&self, change: Change, edits: &[Edit<'a>], extent: Extent) -> &'a Exchange<'a> {
        let (ev, first) = (self.ev, self.first);
        let (edits, met) = (ev.alloc_slice(edits), Log::new(ev));
        let trial = ev.alloc(Trial { extent, change, edits, first, met });
        run::tried(ev, self.backend, self.route, trial)
    }

    /// With whether it may come to the end of its extent.
    fn try_out(
        &self,
        change: Change,
        edits: &[Edit<'a>],
        extent: Extent,
    ) -> (&'a Exchange<'a>, bool) {
        let tried = self.run_with(change, edits, extent);
        let may_succeed = match extent {
            Extent::Middlewares => tried.has(Seen::HANDLER),
            // With no sign of any answer, something out of sight gives one.
            _ => {
                tried.may_succeed()
                    || tried.signs(self.ev) == 0
                    || (self.first.redirects_only(self.ev) && tried.redirects_only(self.ev))
            }
        };
        let culprits = tried.trial.filter(|_| !may_succeed).map(Trial::culprits);
        let edits = culprits.unwrap_or_else(|| edits.to_vec());
        self.done.borrow_mut().push(Done { tried, may_succeed, edits });
        (tried, may_succeed)
    }

    /// Whether the code in which a trial has failed can be passed with no change.
    fn is_fair(&self, failed: &Exchange<'a>, subjects: &[Subject<'a>]) -> bool {
        let is_in_handler = failed.has(Seen::HANDLER);
        // Code that has been passed without some inputs can be passed with them.
        let shows_it = |Done { tried: other, may_succeed, .. }: &Done<'a>| {
            let is_passed = match is_in_handler {
                true => *may_succeed && other.has(Seen::HANDLER_RUN),
                false => other.position.get() > failed.position.get(),
            };
            other.trial.is_some_and(|it| matches!(it.change, Change::Nothing | Change::Absent))
                && other.passed_as_before.get() <= failed.passed_as_before.get()
                && is_passed
        };
        let extent = if is_in_handler { Extent::Success } else { Extent::Middlewares };
        let is_shown = self.done.borrow().iter().any(shows_it);
        is_shown || self.try_out(Change::Nothing, &edits(Change::Nothing, subjects), extent).1
    }

    /// What has succeeded with some changes does so with fewer, and what has failed does so with more.
    fn known(&self, asked: &[Edit<'a>]) -> Option<(&'a Exchange<'a>, bool)> {
        let is_within =
            |some: &[Edit<'a>], all: &[Edit<'a>]| some.iter().all(|it| all.contains(it));
        let done = self.done.borrow();
        let success = done.iter().find(|it| it.may_succeed && is_within(asked, &it.edits));
        let failure = || done.iter().find(|it| !it.may_succeed && is_within(&it.edits, asked));
        success.or_else(failure).map(|it| (it.tried, it.may_succeed))
    }
}

/// Whether one request could not show both, as when a field is strange and what holds it is missing.
fn clash<'a>((a, first): Edit<'a>, (b, second): Edit<'a>) -> bool {
    a == b || (first != second && (a.is_within(b) || b.is_within(a)))
}
