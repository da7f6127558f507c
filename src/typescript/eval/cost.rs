//! What a call for data may cost, and what it has cost.

use super::budget::{Budget, STEPS_IN_FULL, STEPS_PER_TASK, TRIAL_THRIFT};
use super::{Call, Evaluator};
use crate::typescript::value::Closure;

/// So many calls of a handler may use up their steps, before all the others are passed over too.
const COSTLY_CALLS: usize = 12;

/// What a call has taken of the budget.
#[derive(Clone, Copy)]
pub struct Cost {
    pub steps: usize,
    /// With what memory and long logs have cost its task.
    of_task: usize,
    /// How many steps it could take before calls, and then their parts, were too costly.
    room: [Option<usize>; 2],
    is_cut: bool,
    /// It is within a call into a package, and has passed over some of that package's code.
    cuts_package: bool,
}

/// How the steps of a running call are counted.
pub struct Allowance {
    /// When the call for data that is around it began.
    outer_start: Option<usize>,
    is_for_data: bool,
    /// When it began, where that call does not pay for it.
    apart_since: Option<usize>,
}

impl<'a> Evaluator<'a> {
    /// A function that gets the request is followed in full, and a wrapper's call for data does not pay for it.
    pub(super) fn start_call(&self, closure: &Closure<'a>, call: &Call<'a>) -> Allowance {
        let (outer_start, steps) = (self.budget.data_call_start.get(), self.budget.own_steps.get());
        let is_apart = outer_start.is_some()
            && !self.is_repeated()
            && (call.args.iter().any(|it| it.is_request()) || closure.scope.holds_request());
        let is_for_data = !call.has_tracked() && !is_apart;
        self.budget.data_call_start.set(is_for_data.then(|| outer_start.unwrap_or(steps)));
        Allowance { outer_start, is_for_data, apart_since: is_apart.then_some(steps) }
    }

    pub(super) fn end_call(&self, Allowance { outer_start, is_for_data, apart_since }: Allowance) {
        let Budget { data_call_start, own_steps, .. } = &self.budget;
        if let Some(since) = apart_since {
            self.spoil(|_| true);
            let taken = own_steps.get().saturating_sub(since);
            data_call_start.set(outer_start.map(|it| it.saturating_add(taken)));
        } else if !is_for_data || outer_start.is_none() {
            data_call_start.set(outer_start);
        }
    }

    /// Whether a call for data is too costly to follow.
    pub(super) fn is_too_costly(&self) -> bool {
        self.has_spent(STEPS_IN_FULL)
    }

    /// A callback or a helper of one expression is part of its caller, and is given up later.
    pub(super) fn is_too_costly_for_part(&self) -> bool {
        self.has_spent(2 * STEPS_IN_FULL)
    }

    /// Loops within loops make no call that could be passed over, so they are given up.
    pub(super) fn is_far_too_costly(&self) -> bool {
        self.budget.data_call_start.get().is_some() && self.is_too_costly_for_part()
    }

    fn has_spent(&self, allowed: usize) -> bool {
        let has_spent = self.in_handler() && self.room(allowed).is_none();
        self.budget.cuts.update(|cuts| cuts + usize::from(has_spent));
        has_spent
    }

    fn rooms(&self) -> [Option<usize>; 2] {
        [STEPS_IN_FULL, 2 * STEPS_IN_FULL].map(|allowed| self.room(allowed))
    }

    /// How many more steps the running call for data may take.
    fn room(&self, allowed: usize) -> Option<usize> {
        let share = |is_small: bool| if is_small { allowed / TRIAL_THRIFT } else { allowed };
        let in_all = COSTLY_CALLS * share(self.is_trial());
        let allowed = share(self.is_trial() || self.in_package_call());
        let steps = self.budget.own_steps.get();
        let in_this_call = steps.saturating_sub(self.budget.data_call_start.get().unwrap_or(steps));
        allowed.checked_sub(in_this_call).min(in_all.checked_sub(steps))
    }

    /// Also gives what `work` has cost, unless it has used the task up.
    pub(super) fn with_cost<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Cost>) {
        let (Budget { own_steps, cuts, .. }, left) = (&self.budget, &self.task().steps_left);
        let (before, room) = ((own_steps.get(), left.get(), cuts.get()), self.rooms());
        let package_cuts = self.package_cuts();
        let result = work();
        let cost = (!self.is_exhausted()).then(|| Cost {
            steps: own_steps.get() - before.0,
            of_task: before.1.saturating_sub(left.get()),
            room,
            is_cut: cuts.get() != before.2,
            cuts_package: self.package_cuts() != package_cuts,
        });
        (result, cost)
    }

    /// Whether the limits would treat the same work alike now.
    pub(super) fn would_cost(&self, cost: &Cost) -> bool {
        let room = self.rooms();
        cost.of_task < self.task().steps_left.get()
            && (room == cost.room || (!cost.is_cut && Some(cost.steps) <= room[0]))
    }

    pub(super) fn charge(&self, cost: &Cost) {
        self.budget.own_steps.update(|own| own + cost.steps);
        self.spend_of_task(cost.of_task);
        self.budget.cuts.update(|cuts| cuts + usize::from(cost.is_cut));
        if cost.cuts_package {
            self.cut_package_call();
        }
    }

    pub(super) fn free_of_charge<T>(&self, work: impl FnOnce() -> T) -> T {
        let (own, left) = (&self.budget.own_steps, &self.task().steps_left);
        let before = (own.get(), left.replace(STEPS_PER_TASK));
        let result = work();
        own.set(before.0);
        left.set(before.1);
        result
    }
}
