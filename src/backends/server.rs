//! Lists the routes of an app that registers them in code, each with its middlewares.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::routers::{Coverage, Entry, Registry, Router, Target};
use crate::api::Method;
use crate::diagnostic::Code;
use crate::http::matcher::Matcher;
use crate::http::pattern::{self, ANY_VALUE, Span, Token};
use crate::http::{Described, Findings, Handler, Listing, Middlewares, Route};
use crate::project::Project;
use crate::typescript::{Call, Evaluator, Loc, Module, Value};

/// What differs between frameworks once their routes are registered.
pub trait Conventions<'a> {
    /// A middleware or a handler as `http` calls it, with `(req, res, next)`.
    fn adapted(&self, ev: &Evaluator<'a>, function: Value<'a>) -> Value<'a>;

    /// A route's last function, with the comments on it.
    fn handler(&self, ev: &Evaluator<'a>, function: Value<'a>, at: Loc<'a>) -> Handler<'a> {
        Handler::of(ev, function, at)
    }

    /// Whether a function takes errors, and no requests.
    fn takes_errors(&self, _: &Evaluator<'a>, _: Value<'a>) -> bool {
        false
    }

    /// Whether it may pass a request on.
    fn takes_next(&self, ev: &Evaluator<'a>, function: Value<'a>) -> bool;

    /// Whether it may send a request past the rest of its route.
    fn skips_route(&self, _: &Evaluator<'a>, _: Value<'a>) -> bool {
        false
    }

    /// One handler of errors out of the project's, in their order, and the framework's own.
    fn error_handler(&self, ev: &Evaluator<'a>, own: &'a [Value<'a>]) -> Value<'a>;

    /// Whether a parameter of several segments is a list.
    fn splits_catch_all(&self) -> bool;

    /// Whether `/a/*` matches `/a`.
    fn star_covers_stem(&self) -> bool {
        false
    }

    /// Whether a request meets all that is registered before its route, and nothing else.
    fn goes_by_order(&self) -> bool {
        true
    }

    /// Adds what a route meets in another way, given its own entry and all the others.
    fn complete(&self, _: &Evaluator<'a>, _: &Entry<'a>, _: &[&Entry<'a>], _: &mut Route<'a>) {}

    /// Does what the framework has put off while the entry file ran.
    fn finish_file(&self, _: &Evaluator<'a>, _: &'a Module<'a>) {}
}

#[derive(Clone, Copy)]
pub struct Server<'s, 'a> {
    pub ev: &'s Evaluator<'a>,
    pub project: &'s Project,
    pub registry: &'a Registry<'a>,
    pub conventions: &'s dyn Conventions<'a>,
    pub findings: &'s Findings,
}

struct Placed<'a> {
    entry: Entry<'a>,
    matcher: Matcher<'a>,
    /// Each with its sample, which is the same whatever the parameters are called. A middleware
    /// has none.
    forms: Vec<(Vec<Token<'a>>, String)>,
}

impl Placed<'_> {
    fn has(&self, is_it: fn(Span, Option<&str>) -> bool) -> bool {
        self.entry
            .path
            .iter()
            .any(|it| matches!(*it, Token::Parameter(_, span, rule) if is_it(span, rule)))
    }

    fn is_wide(&self) -> bool {
        !matches!(self.entry.layer().coverage, Coverage::Route(Some(_)))
            || self.has(|span, _| span != Span::Segment)
    }

    fn is_narrowed(&self) -> bool {
        self.has(|_, rule| rule.is_some())
    }

    fn has_form(&self, sample: &str) -> bool {
        self.forms.iter().any(|(_, own)| own == sample)
    }

    /// How many bytes of the path its mount takes, if a request meets it.
    fn take(&self, method: Method, path: &str) -> Option<usize> {
        match self.entry.layer().coverage {
            Coverage::Route(Some(own)) if own != method => None,
            Coverage::Below => self.matcher.take(path, true),
            _ => self.matcher.take(path, false).map(|_| 0),
        }
    }
}

/// A server with all that it has registered.
pub struct Started<'s, 'a> {
    server: Server<'s, 'a>,
    prefix: &'a str,
    placed: Vec<Placed<'a>>,
    /// Positions among those and their forms, each with a method that it takes.
    routes: Vec<(usize, usize, Method)>,
}

impl<'a> Listing<'a> for Started<'_, 'a> {
    fn count(&self) -> usize {
        self.routes.len()
    }

    fn routes(&self, group: usize) -> Vec<Route<'a>> {
        let (position, form, method) = self.routes[group];
        self.server.ev.start_task();
        self.server
            .route(&self.placed, position, form, method)
            .map(|it| Route { prefix: self.prefix, ..it })
            .into_iter()
            .collect()
    }
}

fn sample_of(form: &[Token]) -> String {
    pattern::written(form, str::to_owned, |_| ANY_VALUE.into())
}

impl<'s, 'a> Server<'s, 'a> {
    pub fn started(self) -> Result<Started<'s, 'a>> {
        Ok(self.listing(self.start()?))
    }

    pub fn listing(self, app: &'a Router<'a>) -> Started<'s, 'a> {
        let placed = app.entries().into_iter().filter_map(|it| self.place(it)).collect_vec();
        for (at, message) in self.registry.doubts.take() {
            self.findings.warn(
                Code::UnknownRoute,
                at,
                message,
                "Correct the document in an overlay.",
            );
        }
        self.findings.note_ports(self.registry.ports.take());
        let routes = placed.iter().enumerate().flat_map(|(position, it)| {
            let methods = match it.entry.layer().coverage {
                Coverage::Route(Some(method)) => vec![method],
                _ => Method::USUAL.into(),
            };
            (0..it.forms.len())
                .cartesian_product(methods)
                .map(move |(form, method)| (position, form, method))
        });
        Started { server: self, prefix: app.prefix.get(), routes: routes.collect(), placed }
    }

    fn place(&self, entry: Entry<'a>) -> Option<Placed<'a>> {
        let (ev, layer) = (self.ev, entry.layer());
        let start = || {
            let known = entry.path.iter().take_while(|it| matches!(it, Token::Text(_))).count();
            pattern::spelled(&entry.path[..known])
        };
        let warn = |message: &str, remedy| {
            self.findings.below(&start(), || {
                self.findings.warn(Code::UnknownRoute, layer.at, message.into(), remedy)
            })
        };
        if let Target::Unread(Value::Unknown(Some(gap))) = layer.target {
            warn(&format!("{}, and may add routes and a login", gap.cause), gap.remedy);
        } else if !entry.is_route() {
            for function in entry.functions.iter().map(|it| ev.force(*it)).filter(|it| it.is_open())
            {
                self.findings.unknown(
                    Code::UnknownMiddleware,
                    "a middleware or router",
                    function,
                    layer.at,
                );
            }
        }
        if !entry.is_route()
            && entry.path.len() > entry.mounted
            && entry.functions.last().is_some_and(|it| ev.force(*it).is_open())
        {
            self.findings.note_open(&start());
        }
        // A middleware with a path of its own that passes nothing on is a route in all but name.
        let answers =
            entry.is_route() || (entry.path.len() > entry.mounted && !self.takes_next(&entry));
        let forms = if answers { pattern::forms(&entry.path) } else { Some(Vec::new()) };
        let matcher = Matcher::new(self.as_matched(&entry.path), entry.strictness);
        let remedy = "Write the path out, or describe its routes in an overlay.";
        if entry.path.contains(&Token::Unknown) {
            warn("this path, or that of its mount, is known only at run time", remedy);
        } else if forms.is_none() || matcher.is_none() {
            let path = pattern::written(&entry.path, str::to_owned, |name| format!(":{name}"));
            warn(&format!("the path `{path}` has no form in OpenAPI"), remedy);
        }
        // Of two forms that look alike, a request fills the earlier parameter.
        let forms = forms.into_iter().flatten().rev().map(|it| (it.clone(), sample_of(&it)));
        let mut forms = forms.unique_by(|(_, sample)| sample.clone()).collect_vec();
        forms.reverse();
        Some(Placed { entry, matcher: matcher?, forms })
    }

    /// A sample's parameter stands for any value, so every rule lets it pass.
    fn as_matched(&self, path: &[Token<'a>]) -> Vec<Token<'a>> {
        let lenient = |token: &Token<'a>| match *token {
            Token::Parameter(name, span, Some(rule)) => Token::Parameter(
                name,
                span,
                Some(self.ev.alloc_str(&format!("{rule}|{ANY_VALUE}"))),
            ),
            other => other,
        };
        let mut tokens = path.iter().map(lenient).collect_vec();
        if let [_, .., Token::Text("/"), Token::Parameter("", Span::Anything, _)] = path
            && self.conventions.star_covers_stem()
        {
            tokens.insert(path.len() - 2, Token::Open);
            tokens.push(Token::Close);
        }
        tokens
    }

    fn takes_next(&self, entry: &Entry<'a>) -> bool {
        entry.functions.last().is_none_or(|it| self.conventions.takes_next(self.ev, *it))
    }

    /// Whether some requests for its path go on to a later route without meeting its handler.
    fn lets_some_by(&self, route: &Placed<'a>, later: &Entry<'a>) -> bool {
        route.is_narrowed()
            || !route.entry.comes_with(later)
            || route.entry.functions.iter().any(|it| self.conventions.skips_route(self.ev, *it))
    }

    fn for_requests(&self, functions: &[Value<'a>]) -> Vec<Value<'a>> {
        let known = functions.iter().filter(|it| !self.conventions.takes_errors(self.ev, **it));
        known.map(|it| self.conventions.adapted(self.ev, *it)).collect()
    }

    /// What a request meets before a route. `None` where an earlier route answers first.
    fn before(
        &self,
        earlier: &[Placed<'a>],
        entry: &Entry<'a>,
        method: Method,
        form: &[Token],
    ) -> Option<Vec<Middlewares<'a>>> {
        let (ev, sample, at) = (self.ev, sample_of(form), entry.layer().at);
        let (mut middlewares, mut passed) = (Vec::new(), FxHashSet::default());
        for (other, mounted) in
            earlier.iter().filter_map(|it| Some((it, it.take(method, &sample)?)))
        {
            let (own, is_same) = (&other.entry, other.has_form(&sample));
            // Most routes take `next` only for errors.
            if !own.is_route() || ((other.is_wide() || is_same) && self.takes_next(own)) {
                // One that stands before each of many routers shows nothing new the second time.
                let key = |it: &Value<'a>| (ev.resolve(*it).identity(), mounted);
                let new = own
                    .functions
                    .iter()
                    .copied()
                    .filter(|it| !passed.contains(&key(it)))
                    .collect_vec();
                if !new.is_empty() {
                    let is_sure = own.comes_with(entry);
                    passed.extend(new.iter().filter(|_| is_sure).map(key));
                    let list = ev.list_of(self.for_requests(&new));
                    middlewares.push(Middlewares { list, mounted, is_sure, at: own.layer().at });
                }
            } else if (is_same || !self.takes_next(own)) && !self.lets_some_by(other, entry) {
                if entry.is_route() && own.layer().at.place() != at.place() {
                    let first = pattern::spelled(other.forms.last().map_or(&own.path, |it| &it.0));
                    let (name, path) = (method.name(), pattern::spelled(form));
                    let message = format!("`{name} {path}` never runs, as `{first}` answers first");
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
        Some(middlewares)
    }

    fn route(
        &self,
        all: &[Placed<'a>],
        position: usize,
        form: usize,
        method: Method,
    ) -> Option<Route<'a>> {
        let (ev, conventions, placed) = (self.ev, self.conventions, &all[position]);
        let (entry, (form, sample), later) =
            (&placed.entry, &placed.forms[form], &all[position + 1..]);
        let at = entry.layer().at;
        let earlier = if conventions.goes_by_order() { &all[..position] } else { &[] };
        let mut middlewares = self.before(earlier, entry, method, form)?;
        let last = entry.functions.iter().rposition(|it| !conventions.takes_errors(ev, *it))?;
        let mut handler = conventions.handler(ev, entry.functions[last], at);
        handler.value = conventions.adapted(ev, handler.value);
        handler.around.extend(
            entry
                .chain
                .iter()
                .flat_map(|it| [it.at.remarks_above(), it.at.remarks_of_chain()].concat()),
        );

        // OpenAPI has one operation for the routes that share a path.
        let is_twin = |it: &&Placed| {
            it.entry.layer().coverage == entry.layer().coverage && it.has_form(sample)
        };
        let twins = later.iter().filter(is_twin).collect_vec();
        let reached = [placed].into_iter().chain(twins.iter().copied()).tuple_windows();
        let reached = reached
            .take_while(|(before, it)| self.lets_some_by(before, &it.entry))
            .map(|it| it.1)
            .collect_vec();
        for twin in &reached {
            let (own, chain) =
                (handler.value, ev.alloc_slice(&self.for_requests(&twin.entry.functions)));
            handler.value = ev.function(move |ev, call| {
                ev.fork(|| ev.call(own, call), || in_turn(ev, chain, *call))
            });
        }
        let mounted = sample_of(&entry.path[..entry.mounted]).trim_end_matches('/').len();
        middlewares.push(Middlewares {
            list: ev.list_of(self.for_requests(&entry.functions[..last])),
            mounted: if sample.is_char_boundary(mounted) { mounted } else { 0 },
            is_sure: reached.is_empty(),
            at,
        });

        // An error passes routers by, with the handlers in them.
        let later = later.iter().filter(|it| {
            it.entry.layer().coverage == Coverage::Below
                && it.entry.is_around(entry)
                && it.take(method, sample).is_some()
        });
        let later = entry.functions.iter().chain(later.flat_map(|it| &it.entry.functions)).copied();
        let on_error =
            later.filter(|it| conventions.takes_errors(ev, *it)).chain(entry.on_error.clone());

        let pattern = ev.alloc_str(&pattern::spelled(form));
        let is_parameter = |it: &&Token| matches!(it, Token::Parameter(..));
        let parameters = form.iter().filter(is_parameter).zip(pattern::parameter_names(pattern));
        let mut route = Route {
            middlewares,
            error_handler: Some(
                conventions.error_handler(ev, ev.alloc_slice(&on_error.collect_vec())),
            ),
            is_tentative: placed.is_wide() || !twins.is_empty(),
            takes_any_method: !entry.is_route(),
            definitions: entry
                .functions
                .iter()
                .filter_map(|it| Some(ev.downcast::<Described>(*it)?.0))
                .collect(),
            ..Route::new(method, pattern, self.project.relative(at.source.path.as_ref()), handler)
        };
        let hidden = entry.path[..entry.hidden].iter().filter(is_parameter).count();
        for (position, (token, name)) in parameters.enumerate() {
            let Token::Parameter(_, span, rule) = *token else { continue };
            route.hidden_parameters.extend((position < hidden).then_some(name));
            route.parameter_rules.extend(
                rule.filter(|_| span == Span::Segment && reached.is_empty()).map(|it| (name, it)),
            );
            route.catch_all = route.catch_all.or((span != Span::Segment).then_some(name));
        }
        // Forms that look alike are one operation, so only the shortest surely lacks any.
        let is_bare = !form.iter().any(|it| is_parameter(&it));
        route.absent_parameters.extend(entry.path.iter().filter_map(|it| match *it {
            Token::Parameter(name, Span::Segment, _) if is_bare && reached.is_empty() => Some(name),
            _ => None,
        }));
        route.list_parameter = route.catch_all.filter(|_| conventions.splits_catch_all());
        if !conventions.goes_by_order() {
            conventions.complete(
                ev,
                entry,
                &all.iter().map(|it| &it.entry).collect_vec(),
                &mut route,
            );
        }
        Some(route)
    }
}

/// Calls each function from the `next` of the one before.
fn in_turn<'a>(ev: &Evaluator<'a>, functions: &'a [Value<'a>], first: Call<'a>) -> Value<'a> {
    let Some((function, rest)) = functions.split_first() else { return Value::Undefined };
    let next = ev.function(move |ev, call| match call.args {
        [] => in_turn(ev, rest, first),
        _ => ev.call(first.arg(2), call),
    });
    ev.apply(*function, &[first.arg(0), first.arg(1), next], first.at)
}
