//! Runs what happens any number of times, until a further round could show nothing new.
//!
//! A round can differ from the one before only by a slot that it *uses*. Most loops fill a list or an
//! object that they never look at, and so need just one.

use super::Evaluator;
use super::paths::{Changes, Mark};
use crate::typescript::distinct::Distinct;
use crate::typescript::value::*;

/// A loop whose state still changes after so many rounds or steps is given up.
const MAX_ROUNDS: usize = 5;
const STEPS_FOR_ROUNDS: usize = 4000;

#[derive(Clone, Copy)]
struct Round {
    mark: Mark,
    /// Some path has jumped out of the loop, and has taken all the state along.
    has_left: bool,
    gives_up: bool,
}

impl<'a> Evaluator<'a> {
    pub fn repeatedly(&self, mut work: impl FnMut() -> Value<'a>) -> Value<'a> {
        let was_repeated = self.paths.is_repeated.replace(true);
        let mut result = Value::Never;
        let (start, mut has_given_up) = (self.budget.own_steps.get(), false);
        for round in 1.. {
            let mark = self.mark();
            self.task().reads.now.set(mark.epoch);
            let (exits, value) = (self.exits(), work());
            let changes =
                if self.has_ended() { Changes::new() } else { self.snapshot(mark).changes };
            result = if self.has_ended() { result } else { value };
            self.undo(mark, mark.epoch);
            let is_costly = self.budget.own_steps.get().saturating_sub(start) > STEPS_FOR_ROUNDS;
            let gives_up =
                round >= MAX_ROUNDS || (round > 1 && is_costly) || self.is_far_too_costly();
            if !self.join_round(Round { mark, has_left: self.exits() != exits, gives_up }, changes)
                || std::mem::replace(&mut has_given_up, gives_up)
            {
                break;
            }
        }
        self.paths.is_repeated.set(was_repeated);
        result
    }

    pub fn is_repeated(&self) -> bool {
        self.paths.is_repeated.get()
    }

    /// Adds what a round has left to what was there, and gives whether the next could go another way.
    fn join_round(&self, round: Round, changes: Changes<'a>) -> bool {
        let mut may_decide_anew = false;
        let outer = changes.into_iter().filter(|(slot, _)| slot.epoch() < round.mark.epoch);
        for (slot, after) in outer.distinct_by(|(slot, _)| address(*slot)) {
            let before = slot.peek();
            let joined = self.join(slot, before, after, true);
            let is_new =
                self.is_used_by_next_round(slot, round) && self.differ_for_code(before, joined);
            self.write(slot, joined);
            if is_new && round.gives_up {
                self.give_up_slot(slot);
            }
            may_decide_anew |= is_new;
        }
        may_decide_anew
    }

    fn is_used_by_next_round(&self, slot: &Slot<'a>, Round { mark, has_left, .. }: Round) -> bool {
        let is_rounds_own =
            slot.created.get() >= mark.epoch && std::ptr::eq(slot.task, self.task());
        // Shared work may have used it too, and only for the route that happens to be first.
        let is_unsure = slot.is_shared() && !self.is_starting();
        !is_rounds_own && (has_left || is_unsure || slot.last_use.get() >= mark.epoch)
    }

    /// Runs `work`, which adds to a list, an object or a collection whatever that holds.
    pub(super) fn adding_to<T>(&self, target: Value<'a>, work: impl FnOnce() -> T) -> T {
        let (Value::Cell(slot) | Value::Collection(&Collection { entries: slot, .. })) = target
        else {
            return work();
        };
        let last_use = slot.last_use.get();
        let result = work();
        slot.last_use.set(last_use);
        result
    }

    /// Runs `work`, whose reads are none of the code's.
    pub(super) fn unseen_by_loops<T>(&self, work: impl FnOnce() -> T) -> T {
        let now = &self.task().reads.now;
        let before = now.take();
        let result = work();
        now.update(|now| now.max(before));
        result
    }
}
