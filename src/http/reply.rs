//! What a request is answered with.

use itertools::Itertools;

use super::{Exchange, Phase, Seen};
use crate::typescript::{Evaluator, Loc, Object, Value};

pub const JSON: &str = "application/json";

pub const BYTES: &str = "application/octet-stream";

pub const SHOWN_HEADERS: [&str; 2] = ["Location", "Content-Disposition"];

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Empty,
    /// Something may be sent, by code that we cannot see.
    Unseen,
    /// A media type and a value.
    Of(&'a str, Value<'a>),
}

impl<'a> Content<'a> {
    /// What is sent under a media type that the code has set, where it is no value of JSON.
    pub fn bytes_as(media_type: &'a str) -> Self {
        let content = match media_type {
            _ if media_type.ends_with("json") => Value::UNKNOWN,
            _ if media_type.starts_with("text/") || media_type.ends_with("xml") => Value::String,
            _ => Value::Bytes,
        };
        Content::Of(media_type, content)
    }
}

#[derive(Clone, Copy)]
pub struct Reply<'a> {
    pub status: Value<'a>,
    pub content: Content<'a>,
    /// Which of `SHOWN_HEADERS` it may have.
    pub headers: [bool; 2],
    pub at: Loc<'a>,
}

impl<'a> Reply<'a> {
    /// In a `catch`, a status that is not known is the error's, as in `error.status || 500`.
    pub fn is_error(&self, ev: &Evaluator<'a>) -> bool {
        let is_error = |status| ev.number(status).map_or(ev.is_catching(), |code| code >= 400.0);
        ev.cases(self.status).into_iter().all(is_error)
    }
}

impl<'a> Exchange<'a> {
    pub(super) fn reply(&self, ev: &Evaluator<'a>, reply: Reply<'a>) {
        self.note_reply(ev, reply);
        if !reply.is_error(ev) {
            self.note_success(ev);
        }
    }

    /// For a reply whose success has been noted, if it is one.
    pub(super) fn note_reply(&self, ev: &Evaluator<'a>, reply: Reply<'a>) {
        let content = match reply.content {
            Content::Of(media_type, _)
                if self.has(Seen::REPLY_REPLACED) && self.has(Seen::HANDLER) =>
            {
                Content::Of(media_type, Value::UNKNOWN)
            }
            content => content,
        };
        self.replies.push(Reply { content, ..reply });
        if reply.is_error(ev) {
            self.note(Seen::REFUSAL);
        }
        if ev.number(reply.status) == Some(401.0) && !ev.is_catching() {
            self.note(Seen::PLAIN_401);
        }
    }

    pub(super) fn note_success(&self, ev: &Evaluator<'a>) {
        if self.phase.get() == Phase::Handler {
            self.note(Seen::SUCCESS);
            self.parts().iter().for_each(|part| part.note_success());
            if self.trial.is_some_and(|it| it.is_brief()) {
                ev.end_task();
            }
        }
    }

    /// The statuses that code may have set on `res` before an error at this place.
    pub fn statuses_at(&self, ev: &Evaluator<'a>, at: Loc<'a>) -> Vec<Value<'a>> {
        let here = self.statuses_at_errors.iter().filter(|(_, it)| *it == at);
        match ev.union(here.map(|(status, _)| status)) {
            Value::Never => vec![Value::Num(200.0)],
            set => ev.cases(set),
        }
    }

    /// How many replies and errors there are so far.
    pub(super) fn signs(&self, ev: &Evaluator<'a>) -> usize {
        self.replies.len() + self.errors.len() + ev.uncaught().len()
    }

    /// Whether it may answer with such a status, by a reply or by an error.
    pub(super) fn answers(&self, ev: &Evaluator<'a>, is_it: impl Fn(u16) -> bool) -> bool {
        let sent = self.replies.iter().flat_map(|it| ev.cases(it.status));
        let thrown = self.errors.iter().flat_map(|(it, at)| self.backend.statuses(ev, it, at));
        sent.filter_map(|it| Some(ev.number(it)? as u16)).chain(thrown).any(&is_it)
            || (self.has(Seen::STATUS_401) && is_it(401))
    }

    /// Whether a middleware keeps it from the handler, and does not say that it is faulty.
    pub(super) fn is_diverted(&self, ev: &Evaluator<'a>) -> bool {
        let is_elsewhere = |it: Reply<'a>| {
            matches!(it.content, Content::Unseen)
                || matches!(ev.number(it.status), Some(200.0..400.0))
        };
        !self.has(Seen::HANDLER) && self.replies.iter().any(is_elsewhere)
    }

    /// Whether its handler has no success but a thrown redirect, as Next's `redirect` gives.
    pub(super) fn redirects_only(&self, ev: &Evaluator<'a>) -> bool {
        self.has(Seen::HANDLER_RUN)
            && !self.may_succeed()
            && self.answers(ev, |status| (300..400).contains(&status))
    }

    /// Whether its successes are mere verdicts, such as `{ success: false }`, where `other` gets more.
    pub(super) fn is_put_off(&self, ev: &Evaluator<'a>, other: &Self) -> bool {
        let is_verdict = |sent: Value<'a>| match ev.force(sent) {
            Value::Object(Object { props, exact: true, .. }) => {
                let values = || props.iter().flat_map(|it| it.value.members());
                values().any(|it| matches!(it, Value::Bool(false) | Value::Str(_)))
                    && !values().any(|it| matches!(it, Value::Bool(true) | Value::Object(_)))
            }
            _ => false,
        };
        let holds_verdict = |reply: Reply<'a>| matches!(reply.content, Content::Of(JSON, sent) if ev.cases(sent).into_iter().all(is_verdict));
        let successes = |of: &Self| of.replies.iter().filter(|it| !it.is_error(ev)).collect_vec();
        let own = successes(self);
        !own.is_empty()
            && own.iter().copied().all(holds_verdict)
            && successes(other).iter().any(|it| own.iter().all(|own| own.at != it.at))
    }

    pub(super) fn refuses_callers(&self, ev: &Evaluator<'a>) -> bool {
        self.answers(ev, |status| matches!(status, 401 | 403))
    }
}
