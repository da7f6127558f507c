//! An app or a `Router()`, as the start calls it.

use better_any::tid;
use itertools::Itertools;

use crate::api::Method;
use crate::backends::routers::{Coverage, Registry, Router, Target};
use crate::backends::server::{flattened, paths_in};
use crate::typescript::{Call, Evaluator, Loc, Native, Tracked, Value};

#[derive(Clone, Copy)]
struct App<'a> {
    registry: &'a Registry<'a>,
    router: &'a Router<'a>,
    /// Those of `route(path)`, whose methods then take only functions.
    paths: Option<&'a [Option<&'a str>]>,
}
tid!(App<'a>);

pub fn new<'a>(ev: &Evaluator<'a>, registry: &'a Registry<'a>, at: Loc<'a>) -> Value<'a> {
    ev.native(App { registry, router: registry.router(ev, at), paths: None })
}

impl<'a> App<'a> {
    fn add(
        &self,
        ev: &Evaluator<'a>,
        coverage: Coverage,
        paths: &[Option<&'a str>],
        given: &[Value<'a>],
        at: Loc<'a>,
    ) {
        let given = flattened(ev, given);
        let router = |it: &Value<'a>| Some(ev.downcast::<App>(*it)?.router);
        for path in paths {
            let add = |target| self.registry.add(ev, self.router, (coverage, *path), target, at);
            for (is_router, run) in &given.iter().chunk_by(|it| router(it).is_some()) {
                match is_router {
                    true => {
                        run.filter_map(router).for_each(|it| add(Target::Router(it, usize::MAX)))
                    }
                    false => add(Target::Functions(ev.alloc_slice(&run.copied().collect_vec()))),
                }
            }
        }
    }
}

impl<'a> Native<'a> for App<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        self.router.is_served.update(|it| it || name == "fetch");
        None
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let paths = || paths_in(ev, call.arg(0));
        let method = Method::parse(name);
        match (name, self.paths, call.args) {
            ("use", _, [_, rest @ ..]) => match paths() {
                Some(paths) => self.add(ev, Coverage::Below, &paths, rest, call.at),
                None => self.add(ev, Coverage::Below, &[Some("/")], call.args, call.at),
            },
            ("route", ..) => {
                let paths = ev.alloc_slice(&paths().unwrap_or(vec![None]));
                return Some(ev.native(App { paths: Some(paths), ..*self }));
            }
            ("listen", ..) => {
                self.router.is_served.set(true);
                return Some(Value::UNKNOWN);
            }
            // It reads a setting.
            ("get", None, [_]) => return Some(Value::UNKNOWN),
            _ if method.is_none() && name != "all" => {}
            (_, Some(paths), functions) => {
                self.add(ev, Coverage::Route(method), paths, functions, call.at)
            }
            (_, None, [_, functions @ ..]) => self.add(
                ev,
                Coverage::Route(method),
                &paths().unwrap_or(vec![None]),
                functions,
                call.at,
            ),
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
