//! A route that changes top-level objects runs again, with those as its next request may find them.

use std::cell::{Cell, RefCell};

use super::Evaluator;
use super::recall::Event;
use crate::typescript::value::{Slot, Value};

#[derive(Default)]
pub struct Reruns<'a> {
    /// The objects that the current route has been seen to change, through a helper or an alias.
    changed: RefCell<Vec<&'a Slot<'a>>>,
    restart: Cell<Restart>,
}

/// The first change ends a run at once, since the rest of that would be in vain.
#[derive(Clone, Copy, Default, PartialEq)]
enum Restart {
    #[default]
    Never,
    AtChange,
    Due,
}

impl<'a> Evaluator<'a> {
    /// Runs a route, and again if it changes what its next request will find.
    pub fn with_settled_state<T>(&self, run: impl Fn() -> T) -> T {
        let Reruns { changed, restart } = &self.reruns;
        changed.take();
        restart.set(Restart::AtChange);
        let (mut known, mut result) = (0, run());
        if restart.take() == Restart::Due {
            known = changed.borrow().len();
            result = run();
        }
        let is_settled = changed.borrow().len() == known;
        if is_settled { result } else { run() }
    }

    /// Whether the running request has been ended, so as to run again with what it has changed.
    pub fn is_restart_due(&self) -> bool {
        self.reruns.restart.get() == Restart::Due
    }

    pub(in crate::typescript) fn note_change(&self, slot: &'a Slot<'a>) {
        let is_state = slot.is_shared()
            && slot.task.makes_state.get()
            && self.in_request()
            && !self.request.is_apart.get();
        if is_state {
            self.note_event(Event::Changed(slot));
        }
        if is_state && !self.is_changed_state(slot) && !self.is_restart_due() {
            self.reruns.changed.borrow_mut().push(slot);
            let restart = &self.reruns.restart;
            if restart.get() == Restart::AtChange && self.request.may_recall.get() {
                restart.set(Restart::Due);
                self.end_task();
            }
        }
    }

    /// Code that is not followed may change a top-level object that it is given.
    pub(super) fn note_handed_out(&self, value: Value<'a>) {
        if let Value::Cell(slot) = value
            && slot.is_shared()
            && matches!(slot.get(), Value::Object(_))
        {
            self.note_change(slot);
        }
    }

    pub(super) fn is_changed_state(&self, slot: &Slot<'a>) -> bool {
        self.reruns.changed.borrow().iter().any(|it| std::ptr::eq(*it, slot))
    }

    /// At the start of a request.
    pub(super) fn unsettle_state(&self) {
        let changed = self.reruns.changed.borrow().clone();
        for slot in changed {
            self.write(slot, self.force(self.widened_deeply(slot.get())));
        }
    }
}
