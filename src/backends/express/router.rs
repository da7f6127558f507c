//! An Express app or `Router()`: records the routes and mounts that start-up code adds to it.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use crate::api::Method;
use crate::api::words::is_among;
use crate::backends::paths::{Path, UNKNOWN, flattened, paths_in};
use crate::backends::routers::{Coverage, Options, Registry, Router, Service, Target};
use crate::http::matcher::Strictness;
use crate::http::pattern::Grammar;
use crate::typescript::{Call, Evaluator, Loc, Native, Tracked, Value};

/// Express routes these too, and OpenAPI 3.1 has no place for them.
const RARE_METHODS: &str = "checkout copy link lock merge mkcol move notify propfind proppatch purge query \
    report search subscribe trace unlink unlock unsubscribe";

#[derive(Clone, Copy)]
struct App<'a> {
    router: &'a Router<'a>,
    grammar: Grammar,
    /// What the setting `query parser` says.
    parses_brackets: &'a Cell<Option<bool>>,
    /// Those of `route(path)`, whose methods then take only functions.
    paths: Option<&'a [Path<'a>]>,
}
tid!(App<'a>);

pub fn new<'a>(
    ev: &Evaluator<'a>,
    (registry, grammar, parses_brackets): (&'a Registry<'a>, Grammar, &'a Cell<Option<bool>>),
    is_app: bool,
    call: &Call<'a>,
) -> Value<'a> {
    let is_on = |name| ev.field(call.arg(0), name).is_some_and(|it| ev.truth(it) != Some(false));
    let strictness =
        Strictness { minds_case: is_on("caseSensitive"), minds_slash: is_on("strict") };
    let options = Options { is_app, strictness, hides_parameters: !is_on("mergeParams") };
    ev.native(App {
        router: registry.router(ev, options, call.at),
        grammar,
        parses_brackets,
        paths: None,
    })
}

/// The router of an app, and the grammar of its paths.
pub fn router_of<'a>(ev: &Evaluator<'a>, app: Value<'a>) -> Option<(&'a Router<'a>, Grammar)> {
    ev.downcast::<App>(app).map(|it| (it.router, it.grammar))
}

impl<'a> App<'a> {
    fn add(
        &self,
        ev: &Evaluator<'a>,
        coverage: Coverage,
        paths: &[Path<'a>],
        given: &[Value<'a>],
        at: Loc<'a>,
    ) {
        let router = |it: &Value<'a>| Some(ev.downcast::<App>(*it)?.router);
        // A condition may choose between routers.
        let chosen = |it| {
            Some(ev.cases(it))
                .filter(|all| all.iter().any(|it| router(it).is_some()))
                .unwrap_or(vec![it])
        };
        let given = flattened(ev, given)
            .into_iter()
            .flat_map(chosen)
            .filter(|it| !it.is_nullish())
            .collect_vec();
        for path in paths {
            let add = |coverage, target| self.router.add(ev, (coverage, *path), target, at);
            for (is_router, run) in &given.iter().chunk_by(|it| router(it).is_some()) {
                match is_router {
                    true if coverage != Coverage::Below => self.router.registry.doubt(
                        at,
                        "a router is the handler of this route, and its routes are left out",
                    ),
                    true => run
                        .filter_map(router)
                        .for_each(|it| add(coverage, Target::Router(it, usize::MAX, None))),
                    false => add(
                        coverage,
                        Target::Functions(ev.alloc_slice(&run.copied().collect_vec())),
                    ),
                }
            }
        }
    }

    fn set(&self, ev: &Evaluator<'a>, setting: Value<'a>, value: Value<'a>, at: Loc<'a>) {
        let (mut options, is_on) = (self.router.options.get(), ev.truth(value) != Some(false));
        match (ev.text(setting), ev.text(value)) {
            (Some("strict routing"), _) => options.strictness.minds_slash = is_on,
            (Some("case sensitive routing"), _) => options.strictness.minds_case = is_on,
            (Some("query parser"), Some(name)) => {
                self.parses_brackets.set(Some(name == "extended"))
            }
            (Some("query parser"), _) if value.is(Value::Bool(true)) => {
                self.parses_brackets.set(Some(false))
            }
            (Some("query parser"), _) => self.router.registry.doubt(
                at,
                "this parser of queries is not read, so lists and objects may be spelled otherwise",
            ),
            _ => {}
        }
        self.router.options.set(options);
    }

    fn on_parameter(&self, ev: &Evaluator<'a>, names: Value<'a>, callback: Value<'a>) {
        for name in flattened(ev, &[names]).into_iter().filter_map(|it| ev.text(it)) {
            let middleware = ev.function(move |ev, call| {
                let value = ev.member(ev.member(call.arg(0), "params", call.at), name, call.at);
                ev.apply(
                    callback,
                    &[call.arg(0), call.arg(1), call.arg(2), value, Value::Str(name)],
                    call.at,
                )
            });
            self.router
                .on_parameter
                .push((name, if ev.force(callback).is_open() { callback } else { middleware }));
        }
    }
}

impl<'a> Native<'a> for App<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        if name == "fetch" && self.router.options.get().is_app {
            self.router.service.set(Service::Seen);
        }
        None
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        self.router.receive(ev, call)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let paths = || paths_in(ev, call.arg(0), self.grammar);
        let method = Method::parse(name);
        match (name, self.paths, call.args) {
            ("use", _, [first, rest @ ..]) => match paths() {
                Some(_) if super::prefix::is_added(ev, self.router, *first, call.at) => {
                    self.add(ev, Coverage::Below, &[&[]], rest, call.at)
                }
                Some(paths) => self.add(ev, Coverage::Below, &paths, rest, call.at),
                // What is not known before a router is its path, or a middleware.
                None if ev.force(call.arg(0)).is(Value::UNKNOWN)
                    && rest.iter().any(|it| ev.downcast::<App>(*it).is_some()) =>
                {
                    self.add(ev, Coverage::Below, &[UNKNOWN], rest, call.at)
                }
                None => self.add(ev, Coverage::Below, &[&[]], call.args, call.at),
            },
            ("route", ..) => {
                let paths = ev.alloc_slice(&paths().unwrap_or(vec![UNKNOWN]));
                return Some(ev.native(App { paths: Some(paths), ..*self }));
            }
            ("listen", ..) => {
                self.router.registry.note_port(ev, call.arg(0));
                self.router.registry.note_listen(call);
                self.router.service.set(Service::Seen);
                return Some(Value::UNKNOWN);
            }
            ("handle", ..) => return Some(self.call(ev, call)),
            ("param", _, &[names, callback]) => self.on_parameter(ev, names, callback),
            ("set", _, &[setting, value]) => self.set(ev, setting, value, call.at),
            ("enable" | "disable", _, &[setting]) => {
                self.set(ev, setting, Value::Bool(name == "enable"), call.at)
            }
            // It reads a setting.
            ("get" | "enabled" | "disabled", None, [_]) => return Some(Value::UNKNOWN),
            _ if is_among(RARE_METHODS, name) => self.router.leave_out(name, call.at),
            _ if method.is_none() && name != "all" => {}
            (_, Some(paths), functions) => {
                self.add(ev, Coverage::Route(method), paths, functions, call.at)
            }
            (_, None, [_, functions @ ..]) => self.add(
                ev,
                Coverage::Route(method),
                &paths().unwrap_or(vec![UNKNOWN]),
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
