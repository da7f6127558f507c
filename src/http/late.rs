//! What a middleware does after `await next()`, where it can still take the handler's reply back.
//!
//! We run that part ahead of the handler, though it really comes last.

use std::cell::Cell;

use super::{Exchange, Phase, Seen};
use crate::typescript::{Evaluator, Loc, Slot, Value};

pub struct Late<'a> {
    /// Whether the current path has called `next`.
    is_past_next: &'a Slot<'a>,
    /// How many replies and errors there were when such a path first read a variable.
    signs_at_read: Cell<Option<usize>>,
}

impl<'a> Late<'a> {
    pub fn new(ev: &Evaluator<'a>) -> Self {
        Late { is_past_next: ev.path_slot(Value::Undefined), signs_at_read: Cell::default() }
    }

    /// Outside of [`Exchange::noting_late_refusal`], it does nothing.
    pub fn note_next(&self, ev: &Evaluator<'a>) {
        if self.is_past_next.get().is(Value::Bool(false)) {
            ev.write(self.is_past_next, Value::Bool(true));
        }
    }
}

impl<'a> Exchange<'a> {
    /// Runs a function whose `next` waits for the rest of the route.
    pub fn noting_late_refusal(&self, ev: &Evaluator<'a>, work: impl FnOnce()) {
        ev.write(self.late.is_past_next, Value::Bool(false));
        work();
        let by_variable = self.late.signs_at_read.take().is_some_and(|it| self.signs(ev) > it);
        let always = self.phase.get() == Phase::Middleware
            && self.has_gone_on()
            && ev.has_ended()
            && !ev.is_exhausted();
        if by_variable || always {
            self.note(Seen::LATE_REFUSAL);
        }
    }

    /// As [`variable`](Self::variable). After `next`, the rest of the route may have changed it.
    pub fn late_variable(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        let value = self.variable(ev, name, at);
        // What is set before, such as a logger or an id, stays what it is.
        let is_settled = |it: Value<'a>| {
            ev.cases(it).iter().all(|it| !it.is_nullish() && it.constant().is_none())
        };
        if self.phase.get() != Phase::Middleware
            || self.locals.get(name).is_some_and(is_settled)
            || ev.truth(self.late.is_past_next.get()) == Some(false)
        {
            return value;
        }
        self.late.signs_at_read.update(|first| first.or_else(|| Some(self.signs(ev))));
        ev.union([value, Value::UNKNOWN])
    }
}
