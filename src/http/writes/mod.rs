//! Whether a route changes data, by the calls in which its code ends.
//!
//! Bookkeeping is no change: when a token was last used, a rate limiter's count, a cache.

mod bookkeeping;
mod commands;

use self::bookkeeping::Note;
pub use self::commands::is_writing_method;
use self::commands::{Effect, effect};
use super::{Exchange, Phase, Seen, Use};
use crate::api::ActionKind;
use crate::api::words::is_among;
use crate::typescript::{Call, Evaluator, Loc, UnreadCall};

impl<'a> Exchange<'a> {
    /// Runs a middleware, and judges its calls.
    pub(super) fn noting_writes(&self, ev: &Evaluator<'a>, middleware: impl FnOnce()) {
        if self.trial.is_some() {
            return middleware();
        }
        let earlier = self.refusals(ev, 401.0);
        middleware();
        let mut own = self.refusals(ev, 401.0);
        own.retain(|at| {
            !earlier.iter().any(|it| it.pos == at.pos && it.source.path == at.source.path)
        });
        self.note_unread_calls(ev, &own);
    }

    /// Judges the calls since it was last asked. `login` is where their middleware turns callers away.
    pub(super) fn note_unread_calls(&self, ev: &Evaluator<'a>, login: &[Loc<'a>]) {
        if self.trial.is_some() {
            return;
        }
        let calls = ev.take_unread_calls();
        let expires = calls.iter().any(|it| is_among("expire expireAt pexpire", it.method));
        let in_handler = self.phase.get() == Phase::Handler;
        // What a login leaves to other files is its housekeeping, such as dropping an expired session.
        let is_housekeeping = |call: &Call| {
            !login.is_empty() && login.iter().all(|at| at.source.path != call.at.source.path)
        };
        let is_write = |unread: &UnreadCall<'a>| match effect(ev, unread) {
            _ if is_housekeeping(&unread.call) => false,
            Effect::None => false,
            Effect::Change => self.is_change(ev, unread.method, &unread.call),
            Effect::Key => !expires,
            Effect::Count => !expires && self.refusals(ev, 429.0).is_empty(),
            // What a login has changed in the record is not seen, and is mostly its last use.
            Effect::Save => login.is_empty(),
            // Middlewares log, and verbs such as `authorize` mean something else there.
            Effect::Likely => in_handler,
        };
        for unread in &calls {
            let (writes, entity) = (is_write(unread), unread.access.and_then(|it| it.entity));
            if writes {
                self.note(Seen::WRITE);
            }
            let kind = if writes { ActionKind::Unread } else { ActionKind::Query };
            let used = Use { writes, entity, ..Use::new(kind, unread.method, unread.call.at) };
            if (writes || entity.is_some()) && self.uses.iter().all(|it| it.get().name != used.name)
            {
                Exchange::record(ev, used, || ());
            }
        }
    }

    /// Whether a call that stores something stores more than bookkeeping.
    pub fn is_change(&self, ev: &Evaluator<'a>, method: &str, call: &Call<'a>) -> bool {
        match bookkeeping::of(ev, method, call) {
            Some(Note::LastUse | Note::Attempt) => false,
            Some(Note::Count) => self.refusals(ev, 429.0).is_empty(),
            None => true,
        }
    }

    /// Where this status has been sent or thrown so far.
    fn refusals(&self, ev: &Evaluator<'a>, status: f64) -> Vec<Loc<'a>> {
        let uncaught = ev.uncaught().to_vec();
        let thrown = self.errors.iter().chain(uncaught).flat_map(|(error, at)| {
            ["status", "statusCode"].map(|key| Some((ev.field(error, key)?, at)))
        });
        let all = self.replies.iter().map(|it| (it.status, it.at)).chain(thrown.flatten());
        all.filter(|(it, _)| ev.number(*it) == Some(status)).map(|(_, at)| at).collect()
    }
}
