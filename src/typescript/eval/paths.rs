//! Follows every path through a function with one set of variables.
//!
//! Each write is logged. At a fork, one way runs, its writes are noted and undone, and then the
//! other runs. Where paths meet, each slot gets the join of what they left in it.

use std::cell::{Cell, OnceCell, RefCell};

use smallvec::{SmallVec, smallvec};

use super::Evaluator;
use super::recall::Event;
use crate::typescript::Observation;
use crate::typescript::distinct::Distinct;
use crate::typescript::files::Loc;
use crate::typescript::syntax::Label;
use crate::typescript::value::*;

#[derive(Default)]
pub struct Paths<'a> {
    /// Slots with the values that they had before a write.
    trail: RefCell<Vec<(&'a Slot<'a>, Value<'a>)>>,
    /// Grows at each fork. A write to a slot of the current epoch needs no log, as no other path has it.
    epoch: Cell<u32>,
    /// The current path has returned, thrown or jumped.
    ended: Cell<bool>,
    /// The current code runs any number of times.
    pub(super) is_repeated: Cell<bool>,
    /// The current code runs because something was thrown.
    is_catching: Cell<bool>,
    /// What a package may throw.
    anything_thrown: OnceCell<Value<'a>>,
    targets: RefCell<Vec<Target<'a>>>,
    /// The `finally` blocks around the current code, each with the number of targets outside it.
    finally_blocks: RefCell<Vec<(usize, Finally<'a>)>>,
}

type Finally<'a> = &'a dyn Fn(&Evaluator<'a>);

/// The epoch of a library's variables.
pub(super) const FROM_THE_START: u32 = 1;
/// So many of the states that a `try` passes through are kept for its `catch`.
const MAX_PASSED_STATES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
    Throw,
    Leave(Label),
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub length: usize,
    pub epoch: u32,
}

pub(super) struct Snapshot<'a> {
    pub epoch: u32,
    pub changes: Changes<'a>,
}

pub(super) type Changes<'a> = SmallVec<[(&'a Slot<'a>, Value<'a>); 2]>;

/// A place that paths jump to.
pub struct Target<'a> {
    jump: Jump,
    mark: Mark,
    arrivals: Vec<Snapshot<'a>>,
    values: Vec<Value<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn has_ended(&self) -> bool {
        self.paths.ended.get()
    }

    pub(super) fn new_slot(&self, value: Value<'a>, is_heap: bool) -> Slot<'a> {
        Slot {
            value: Cell::new(value),
            created: Cell::new(self.paths.epoch.get()),
            is_requests: self.in_handler(),
            task: self.task(),
            is_heap,
            is_one_of_many: Cell::new(false),
            last_read: Cell::new(0),
            last_use: Cell::new(0),
        }
    }

    /// A variable that every path has had from its start.
    pub(super) fn old_slot(&self, value: Value<'a>) -> Slot<'a> {
        Slot { created: Cell::new(FROM_THE_START), ..self.new_slot(value, false) }
    }

    /// A variable for a library that every path of the request has had from its start.
    pub fn path_slot(&self, value: Value<'a>) -> &'a Slot<'a> {
        self.alloc(Slot { is_requests: true, ..self.old_slot(value) })
    }

    pub(in crate::typescript) fn variable(&self, value: Value<'a>) -> &'a Slot<'a> {
        self.alloc(self.new_slot(value, false))
    }

    /// Makes an object or list changeable.
    pub fn cell(&self, content: Value<'a>) -> Value<'a> {
        Value::Cell(self.heap_slot(content))
    }

    pub(in crate::typescript) fn heap_slot(&self, content: Value<'a>) -> &'a Slot<'a> {
        self.alloc(self.new_slot(content, true))
    }

    pub fn write(&self, slot: &'a Slot<'a>, value: Value<'a>) {
        self.rewrite(slot, value);
        self.pass_through(slot, value);
    }

    /// For a value that the slot could hold already, as a test or a join leaves it.
    pub(super) fn rewrite(&self, slot: &'a Slot<'a>, value: Value<'a>) {
        let old = self.set_for_request(slot, value);
        if slot.epoch() < self.paths.epoch.get() {
            self.paths.trail.borrow_mut().push((slot, old));
        }
    }

    /// How many writes could be undone.
    pub(super) fn logged_writes(&self) -> usize {
        self.paths.trail.borrow().len()
    }

    /// Anything may throw, so a `catch` may find any value that its `try` has written.
    pub(super) fn pass_through(&self, slot: &'a Slot<'a>, value: Value<'a>) {
        if (FROM_THE_START + 1..slot.task.reads.since.get()).contains(&slot.epoch()) {
            self.note_event(Event::Passed(slot, value));
        }
        let mut targets = self.paths.targets.borrow_mut();
        for target in targets.iter_mut().filter(|it| it.jump == Jump::Throw) {
            let is_outside = (FROM_THE_START + 1..target.mark.epoch).contains(&slot.epoch());
            if is_outside && target.arrivals.len() < MAX_PASSED_STATES {
                target
                    .arrivals
                    .push(Snapshot { epoch: target.mark.epoch, changes: smallvec![(slot, value)] });
            }
        }
    }

    pub(super) fn tick(&self) -> u32 {
        self.paths.epoch.update(|epoch| epoch + 1);
        self.paths.epoch.get()
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { length: self.paths.trail.borrow().len(), epoch: self.tick() }
    }

    pub(super) fn snapshot(&self, mark: Mark) -> Snapshot<'a> {
        let trail = self.paths.trail.borrow();
        let written = trail.get(mark.length..).unwrap_or_default();
        if written.is_empty() {
            return Snapshot { epoch: self.tick(), changes: Changes::new() };
        }
        self.spend_of_task(written.len() / 8);
        self.spend_memory(size_of_val(written));
        Snapshot {
            epoch: self.tick(),
            changes: written.iter().map(|(slot, _)| (*slot, slot.value.get())).collect(),
        }
    }

    /// Slots created at `keep_from` or later stay as they are: only the undone path can reach them.
    pub(super) fn undo(&self, mark: Mark, keep_from: u32) {
        let mut trail = self.paths.trail.borrow_mut();
        for (slot, old) in trail.get(mark.length..).unwrap_or_default().iter().rev() {
            if slot.epoch() < keep_from {
                slot.value.set(*old);
            }
        }
        trail.truncate(mark.length);
        self.paths.ended.set(false);
    }

    /// Also gives the older slots that `work` has written, with their last values.
    pub(super) fn with_writes(
        &self,
        work: impl FnOnce() -> Value<'a>,
    ) -> (Value<'a>, Vec<(&'a Slot<'a>, Value<'a>)>) {
        let mark = self.mark();
        let result = work();
        let changes =
            self.snapshot(mark).changes.into_iter().filter(|(it, _)| it.epoch() < mark.epoch);
        (result, changes.distinct_by(|(slot, _)| address(*slot)).collect())
    }

    /// Runs what may or may not happen.
    pub fn maybe(&self, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        self.fork(work, || Value::Never)
    }

    /// The same on a path of its own, which ends with it.
    pub fn maybe_and_end(&self, work: impl FnOnce()) {
        self.maybe(|| {
            work();
            self.end_path()
        });
    }

    /// Runs what does happen, but goes on as before it where all its paths end.
    pub fn survive(&self, work: impl FnOnce() -> Value<'a>) {
        let mark = self.mark();
        work();
        if self.has_ended() {
            self.undo(mark, mark.epoch);
        }
    }

    pub fn is_catching(&self) -> bool {
        self.paths.is_catching.get()
    }

    pub(super) fn catching(&self, jump: Jump, work: impl FnOnce()) -> Target<'a> {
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
        self.join_paths(mark, &arrivals, Some(jump));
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
        self.undo(mark, mark.epoch);
        arrivals.push(Snapshot { epoch: mark.epoch, changes: Changes::new() });
        arrivals.extend(
            completed.iter().map(|it| Snapshot { epoch: it.epoch, changes: it.changes.clone() }),
        );
        values.push(Value::Error);
        let go_on = || {
            self.paths.ended.set(completed.is_none());
            completed
                .iter()
                .flat_map(|it| &it.changes)
                .for_each(|(slot, value)| self.rewrite(slot, *value));
            result
        };
        self.fork(go_on, || {
            self.join_paths(self.mark(), &arrivals, None);
            let was_catching = self.paths.is_catching.replace(true);
            let recovered = recover(self.union(values));
            self.paths.is_catching.set(was_catching);
            recovered
        })
    }

    /// `last` runs however `work` is left.
    pub(super) fn with_finally(&self, work: impl FnOnce() -> Value<'a>, last: Finally<'a>) {
        let outside = self.paths.targets.borrow().len();
        self.paths.finally_blocks.borrow_mut().push((outside, last));
        // What we cannot see may throw too.
        self.maybe(|| {
            self.jump(Jump::Throw, Value::Error);
            Value::Never
        });
        work();
        self.paths.finally_blocks.borrow_mut().pop();
        last(self);
    }

    /// Runs those that a jump to this target leaves, each among the targets that are around it.
    fn run_finally_blocks(&self, target: Option<usize>) {
        let Paths { targets, finally_blocks, .. } = &self.paths;
        let is_left = |(outside, _): &mut (usize, Finally)| target.is_none_or(|at| at < *outside);
        let Some((outside, block)) = finally_blocks.borrow_mut().pop_if(is_left) else { return };
        self.spoil(|it| it.finally_blocks > finally_blocks.borrow().len());
        let inner = targets.borrow_mut().split_off(outside);
        block(self);
        self.run_finally_blocks(target);
        targets.borrow_mut().extend(inner);
        finally_blocks.borrow_mut().push((outside, block));
    }

    pub(super) fn jump(&self, jump: Jump, value: Value<'a>) -> bool {
        let position = self.paths.targets.borrow().iter().rposition(|it| it.jump == jump);
        self.run_finally_blocks(position);
        if self.paths.ended.replace(true) {
            return true;
        }
        let mut targets = self.paths.targets.borrow_mut();
        let Some(target) = position.map(|at| &mut targets[at]) else { return false };
        target.arrivals.push(self.snapshot(target.mark));
        target.values.push(value);
        true
    }

    pub fn throw(&self, error: Value<'a>, at: Loc<'a>) {
        let target = self.paths.targets.borrow().iter().rposition(|it| it.jump == Jump::Throw);
        let is_uncaught = target.is_none() && self.in_handler();
        if is_uncaught {
            self.fail_probation();
        }
        let leaves_recording =
            || self.request.recordings.borrow().last().is_some_and(|it| target < Some(it.targets));
        let is_kept =
            !self.has_ended() && (is_uncaught || self.is_recording() && leaves_recording());
        let kept = if is_kept { self.as_thrown(error) } else { error };
        if is_kept {
            self.note_event(Event::Threw(kept, at, target));
        }
        if !self.jump(Jump::Throw, error) && self.in_handler() {
            self.request.uncaught.borrow_mut().push((kept, at));
            self.request.context.get().inspect(|it| self.observe(*it, Observation::Thrown(at)));
        }
    }

    pub fn end_path(&self) -> Value<'a> {
        self.paths.ended.set(true);
        Value::Never
    }

    /// How many targets and `finally` blocks are around the current code.
    pub(super) fn depth_of_paths(&self) -> (usize, usize) {
        (self.paths.targets.borrow().len(), self.paths.finally_blocks.borrow().len())
    }

    /// How many paths have jumped to a place that the end of the current loop may not lead to.
    /// A `catch` gets every state of its `try` in any case.
    pub(super) fn exits(&self) -> usize {
        let targets = self.paths.targets.borrow();
        let outer = targets.split_last().filter(|(own, _)| own.jump == Jump::Break);
        let outer = outer.map_or(&targets[..], |(_, outer)| outer);
        let arrivals = outer.iter().filter(|it| it.jump != Jump::Throw).map(|it| it.arrivals.len());
        arrivals.sum::<usize>() + self.request.uncaught.borrow().len()
    }

    /// Throws on one path, and goes on along another.
    pub fn may_throw(&self, error: Value<'a>, at: Loc<'a>) {
        self.maybe(|| {
            self.throw(error, at);
            Value::Never
        });
    }

    /// A package may throw anything. The nearest `catch` runs in any case, and may now get that.
    pub(super) fn may_throw_anything(&self) {
        let mut targets = self.paths.targets.borrow_mut();
        let position = targets.iter().rposition(|it| it.jump == Jump::Throw);
        self.note_event(Event::MayThrowAnything(position));
        let Some(target) = position.map(|at| &mut targets[at]) else { return };
        if !target.values.iter().any(|it| self.may_lack_message(*it)) {
            let props = ["name", "message"].map(|it| Prop::optional(it, Value::String));
            target.values.push(*self.paths.anything_thrown.get_or_init(|| self.object(&props)));
        }
    }

    pub(super) fn is_anything_thrown(&self, error: Value<'a>) -> bool {
        self.paths.anything_thrown.get().is_some_and(|it| it.is(error))
    }

    pub(super) fn may_lack_message(&self, error: Value<'a>) -> bool {
        matches!(error, Value::Object(it) if self.prop(it, "message").is_some_and(|it| it.optional))
    }

    /// Runs `work` on a path of its own, whose writes stay and whose jumps lead nowhere.
    pub(super) fn on_own_path<T>(&self, work: impl FnOnce() -> T) -> T {
        let Paths { trail, ended, targets, finally_blocks, is_repeated, is_catching, .. } =
            &self.paths;
        let was_catching = is_catching.take();
        let length = trail.borrow().len();
        let saved = (ended.take(), targets.take(), finally_blocks.take(), is_repeated.take());
        self.tick();
        let result = work();
        trail.borrow_mut().truncate(length);
        ended.set(saved.0);
        targets.replace(saved.1);
        finally_blocks.replace(saved.2);
        is_repeated.set(saved.3);
        is_catching.set(was_catching);
        result
    }
}
