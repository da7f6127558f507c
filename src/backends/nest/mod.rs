//! NestJS 10 to 12, on either adapter.
//!
//! Its decorators are stand-ins that note metadata. From that, `modules` finds what the root reaches,
//! `injector` builds the providers, and `routes` registers on an Express app the steps of `pipeline`.

mod application;
mod context;
mod endpoint;
mod injector;
mod middleware;
mod modules;
mod packages;
mod paths;
mod pipeline;
mod reply;
mod routes;

use std::cell::Cell;

use anyhow::Result;

use self::application::Application;
use self::pipeline::{Action, Filters};
use super::express::Express;
use super::server::{Conventions, Server};
use crate::api::words::is_among;
use crate::http::node::Request;
use crate::http::pattern::ANY_VALUE;
use crate::http::{Backend, Declared, Exchange, Findings, Handler, Listing};
use crate::libraries::status_codes;
use crate::stand_ins;
use crate::typescript::{Evaluator, Library, Loc, Prop, Space, Value, split_package};

const MODULE_TYPES: &str = "DynamicModule ModuleMetadata Provider";

pub struct Nest<'a> {
    express: &'a Express<'a>,
    /// The app that has registered controllers last.
    served: Cell<Option<&'a Application<'a>>>,
}

impl<'a> Nest<'a> {
    pub fn new(express: &'a Express<'a>) -> Self {
        Nest { express, served: Cell::default() }
    }

    /// What the stand-ins import from `oas-extract/nest`.
    fn primitive(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        Some(match name {
            "application" => {
                ev.function(move |ev, call| Application::create(ev, &self.served, call))
            }
            "provided" => ev.function(move |ev, call| {
                self.served.get().map_or(Value::UNKNOWN, |it| it.injector.anywhere(ev, call.arg(0)))
            }),
            "currentRequest" => ev.native(context::CurrentRequest::default()),
            "HttpStatus" => ev.namespace(status_codes::member),
            _ => return reply::primitive(ev, name),
        })
    }
}

/// An export of one of NestJS's stand-ins.
fn stand_in<'a>(ev: &Evaluator<'a>, specifier: &str, name: &'a str) -> Value<'a> {
    stand_ins::export(ev, specifier, name).unwrap_or(Value::UNKNOWN)
}

impl<'a> Library<'a> for Nest<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if specifier == "oas-extract/nest" {
            return self.primitive(ev, name);
        }
        // Such a type would replace a package's module, and with it the name of that package.
        if space == Space::Type && specifier.starts_with("@nestjs/") && is_among(MODULE_TYPES, name)
        {
            return Some(Value::Any);
        }
        // An editor often imports a name from the file that defines it, deep in its package.
        let (package, _) = split_package(specifier);
        let is_deep = package.starts_with("@nestjs/") && package != specifier;
        (is_deep && at.source.package.is_none()).then(|| ev.provided(package, name, space, at))?
    }

    fn needs_legacy_decorators(&self) -> bool {
        true
    }
}

impl<'a> Conventions<'a> for Nest<'a> {
    fn adapted(&self, _: &Evaluator<'a>, function: Value<'a>) -> Value<'a> {
        function
    }

    fn handler(&self, ev: &Evaluator<'a>, function: Value<'a>, at: Loc<'a>) -> Handler<'a> {
        match function.downcast::<Action>() {
            Some(Action(endpoint)) => Handler {
                value: function,
                signatures: Vec::new(),
                ..Handler::of(ev, endpoint.method, at)
            },
            None => Handler::of(ev, function, at),
        }
    }

    fn takes_errors(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        function.downcast::<Filters>().is_some() || self.express.takes_errors(ev, function)
    }

    fn takes_next(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        function.downcast::<Filters>().is_none() && self.express.takes_next(ev, function)
    }

    fn error_handler(&self, ev: &Evaluator<'a>, own: &'a [Value<'a>]) -> Value<'a> {
        self.express.error_handler(ev, own)
    }

    fn splits_catch_all(&self) -> bool {
        self.express.splits_catch_all()
    }
}

impl<'a> Backend<'a> for Nest<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        Ok(Box::new(Server { conventions: self, ..self.express.server(ev, findings) }.started()?))
    }

    fn parses_brackets(&self) -> bool {
        self.express.parses_brackets()
    }

    fn presets_status(&self) -> bool {
        true
    }

    fn text_type(&self) -> &'static str {
        if self.served.get().is_some_and(|it| it.is_on_fastify) {
            "text/plain"
        } else {
            "text/html"
        }
    }

    fn declared(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        ty: Value<'a>,
        at: Loc<'a>,
    ) -> Declared<'a> {
        self.express.declared(ev, exchange, ty, at)
    }

    fn request_member(
        &'a self,
        ev: &Evaluator<'a>,
        exchange: &'a Exchange<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if name == "route" {
            let path = ev.text(ev.member(ev.native(Request(exchange)), "originalUrl", at));
            let path = path.filter(|it| !it.contains(ANY_VALUE)).map_or(Value::String, Value::Str);
            return Some(ev.object(&[Prop::new("path", path)]));
        }
        self.express.request_member(ev, exchange, name, at)
    }
}
