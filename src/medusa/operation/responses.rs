//! What a route answers, by status.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::run::Guards;
use super::{Reader, mismatch};
use crate::api::{
    Component, ComponentId, Evidence, Kind, Method, Property, Response, Schema, Security, Status,
};
use crate::diagnostic::Code;
use crate::medusa::framework::{Content, Exchange, Reply};
use crate::medusa::packages::is_medusas;
use crate::medusa::router::Route;
use crate::typescript::{Evaluator, Loc, Role, Value, any_of, reopen_empty_lists};

const JSON: &str = "application/json";

type Responses = BTreeMap<Status, Response>;

/// What Medusa itself sends for an error, and for a refused login.
pub struct ErrorBodies {
    error: Schema,
    refusal: Schema,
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
            refusal: add("LoginRefused", &[("message", true)]),
        }
    }
}

pub fn statuses<'a>(ev: &Evaluator<'a>, status: Value<'a>) -> impl Iterator<Item = Status> {
    let cases = ev.members(ev.non_nullish(status)).into_iter();
    cases.map(|case| match ev.number(case) {
        Some(code @ 100.0..600.0) => Status::Code(code as u16),
        _ => Status::Default,
    })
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

fn is_success(status: Status) -> bool {
    matches!(status, Status::Code(200..300))
}

fn add(
    responses: &mut Responses,
    status: Status,
    content: Option<(&str, Schema)>,
    evidence: Evidence,
    at: Option<Loc>,
) {
    let response = responses.entry(status).or_insert(Response { evidence, ..Response::default() });
    response.evidence = response.evidence.min(evidence);
    if let Some(place) = at.map(Loc::place).filter(|place| !response.places.contains(place)) {
        response.places.push(place);
    }
    if let Some((media_type, schema)) = content {
        let known = response.content.remove(media_type);
        response.content.insert(
            media_type.to_owned(),
            any_of(known.into_iter().chain([schema]).collect(), true),
        );
    }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn responses(
        &mut self,
        route: &Route<'_, 'a>,
        exchange: &Exchange<'a>,
        guards: &Guards<'a>,
        security: &Security,
    ) -> Responses {
        let (ev, handler) = (self.ev, &route.handler);
        let mut responses = Responses::new();
        let declared = self.declared_reply(exchange);
        let is_unseen = |reply: &&Reply| matches!(reply.content, Content::Unseen);
        for reply in exchange.replies.iter().filter(|reply| !is_unseen(reply)) {
            for status in statuses(ev, reply.status) {
                self.add_reply(&mut responses, status, reply, declared.as_ref());
            }
        }
        let unseen = exchange.replies.iter().find(is_unseen);
        let has_no_sign = responses.is_empty() && exchange.errors.is_empty();
        if !responses.keys().any(|status| matches!(status, Status::Code(..400)))
            && (unseen.is_some() || has_no_sign)
        {
            match declared {
                Some((schema, at)) => add(
                    &mut responses,
                    Status::Code(200),
                    Some((JSON, schema)),
                    Evidence::Declared,
                    Some(at),
                ),
                None => {
                    add(
                        &mut responses,
                        Status::Default,
                        None,
                        Evidence::Unknown,
                        unseen.map(|reply| reply.at),
                    );
                    self.findings.unknown(
                        Code::Unresolved,
                        "what this handler answers",
                        handler.value,
                        unseen.map_or(handler.at(), |it| it.at),
                    );
                }
            }
        }
        self.add_errors(&mut responses, route, exchange, guards, security);
        for (status, response) in &mut responses {
            response
                .content
                .values_mut()
                .for_each(|schema| reopen_empty_lists(schema, Role::Inferred));
            if handler.method == Method::Head || matches!(status, Status::Code(204 | 304)) {
                response.content.clear();
            }
        }
        responses
    }

    /// The schema of the type argument of `res`, unless the handler sends something else.
    fn declared_reply(&mut self, exchange: &Exchange<'a>) -> Option<(Schema, Loc<'a>)> {
        let (ev, (declared, at)) = (self.ev, exchange.declared.reply?);
        for reply in exchange
            .replies
            .iter()
            .filter(|reply| !is_medusas(at.source) && statuses(ev, reply.status).any(is_success))
        {
            if let Content::Of(JSON, sent) = reply.content
                && let Some(fault) = mismatch::contradiction(ev, sent, declared, false)
            {
                let message = format!("this reply contradicts the type argument of `res`: {fault}");
                self.findings.warn(
                    Code::ResponseMismatch,
                    reply.at,
                    message,
                    "Correct the type or the reply. The document follows the reply.",
                );
                return None;
            }
        }
        let schema = self.promised(Role::Response, at, |describer| describer.schema(declared));
        (!schema.is_open()).then_some((schema, at))
    }

    fn add_reply(
        &mut self,
        responses: &mut Responses,
        status: Status,
        reply: &Reply<'a>,
        declared: Option<&(Schema, Loc<'a>)>,
    ) {
        let (content, evidence) = match (reply.content, declared) {
            (Content::Of(JSON, _), Some((schema, _))) if is_success(status) => {
                (Some((JSON, schema.clone())), Evidence::Declared)
            }
            (Content::Of(media_type, Value::Bytes), _) => {
                (Some((media_type, Kind::Binary.into())), Evidence::Inferred)
            }
            (Content::Of(media_type, value), _) => {
                let schema =
                    self.inferred(Role::Inferred, reply.at, |describer| describer.schema(value));
                if schema.is_open() && is_success(status) && media_type == JSON {
                    self.findings.unknown(
                        Code::Unresolved,
                        "the shape of this reply",
                        self.ev.force(value),
                        reply.at,
                    );
                }
                let evidence =
                    if schema.is_open() { Evidence::Unknown } else { Evidence::Inferred };
                ((schema.kind != Kind::Never).then_some((media_type, schema)), evidence)
            }
            (Content::Empty | Content::Unseen, _) => (None, Evidence::Inferred),
        };
        add(responses, status, content, evidence, Some(reply.at));
    }

    fn add_errors(
        &self,
        responses: &mut Responses,
        route: &Route<'_, 'a>,
        exchange: &Exchange<'a>,
        guards: &Guards<'a>,
        security: &Security,
    ) {
        let ErrorBodies { error, refusal } = &self.error_bodies;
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
                Some((JSON, refusal.clone())),
                Evidence::Enforced,
                None,
            );
        }
    }
}
