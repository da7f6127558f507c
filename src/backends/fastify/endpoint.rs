//! One route with its options, and all that a request meets on its way through it.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use super::app::App;
use super::errors::{self, Handlers};
use super::hooks::{self, Bound, Hook};
use super::scope::Shelf;
use super::serializer::Serializer;
use crate::backends::routers::Entry;
use crate::http::{Exchange, Middlewares, Route};
use crate::libraries::observers::observer;
use crate::stand_ins::fastify_reply::{DECORATORS, REPLACER, Reply, SERIALIZER};
use crate::typescript::{
    Call, Evaluator, Loc, Native, Object, Presence, Prop, Props, Space, Value,
};

/// The member of the request that holds its endpoint.
const ENDPOINT: &str = "~endpoint";

pub struct Endpoint<'a> {
    pub app: &'a App<'a>,
    pub options: Value<'a>,
    /// The type argument of its registration.
    pub types: Option<Value<'a>>,
    pub on_error: Cell<Handlers<'a>>,
    pub at: Loc<'a>,
}
tid!(Endpoint<'a>);

/// It is the first middleware of its route.
impl<'a> Native<'a> for Endpoint<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        // Hooks replace these, each for its own request.
        for Prop { name, value, .. } in self.app.scope.all(Shelf::Request) {
            if ev.force(value).is_nullish() || ev.force(value).constant().is_some() {
                exchange.set_local(ev, name, value);
            }
        }
        ev.apply(call.arg(2), &[], call.at)
    }
}

impl<'a> Endpoint<'a> {
    pub fn of(exchange: &Exchange<'a>) -> Option<&'a Self> {
        exchange.assigned(ENDPOINT)?.downcast()
    }

    pub fn option(&self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        ev.field(self.options, name).filter(|it| !ev.force(*it).is_nullish())
    }

    /// The route's own, or else what its instance's `setter` has been given.
    pub fn setting(&self, ev: &Evaluator<'a>, name: &str, setter: &str) -> Value<'a> {
        let set = || self.app.scope.settings(setter).pop();
        let given = || ev.field(self.app.scope.options, name);
        self.option(ev, name).or_else(set).or_else(given).unwrap_or(Value::Undefined)
    }

    /// Calls a function of the stand-in that says what Fastify makes of schemas.
    pub fn ask(&self, ev: &Evaluator<'a>, name: &'a str, args: &[Value<'a>]) -> Value<'a> {
        let function = ev.provided("oas-extract/fastify-schemas", name, Space::Value, self.at);
        let mut named = Props::literal();
        self.app.scope.all(Shelf::Schemas).into_iter().for_each(|it| named.set(it));
        // A controller of the project's brings its own compilers.
        let is_own = !self.app.scope.settings("setSchemaController").is_empty()
            || ev.field(self.app.scope.options, "schemaController").is_some();
        let compiler = |name, setter| match self.setting(ev, name, setter) {
            Value::Undefined if is_own => Value::UNKNOWN,
            own => own,
        };
        let or_none = |it: Option<Value<'a>>| it.unwrap_or(Value::Undefined);
        let remedy = "Write it out as JSON Schema, or describe the route in an overlay.";
        let context = [
            ("named", named.finish(ev)),
            ("unread", ev.gap("a schema of this route is not read", remedy, self.at)),
            ("ajv", or_none(ev.field(self.app.scope.options, "ajv"))),
            ("attachValidation", or_none(self.option(ev, "attachValidation"))),
            ("formatter", self.setting(ev, "schemaErrorFormatter", "setSchemaErrorFormatter")),
            ("validatorCompiler", compiler("validatorCompiler", "setValidatorCompiler")),
            ("serializerCompiler", compiler("serializerCompiler", "setSerializerCompiler")),
        ];
        let context = ev.object(&context.map(|(name, it)| Prop::new(name, it)));
        ev.apply(function.unwrap_or(Value::UNKNOWN), &[&[context], args].concat(), self.at)
    }

    /// Those of its scopes, whenever they are added, and then its own.
    fn hooks(
        &self,
        ev: &Evaluator<'a>,
        name: &str,
        (entry, all): (&Entry<'a>, &[&Entry<'a>]),
    ) -> Vec<Bound<'a>> {
        let this = Value::Native(self.app);
        let added = all.iter().filter_map(|it| {
            let hook = it.functions.first()?.downcast::<Hook>()?;
            (hook.name == name && self.app.scope.is_within(hook.scope)).then(|| Bound {
                function: hook.function,
                this,
                is_sure: it.comes_with(entry),
                at: it.layer().at,
            })
        });
        let mut hooks = added.collect_vec();
        let mut add =
            |function, is_sure| hooks.push(Bound { function, this, is_sure, at: self.at });
        let cases = self.option(ev, name).map_or_else(Vec::new, |it| ev.cases(it));
        for case in cases.iter().filter(|it| !it.is_nullish()) {
            match ev.force(*case) {
                Value::List(_) => ev
                    .iterate(*case)
                    .iter()
                    .for_each(|it| add(it.value, cases.len() == 1 && it.presence == Presence::One)),
                _ => add(*case, cases.len() == 1),
            }
        }
        // Options that are not spelled out may hold any hook.
        if let (Value::Object(Object { rest: Some(rest), .. }), "onRequest") = (self.options, name)
            && ev.force(*rest).is_open()
        {
            add(*rest, false);
        }
        hooks
    }

    fn validators(&self, ev: &Evaluator<'a>) -> Vec<Value<'a>> {
        let Some(schema) = self.option(ev, "schema") else { return Vec::new() };
        let (at, enforce) = (self.at, ev.provided("oas-extract", "enforce", Space::Value, self.at));
        // So that each validator has the place of its route.
        let enforce =
            ev.function(move |ev, call| ev.apply(enforce.unwrap_or(Value::UNKNOWN), call.args, at));
        vec![ev.shared(|| self.ask(ev, "validator", &[schema, enforce]))]
    }

    /// Puts the hooks, the schemas and the handlers of errors around a route's handler.
    pub fn complete(
        &'a self,
        ev: &Evaluator<'a>,
        entries: (&Entry<'a>, &[&Entry<'a>]),
        route: &mut Route<'a>,
    ) {
        // Where another route of the same path may answer, none of this is sure.
        let is_only = route.middlewares.iter().all(|it| it.is_sure);
        let group = |list: &[Value<'a>], is_sure, at| Middlewares {
            list: ev.list_of(list.iter().copied()),
            mounted: 0,
            is_sure: is_sure && is_only,
            at,
        };
        let hooks = |name| self.hooks(ev, name, entries);
        let stage = |name| {
            let each = hooks(name).into_iter();
            each.map(move |it| {
                group(&[it.as_middleware(ev, name == "preParsing")], it.is_sure, it.at)
            })
        };
        let before = ["onRequest", "preParsing", "preValidation"].into_iter().flat_map(stage);
        let validators = group(&self.validators(ev), true, self.at);
        route.middlewares.extend(before.chain([validators]).chain(stage("preHandler")));

        let serializer = Serializer::new(ev, self);
        let [early, late] = ["preSerialization", "onSend"].map(|it| ev.alloc_slice(&hooks(it)));
        let with_reply = |call: &Call<'a>| call.arg(0).downcast::<Reply>().copied();
        let serialize = ev.function(move |ev, call| {
            let Some(reply) = with_reply(call) else { return Value::UNKNOWN };
            let payload = early.iter().fold(call.arg(1), |it, hook| hook.applied(ev, reply, it));
            serializer.serialized(ev, reply, payload, call.at)
        });
        let replace = ev.function(move |ev, call| {
            Value::Bool(with_reply(call).is_some_and(|it| hooks::replace_content(ev, late, it)))
        });
        let decorator = ev.function(move |ev, call| {
            let find = |name| self.app.decorator(ev, (Shelf::Reply, call.arg(0)), name, call.at);
            ev.text(call.arg(1)).and_then(find).unwrap_or(Value::Never)
        });
        let members = [
            (ENDPOINT, Value::Native(self)),
            (SERIALIZER, serialize),
            (REPLACER, replace),
            (DECORATORS, decorator),
        ];
        route.request_members.extend(members.map(|(name, it)| Prop::new(name, it)));
        route.error_handler =
            Some(errors::handler(ev, self, serializer, ev.alloc_slice(&hooks("onError"))));
        route.definitions.extend(self.option(ev, "schema"));
    }

    /// What Fastify and the plugins put on `request`.
    pub fn request_member(
        &self,
        ev: &Evaluator<'a>,
        request: Value<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let option = |name| self.option(ev, name).unwrap_or(Value::Undefined);
        let with_route = |own: Value<'a>| {
            let mut props = Props::literal();
            ev.spread_into(&mut props, own);
            ["url", "method"].into_iter().for_each(|it| props.set(Prop::new(it, option(it))));
            props.finish(ev)
        };
        Some(match name {
            "raw" => request,
            "id" => Value::String,
            "log" => observer(ev, name),
            "server" => Value::Native(self.app),
            "is404" => Value::Bool(false),
            "routeOptions" | "context" => {
                let config = with_route(option("config"));
                let own = [("schema", option("schema")), ("config", config)];
                let all = own.into_iter().chain(["url", "method"].map(|it| (it, option(it))));
                ev.object(&all.map(|(name, it)| Prop::new(name, it)).collect_vec())
            }
            // Fastify 4 has these too.
            "routeConfig" => with_route(option("config")),
            "routeSchema" => option("schema"),
            "routerPath" => option("url"),
            "routerMethod" => option("method"),
            "getDecorator" | "setDecorator" => {
                ev.function(move |ev, call| match (ev.text(call.arg(0)), request) {
                    (Some(key), _) if name == "getDecorator" => ev.member(request, key, call.at),
                    (Some(key), Value::Native(own)) => {
                        own.set_member(ev, key, call.arg(1));
                        Value::Undefined
                    }
                    _ => {
                        ev.call_unknown(Value::UNKNOWN, &Call::new(ev.alloc_slice(&[request]), at))
                    }
                })
            }
            _ => self.app.decorator(ev, (Shelf::Request, request), name, at)?,
        })
    }
}
