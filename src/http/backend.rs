//! What a framework has to say for itself.

use anyhow::Result;

use super::{Declared, Exchange, Findings, Route};
use crate::api::{Operation, Schema, Scheme};
use crate::diagnostic::Lack;
use crate::typescript::{Closure, Describer, Evaluator, Loc, Value};

/// Why a request ends in a reply of the framework's own.
#[derive(Clone, Copy)]
pub enum Failure<'a> {
    Thrown(Value<'a>, Loc<'a>),
    /// A validator refuses it, or it lacks a key.
    Invalid,
    NoLogin,
}

/// What a run has read beside the project, and what it should have and could not.
pub struct Inputs {
    /// As the configuration names them.
    pub plugins: Vec<String>,
    pub lacks: Vec<Lack>,
}

#[allow(unused_variables)]
pub trait Backend<'a> {
    /// Finds the routes, and hands them to `describe` while their files are still being parsed.
    fn read_routes(
        &'a self,
        ev: &Evaluator<'a>,
        findings: &Findings,
        describe: &mut dyn FnMut(Vec<Route<'a>>),
    ) -> Result<Inputs>;

    /// The framework's ways to log in.
    fn schemes(&self) -> Vec<Scheme>;

    /// The statuses that it answers with, each with its JSON body.
    fn error_replies(
        &self,
        describer: &mut Describer<'_, 'a>,
        failure: Failure<'a>,
    ) -> Vec<(u16, Schema)>;

    /// Whether a reply of this status has the message of the error that was thrown.
    fn passes_message_on(&self, status: u16) -> bool;

    /// What its validators throw.
    fn validation_error(&self, ev: &Evaluator<'a>) -> Value<'a>;

    /// Whether it answers an error with 401 or 403.
    fn is_refusal(&self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> bool;

    /// Whether an error is one that the framework's own services are taken to throw.
    fn is_assumed(&self, ev: &Evaluator<'a>, error: Value<'a>) -> bool;

    /// What a type of `req` or `res` says of the request and the reply.
    fn declared(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        ty: Value<'a>,
        at: Loc<'a>,
    ) -> Declared<'a>;

    /// A member of `req` that the framework adds.
    fn request_member(
        &'a self,
        ev: &Evaluator<'a>,
        exchange: &'a Exchange<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        None
    }

    /// Whether handlers read this member of `req` where a middleware has set it.
    fn keeps_request_member(&self, name: &str) -> bool {
        false
    }

    /// False for one of the framework's own middlewares that is known to guard nothing.
    fn may_guard(&self, middleware: &Closure<'a>) -> bool {
        true
    }

    /// Adds what the framework does around a route, and warns of its misuse.
    fn review(
        &self,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
        operation: &mut Operation,
        findings: &Findings,
    ) {
    }
}
