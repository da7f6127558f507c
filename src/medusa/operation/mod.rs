//! Describes one route: what it takes, who may call it, and what it answers.

mod body;
mod errors;
mod mismatch;
mod parameters;
mod prose;
mod reads;
mod responses;
mod run;
mod security;
mod shapes;
mod writes;

use std::path::Path;

use super::findings::Findings;
use super::framework::Framework;
use super::packages::{Installed, TYPES};
use super::pattern::with_braces;
use super::router::Route;
use crate::api::{Api, Operation};
use crate::diagnostic::Code;
use crate::project::slashed;
use crate::typescript::{Describer, Evaluator, Loc, Role};

pub struct Reader<'e, 'a> {
    ev: &'e Evaluator<'a>,
    framework: &'a Framework<'a>,
    installed: &'a Installed<'a>,
    findings: &'e Findings,
    describer: Describer<'e, 'a>,
    error_bodies: errors::ErrorBodies,
    operations: Vec<Operation>,
}

impl<'e, 'a> Reader<'e, 'a> {
    pub fn new(
        ev: &'e Evaluator<'a>,
        framework: &'a Framework<'a>,
        installed: &'a Installed<'a>,
        findings: &'e Findings,
    ) -> Self {
        let mut describer = Describer::new(ev, TYPES);
        let error_bodies = errors::ErrorBodies::new(&mut describer.components);
        Reader {
            ev,
            framework,
            installed,
            findings,
            describer,
            error_bodies,
            operations: Vec::new(),
        }
    }

    pub fn read(&mut self, route: &Route<'_, 'a>) {
        let handler = &route.handler;
        let default_login = self.default_login(route);
        let needs_login = default_login.as_ref().is_some_and(|login| login.required);
        let Some((exchange, guards)) = self.run(route, needs_login) else { return };
        let security = security::of(route, default_login, &guards);
        let body = self.body(route, &exchange, &guards);
        let query = self.query(&exchange, &guards);
        let query = self.with_locale(route, query);
        let headers = self.headers(&exchange);
        let responses = self.responses(route, &exchange, &guards, &security);
        let file = Path::new(&handler.file.path);
        let prose::Prose { summary, description, deprecated, internal } =
            prose::of(self.ev, handler);
        let operation = Operation {
            method: handler.method,
            path: with_braces(route.pattern),
            origin: handler.file.layer.origin.clone(),
            source: slashed(file.strip_prefix(&handler.file.layer.root).unwrap_or(file)),
            place: handler.at().place(),
            summary,
            description,
            deprecated,
            internal,
            writes: exchange.writes,
            feature_flag: handler.feature_flag.map(String::from),
            security,
            query,
            headers,
            body,
            responses,
        };
        self.check_login(&operation, handler.at());
        self.operations.push(operation);
    }

    pub fn finish(mut self) -> Api {
        self.operations.sort_by(|a, b| (&a.path, a.method).cmp(&(&b.path, b.method)));
        Api { operations: self.operations, components: self.describer.components }
    }

    /// Describes what a type or a schema promises, and warns of the parts that stay open.
    fn promised<T>(
        &mut self,
        role: Role,
        at: Loc<'a>,
        work: impl FnOnce(&mut Describer<'e, 'a>) -> T,
    ) -> T {
        self.ev.refuel();
        let result = self.describer.root(role, at, work);
        for gap in self.describer.gaps.drain(..) {
            let message = format!("part of a schema stays open: {}", gap.cause);
            self.findings.warn(Code::Unresolved, gap.at.unwrap_or(at), message, gap.remedy);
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
        self.ev.refuel();
        let result = self.describer.root(role, at, work);
        self.describer.gaps.clear();
        result
    }
}
