//! `new Hono()`, as the start calls it.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use crate::api::Method;
use crate::backends::routers::{Coverage, Registry, Router, Target, joined};
use crate::backends::server::{flattened, paths_in};
use crate::typescript::{Call, Evaluator, Loc, Native, Tracked, Value};

/// `basePath` gives another of these for the same router.
struct App<'a> {
    registry: &'a Registry<'a>,
    router: &'a Router<'a>,
    base: Option<&'a str>,
    /// A call without a path has that of the call before.
    latest: Cell<Option<&'a str>>,
}
tid!(App<'a>);

pub fn new<'a>(ev: &Evaluator<'a>, registry: &'a Registry<'a>, at: Loc<'a>) -> Value<'a> {
    ev.native(App {
        registry,
        router: registry.router(ev, at),
        base: Some("/"),
        latest: Some("/").into(),
    })
}

impl<'a> App<'a> {
    fn below(&self, ev: &Evaluator<'a>, path: Option<&str>) -> Option<&'a str> {
        Some(ev.alloc_str(&joined(self.base?, path?)))
    }

    /// `method` is None for `use`.
    fn add(
        &self,
        ev: &Evaluator<'a>,
        method: Option<Option<Method>>,
        args: &[Value<'a>],
        at: Loc<'a>,
    ) {
        let given = args.first().and_then(|it| paths_in(ev, *it));
        let functions = ev.alloc_slice(&flattened(ev, &args[usize::from(given.is_some())..]));
        let usual = if method.is_some() { self.latest.get() } else { Some("*") };
        for path in given.unwrap_or(vec![usual]) {
            self.latest.set(path);
            let stem = path.and_then(|it| it.strip_suffix('*'));
            let (coverage, path) = match (method, stem) {
                (Some(method), _) => (Coverage::Route(method), path),
                (None, Some(stem)) => (Coverage::Below, Some(stem)),
                (None, None) => {
                    (if path.is_some() { Coverage::Exactly } else { Coverage::Below }, path)
                }
            };
            self.registry.add(
                ev,
                self.router,
                (coverage, self.below(ev, path)),
                Target::Functions(functions),
                at,
            );
        }
    }

    fn mount(&self, ev: &Evaluator<'a>, call: &Call<'a>) {
        let place = (Coverage::Below, self.below(ev, ev.text(call.arg(0))));
        for given in flattened(ev, &[call.arg(1)]).into_iter().flat_map(|it| ev.cases(it)) {
            let target = match ev.downcast::<App>(given) {
                Some(inner) => Target::Router(inner.router, inner.router.layers.len()),
                None => Target::Functions(ev.alloc_slice(&[ev.force(given).unknown_part()])),
            };
            self.registry.add(ev, self.router, place, target, call.at);
        }
    }
}

impl<'a> Native<'a> for App<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        self.router.is_served.update(|it| it || name == "fetch");
        None
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "use" => self.add(ev, None, call.args, call.at),
            "all" => self.add(ev, Some(None), call.args, call.at),
            "on" => {
                let names = flattened(ev, &[call.arg(0)]).into_iter().filter_map(|it| ev.text(it));
                for method in names.filter_map(Method::parse).collect_vec() {
                    self.add(ev, Some(Some(method)), &call.args[1..], call.at);
                }
            }
            "route" | "mount" => self.mount(ev, call),
            "openapi" => {
                let gap = ev.gap(
                    "the routes of `@hono/zod-openapi` are not read",
                    "Use the document that it writes.",
                    call.at,
                );
                self.add(ev, None, &[gap], call.at);
            }
            "basePath" => {
                let base = self.below(ev, ev.text(call.arg(0)));
                return Some(ev.native(App { base, latest: Some("/").into(), ..*self }));
            }
            "onError" => self.router.on_error.set(Some(call.arg(0))),
            "fetch" | "request" => {
                self.router.is_served.set(true);
                return Some(Value::UNKNOWN);
            }
            _ => Method::parse(name)
                .into_iter()
                .for_each(|it| self.add(ev, Some(Some(it)), call.args, call.at)),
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
