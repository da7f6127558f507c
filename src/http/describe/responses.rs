//! What a route answers, by status.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Reader;
use super::declared::Merger;
use super::errors::{bare_message, message_body};
use super::mismatch::Comparison;
use crate::api::{
    Component, Evidence, Kind, Method, Origin, Response, Schema, Security, Status,
    reopen_empty_lists,
};
use crate::diagnostic::Code;
use crate::http::claims::Doubt;
use crate::http::reply::{Content, JSON, Reply, SHOWN_HEADERS};
use crate::http::{Exchange, Route};
use crate::typescript::{Evaluator, Loc, Named, Role, Value, jsdoc};

pub type Responses = BTreeMap<Status, Response>;

pub fn statuses<'a>(ev: &Evaluator<'a>, status: Value<'a>) -> impl Iterator<Item = Status> {
    let cases = ev.cases(ev.non_nullish(status));
    // No reply ends with 100, so this is a type of all statuses, such as `HttpStatus`.
    let is_any = cases.iter().any(|case| ev.number(*case) == Some(100.0));
    cases.into_iter().take(if is_any { 1 } else { usize::MAX }).map(move |case| {
        match ev.number(case) {
            Some(code @ 100.0..600.0) if !is_any => Status::Code(code as u16),
            _ => Status::Default,
        }
    })
}

fn is_success(status: Status) -> bool {
    matches!(status, Status::Code(200..300))
}

/// Whether a status is listed that is no error.
fn has_answer(responses: &Responses) -> bool {
    responses.keys().any(|status| matches!(status, Status::Code(..400)))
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
        let declared = exchange.declared.get().reply;
        let is_unseen = |reply: &Reply| matches!(reply.content, Content::Unseen);
        let seen = exchange.replies.iter().filter(|reply| !is_unseen(reply));
        let mut typed = BTreeMap::<_, Vec<_>>::new();
        for (status, reply) in
            seen.flat_map(|reply| statuses(ev, reply.status).map(move |it| (it, reply)))
        {
            match reply.content {
                Content::Of(JSON, sent) if declared.is_some() && is_success(status) => {
                    typed.entry(status).or_default().push((sent, reply.at))
                }
                _ => self.add_reply(&mut responses, status, &reply),
            }
        }
        for ((status, sent), declared) in typed.into_iter().zip(declared.into_iter().cycle()) {
            let (schema, evidence) = self.typed_reply(route, &sent, declared);
            let mut content = (schema.kind != Kind::Never).then_some((JSON, schema));
            sent.iter().for_each(|(_, at)| {
                add(&mut responses, status, content.take(), evidence, Some(*at))
            });
        }
        let unseen = exchange.replies.iter().find(is_unseen);

        let claim = exchange.has_no_other_status();
        let has_no_sign = responses.is_empty() && exchange.errors.is_empty();
        if !has_answer(&responses) && (unseen.is_some() || has_no_sign) {
            let typed =
                declared.map(|it| (self.typed_reply(route, &[(Value::UNKNOWN, it.1)], it).0, it.1));
            match typed.filter(|(schema, _)| !schema.is_open()) {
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
                    if claim.is_ok() {
                        self.findings.unknown(
                            Code::Unresolved,
                            "what this handler answers",
                            handler.value,
                            handler.at,
                        );
                    }
                }
            }
        }
        if let Err(doubt) = claim {
            let at = if let Doubt::Escape(it, _) = doubt { Some(it.at) } else { None };
            add(&mut responses, Status::Default, None, Evidence::Unknown, at);
            doubt.warn("what this handler answers", handler.at, self.findings);
        }
        if !has_answer(&responses) {
            let lost =
                exchange.replies.iter().find(|it| matches!(it.status, Value::Unknown(Some(_))));
            lost.into_iter().for_each(|it| {
                self.findings.unknown(Code::Unresolved, "this reply's status", it.status, it.at)
            });
        }

        let is_anything =
            responses.get(&Status::Default).is_some_and(|it| it.evidence == Evidence::Unknown);
        self.mark_unknown(&mut responses, exchange);
        self.add_errors(&mut responses, route, exchange, security);
        // What is sent out of sight need not look like the errors of unknown status beside it.
        if let Some(other) = responses.get_mut(&Status::Default).filter(|_| is_anything) {
            other.content.clear();
        }
        for reply in exchange.replies.iter() {
            for status in statuses(ev, reply.status) {
                let Some(response) = responses.get_mut(&status) else { continue };
                let set =
                    SHOWN_HEADERS.into_iter().zip(reply.headers).filter(|(_, is_set)| *is_set);
                response.headers.extend(set.map(|(name, _)| name.to_owned()));
                if let (Content::Of(_, sent), Status::Code(400..)) = (reply.content, status) {
                    self.add_messages(response, sent, reply.at);
                }
            }
        }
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

    /// The successes of one status, where `res` has a type argument.
    fn typed_reply(
        &mut self,
        route: &Route<'a>,
        sent: &[(Value<'a>, Loc<'a>)],
        (declared, at): (Value<'a>, Loc<'a>),
    ) -> (Schema, Evidence) {
        let ev = self.ev;
        ev.start_task();
        for &(sent, at) in sent.iter().filter(|(_, at)| !self.findings.is_frameworks(*at)) {
            if let Some(fault) = (Comparison { ev, is_whole: false }).of(sent, declared) {
                let message = format!("this reply contradicts the type argument of `res`: {fault}");
                let remedy = "Correct the type or the reply. The document follows the reply.";
                self.findings.warn(Code::ResponseMismatch, at, message, remedy);
            }
        }
        let merged = sent
            .iter()
            .map(|(sent, _)| Merger::new(ev, route.origin != Origin::Core).merge(*sent, declared))
            .collect_vec();
        if merged.iter().all(|it| it.agrees) {
            return (
                self.promised(Role::Response, at, |it| it.schema(declared)),
                Evidence::Declared,
            );
        }
        let value = ev.union(merged.iter().map(|it| it.value));
        let mut schema = self.inferred(Role::Inferred, at, |describer| describer.schema(value));
        let is_spelled_out = match &schema.kind {
            Kind::Object(shape) => shape.entity.is_none() && !shape.properties.is_empty(),
            other => matches!(other, Kind::AnyOf(_)),
        };
        if let (Value::Named(named @ Named { args: [], .. }), true) =
            (ev.resolve(declared), is_spelled_out)
        {
            reopen_empty_lists(&mut schema);
            jsdoc::annotate(&mut schema, named.doc);
            let words =
                route.pattern.rsplit('/').filter(|it| !it.is_empty() && !it.starts_with(':'));
            let qualifiers = words.chain([route.method.name()]).map(str::to_lowercase).collect();
            let is_preferred = ev.is_frameworks(named);
            schema = self.describer.add(Component {
                name: named.name.into(),
                qualifiers,
                schema,
                is_preferred,
                ..Component::default()
            });
        }
        (schema, Evidence::Inferred)
    }

    fn add_reply(&mut self, responses: &mut Responses, status: Status, reply: &Reply<'a>) {
        let Content::Of(media_type, sent) = reply.content else {
            return add(responses, status, None, Evidence::Inferred, Some(reply.at));
        };
        let schema = match sent {
            Value::Bytes if media_type != JSON => Kind::Binary.into(),
            _ => self.inferred(Role::Inferred, reply.at, |describer| describer.schema(sent)),
        };
        // Most handlers' own errors are a bare message too, and share its component.
        let is_message = matches!(status, Status::Code(400..)) && schema == bare_message();
        let schema = if is_message { message_body(&mut self.describer) } else { schema };
        let content = (schema.kind != Kind::Never).then_some((media_type, schema));
        add(responses, status, content, Evidence::Inferred, Some(reply.at));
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
