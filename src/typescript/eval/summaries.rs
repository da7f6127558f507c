//! A *setup*, such as `getDb()`, takes nothing and gives what it keeps for every request. It is worked
//! out once, for all routes and trials.
//!
//! It runs apart from any request, and its summary stands for every call, the first too. So no
//! result depends on which route came first.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Call, Escape, Evaluator, Task, UnreadCall};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{Expr, ForEach, Loop, Stmt};
use crate::typescript::value::*;

/// A setup may run every migration.
const STEPS_PER_SETUP: usize = 400_000;

/// The addresses of a function's body and scope, and its `this`.
type Key<'a> = (usize, usize, Option<Identity<'a>>);

#[derive(Default)]
pub struct Summaries<'a> {
    /// `None` for a function that has turned out to be no setup.
    setups: RefCell<FxHashMap<Key<'a>, Option<Summary<'a>>>>,
}

#[derive(Clone, Copy)]
pub struct Summary<'a> {
    pub task: &'a Task<'a>,
    pub steps: usize,
    pub result: Value<'a>,
    /// The top-level objects that it has read, as they were before any request.
    pub state: &'a [&'a Slot<'a>],
    /// The older slots that it has written, with their last values.
    pub writes: &'a [(&'a Slot<'a>, Value<'a>)],
    pub thrown: &'a [(Value<'a>, Loc<'a>)],
    pub escapes: &'a [&'a Escape<'a>],
    pub unread_calls: &'a [&'a UnreadCall<'a>],
}

impl<'a> Evaluator<'a> {
    /// The result of a call, where it is that of a setup.
    pub(super) fn call_setup(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let may_be_setup = closure.takes_nothing(call) && self.may_summarise();
        let this = closure.receiver(call).and_then(Value::as_receiver);
        let key =
            may_be_setup.then(|| (address(closure.signatures), address(closure.scope), this))?;
        let known = self.summaries.setups.borrow().get(&key).copied();
        let summary = known.unwrap_or_else(|| self.summary(closure, call));
        self.summaries.setups.borrow_mut().insert(key, summary);
        summary.map(|it| self.replay(it))
    }

    pub(super) fn may_summarise(&self) -> bool {
        self.in_request() && !self.request.is_apart.get() && self.proxy().is_none()
    }

    fn replay(&self, summary: Summary<'a>) -> Value<'a> {
        self.replay_calls(&summary);
        summary.thrown.iter().for_each(|(error, at)| self.may_throw(*error, *at));
        summary.writes.iter().for_each(|(slot, value)| self.write(slot, *value));
        summary.result
    }

    /// Those that were not followed.
    pub(super) fn replay_calls(&self, summary: &Summary<'a>) {
        if !summary.unread_calls.is_empty() || !summary.escapes.is_empty() {
            self.may_throw_anything();
        }
        summary.escapes.iter().for_each(|escape| self.keep_escape(escape));
        if !self.is_trial() {
            self.request.unread_calls.borrow_mut().extend(summary.unread_calls);
        }
    }

    /// The usual limits show what a function is. A setup is then worth following in full.
    fn summary(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Option<Summary<'a>> {
        closure.signatures[0].body?.statements.iter().any(gives_value).then_some(())?;
        let run = |in_full| {
            self.run_apart(STEPS_PER_SETUP, in_full, || (closure, *call))
                .filter(|it| self.keeps(it, call))
        };
        let is_cut = |it: &&Escape| it.is_past_limit();
        run(false)
            .map(|it| it.escapes.iter().any(is_cut).then(|| run(true)).flatten().unwrap_or(it))
    }

    /// Whether all that it makes and gives is also kept, so that every call gives the same.
    fn keeps(&self, summary: &Summary<'a>, call: &Call<'a>) -> bool {
        let given = self.cases(self.awaited(summary.result));
        // A class keeps its one instance in a static field, which is known by its type.
        let is_promised = |it: &Value<'a>| matches!(self.force(*it), Value::Instance(it) if !it.is_constructed.get());
        if matches!(call.this, Some(Value::Class(_))) && given.iter().all(is_promised) {
            return !given.is_empty();
        }
        let fields = |(_, value): &(_, Value<'a>)| match *value {
            Value::Object(object) => object.props.iter().map(|it| it.value).collect(),
            other => vec![other],
        };
        let kept = self.cases(self.union(summary.writes.iter().flat_map(fields).collect_vec()));
        let is_kept = |case: &Value<'a>| kept.iter().any(|it| it.is(*case));
        let is_new = |case: &Value<'a>| match *case {
            Value::Cell(slot) | Value::Instance(&Instance { state: slot, .. }) => {
                std::ptr::eq(slot.task, summary.task)
            }
            other => !other.is_open() && !other.is_nullish(),
        };
        given.iter().all(|it| !is_new(it) || is_kept(it))
            && given.iter().any(|it| it.constant().is_none() && !it.is_nullish() && is_kept(it))
    }

    /// `None` where the call asks for the request, runs out of steps or never returns.
    pub(super) fn run_apart(
        &self,
        steps: usize,
        in_full: bool,
        prepare: impl FnOnce() -> (&'a Closure<'a>, Call<'a>),
    ) -> Option<Summary<'a>> {
        let (task, request) = (self.task_of(steps), &self.request);
        let summary = self.as_part_of(task, || {
            request.in_handler.set(true);
            request.is_apart.set(true);
            request.context.set(Some(Value::UNKNOWN));
            self.budget.data_call_start.set(in_full.then_some(usize::MAX));
            let (closure, call) = prepare();
            let ((result, writes), state) =
                self.with_state_reads(|| self.with_writes(|| self.follow_call(closure, &call)));
            (!self.is_exhausted() && !self.has_ended()).then(|| Summary {
                task,
                state,
                steps: self.budget.own_steps.get(),
                result,
                writes: self.arena.alloc_slice_copy(&writes),
                thrown: self.arena.alloc_slice_copy(&request.uncaught.take()),
                escapes: self.arena.alloc_slice_copy(&request.escapes.take()),
                unread_calls: self.arena.alloc_slice_copy(&self.distinct_unread_calls()),
            })
        });
        // What it has made now belongs to every request.
        task.is_shared.set(true);
        summary
    }
}

/// Whether a statement holds a `return` of something.
fn gives_value(statement: &Stmt) -> bool {
    let any = |statements: &[Stmt]| statements.iter().any(gives_value);
    match *statement {
        Stmt::Return(value) => !matches!(value, Expr::Undefined | Expr::Null | Expr::Bool(_)),
        Stmt::If((_, then, otherwise)) => gives_value(then) || gives_value(otherwise),
        Stmt::Block(block) => any(block.statements),
        Stmt::ForEach(ForEach { body, .. })
        | Stmt::Loop(Loop { body, .. })
        | Stmt::Labelled(_, body) => gives_value(body),
        Stmt::Switch(it) => it.cases.iter().any(|(_, statements)| any(statements)),
        Stmt::Try(it) => {
            any(&[it.body, it.finally]) || it.catch.is_some_and(|(_, it)| any(it.statements))
        }
        _ => false,
    }
}

impl<'a> Value<'a> {
    /// What tells it from another `this`. A module's value is made anew at each import, and its
    /// functions do not depend on it.
    pub(super) fn as_receiver(self) -> Option<Identity<'a>> {
        (!matches!(self, Value::Module(_))).then(|| self.identity())
    }
}
