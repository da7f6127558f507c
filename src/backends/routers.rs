//! What a server registers while it starts, in order. Express, Fastify and Hono share these rules.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::paths::{Path, joined};
use crate::api::Method;
use crate::http::matcher::Strictness;
use crate::http::pattern::{Span, Token};
use crate::typescript::{
    Call, Closure, Escape, Evaluator, Loc, Log, Observation, Slot, Tracked, Value, address,
};

/// Routers that each hold the next one twice would have no end of paths.
const MAX_ENTRIES: usize = 50_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// The path itself, with this method or else with any.
    Route(Option<Method>),
    /// A middleware for the path and all below it.
    Below,
    /// A middleware for the path alone.
    Exactly,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Functions(&'a [Value<'a>]),
    /// With how many of its layers count, and its handler of errors. Hono copies those that are there.
    Router(&'a Router<'a>, usize, Option<Value<'a>>),
    /// Whatever code that is not followed has added.
    Unread(Value<'a>),
}

pub struct Layer<'a> {
    pub coverage: Coverage,
    pub path: Path<'a>,
    pub target: Target<'a>,
    pub at: Loc<'a>,
    number: usize,
    /// Whether the current path of the start has registered it.
    is_there: &'a Slot<'a>,
    /// The earlier layers in its way that a condition may have left out by then.
    doubted: &'a [usize],
}

/// How sure it is that requests reach a router from outside.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    #[default]
    Unseen,
    /// It is an app, and code out of sight has been given it.
    Possible,
    Seen,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// It can be a server by itself, unlike Express's `Router()`.
    pub is_app: bool,
    pub strictness: Strictness,
    /// Its handlers do not get the parameters of its mount.
    pub hides_parameters: bool,
}

#[derive(Clone)]
pub struct Router<'a> {
    pub registry: &'a Registry<'a>,
    /// Hono's `basePath` makes another router with the same ones.
    pub layers: &'a Log<'a, &'a Layer<'a>>,
    /// The middlewares of Express's `param`, by the parameter's name.
    pub on_parameter: &'a Log<'a, (&'a str, Value<'a>)>,
    /// Hono's `onError`.
    pub on_error: Cell<Option<Value<'a>>>,
    pub options: Cell<Options>,
    pub service: Cell<Service>,
    /// What is cut off a request's path before it gets here.
    pub prefix: Cell<&'a str>,
    pub at: Loc<'a>,
}

/// All the routers of a program.
#[derive(Default)]
pub struct Registry<'a> {
    routers: RefCell<Vec<&'a Router<'a>>>,
    /// The layers that take requests for more than one method or path.
    wide: RefCell<Vec<&'a Layer<'a>>>,
    count: Cell<usize>,
    /// What the start does to its routes that is not described.
    pub doubts: RefCell<Vec<(Loc<'a>, String)>>,
    /// What runs once a server listens, and may add more routes.
    pub on_listening: RefCell<Vec<(&'a Closure<'a>, Loc<'a>)>>,
    /// Those on which the start listens for plain HTTP. `None` for one that is not known.
    pub ports: RefCell<Vec<Option<u16>>>,
    /// A function is being shown a request, to see where it takes it.
    pub is_probing: Cell<bool>,
}

/// Some functions, with the layers that lead to them from the top.
#[derive(Clone, Default)]
pub struct Entry<'a> {
    pub chain: Vec<&'a Layer<'a>>,
    pub path: Vec<Token<'a>>,
    /// How many of the path's tokens are those of its router.
    pub mounted: usize,
    /// How many of them have parameters that its functions do not get.
    pub hidden: usize,
    pub strictness: Strictness,
    pub functions: Vec<Value<'a>>,
    /// Those of the routers around it, the nearest first.
    pub on_error: Vec<Value<'a>>,
}

impl<'a> Registry<'a> {
    pub fn router(&'a self, ev: &Evaluator<'a>, options: Options, at: Loc<'a>) -> &'a Router<'a> {
        let router = Router {
            registry: self,
            layers: ev.alloc(Log::new(ev)),
            on_parameter: ev.alloc(Log::new(ev)),
            on_error: Cell::default(),
            options: options.into(),
            service: Cell::default(),
            prefix: Cell::default(),
            at,
        };
        self.keep(ev, router)
    }

    pub fn keep(&self, ev: &Evaluator<'a>, router: Router<'a>) -> &'a Router<'a> {
        let router = ev.alloc(router);
        self.routers.borrow_mut().push(router);
        router
    }

    /// Of `process.env.PORT || 5000`, the default.
    pub fn note_port(&self, ev: &Evaluator<'a>, port: Value<'a>) {
        let numbers = ev.cases(port).into_iter().filter_map(|it| match it.constant()? {
            Value::Num(number) => Some(number as u16),
            Value::Str(text) => text.parse().ok(),
            _ => None,
        });
        self.ports.borrow_mut().push(numbers.filter(|it| *it > 0).all_equal_value().ok());
    }

    pub fn note_listen(&self, call: &Call<'a>) {
        if let Some(Value::Function(callback)) = call.args.last() {
            self.on_listening.borrow_mut().push((callback, call.at));
        }
    }

    pub fn doubt(&self, at: Loc<'a>, message: impl Into<String>) {
        self.doubts.borrow_mut().push((at, message.into()));
    }

    /// The routers that no other holds, each with how many routes it has. The last is the likeliest
    /// to be the server.
    pub fn tops(&self) -> Vec<(&'a Router<'a>, usize)> {
        let held = |it: &&'a Layer<'a>| match it.target {
            Target::Router(router, ..) => Some(address(router.layers)),
            _ => None,
        };
        let held: FxHashSet<_> = self.wide.borrow().iter().filter_map(held).collect();
        let is_top =
            |it: &&Router| it.service.get() == Service::Seen || !held.contains(&address(it.layers));
        let size = |it: &'a Router<'a>| it.entries().iter().filter(|it| it.is_route()).count();
        let tops = self
            .routers
            .borrow()
            .iter()
            .copied()
            .filter(is_top)
            .map(|it| (it, size(it)))
            .collect_vec();
        let tops = tops.into_iter().filter(|(_, size)| *size > 0);
        tops.sorted_by_key(|(it, size)| (it.service.get(), *size)).collect()
    }
}

impl Layer<'_> {
    fn is_sure(&self) -> bool {
        self.is_there.get().is(Value::Bool(true))
    }
}

impl<'a> Entry<'a> {
    pub fn layer(&self) -> &'a Layer<'a> {
        self.chain[self.chain.len() - 1]
    }

    pub fn is_route(&self) -> bool {
        matches!(self.layer().coverage, Coverage::Route(_))
    }

    /// Whether it is registered whenever `route` is.
    pub fn comes_with(&self, route: &Entry<'a>) -> bool {
        let is_implied = |own: &Layer| {
            route
                .chain
                .iter()
                .any(|it| it.number >= own.number && !it.doubted.contains(&own.number))
        };
        !self.path.contains(&Token::Unknown)
            && self.chain.iter().all(|it| it.is_sure() || is_implied(it))
    }

    /// Whether its router is that of `inner`, or holds that.
    pub fn is_around(&self, inner: &Entry<'a>) -> bool {
        let mounts = &self.chain[..self.chain.len() - 1];
        mounts.len() < inner.chain.len()
            && mounts.iter().zip(&inner.chain).all(|(a, b)| a.number == b.number)
    }
}

impl<'a> Router<'a> {
    pub fn add(
        &self,
        ev: &Evaluator<'a>,
        (coverage, path): (Coverage, Path<'a>),
        target: Target<'a>,
        at: Loc<'a>,
    ) {
        // What a request registers is not there for the next one to count on.
        if ev.context().is_some() {
            return;
        }
        let Registry { wide, count, .. } = self.registry;
        let twins = self.layers.iter().filter(|it| it.coverage == coverage && it.path == path);
        let doubted = wide
            .borrow()
            .iter()
            .copied()
            .chain(twins)
            .filter(|it| !it.is_sure())
            .map(|it| it.number)
            .collect_vec();
        ev.note_progress();
        let layer = ev.alloc(Layer {
            coverage,
            path,
            target,
            at,
            number: count.replace(count.get() + 1),
            is_there: ev.path_slot(Value::Bool(false)),
            doubted: ev.alloc_slice(&doubted),
        });
        ev.write(layer.is_there, Value::Bool(true));
        self.layers.push(layer);
        let is_catch_all =
            |it: &Token| matches!(it, Token::Parameter(_, span, _) if *span != Span::Segment);
        if !matches!(coverage, Coverage::Route(Some(_))) || path.iter().any(is_catch_all) {
            wide.borrow_mut().push(layer);
        }
    }

    pub fn leave_out(&self, method: &str, at: Loc<'a>) {
        let method = method.to_uppercase();
        self.registry
            .doubt(at, format!("this route is left out, as OpenAPI 3.1 has no method {method}"));
    }

    /// All that it holds, in the order in which a request meets them.
    pub fn entries(&'a self) -> Vec<Entry<'a>> {
        let on_error = self.on_error.get().into_iter().collect();
        let (top, mut all) = (Entry { on_error, ..Entry::default() }, Vec::new());
        self.collect(
            &top,
            usize::MAX,
            &mut vec![address(self.layers)],
            &mut (0..MAX_ENTRIES),
            &mut all,
        );
        all
    }

    fn collect(
        &'a self,
        above: &Entry<'a>,
        count: usize,
        around: &mut Vec<usize>,
        allowed: &mut std::ops::Range<usize>,
        all: &mut Vec<Entry<'a>>,
    ) {
        let Options { strictness, hides_parameters, .. } = self.options.get();
        for layer in self.layers.iter().take(count) {
            if allowed.next().is_none() {
                return self
                    .registry
                    .doubt(self.at, "this has too many paths, and the later ones are left out");
            }
            let is_named = |name| {
                layer.path.iter().any(|it| matches!(it, Token::Parameter(own, ..) if *own == name))
            };
            let keeps_slash = strictness.minds_slash && layer.coverage != Coverage::Below;
            let mut entry = Entry {
                chain: [&above.chain[..], &[layer]].concat(),
                path: joined(&above.path, layer.path, keeps_slash),
                mounted: above.path.len(),
                hidden: if hides_parameters { above.path.len() } else { above.hidden },
                strictness,
                functions: self
                    .on_parameter
                    .iter()
                    .filter(|it| is_named(it.0))
                    .map(|it| it.1)
                    .collect(),
                on_error: above.on_error.clone(),
            };
            match layer.target {
                Target::Functions(own) => entry.functions.extend(own),
                Target::Unread(gap) => entry.functions.push(gap),
                Target::Router(inner, ..) if around.contains(&address(inner.layers)) => self
                    .registry
                    .doubt(layer.at, "this router holds itself, and its longer paths are left out"),
                Target::Router(inner, count, on_error) => {
                    all.extend((!entry.functions.is_empty()).then(|| entry.clone()));
                    entry.on_error.splice(..0, on_error);
                    around.push(address(inner.layers));
                    stacker::maybe_grow(64 << 10, 1 << 20, || {
                        inner.collect(&entry, count, around, allowed, all)
                    });
                    around.pop();
                    continue;
                }
            }
            all.push(entry);
        }
    }
}

impl<'a> Tracked<'a> for Router<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        let Observation::Escaped(&Escape { at, .. }) = observation else { return };
        if self.options.get().is_app {
            self.service.update(|it| it.max(Service::Possible));
        }
        let cause = "code that is not followed gets this app or router";
        let gap = ev.gap(
            cause,
            "Write a stand-in for its package, or describe what it adds in an overlay.",
            at,
        );
        self.add(ev, (Coverage::Below, &[]), Target::Unread(gap), at);
    }
}
