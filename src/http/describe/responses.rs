//! What a route answers, by status.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Reader;
use super::errors::{bare_message, message_body};
use super::mismatch::{Comparison, Contradiction};
use crate::api::{Evidence, Kind, Method, Response, Schema, Security, Status, reopen_empty_lists};
use crate::diagnostic::Code;
use crate::http::exchange::{Content, JSON, Reply};
use crate::http::{Exchange, Route};
use crate::typescript::{Evaluator, Loc, Role, Value};

pub type Responses = BTreeMap<Status, Response>;

/// The type argument of `res`.
struct DeclaredReply<'a> {
    ty: Value<'a>,
    schema: Schema,
    at: Loc<'a>,
}

pub fn statuses<'a>(ev: &Evaluator<'a>, status: Value<'a>) -> impl Iterator<Item = Status> {
    let cases = ev.cases(ev.non_nullish(status)).into_iter();
    cases.map(|case| match ev.number(case) {
        Some(code @ 100.0..600.0) => Status::Code(code as u16),
        _ => Status::Default,
    })
}

fn is_success(status: Status) -> bool {
    matches!(status, Status::Code(200..300))
}

pub fn add(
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
        let known = response.content.swap_remove(media_type);
        response.content.insert(
            media_type.to_owned(),
            Schema::merged(known.into_iter().chain([schema]).collect()),
        );
    }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn responses(
        &mut self,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
        security: &Security,
    ) -> Responses {
        let (ev, handler) = (self.ev, &route.handler);
        let mut responses = Responses::new();
        let declared = self.declared_reply(exchange);
        let is_unseen = |reply: &Reply| matches!(reply.content, Content::Unseen);
        for reply in exchange.replies.iter().filter(|reply| !is_unseen(reply)) {
            for status in statuses(ev, reply.status) {
                self.add_reply(&mut responses, status, &reply, declared.as_ref());
            }
        }
        let unseen = exchange.replies.iter().find(is_unseen);
        let is_listed = |reply: &Reply<'a>| {
            statuses(ev, reply.status).all(|status| responses.contains_key(&status))
        };
        let unlisted = exchange.replies.iter().filter(is_unseen).find(|reply| !is_listed(reply));
        let has_no_sign = responses.is_empty() && exchange.errors.is_empty();
        if !responses.keys().any(|status| matches!(status, Status::Code(..400)))
            && (unseen.is_some() || has_no_sign)
        {
            match declared {
                Some(DeclaredReply { schema, at, .. }) => add(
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
                        unseen.map_or(handler.at, |it| it.at),
                    );
                }
            }
        } else if let Some(reply) = unlisted {
            add(&mut responses, Status::Default, None, Evidence::Unknown, Some(reply.at));
        }
        self.mark_unknown(&mut responses, exchange);
        self.add_errors(&mut responses, exchange, security);
        for (status, response) in &mut responses {
            response.content.values_mut().for_each(reopen_empty_lists);
            if route.method == Method::Head || matches!(status, Status::Code(204 | 304)) {
                response.content.clear();
            }
            response.content.sort_keys();
            response.content.shrink_to_fit();
        }
        responses
    }

    fn declared_reply(&mut self, exchange: &Exchange<'a>) -> Option<DeclaredReply<'a>> {
        let (ty, at) = exchange.declared.get().reply?;
        let schema = self.promised(Role::Response, at, |describer| describer.schema(ty));
        (!schema.is_open()).then_some(DeclaredReply { ty, schema, at })
    }

    /// The declared schema, corrected where the reply contradicts it.
    fn checked(
        &mut self,
        sent: Value<'a>,
        at: Loc<'a>,
        declared: &DeclaredReply<'a>,
    ) -> (Schema, Evidence) {
        let comparison = Comparison { ev: self.ev, is_whole: false };
        let found =
            (!self.findings.is_frameworks(at)).then(|| comparison.of(sent, declared.ty)).flatten();
        let Some(Contradiction { fault, corrected }) = found else {
            return (declared.schema.clone(), Evidence::Declared);
        };
        let message = format!("this reply contradicts the type argument of `res`: {fault}");
        let remedy = "Correct the type or the reply. The document follows the reply.";
        self.findings.warn(Code::ResponseMismatch, at, message, remedy);
        (
            self.inferred(Role::Response, at, |describer| describer.schema(corrected)),
            Evidence::Inferred,
        )
    }

    fn add_reply(
        &mut self,
        responses: &mut Responses,
        status: Status,
        reply: &Reply<'a>,
        declared: Option<&DeclaredReply<'a>>,
    ) {
        let Content::Of(media_type, sent) = reply.content else {
            return add(responses, status, None, Evidence::Inferred, Some(reply.at));
        };
        let (schema, evidence) = match declared.filter(|_| media_type == JSON && is_success(status))
        {
            Some(declared) => self.checked(sent, reply.at, declared),
            None if matches!(sent, Value::Bytes) && media_type != JSON => {
                (Kind::Binary.into(), Evidence::Inferred)
            }
            None => (
                self.inferred(Role::Inferred, reply.at, |describer| describer.schema(sent)),
                Evidence::Inferred,
            ),
        };
        // Most handlers' own errors are a bare message too, and share its component.
        let is_message = matches!(status, Status::Code(400..)) && schema == bare_message();
        let schema = if is_message { message_body(&mut self.describer) } else { schema };
        let content = (schema.kind != Kind::Never).then_some((media_type, schema));
        add(responses, status, content, evidence, Some(reply.at));
    }

    /// Marks the responses of which nothing is known, and warns where that is a success.
    fn mark_unknown(&self, responses: &mut Responses, exchange: &Exchange<'a>) {
        for (status, response) in
            responses.iter_mut().filter(|(_, it)| it.content.get(JSON).is_some_and(Schema::is_open))
        {
            response.evidence = Evidence::Unknown;
            let mut replies = exchange
                .replies
                .iter()
                .filter(|reply| statuses(self.ev, reply.status).contains(status));
            if let (true, Some(Reply { content: Content::Of(_, sent), at, .. })) =
                (is_success(*status), replies.next())
            {
                self.findings.unknown(
                    Code::Unresolved,
                    "the shape of this reply",
                    self.ev.force(sent),
                    at,
                );
            }
        }
    }
}
