//! Hono.

mod app;
mod context;
mod definition;
mod exception;
mod validators;

use anyhow::Result;

use self::context::Context;
use super::routers::Registry;
use super::server::{Conventions, Server};
use super::serving;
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

    pub(super) fn server<'s>(
        &'a self,
        ev: &'s Evaluator<'a>,
        findings: &'s Findings,
    ) -> Server<'s, 'a> {
        Server { ev, project: self.project, registry: &self.registry, conventions: self, findings }
    }

    fn class(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.function(move |ev, call| app::new(ev, &self.registry, call.arg(0), call.at))
    }

    /// `createFactory()`, with its options.
    fn factory(&'a self, ev: &Evaluator<'a>, name: &str, options: Value<'a>) -> Option<Value<'a>> {
        Some(match name {
            "createFactory" | "Factory" => ev.function(move |ev, call| {
                let options = call.arg(0);
                ev.namespace(move |ev, it| self.factory(ev, it, options))
            }),
            "createMiddleware" => ev.function(|_, call| call.arg(0)),
            "createHandlers" => ev.function(|ev, call| ev.list_of(call.args.iter().copied())),
            "createApp" => ev.function(move |ev, call| {
                let given = call.args.first().copied().or(ev.field(options, "defaultAppOptions"));
                let app = app::new(ev, &self.registry, given.unwrap_or(Value::Undefined), call.at);
                ev.field(options, "initApp")
                    .into_iter()
                    .for_each(|it| _ = ev.apply(it, &[app], call.at));
                app
            }),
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
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        match (specifier, name) {
            _ if space != Space::Value => {
                (specifier.split('/').next() == Some("hono")).then_some(Value::Any)
            }
            ("hono" | "hono/tiny" | "hono/quick", "Hono")
            | ("@hono/zod-openapi", "OpenAPIHono") => Some(self.class(ev)),
            ("hono/factory", _) => self.factory(ev, name, Value::Undefined),
            ("@hono/zod-openapi", "createRoute" | "defineOpenAPIRoute" | "$") => {
                Some(ev.function(|_, call| call.arg(0)))
            }
            _ if let Some(it) = serving::export(ev, &self.registry, specifier, name, at) => {
                Some(it)
            }
            ("hono/http-exception", "HTTPException") => Some(exception::class(ev)),
            _ => validators::export(ev, specifier, name),
        }
    }

    fn global(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        serving::global(ev, &self.registry, name)
    }
}

impl<'a> Conventions<'a> for Hono<'a> {
    fn adapted(&self, ev: &Evaluator<'a>, function: Value<'a>) -> Value<'a> {
        ev.function(move |ev, call| {
            let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
            exchange.noting_late_refusal(ev, || {
                let returned =
                    ev.apply(function, &[ev.native(Context(exchange)), call.arg(2)], call.at);
                web::send(ev, exchange, returned, call.at);
            });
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

    fn star_covers_stem(&self) -> bool {
        true
    }
}

impl<'a> Backend<'a> for Hono<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        Ok(Box::new(self.server(ev, findings).started()?))
    }
}
