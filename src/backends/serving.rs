//! Recognises how an app is served: by a Node server, a platform's adapter, or a function of the
//! project.

use std::cell::Cell;

use better_any::tid;

use super::paths::flattened;
use super::routers::{Registry, Router, Service};
use crate::api::words::is_among;
use crate::typescript::{Call, Evaluator, Loc, Native, Value};

/// Each function of these takes requests to the app that it is given.
const SERVERS: &str = "http https http2 spdy serverless-http aws-serverless-express \
    @vendia/serverless-express @codegenie/serverless-express @hono/node-server \
    @hono/node-server/vercel hono/vercel hono/netlify hono/aws-lambda hono/lambda-edge \
    hono/cloudflare-pages hono/service-worker firebase-functions/https firebase-functions/v2/https";
/// These get an app, and add no login and no route of HTTP to it.
const ONLOOKERS: &str = "socket.io ws @hono/node-ws hono/dev express-list-endpoints \
    express-list-routes supertest @nestjs/platform-socket.io @nestjs/platform-ws";
const ONLOOKING_FUNCTIONS: &str = "setupExpressErrorHandler setupHonoErrorHandler openAPIRouteHandler \
    openAPISpecs generateSpecs";

pub fn export<'a>(
    ev: &Evaluator<'a>,
    registry: &'a Registry<'a>,
    specifier: &str,
    name: &'a str,
    at: Loc<'a>,
) -> Option<Value<'a>> {
    let package = specifier.trim_start_matches("node:");
    let is_client = package.starts_with("http")
        && !is_among("default createServer createSecureServer Server", name);
    let is_listed =
        is_among(ONLOOKERS, package) || (is_among(ONLOOKING_FUNCTIONS, name) && ev.is_starting());
    let unread = || {
        ev.gap(
            &format!("it comes from the package `{package}`, whose code is not read"),
            "Give the value a type.",
            at,
        )
    };
    match package {
        _ if is_among(SERVERS, package) && !is_client => {
            let is_module = package.starts_with("http") && name == "default";
            Some(ev.native(Server {
                registry,
                is_module,
                is_plain: is_among("http @hono/node-server", package),
            }))
        }
        _ if package.rsplit('/').next() == Some("express-ws") => Some(express_ws(ev, unread())),
        _ if is_listed => Some(onlooker(ev, unread())),
        // A server of its own leaves its pages to Next.js.
        "next" if name == "default" => Some(unread()),
        _ => None,
    }
}

fn onlooker<'a>(ev: &Evaluator<'a>, unread: Value<'a>) -> Value<'a> {
    let call = move |ev: &Evaluator<'a>, call: &Call<'a>| {
        if ev.is_starting() { unread } else { ev.call_unknown(unread, call) }
    };
    ev.function_with(call, move |ev, _| Some(onlooker(ev, unread)))
}

/// An onlooker whose result holds the app that it was given.
fn express_ws<'a>(ev: &Evaluator<'a>, unread: Value<'a>) -> Value<'a> {
    let call = move |ev: &Evaluator<'a>, call: &Call<'a>| {
        if !ev.is_starting() {
            return ev.call_unknown(unread, call);
        }
        let app = call.arg(0);
        ev.namespace(move |ev, name| Some(if name == "app" { app } else { onlooker(ev, unread) }))
    };
    ev.function_with(call, move |ev, _| Some(express_ws(ev, unread)))
}

/// A function that makes a server, or that server.
struct Server<'a> {
    registry: &'a Registry<'a>,
    /// It is all of Node's `http`.
    is_module: bool,
    /// It speaks HTTP without TLS.
    is_plain: bool,
}
tid!(Server<'a>);

impl<'a> Native<'a> for Server<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if !ev.is_starting() {
            return ev.call_unknown(Value::UNKNOWN, call);
        }
        call.args.iter().for_each(|it| serve(ev, self.registry, *it, call.at));
        if let Some(port) = ev.field(call.arg(0), "port").filter(|_| self.is_plain) {
            self.registry.note_port(ev, port);
        }
        ev.native(Server { is_module: false, ..*self })
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        (self.is_module && name.ends_with("Server"))
            .then(|| ev.native(Server { is_module: false, ..*self }))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if name == "listen" {
            if self.is_plain {
                self.registry.note_port(ev, call.arg(0));
            }
            self.registry.note_listen(call);
        }
        let takes_listener =
            is_among("on addListener", name) && ev.text(call.arg(0)) == Some("request");
        (takes_listener || is_among("createServer proxy serve", name)).then(|| self.call(ev, call))
    }
}

/// Takes a request to an app, a function or the options of a server.
pub fn serve<'a>(ev: &Evaluator<'a>, registry: &'a Registry<'a>, given: Value<'a>, at: Loc<'a>) {
    for case in flattened(ev, &[given]).into_iter().flat_map(|it| ev.cases(it)) {
        match ev.force(case) {
            Value::Native(native) if native.is_built_in_order() => {
                _ = native.member(ev, "fetch", at)
            }
            function @ Value::Function(_) => {
                let was_probing = registry.is_probing.replace(true);
                let request = ev.native(Probe::default());
                ev.run_call(function, &[request, Value::UNKNOWN, Value::UNKNOWN], at);
                registry.is_probing.set(was_probing);
            }
            Value::Object(_) => {
                let inner = ["fetch", "app"].into_iter().filter_map(|it| ev.field(case, it));
                inner.for_each(|it| _ = ev.deeper(|| serve(ev, registry, it, at)));
            }
            _ => {}
        }
    }
}

impl<'a> Router<'a> {
    /// Code hands it a request.
    pub fn receive(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if ev.context().is_some() {
            return ev.call_unknown(Value::UNKNOWN, call);
        }
        self.service.set(Service::Seen);
        match ev.downcast::<Probe>(call.arg(0)).and_then(|it| it.cut.get()) {
            Some(cut) => self.prefix.set(cut.trim_end_matches('/')),
            None if self.registry.is_probing.get() => self.registry.doubt(
                call.at,
                "the app gets another request than the one that came, so its paths may differ",
            ),
            None => {}
        }
        Value::UNKNOWN
    }
}

/// A request, its URL or its path, of which only matters what has been cut off the path's start.
#[derive(Clone)]
struct Probe<'a> {
    /// None where it has been changed in some other way.
    cut: Cell<Option<&'a str>>,
}
tid!(Probe<'a>);

impl Default for Probe<'_> {
    fn default() -> Self {
        Probe { cut: Some("").into() }
    }
}

/// The servers of other runtimes, and `URL` and `Request` while a function is shown a request.
pub fn global<'a>(ev: &Evaluator<'a>, registry: &'a Registry<'a>, name: &str) -> Option<Value<'a>> {
    if ev.is_starting() && matches!(name, "Bun" | "Deno") {
        return Some(ev.native(Server { registry, is_module: false, is_plain: true }));
    }
    (registry.is_probing.get() && matches!(name, "URL" | "Request")).then(|| {
        ev.function(|ev, call| {
            ev.downcast::<Probe>(call.arg(0)).map_or(Value::UNKNOWN, |it| ev.native(it.clone()))
        })
    })
}

impl<'a> Native<'a> for Probe<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        is_among("url href pathname", name).then(|| ev.native(self.clone()))
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        if is_among("url href pathname", name) {
            let given = ev.cases(value).into_iter().find_map(|it| it.downcast::<Probe>());
            self.cut.set(given.and_then(|it| it.cut.get()));
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let removed = match (name, ev.force(call.arg(0))) {
            ("toString" | "clone", _) => "".into(),
            ("replace", _) if !matches!(ev.text(call.arg(1)), Some("" | "/")) => return None,
            ("replace", Value::Str(text)) => text.into(),
            ("replace", Value::Regex(regex)) => regex.source.strip_prefix('^')?.replace(r"\/", "/"),
            _ => return None,
        };
        let is_plain = removed.chars().all(|it| it.is_alphanumeric() || "/-_".contains(it));
        let cut =
            self.cut.get().filter(|_| is_plain).map(|it| ev.alloc_str(&[it, &removed].concat()));
        Some(ev.native(Probe { cut: cut.into() }))
    }
}
