//! The replies that Medusa sends for a route: for what it throws, and for what its guards refuse.

use itertools::Itertools;

use super::Reader;
use super::responses::{JSON, Responses, add};
use super::run::Guards;
use crate::api::{Component, ComponentId, Evidence, Kind, Property, Schema, Security, Status};
use crate::medusa::framework::Exchange;
use crate::medusa::router::Route;
use crate::typescript::{Evaluator, Loc, Value};

/// What Medusa itself sends for an error, and the bare message of a refused login.
pub struct ErrorBodies {
    error: Schema,
    pub message: Schema,
}

impl ErrorBodies {
    pub fn new(components: &mut Vec<Component>) -> Self {
        let mut add = |name: &str, fields: &[(&str, bool)]| {
            let field = |&(name, required): &(&str, bool)| Property {
                name: name.into(),
                required,
                schema: Schema::string(),
            };
            let schema = Schema::object(fields.iter().map(field).collect());
            components.push(Component { name: name.into(), schema, ..Component::default() });
            Schema::from(Kind::Ref(ComponentId(components.len() - 1)))
        };
        ErrorBodies {
            error: add("MedusaError", &[("type", true), ("message", true), ("code", false)]),
            message: add("ErrorMessage", &[("message", true)]),
        }
    }
}

/// The status that Medusa's error handler gives to each case of what is thrown.
fn error_statuses<'a>(ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> Vec<u16> {
    let is_known = |case: &Value<'a>| {
        matches!(ev.force(*case), Value::Object(_) | Value::Instance(_) | Value::Error)
    };
    let kinds = ev
        .members(error)
        .into_iter()
        .filter(is_known)
        .flat_map(|case| ev.members(ev.member(case, "type", at)));
    let status = |kind| match ev.text(kind) {
        Some("invalid_data" | "not_allowed") => 400,
        Some("unauthorized") => 401,
        Some("forbidden") => 403,
        Some("not_found") => 404,
        Some("conflict") => 409,
        Some("duplicate_error" | "payment_authorization_error") => 422,
        _ => 500,
    };
    kinds.map(status).collect()
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn add_errors(
        &self,
        responses: &mut Responses,
        route: &Route<'_, 'a>,
        exchange: &Exchange<'a>,
        guards: &Guards<'a>,
        security: &Security,
    ) {
        let ErrorBodies { error, message } = &self.error_bodies;
        let mut add_error = |code, evidence, at| match route.has_error_handler {
            true => add(
                responses,
                Status::Code(code),
                Some((JSON, Schema::default())),
                Evidence::Unknown,
                at,
            ),
            false => add(responses, Status::Code(code), Some((JSON, error.clone())), evidence, at),
        };
        let thrown = exchange.errors.iter().flat_map(|&(error, at)| {
            error_statuses(self.ev, error, at).into_iter().map(move |code| (code, at))
        });
        thrown
            .unique_by(|(code, at)| (*code, at.pos))
            .for_each(|(code, at)| add_error(code, Evidence::Inferred, Some(at)));
        let validator = guards.bodies.iter().chain(&guards.queries).next();
        if validator.is_some() || security.publishable_key {
            add_error(400, Evidence::Enforced, validator.map(|it| it.at));
        }
        if security.login.as_ref().is_some_and(|login| login.required) {
            add(
                responses,
                Status::Code(401),
                Some((JSON, message.clone())),
                Evidence::Enforced,
                None,
            );
        }
    }
}
