//! The replies that the framework sends for a route: for what it throws, and what its guards refuse.

use super::Reader;
use super::responses::{Responses, add};
use crate::api::{Evidence, Property, Response, Schema, Security, Status};
use crate::http::reply::JSON;
use crate::http::{Exchange, Failure, Route};
use crate::libraries::guard::Part;
use crate::typescript::{Describer, Loc, Value};

/// `{ message }`, which most handlers' own errors are.
pub fn message_body(describer: &mut Describer) -> Schema {
    describer.define("ErrorMessage", bare_message)
}

pub fn bare_message() -> Schema {
    let message = Property { name: "message".into(), required: true, schema: Schema::string() };
    Schema::object(vec![message])
}

/// More or longer ones would bury the rest of an operation.
const MAX_MESSAGES: usize = 8;
const MAX_MESSAGE_LENGTH: usize = 200;

impl<'a> Reader<'_, 'a> {
    /// The framework's own errors have their prose elsewhere.
    pub(super) fn add_messages(&self, response: &mut Response, error: Value<'a>, at: Loc<'a>) {
        let ev = self.ev;
        let message = |case| ["message", "error"].iter().find_map(|name| ev.field(case, name));
        let messages = ev.cases(error).into_iter().filter_map(message).flat_map(|it| ev.cases(it));
        for text in
            messages.filter_map(|it| ev.text(it)).filter(|_| !self.findings.is_frameworks(at))
        {
            let is_short =
                (1..=MAX_MESSAGE_LENGTH).contains(&text.len()) && !text.contains(char::is_control);
            if is_short && response.messages.len() < MAX_MESSAGES {
                response.messages.insert(text.to_owned());
            }
        }
    }
    pub(super) fn add_errors(
        &mut self,
        responses: &mut Responses,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
        security: &Security,
    ) {
        let ev = self.ev;
        let mut fail = |failure, evidence, at: Option<Loc<'a>>| {
            for (code, body) in self.backend.error_replies(&mut self.describer, failure) {
                let (status, content) = (Status::Code(code), Some((JSON, body)));
                add(responses, status, content, evidence, at);
                if let Failure::Thrown(error, at) = failure
                    && self.backend.passes_message_on(code)
                {
                    self.add_messages(responses.entry(status).or_default(), error, at);
                }
            }
        };
        for (error, at) in exchange.errors.iter() {
            for case in ev.cases(error) {
                fail(Failure::Thrown(case, at), Evidence::Inferred, Some(at));
            }
        }
        let validator =
            [Part::Body, Part::Query].iter().flat_map(|it| exchange.validations(*it)).next();
        if (validator.is_some() || !security.keys.is_empty()) && route.error_handler.is_none() {
            fail(Failure::Invalid, Evidence::Enforced, validator.map(|it| it.at));
        }
        if security.needs_login() {
            fail(Failure::NoLogin, Evidence::Enforced, None);
        }
    }
}
