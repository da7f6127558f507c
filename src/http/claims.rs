//! What can be claimed of a route, by the record of what escaped while it ran.
//!
//! Not having seen a login or a status proves nothing. Each claim that something is absent needs a
//! [`Proof`], and only this file makes one.

use super::demands::Demands;
use super::{Exchange, Findings, Phase, Seen};
use crate::diagnostic::Code;
use crate::libraries::guard::{Guard, GuardKind, Part};
use crate::typescript::{Escape, Evaluator, GapKind, Loc, Reach};

/// No code that was not followed could have made the claim false.
pub struct Proof(());

#[derive(Clone, Copy)]
pub enum Doubt<'a> {
    Escape(&'a Escape<'a>, Phase),
    /// The route turns some callers away, and what it reads of them does not tell which.
    Refusal(&'static str),
    /// It does so by a member of the request that nothing in sight sets.
    Unset(&'a str, Loc<'a>),
    /// A condition that we cannot decide tells whether a request passes the login at this place.
    Condition(Loc<'a>),
}

pub type Claim<'a> = Result<Proof, Doubt<'a>>;

impl<'a> Exchange<'a> {
    fn unreached(&self, reach: Reach) -> Claim<'a> {
        let counts = |it: &Escape| {
            it.reach.intersects(reach)
                && (it.cause.gap().is_some() || !self.backend.owns(it.at.source))
        };
        let reaching = || self.escapes.iter().filter(|(it, _)| counts(it));
        // One that names its import comes first, as that has a remedy.
        let named =
            reaching().find(|(it, _)| it.cause.gap().is_some_and(|it| it.import().is_some()));
        named
            .or_else(|| reaching().next())
            .map_or(Ok(Proof(())), |(it, phase)| Err(Doubt::Escape(it, phase)))
    }

    /// The statuses that were seen are all. What gets a credential may throw a refusal.
    pub(super) fn has_no_other_status(&self) -> Claim<'a> {
        self.unreached(Reach::REPLY | Reach::CREDENTIALS)
    }

    /// No code out of sight has had the means to answer.
    pub(super) fn has_no_other_reply(&self) -> Claim<'a> {
        self.unreached(Reach::REPLY)
    }

    /// A handler that gets every method has told none apart out of sight.
    pub(super) fn has_no_other_method(&self) -> Claim<'a> {
        // One that looks at the method itself is taken to do so for all but what a package answers.
        let mut reach = Reach::LOCALS;
        reach.set(Reach::REPLY, self.has(Seen::METHOD_READ));
        let hidden = self
            .escapes
            .iter()
            .find(|(it, phase)| *phase == Phase::Handler && it.reach.contains(reach));
        hidden.map_or(Ok(Proof(())), |(it, phase)| Err(Doubt::Escape(it, phase)))
    }

    /// No code out of sight has checked the body or the query.
    pub(super) fn has_no_other_validator(&self) -> Claim<'a> {
        let is_open = |part| {
            self.validations(part).is_empty() && self.part(part).parsed_types().next().is_none()
        };
        let escaped = [Part::Body, Part::Query].into_iter().filter(|it| is_open(*it));
        let mut escapes = escaped.filter_map(|it| self.part(it).escape.get());
        let named = escapes.find(|it| it.cause.gap().is_some_and(|it| it.import().is_some()));
        named.map_or(Ok(Proof(())), |it| Err(Doubt::Escape(it, Phase::Handler)))
    }

    /// Code has read no member of a part but those that it was seen to read.
    pub(super) fn reads_nothing_else(&self, part: Part) -> Option<Proof> {
        let input = self.part(part);
        let proof = self.unreached(Reach::LOCALS | Reach::FIELDS | Reach::INPUT).ok();
        proof.filter(|_| input.whole_uses.get() <= 0 && input.escape.get().is_none())
    }

    /// A caller with no credential is let in. `is_optional` where the framework notes a login.
    pub(super) fn admits_strangers(
        &self,
        ev: &Evaluator<'a>,
        demands: &Demands<'a>,
        is_optional: bool,
    ) -> Claim<'a> {
        let is_required =
            |it: &Guard| matches!(it.kind, GuardKind::Login { is_required: true, .. });
        if let Some((guard, _)) =
            self.logins.iter().find(|(it, is_sure)| is_required(it) && !is_sure)
        {
            return Err(Doubt::Condition(guard.at));
        }
        let mut reach = Reach::CREDENTIALS;
        reach.set(Reach::AMBIENT, self.backend.hands_out_request());
        // What the route does with a credential that was sent does not concern a caller without.
        let stranger = demands.anonymous.unwrap_or(self);
        let reads_credential = stranger.proofs().any(|it| it.is_credential());
        reach.set(Reach::ABSENT, reads_credential);
        let proof = stranger.unreached(reach)?;

        let unset = self.reads_unknown.get().filter(|_| !is_optional);
        let answers = |wanted| stranger.answers(ev, |it| it == wanted);
        // With nothing else to go by, a 401 is for a wrong password or a wrong signature.
        let has_other_cause = is_optional
            || self.has(Seen::BODY_READ)
            || !self.validations(Part::Body).is_empty()
            || self.proofs().any(|it| it.is_needed.get());
        let is_handed_out = self.backend.hands_out_request();
        if let Some((name, at)) = unset.filter(|_| !is_handed_out && stranger.refuses_callers(ev)) {
            Err(Doubt::Unset(name, at))
        } else if answers(401)
            && (!has_other_cause || demands.anonymous.is_some() || demands.needs_secret)
        {
            Err(Doubt::Refusal("answer 401"))
        } else if answers(403) && demands.anonymous.is_some() && !is_optional {
            Err(Doubt::Refusal("answer 403"))
        } else if reads_credential && stranger.answers(ev, |it| matches!(it, 302 | 303 | 307)) {
            Err(Doubt::Refusal("send a caller elsewhere"))
        } else if demands.anonymous.is_some_and(|it| reads_credential && it.is_put_off(ev, self)) {
            Err(Doubt::Refusal("turn a caller away with a status of success"))
        } else if stranger.has(Seen::LATE_REFUSAL) {
            Err(Doubt::Refusal("refuse a caller after its handler has run"))
        } else if let Some((name, at)) =
            unset.filter(|_| (is_handed_out && reads_credential) || stranger.refuses_callers(ev))
        {
            // No middleware can leave it there, so the stranger may have passed by what is missing.
            Err(Doubt::Unset(name, at))
        } else {
            Ok(proof)
        }
    }
}

impl<'a> Doubt<'a> {
    /// For the document, so it names no place, and is the same whether or not a package is installed.
    pub fn reason(self) -> String {
        match self {
            Doubt::Refusal(answer) => {
                format!("The route may {answer}, but no login is seen to be needed.")
            }
            Doubt::Unset(name, _) => format!(
                "The route may refuse a caller by the request's `{name}`, which nothing in sight sets."
            ),
            Doubt::Condition(_) => "Which requests need a login is known only at run time.".into(),
            Doubt::Escape(escape, _) => match escape.cause.gap() {
                Some(gap) if let Some(name) = gap.import() => {
                    format!("The request may reach `{name}`, whose code is not followed.")
                }
                Some(gap) if matches!(gap.kind, GapKind::Limit) => {
                    "Part of the route's code passes the limit on steps.".into()
                }
                _ => "The request may reach code that is known only at run time.".into(),
            },
        }
    }

    /// Warns that `what` is not known.
    pub fn warn(self, what: &str, handler: Loc<'a>, findings: &Findings) {
        match self {
            Doubt::Escape(escape, Phase::Middleware) => findings.unknown(
                Code::UnknownMiddleware,
                "what a middleware does",
                escape.cause,
                escape.at,
            ),
            Doubt::Escape(escape, _) => {
                findings.unknown(Code::Unresolved, what, escape.cause, escape.at)
            }
            Doubt::Condition(at) => {
                let message = "which requests need this login is known only at run time";
                let remedy = "Choose its routes by matcher or by a fixed list, or set `security` in an overlay.";
                findings.warn(Code::UnknownMiddleware, at, message.into(), remedy);
            }
            Doubt::Unset(name, at) => {
                let message =
                    format!("{what} is not known: nothing in sight sets the request's `{name}`");
                let remedy =
                    "Register the middleware that sets it, or set `security` in an overlay.";
                findings.warn_once(Code::Unresolved, at, message, remedy);
            }
            Doubt::Refusal(answer) => {
                let message = format!("this route may {answer}, but no login is seen to be needed");
                let remedy = "If it needs one, set `security` in an overlay.";
                findings.warn(Code::Unresolved, handler, message, remedy);
            }
        }
    }
}
