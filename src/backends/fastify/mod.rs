//! Fastify 4 and 5. Its plugins, and what it makes of schemas, are stand-ins.

mod app;
mod endpoint;
mod errors;
mod hooks;
mod scope;
mod serializer;

use std::path::Path;

use anyhow::Result;
use oxc_resolver::PathUtil;

use self::app::{App, Queue};
use self::endpoint::Endpoint;
use super::routers::{Entry, Registry};
use super::server::{Conventions, Server};
use super::serving;
use crate::api::words::is_among;
use crate::http::{Backend, Declared, Exchange, Findings, Listing, Route, node, web};
use crate::libraries::guard::Part;
use crate::project::Project;
use crate::stand_ins::fastify_reply::Reply;
use crate::typescript::{Call, Evaluator, Library, Loc, Module, Prop, Space, Value};

/// Plugins that neither ask for a login nor change what a route takes or sends.
const HARMLESS: &str = "@fastify/accepts @fastify/caching @fastify/compress @fastify/cors \
    @fastify/csrf-protection @fastify/env @fastify/etag @fastify/formbody @fastify/helmet \
    @fastify/mongodb @fastify/mysql @fastify/postgres @fastify/redis @fastify/request-context \
    @fastify/routes @fastify/schedule @fastify/static @fastify/swagger @fastify/swagger-ui \
    @fastify/url-data @fastify/websocket @scalar/fastify-api-reference fastify-favicon \
    fastify-ip fastify-print-routes fastify-raw-body";

pub struct Fastify<'a> {
    project: &'a Project,
    registry: Registry<'a>,
    queue: Queue<'a>,
}

impl<'a> Fastify<'a> {
    pub fn new(project: &'a Project) -> Self {
        Fastify { project, registry: Registry::default(), queue: Queue::default() }
    }

    fn app(&'a self, ev: &Evaluator<'a>, options: Value<'a>, at: Loc<'a>) -> App<'a> {
        App::new(ev, (&self.registry, &self.queue), options, at)
    }

    fn maker(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.function_with(
            move |ev, call| ev.native(self.app(ev, call.arg(0), call.at)),
            move |ev, name| is_among("default fastify", name).then(|| self.maker(ev)),
        )
    }
}

impl<'a> Library<'a> for Fastify<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_plugin = name == "default" || name.to_lowercase().starts_with("fastify");
        match (specifier, space) {
            ("fastify", Space::Value) => is_among("default fastify", name).then(|| self.maker(ev)),
            ("fastify", _) if is_among("FastifyRequest RouteHandler", name) => {
                Some(ev.generic_type(|ev, [parts, _]| declaring(ev, parts)))
            }
            ("fastify", _) => Some(Value::Any),
            (_, Space::Value) if is_plugin && is_among(HARMLESS, specifier) => {
                Some(ev.function(|_, _| Value::Undefined))
            }
            (_, Space::Value) => serving::export(ev, &self.registry, specifier, name, at),
            _ => None,
        }
    }

    fn global(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        match name {
            "Response" => Some(web::response_class(ev, 302.0)),
            "URL" if ev.is_starting() && !ev.in_handler() => Some(ev.function(url)),
            _ => None,
        }
    }
}

/// `new URL("routes", import.meta.url)` names a folder to load. A file's URL is taken for its path.
fn url<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let file = ev.text(call.arg(1)).map(Path::new).filter(|it| it.is_absolute());
    match (file.and_then(Path::parent), ev.text(call.arg(0))) {
        (Some(folder), Some(own)) => {
            Value::Str(ev.alloc_str(&folder.join(own).normalize().to_string_lossy()))
        }
        _ => ev.call(Value::Global("URL"), call),
    }
}

/// A type that holds a route's `{ Body, Querystring, Reply }`.
fn declaring<'a>(ev: &Evaluator<'a>, parts: Value<'a>) -> Value<'a> {
    ev.object(&[Prop::new("~parts", parts)])
}

impl<'a> Conventions<'a> for &'a Fastify<'a> {
    fn adapted(&self, ev: &Evaluator<'a>, function: Value<'a>) -> Value<'a> {
        if function.downcast::<Endpoint>().is_some() {
            return function;
        }
        ev.function(move |ev, call| {
            let Some(reply) = Reply::of(call.arg(0), call.arg(1)) else { return Value::UNKNOWN };
            let Some(endpoint) = Endpoint::of(reply.exchange()) else { return Value::UNKNOWN };
            if let Some(parts) = endpoint.types {
                reply.exchange().declare(ev, declaring(ev, parts), endpoint.at);
            }
            let args = ev.alloc_slice(&[reply.request, ev.native(reply)]);
            reply.answer_by(
                ev,
                function,
                &Call::new(args, call.at).on(Value::Native(endpoint.app)),
            );
            Value::Undefined
        })
    }

    fn takes_next(&self, _: &Evaluator<'a>, _: Value<'a>) -> bool {
        true
    }

    /// A request that misses a route's constraints goes to another of its path.
    fn skips_route(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool {
        function.downcast::<Endpoint>().is_some_and(|it| it.option(ev, "constraints").is_some())
    }

    /// Each endpoint has its own.
    fn error_handler(&self, _: &Evaluator<'a>, _: &'a [Value<'a>]) -> Value<'a> {
        Value::Undefined
    }

    fn splits_catch_all(&self) -> bool {
        false
    }

    fn goes_by_order(&self) -> bool {
        false
    }

    fn complete(
        &self,
        ev: &Evaluator<'a>,
        own: &Entry<'a>,
        all: &[&Entry<'a>],
        route: &mut Route<'a>,
    ) {
        let endpoint = own.functions.first().and_then(|it| it.downcast::<Endpoint>());
        endpoint.into_iter().for_each(|it| it.complete(ev, (own, all), route));
    }

    /// `fastify start` makes the instance, and registers what the entry exports.
    fn finish_file(&self, ev: &Evaluator<'a>, entry: &'a Module<'a>) {
        self.queue.run(ev);
        if self.project.depends_on("fastify-cli")
            && self.registry.tops().is_empty()
            && let Some(plugin) = ev.export(entry, "default").map(|it| ev.force(it))
            && matches!(plugin, Value::Function(it) if it.arity() > 0)
        {
            let at = entry.source.start();
            let app = self.app(ev, ev.export(entry, "options").unwrap_or(Value::Undefined), at);
            app.register(ev, plugin, Value::Undefined, at);
            app.serve(ev);
        }
    }
}

impl<'a> Backend<'a> for Fastify<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        let (project, registry, conventions) = (self.project, &self.registry, ev.alloc(self));
        Ok(Box::new(Server { ev, project, registry, conventions, findings }.started()?))
    }

    fn validation_error(&self, _: &Evaluator<'a>) -> Option<Value<'a>> {
        Some(Value::Global(errors::INVALID))
    }

    /// A schema says what is so, where a type only says what is meant.
    fn declared(
        &self,
        ev: &Evaluator<'a>,
        exchange: &Exchange<'a>,
        ty: Value<'a>,
        at: Loc<'a>,
    ) -> Declared<'a> {
        let Some(parts) = ev.field(ty, "~parts") else { return Declared::default() };
        let part = |name, part| {
            let ty = ev.field(parts, name).filter(|_| exchange.validations(part).is_empty())?;
            exchange.says_something_of_request(ev, ty).then_some((ty, at))
        };
        let schema = Endpoint::of(exchange).and_then(|it| it.option(ev, "schema"));
        let has_schema = schema.is_some_and(|it| ev.field(it, "response").is_some());
        let is_by_status = |ty| matches!(ev.plain(ty), Value::Object(it) if it.props.iter().any(|it| it.name.starts_with(char::is_numeric)));
        let reply = ev.field(parts, "Reply").filter(|it| {
            !has_schema && !is_by_status(*it) && exchange.says_something_of_reply(ev, *it)
        });
        Declared {
            body: part("Body", Part::Body),
            query: part("Querystring", Part::Query),
            reply: reply.map(|it| (it, at)),
        }
    }

    fn request_member(
        &'a self,
        ev: &Evaluator<'a>,
        exchange: &'a Exchange<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        Endpoint::of(exchange)?.request_member(ev, ev.native(node::Request(exchange)), name, at)
    }

    fn refuses_missing_body(&self) -> bool {
        true
    }

    fn text_type(&self) -> &'static str {
        "text/plain"
    }
}
