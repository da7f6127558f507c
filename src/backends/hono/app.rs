//! `new Hono()`: records the routes and mounts that start-up code adds to it.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use super::definition::{self, DefaultHook};
use crate::api::Method;
use crate::backends::paths::{Path, UNKNOWN, flattened, joined, paths_in};
use crate::backends::routers::{Coverage, Options, Registry, Router, Service, Target};
use crate::http::Described;
use crate::http::matcher::Strictness;
use crate::http::pattern::{Grammar, Span, Token};
use crate::typescript::{Call, Evaluator, Loc, Native, Tracked, Value};

const STAR: Token = Token::Parameter("", Span::Anything, None);

struct App<'a> {
    router: &'a Router<'a>,
    base: Path<'a>,
    /// A call without a path has that of the call before.
    latest: Cell<Path<'a>>,
    default_hook: &'a DefaultHook<'a>,
}
tid!(App<'a>);

pub fn new<'a>(
    ev: &Evaluator<'a>,
    registry: &'a Registry<'a>,
    given: Value<'a>,
    at: Loc<'a>,
) -> Value<'a> {
    let minds_slash = ev.field(given, "strict").is_none_or(|it| ev.truth(it) != Some(false));
    if ev.field(given, "getPath").is_some() {
        registry.doubt(at, "`getPath` is not read, so the paths of this app may differ");
    }
    let options = Options {
        is_app: true,
        strictness: Strictness { minds_case: true, minds_slash },
        ..Options::default()
    };
    let default_hook =
        ev.alloc(DefaultHook { own: ev.field(given, "defaultHook"), outer: Cell::default() });
    ev.native(App {
        router: registry.router(ev, options, at),
        base: &[],
        latest: Cell::default(),
        default_hook,
    })
}

fn paths_of<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> Vec<Path<'a>> {
    paths_in(ev, given, Grammar::Hono).unwrap_or(vec![UNKNOWN])
}

impl<'a> App<'a> {
    fn below(&self, ev: &Evaluator<'a>, path: Path<'a>) -> Path<'a> {
        ev.alloc_slice(&joined(self.base, path, true))
    }

    /// `method` is None for `use`.
    fn add(
        &self,
        ev: &Evaluator<'a>,
        method: Option<Option<Method>>,
        args: &[Value<'a>],
        at: Loc<'a>,
    ) {
        // What is not known may be a path, where a route has more arguments.
        let is_unknown =
            || method.is_some() && args.len() > 1 && ev.force(args[0]).is(Value::UNKNOWN);
        let given = args
            .first()
            .and_then(|it| paths_in(ev, *it, Grammar::Hono))
            .or_else(|| is_unknown().then(|| vec![UNKNOWN]));
        let functions = ev.alloc_slice(&flattened(ev, &args[usize::from(given.is_some())..]));
        let usual = if method.is_some() { self.latest.get() } else { &[STAR] };
        for path in given.unwrap_or(vec![usual]) {
            self.latest.set(path);
            let (coverage, path) = match (method, path) {
                (Some(method), _) => (Coverage::Route(method), path),
                (None, [stem @ .., STAR]) if matches!(stem, [] | [.., Token::Text("/")]) => {
                    (Coverage::Below, stem)
                }
                (None, _) => (Coverage::Exactly, path),
            };
            self.router.add(ev, (coverage, self.below(ev, path)), Target::Functions(functions), at);
        }
    }

    fn on(&self, ev: &Evaluator<'a>, names: Value<'a>, args: &[Value<'a>], at: Loc<'a>) {
        for name in flattened(ev, &[names]).into_iter().flat_map(|it| ev.cases(it)) {
            match ev.text(name) {
                Some(name) if name.eq_ignore_ascii_case("all") => {
                    self.add(ev, Some(None), args, at)
                }
                Some(name) if let Some(method) = Method::parse(name) => {
                    self.add(ev, Some(Some(method)), args, at)
                }
                Some(name) => self.router.leave_out(name, at),
                None => self
                    .router
                    .registry
                    .doubt(at, "the method of this route is known only at run time"),
            }
        }
    }

    /// A route of `@hono/zod-openapi`, whose parameters stand in braces.
    fn described(&self, ev: &Evaluator<'a>, [route, handler, hook]: [Value<'a>; 3], at: Loc<'a>) {
        let part = |name| ev.member(route, name, at);
        let paths = ev
            .likely_texts(part("path"))
            .into_iter()
            .map(|it| it.replace("/{", "/:").replace('}', ""));
        let paths = ev.list_of(paths.map(|it| Value::Str(ev.alloc_str(&it))).collect_vec());
        let hook =
            if ev.force(hook).is_nullish() { self.default_hook.as_function(ev) } else { hook };
        let args = [paths, ev.native(Described(ev.deep_copy(route)))]
            .into_iter()
            .chain(ev.field(route, "middleware"));
        let args = args.chain(definition::validators(ev, route, hook, at)).chain([handler]);
        self.on(ev, part("method"), &args.collect_vec(), at);
    }

    fn mount(&self, ev: &Evaluator<'a>, call: &Call<'a>) {
        let given = flattened(ev, &[call.arg(1)]).into_iter().flat_map(|it| ev.cases(it));
        for (given, path) in given.cartesian_product(paths_of(ev, call.arg(0))) {
            let target = match ev.downcast::<App>(given) {
                Some(App { router, default_hook, .. }) => {
                    default_hook.outer.set(Some(self.default_hook));
                    Target::Router(router, router.layers.len(), router.on_error.get())
                }
                None => Target::Functions(ev.alloc_slice(&[ev.force(given).unknown_part()])),
            };
            self.router.add(ev, (Coverage::Below, self.below(ev, path)), target, call.at);
        }
    }
}

impl<'a> Native<'a> for App<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        if name == "fetch" {
            self.router.service.set(Service::Seen);
        }
        None
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "use" => self.add(ev, None, call.args, call.at),
            "on" => self.on(ev, call.arg(0), call.args.get(1..)?, call.at),
            "route" | "mount" => self.mount(ev, call),
            "openapi" => self.described(ev, [0, 1, 2].map(|it| call.arg(it)), call.at),
            "openapiRoutes" => {
                for it in ev.iterate(call.arg(0)) {
                    let part = |name| ev.member(it.value, name, call.at);
                    self.described(ev, ["route", "handler", "hook"].map(part), call.at);
                }
            }
            "doc" | "doc31" => {
                let handler = ev.function(|ev, call| {
                    ev.invoke(call.arg(0), "json", &Call::new(&[Value::UNKNOWN], call.at))
                });
                self.add(ev, Some(Some(Method::Get)), &[call.arg(0), handler], call.at);
            }
            "basePath" => {
                let router = Router { service: Cell::default(), ..self.router.clone() };
                let (router, base) = (
                    self.router.registry.keep(ev, router),
                    self.below(ev, paths_of(ev, call.arg(0))[0]),
                );
                return Some(ev.native(App { router, base, latest: Cell::default(), ..*self }));
            }
            "onError" => self.router.on_error.set(Some(call.arg(0))),
            "fire" => self.router.service.set(Service::Seen),
            "fetch" | "request" => return Some(self.router.receive(ev, call)),
            _ if name == "all" || name == "query" || Method::parse(name).is_some() => {
                self.on(ev, Value::Str(name), call.args, call.at)
            }
            _ => {}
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
