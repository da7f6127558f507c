//! What the first run has shown of each middleware, so that a trial need not follow them all.
//!
//! Until one reads something that the trial changes, each does there what it did before.

use itertools::Itertools;

use super::input::Input;
use super::trial::Subject;
use super::{Exchange, Seen};
use crate::typescript::{Escape, Evaluator, Slot, Value};

/// What one middleware has done to a request that has gone on.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// The names of all that is on the request after it.
    locals: &'a [&'a str],
    /// The shared slots that it has written.
    slots: &'a [&'a Slot<'a>],
    /// Those of the locals, and then those of the slots.
    values: &'a [Value<'a>],
    escapes: &'a [&'a Escape<'a>],
    seen: Seen,
}

/// How much there was of what a middleware may add to.
#[derive(Clone, Copy)]
pub struct Marks {
    escapes: usize,
    /// Of all that no passage holds.
    others: usize,
}

impl<'a> Exchange<'a> {
    pub(super) fn marks(&self, ev: &Evaluator<'a>) -> Marks {
        let inputs = self.parts().into_iter().flat_map(Input::tree);
        let changes =
            inputs.map(|it| it.filled.len() + it.types.len() + usize::from(it.may_be_filled()));
        let guards = self.validations.len() + self.logins.len();
        Marks {
            escapes: ev.escapes().len(),
            others: changes.sum::<usize>() + guards + self.assigned.len() + self.parsers.len(),
        }
    }

    /// Keeps what the middleware has done since `before`, and gives the marks for the next.
    /// `written` is `None` where it has let no request go on.
    pub(super) fn note_passage(
        &self,
        ev: &Evaluator<'a>,
        before: Marks,
        written: Option<Vec<&'a Slot<'a>>>,
    ) -> Marks {
        let after = self.marks(ev);
        let passage = written.filter(|_| after.others == before.others).and_then(|slots| {
            let locals = self.locals.all().map(|it| it.value);
            let values = locals.chain(slots.iter().map(|it| it.get())).collect_vec();
            Some(Passage {
                values: ev.alloc_slice(&ev.copies(&values)?),
                locals: ev.alloc_slice(&self.locals.all().map(|it| it.name).collect_vec()),
                slots: ev.alloc_slice(&slots),
                escapes: ev.alloc_slice(&ev.escapes()[before.escapes..]),
                seen: self.seen.get() - Seen::REFUSAL,
            })
        });
        self.passages.push(passage);
        after
    }

    /// In a trial, stands for the next middleware. False where that has to run.
    pub(super) fn pass_as_before(&self, ev: &Evaluator<'a>) -> bool {
        let position = self.position.get();
        let is_untouched = |it: &Subject| it.first_reader().is_some_and(|first| first > position);
        let trial = self.trial.filter(|it| it.is_brief() && it.subjects.iter().all(is_untouched));
        let Some(passage) = trial.and_then(|it| it.first.passages.get(position)?) else {
            return false;
        };
        let Some(values) = ev.copies(passage.values) else { return false };
        let (locals, shared) = values.split_at(passage.locals.len());
        passage.locals.iter().zip(locals).for_each(|(name, it)| self.locals.set(ev, name, *it));
        passage.slots.iter().zip(shared).for_each(|(slot, it)| ev.write(slot, *it));
        passage.escapes.iter().for_each(|it| ev.keep_escape(it));
        self.note(passage.seen);
        self.passed_as_before.set(position + 1);
        true
    }
}
