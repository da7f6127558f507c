//! What a caller can be held to: the fields that a route needs, reads and sends.

use itertools::Itertools;

use super::Reader;
use crate::api::{Certain, Keys, Taken};
use crate::http::reply::{Content, JSON};
use crate::http::{Exchange, Seen};
use crate::libraries::guard::Part;
use crate::typescript::{Object, Value};

/// How far into a reply its keys are noted.
const DEPTH: usize = 4;

impl<'a> Reader<'_, 'a> {
    pub(super) fn certain_of_request(&self, exchange: &Exchange<'a>) -> Certain {
        let [query, body] = [Part::Query, Part::Body].map(|it| self.taken(exchange, it));
        Certain { query, body, reply: Keys::Any }
    }

    fn taken(&self, exchange: &Exchange<'a>, part: Part) -> Taken {
        let (input, validations) = (exchange.part(part), exchange.validations(part));
        if part == Part::Body && exchange.has(Seen::BODY_REPLACED) {
            return Taken::default();
        }
        let is_parsed = input.parsed_types().next().is_some()
            && exchange.declared.get().body.is_none()
            && !input.may_go_unparsed.get()
            && !input.may_be_filled()
            && input.filled.is_empty();
        let mut outputs = validations.iter().map(|it| it.data).chain(input.parsed_types());
        let drops_others =
            |it| matches!(self.ev.plain(it), Value::Object(Object { rest: None, .. }));
        let is_closed = exchange.reads_nothing_else(part).is_some()
            && exchange.has(Seen::HANDLER)
            && outputs.all(drops_others);
        let needed = input.members.iter().filter(|it| it.is_needed.get());
        Taken {
            is_checked: validations.iter().any(|it| it.is_sure)
                || (validations.is_empty() && is_parsed),
            needed: needed.map(|it| it.name.into()).collect(),
            read: is_closed.then(|| input.members.iter().map(|it| it.name.into()).collect()),
        }
    }

    pub(super) fn reply_keys(&self, exchange: &Exchange<'a>) -> Keys {
        let keys = exchange.replies.iter().map(|reply| match reply.content {
            Content::Of(JSON, sent) => self.keys(sent, DEPTH),
            Content::Empty => Keys::Nothing,
            _ => Keys::Any,
        });
        self.ev.start_task();
        match exchange.has_no_other_status() {
            Ok(_) if exchange.may_succeed() => keys.fold(Keys::Nothing, Keys::or),
            _ => Keys::Any,
        }
    }

    /// Only a literal lists all its keys. A type may leave some out, and a record has those that
    /// the caller chooses.
    fn keys(&self, value: Value<'a>, depth: usize) -> Keys {
        let ev = self.ev;
        let of_case = |case| match ev.force(case) {
            Value::Undefined | Value::Null => Keys::Nothing,
            _ if depth == 0 || matches!(case, Value::Named(_)) => Keys::Any,
            Value::Object(object @ Object { exact: true, rest: None, record: None, .. })
                if !ev.has_prototype(object) && ev.prop(object, "toJSON").is_none() =>
            {
                let props = object.props.iter();
                Keys::Object(props.map(|it| (it.name.into(), self.part(it.value, depth))).collect())
            }
            list @ Value::List(_) => Keys::List(Box::new(self.part(ev.element(list), depth))),
            _ => Keys::Any,
        };
        ev.cases(value).into_iter().map(of_case).tree_reduce(Keys::or).unwrap_or_default()
    }

    fn part(&self, value: Value<'a>, depth: usize) -> Keys {
        self.keys(value, depth - 1)
    }
}
