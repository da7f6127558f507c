//! Hono.

mod app;
mod context;
mod exception;
mod middlewares;

use anyhow::Result;

use self::context::Context;
use super::routers::Registry;
use super::server::{Conventions, Server};
use crate::http::{Backend, Exchange, Findings, Listing, web};
use crate::project::Project;
use crate::typescript::{Evaluator, Library, Loc, Space, Value};

pub struct Hono<'a> {
    project: &'a Project,
    registry: Registry<'a>,
}

impl<'a> Hono<'a> {
    pub fn new(project: &'a Project) -> Self {
        Hono { project, registry: Registry::default() }
    }

    fn class(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.function(move |ev, call| app::new(ev, &self.registry, call.at))
    }

    /// `createFactory()`, whose functions only give types.
    fn factory(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        Some(match name {
            "createFactory" => {
                ev.function(move |ev, _| ev.namespace(move |ev, it| self.factory(ev, it)))
            }
            "createMiddleware" => ev.function(|_, call| call.arg(0)),
            "createHandlers" => ev.function(|ev, call| ev.list_of(call.args.iter().copied())),
            "createApp" => self.class(ev),
            _ => return None,
        })
    }
}

impl<'a> Library<'a> for Hono<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        match (specifier, name) {
            _ if space != Space::Value => {
                (specifier.split('/').next() == Some("hono")).then_some(Value::Any)
            }
            ("hono" | "hono/tiny" | "hono/quick", "Hono")
            | ("@hono/zod-openapi", "OpenAPIHono") => Some(self.class(ev)),
            ("hono/factory", _) => self.factory(ev, name),
            ("hono/http-exception", "HTTPException") => Some(exception::class(ev)),
            _ => middlewares::export(ev, specifier, name),
        }
    }
}

impl<'a> Conventions<'a> for Hono<'a> {
    fn adapted(&self, ev: &Evaluator<'a>, function: Value<'a>) -> Value<'a> {
        if ev.force(function).is_open() {
            return function;
        }
        ev.function(move |ev, call| {
            let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
            let returned =
                ev.apply(function, &[ev.native(Context(exchange)), call.arg(2)], call.at);
            web::send(ev, exchange, returned, call.at);
            Value::Undefined
        })
    }

    fn takes_next(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        !matches!(ev.force(function), Value::Function(it) if it.arity() < 2)
    }

    fn error_handler(&self, ev: &Evaluator<'a>, own: &'a [Value<'a>]) -> Value<'a> {
        ev.function(move |ev, call| {
            let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
            let returned = match own.first() {
                Some(nearest) => {
                    ev.apply(*nearest, &[call.arg(0), ev.native(Context(exchange))], call.at)
                }
                None => exception::usual_reply(ev, call.arg(0), call.at),
            };
            web::send(ev, exchange, returned, call.at);
            Value::Undefined
        })
    }

    fn splits_catch_all(&self) -> bool {
        false
    }
}

impl<'a> Backend<'a> for Hono<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        let Hono { project, registry } = self;
        Ok(Box::new(Server { ev, project, registry, conventions: self, findings }.started()?))
    }
}
