//! What the first run has shown of each middleware, so that a trial need not follow them all.
//!
//! A middleware that reads nothing of what a trial changes does there what it did before.

use itertools::Itertools;

use super::input::Input;
use super::trial::Subject;
use super::{Exchange, Seen};
use crate::typescript::{Escape, Evaluator, Prop, Value};

/// What one middleware has done to a request that has gone on.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// All that is on the request after it.
    locals: &'a [Prop<'a>],
    escapes: &'a [&'a Escape<'a>],
    seen: Seen,
    /// It has answered nothing and left nothing, as one that logs does.
    is_idle: bool,
}

/// What a middleware may add to.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    signs: usize,
    escapes: usize,
    /// Of what no passage holds.
    others: usize,
    locals: &'a [Prop<'a>],
}

impl<'a> Exchange<'a> {
    /// How many replies and errors there are so far.
    pub(super) fn signs(&self, ev: &Evaluator<'a>) -> usize {
        self.replies.len() + self.errors.len() + ev.uncaught().len()
    }

    pub(super) fn marks(&self, ev: &Evaluator<'a>) -> Marks<'a> {
        let inputs = self.parts().into_iter().flat_map(Input::tree);
        let changes =
            inputs.map(|it| it.filled.len() + it.types.len() + usize::from(it.may_be_filled()));
        let guards = self.validations.len() + self.logins.len();
        Marks {
            signs: self.signs(ev),
            escapes: ev.escapes().len(),
            others: changes.sum::<usize>() + guards + self.assigned.len() + self.parsers.len(),
            locals: ev.alloc_slice(&self.locals.all().collect_vec()),
        }
    }

    /// Keeps what the middleware has done since `before`, and gives the marks for the next.
    pub(super) fn note_passage(
        &self,
        ev: &Evaluator<'a>,
        before: Marks<'a>,
        has_gone_on: bool,
        has_changed_objects: bool,
    ) -> Marks<'a> {
        let after = self.marks(ev);
        let values = |it: Marks<'a>| it.locals.iter().map(|it| it.value.identity());
        let is_idle = !has_changed_objects
            && after.signs == before.signs
            && after.escapes == before.escapes
            && values(after).eq(values(before));

        let passage = (has_gone_on && after.others == before.others).then(|| {
            Some(Passage {
                locals: if is_idle { &[] } else { copies(ev, after.locals)? },
                escapes: ev.alloc_slice(&ev.escapes()[before.escapes..]),
                seen: self.seen.get() - Seen::REFUSAL,
                is_idle,
            })
        });
        self.passages.push(passage.flatten());
        after
    }

    /// In a trial, stands for the next middleware. False where that has to run.
    pub(super) fn pass_as_before(&self, ev: &Evaluator<'a>) -> bool {
        let Some(trial) = self.trial.filter(|it| it.is_brief()) else { return false };
        let position = self.position.get();
        let Some(passage) = trial.first.passages.get(position).flatten() else { return false };
        if passage.is_idle {
            return true;
        }
        let is_untouched = |it: &Subject| it.first_reader().is_some_and(|first| first > position);
        if !trial.subjects.iter().all(is_untouched) {
            return false;
        }
        let Some(locals) = copies(ev, passage.locals) else { return false };
        locals.iter().for_each(|it| self.locals.set(ev, it.name, it.value));
        passage.escapes.iter().for_each(|it| ev.keep_escape(it));
        self.note(passage.seen);
        self.passed_as_before.set(position + 1);
        true
    }

    /// An outline of all that the middlewares have left for the handler.
    pub(super) fn outline_of_locals(&self, ev: &Evaluator<'a>) -> Vec<u64> {
        let present = self.locals.all().filter(|it| !it.value.is(Value::Undefined));
        present.map(|it| ev.outline(it.value)).collect()
    }
}

/// `None` where they hold a part of their request, which no other can have.
fn copies<'a>(ev: &Evaluator<'a>, locals: &[Prop<'a>]) -> Option<&'a [Prop<'a>]> {
    let values = ev.copies(&locals.iter().map(|it| it.value).collect_vec())?;
    let props = locals.iter().zip(values).map(|(it, value)| Prop { value, ..*it });
    Some(ev.alloc_slice(&props.collect_vec()))
}
