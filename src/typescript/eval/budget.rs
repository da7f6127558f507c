//! The limits that make every evaluation end.
//!
//! Steps are charged to the definition that the work comes from, and never to whoever happens to
//! need it first. So a route cannot use up the budget of a schema that other routes share.

use std::cell::Cell;

use bumpalo::Bump;

use super::package_calls::PackageCall;
use super::recall::Reads;
use super::{Call, Evaluator};
use crate::typescript::files::Loc;
use crate::typescript::value::{Gap, GapKind, Value};

pub const MAX_DEPTH: u32 = 40_000;
/// For one handler, one top-level name or one entry of middlewares.
pub(super) const STEPS_PER_TASK: usize = 3_000_000;
/// For one declared type. A chain of types can reach this at each link, so it is lower.
const STEPS_PER_TYPE: usize = 200_000;
/// Once a call from a handler has taken this many, further calls within it are followed only where
/// they get the request or the response.
pub(super) const STEPS_IN_FULL: usize = 20_000;
/// A route has many trials, and the checks that they look for come early.
pub(super) const TRIAL_THRIFT: usize = 8;
/// A trial that has not failed after so many is taken to succeed.
const STEPS_PER_TRIAL: usize = 40_000;
/// Refusals are often logged at length, and a route has few such trials.
const STEPS_PER_LOGIN_TRIAL: usize = 80_000;
/// For all the calls of a start that have steps of their own. Each gets a part of what is left.
const STEPS_PER_START: usize = 3_000_000;
const PARTS_OF_START: usize = 24;
/// A function that may register routes gets so many parts.
const SHARE_OF_ROUTES: usize = 8;
/// So often may a start get new steps for having registered something.
const MAX_PROGRESS: usize = 50_000;
const BYTES_PER_STEP: usize = 32;
/// For the values of one evaluator. Past it, the run is refused.
pub const MAX_MEGABYTES: usize = 2048;

const STACK_RESERVE: usize = 256 << 10;
const STACK_GROWTH: usize = 8 << 20;

/// A unit of work, with the steps that it and the lazy values that it makes have left.
pub struct Task<'a> {
    pub(in crate::typescript) reads: &'a Reads<'a>,
    pub(super) steps_left: Cell<usize>,
    /// It makes one of the project's top-level values, which outlive a request.
    pub(super) makes_state: Cell<bool>,
    /// What it has made for one request serves them all.
    pub(in crate::typescript) is_shared: Cell<bool>,
    /// It is within a call that is not expected to register a route.
    is_aside: Cell<bool>,
}

impl<'a> Task<'a> {
    fn new(steps: usize, reads: &'a Reads<'a>) -> Self {
        Task {
            reads,
            steps_left: Cell::new(steps),
            makes_state: Cell::new(false),
            is_shared: Cell::new(false),
            is_aside: Cell::new(false),
        }
    }
}

pub struct Budget<'a> {
    task: Cell<&'a Task<'a>>,
    depth: Cell<u32>,
    /// The one cause of all that passes a limit.
    limit: &'a Gap<'a>,
    left_for_start: Cell<usize>,
    /// How much the start has registered.
    progress: Cell<usize>,
    /// Steps that the running handler took by itself.
    pub(super) own_steps: Cell<usize>,
    /// How many of them were taken when the outermost call for data began.
    pub(super) data_call_start: Cell<Option<usize>>,
    /// The call into a package, whose code is running.
    pub(super) package_call: Cell<Option<PackageCall>>,
    /// How often a call has been found too costly.
    pub(super) cuts: Cell<usize>,
}

impl<'a> Budget<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let cause = "it passes the limits on size, depth or steps";
        let remedy = "Simplify it, or give it a plain type.";
        Budget {
            limit: arena.alloc(Gap { kind: GapKind::Limit, ..Gap::new(cause, remedy, None) }),
            task: Cell::new(arena.alloc(Task::new(STEPS_PER_TASK, arena.alloc(Reads::new(arena))))),
            depth: Cell::new(0),
            left_for_start: Cell::new(STEPS_PER_START),
            progress: Cell::new(0),
            own_steps: Cell::new(0),
            data_call_start: Cell::new(None),
            package_call: Cell::new(None),
            cuts: Cell::new(0),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn task(&self) -> &'a Task<'a> {
        self.budget.task.get()
    }

    pub(super) fn new_task(&self) -> &'a Task<'a> {
        self.task_of(STEPS_PER_TASK)
    }

    pub(in crate::typescript) fn new_type_task(&self) -> &'a Task<'a> {
        self.task_of(STEPS_PER_TYPE)
    }

    pub(super) fn task_of(&self, steps: usize) -> &'a Task<'a> {
        let steps = if self.is_out_of_memory() { 0 } else { steps };
        self.arena.alloc(Task::new(steps, self.task().reads))
    }

    pub fn megabytes(&self) -> usize {
        (self.arena.allocated_bytes() - self.arena.chunk_capacity()) >> 20
    }

    pub(super) fn is_out_of_memory(&self) -> bool {
        self.megabytes() >= MAX_MEGABYTES
    }

    /// From here on the request only asks whether it can succeed, so it gets a smaller budget.
    pub fn start_trial(&self, is_of_login: bool) {
        self.request.trial_steps.set(Some(if is_of_login {
            STEPS_PER_LOGIN_TRIAL
        } else {
            STEPS_PER_TRIAL
        }));
    }

    /// Whether the request only asks if it can succeed.
    pub(super) fn is_trial(&self) -> bool {
        self.request.trial_steps.get().is_some()
    }

    /// What follows has a full budget.
    pub fn start_task(&self) {
        // Other requests may recall the lazy values that it has made.
        if self.request.may_recall.get() {
            self.task().steps_left.set(STEPS_PER_TASK);
        }
        let steps = self.request.trial_steps.get().unwrap_or(STEPS_PER_TASK);
        self.budget.task.set(self.task_of(steps));
        self.budget.own_steps.set(0);
    }

    /// Ends the task, since nothing more is wanted of it.
    pub fn end_task(&self) {
        self.task().steps_left.set(0);
    }

    /// Runs work whose result is kept for others, as a task of its own.
    pub fn shared<T>(&self, work: impl FnOnce() -> T) -> T {
        let task = self.new_task();
        let result = self.as_part_of(task, work);
        self.program.has_run_out.update(|has| has || task.steps_left.get() == 0);
        result
    }

    /// Runs work that `task` has put off.
    pub fn as_part_of<T>(&self, task: &'a Task<'a>, work: impl FnOnce() -> T) -> T {
        let outer = self.budget.task.replace(task);
        let result = self.isolated(work);
        self.budget.task.set(outer);
        result
    }

    /// The start has registered something, so its work is worth going on with.
    pub fn note_progress(&self) {
        if self.budget.progress.replace(self.budget.progress.get() + 1) < MAX_PROGRESS
            && !self.is_exhausted()
        {
            self.task()
                .steps_left
                .update(|left| left.max(STEPS_PER_START / PARTS_OF_START * SHARE_OF_ROUTES));
        }
    }

    /// Runs a call of the start, or one into a package at the top level, so that its cost does not
    /// end its caller. Work aside from the routes shares its steps, and each call leaves some over.
    #[inline]
    pub(super) fn on_allowance(
        &self,
        callee: Loc<'a>,
        call: &Call<'a>,
        work: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        let enters_package = callee.source.package.is_some() && call.at.source.package.is_none();
        if self.in_handler()
            || (self.framework_types.is_some() && !callee.source.is_for_schemas)
            || !(self.is_starting() || enters_package)
        {
            return work();
        }
        let (task, Budget { left_for_start, progress, .. }) = (self.task(), &self.budget);
        let (before, registered) = (task.steps_left.get(), progress.get());
        let is_aside = !self.is_starting() || !self.may_register(callee.source);
        let was_aside = task.is_aside.replace(is_aside);
        let own = if self.is_starting() { left_for_start.get() } else { STEPS_PER_START }
            / PARTS_OF_START;
        let is_charged = (was_aside && is_aside) || own < STEPS_IN_FULL / TRIAL_THRIFT;
        let own = if is_aside { own } else { own * SHARE_OF_ROUTES };
        let allowed = if is_charged { before - before / 4 } else { own };
        task.steps_left.set(allowed);
        let result = work();
        let (spent, has_run_out) =
            (allowed.saturating_sub(task.steps_left.get()), self.is_exhausted());
        let has_registered = progress.get() != registered;
        task.is_aside.set(was_aside);
        task.steps_left.set(if is_charged && !has_registered { before - spent } else { before });
        if !is_charged && self.is_starting() {
            left_for_start.update(|left| left.saturating_sub(spent));
        }
        self.program
            .has_run_out
            .update(|has| has || (has_run_out && (has_registered || !is_aside)));
        if has_run_out { self.too_complex() } else { result }
    }

    /// False once the task's steps are used up.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        self.task().steps_left.update(|left| left.saturating_sub(steps));
        self.budget.own_steps.update(|own| own + steps);
        !self.is_exhausted()
    }

    /// For work that grows with what the request has done before, so that it decides no limit of a call.
    #[inline]
    pub(super) fn spend_of_task(&self, steps: usize) {
        self.task().steps_left.update(|left| left.saturating_sub(steps));
    }

    /// Memory costs steps too, so that no one task can use up that of the run.
    #[inline]
    pub(super) fn spend_memory(&self, bytes: usize) {
        self.spend_of_task(bytes / BYTES_PER_STEP);
    }

    /// False, and the task ends, where it could not pay for so many items. A small list always fits.
    pub(super) fn can_afford(&self, items: usize) -> bool {
        items < 1000 || items < self.task().steps_left.get() || self.spend(items)
    }

    /// Whether the task ran out of steps, so that code was left unread.
    pub fn is_exhausted(&self) -> bool {
        self.task().steps_left.get() == 0
    }

    /// Runs one level of a recursion. `None` where a limit is reached.
    #[inline]
    pub fn deeper<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let depth = self.budget.depth.get();
        if depth >= MAX_DEPTH || !self.spend(1) {
            return None;
        }
        self.budget.depth.set(depth + 1);
        let result = match depth % 8 {
            0 => stacker::maybe_grow(STACK_RESERVE, STACK_GROWTH, work),
            _ => work(),
        };
        self.budget.depth.set(depth);
        Some(result)
    }

    #[inline]
    pub fn nested(&self, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        self.deeper(work).unwrap_or_else(|| self.too_complex())
    }

    pub fn too_complex(&self) -> Value<'a> {
        Value::Unknown(Some(self.budget.limit))
    }
}
