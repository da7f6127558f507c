//! Two kinds of call that get nothing of the request are worked out once, for all routes and trials.
//!
//! A *setup*, such as `getDb()`, takes nothing and gives what it keeps in a top-level variable. An
//! *idle* call, such as `logger.info(…)`, has a result that nobody reads, and changes nothing.
//!
//! A probe tells which call is one. It runs apart from the request, and its summary stands for the
//! call the first time too. So no result depends on which route came first.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::generalising::Given;
use super::{Call, Escape, Evaluator, Task, UnreadCall};
use crate::typescript::files::Loc;
use crate::typescript::native::Tracked;
use crate::typescript::value::*;

/// Enough for a logger that walks its arguments.
const STEPS_PER_PROBE: usize = 40_000;
const MAX_NESTING: usize = 2;
/// A setup may run every migration.
const STEPS_PER_SETUP: usize = 400_000;

/// What a call is given, and whether its request lacks a value.
type IdleKey = (u64, bool);

#[derive(Default)]
pub struct Summaries<'a> {
    setups: RefCell<FxHashMap<u64, Option<&'a Summary<'a>>>>,
    /// With the number of probes around it, on which its own probes depend.
    idle: RefCell<FxHashMap<(IdleKey, usize), Option<&'a Summary<'a>>>>,
    running: RefCell<Vec<IdleKey>>,
}

/// What a probe notes besides what any request does.
#[derive(Default)]
pub struct Probing<'a> {
    /// In a probe for an idle call, the request that tells which calls matter.
    idle_for: Option<&'a dyn Tracked<'a>>,
    has_failed: Cell<bool>,
}

struct Summary<'a> {
    task: &'a Task,
    result: Value<'a>,
    /// The slots from before the call that it has written, with their last values.
    writes: &'a [(&'a Slot<'a>, Value<'a>)],

    thrown: &'a [(Value<'a>, Loc<'a>)],
    escapes: &'a [&'a Escape<'a>],
    unread_calls: &'a [UnreadCall<'a>],
}

impl<'a> Summary<'a> {
    fn of_nothing(task: &'a Task) -> Self {
        Summary {
            task,
            result: Value::UNKNOWN,
            writes: &[],
            thrown: &[],
            escapes: &[],
            unread_calls: &[],
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The result of a call, where a summary stands for it.
    pub(super) fn summarised_call(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let may_be_setup = call.args.is_empty();
        let is_in_setup =
            self.request.probing.borrow().as_ref().is_some_and(|it| it.idle_for.is_none());
        if !(may_be_setup || call.is_discarded)
            || !self.in_request()
            || is_in_setup
            || self.proxy().is_some()
            || call.items.is_some()
        {
            return None;
        }
        let given = Given::to(self, closure, call)?;
        let setup = || self.setup(closure, call, &given);
        let idle = || call.is_discarded.then(|| self.idle(closure, call, &given))?;
        let summary =
            (may_be_setup && given.slots.is_empty()).then(setup).flatten().or_else(idle)?;

        if !summary.unread_calls.is_empty() || !summary.escapes.is_empty() {
            self.may_throw_anything();
        }
        summary.thrown.iter().for_each(|(error, at)| self.may_throw(*error, *at));
        summary.escapes.iter().for_each(|escape| self.keep_escape(escape));
        summary.unread_calls.iter().for_each(|unread| self.keep_unread(unread));
        summary.writes.iter().for_each(|(slot, value)| self.write(slot, *value));

        Some(summary.result)
    }

    fn setup(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        given: &Given<'_, 'a>,
    ) -> Option<&'a Summary<'a>> {
        if let Some(known) = self.summaries.setups.borrow().get(&given.key()) {
            return *known;
        }
        let is_kept = |summary: &&Summary<'a>| {
            let fields = |value| match value {
                Value::Object(object) => object.props.iter().map(|it| it.value).collect(),
                other => vec![other],
            };
            let kept = summary.writes.iter().flat_map(|(_, value)| fields(*value)).collect_vec();
            let kept = self.cases(self.union(kept));
            let given = self.cases(self.awaited(summary.result));
            let is_kept = |case: &Value<'a>| kept.iter().any(|it| it.is(*case));
            let is_new = |case: &Value<'a>| match *case {
                Value::Instance(&Instance { state: slot, .. }) | Value::Cell(slot) => {
                    std::ptr::eq(slot.task, summary.task)
                }
                other => !other.is_open() && !other.is_nullish(),
            };
            // A class keeps its one instance in a static field, which is known by its type.
            let is_promised = |it: &Value<'a>| matches!(self.force(*it), Value::Instance(it) if !it.is_constructed.get());
            if matches!(call.this, Some(Value::Class(_))) && given.iter().all(is_promised) {
                return !given.is_empty();
            }
            given.iter().all(|it| !is_new(it) || is_kept(it))
                && given.iter().any(|it| it.constant().is_none() && !it.is_nullish() && is_kept(it))
        };
        let probe =
            |may_pass_over| self.probe_call(closure, || *call, may_pass_over, None).filter(is_kept);
        let is_cut =
            |it: &&Escape| matches!(it.cause.gap().map(|it| it.kind), Some(GapKind::Limit));
        let summary = probe(true).map(|first| {
            let is_whole = !first.escapes.iter().any(is_cut);
            if is_whole { first } else { probe(false).unwrap_or(first) }
        });
        self.summaries.setups.borrow_mut().insert(given.key(), summary);
        summary
    }

    fn idle(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        given: &Given<'_, 'a>,
    ) -> Option<&'a Summary<'a>> {
        let outer = self.request.probing.borrow().as_ref().and_then(|it| it.idle_for);
        let context = outer.or_else(|| self.request.context.get()?.as_tracked())?;
        let (lacks_value, Summaries { idle, running, .. }) =
            (self.request.lacks_value.get(), &self.summaries);
        let key = (given.key(), lacks_value);
        // A function that calls itself does there what its probe is finding out.
        if running.borrow().last() == Some(&key) {
            return Some(self.arena.alloc(Summary::of_nothing(self.task())));
        }
        let depth = running.borrow().len();
        if depth >= MAX_NESTING {
            return None;
        }
        if let Some(known) = idle.borrow().get(&(key, depth)) {
            return *known;
        }
        running.borrow_mut().push(key);
        let before = given.slots.iter().map(|it| it.get()).collect_vec();
        let general = || {
            self.request.lacks_value.set(lacks_value);
            given.generalise(call)
        };
        let summary = self.probe_call(closure, general, false, Some(context));
        given.slots.iter().zip(before).for_each(|(slot, value)| slot.value.set(value));
        let summary = summary
            .filter(|it| it.writes.is_empty() && it.thrown.is_empty())
            .map(|it| &*self.arena.alloc(Summary { result: Value::UNKNOWN, ..*it }));
        running.borrow_mut().pop();
        idle.borrow_mut().insert((key, depth), summary);
        summary
    }

    /// `None` where the call asks for the request, runs out of steps or never returns.
    fn probe_call(
        &self,
        closure: &'a Closure<'a>,
        call: impl FnOnce() -> Call<'a>,
        may_pass_over: bool,
        idle_for: Option<&'a dyn Tracked<'a>>,
    ) -> Option<&'a Summary<'a>> {
        let (task, request) = (
            self.task_of(if idle_for.is_some() { STEPS_PER_PROBE } else { STEPS_PER_SETUP }),
            &self.request,
        );
        let summary = self.as_part_of(task, || {
            request.in_handler.set(true);
            request.context.set(Some(Value::UNKNOWN));
            request.probing.replace(Some(Probing { idle_for, ..Probing::default() }));
            self.budget.data_call_start.set((!may_pass_over).then_some(usize::MAX));
            let call = call();
            let (result, written) = self.with_writes(|| self.follow_call(closure, &call));
            let probing = request.probing.take()?;
            if probing.has_failed.get() || self.is_exhausted() || self.has_ended() {
                return None;
            }

            Some(&*self.arena.alloc(Summary {
                task,
                result,
                writes: self.arena.alloc_slice_copy(&written),

                thrown: self.arena.alloc_slice_copy(&request.uncaught.take()),
                escapes: self.arena.alloc_slice_copy(&request.escapes.take()),
                unread_calls: self.arena.alloc_slice_copy(&request.unread_calls.take()),
            }))
        });
        // What it has made now belongs to every request.
        task.is_shared.set(true);
        summary
    }

    /// Ends a probe whose call has turned out to depend on its request.
    pub(super) fn fail_probe(&self) {
        if let Some(probing) = &*self.request.probing.borrow() {
            probing.has_failed.set(true);
            self.end_task();
        }
    }

    /// A call that matters to the request, as one to its database does, is not idle.
    pub(super) fn keep_unread(&self, unread: &UnreadCall<'a>) {
        self.request.unread_calls.borrow_mut().push(*unread);
        let idle_for = self.request.probing.borrow().as_ref().and_then(|it| it.idle_for);
        if idle_for.is_some_and(|it| unread.access.is_some() || it.minds(self, unread)) {
            self.fail_probe();
        }
    }
}
