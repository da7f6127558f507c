//! Registers an app's middlewares and the methods of its controllers, in NestJS's order.

use itertools::Itertools;

use super::endpoint::{Argument, Endpoint};
use super::injector::Injector;
use super::middleware::{self, Served};
use super::modules::{Module, choices};
use super::packages::{Effect, effect_of};
use super::paths::{ANY_METHOD, Addressing, Selector, joined, method_of, texts};
use super::pipeline::{self, Action, Filters};
use super::reply;
use crate::api::Method;
use crate::backends::routers::{Coverage, Router, Target};
use crate::http::Described;
use crate::http::pattern::{Grammar, parse};
use crate::typescript::{Evaluator, Gap, Item, Loc, Parameter, Presence, Reach, Value};

pub struct Enhancers<'a> {
    pub guards: Vec<Item<'a>>,
    pub interceptors: Vec<Item<'a>>,
    pub pipes: Vec<Item<'a>>,
    pub filters: Vec<Item<'a>>,
}

/// An app as it is when it starts.
pub struct Setup<'a> {
    pub injector: &'a Injector<'a>,
    pub router: &'a Router<'a>,
    pub adapter: Value<'a>,
    pub grammar: Grammar,
    pub addressing: Addressing<'a>,
    pub global: Enhancers<'a>,
    pub at: Loc<'a>,
}

struct Route<'a> {
    served: Served<'a>,
    steps: &'a [Value<'a>],
    is_sure: bool,
    at: Loc<'a>,
}

pub fn register<'a>(ev: &Evaluator<'a>, setup: &Setup<'a>) {
    let Setup { injector, router, adapter, at, .. } = *setup;
    setup.doubt_what_is_unread(ev);
    let mut routes = Vec::new();
    for module in injector.modules.all.iter() {
        for controller in module.controllers {
            let own = ev.shared(|| setup.routes_of(ev, module, ev.force(controller.value)));
            let is_sure = module.is_sure.get() && controller.presence == Presence::One;
            routes.extend(own.into_iter().map(|it| Route { is_sure: it.is_sure && is_sure, ..it }));
        }
    }
    if reply::is_fastify(ev, adapter, at) {
        // Its router prefers a fixed segment, wherever that is declared.
        let rank = |segment: &str| (segment.contains('*'), segment.contains(':'));
        routes.sort_by_cached_key(|it| it.served.path.split('/').map(rank).collect_vec());
    }
    let served = routes.iter().map(|it| it.served).collect_vec();
    for (bound, is_sure) in middleware::bound(ev, injector, &setup.addressing, &served) {
        setup.add(ev, (bound.coverage, bound.path), &[bound.step], is_sure, bound.at);
    }
    for late in ev.iterate(ev.member(adapter, "lateMiddlewares", at)) {
        setup.add(ev, (Coverage::Below, ""), &[late.value], late.presence == Presence::One, at);
    }
    for Route { served: Served { method, path, .. }, steps, is_sure, at } in routes {
        match Method::parse(method) {
            None if method != ANY_METHOD => router.leave_out(method, at),
            method => setup.add(ev, (Coverage::Route(method), path), steps, is_sure, at),
        }
    }
    let filters = setup.filters(ev, &setup.global.filters);
    setup.add(ev, (Coverage::Below, ""), &[filters], true, at);
}

impl<'a> Setup<'a> {
    fn add(
        &self,
        ev: &Evaluator<'a>,
        (coverage, path): (Coverage, &'a str),
        steps: &[Value<'a>],
        is_sure: bool,
        at: Loc<'a>,
    ) {
        let add = || {
            let path = ev.alloc_slice(&parse(path, self.grammar));
            self.router.add(ev, (coverage, path), Target::Functions(ev.alloc_slice(steps)), at);
            Value::Undefined
        };
        _ = if is_sure { add() } else { ev.maybe(add) };
    }

    fn filters(&self, ev: &Evaluator<'a>, all: &[Item<'a>]) -> Value<'a> {
        let Setup { injector, adapter, .. } = *self;
        ev.native(Filters {
            injector,
            adapter,
            all: ev.alloc_slice(all),
            global: self.global.filters.len(),
        })
    }

    fn doubt_what_is_unread(&self, ev: &Evaluator<'a>) {
        let registry = self.router.registry;
        if self.addressing.excluded.iter().any(|it| !it.is_known()) {
            registry.doubt(self.at, "which routes have no global prefix is known only at run time");
        }
        if let Some(at) = self.injector.early_read(ev) {
            let cause = ev.gap(
                "a provider reads the request while it is built",
                "Read it in a guard or a method, or set `security` in an overlay.",
                at,
            );
            let doubt = ev.function(move |ev, call| {
                ev.escape(cause, &[], Reach::CREDENTIALS, at);
                ev.apply(call.arg(2), &[], at)
            });
            self.add(ev, (Coverage::Below, ""), &[doubt], true, at);
        }
        let import = |it: Value<'a>| it.gap().and_then(Gap::import);
        for (module, at) in self.injector.modules.unread.iter().unique_by(|it| import(it.0)) {
            let at = if at.source.package.is_some() { self.at } else { at };
            let cause = match import(module) {
                Some(name) if effect_of(name) == Effect::None => continue,
                Some(name) if effect_of(name) == Effect::AddsRoutes => {
                    registry.doubt(at, format!("the routes that `{name}` adds are left out"));
                    continue;
                }
                Some(name) => {
                    ev.alloc_str(&format!("a module comes from `{name}`, whose code is not read"))
                }
                None => "a part of this module is known only at run time",
            };
            let unnamed =
                Gap::new(cause, "Write it out, or describe what it adds in an overlay.", Some(at));
            let gap = Gap {
                cause,
                ..*module.gap().filter(|it| it.import().is_some()).unwrap_or(&unnamed)
            };
            self.router.add(
                ev,
                (Coverage::Below, &[]),
                Target::Unread(Value::Unknown(Some(ev.alloc(gap)))),
                at,
            );
        }
    }

    /// What `RouterModule` puts before the paths of a module.
    fn module_paths(&self, ev: &Evaluator<'a>, module: &Module<'a>) -> Vec<&'a str> {
        let all = self.injector.all_under(ev, "~module path").into_iter().map(|it| it.value);
        let mut own = all.filter(|it| {
            ev.field(*it, "module").is_some_and(|it| ev.is_same_key(it, module.class))
        });
        own.next_back().and_then(|it| ev.field(it, "path")).map_or(vec![""], |it| texts(ev, it))
    }

    fn routes_of(
        &self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        class: Value<'a>,
    ) -> Vec<Route<'a>> {
        let (Some(&at), Some(own)) =
            (ev.declarations(class).first(), ev.metadata("path", class, None))
        else {
            let at = ev.declarations(module.class).first().copied().unwrap_or(self.at);
            self.router
                .registry
                .doubt(at, "a controller of this module is not known, and its routes are left out");
            return Vec::new();
        };
        if ev.unread_decorator(class, None, None).is_some() {
            self.router
                .registry
                .doubt(at, "a decorator of this controller is not followed, and may add routes");
        }
        let starts = self
            .module_paths(ev, module)
            .into_iter()
            .cartesian_product(texts(ev, own))
            .collect_vec();
        let prototype = ev.member(class, "prototype", at);
        let mut routes = Vec::new();
        for (name, at) in ev.methods_of(class) {
            let function = ev.member(prototype, name, at);
            let Some(paths) = ev.metadata("path", function, None) else { continue };
            let method = method_of(ev, ev.metadata("method", function, None));
            let version =
                [function, class].into_iter().find_map(|it| ev.metadata("__version__", it, None));
            let version = version.or(self.addressing.default_version);
            // A header or the host decides whether it gets a request.
            let is_sure = !(self.addressing.has_hidden_versions && version.is_some())
                && ev.metadata("host", class, None).is_none();
            let steps = self.steps(ev, module, class, (name, function, method), at);
            for ((outer, inner), own) in starts.iter().cartesian_product(texts(ev, paths)) {
                let route = Selector { path: joined(ev, &[outer, inner, own]), method };
                let all = self.addressing.paths(ev, route, version).into_iter();
                routes.extend(all.map(|path| Route {
                    served: Served { class, method, path },
                    steps,
                    is_sure,
                    at,
                }));
            }
        }
        routes
    }

    fn instances(
        &self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        list: Option<Value<'a>>,
    ) -> Vec<Item<'a>> {
        let all = list.into_iter().flat_map(|it| choices(ev, it, self.at));
        all.map(|it| Item { value: self.injector.built(ev, module, it.value), ..it }).collect()
    }

    /// What a request meets in turn, and last the handler of errors.
    fn steps(
        &self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        class: Value<'a>,
        (name, method, verb): (&'a str, Value<'a>, &str),
        at: Loc<'a>,
    ) -> &'a [Value<'a>] {
        let noted = |key| [class, method].map(|it| ev.metadata(key, it, None));
        let around = |global: &[Item<'a>], key| {
            let own = noted(key).into_iter().flat_map(|it| self.instances(ev, module, it));
            global.iter().copied().chain(own).collect_vec()
        };
        let pipes = around(&self.global.pipes, "__pipes__");
        let parameters = ev.parameters_of(class, Some(name)).into_iter().enumerate();
        let arguments = parameters.map(|it| self.argument(ev, module, (class, name), it, &pipes));
        let usual = Value::Num(if verb == "POST" { 201.0 } else { 200.0 });
        let endpoint = ev.alloc(Endpoint {
            class,
            controller: self.injector.built(ev, module, class),
            name,
            method,
            adapter: self.adapter,
            arguments: ev.alloc_slice(&arguments.collect_vec()),
            interceptors: ev.alloc_slice(&around(&self.global.interceptors, "__interceptors__")),
            status: ev.metadata("__httpCode__", method, None).unwrap_or(usual),
            at,
        });
        // A decorator that is not followed may put a guard on it.
        let unread = [(class, None), (ev.member(class, "prototype", at), Some(name))];
        let unread =
            unread.into_iter().filter_map(|(it, member)| ev.unread_decorator(it, member, None));
        let guards =
            around(&self.global.guards, "__guards__").into_iter().chain(unread.map(Item::one));
        let definitions = noted("~definitions").into_iter().flatten().flat_map(|it| ev.iterate(it));
        let mut steps = definitions.map(|it| ev.native(Described(it.value))).collect_vec();
        steps.extend(guards.map(|it| pipeline::guard(ev, endpoint, it)));
        steps.push(ev.native(Action(endpoint)));
        steps.push(self.filters(ev, &around(&self.global.filters, "__exceptionFilters__")));
        ev.alloc_slice(&steps)
    }

    fn argument(
        &self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        (class, name): (Value<'a>, &'a str),
        (position, parameter): (usize, Parameter<'a>),
        shared_pipes: &[Item<'a>],
    ) -> Argument<'a> {
        let prototype = ev.member(class, "prototype", self.at);
        let noted =
            ev.metadata(ev.alloc_str(&format!("~argument{position}")), prototype, Some(name));
        let part = |key| noted.and_then(|it| ev.field(it, key)).filter(|it| !it.is_nullish());
        let unread = || ev.unread_decorator(prototype, Some(name), Some(position));
        let (data, kind) =
            (part("data").unwrap_or(Value::Undefined), part("type").and_then(|it| ev.text(it)));
        let own_pipes = self.instances(ev, module, part("pipes"));
        Argument {
            read: part("read")
                .or_else(unread)
                .unwrap_or_else(|| ev.function(|_, _| Value::Undefined)),
            data,
            kind,
            metatype: parameter.class,
            schema: part("schema").unwrap_or(Value::Undefined),
            pipes: kind.map_or(&[], |_| ev.alloc_slice(&[shared_pipes, &own_pipes].concat())),
            takes_over: part("takesOver").is_some_and(|it| ev.truth(it) != Some(false)),
        }
    }
}
