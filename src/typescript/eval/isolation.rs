//! Keeps handlers from each other, and from the work that they share.
//!
//! A file's top level is evaluated when some handler first needs it, and its result is kept. So it
//! must not see what that handler has done so far, and the handler's writes to it must be undone.

use std::cell::{Cell, Ref, RefCell};

use super::paths::Jump;
use super::recall::Event;
use super::{Call, Evaluator};
use crate::typescript::files::Loc;
use crate::typescript::value::*;

/// Stands in for any value while a workflow is composed, as a JavaScript `Proxy` does. A member of
/// `undefined` is then no error.
pub trait Proxy<'a> {
    /// A method that every value has meanwhile.
    fn invoke(
        &self,
        ev: &Evaluator<'a>,
        receiver: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>>;

    /// Whether steps run only once their results are needed.
    fn defers(&self) -> bool;
}

/// What belongs to the running request. Shared work starts without it.
#[derive(Default)]
pub struct RequestState<'a> {
    pub(super) in_handler: Cell<bool>,
    pub(super) context: Cell<Option<Value<'a>>>,
    proxy: Cell<Option<&'a dyn Proxy<'a>>>,
    /// The shared slots that it has changed, each with the value that everyone else sees.
    touched: RefCell<Vec<(&'a Slot<'a>, Value<'a>)>>,
    pub(super) uncaught: RefCell<Vec<(Value<'a>, Loc<'a>)>>,
    pub(super) unread_calls: RefCell<Vec<&'a super::UnreadCall<'a>>>,
    /// The running function has given a top-level variable its first object.
    pub(super) has_filled_variable: Cell<bool>,
    pub(super) call_stack: RefCell<Vec<super::recursion::Frame<'a>>>,
    pub(super) returns: Cell<Option<super::returns::Returns<'a>>>,
    /// The steps of each of its tasks, where it is a trial.
    pub(super) trial_steps: Cell<Option<usize>>,
    /// It is no real one, and only works a summary out.
    pub(super) is_apart: Cell<bool>,
    pub(super) probation: Cell<Option<super::probation::Probation<'a>>>,
    /// The functions that have run on any data, in place of a recursion on probation.
    pub(super) recursions: RefCell<Vec<(usize, bool)>>,
    /// Calls may be recalled or left out. It is a real one, and no shared work within one.
    pub(super) may_recall: Cell<bool>,
    /// See [`Evaluator::field_by_field`].
    pub(super) walks_fields: Cell<bool>,
    pub(super) recordings: RefCell<Vec<super::recall::Recording>>,

    pub(super) escapes: RefCell<Vec<&'a super::Escape<'a>>>,
    /// What `JSON.stringify` was given last, and where.
    stringified: Cell<Option<(Value<'a>, Loc<'a>)>>,

    /// Something that it should have is known to be missing.
    pub(super) lacks_value: Cell<bool>,
    /// What is being assumed is so on every path that goes on.
    pub(super) is_demanding: Cell<bool>,
    pub(super) retyped: RefCell<Vec<super::retyped::Retyped<'a>>>,
    /// What tests have shown of the members of unknown values.
    pub(super) facts: RefCell<Vec<super::narrowing::Fact<'a>>>,
}

impl<'a> RequestState<'a> {
    fn swap(&self, other: &Self) {
        self.in_handler.swap(&other.in_handler);
        self.context.swap(&other.context);
        self.proxy.swap(&other.proxy);
        self.touched.swap(&other.touched);
        self.uncaught.swap(&other.uncaught);
        self.unread_calls.swap(&other.unread_calls);
        self.call_stack.swap(&other.call_stack);
        self.returns.swap(&other.returns);
        self.trial_steps.swap(&other.trial_steps);
        self.is_apart.swap(&other.is_apart);
        self.probation.swap(&other.probation);
        self.recursions.swap(&other.recursions);
        self.may_recall.swap(&other.may_recall);
        self.walks_fields.swap(&other.walks_fields);

        self.escapes.swap(&other.escapes);
        self.stringified.swap(&other.stringified);

        self.lacks_value.swap(&other.lacks_value);
        self.retyped.swap(&other.retyped);
        self.facts.swap(&other.facts);
    }

    /// Changes between the request's view of the shared slots and everyone else's.
    fn toggle_writes(&self) {
        for (slot, other) in self.touched.borrow_mut().iter_mut() {
            *other = slot.value.replace(*other);
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Inside a handler, data is summarised. Outside, lists are followed item by item.
    pub fn in_handler(&self) -> bool {
        self.request.in_handler.get()
    }

    /// What the running request has thrown so far.
    pub fn uncaught(&self) -> Ref<'_, Vec<(Value<'a>, Loc<'a>)>> {
        self.request.uncaught.borrow()
    }

    pub(in crate::typescript) fn note_stringified(&self, value: Value<'a>, at: Loc<'a>) {
        self.request.stringified.set(Some((value, at)));
    }

    /// What `JSON.stringify` was given among the arguments of the call at `at`.
    pub fn take_stringified(&self, at: Loc<'a>) -> Option<Value<'a>> {
        let (value, own) = self.request.stringified.take()?;
        let lines = own.place().line.checked_sub(at.place().line);
        let is_within = std::ptr::eq(own.source, at.source) && own.pos > at.pos && lines <= Some(1);
        is_within.then(|| self.deep_copy(value))
    }

    /// What [`as_handler`](Self::as_handler) was given for the running request.
    pub fn context(&self) -> Option<Value<'a>> {
        // A function that asks for its request has no summary.
        if self.request.is_apart.get() {
            self.end_task();
        }
        self.spoil(|_| true);
        self.request.context.get()
    }

    pub fn in_request(&self) -> bool {
        self.request.context.get().is_some()
    }

    pub(super) fn in_context<T>(&self, context: Option<Value<'a>>, work: impl FnOnce() -> T) -> T {
        let outer = self.request.context.replace(context);
        let result = work();
        self.request.context.set(outer);
        result
    }

    pub fn proxy(&self) -> Option<&'a dyn Proxy<'a>> {
        self.request.proxy.get()
    }

    pub fn with_proxy<T>(&self, proxy: Option<&'a dyn Proxy<'a>>, work: impl FnOnce() -> T) -> T {
        let outer = self.request.proxy.replace(proxy);
        let result = work();
        self.request.proxy.set(outer);
        result
    }

    /// Sets a slot for all paths. If others share it, that lasts only as long as the request.
    pub(super) fn set_for_request(&self, slot: &'a Slot<'a>, value: Value<'a>) -> Value<'a> {
        let old = slot.peek();
        slot.value.set(value);
        if slot.epoch() < slot.task.reads.since.get() {
            self.note_event(Event::Wrote(slot));
        }
        if slot.is_shared() && self.in_handler() {
            self.spend_of_task(self.request.touched.borrow().len() / 16);
            if !self.has_touched(slot) {
                self.request.touched.borrow_mut().push((slot, old));
            }
        }
        old
    }

    /// Whether a shared slot holds something else for this request than for others, but for what a test has narrowed.
    pub(super) fn has_changed(&self, slot: &'a Slot<'a>) -> bool {
        let now = slot.get();
        self.others_view(slot).is_some_and(|it| !it.is(now)) && self.is_changed_state(slot)
    }

    /// What everyone else sees in a shared slot that the request has written.
    fn others_view(&self, slot: &Slot<'a>) -> Option<Value<'a>> {
        let touched = self.request.touched.borrow();
        touched.iter().find(|(known, _)| std::ptr::eq(*known, slot)).map(|(_, first)| *first)
    }

    /// The shared slots that hold something else for the running request, with that.
    pub fn shared_writes(&self) -> Vec<(&'a Slot<'a>, Value<'a>)> {
        let touched = self.request.touched.borrow();
        let changed = touched.iter().filter(|(slot, first)| !slot.get().is(*first));
        changed.map(|(slot, _)| (*slot, slot.get())).collect()
    }

    pub(super) fn has_touched_any(&self) -> bool {
        !self.request.touched.borrow().is_empty()
    }

    pub(super) fn has_touched(&self, slot: &Slot<'a>) -> bool {
        self.others_view(slot).is_some()
    }

    /// Runs `work` unaffected by the request and the path that asked for it.
    pub fn isolated<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = RequestState::default();
        outer.swap(&self.request);
        outer.toggle_writes();
        let steps = (self.budget.own_steps.take(), self.budget.data_call_start.take());
        let package_call = self.budget.package_call.take();
        let recorded_since = self.task().reads.since.take();
        let result = self.on_own_path(work);
        self.task().reads.since.set(recorded_since);
        self.budget.own_steps.set(steps.0);
        self.budget.data_call_start.set(steps.1);
        self.budget.package_call.set(package_call);
        self.request.toggle_writes();
        outer.toggle_writes();
        outer.swap(&self.request);
        result
    }

    /// Runs `work` as a request would, undoes what it changed, and gives what it threw.
    pub fn as_handler(&self, context: Value<'a>, work: impl FnOnce()) -> Vec<(Value<'a>, Loc<'a>)> {
        self.start_task();
        self.isolated(|| {
            self.request.in_handler.set(true);
            self.request.context.set(Some(context));
            self.tick();
            self.request.may_recall.set(self.watcher.is_none());
            self.memory.request.update(|count| count + 1);
            self.unsettle_state();
            work();
            self.start_task();
            self.request.uncaught.take()
        })
    }

    /// Summarises data as a handler does, for shared work on values that only a request has.
    pub fn on_data(&self, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        self.isolated(|| {
            self.request.in_handler.set(true);
            let mut result = Value::Never;
            self.catching(Jump::Throw, || result = work());
            result
        })
    }
}
