//! Express 4 and 5.

mod prefix;
mod router;

use std::cell::Cell;

use anyhow::Result;

pub(super) use self::router::router_of;
use super::routers::Registry;
use super::server::{Conventions, Server};
use super::serving;
use crate::api::SESSION_COOKIE;
use crate::http::pattern::Grammar;
use crate::http::{Backend, Declared, Exchange, Findings, Listing};
use crate::libraries::harmless;
use crate::project::{Framework, OVER_EXPRESS, Project};
use crate::typescript::{Call, Evaluator, Library, Loc, Native, Prop, Space, Value};

pub struct Express<'a> {
    project: &'a Project,
    registry: Registry<'a>,

    /// What the setting `query parser` says.
    parses_brackets: Cell<Option<bool>>,
}

impl<'a> Express<'a> {
    pub fn new(project: &'a Project) -> Self {
        Express { project, registry: Registry::default(), parses_brackets: Cell::default() }
    }

    fn is_version_5(&self) -> bool {
        let (package, first) = match self.project.framework {
            Framework::Nest => ("@nestjs/core", 11),
            _ => ("express", 5),
        };
        let is_brought_along = || OVER_EXPRESS.iter().any(|it| self.project.major_of(it).is_some());
        self.project.major_of(package).map_or_else(|| !is_brought_along(), |it| it >= first)
    }

    pub(super) fn server<'s>(
        &'a self,
        ev: &'s Evaluator<'a>,
        findings: &'s Findings,
    ) -> Server<'s, 'a> {
        Server { ev, project: self.project, registry: &self.registry, conventions: self, findings }
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let is_app = name == "default";
        let make = move |ev: &Evaluator<'a>, call: &Call<'a>| {
            let grammar = if self.is_version_5() { Grammar::Express5 } else { Grammar::Express4 };
            router::new(ev, (&self.registry, grammar, &self.parses_brackets), is_app, call)
        };
        match name {
            "default" => Some(ev.function_with(make, move |ev, name| self.member(ev, name, at))),
            "Router" => Some(ev.function(make)),
            "json" | "urlencoded" | "raw" | "text" => {
                ev.provided("body-parser", name, Space::Value, at)
            }
            "static" => Some(harmless::factory(ev)),
            _ => None,
        }
    }
}

impl<'a> Library<'a> for Express<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        match (specifier, space) {
            (_, Space::Value)
                if let Some(it) = serving::export(ev, &self.registry, specifier, name, at) =>
            {
                Some(it)
            }
            ("express", Space::Value) => self.member(ev, name, at),
            ("express-promise-router", Space::Value) => self.member(ev, "Router", at),

            ("express", _) if matches!(name, "Request" | "RequestHandler") => {
                Some(ev.native(RequestType))
            }
            ("express", _) if name == "Response" => {
                Some(ev.generic_type(|ev, [reply, _]| ev.object(&[Prop::new("reply", reply)])))
            }
            ("express", _) => Some(Value::Any),

            _ => None,
        }
    }
}

/// `Request<Params, Reply, Body, Query>`, and `RequestHandler` with the same arguments.
struct RequestType;
better_any::tid!(RequestType);

impl<'a> Native<'a> for RequestType {
    fn instantiate(&'a self, ev: &Evaluator<'a>, args: &[Value<'a>], _: Loc<'a>) -> Value<'a> {
        let part = |name, at: usize| Prop::new(name, args.get(at).copied().unwrap_or(Value::Any));
        ev.object(&[part("reply", 1), part("body", 2), part("query", 3)])
    }
}

fn arity<'a>(ev: &Evaluator<'a>, function: Value<'a>) -> Option<usize> {
    if let Value::Function(it) = ev.force(function) { Some(it.arity()) } else { None }
}

impl<'a> Conventions<'a> for Express<'a> {
    fn adapted(&self, _: &Evaluator<'a>, function: Value<'a>) -> Value<'a> {
        function
    }

    fn takes_errors(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        arity(ev, function) == Some(4)
    }

    fn takes_next(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        arity(ev, function).is_none_or(|it| it > 2)
    }

    fn skips_route(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        let Value::Function(own) = ev.force(function) else { return false };
        let skips = ev.alloc(Cell::new(false));
        let next = ev.function(move |ev, call| {
            skips.update(|it| it || matches!(ev.text(call.arg(0)), Some("route" | "router")));
            Value::Undefined
        });
        if own.arity() == 3 {
            ev.shared(|| {
                ev.on_data(|| ev.apply(function, &[Value::UNKNOWN, Value::UNKNOWN, next], own.at()))
            });
        }
        skips.get()
    }

    fn error_handler(&self, ev: &Evaluator<'a>, own: &'a [Value<'a>]) -> Value<'a> {
        ev.function(move |ev, call| hand_on(ev, own, call.arg(0), *call))
    }

    fn splits_catch_all(&self) -> bool {
        self.is_version_5()
    }
}

/// Each handler's `next` leads to the one after it, and the last to Express's own page.
fn hand_on<'a>(
    ev: &Evaluator<'a>,
    handlers: &'a [Value<'a>],
    error: Value<'a>,
    first: Call<'a>,
) -> Value<'a> {
    let Some((handler, rest)) = handlers.split_first() else {
        return ev.apply(first.arg(3), &[error], first.at);
    };
    let next = ev.function(move |ev, call| hand_on(ev, rest, call.arg(0), first));
    ev.apply(*handler, &[error, first.arg(1), first.arg(2), next], first.at)
}

impl<'a> Backend<'a> for Express<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        Ok(Box::new(self.server(ev, findings).started()?))
    }

    fn parses_brackets(&self) -> bool {
        self.parses_brackets.get().unwrap_or(!self.is_version_5())
    }

    fn declared(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        ty: Value<'a>,
        at: Loc<'a>,
    ) -> Declared<'a> {
        let part = |name| {
            Some((ev.field(ty, name).filter(|it| exchange.says_something_of_request(ev, *it))?, at))
        };
        let reply = ev.field(ty, "reply").filter(|it| exchange.says_something_of_reply(ev, *it));
        Declared { body: part("body"), query: part("query"), reply: reply.map(|it| (it, at)) }
    }

    fn request_member(
        &'a self,
        ev: &Evaluator<'a>,
        exchange: &'a Exchange<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if name == "files" && self.project.depends_on("express-fileupload") {
            return Some(exchange.files_by_any_name(ev, at));
        }
        // What the session's package keeps for the caller. A new session has only its methods.
        let cookies = [("express-session", SESSION_COOKIE), ("cookie-session", "session")];
        let (_, cookie) =
            cookies.into_iter().find(|it| name == "session" && self.project.depends_on(it.0))?;
        Some(ev.namespace(move |ev, name| {
            let is_own = matches!(
                name,
                "id" | "cookie" | "destroy" | "regenerate" | "reload" | "save" | "touch"
            );
            let is_new = !is_own && exchange.cookie(ev, cookie, at).is(Value::Undefined);
            Some(if is_new { Value::Undefined } else { Value::UNKNOWN })
        }))
    }
}
