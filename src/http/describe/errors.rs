//! The replies that the framework sends for a route: for what it throws, and what its guards refuse.

use super::Reader;
use super::responses::{Responses, add};
use crate::api::{Evidence, Property, Schema, Security, Status};
use crate::http::exchange::JSON;
use crate::http::{Exchange, Failure, Route};
use crate::libraries::guard::Part;
use crate::typescript::{Describer, Loc};

/// `{ message }`, which most handlers' own errors are.
pub fn message_body(describer: &mut Describer) -> Schema {
    describer.define("ErrorMessage", bare_message)
}

pub fn bare_message() -> Schema {
    let message = Property { name: "message".into(), required: true, schema: Schema::string() };
    Schema::object(vec![message])
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn add_errors(
        &mut self,
        responses: &mut Responses,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
        security: &Security,
    ) {
        let mut fail = |failure, evidence, at: Option<Loc>| {
            for (code, body) in self.backend.error_replies(&mut self.describer, failure) {
                let evidence = if body.is_open() { Evidence::Unknown } else { evidence };
                add(responses, Status::Code(code), Some((JSON, body)), evidence, at);
            }
        };
        for (error, at) in exchange.errors.iter() {
            fail(Failure::Thrown(error, at), Evidence::Inferred, Some(at));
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
