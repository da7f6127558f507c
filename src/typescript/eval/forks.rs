//! Where paths part, and where they meet again.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Evaluator;
use super::paths::{Changes, Jump, Mark, Snapshot};
use crate::typescript::distinct::FEW;
use crate::typescript::value::*;

/// What the paths that meet have left in one slot.
struct Meeting<'a> {
    slot: &'a Slot<'a>,
    /// The last that has changed it, and how many have.
    arrival: usize,
    paths: usize,
    values: SmallVec<[Value<'a>; 3]>,
}

impl<'a> Meeting<'a> {
    fn add(&mut self, arrival: usize, value: Value<'a>) {
        if std::mem::replace(&mut self.arrival, arrival) != arrival {
            self.paths += 1;
            if !self.values.last().is_some_and(|it| it.is(value)) {
                self.values.push(value);
            }
        }
    }
}

/// How one way of a fork has gone.
#[derive(Clone, Copy)]
pub(super) struct Way<'a> {
    pub result: Value<'a>,
    /// So many of its first writes only say what the fork's test has shown.
    pub narrowings: usize,
}

impl<'a> From<Value<'a>> for Way<'a> {
    fn from(result: Value<'a>) -> Self {
        Way { result, narrowings: 0 }
    }
}

/// Leaves out the first changes of both ways, but for the slots that either has written later too.
fn drop_narrowings(ways: &mut [Snapshot; 2], counts: [usize; 2]) {
    let is_written = |slot: &Slot| {
        let mut later = ways.iter().zip(counts).flat_map(|(way, count)| &way.changes[count..]);
        later.any(|(it, _)| std::ptr::addr_eq(*it, slot))
    };
    let narrowed = ways.iter().zip(counts).flat_map(|(way, count)| &way.changes[..count]);
    let idle: SmallVec<[_; 4]> =
        narrowed.filter(|(slot, _)| !is_written(slot)).map(|(slot, _)| address(*slot)).collect();
    for way in ways.iter_mut().filter(|_| !idle.is_empty()) {
        way.changes.retain(|(slot, _)| !idle.contains(&address(*slot)));
    }
}

impl<'a> Evaluator<'a> {
    /// Goes on from where these paths meet. With none, nothing goes on.
    pub(super) fn join_paths(&self, mark: Mark, arrivals: &[Snapshot<'a>], jump: Option<Jump>) {
        self.undo(mark, u32::MAX);
        if arrivals.is_empty() {
            self.end_path();
        }
        if arrivals.iter().all(|it| it.changes.is_empty()) {
            return;
        }
        // A function's own variables end with it, unless a watcher runs its callbacks later.
        let jump = jump.filter(|_| self.watcher.is_none());
        let lives =
            |slot: &Slot| jump != Some(Jump::Return) || slot.is_heap || slot.epoch() < mark.epoch;
        let (mut meetings, mut positions) = (SmallVec::<[Meeting; 4]>::new(), FxHashMap::default());
        for (arrival, snapshot) in arrivals.iter().enumerate() {
            for &(slot, value) in snapshot.changes.iter().filter(|(slot, _)| lives(slot)) {
                let first = meetings.iter().take(FEW).position(|it| std::ptr::eq(it.slot, slot));
                let position = first.unwrap_or_else(|| match meetings.len() {
                    new @ ..FEW => new,
                    new => *positions.entry(address(slot)).or_insert(new),
                });
                match meetings.get_mut(position) {
                    Some(meeting) => meeting.add(arrival, value),
                    None => {
                        meetings.push(Meeting { slot, arrival, paths: 1, values: smallvec![value] })
                    }
                }
            }
        }
        for Meeting { slot, paths, values, .. } in &mut meetings {
            let before = slot.peek();
            // Some path has had the slot, and has left it alone.
            if arrivals.iter().filter(|path| path.epoch > slot.epoch()).nth(*paths).is_some() {
                values.insert(0, before);
            }
            let joined = self.join_all(slot, values, before);
            if !joined.is(before) || self.request.probation.get().is_some() {
                self.rewrite(slot, joined);
            }
        }
    }

    /// Runs both ways of a choice, and gives the union of the results of those that go on.
    pub fn fork(
        &self,
        first: impl FnOnce() -> Value<'a>,
        second: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        self.fork_by_test(|| Way::from(first()), || Way::from(second()))
    }

    /// Where `work` gives a promise, the code after it may run before that has done anything.
    pub(super) fn without_waiting(&self, work: impl FnOnce() -> Value<'a>) {
        let mark = self.mark();
        let is_pending = matches!(work(), Value::Promise(_));
        if is_pending && (self.has_ended() || self.logged_writes() > mark.length) {
            let mut arrivals = vec![Snapshot { epoch: mark.epoch, changes: Changes::new() }];
            arrivals.extend((!self.has_ended()).then(|| self.snapshot(mark)));
            self.join_paths(mark, &arrivals, None);
        }
    }

    /// As [`fork`](Self::fork), where the two ways begin by narrowing values to the two outcomes of a test.
    #[inline]
    pub(super) fn fork_by_test(
        &self,
        first: impl FnOnce() -> Way<'a>,
        second: impl FnOnce() -> Way<'a>,
    ) -> Value<'a> {
        let mark = self.mark();
        let left = first();
        let mut taken = (!self.has_ended()).then(|| self.snapshot(mark));
        self.undo(mark, mark.epoch);
        let right = second();
        taken.as_mut().map_or(right.result, |taken| self.meet(mark, taken, [left, right]))
    }

    /// The first way has gone on, and has left `taken`. The second is the current path.
    fn meet(&self, mark: Mark, taken: &mut Snapshot<'a>, [left, right]: [Way<'a>; 2]) -> Value<'a> {
        if self.has_ended() {
            self.undo(mark, mark.epoch);
            taken.changes.iter().for_each(|(slot, value)| self.rewrite(slot, *value));
            return left.result;
        }
        // What was only narrowed adds up to what it was.
        let only_narrows = taken.changes.len() == left.narrowings
            && self.logged_writes() == mark.length + right.narrowings;
        if only_narrows {
            self.tick();
            self.undo(mark, mark.epoch);
        } else {
            let taken = Snapshot { changes: std::mem::take(&mut taken.changes), ..*taken };
            let mut arrivals = [taken, self.snapshot(mark)];
            drop_narrowings(&mut arrivals, [left.narrowings, right.narrowings]);
            self.undo(mark, mark.epoch);
            self.join_paths(mark, &arrivals, None);
        }
        self.union([left.result, right.result])
    }
}
