//! Next.js: the App Router's route handlers, and the Pages Router's API routes.

mod auth;
mod files;
mod proxy;
mod runtime;

use anyhow::Result;

use self::files::File;
use self::proxy::Proxy;
use crate::api::Method;
use crate::diagnostic::Code;
use crate::http::{Backend, Exchange, Findings, Handler, Listing, Route, pattern, web};
use crate::project::Project;
use crate::typescript::{Evaluator, Library, Loc, Prop, Site, Space, Value};

pub struct Next<'a> {
    project: &'a Project,
    files: Vec<File>,
}

struct App<'r, 'a> {
    ev: &'r Evaluator<'a>,
    next: &'a Next<'a>,
    findings: &'r Findings,
    base: &'a str,
    proxy: Option<Proxy<'a>>,
}

impl<'a> Listing<'a> for App<'_, 'a> {
    fn count(&self) -> usize {
        self.next.files.len()
    }

    fn routes(&self, group: usize) -> Vec<Route<'a>> {
        let App { ev, next, findings, base, proxy } = self;
        let placed = |route: Route<'a>| Route {
            middlewares: proxy
                .iter()
                .flat_map(|it| it.before(ev, &pattern::sample(route.pattern)))
                .collect(),
            pattern: ev.alloc_str(&super::routers::joined(base, route.pattern)),
            ..route
        };
        next.routes(ev, &next.files[group], findings).into_iter().map(placed).collect()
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
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        match (specifier.split('/').next()?, space) {
            ("next", Space::Value) => runtime::export(ev, specifier, name),
            ("next-auth", Space::Value) => auth::export(ev, specifier, name),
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
        let root = &self.project.root;
        let (base, proxy) = (files::base_path(ev, root), Proxy::find(ev, root, findings));
        Ok(Box::new(App { ev, next: self, findings, base, proxy }))
    }

    /// A handler of the Pages Router gets every method. It has those that it names, or else the
    /// one that its use of the body suggests.
    fn serves(&self, route: &Route<'a>, exchange: &Exchange<'a>) -> bool {
        let (source, method) = (route.handler.at.source, route.method);
        let is_named = ['"', '\'']
            .iter()
            .any(|quote| source.mentions(&format!("{quote}{}{quote}", method.name())));
        let is_chosen_elsewhere = exchange.reads_method.get() && !source.mentions("method");
        let is_usual = method == if exchange.reads_body.get() { Method::Post } else { Method::Get };
        let is_meant = if exchange.reads_method.get() && is_named {
            true
        } else {
            is_chosen_elsewhere || is_usual
        };
        !route.is_tentative || (exchange.may_succeed() && is_meant)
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
    pub fn new(project: &'a Project) -> Self {
        Next { project, files: files::find(&project.root) }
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
                handler.value = adapted(ev, value);
            }
            Some(Route {
                error_handler: Some(ev.function(runtime::answer_error)),
                catch_all: file.catch_all.as_deref().map(|it| ev.alloc_str(it)),
                list_parameter: file.catch_all.as_deref().map(|it| ev.alloc_str(it)),
                query_has_parameters: file.is_page,
                is_tentative: file.is_page,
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

fn adapted<'a>(ev: &Evaluator<'a>, handler: Value<'a>) -> Value<'a> {
    ev.function(move |ev, call| {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        // They are a promise from Next.js 15 on, and `await` takes them either way.
        let context = ev.object(&[Prop::new("params", exchange.params)]);
        let returned = ev.apply(handler, &[ev.native(web::Request(exchange)), context], call.at);
        if web::send(ev, exchange, returned, call.at) {
            ev.may_throw(Value::Error, call.at);
        }
        Value::Undefined
    })
}
