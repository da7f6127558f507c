//! What `NestFactory.create` gives: it keeps an app's settings until that registers its routes.

use std::cell::Cell;

use better_any::tid;

use super::injector::Injector;
use super::paths::Addressing;
use super::reply;
use super::routes::{self, Enhancers, Setup};
use crate::api::words::is_among;
use crate::backends::express;
use crate::backends::routers::{Router, Service};
use crate::http::pattern::Grammar;
use crate::typescript::{Call, Evaluator, Native, Slot, Tracked, Value};

/// These change nothing that a document says.
const SILENT: &str = "close connectMicroservice enableCors enableShutdownHooks engine flushLogs getUrl \
    setBaseViewsDir setLocal setViewEngine startAllMicroservices useLogger useStaticAssets useWebSocketAdapter";
const ENHANCERS: [&str; 4] =
    ["useGlobalGuards", "useGlobalInterceptors", "useGlobalPipes", "useGlobalFilters"];

pub struct Application<'a> {
    pub injector: &'a Injector<'a>,
    served: &'a Cell<Option<&'a Application<'a>>>,
    adapter: Value<'a>,
    pub is_on_fastify: bool,
    /// The Express app that holds its routes, whatever the adapter.
    express: Value<'a>,
    router: &'a Router<'a>,
    grammar: Grammar,
    /// The lists that each of `ENHANCERS` adds to.
    enhancers: [Value<'a>; 4],
    prefix: &'a Slot<'a>,
    prefix_options: &'a Slot<'a>,
    versioning: &'a Slot<'a>,
    has_started: &'a Slot<'a>,
}
tid!(Application<'a>);

impl<'a> Application<'a> {
    /// The call has the root module, NestJS's own module and the adapter.
    pub fn create(
        ev: &Evaluator<'a>,
        served: &'a Cell<Option<&'a Application<'a>>>,
        call: &Call<'a>,
    ) -> Value<'a> {
        let adapter = call.arg(2);
        let express = ev.member(adapter, "routes", call.at);
        let Some((router, grammar)) = express::router_of(ev, express) else {
            return Value::UNKNOWN;
        };
        let unset = || ev.path_slot(Value::Undefined);
        ev.native(Application {
            injector: Injector::new(ev, &[call.arg(0), call.arg(1)], call.at),
            served,
            adapter,
            is_on_fastify: reply::is_fastify(ev, adapter, call.at),
            express,
            router,
            grammar,
            enhancers: ENHANCERS.map(|_| ev.cell(ev.list(&[]))),
            prefix: unset(),
            prefix_options: unset(),
            versioning: unset(),
            has_started: ev.path_slot(Value::Bool(false)),
        })
    }

    fn start(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) {
        if self.has_started.get().is(Value::Bool(true)) {
            return;
        }
        ev.write(self.has_started, Value::Bool(true));
        // A script may start a further app only for its providers.
        if self.injector.modules.all.iter().any(|it| !it.controllers.is_empty()) {
            self.served.set(Some(self));
        }
        self.router.service.set(Service::Seen);
        let [guards, interceptors, pipes, filters] = self.enhancers;
        let all = |token, own| [&self.injector.all_under(ev, token)[..], ev.iterate(own)].concat();
        let [prefix, options, versioning] =
            [self.prefix, self.prefix_options, self.versioning].map(|it| ev.non_nullish(it.get()));
        let setup = Setup {
            injector: self.injector,
            router: self.router,
            adapter: self.adapter,
            grammar: self.grammar,
            addressing: Addressing::new(ev, prefix, options, versioning, call.at),
            global: Enhancers {
                guards: all("APP_GUARD", guards),
                interceptors: all("APP_INTERCEPTOR", interceptors),
                pipes: all("APP_PIPE", pipes),
                filters: all("APP_FILTER", filters),
            },
            at: call.at,
        };
        routes::register(ev, &setup);
    }
}

impl<'a> Native<'a> for Application<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "get" | "resolve" | "select" => return self.injector.invoke(ev, name, call),
            "getHttpAdapter" => return Some(self.adapter),
            "getHttpServer" => return Some(Value::UNKNOWN),
            "setGlobalPrefix" => {
                ev.write(self.prefix, call.arg(0));
                ev.write(self.prefix_options, call.arg(1));
            }
            "enableVersioning" => ev.write(
                self.versioning,
                call.args.first().copied().unwrap_or_else(|| ev.object(&[])),
            ),
            "init" => self.start(ev, call),
            "listen" => {
                self.start(ev, call);
                return Some(ev.invoke(self.express, name, call));
            }
            "use" | "set" | "enable" | "disable" => _ = ev.invoke(self.express, name, call),
            "register" | "useBodyParser" => _ = ev.invoke(self.adapter, name, call),
            _ if is_among(SILENT, name) => {}
            _ => {
                _ = ev.invoke(
                    self.enhancers[ENHANCERS.iter().position(|it| *it == name)?],
                    "push",
                    call,
                )
            }
        }
        Some(Value::Native(self))
    }

    fn is_built_in_order(&self) -> bool {
        true
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.router)
    }
}
