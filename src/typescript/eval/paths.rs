//! Follows every path through a function with one set of variables.
//!
//! Each write is logged. At a fork, one way runs, its writes are noted and undone, and then the
//! other runs. Where paths meet, each slot gets the join of what they left in it.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::value::*;

#[derive(Default)]
pub struct Paths<'a> {
    /// Slots with the values that they had before a write.
    trail: RefCell<Vec<(&'a Slot<'a>, Value<'a>)>>,
    /// Ticks at each fork. A slot born since the last tick needs no log.
    clock: Cell<u32>,
    /// The current path has returned, thrown or jumped.
    ended: Cell<bool>,
    targets: RefCell<Vec<Target<'a>>>,
    in_handler: Cell<bool>,
    uncaught: RefCell<Vec<(Value<'a>, Loc<'a>)>>,
    pub(super) unread_calls: RefCell<Vec<super::UnreadCall<'a>>>,
    pub(super) call_stack: RefCell<Vec<(usize, usize)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
    Throw,
}

#[derive(Clone, Copy)]
struct Mark {
    length: usize,
    clock: u32,
}

struct Snapshot<'a> {
    clock: u32,
    changes: Vec<(&'a Slot<'a>, Value<'a>)>,
}

/// A place that paths jump to.
struct Target<'a> {
    jump: Jump,
    mark: Mark,
    arrivals: Vec<Snapshot<'a>>,
    values: Vec<Value<'a>>,
}

impl<'a> Evaluator<'a> {
    /// Inside a handler, data is summarised. Outside, lists are followed item by item.
    pub fn in_handler(&self) -> bool {
        self.paths.in_handler.get()
    }

    pub fn has_ended(&self) -> bool {
        self.paths.ended.get()
    }

    pub(super) fn new_slot(&self, value: Value<'a>, is_heap: bool) -> Slot<'a> {
        // What is born outside a handler is shared, so every write to it must be undone.
        let birth = if self.in_handler() { self.paths.clock.get() } else { 0 };
        Slot { value: Cell::new(value), birth, is_heap }
    }

    /// A variable for a library, whose value follows the paths like any other.
    pub fn fact(&self, value: Value<'a>) -> &'a Slot<'a> {
        self.keep(Slot { value: Cell::new(value), birth: 0, is_heap: false })
    }

    pub(in crate::typescript) fn variable(&self, value: Value<'a>) -> &'a Slot<'a> {
        self.keep(self.new_slot(value, false))
    }

    /// Makes an object or list changeable.
    pub fn cell(&self, content: Value<'a>) -> Value<'a> {
        Value::Cell(self.heap_slot(content))
    }

    pub(in crate::typescript) fn heap_slot(&self, content: Value<'a>) -> &'a Slot<'a> {
        self.keep(self.new_slot(content, true))
    }

    pub fn write(&self, slot: &'a Slot<'a>, value: Value<'a>) {
        let old = slot.value.replace(value);
        if slot.birth < self.paths.clock.get() {
            self.paths.trail.borrow_mut().push((slot, old));
        }
    }

    fn tick(&self) -> u32 {
        self.paths.clock.update(|clock| clock + 1);
        self.paths.clock.get()
    }

    fn mark(&self) -> Mark {
        Mark { length: self.paths.trail.borrow().len(), clock: self.tick() }
    }

    fn snapshot(&self, mark: Mark) -> Snapshot<'a> {
        let trail = self.paths.trail.borrow();
        let written = trail.get(mark.length..).unwrap_or_default();
        self.spend(written.len() / 8);
        Snapshot {
            clock: self.tick(),
            changes: written.iter().map(|(slot, _)| (*slot, slot.get())).collect(),
        }
    }

    /// Slots born at `keep_from` or later stay as they are: only the undone path can reach them.
    fn undo(&self, mark: Mark, keep_from: u32) {
        let mut trail = self.paths.trail.borrow_mut();
        let from = mark.length.min(trail.len());
        for (slot, old) in trail.drain(from..).rev() {
            if slot.birth < keep_from {
                slot.value.set(old);
            }
        }
        self.paths.ended.set(false);
    }

    /// Goes on from where these paths meet. With none, nothing goes on.
    fn meet(&self, mark: Mark, arrivals: &[Snapshot<'a>], jump: Option<Jump>) {
        self.undo(mark, u32::MAX);
        self.paths.ended.set(arrivals.is_empty());
        let mut values: Vec<(&Slot, Vec<Value>, usize)> = Vec::new();
        let mut positions = FxHashMap::default();
        for (arrival, snapshot) in arrivals.iter().enumerate() {
            // A function's own variables end with it.
            let lives =
                |slot: &Slot| jump != Some(Jump::Return) || slot.is_heap || slot.birth < mark.clock;
            for &(slot, value) in snapshot.changes.iter().filter(|(slot, _)| lives(slot)) {
                let position = *positions.entry(address(slot)).or_insert(values.len());
                match values.get_mut(position) {
                    None => values.push((slot, vec![value], arrival)),
                    Some((_, _, last)) if *last == arrival => {}
                    Some((_, seen, last)) => {
                        seen.push(value);
                        *last = arrival;
                    }
                }
            }
        }
        for (slot, mut seen, _) in values {
            if seen.len() < arrivals.iter().filter(|path| slot.birth < path.clock).count() {
                seen.insert(0, slot.get());
            }
            let joined = seen.into_iter().reduce(|a, b| self.join(slot, a, b, false));
            self.write(slot, joined.unwrap_or(Value::Never));
        }
    }

    /// Runs both ways of a choice, and gives the union of the results of those that go on.
    pub fn fork(
        &self,
        first: impl FnOnce() -> Value<'a>,
        second: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        let mark = self.mark();
        let left = first();
        let taken = (!self.has_ended()).then(|| self.snapshot(mark));
        self.undo(mark, mark.clock);
        let right = second();
        let Some(taken) = taken else { return right };
        if self.has_ended() {
            self.undo(mark, mark.clock);
            taken.changes.into_iter().for_each(|(slot, value)| self.write(slot, value));
            return left;
        }
        let other = self.snapshot(mark);
        if !taken.changes.is_empty() || !other.changes.is_empty() {
            self.undo(mark, mark.clock);
            self.meet(mark, &[taken, other], None);
        }
        self.union([left, right])
    }

    /// Runs what may or may not happen.
    pub fn perhaps(&self, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        self.fork(work, || Value::Never)
    }

    /// Runs what happens any number of times.
    pub fn repeatedly(&self, mut work: impl FnMut() -> Value<'a>) -> Value<'a> {
        let mut result = Value::Never;
        for _ in 0..2 {
            let mark = self.mark();
            let value = work();
            let changes = if self.has_ended() { Vec::new() } else { self.snapshot(mark).changes };
            result = if self.has_ended() { result } else { value };
            self.undo(mark, mark.clock);
            let mut may_decide_anew = false;
            let outer = changes.into_iter().filter(|(slot, _)| slot.birth < mark.clock);
            for (slot, after) in outer.unique_by(|(slot, _)| address(*slot)) {
                let before = slot.get();
                let was_certain = before.constant().is_some() || before.is_nullish();
                may_decide_anew |=
                    (was_certain || matches!(before, Value::Object(_))) && !before.is(after);
                self.write(slot, self.join(slot, before, after, true));
            }
            if !may_decide_anew {
                break;
            }
        }
        result
    }

    fn catching(&self, jump: Jump, work: impl FnOnce()) -> Target<'a> {
        let target = |mark| Target { jump, mark, arrivals: Vec::new(), values: Vec::new() };
        let mark = self.mark();
        self.paths.targets.borrow_mut().push(target(mark));
        work();
        self.paths.targets.borrow_mut().pop().unwrap_or_else(|| target(mark))
    }

    /// Runs `work`, and goes on from its end and from every jump of this kind within it.
    pub(super) fn until(&self, jump: Jump, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        let mut last = Value::Never;
        let Target { mark, mut arrivals, mut values, .. } = self.catching(jump, || last = work());
        if arrivals.is_empty() {
            return if self.has_ended() { Value::Never } else { last };
        }
        if !self.has_ended() {
            arrivals.push(self.snapshot(mark));
            values.push(last);
        }
        self.meet(mark, &arrivals, Some(jump));
        self.union(values)
    }

    /// `try` and `catch`. Anything may throw, so `recover` always runs.
    pub fn attempt(
        &self,
        work: impl FnOnce() -> Value<'a>,
        recover: impl FnOnce(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let mut result = Value::Never;
        let Target { mark, mut arrivals, mut values, .. } =
            self.catching(Jump::Throw, || result = work());
        let completed = (!self.has_ended()).then(|| self.snapshot(mark));
        self.undo(mark, mark.clock);
        arrivals.push(Snapshot { clock: mark.clock, changes: Vec::new() });
        arrivals.extend(
            completed.iter().map(|it| Snapshot { clock: it.clock, changes: it.changes.clone() }),
        );
        values.push(Value::Error);
        let go_on = || {
            self.paths.ended.set(completed.is_none());
            completed
                .iter()
                .flat_map(|it| &it.changes)
                .for_each(|(slot, value)| self.write(slot, *value));
            result
        };
        self.fork(go_on, || {
            self.meet(self.mark(), &arrivals, None);
            recover(self.union(values))
        })
    }

    pub(super) fn jump(&self, jump: Jump, value: Value<'a>) -> bool {
        if self.paths.ended.replace(true) {
            return true;
        }
        let mut targets = self.paths.targets.borrow_mut();
        let Some(target) = targets.iter_mut().rfind(|target| target.jump == jump) else {
            return false;
        };
        target.arrivals.push(self.snapshot(target.mark));
        target.values.push(value);
        true
    }

    pub fn throw(&self, error: Value<'a>, at: Loc<'a>) {
        if !self.jump(Jump::Throw, error) && self.in_handler() {
            self.paths.uncaught.borrow_mut().push((error, at));
        }
    }

    /// Runs shared work, such as a file's top level, unaffected by the path that asked for it.
    pub fn apart<T>(&self, work: impl FnOnce() -> T) -> T {
        let Paths { trail, ended, targets, in_handler, call_stack, .. } = &self.paths;
        let length = trail.borrow().len();
        let unread_calls = self.paths.unread_calls.take();
        let saved = (ended.take(), targets.take(), in_handler.take(), call_stack.take());
        let (own_steps, data_call_start) =
            (self.budget.own_steps.get(), self.budget.data_call_start.take());
        self.tick();
        let result = work();
        trail.borrow_mut().truncate(length);
        self.budget.own_steps.set(own_steps);
        self.budget.data_call_start.set(data_call_start);
        self.paths.unread_calls.replace(unread_calls);
        ended.set(saved.0);
        targets.replace(saved.1);
        in_handler.set(saved.2);
        call_stack.replace(saved.3);
        result
    }

    /// Runs `work` as a request would, undoes what it changed, and gives what it threw.
    pub fn as_handler(&self, work: impl FnOnce()) -> Vec<(Value<'a>, Loc<'a>)> {
        self.refuel();
        let mark = self.mark();
        self.paths.in_handler.set(true);
        work();
        self.undo(mark, mark.clock);
        self.paths.in_handler.set(false);
        self.paths.uncaught.take()
    }

    /// Summarises data as a handler does, for shared work on values that only a request has.
    pub fn on_data(&self, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        self.apart(|| {
            self.paths.in_handler.set(true);
            self.budget.own_steps.set(0);
            let mut result = Value::Never;
            self.catching(Jump::Throw, || result = work());
            result
        })
    }
}
