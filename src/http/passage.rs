//! What the first run has left after each middleware, so that a trial need not follow them all.
//!
//! Until one reads something that the trial changes, each does there what it did before.

use itertools::Itertools;

use super::input::{Input, InputValue, Traces};
use super::trial::{Extent, Trial};
use super::{Exchange, Seen};
use crate::typescript::{Escape, Evaluator, Prop, Slot, Value};

/// A request that has gone on from a middleware.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// The names of the locals, and of the members that have been assigned.
    names: [&'a [&'a str]; 2],
    /// The shared slots that have been written.
    slots: &'a [&'a Slot<'a>],
    /// Those of the names, and then those of the slots.
    values: &'a [Value<'a>],
    inputs: &'a [(&'a Input<'a>, Traces<'a>)],
    escapes: &'a [&'a Escape<'a>],
    /// How many validators, logins and parsers it has passed.
    guards: [usize; 3],
    seen: Seen,
    /// `req`, `res` and `next`, which its values may hold.
    arguments: [Value<'a>; 3],
}

impl<'a> Exchange<'a> {
    /// `None` where the request holds something that another cannot have a copy of.
    pub(super) fn passage(
        &self,
        ev: &Evaluator<'a>,
        arguments: [Value<'a>; 3],
    ) -> Option<&'a Passage<'a>> {
        let slots = ev.touched_slots();
        let kept = |part: Value<'a>| {
            let is_known = arguments.iter().any(|it| it.is(part));
            (is_known || part.downcast::<InputValue>().is_some()).then_some(part)
        };
        let names = [self.locals.all().collect_vec(), self.assigned.iter().collect_vec()];
        let values =
            names.iter().flatten().map(|it| it.value).chain(slots.iter().map(|it| it.get()));
        let values = ev.copies(&values.collect_vec(), &kept)?;
        let inputs = self.parts().into_iter().flat_map(Input::tree);
        let inputs =
            inputs.filter(|it| !it.is_implicit()).map(|it| (it, it.traces())).collect_vec();
        Some(ev.alloc(Passage {
            names: names.map(|all| ev.alloc_slice(&all.iter().map(|it| it.name).collect_vec())),
            slots: ev.alloc_slice(&slots),
            values: ev.alloc_slice(&values),
            inputs: ev.alloc_slice(&inputs),
            escapes: ev.alloc_slice(&ev.escapes()),
            guards: [self.validations.len(), self.logins.len(), self.parsers.len()],
            seen: self.seen.get() - Seen::REFUSAL,
            arguments,
        }))
    }

    /// Lets a trial begin behind the middlewares that read nothing of what it changes.
    pub(super) fn resume(&self, ev: &Evaluator<'a>, arguments: [Value<'a>; 3]) -> Option<()> {
        let trial = self.trial.filter(|it| it.is_brief())?;
        let (first, (reader, _)) = (trial.first, trial.noticed()?);
        let (last, passage) =
            (0..reader).rev().find_map(|at| Some((at, first.passages.get(at)??)))?;
        let mut values = self.values_of(ev, passage, arguments)?.into_iter();
        let [locals, assigned] = passage.names;
        locals.iter().zip(&mut values).for_each(|(name, it)| self.locals.set(ev, name, it));
        self.assigned.take();
        self.assigned
            .extend(assigned.iter().zip(&mut values).map(|(name, it)| Prop::new(name, it)));
        passage.slots.iter().zip(values).for_each(|(slot, it)| ev.write(slot, it));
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
    pub(super) fn goes_on_as_before(&self, ev: &Evaluator<'a>, arguments: [Value<'a>; 3]) -> bool {
        let position = self.position.get();
        let is_past = |it: &&Trial| it.noticed().is_some_and(|(_, last)| last < position);
        let trial = self.trial.filter(|it| it.extent == Extent::Success && it.changes_something());
        let Some(Trial { first, .. }) = trial.filter(is_past) else {
            return false;
        };
        let Some(passage) = first.passages.get(position - 1).flatten() else { return false };
        let Some(values) = self.values_of(ev, passage, arguments) else { return false };
        let ([locals, assigned], mut values) = (passage.names, values.into_iter());
        let before = locals.iter().zip(&mut values).collect_vec();
        let is_unchanged = |now: Prop<'a>| {
            let known = before.iter().find(|(name, _)| **name == now.name);
            ev.are_alike(now.value, known.map_or(Value::Undefined, |(_, value)| *value))
        };
        let others = self.assigned.iter().map(|it| it.value);
        let others = others.chain(passage.slots.iter().map(|it| it.get()));
        first.may_succeed()
            && self.assigned.len() == assigned.len()
            && self
                .locals
                .all()
                .filter(|it| first.locals.is_read_from(it.name, position))
                .all(is_unchanged)
            && others.zip(values).all(|(now, before)| ev.are_alike(now, before))
    }

    /// Copies of a passage's values, with the parts of this request in place of the first's.
    fn values_of(
        &self,
        ev: &Evaluator<'a>,
        passage: &Passage<'a>,
        arguments: [Value<'a>; 3],
    ) -> Option<Vec<Value<'a>>> {
        ev.copies(passage.values, &|part| match part.downcast::<InputValue>() {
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
