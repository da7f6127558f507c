//! Medusa v2: core, plugins and the project's own routes.

mod additions;
mod config;
mod container;
mod data;
mod errors;
mod exports;
mod flags;
mod installed;
mod layers;
mod middlewares;
mod release;
mod request;
mod router;
mod security;
mod store;
mod unset;
mod workflows;

use std::cell::Cell;
use std::sync::OnceLock;

use anyhow::Result;

use self::data::Entities;
use self::flags::Flags;
pub use self::installed::{Installed, is_medusas};
use self::release::Release;
pub use self::store::Layout;
use self::store::Store;
use crate::api::{Operation, Schema, Scheme};
use crate::http::{Backend, Declared, Exchange, Failure, Findings, Listing, Route};
use crate::libraries::sql::Tables;
use crate::project::Project;
use crate::typescript::{Closure, Describer, Evaluator, FrameworkTypes, Loc, Source, Value};

pub struct Medusa<'a> {
    project: &'a Project,
    installed: &'a Installed<'a>,
    layout: &'a OnceLock<Layout>,
    /// Core's own routes are wanted too.
    with_core: bool,
    release: Release<'a>,
    entities: Entities<'a>,
    flags: Flags<'a>,
    error_handler: Cell<Option<Value<'a>>>,
}

impl<'a> Medusa<'a> {
    pub fn new(
        project: &'a Project,
        installed: &'a Installed<'a>,
        layout: &'a OnceLock<Layout>,
        with_core: bool,
        default_fields: bool,
    ) -> Self {
        Medusa {
            project,
            installed,
            layout,
            with_core,
            release: Release::new(installed),
            entities: Entities::new(installed, default_fields),
            flags: Flags::default(),
            error_handler: Cell::default(),
        }
    }

    pub fn types(&'a self) -> &'a dyn FrameworkTypes<'a> {
        &self.entities
    }

    pub fn tables(&'a self) -> &'a dyn Tables<'a> {
        &self.entities
    }
}

impl<'a> Backend<'a> for Medusa<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        Ok(Box::new(Store::open(ev, self, findings)?))
    }

    fn schemes(&self) -> Vec<Scheme> {
        security::SCHEMES.map(Clone::clone).into()
    }

    fn error_replies(
        &self,
        describer: &mut Describer<'_, 'a>,
        failure: Failure<'a>,
    ) -> Vec<(u16, Schema)> {
        errors::replies(describer, failure)
    }

    fn passes_message_on(&self, status: u16) -> bool {
        status < 500 && status != 409
    }

    fn validation_error(&self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        Some(errors::error(ev, Value::Str("invalid_data"), Value::String))
    }

    fn statuses(&self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> Vec<u16> {
        errors::statuses(ev, error, at)
    }

    fn is_assumed(&self, ev: &Evaluator<'a>, error: Value<'a>) -> bool {
        errors::is_assumed(ev, error)
    }

    fn declared(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        ty: Value<'a>,
        at: Loc<'a>,
    ) -> Declared<'a> {
        request::declared(ev, exchange, ty, at)
    }

    fn request_member(
        &'a self,
        ev: &Evaluator<'a>,
        exchange: &'a Exchange<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        request::member(ev, self, exchange, name, at)
    }

    fn unset_member(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        name: &str,
        usual: Option<Value<'a>>,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        unset::member(ev, self, exchange, name, usual, at)
    }

    fn keeps_request_member(&self, name: &str) -> bool {
        matches!(name, "validatedBody" | "validatedQuery" | "allowed" | "errors")
    }

    fn may_guard(&self, middleware: &Closure<'a>) -> bool {
        let source = middleware.at().source;
        !is_medusas(source) || release::may_guard(source)
    }

    fn owns(&self, source: &Source) -> bool {
        is_medusas(source)
    }

    fn parses_brackets(&self) -> bool {
        true
    }

    fn review(
        &self,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
        operation: &mut Operation,
        findings: &Findings,
    ) {
        request::add_locale(&self.release, operation);
        request::check_validator(route, exchange, findings);
        security::check_login(operation, exchange, route.handler.at, findings);
    }
}
