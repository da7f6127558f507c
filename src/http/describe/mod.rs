//! Describes one route: what it takes, who may call it, and what it answers.

mod body;
mod certain;
mod declared;
mod errors;
mod mismatch;
mod parameters;
mod prose;
mod reads;
mod responses;
mod security;
mod shapes;

use rustc_hash::FxHashSet;

pub use self::errors::message_body;
use super::claims::Doubt;
use super::demands::{self, Demands};
use super::{Backend, Exchange, Findings, Route, Seen, faults, methods, run};
use crate::api::{Activity, Certain, Method, Operation, Origin, Security, template};
use crate::diagnostic::Code;
use crate::typescript::{Describer, Evaluator, Loc, Role};

pub struct Reader<'e, 'a> {
    ev: &'e Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    findings: &'e Findings,
    describer: Describer<'e, 'a>,
    /// The first route of a method and path answers, so a later one is not described.
    served: FxHashSet<(Method, String)>,
    /// Those of the route being read.
    demands: Demands<'a>,
}

impl<'e, 'a> Reader<'e, 'a> {
    pub fn new(
        ev: &'e Evaluator<'a>,
        backend: &'a dyn Backend<'a>,
        findings: &'e Findings,
    ) -> Self {
        Reader {
            ev,
            backend,
            findings,
            describer: Describer::new(ev),
            served: FxHashSet::default(),
            demands: Demands::default(),
        }
    }

    pub fn read(&mut self, route: &Route<'a>) {
        let name = format!("{} {}", route.method.name(), route.pattern);
        self.findings.set_operation(Some((name, route.handler.at.place())));
        self.describe(route);
        self.findings.set_operation(None);
    }

    /// The framework's logins with the route's own, or the doubt of whether it needs one.
    fn security(&self, enforced: Security, route: &Route<'a>, exchange: &Exchange<'a>) -> Security {
        let security = security::with_demands(enforced, &self.demands, exchange);
        if security.needs_login() {
            return security;
        }
        let claim = exchange.admits_strangers(self.ev, &self.demands, security.login.is_some());
        if let Err(doubt) = claim {
            doubt.warn("whether a login is needed", route.handler.at, self.findings);
        }
        security::with_claim(self.ev, security, exchange, &claim)
    }

    fn describe(&mut self, route: &Route<'a>) {
        let path = route.path();
        let key = (route.method, template::without_names(&path));
        if self.served.contains(&key) {
            return;
        }
        let exchange = run::run(self.ev, self.backend, route);
        if !methods::is_served(self.ev, self.backend, route, exchange) {
            return;
        }
        self.served.insert(key);
        self.demands = demands::find(self.ev, self.backend, route, exchange);
        let fatal = faults::fatal(self.ev, self.backend, route, exchange);
        fatal.into_iter().for_each(|(fault, _)| fault.warn(self.findings));
        self.ev.start_task();
        self.describer.audience = route.audience;
        self.describer.is_frameworks = route.origin == Origin::Core;
        let enforced = security::enforced(route, exchange);
        let security = self.security(enforced.clone(), route, exchange);
        // First, as describing a request looks at its parts as a whole.
        let certain = self.certain_of_request(exchange);
        let mut operation = Operation {
            method: route.method,
            path,
            origin: route.origin.clone(),
            source: route.source.clone(),
            place: route.handler.at.place(),
            summary: None,
            description: None,
            tags: Vec::new(),
            activity: Activity::default(),
            catch_all: route.catch_all.map(String::from),
            position: 0,
            deprecated: false,
            internal: false,
            writes: exchange.has(Seen::WRITE),
            feature_flag: route.feature_flag.map(String::from),
            fault: fatal.map(|(fault, _)| (fault.cause.into(), fault.at.place())),
            body: self.body(route, exchange),
            path_parameters: self.path_parameters(route, exchange),
            query: self.query(exchange),
            headers: self.headers(exchange, &security),
            responses: self.responses(route, fatal.map_or(exchange, |(_, real)| real), &enforced),
            security,
            certain: Certain { reply: self.reply_keys(exchange), ..certain },
        };
        // After the replies, whose values are known by then.
        operation.activity = exchange.activity(self.ev, route.handler.at, self.findings);
        prose::write(route, &mut operation);
        prose::keep_own(self.ev, route, &mut operation);
        self.backend.review(route, exchange, &mut operation, self.findings);
        if let Err(doubt) = exchange.has_no_other_validator() {
            doubt.warn("what the request must hold", route.handler.at, self.findings);
        }
        if let (true, Err(Doubt::Escape(escape, _))) =
            (route.takes_any_method, exchange.has_no_other_method())
        {
            let (findings, what) = (self.findings, "which methods a route takes");
            findings.below(route.pattern, || {
                findings.unknown(Code::UnknownRoute, what, escape.cause, escape.at)
            });
        }
        // The project's own code may have done anything with its data.
        let lost = exchange.escapes.iter().filter_map(|(it, _)| it.cause.gap());
        lost.filter(|it| it.import().is_some_and(|it| it.starts_with('.')))
            .for_each(|it| self.findings.note_missing(it));
        self.describer.keep(operation);
    }

    /// With the number of nodes in its schemas.
    pub fn finish(self) -> (crate::api::Fragment, usize) {
        self.describer.finish()
    }

    /// Describes what a type or a schema promises, and warns of the parts that stay open.
    fn promised<T>(
        &mut self,
        role: Role,
        at: Loc<'a>,
        work: impl FnOnce(&mut Describer<'e, 'a>) -> T,
    ) -> T {
        let result = self.describer.root(role, at, work);
        for gap in self.describer.gaps.drain(..) {
            self.findings.gap(Code::Unresolved, "part of a schema stays open", &gap, at);
        }
        result
    }

    /// Describes what only the code shows. Open parts are usual there, and get no warning.
    fn inferred<T>(
        &mut self,
        role: Role,
        at: Loc<'a>,
        work: impl FnOnce(&mut Describer<'e, 'a>) -> T,
    ) -> T {
        let result = self.describer.root(role, at, work);
        self.describer.gaps.drain(..).for_each(|gap| self.findings.note_missing(&gap));
        result
    }
}
