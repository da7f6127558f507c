//! Functions that call themselves, on data whose depth is not known.

use super::giving_up::Mutation;
use super::recall::Event;
use super::{Call, Evaluator};
use crate::typescript::files::Loc;
use crate::typescript::syntax::Block;
use crate::typescript::value::*;

/// How often a function may be on the stack. Data in a handler has no known depth to end it, so the
/// later levels stand for all that follow.
const RECURSION_IN_HANDLER: usize = 3;
const WALKED_LEVELS: usize = 4;
const STEPS_PER_RECURSION: usize = 100_000;

/// A running function, by the addresses of its body and its scope.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) body: usize,
    pub(super) scope: usize,
    /// It runs on probation, and nothing of the request's can have come into it.
    pub(super) has_no_data: bool,
    pub(super) called_at: Loc<'a>,
    /// How many steps its handler had taken by then.
    pub(super) since: usize,
    /// Its arguments, where this level of a recursion stands for the deeper ones.
    pub(super) stands_for: Option<&'a [Value<'a>]>,
}

impl<'a> Evaluator<'a> {
    /// Runs the function as often as may be, on arguments that stand for those of deeper levels too.
    pub(super) fn recurse(
        &self,
        closure: &'a Closure<'a>,
        body: &'a Block<'a>,
        call: &Call<'a>,
        running: &[Frame<'a>],
    ) -> Value<'a> {
        let run = |call: &Call<'a>| self.run_body(closure, body, call, Some(call.args));
        if let Some(result) = self.recurse_on_probation(closure, call, run) {
            return result;
        }
        // Where a declared type gives the result, the deeper levels count only by what they do.
        if closure.signatures[0].returns.is_some() && self.skip_if_idle(closure, call) {
            return self.call_declared(closure, call);
        }
        let summaries: Vec<_> = running.iter().filter_map(|frame| frame.stands_for).collect();
        let is_new = |position: usize, arg: Value<'a>| {
            let known = summaries
                .last()
                .map(|args| args.get(position).copied().unwrap_or(Value::Undefined));
            known.is_some_and(|it| !it.is_open() && self.differ_for_code(it, arg))
        };
        let general = |(position, arg): (usize, &Value<'a>)| match self.resolve(*arg).widened() {
            arg if arg.is_tracked() && arg.as_data().is_some() => Value::UNKNOWN,
            arg if is_new(position, arg) => {
                self.may_have_changed(arg, Mutation::Fills);
                self.union([
                    summaries[summaries.len() - 1]
                        .get(position)
                        .copied()
                        .unwrap_or(Value::Undefined),
                    arg,
                ])
            }
            arg => arg,
        };
        let is_covered =
            !call.args.iter().enumerate().any(|(at, arg)| is_new(at, self.resolve(*arg).widened()));
        if summaries.len() + 1 >= RECURSION_IN_HANDLER || (is_covered && !summaries.is_empty()) {
            return self.call_declared(closure, call);
        }
        let args = self.alloc_slice(&call.args.iter().enumerate().map(general).collect::<Vec<_>>());
        let call = Call { args, ..*call };
        let result = self.repeatedly(|| self.run_body(closure, body, &call, Some(args)));
        // A declared type says as much, and keeps its name.
        match closure.signatures[0].returns.is_some() || matches!(result, Value::Never) {
            true => self.call_declared(closure, &call),
            false => result,
        }
    }

    /// Runs code that reshapes a reply. Such code often copies it by recursion, and a summary would lose every field's type.
    pub fn field_by_field(&self, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        let outer = self.request.walks_fields.replace(!self.is_trial());
        let result = work();
        self.request.walks_fields.set(outer);
        result
    }

    pub(super) fn is_walking(&self, call: &Call<'a>, running: &[Frame<'a>]) -> bool {
        self.request.walks_fields.get()
            && running.len() < WALKED_LEVELS
            && !self.force(call.arg(0)).is_open()
    }

    /// Each level multiplies the work of the one above it, even where it gets the request.
    pub(super) fn is_costly_recursion(&self, running: &[Frame<'a>]) -> bool {
        let taken = |first: &Frame| self.budget.own_steps.get().saturating_sub(first.since);
        self.in_handler() && running.first().is_some_and(|it| taken(it) > STEPS_PER_RECURSION)
    }

    pub(super) fn running_calls(
        &self,
        closure: &Closure,
        body: &Block,
        is_for_data: bool,
    ) -> Vec<Frame<'a>> {
        // Two closures of one function that pass a request on are wrappers, and no recursion.
        let is_same = |frame: &&Frame| {
            frame.body == address(body) && (is_for_data || frame.scope == address(closure.scope))
        };
        let stack = self.request.call_stack.borrow();
        self.note_event(Event::Called(address(body)));
        let Some(first) = stack.iter().position(|it| is_same(&it)) else { return Vec::new() };
        self.spoil(|it| it.frames > first);
        stack[first..].iter().filter(is_same).copied().collect()
    }
}
