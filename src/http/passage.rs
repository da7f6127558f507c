//! What the first run has left after each middleware, so that a trial need not follow them all.
//!
//! Until one could notice what the trial changes, each does there what it did before. So does all
//! the rest, once the last such one has left the request as it was in the first run.

use itertools::Itertools;

use super::input::{Input, InputValue, Traces};
use super::trial::{Extent, Trial};
use super::{Exchange, Seen, node};
use crate::typescript::{Escape, Evaluator, Prop, Slot, Value};

/// `req`, `res` and `next`.
type Arguments<'a> = [Value<'a>; 3];

/// A request that has gone on from a middleware.
pub struct Passage<'a> {
    locals: &'a [Prop<'a>],
    assigned: &'a [Prop<'a>],
    /// The shared slots that have been written.
    shared: &'a [(&'a Slot<'a>, Value<'a>)],
    inputs: &'a [(&'a Input<'a>, Traces<'a>)],
    escapes: &'a [&'a Escape<'a>],
    /// How many validators, logins and parsers it has passed.
    guards: [usize; 3],
    seen: Seen,
    arguments: Arguments<'a>,
}

/// What a request holds for the code that follows.
struct Held<'a> {
    locals: Vec<Prop<'a>>,
    assigned: Vec<Prop<'a>>,
    shared: Vec<(&'a Slot<'a>, Value<'a>)>,
}

impl<'a> Held<'a> {
    fn values(&mut self) -> impl Iterator<Item = &mut Value<'a>> {
        let named = self.locals.iter_mut().chain(&mut self.assigned).map(|it| &mut it.value);
        named.chain(self.shared.iter_mut().map(|(_, value)| value))
    }

    /// With objects of its own. `for_part` gives what stands for a part of the request.
    fn copied(
        mut self,
        ev: &Evaluator<'a>,
        for_part: &dyn Fn(Value<'a>) -> Option<Value<'a>>,
    ) -> Option<Self> {
        let copies = ev.copies(&self.values().map(|it| *it).collect_vec(), for_part)?;
        self.values().zip(copies).for_each(|(value, copy)| *value = copy);
        Some(self)
    }
}

impl<'a> Exchange<'a> {
    /// `None` where the request holds something that another cannot have a copy of.
    pub(super) fn passage(
        &self,
        ev: &Evaluator<'a>,
        arguments: Arguments<'a>,
    ) -> Option<&'a Passage<'a>> {
        self.is_as_sent(arguments).then_some(())?;
        let held = Held {
            locals: self.locals.all().collect(),
            assigned: self.assigned.iter().collect(),
            shared: ev.shared_writes(),
        };
        let held = held.copied(ev, &|part| {
            let is_known = arguments.iter().any(|it| it.is(part));
            (is_known || part.downcast::<InputValue>().is_some()).then_some(part)
        })?;
        let inputs = self.parts().into_iter().flat_map(Input::tree).filter(|it| !it.is_implicit());
        Some(ev.alloc(Passage {
            locals: ev.alloc_slice(&held.locals),
            assigned: ev.alloc_slice(&held.assigned),
            shared: ev.alloc_slice(&held.shared),
            inputs: ev.alloc_slice(&inputs.map(|it| (it, it.traces())).collect_vec()),
            escapes: ev.alloc_slice(&ev.escapes()),
            guards: [self.validations.len(), self.logins.len(), self.parsers.len()],
            seen: self.seen.get() - Seen::REFUSAL,
            arguments,
        }))
    }

    /// Lets a trial begin behind the middlewares that notice nothing of its change.
    pub(super) fn resume(&self, ev: &Evaluator<'a>, arguments: Arguments<'a>) -> Option<()> {
        let trial = self.trial.filter(|it| it.extent != Extent::Whole)?;
        let (first, (reader, _)) = (trial.first, trial.noticed()?);
        let (last, passage) =
            (0..reader).rev().find_map(|at| Some((at, first.passages.get(at)??)))?;
        let held = self.held_as_in(ev, passage, arguments)?;
        held.locals.iter().for_each(|it| self.locals.set(ev, it.name, it.value));
        self.assigned.take();
        self.assigned.extend(held.assigned);
        held.shared.into_iter().for_each(|(slot, value)| ev.write(slot, value));
        for (input, traces) in passage.inputs {
            self.twin(ev, input).take_traces(ev, input, *traces);
        }
        passage.escapes.iter().for_each(|it| ev.keep_escape(it));
        let [validations, logins, parsers] = passage.guards;
        self.validations.extend(first.validations.iter().take(validations));
        self.logins.extend(first.logins.iter().take(logins));
        self.parsers.extend(first.parsers.iter().take(parsers));
        self.note(passage.seen);
        self.passed_as_before.set(last + 1);
        Some(())
    }

    /// Whether the rest of a trial would find all as the first run did, and so succeed as that has.
    pub(super) fn goes_on_as_before(&self, ev: &Evaluator<'a>, arguments: Arguments<'a>) -> bool {
        let position = self.position.get();
        let is_past = |it: &&Trial| it.noticed().is_some_and(|(_, last)| last < position);
        let trial = self.trial.filter(|it| it.extent == Extent::Success && it.changes_something());
        let Some(Trial { first, .. }) = trial.filter(is_past) else { return false };
        let passage = first.passages.get(position - 1).flatten();
        let passage = passage.filter(|_| first.may_succeed() && self.is_as_sent(arguments));
        passage.and_then(|it| self.held_as_in(ev, it, arguments)).is_some_and(|before| {
            let is_unchanged = |now: Prop<'a>| {
                let known = before.locals.iter().find(|it| it.name == now.name);
                covers(ev, now.value, known.map_or(Value::Undefined, |it| it.value))
            };
            let mut live =
                self.locals.all().filter(|it| first.locals.is_read_from(it.name, position));
            // A validator gives the same, whatever it has been sent.
            let is_by_validators =
                !(self.seen.get() | first.seen.get()).contains(Seen::REASSIGNMENT);
            let is_same = |(now, before): (Prop<'a>, &Prop<'a>)| {
                now.name == before.name && (is_by_validators || covers(ev, now.value, before.value))
            };
            self.assigned.len() == before.assigned.len()
                && self.assigned.iter().zip(&before.assigned).all(is_same)
                && live.all(is_unchanged)
                && before.shared.iter().all(|(slot, value)| ev.are_alike(slot.get(), *value))
        })
    }

    /// Whether code has changed nothing that a passage does not keep.
    fn is_as_sent(&self, arguments: Arguments<'a>) -> bool {
        let mut inputs = self.parts().into_iter().flat_map(Input::tree);
        node::is_untouched(arguments) && !inputs.any(Input::has_replaced_member)
    }

    /// What a passage holds, with the parts of this request in place of the first's.
    fn held_as_in(
        &self,
        ev: &Evaluator<'a>,
        passage: &Passage<'a>,
        arguments: Arguments<'a>,
    ) -> Option<Held<'a>> {
        let Passage { locals, assigned, shared, .. } = *passage;
        let held = Held { locals: locals.into(), assigned: assigned.into(), shared: shared.into() };
        held.copied(ev, &|part| match part.downcast::<InputValue>() {
            Some(held) => Some(held.like(ev, self.twin(ev, held.input))),
            None => passage.arguments.iter().position(|it| it.is(part)).map(|at| arguments[at]),
        })
    }

    /// Its own input in the place of another request's.
    fn twin(&self, ev: &Evaluator<'a>, input: &Input<'a>) -> &'a Input<'a> {
        let inner = |parent| self.twin(ev, parent).child(ev, input.name, input.at.get());
        input.parent.map_or(self.part(input.part), inner)
    }
}

/// Whether code can go every way with a value that it could go with an earlier one.
fn covers<'a>(ev: &Evaluator<'a>, now: Value<'a>, before: Value<'a>) -> bool {
    let has = |old: &Value<'a>| {
        let is_it = |new: &Value<'a>| {
            new.is(Value::UNKNOWN) || new.is(old.widened()) || ev.are_alike(*new, *old)
        };
        now.members().iter().any(is_it)
    };
    before.members().iter().all(has)
}
