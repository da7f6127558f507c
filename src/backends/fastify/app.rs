//! An instance of Fastify, which records what the start adds to it.
//!
//! Each plugin gets a router of its own, so that `routers` keeps the order and the conditions. Those
//! routers have no paths, as a route's URL already holds its prefixes.

use std::cell::{Cell, RefCell};

use better_any::tid;
use itertools::Itertools;

use super::endpoint::Endpoint;
use super::hooks::Hook;
use super::scope::{Scope, Shelf};
use crate::api::Method;
use crate::api::words::is_among;
use crate::backends::paths::flattened;
use crate::backends::routers::{Coverage, Options, Registry, Router, Service, Target};
use crate::http::matcher::Strictness;
use crate::http::pattern::{Grammar, parse};
use crate::libraries::observers::observer;
use crate::typescript::{
    Call, Evaluator, Loc, Native, Observation, Prop, Props, Tracked, UNKNOWN_PART, Value,
};

/// They change nothing that is described of a route.
const SILENT: &str = "addConstraintStrategy addContentTypeParser addHttpMethod onClose \
    removeAllContentTypeParsers removeContentTypeParser setChildLoggerFactory setGenReqId \
    setNotFoundHandler withTypeProvider";
const ASKING: &str = "addresses close defaultTextParser findRoute getDefaultJsonParser \
    hasConstraintStrategy hasContentTypeParser hasPlugin hasRoute inject printPlugins printRoutes";
const SETTERS: &str = "setReplySerializer setSchemaController setSchemaErrorFormatter \
    setSerializerCompiler setValidatorCompiler";
const RARE_METHODS: &str =
    "copy lock mkcalendar mkcol move propfind proppatch query report search trace unlock";

type Step<'a> = &'a dyn Fn(&Evaluator<'a>);

/// What the running plugin has put off. Fastify loads a plugin only once its parent ends or waits.
#[derive(Default)]
pub struct Queue<'a>(RefCell<Vec<Step<'a>>>);

impl<'a> Queue<'a> {
    fn push(&self, ev: &Evaluator<'a>, step: impl Fn(&Evaluator<'a>) + Copy + 'a) {
        self.0.borrow_mut().push(ev.alloc(step));
    }

    pub fn run(&self, ev: &Evaluator<'a>) {
        for step in self.0.take() {
            ev.deeper(|| {
                step(ev);
                self.run(ev)
            });
        }
    }
}

#[derive(Clone, Copy)]
pub struct App<'a> {
    pub scope: &'a Scope<'a>,
    router: &'a Router<'a>,
    root: &'a Router<'a>,
    queue: &'a Queue<'a>,
}
tid!(App<'a>);

impl<'a> App<'a> {
    pub fn new(
        ev: &Evaluator<'a>,
        (registry, queue): (&'a Registry<'a>, &'a Queue<'a>),
        options: Value<'a>,
        at: Loc<'a>,
    ) -> Self {
        let is = |name, wanted| {
            let given = [ev.field(options, "routerOptions"), Some(options)].into_iter().flatten();
            given.filter_map(|it| ev.field(it, name)).any(|it| ev.truth(it) == Some(wanted))
        };
        let strictness = Strictness {
            minds_case: !is("caseSensitive", false),
            minds_slash: !is("ignoreTrailingSlash", true),
        };
        if ev.field(options, "rewriteUrl").is_some() {
            registry.doubt(at, "`rewriteUrl` is not read, so callers may use other paths");
        }
        let own = Options { is_app: true, strictness, hides_parameters: false };
        let router = registry.router(ev, own, at);
        App { scope: Scope::root(ev, options), router, root: router, queue }
    }

    pub fn serve(&self, ev: &Evaluator<'a>) {
        self.queue.run(ev);
        self.root.service.set(Service::Seen);
    }

    pub fn register(&self, ev: &Evaluator<'a>, given: Value<'a>, options: Value<'a>, at: Loc<'a>) {
        let plugins = ev.cases(ev.awaited(given));
        for plugin in &plugins {
            let add = || {
                let plugin = ev.default_of(ev.force(*plugin));
                let plugin = ev.field(plugin, "default").unwrap_or(plugin);
                let own = Options { is_app: false, ..self.router.options.get() };
                let router = self.router.registry.router(ev, own, at);
                let target = Target::Router(router, usize::MAX, None);
                self.router.add(ev, (Coverage::Below, &[]), target, at);
                let app = App { router, ..*self };
                self.queue.push(ev, move |ev| app.load(ev, plugin, options, at));
                Value::Undefined
            };
            _ = if plugins.len() == 1 { add() } else { ev.maybe(add) };
        }
    }

    fn load(self, ev: &Evaluator<'a>, plugin: Value<'a>, options: Value<'a>, at: Loc<'a>) {
        let options = match ev.force(options) {
            Value::Function(_) => ev.run_call(options, &[ev.native(self)], at),
            Value::Undefined => ev.cell(Props::literal().finish(ev)),
            _ => options,
        };
        // Most packages are wrapped in `fastify-plugin`, and so reach their parent's routes.
        let is_shared = !matches!(ev.force(plugin), Value::Function(_))
            || ev.mark_of(plugin, "Symbol(skip-override)").and_then(|it| ev.truth(it))
                == Some(true);
        let prefixes = match ev.defined(ev.member(options, "prefix", at)) {
            prefix if is_shared || prefix.is(Value::Never) => vec![""],
            // Options that only a type describes have no prefix unless that names one.
            _ if ev.field(options, "prefix").is_none() && !ev.force(options).is_open() => vec![""],
            prefix => ev.likely_texts(prefix),
        };
        for prefix in prefixes {
            let scope = if is_shared { self.scope } else { self.scope.child(ev, prefix) };
            let app = ev.native(App { scope, ..self });
            for hook in self.scope.settings("onRegister").into_iter().filter(|_| !is_shared) {
                ev.run_call(hook, &[app, options], at);
            }
            ev.run_call(plugin, &[app, options, ignoring(ev)], at);
        }
    }

    fn add_hook(
        &self,
        ev: &Evaluator<'a>,
        name: Option<&'a str>,
        function: Value<'a>,
        at: Loc<'a>,
    ) {
        match name {
            Some(name @ ("onRoute" | "onRegister")) => {
                self.scope.add(Shelf::Settings, name, function)
            }
            _ => {
                // One whose turn is not known may do anything.
                let function = if name.is_some() { function } else { Value::UNKNOWN };
                let hook = Hook { scope: self.scope, name: name.unwrap_or("onRequest"), function };
                let target = Target::Functions(ev.alloc_slice(&[ev.native(hook)]));
                self.router.add(ev, (Coverage::Below, &[]), target, at);
            }
        }
    }

    /// `get(url, options, handler)`, of which the last two may be one.
    fn add_shorthand(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) {
        let mut props = Props::literal();
        let (options, handler) = match (call.arg(1), call.arg(2)) {
            (only, Value::Undefined) if matches!(ev.force(only), Value::Object(_)) => (only, None),
            (only, Value::Undefined) => (Value::Undefined, Some(only)),
            (options, handler) => (options, Some(handler)),
        };
        ev.spread_into(&mut props, options);
        props.set(Prop::new("method", Value::Str(ev.alloc_str(&method.to_uppercase()))));
        props.set(Prop::new("url", call.arg(0)));
        handler.into_iter().for_each(|it| props.set(Prop::new("handler", it)));
        self.add_route(ev, props.finish(ev), call);
    }

    fn add_route(&'a self, ev: &Evaluator<'a>, given: Value<'a>, call: &Call<'a>) {
        let path = ev.field(given, "url").or(ev.field(given, "path")).unwrap_or(Value::UNKNOWN);
        let wants_slash = ev.text_field(given, "prefixTrailingSlash") == Some("slash");
        for path in ev.likely_texts(path) {
            let url = Value::Str(ev.alloc_str(&self.scope.url_of(path, wants_slash)));
            let mut props = Props::literal();
            ev.spread_into(&mut props, given);
            let (path, prefix) = (Value::Str(path), Value::Str(self.scope.prefix));
            let added = [("url", url), ("path", url), ("routePath", path), ("prefix", prefix)];
            added.into_iter().for_each(|(name, it)| props.set(Prop::new(name, it)));
            let options = ev.cell(props.finish(ev));
            for hook in self.scope.settings("onRoute") {
                let call = Call::new(ev.alloc_slice(&[options]), call.at);
                ev.shared(|| ev.call_with_this(hook, Value::Native(self), &call));
            }
            self.add_endpoint(ev, ev.force(options), call);
        }
    }

    fn add_endpoint(&'a self, ev: &Evaluator<'a>, options: Value<'a>, call: &Call<'a>) {
        let (at, registry) = (call.at, self.router.registry);
        let option = |name| ev.field(options, name).unwrap_or(Value::UNKNOWN);
        if ev.is_set(options, "websocket") {
            return registry.doubt(at, "this route is left out, as it is a WebSocket");
        }
        if ev.field(options, "constraints").is_some() {
            registry.doubt(at, "the constraints of this route are not described");
        }
        let types = call.type_args.first().copied();
        let endpoint =
            ev.alloc(Endpoint { app: self, options, types, on_error: Cell::default(), at });
        let own = ev.field(options, "errorHandler").map(|it| (it, ev.path_slot(Value::Bool(true))));
        self.queue.push(ev, move |ev| {
            let outer = self.scope.settings("setErrorHandler").into_iter().rev();
            let outer = outer.filter_map(|it| ev.downcast::<super::errors::Handler>(it));
            let all = own.into_iter().chain(outer.map(|it| (it.function, it.is_there)));
            endpoint.on_error.set(ev.alloc_slice(&all.collect_vec()));
        });
        let handler = flattened(ev, &[option("handler")]).pop().unwrap_or(Value::UNKNOWN);
        let target = Target::Functions(ev.alloc_slice(&[Value::Native(endpoint), handler]));
        let methods = flattened(ev, &[option("method")]).into_iter();
        let methods = methods.flat_map(|it| ev.likely_texts(it)).collect_vec();
        for (url, name) in ev.likely_texts(option("url")).into_iter().cartesian_product(methods) {
            let path = ev.alloc_slice(&parse(url, Grammar::Fastify));
            match Method::parse(name) {
                None if name.contains(UNKNOWN_PART) => {
                    registry.doubt(at, "the method of this route is known only at run time")
                }
                None if name != "ALL" => self.router.leave_out(name, at),
                method => self.router.add(ev, (Coverage::Route(method), path), target, at),
            }
        }
    }

    fn decorate(&self, ev: &Evaluator<'a>, shelf: Shelf, call: &Call<'a>) {
        if let Some(name) = ev.text(call.arg(0)) {
            self.scope.add(shelf, name, call.arg(1));
        }
    }

    /// As code reads it of `this`.
    pub fn decorator(
        &self,
        ev: &Evaluator<'a>,
        (shelf, this): (Shelf, Value<'a>),
        name: &str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let value = self.scope.find(ev, shelf, name)?;
        Some(match ev.force(value) {
            Value::Object(own) if let Some(getter) = ev.prop(own, "getter") => {
                ev.call_with_this(getter.value, this, &Call::new(&[], at))
            }
            // Earlier requests may have filled it.
            _ if ev.in_request() => ev.without_placeholders(value),
            _ => value,
        })
    }

    /// A method that only the start can call.
    fn build(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (first, at) = (call.arg(0), call.at);
        match name {
            "register" => self.register(ev, first, call.arg(1), at),
            "route" => self.add_route(ev, first, call),
            "addHook" => self.add_hook(ev, ev.text(first), call.arg(1), at),
            "decorate" => self.decorate(ev, Shelf::Instance, call),
            "decorateRequest" => self.decorate(ev, Shelf::Request, call),
            "decorateReply" => self.decorate(ev, Shelf::Reply, call),
            "addSchema" => {
                let schema = ev.default_of(ev.resolve(first));
                let id = ev.text_field(schema, "$id");
                id.into_iter().for_each(|id| self.scope.add(Shelf::Schemas, id, schema));
            }
            "setErrorHandler" => {
                self.scope.add(Shelf::Settings, name, super::errors::Handler::value(ev, first))
            }
            "after" if call.args.is_empty() => {}
            "after" => self.queue.push(ev, move |ev| {
                ev.run_call(first, &[Value::Null, ignoring(ev), ignoring(ev)], at);
            }),
            "ready" | "then" => {
                if std::ptr::eq(self.router, self.root) || name == "then" {
                    self.queue.run(ev);
                }
                self.root.service.update(|it| it.max(Service::Possible));
                let given = if name == "then" { Value::Native(self) } else { Value::Null };
                call.args.iter().take(1).for_each(|it| _ = ev.apply(*it, &[given], at));
                return Some(ev.promise(Value::Native(self)));
            }
            "listen" => {
                if ev.field(self.scope.options, "https").is_none() {
                    self.router.registry.note_port(ev, ev.field(first, "port").unwrap_or(first));
                }
                self.serve(ev);
                return Some(ev.promise(Value::String));
            }
            _ if is_among(SETTERS, name) => self.scope.add(Shelf::Settings, name, first),
            _ if is_among(RARE_METHODS, name) => self.router.leave_out(name, at),
            _ if name == "all" || Method::parse(name).is_some() => {
                self.add_shorthand(ev, name, call)
            }
            _ => return None,
        }
        Some(Value::Native(self))
    }
}

/// The `done` of a plugin.
fn ignoring<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.function(|_, _| Value::Undefined)
}

impl<'a> Native<'a> for App<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let own = self.decorator(ev, (Shelf::Instance, Value::Native(self)), name, at);
        own.or_else(|| match name {
            "log" => Some(observer(ev, name)),
            "prefix" if !self.scope.prefix.contains(UNKNOWN_PART) => {
                Some(Value::Str(self.scope.prefix))
            }
            "prefix" | "version" | "pluginName" | "listeningOrigin" => Some(Value::String),
            // That is how `serving` tells an app that it is served.
            "fetch" if ev.is_starting() => {
                self.serve(ev);
                None
            }
            _ => None,
        })
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        if !ev.in_handler() {
            self.scope.add(Shelf::Instance, name, value);
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let key = ev.text(call.arg(0));
        // A plugin whose code is not read may have added one.
        let has = |shelf| match key.and_then(|it| self.scope.find(ev, shelf, it)) {
            Some(_) => Value::Bool(true),
            None => Value::Boolean,
        };
        Some(match name {
            _ if self.scope.find(ev, Shelf::Instance, name).is_some() => return None,
            "hasDecorator" => has(Shelf::Instance),
            "hasRequestDecorator" => has(Shelf::Request),
            "hasReplyDecorator" => has(Shelf::Reply),
            "getDecorator" => key.and_then(|it| self.member(ev, it, call.at))?,
            "getSchema" => key.and_then(|it| self.scope.find(ev, Shelf::Schemas, it))?,
            "getSchemas" => ev.object(&self.scope.all(Shelf::Schemas)),
            _ if is_among(SILENT, name) => Value::Native(self),
            _ if is_among(ASKING, name) => Value::UNKNOWN,
            _ if !ev.is_starting() || ev.in_handler() => return None,
            // What an unread plugin adds, such as `use`, may itself add a hook.
            _ => self.build(ev, name, call).unwrap_or_else(|| {
                let causes = self.scope.settings("unread");
                ev.call_unknown(causes.last().copied().unwrap_or(Value::UNKNOWN), call)
            }),
        })
    }

    fn awaited(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        if ev.is_starting() {
            self.queue.run(ev);
        }
        None
    }

    fn is_built_in_order(&self) -> bool {
        true
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

/// Code that is not followed may add routes, hooks and decorators.
impl<'a> Tracked<'a> for App<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        if let (Observation::Escaped(escape), false) = (observation, ev.in_handler()) {
            self.router.observe(ev, observation);
            self.scope.add(Shelf::Settings, "unread", escape.cause);
            self.add_hook(ev, Some("onRequest"), escape.cause, escape.at);
        }
    }
}
