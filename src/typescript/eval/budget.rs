//! The limits that make every evaluation end.

use std::cell::Cell;

use super::Evaluator;
use crate::typescript::value::{Gap, Value};

pub const MAX_DEPTH: u32 = 40_000;
/// For one handler, one schema or one file of middlewares.
const STEPS_PER_TASK: usize = 3_000_000;
/// Once a call from a handler has taken this many, further calls within it are followed only where
/// they get the request or the response.
const STEPS_IN_FULL: usize = 20_000;
/// So many such calls may be that costly, before all the others are passed over too.
const COSTLY_CALLS: usize = 12;
const BYTES_PER_STEP: usize = 32;
/// For the values of a whole run.
const MAX_MEGABYTES: usize = 768;

const STACK_RESERVE: usize = 256 << 10;
const STACK_GROWTH: usize = 8 << 20;

pub struct Budget {
    steps_left: Cell<usize>,
    depth: Cell<u32>,
    /// Steps that the running handler took by itself. Shared work does not count, as it falls on
    /// whichever handler comes first.
    pub(super) own_steps: Cell<usize>,
    /// How many of them were taken when the outermost call for data began.
    pub(super) data_call_start: Cell<Option<usize>>,
}

impl Default for Budget {
    fn default() -> Self {
        Budget {
            steps_left: Cell::new(STEPS_PER_TASK),
            depth: Cell::new(0),
            own_steps: Cell::new(0),
            data_call_start: Cell::new(None),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Starts a task with a full budget.
    pub fn refuel(&self) {
        let has_room = self.arena.allocated_bytes() < MAX_MEGABYTES << 20;
        self.budget.steps_left.set(if has_room { STEPS_PER_TASK } else { 0 });
        self.budget.own_steps.set(0);
    }

    /// False once the task's steps are used up.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        let Budget { steps_left, own_steps, .. } = &self.budget;
        steps_left.set(steps_left.get().saturating_sub(steps));
        own_steps.set(own_steps.get() + steps);
        steps_left.get() > 0
    }

    /// Memory costs steps too, so that no one task can use up that of the run.
    #[inline]
    pub(super) fn spend_memory(&self, bytes: usize) {
        self.budget.steps_left.update(|left| left.saturating_sub(bytes / BYTES_PER_STEP));
    }

    /// Whether the task ran out of steps, so that code was left unread.
    pub fn is_exhausted(&self) -> bool {
        self.budget.steps_left.get() == 0
    }

    /// Whether a call for data is too costly to follow. A callback is part of its function, and
    /// is given up later.
    pub(super) fn is_too_costly(&self, is_callback: bool) -> bool {
        let steps = self.budget.own_steps.get();
        let in_this_call = steps.saturating_sub(self.budget.data_call_start.get().unwrap_or(steps));
        let allowed = if is_callback { 2 * STEPS_IN_FULL } else { STEPS_IN_FULL };
        self.in_handler() && (in_this_call > allowed || steps > COSTLY_CALLS * allowed)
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
        let cause = "it passes the limits on size, depth or steps";
        let remedy = "Simplify it, or give it a plain type.";
        Value::Unknown(Some(self.keep(Gap { cause, remedy, at: None })))
    }
}
