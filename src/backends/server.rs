//! Starts a server that registers its routes in code, and lists them with their middlewares.

use std::rc::Rc;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::paths::{Plain, plain_forms};
use super::routers::{Coverage, Entry, Registry, Router};
use crate::api::Method;
use crate::diagnostic::Code;
use crate::http::matcher::Matcher;
use crate::http::{Findings, Handler, Listing, Middlewares, Route, pattern};
use crate::project::Project;
use crate::typescript::{Evaluator, Source, Value};

/// What differs between frameworks once their routes are registered.
pub trait Conventions<'a> {
    /// A middleware or a handler as `http` calls it, with `(req, res, next)`.
    fn adapted(&self, ev: &Evaluator<'a>, function: Value<'a>) -> Value<'a>;

    /// Whether a function takes errors, and no requests.
    fn takes_errors(&self, _: &Evaluator<'a>, _: Value<'a>) -> bool {
        false
    }

    /// Whether it may pass a request on.
    fn takes_next(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool;

    /// One handler of errors out of the project's, in their order, and the framework's own.
    fn error_handler(&self, ev: &Evaluator<'a>, own: &'a [Value<'a>]) -> Value<'a>;

    /// Whether a parameter of several segments is a list.
    fn splits_catch_all(&self) -> bool;
}

pub struct Server<'s, 'a> {
    pub ev: &'s Evaluator<'a>,
    pub project: &'s Project,
    pub registry: &'s Registry<'a>,
    pub conventions: &'s dyn Conventions<'a>,
    pub findings: &'s Findings,
}

/// An entry with one form of its path.
struct Placed<'a> {
    entry: Rc<Entry<'a>>,
    plain: Plain,
    matcher: Matcher,
}

impl Placed<'_> {
    fn is_wide(&self) -> bool {
        self.entry.layer().coverage == Coverage::Route(None) || self.plain.catch_all.is_some()
    }
}

fn may_register(source: &Source) -> bool {
    const SIGNS: [&str; 9] =
        [".use(", ".route(", ".listen(", "Router", "Hono", "express", "app.", "router.", "(app"];
    SIGNS.iter().any(|it| source.mentions(it))
}

/// A server with all that it has registered.
pub struct Started<'s, 'a> {
    server: Server<'s, 'a>,
    placed: Vec<Placed<'a>>,
    /// Positions among those, each with a method that it takes.
    routes: Vec<(usize, Method)>,
}

impl<'a> Listing<'a> for Started<'_, 'a> {
    fn count(&self) -> usize {
        self.routes.len()
    }

    fn routes(&self, group: usize) -> Vec<Route<'a>> {
        let (position, method) = self.routes[group];
        self.server.ev.start_task();
        self.server.route(&self.placed, position, method).into_iter().collect()
    }
}

impl<'s, 'a> Server<'s, 'a> {
    pub fn started(self) -> Result<Started<'s, 'a>> {
        let entries = self.start()?.entries().into_iter().map(Rc::new);
        let placed = entries.flat_map(|it| self.place(&it)).collect_vec();
        let routes = placed.iter().enumerate().flat_map(|(position, it)| {
            let methods = match it.entry.layer().coverage {
                Coverage::Route(Some(method)) => vec![method],
                Coverage::Route(None) => Method::USUAL.into(),
                Coverage::Below | Coverage::Exactly => Vec::new(),
            };
            methods
                .into_iter()
                .filter(|_| it.entry.path.is_some())
                .map(move |method| (position, method))
        });
        Ok(Started { server: self, routes: routes.collect(), placed })
    }

    /// The app with the most routes among those that the first fitting entry serves.
    fn start(&self) -> Result<&'a Router<'a>> {
        let (ev, files) = (self.ev, self.project.entries());
        let size = |it: &&'a Router<'a>| {
            it.entries()
                .iter()
                .filter(|it| matches!(it.layer().coverage, Coverage::Route(_)))
                .count()
        };
        let apps = || self.registry.tops().into_iter().filter(|it| size(it) > 0).collect_vec();
        let is_served = |it: &&Router| it.is_served.get();
        for file in &files {
            let module = ev.module(&file.to_string_lossy());
            ev.run_program(module, may_register);
            // A platform serves what the entry exports.
            if let Some(exported) = ev.export(module, "default") {
                ev.member(exported, "fetch", module.source.start());
            }
            if !apps().iter().any(is_served) {
                ev.run_left_callbacks(may_register);
            }
            ev.check()?;
            if !apps().is_empty() {
                break;
            }
        }
        for at in ev.unfinished_statements() {
            let message = "this passes the limit on steps, so routes and mounts may be missing";
            let remedy = "Name a file that only builds the app with --entry.";
            self.findings.warn(Code::UnknownRoute, at, message.into(), remedy);
        }
        let ranked = apps()
            .into_iter()
            .sorted_by_key(|it| (it.is_served.get(), size(it)))
            .rev()
            .collect_vec();
        let tried = files.iter().map(|it| self.project.relative(it)).join(", ");
        let tried = if files.is_empty() {
            "package.json shows no entry file".into()
        } else {
            format!("no route is registered from {tried}")
        };
        let (app, others) = ranked.split_first().with_context(|| {
            format!("{tried}; name the file that starts the server with --entry")
        })?;
        for other in others.iter().filter(|it| is_served(it)) {
            let message =
                format!("this may be another server, and its {} routes are left out", size(other));
            self.findings.warn(
                Code::UnknownRoute,
                other.at,
                message,
                "Name a file that starts only this one with --entry.",
            );
        }
        Ok(app)
    }

    fn place(&self, entry: &Rc<Entry<'a>>) -> Vec<Placed<'a>> {
        let (layer, is_route) =
            (entry.layer(), matches!(entry.layer().coverage, Coverage::Route(_)));
        if !is_route {
            for function in
                entry.functions.iter().map(|it| self.ev.force(*it)).filter(|it| it.is_open())
            {
                self.findings.unknown(
                    Code::UnknownMiddleware,
                    "a middleware or router",
                    function,
                    layer.at,
                );
            }
        }
        let forms = entry.path.as_deref().and_then(plain_forms).unwrap_or_else(|| {
            let message = match &entry.path {
                Some(path) => format!("the path `{path}` has no form in OpenAPI"),
                None => "this path, or that of its mount, is known only at run time".into(),
            };
            let remedy = "Write the path out, or describe its routes in an overlay.";
            self.findings.warn(Code::UnknownRoute, layer.at, message, remedy);
            // Such a middleware may guard any route of its router.
            plain_forms(&entry.mount)
                .filter(|_| !is_route && entry.path.is_none())
                .unwrap_or_default()
        });
        let placed = |plain: Plain| {
            let matcher = Matcher::of_text(&plain.with_star(), false)?;
            Some(Placed { entry: Rc::clone(entry), matcher, plain })
        };
        forms.into_iter().filter_map(placed).collect()
    }

    fn takes_next(&self, entry: &Entry<'a>) -> bool {
        entry.functions.last().is_some_and(|it| self.conventions.takes_next(self.ev, *it))
    }

    /// Whether a route serves as a middleware for a later path. Most take `next` only for errors.
    fn may_pass_on(&self, earlier: &Placed<'a>, later: &Plain) -> bool {
        (earlier.is_wide() || earlier.plain.pattern == later.pattern)
            && self.takes_next(&earlier.entry)
    }

    /// `None` where an earlier route answers first.
    fn route(&self, all: &[Placed<'a>], position: usize, method: Method) -> Option<Route<'a>> {
        let (ev, conventions, Placed { entry, plain, .. }) =
            (self.ev, self.conventions, &all[position]);
        let (sample, at) = (pattern::sample(&plain.pattern), entry.layer().at);
        let taken = |it: &Placed| match it.entry.layer().coverage {
            Coverage::Route(Some(own)) if own != method => None,
            Coverage::Route(_) if it.plain.is_narrowed => None,
            coverage => it
                .matcher
                .take(&sample, coverage == Coverage::Below)
                .map(|taken| if coverage == Coverage::Below { taken } else { 0 }),
        };
        let group = |functions: &[Value<'a>], mounted, is_sure, at| {
            let known = functions.iter().filter(|it| !conventions.takes_errors(ev, **it));
            Middlewares {
                list: ev.list_of(known.map(|it| conventions.adapted(ev, *it)).collect_vec()),
                mounted,
                is_sure,
                at,
            }
        };
        let mut middlewares = Vec::new();
        for (earlier, mounted) in all[..position].iter().filter_map(|it| Some((it, taken(it)?))) {
            let (other, is_sure) = (&*earlier.entry, earlier.entry.comes_with(entry));
            let is_route = matches!(other.layer().coverage, Coverage::Route(_));
            if !is_route || self.may_pass_on(earlier, plain) {
                middlewares.push(group(other.functions, mounted, is_sure, other.layer().at));
            } else if earlier.plain.pattern == plain.pattern || !self.takes_next(other) {
                if other.layer().at.place() != at.place() && is_sure {
                    let (name, first) = (method.name(), &earlier.plain.pattern);
                    let message = format!(
                        "`{name} {}` never runs, as `{first}` answers first",
                        plain.pattern
                    );
                    self.findings.warn(
                        Code::ShadowedRoute,
                        at,
                        message,
                        "Register it earlier, or remove it.",
                    );
                }
                return None;
            }
        }
        let last = entry.functions.iter().rposition(|it| !conventions.takes_errors(ev, *it))?;
        let mounted = pattern::sample(entry.mount.trim_end_matches('/')).len();
        let mounted = if sample.is_char_boundary(mounted) { mounted } else { 0 };
        middlewares.push(group(&entry.functions[..last], mounted, true, at));

        let later = all[position + 1..]
            .iter()
            .filter(|it| it.entry.layer().coverage == Coverage::Below && taken(it).is_some());
        let later = entry.functions.iter().chain(later.flat_map(|it| it.entry.functions)).copied();
        let on_error =
            later.filter(|it| conventions.takes_errors(ev, *it)).chain(entry.on_error.clone());

        let is_twin = |it: &Placed| {
            it.entry.layer().coverage == entry.layer().coverage && it.plain.pattern == plain.pattern
        };
        let mut handler = Handler::of(ev, entry.functions[last], at);
        handler.value = conventions.adapted(ev, handler.value);
        Some(Route {
            middlewares,
            error_handler: Some(
                conventions.error_handler(ev, ev.alloc_slice(&on_error.collect_vec())),
            ),
            catch_all: plain.catch_all.as_deref().map(|it| ev.alloc_str(it)),
            list_parameter: plain
                .catch_all
                .as_deref()
                .filter(|_| conventions.splits_catch_all())
                .map(|it| ev.alloc_str(it)),
            is_tentative: all[position].is_wide() || all[position + 1..].iter().any(is_twin),
            ..Route::new(
                method,
                ev.alloc_str(&plain.pattern),
                self.project.relative(at.source.path.as_ref()),
                handler,
            )
        })
    }
}

/// The functions among some arguments, which may be in lists.
pub fn flattened<'a>(ev: &Evaluator<'a>, arguments: &[Value<'a>]) -> Vec<Value<'a>> {
    let each = |it: &Value<'a>| match ev.force(*it) {
        Value::List(_) => flattened(ev, &ev.iterate(*it).iter().map(|it| it.value).collect_vec()),
        // `require` gives what the file exports.
        module @ Value::Module(_) => vec![ev.default_of(module)],
        _ => vec![ev.resolve(*it)],
    };
    arguments.iter().flat_map(each).collect()
}

/// The paths that a first argument gives, each `None` where it is not known. None where it is no path.
pub fn paths_in<'a>(ev: &Evaluator<'a>, argument: Value<'a>) -> Option<Vec<Option<&'a str>>> {
    let all = flattened(ev, &[argument]).into_iter().flat_map(|it| ev.cases(it)).collect_vec();
    let is_path =
        |it: &Value<'a>| matches!(ev.plain(*it).widened(), Value::String | Value::Regex(_));
    // `process.env.PREFIX || "/api"` is taken at its default.
    let known = all.iter().filter_map(|it| ev.text(*it)).map(Some).collect_vec();
    all.iter().any(is_path).then(|| if known.is_empty() { vec![None] } else { known })
}
