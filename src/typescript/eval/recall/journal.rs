//! What the calls that are being recorded have read and done.

use std::cell::{Cell, RefCell};

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use itertools::Itertools;

use super::copies::Copier;
use crate::typescript::distinct::Distinct;
use crate::typescript::eval::{Escape, Evaluator};
use crate::typescript::files::Loc;
use crate::typescript::value::*;

/// A slot that is older than a call, as the call has first found it.
#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub slot: &'a Slot<'a>,
    pub value: Value<'a>,
    pub is_one_of_many: bool,
    /// The call goes by its content, and does not just add to it.
    pub is_used: bool,
}

impl<'a> Read<'a> {
    pub fn is_of(&self, slot: &Slot<'a>) -> bool {
        std::ptr::eq(self.slot, slot)
    }
}

/// Every slot can reach this through its task, so no read is missed.
pub struct Reads<'a> {
    /// The epoch in which the innermost recording began, or 0.
    pub(in crate::typescript) since: Cell<u32>,
    /// That in which the latest recording or round of a loop began, or 0 where no use counts.
    pub(in crate::typescript) now: Cell<u32>,
    log: RefCell<ArenaVec<'a, Read<'a>>>,
}

impl<'a> Reads<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Reads { since: Cell::new(0), now: Cell::new(0), log: RefCell::new(ArenaVec::new_in(arena)) }
    }

    #[cold]
    pub(in crate::typescript) fn note(&self, slot: &'a Slot<'a>) {
        slot.last_read.set(self.since.get());
        if slot.epoch() < self.since.get() {
            let (value, is_one_of_many) = (slot.value.get(), slot.is_one_of_many.get());
            self.log.borrow_mut().push(Read { slot, value, is_one_of_many, is_used: true });
        }
    }
}

/// A throw comes with the position of the target that takes it, if any does.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Called(usize),
    Threw(Value<'a>, Loc<'a>, Option<usize>),
    MayThrowAnything(Option<usize>),
    Escaped(&'a Escape<'a>),
    Wrote(&'a Slot<'a>),
    /// A `catch` may find this value in the slot.
    Passed(&'a Slot<'a>, Value<'a>),
    Changed(&'a Slot<'a>),
    Picked(&'a Slot<'a>),
    ForgotFacts,
}

pub struct Effects<'a> {
    pub events: Vec<Event<'a>>,
    pub callees: Vec<usize>,
    pub writes: Vec<(&'a Slot<'a>, Value<'a>)>,
}

/// A running call, with how much of each kind there was before it.
#[derive(Clone, Copy)]
pub struct Recording {
    pub since: u32,
    reads: usize,
    events: usize,
    pub frames: usize,
    pub targets: usize,
    pub finally_blocks: usize,
    pub facts: usize,
    /// It rests on something that is not noted, such as its request.
    is_spoiled: bool,
}

impl Recording {
    /// In the order of their first reading, so each slot comes after the one that leads to it.
    pub(super) fn reads<'a>(&self, ev: &Evaluator<'a>) -> Vec<Read<'a>> {
        let log = ev.task().reads.log.borrow();
        let older = log[self.reads..].iter().filter(|it| it.slot.epoch() < self.since);
        let with_use =
            |it: &Read<'a>| Read { is_used: it.slot.last_use.get() >= self.since, ..*it };
        older.distinct_by(|it| address(it.slot)).map(with_use).collect()
    }

    /// Counts all that these values lead to as read.
    pub(super) fn read_whole<'a>(&self, ev: &Evaluator<'a>, values: &[Value<'a>]) -> Option<()> {
        let since = &ev.task().reads.since;
        since.set(self.since);
        let copies = ev.copies(values, &|_| None);
        since.set(0);
        copies.map(drop)
    }

    /// What the call has done, with copies of its values.
    pub(super) fn effects<'a>(
        &self,
        ev: &Evaluator<'a>,
        reads: &[Read<'a>],
        copier: &mut Copier<'_, 'a>,
    ) -> Effects<'a> {
        let (mut events, mut callees, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for event in self.events(ev) {
            match event {
                Event::Called(body) => callees.push(body),
                Event::Wrote(slot) => written.push(slot),
                Event::Passed(slot, value) => events.push(Event::Passed(slot, copier.value(value))),
                Event::Threw(error, at, target) => {
                    events.push(Event::Threw(copier.value(error), at, target))
                }
                other => events.push(other),
            }
        }
        callees.sort_unstable();
        let is_changed = |it: &&Read<'a>| {
            !it.slot.value.get().is(it.value) && written.iter().any(|slot| it.is_of(slot))
        };
        let changed = reads.iter().filter(|it| !ev.has_ended() && is_changed(it));
        let writes = changed.map(|it| (it.slot, copier.value(it.slot.value.get()))).collect();
        Effects { events, callees, writes }
    }

    /// Those that reach beyond the call, each once.
    fn events<'a>(&self, ev: &Evaluator<'a>) -> Vec<Event<'a>> {
        let leaves = |target: Option<usize>| target.is_none_or(|it| it < self.targets);
        let key = |event: &Event<'a>| match *event {
            Event::Threw(error, at, target) => {
                leaves(target).then_some((at.pos as usize, error.identity()))
            }
            Event::MayThrowAnything(target) => leaves(target).then_some((0, Value::Any.identity())),
            Event::Wrote(slot)
            | Event::Passed(slot, _)
            | Event::Changed(slot)
            | Event::Picked(slot)
                if slot.epoch() >= self.since =>
            {
                None
            }
            Event::Passed(slot, value) => Some((address(slot), value.identity())),
            Event::Wrote(slot) | Event::Changed(slot) | Event::Picked(slot) => {
                Some((address(slot), Value::Any.identity()))
            }
            Event::Called(body) => Some((body, Value::Any.identity())),
            Event::Escaped(escape) => Some((address(escape), Value::Any.identity())),
            Event::ForgotFacts => Some((0, Value::Any.identity())),
        };
        let all = ev.memory.events.borrow();
        let keyed = all[self.events..].iter().filter_map(|it| Some((key(it)?, it)));
        keyed
            .distinct_by(|(key, it)| (*key, std::mem::discriminant(*it)))
            .map(|(_, it)| *it)
            .collect()
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(in crate::typescript::eval) fn is_recording(&self) -> bool {
        self.task().reads.since.get() != 0
    }

    #[inline]
    pub(in crate::typescript::eval) fn note_event(&self, event: Event<'a>) {
        if self.is_recording() {
            self.memory.events.borrow_mut().push(event);
        }
    }

    /// Keeps these of the running calls from being recalled.
    #[inline]
    pub(in crate::typescript) fn spoil(&self, is_affected: impl Fn(&Recording) -> bool) {
        if self.is_recording() {
            let mut all = self.request.recordings.borrow_mut();
            all.iter_mut().filter(|it| is_affected(it)).for_each(|it| it.is_spoiled = true);
        }
    }

    /// Also gives the state that `work` reads. For shared work, which no recording covers.
    pub(in crate::typescript::eval) fn with_state_reads<T>(
        &self,
        work: impl FnOnce() -> T,
    ) -> (T, &'a [&'a Slot<'a>]) {
        let (reads, events) = (self.task().reads, &self.memory.events);
        let before = (reads.log.borrow().len(), events.borrow().len());
        reads.since.set(self.tick());
        let result = work();
        reads.since.set(0);
        events.borrow_mut().truncate(before.1);
        let slots = reads.log.borrow_mut().drain(before.0..).map(|it| it.slot).collect_vec();
        // A recording that waits for this work has not seen them.
        slots.iter().for_each(|it| it.last_read.set(0));
        let state = slots.into_iter().filter(|it| it.is_shared() && it.task.makes_state.get());
        (result, self.arena.alloc_slice_copy(&state.collect_vec()))
    }

    pub(super) fn start_recording(&self) {
        let (reads, (targets, finally_blocks)) = (self.task().reads, self.depth_of_paths());
        reads.since.set(self.tick());
        reads.now.set(reads.since.get());
        self.request.recordings.borrow_mut().push(Recording {
            since: reads.since.get(),
            reads: reads.log.borrow().len(),
            events: self.memory.events.borrow().len(),
            frames: self.request.call_stack.borrow().len(),
            targets,
            finally_blocks,
            facts: self.request.facts.borrow().len(),
            is_spoiled: false,
        });
    }

    /// What the call has read and done counts for the recordings around it too.
    pub(super) fn end_recording<T>(
        &self,
        summarise: impl FnOnce(&Recording) -> Option<T>,
    ) -> Option<T> {
        let (reads, recordings) = (self.task().reads, &self.request.recordings);
        let recording = recordings.borrow_mut().pop()?;
        reads.since.set(0);
        let summary = (!recording.is_spoiled).then(|| self.unnoticed(|| summarise(&recording)));
        match recordings.borrow().last() {
            Some(outer) => reads.since.set(outer.since),
            None => {
                reads.log.borrow_mut().clear();
                self.memory.events.borrow_mut().clear();
            }
        }
        summary.flatten()
    }
}
