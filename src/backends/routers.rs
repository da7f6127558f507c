//! What a server registers while it starts, in order. Express and Hono share these rules.

use std::cell::Cell;

use crate::api::Method;
use crate::typescript::{Evaluator, Loc, Log, Observation, Slot, Tracked, Value, address};

/// A router that holds itself would never end.
const MAX_NESTING: usize = 16;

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
    /// With how many of its layers count. Hono copies those that are there.
    Router(&'a Router<'a>, usize),
}

pub struct Layer<'a> {
    pub coverage: Coverage,
    /// None where it is known only at run time.
    pub path: Option<&'a str>,
    pub target: Target<'a>,
    pub at: Loc<'a>,
    number: usize,
    /// Whether the current path of the start has registered it.
    is_there: &'a Slot<'a>,
    /// The earlier middlewares and mounts that a condition may have left out by then.
    doubted: &'a [usize],
}

pub struct Router<'a> {
    pub layers: Log<'a, &'a Layer<'a>>,
    /// Hono's `onError`.
    pub on_error: Cell<Option<Value<'a>>>,
    /// It listens, or code out of sight has been given it.
    pub is_served: Cell<bool>,
    pub at: Loc<'a>,
}

/// All the routers of a program.
#[derive(Default)]
pub struct Registry<'a> {
    routers: std::cell::RefCell<Vec<&'a Router<'a>>>,
    middlewares: std::cell::RefCell<Vec<&'a Layer<'a>>>,
    count: Cell<usize>,
}

/// Some functions, with the layers that lead to them from the top.
pub struct Entry<'a> {
    pub chain: Vec<&'a Layer<'a>>,
    pub path: Option<String>,
    /// That of its router.
    pub mount: String,
    pub functions: &'a [Value<'a>],
    /// Those of the routers around it, the nearest first.
    pub on_error: Vec<Value<'a>>,
}

impl<'a> Registry<'a> {
    pub fn router(&self, ev: &Evaluator<'a>, at: Loc<'a>) -> &'a Router<'a> {
        let router =
            Router { layers: Log::new(ev), on_error: None.into(), is_served: false.into(), at };
        let router = ev.alloc(router);
        self.routers.borrow_mut().push(router);
        router
    }

    pub fn add(
        &self,
        ev: &Evaluator<'a>,
        router: &Router<'a>,
        (coverage, path): (Coverage, Option<&'a str>),
        target: Target<'a>,
        at: Loc<'a>,
    ) {
        // What a request registers is not there for the next one to count on.
        if ev.context().is_some() {
            return;
        }
        let middlewares = self.middlewares.borrow().clone();
        let doubted = middlewares.iter().filter(|it| !it.is_sure()).map(|it| it.number);
        let layer = ev.alloc(Layer {
            coverage,
            path,
            target,
            at,
            number: self.count.replace(self.count.get() + 1),
            is_there: ev.path_slot(Value::Bool(false)),
            doubted: ev.alloc_slice(&doubted.collect::<Vec<_>>()),
        });
        ev.write(layer.is_there, Value::Bool(true));
        router.layers.push(layer);
        if !matches!(coverage, Coverage::Route(Some(_))) {
            self.middlewares.borrow_mut().push(layer);
        }
    }

    /// The routers that no other holds.
    pub fn tops(&self) -> Vec<&'a Router<'a>> {
        let mounted = |it: &&'a Layer<'a>| match it.target {
            Target::Router(router, _) => Some(address(router)),
            Target::Functions(_) => None,
        };
        let mounted: Vec<_> = self.middlewares.borrow().iter().filter_map(mounted).collect();
        self.routers
            .borrow()
            .iter()
            .copied()
            .filter(|it| !mounted.contains(&address(*it)))
            .collect()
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

    /// Whether it is registered whenever `route` is.
    pub fn comes_with(&self, route: &Entry<'a>) -> bool {
        let is_implied = |own: &Layer| {
            route
                .chain
                .iter()
                .any(|it| it.number >= own.number && !it.doubted.contains(&own.number))
        };
        self.path.is_some() && self.chain.iter().all(|it| it.is_sure() || is_implied(it))
    }
}

pub fn joined(base: &str, path: &str) -> String {
    match (base.trim_end_matches('/'), path.trim_start_matches('/')) {
        ("", rest) => format!("/{rest}"),
        (base, "") => base.into(),
        (base, rest) => format!("{base}/{rest}"),
    }
}

impl<'a> Router<'a> {
    /// All that it holds, in the order in which a request meets them.
    pub fn entries(&'a self) -> Vec<Entry<'a>> {
        let top = Entry {
            chain: Vec::new(),
            path: Some("/".into()),
            mount: "/".into(),
            functions: &[],
            on_error: Vec::new(),
        };
        self.entries_below(&top, usize::MAX)
    }

    fn entries_below(&'a self, above: &Entry<'a>, count: usize) -> Vec<Entry<'a>> {
        let within = |layer: &'a Layer<'a>| {
            let entry = Entry {
                chain: [&above.chain[..], &[layer]].concat(),
                path: above.path.as_deref().zip(layer.path).map(|(base, path)| joined(base, path)),
                mount: above.path.clone().unwrap_or_default(),
                functions: &[],
                on_error: self.on_error.get().into_iter().chain(above.on_error.clone()).collect(),
            };
            match layer.target {
                Target::Functions(functions) => vec![Entry { functions, ..entry }],
                Target::Router(..) if entry.chain.len() > MAX_NESTING => Vec::new(),
                Target::Router(inner, count) => inner.entries_below(&entry, count),
            }
        };
        self.layers.iter().take(count).flat_map(within).collect()
    }
}

impl<'a> Tracked<'a> for Router<'a> {
    fn observe(&'a self, _: &Evaluator<'a>, observation: Observation<'a>) {
        self.is_served.update(|it| it || matches!(observation, Observation::Escaped(_)));
    }
}
