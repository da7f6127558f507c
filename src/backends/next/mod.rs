//! Next.js: the App Router's route handlers, and the Pages Router's API routes.

mod config;
mod files;
mod proxy;
mod runtime;

use anyhow::Result;

use rustc_hash::FxHashMap;

use self::config::Config;
pub use self::files::{File, find as find_files};
use self::proxy::Proxy;
use super::express::Express;
use super::hono::Hono;
use super::server::Started;
use crate::api::Method;
use crate::diagnostic::Code;
use crate::http::matcher::Matcher;
use crate::http::pattern::{Grammar, sample};
use crate::http::{Backend, Exchange, Findings, Handler, Listing, Route, web};
use crate::project::Project;
use crate::typescript::{Evaluator, Library, Loc, Prop, Site, Space, Value};

pub struct Next<'a> {
    project: &'a Project,
    files: &'a [File],
    /// The framework of an app that a catch-all may hand its requests to.
    inner: Inner<'a>,
}

#[derive(Clone, Copy)]
pub enum Inner<'a> {
    None,
    Express(&'a Express<'a>),
    Hono(&'a Hono<'a>),
}

struct App<'r, 'a> {
    ev: &'r Evaluator<'a>,
    next: &'a Next<'a>,
    findings: &'r Findings,
    config: Config<'a>,
    proxy: Option<Proxy<'a>>,
    /// The apps behind catch-alls, by their files.
    inner: FxHashMap<&'a str, Started<'r, 'a>>,
    /// Each file, with a group of the app behind it.
    groups: Vec<(&'a File, usize)>,
}

impl<'a> Listing<'a> for App<'_, 'a> {
    fn count(&self) -> usize {
        self.groups.len()
    }

    fn routes(&self, group: usize) -> Vec<Route<'a>> {
        let (App { ev, next, findings, config, proxy, .. }, (file, group)) =
            (self, self.groups[group]);
        let own = next.routes(ev, file, findings).into_iter();
        let mut routes: Vec<_> = own.map(|it| Route { prefix: config.base, ..it }).collect();
        if let Some(inner) = self.inner.get(&*file.path) {
            let stem = [config.base, file.pattern.rsplit_once('/').unwrap_or_default().0].concat();
            let stem = Matcher::of_text(&stem, Grammar::Express5).unwrap_or(Matcher::Nothing);
            let is_reached = |it: &Route| {
                routes.iter().any(|own| own.method == it.method)
                    && stem.take(&it.path(), true).is_some()
            };
            routes = inner.routes(group).into_iter().filter(is_reached).collect();
        }
        let is_file =
            |pattern: &str| next.files.iter().any(|it| sample(&it.pattern) == sample(pattern));
        let placed = routes.into_iter().flat_map(|it| config.placed(ev, it, &is_file, findings));
        let guarded = placed.map(|mut route| {
            route
                .middlewares
                .splice(..0, proxy.iter().flat_map(|it| it.before(ev, &sample(route.pattern))));
            Route { pattern: ev.alloc_str(&config.with_ending(route.pattern)), ..route }
        });
        guarded.collect()
    }

    fn likely_files(&self) -> Vec<(String, usize)> {
        self.next.files.iter().map(|it| (it.path.clone(), usize::MAX)).collect()
    }
}

impl<'a> Library<'a> for Next<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        match (specifier.split('/').next()?, space) {
            (_, Space::Value) if let Some(plugin) = config::plugin(ev, specifier, at) => {
                Some(plugin)
            }
            ("next", Space::Value) => runtime::export(ev, specifier, name),
            ("next-auth", Space::Value) => None,
            ("next" | "next-auth", _) => Some(Value::Any),
            _ => None,
        }
    }
}

impl<'a> Backend<'a> for Next<'a> {
    fn list<'r>(
        &'a self,
        ev: &'r Evaluator<'a>,
        findings: &'r Findings,
    ) -> Result<Box<dyn Listing<'a> + 'r>> {
        let (config, proxy) = (
            Config::read(ev, &self.project.root, findings),
            Proxy::find(ev, self.project, findings),
        );
        let server = match self.inner {
            Inner::None => None,
            Inner::Express(it) => Some(it.server(ev, findings)),
            Inner::Hono(it) => Some(it.server(ev, findings)),
        };
        let catch_alls = self.files.iter().filter(|it| it.catch_all.is_some());
        let started = |file: &'a File| {
            Some((&*file.path, server?.listing(server?.start_behind(ev.module(&file.path))?)))
        };
        let inner: FxHashMap<_, _> = catch_alls.filter_map(started).collect();
        let groups = self.files.iter().flat_map(|file| {
            let count = inner
                .get(&*file.path)
                .map_or(1, |it| if file.catch_all.is_some() { it.count() } else { 0 });
            (0..count).map(move |it| (file, it))
        });
        Ok(Box::new(App {
            ev,
            next: self,
            findings,
            config,
            proxy,
            groups: groups.collect(),
            inner,
        }))
    }

    fn hands_out_request(&self) -> bool {
        true
    }

    /// It names none.
    fn text_type(&self) -> &'static str {
        "*/*"
    }

    fn redirect_status(&self) -> f64 {
        307.0
    }
}

impl<'a> Next<'a> {
    pub fn new(project: &'a Project, files: &'a [File], inner: Inner<'a>) -> Self {
        Next { project, files, inner }
    }

    fn routes(&self, ev: &Evaluator<'a>, file: &File, findings: &Findings) -> Vec<Route<'a>> {
        ev.start_task();
        let module = ev.module(&file.path);
        let top = module.source.start();
        if let Some(gap) = ev.lost_star(module) {
            findings.unknown(Code::UnknownRoute, "what this file exports", gap, top);
        }
        let route = |method: Method| {
            let name = if file.is_page { "default" } else { method.name() };
            let (value, at) =
                (ev.export(module, name)?, ev.export_site(module, name).map_or(top, Site::at));
            let mut handler = Handler::of(ev, value, at);
            handler.docs.extend(ev.export_docs(module, name));
            if !file.is_page {
                handler.value =
                    adapted(ev, value, self.project.major_of("next").is_some_and(|it| it >= 16));
            }
            Some(Route {
                error_handler: Some(ev.function(runtime::answer_error)),
                catch_all: file.catch_all.as_deref().map(|it| ev.alloc_str(it)),
                list_parameter: file.catch_all.as_deref().map(|it| ev.alloc_str(it)),
                query_has_parameters: file.is_page,
                is_tentative: file.is_page,
                takes_any_method: file.is_page,
                ..Route::new(
                    method,
                    ev.alloc_str(&file.pattern),
                    self.project.relative(file.path.as_ref()),
                    handler,
                )
            })
        };
        let methods: &[Method] = if file.is_page { &Method::USUAL } else { &Method::ALL };
        methods.iter().copied().filter_map(route).collect()
    }
}

/// `is_late` where the parameters are only a promise, as they are from Next.js 16 on.
fn adapted<'a>(ev: &Evaluator<'a>, handler: Value<'a>, is_late: bool) -> Value<'a> {
    ev.function(move |ev, call| {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        let params = if is_late { ev.promise(exchange.params) } else { exchange.params };
        let context = ev.object(&[Prop::new("params", params)]);
        let returned = ev.apply(handler, &[ev.native(web::Request(exchange)), context], call.at);
        if web::send(ev, exchange, returned, call.at) {
            ev.may_throw(Value::Error, call.at);
        }
        Value::Undefined
    })
}
