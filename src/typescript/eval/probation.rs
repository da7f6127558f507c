//! Runs a function on data that may be anything, to learn whether it is idle.
//!
//! The run ends as soon as the function does what no idle one does.

use std::cell::Cell;

use itertools::Itertools;

use super::escapes::given;
use super::scope::Names;
use super::summaries::Summary;
use super::{Call, Evaluator, Scope};
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

/// Larger data is not looked through.
pub(super) const MAX_PARTS: usize = 400;
const STEPS: usize = 80_000;

/// A cheaper function is followed, which tells more of what it leaves in shared state.
const LEAST_STEPS: usize = 100;

/// The run by which a function is judged.
#[derive(Clone, Copy)]
pub struct Probation<'a> {
    /// It stands for any data.
    any: Value<'a>,
    /// Earlier slots are those of its caller.
    since: u32,
}

impl<'a> Evaluator<'a> {
    pub(super) fn summary_if_idle(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
    ) -> Option<Summary<'a>> {
        let general = || {
            let any = self.any_data();
            let scope = self.with_any_data(closure.scope, any);
            self.request.probation.set(Some(Probation { any, since: self.tick() }));
            let call = Call { this: call.this, ..self.call_on(any, closure) };
            (self.alloc(Closure { scope, ..*closure }), call)
        };
        let summary = self.run_apart(STEPS, true, general).filter(|it| it.steps >= LEAST_STEPS)?;
        // A test narrows a variable of the caller by a write, and an assignment has ended the run.
        let is_given = |slot: &Slot<'a>| std::ptr::eq(slot.task, summary.task);
        let changes = |(slot, value): &(&'a Slot<'a>, Value<'a>)| {
            // A large table is only put in a short form.
            let differs = || {
                self.table_shape(slot.get()).is_none()
                    && self.outline(slot.get()) != self.outline(*value)
            };
            !is_given(slot) && self.isolated(|| self.free_of_charge(differs))
        };
        let is_idle = summary.writes.iter().all(|(slot, _)| !slot.is_heap || !is_given(slot));
        let writes = || summary.writes.iter().copied().filter(changes).collect_vec();
        // What it keeps for itself, such as a count of lines, decides nothing for a request.
        let is_others =
            |slot: &&Slot<'a>| !summary.writes.iter().any(|(it, _)| std::ptr::eq(*it, *slot));
        let state = summary.state.iter().copied().filter(is_others).collect_vec();
        is_idle.then(|| Summary {
            writes: self.arena.alloc_slice_copy(&writes()),
            state: self.arena.alloc_slice_copy(&state),
            ..summary
        })
    }

    /// Its objects and lists are real cells at every depth, so that a change shows as a write.
    fn any_data(&self) -> Value<'a> {
        let [object, list] = [(); 2].map(|()| self.heap_slot(Value::UNKNOWN));
        let any = self.union([Value::UNKNOWN, Value::Cell(object), Value::Cell(list)]);
        object.value.set(self.record(any));
        list.value
            .set(self.list(&[Item { value: any, presence: Presence::Optional }, Item::many(any)]));
        any
    }

    fn call_on(&self, any: Value<'a>, closure: &Closure<'a>) -> Call<'a> {
        let named = closure.signatures[0].params.iter().filter(|it| it.presence != Presence::Many);
        let args = self.alloc_slice(&vec![any; named.count()]);
        let items = args.iter().copied().map(Item::one).chain([Item::many(any)]).collect_vec();
        Call { items: Some(self.alloc_slice(&items)), ..Call::new(args, closure.at()) }
    }

    /// The same code, with `any` in place of the request's data.
    fn with_any_data(&self, scope: &'a Scope<'a>, any: Value<'a>) -> &'a Scope<'a> {
        let shared = shared_part(scope);
        let own = scope.chain().take_while(|it| !std::ptr::eq(*it, shared)).collect_vec();
        let mut copies = vec![(shared, shared)];
        for scope in own.into_iter().rev() {
            let parent = copies[copies.len() - 1].1;
            copies.push(match scope.names {
                Names::Variables(names, _) => (scope, self.with_variables(parent, names)),
                Names::TypeArguments(_) => (scope, parent),
                Names::Types(types) => (scope, self.with_types(parent, types)),
            });
        }
        let copy_of = |scope| copies.iter().find(|(it, _)| std::ptr::eq(*it, scope)).map(|it| it.1);
        let general = copies[copies.len() - 1].1;
        for (slot, copy) in scope.variables().zip(general.variables()) {
            match slot.get() {
                _ if slot.is_shared() => {}
                Value::Function(it) if let Some(scope) = copy_of(it.scope) => {
                    copy.value.set(Value::Function(self.alloc(Closure { scope, ..*it })))
                }
                other => copy.value.set(if is_code(other) { other } else { any }),
            }
        }
        general
    }

    /// The function on probation does what no idle one does, if there is one.
    pub(super) fn fail_probation(&self) {
        if self.request.probation.get().is_some() {
            self.end_task();
        }
    }

    /// A library's method may define something or ask a database, so it is not even called.
    pub(super) fn fails_probation_by(&self, called: Value<'a>) -> bool {
        let is_object = matches!(called, Value::Native(it) if it.type_name() != Some("function"));
        let fails = is_object && called.is_opaque() && self.request.probation.get().is_some();
        if fails {
            self.end_task();
        }
        fails
    }

    /// What a call that is not followed does may depend on the data that it gets, as on a text of SQL.
    pub(super) fn note_passed_on(&self, call: &Call<'a>) {
        if self.request.probation.get().is_some_and(|it| self.has_given(call, it.since)) {
            self.end_task();
        }
    }

    /// What code has taken out of the data and calls may be a method.
    pub(super) fn note_called(&self, callee: Value<'a>) {
        if let (Some(Probation { any, .. }), Value::Object(it)) =
            (self.request.probation.get(), callee)
            && it.rest.is_some_and(|rest| rest.is(any))
        {
            self.end_task();
        }
    }

    /// The data may have chosen one of this value's methods, which a real call would follow.
    pub(super) fn note_chosen_member(&self, holder: Value<'a>, key: Value<'a>) {
        let Some(Probation { since, .. }) = self.request.probation.get() else { return };
        let has_methods = |case: Value<'a>| match self.force(case) {
            Value::Instance(_) => true,
            Value::Object(_) => {
                [case, key].into_iter().any(|it| self.holds_older(it, since, &Cell::new(MAX_PARTS)))
            }
            other => is_code(other) || other.is_opaque() || other.gap().is_some(),
        };
        let has_data = !self.request.call_stack.borrow().iter().any(|it| it.has_no_data);
        if has_data && self.few_cases(holder).into_iter().any(has_methods) {
            self.end_task();
        }
    }

    pub(super) fn note_assignment(&self, slot: &Slot<'a>) {
        if self.request.probation.get().is_some_and(|it| (1..it.since).contains(&slot.epoch())) {
            self.end_task();
        }
    }

    /// On probation, one run on any data stands for every recursive call of a function.
    pub(super) fn recurse_on_probation(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        run: impl FnOnce(&Call<'a>) -> Value<'a>,
    ) -> Option<Value<'a>> {
        let Probation { any, since } = self.request.probation.get()?;
        if given(call.args).iter().any(|it| is_code(*it) || it.is_opaque()) {
            return None;
        }
        let has_given = self.has_given(call, since);
        let any = if has_given { any } else { Value::UNKNOWN };
        let body = (closure.code(), has_given);
        if !self.request.recursions.borrow().contains(&body) {
            self.request.recursions.borrow_mut().push(body);
            self.maybe(|| run(&Call { this: call.this, ..self.call_on(any, closure) }));
        }
        Some(if closure.signatures[0].is_async { self.promise(any) } else { any })
    }

    fn has_given(&self, call: &Call<'a>, since: u32) -> bool {
        call.args.iter().any(|it| self.holds_older(*it, since, &Cell::new(MAX_PARTS)))
    }

    /// Whether a value may lead to an object that the function on probation was given.
    fn holds_older(&self, value: Value<'a>, since: u32, left: &Cell<usize>) -> bool {
        let inner = |value| self.holds_older(value, since, left);
        match value {
            _ if value.has_parts() && left.replace(left.get().saturating_sub(1)) == 0 => true,
            Value::Cell(slot) | Value::Instance(&Instance { state: slot, .. })
                if !slot.is_shared() =>
            {
                slot.epoch() < since || inner(slot.get())
            }
            Value::Union(cases) => cases.iter().copied().any(inner),
            Value::Promise(result) => inner(*result),
            Value::List(list) => self.items(list).iter().any(|it| inner(it.value)),
            Value::Object(it) => it.props.iter().map(|it| it.value).chain(it.rest).any(inner),
            other => matches!(other, Value::Collection(_)),
        }
    }
}

pub(super) fn is_code(value: Value) -> bool {
    value.is_function() || matches!(value, Value::Class(_) | Value::Module(_) | Value::Global(_))
}

/// The innermost scope that holds nothing of a request.
pub(super) fn shared_part<'a>(scope: &'a Scope<'a>) -> &'a Scope<'a> {
    let is_own =
        |it: &&Scope| matches!(it.names, Names::Variables(_, [first, ..]) if !first.is_shared());
    let outermost = scope.chain().filter(is_own).last();
    let around = outermost.map_or(Some(scope), |it| it.parent).into_iter().flat_map(Scope::chain);
    let has_variables = |it: &&Scope| matches!(it.names, Names::Variables(_, [_, ..]));
    around.find_or_last(has_variables).unwrap_or(scope)
}
