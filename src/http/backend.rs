//! What a framework has to say for itself.

use anyhow::Result;

use super::{Declared, Exchange, Findings, Route};
use crate::api::{Operation, Schema, Scheme};
use crate::diagnostic::Lack;
use crate::digest::Digest;
use crate::typescript::{Closure, Describer, Evaluator, Loc, Source, Value};

/// Why a request ends in a reply of the framework's own.
#[derive(Clone, Copy)]
pub enum Failure<'a> {
    Thrown(Value<'a>, Loc<'a>),
    /// A validator refuses it, or it lacks a key.
    Invalid,
    NoLogin,
}

/// What a run has read beside the project, and what it should have and could not.
#[derive(Default)]
pub struct Inputs {
    /// As the configuration names them.
    pub plugins: Vec<String>,
    pub lacks: Vec<Lack>,
}

/// A backend's routes in groups, such as those of a file. Every evaluator of a run finds the same
/// groups, and works out only those that it is asked for.
#[allow(unused_variables)]
pub trait Listing<'a> {
    fn count(&self) -> usize;

    fn routes(&self, group: usize) -> Vec<Route<'a>>;

    /// Whether the framework brings all routes of a group, so that they can be kept between runs.
    fn is_built_in(&self, group: usize) -> bool {
        false
    }

    /// What those depend on, beside what the evaluator reads.
    fn setting(&self) -> Digest {
        Digest::of(())
    }

    /// The files in the order of need, each with how many imports in a row are likely to be needed too.
    fn likely_files(&self) -> Vec<(String, usize)> {
        Vec::new()
    }

    /// Warns of what shows only once all routes are read.
    fn finish(&self, was_read: &dyn Fn(&str) -> bool) -> Result<Inputs> {
        Ok(Inputs::default())
    }
}

#[allow(unused_variables)]
pub trait Backend<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>>;

    /// The framework's ways to log in.
    fn schemes(&self) -> Vec<Scheme> {
        Vec::new()
    }

    /// The statuses that it answers with, each with its JSON body, where a route has no handler of errors.
    fn error_replies(
        &self,
        describer: &mut Describer<'_, 'a>,
        failure: Failure<'a>,
    ) -> Vec<(u16, Schema)> {
        Vec::new()
    }

    /// Whether a reply of this status has the message of the error that was thrown.
    fn passes_message_on(&self, status: u16) -> bool {
        false
    }

    /// What its validators throw.
    fn validation_error(&self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        None
    }

    /// The statuses with which it answers an error.
    fn statuses(&self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> Vec<u16> {
        Vec::new()
    }

    /// Whether an error is one that the framework's own services are taken to throw.
    fn is_assumed(&self, ev: &Evaluator<'a>, error: Value<'a>) -> bool {
        false
    }

    /// What a type of `req` or `res` says of the request and the reply.
    fn declared(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        ty: Value<'a>,
        at: Loc<'a>,
    ) -> Declared<'a> {
        Declared::default()
    }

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

    /// A handler reads a member of `req` that no middleware has set, and would get `usual`.
    fn unset_member(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        name: &str,
        usual: Option<Value<'a>>,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        usual
    }

    /// Whether handlers read this member of `req` where a middleware has set it.
    fn keeps_request_member(&self, name: &str) -> bool {
        false
    }

    /// False for one of the framework's own middlewares that is known to guard nothing.
    fn may_guard(&self, middleware: &Closure<'a>) -> bool {
        true
    }

    /// Whether a file is its own, and so known to call nothing that checks a caller by itself.
    fn owns(&self, source: &Source) -> bool {
        false
    }

    /// Whether any code can ask it for the running request, without being given that.
    fn hands_out_request(&self) -> bool {
        false
    }

    /// Whether `a[b]` and `a[]` in a query make an object and a list.
    fn parses_brackets(&self) -> bool {
        false
    }

    /// Whether a route's status is on `res` before its handler runs, so that code may pass it on.
    fn presets_status(&self) -> bool {
        false
    }

    /// Whether its validators refuse a request with no body, which others check as `{}`.
    fn refuses_missing_body(&self) -> bool {
        false
    }

    /// The media type of `res.send(text)`.
    fn text_type(&self) -> &'static str {
        "text/html"
    }

    /// That of `res.redirect(url)`.
    fn redirect_status(&self) -> f64 {
        302.0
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
