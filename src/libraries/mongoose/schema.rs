//! `new Schema(…)`, and what statements and plugins add to it.

use std::cell::{Cell, OnceCell};

use better_any::tid;

use super::Registry;
use super::paths::{self, Path};
use crate::api::words::is_among;
use crate::libraries::row::{assign, literal, props_of};
use crate::typescript::{Call, Evaluator, Loc, Log, Native, Value};

/// They add statics or checks, and leave documents as they are.
const PLAIN_PLUGINS: &str = "mongoose-paginate mongoose-paginate-v2 mongoose-aggregate-paginate-v2 \
    mongoose-unique-validator";

pub struct Schema<'a> {
    pub registry: &'a Registry<'a>,
    pub definitions: Log<'a, Value<'a>>,
    options: Value<'a>,
    pub methods: Value<'a>,
    pub statics: Value<'a>,
    pub query_helpers: Value<'a>,
    pub virtuals: Log<'a, &'a Virtual<'a>>,
    hooks: Log<'a, (&'a str, Call<'a>)>,
    /// Something that is not followed may have changed what its documents send.
    pub is_unsure: Cell<bool>,
    paths: OnceCell<&'a [Path<'a>]>,
    pub prototype: OnceCell<Value<'a>>,
    pub unset_on_save: OnceCell<&'a [&'a str]>,
    pub at: Loc<'a>,
}
tid!(Schema<'a>);

pub struct Virtual<'a> {
    pub name: &'a str,
    /// Those of one that `populate` fills.
    pub options: Value<'a>,
    pub getter: Cell<Option<Value<'a>>>,
    pub has_setter: Cell<bool>,
}
tid!(Virtual<'a>);

impl<'a> Native<'a> for Virtual<'a> {
    fn invoke(&'a self, _: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if name == "get" {
            self.getter.set(Some(call.arg(0)));
        }
        self.has_setter.update(|has| has || name == "set");
        Some(Value::Native(self))
    }
}

impl<'a> Schema<'a> {
    pub fn new(
        ev: &Evaluator<'a>,
        registry: &'a Registry<'a>,
        definition: Value<'a>,
        given: Value<'a>,
        at: Loc<'a>,
    ) -> &'a Self {
        let copy = |source: Option<Value<'a>>| {
            let target = literal(ev, &[]);
            source.into_iter().for_each(|it| assign(ev, target, it, at));
            target
        };
        let schema = ev.alloc(Schema {
            registry,
            definitions: Log::new(ev),
            options: copy(Some(given)),
            methods: copy(ev.field(given, "methods")),
            statics: copy(ev.field(given, "statics")),
            query_helpers: copy(ev.field(given, "query")),
            virtuals: Log::new(ev),
            hooks: Log::new(ev),
            // Outside the start, the statements that follow it are not run.
            is_unsure: Cell::new(!ev.is_starting()),
            paths: OnceCell::new(),
            prototype: OnceCell::new(),
            unset_on_save: OnceCell::new(),
            at,
        });
        schema.definitions.push(definition);
        for it in ev.field(given, "virtuals").map_or(&[][..], |it| props_of(ev, it)) {
            let options = ev.field(it.value, "options").unwrap_or(Value::Undefined);
            let getter = Cell::new(ev.field(it.value, "get"));
            let has_setter = Cell::new(ev.field(it.value, "set").is_some());
            schema.virtuals.push(ev.alloc(Virtual { name: it.name, options, getter, has_setter }));
        }
        schema
    }

    pub fn option(&self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        match ev.member(self.options, name, self.at) {
            Value::Undefined => self.registry.setting(name).unwrap_or(Value::Undefined),
            own => own,
        }
    }

    /// They are worked out once, when the start has added all that it will.
    pub fn paths(&'a self, ev: &Evaluator<'a>) -> &'a [Path<'a>] {
        match self.paths.get() {
            Some(known) => known,
            None if ev.is_starting() => paths::of_schema(ev, self),
            None => self.paths.get_or_init(|| ev.shared(|| paths::of_schema(ev, self))),
        }
    }

    /// The functions that run before (`pre`) or after (`post`) an operation, or may.
    pub fn hooks(&self, ev: &Evaluator<'a>, when: &str, operation: &'a str) -> Vec<Value<'a>> {
        let test = Call::new(ev.alloc_slice(&[Value::Str(operation)]), self.at);
        let fits = |pattern: Value<'a>| match ev.force(pattern) {
            Value::Regex(_) => ev.truth(ev.invoke(pattern, "test", &test)) != Some(false),
            _ => ev.text(pattern).is_none_or(|it| it == operation),
        };
        let applies = |patterns| match ev.force(patterns) {
            Value::List(_) => ev.iterate(patterns).iter().any(|it| fits(it.value)),
            _ => fits(patterns),
        };
        let all = self.hooks.iter().filter(|(it, call)| *it == when && applies(call.arg(0)));
        all.filter_map(|(_, call)| call.args.last().copied()).collect()
    }

    pub fn plug_in(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) {
        let package = match ev.force(ev.default_of(call.arg(0))) {
            plugin @ Value::Function(_) => {
                ev.apply(plugin, &[Value::Native(self), call.arg(1)], call.at);
                return;
            }
            other => other.gap().and_then(|it| it.import()),
        };
        self.is_unsure.update(|was| was || !package.is_some_and(|it| is_among(PLAIN_PLUGINS, it)));
    }

    /// As plugins see them.
    fn path_types(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        let all = paths::flattened(ev, self.paths(ev), "").into_iter();
        let types = all.map(|(name, it)| (name, literal(ev, &[("options", it.options)])));
        literal(ev, &types.collect::<Vec<_>>())
    }
}

impl<'a> Native<'a> for Schema<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            "options" => self.options,
            "methods" => self.methods,
            "statics" => self.statics,
            "query" => self.query_helpers,
            "obj" => self.definitions.iter().next()?,
            "paths" => self.path_types(ev),
            _ => return None,
        })
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.member(ev, name, self.at).into_iter().for_each(|it| assign(ev, it, value, self.at));
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let key = ev.text(call.arg(0));
        let add_to = |target| {
            let added = key.map_or(call.arg(0), |key| literal(ev, &[(key, call.arg(1))]));
            assign(ev, target, added, call.at)
        };
        match name {
            "get" => return Some(self.option(ev, key?)),
            // No route may see what another has added.
            _ if !ev.is_starting() && !self.is_unsure.get() => return None,
            "set" => add_to(self.options),
            "method" => add_to(self.methods),
            "static" => add_to(self.statics),
            "add" if call.args.len() == 1 => self.definitions.push(call.arg(0)),
            "plugin" => self.plug_in(ev, call),
            "pre" | "post" => self.hooks.push((name, *call)),
            "index" | "searchIndex" | "on" => {}
            "path" if call.args.len() == 1 => {
                return Some(ev.namespace(move |_, name| {
                    self.is_unsure
                        .update(|was| was || is_among("default get required select set", name));
                    Some(Value::UNKNOWN)
                }));
            }
            "virtual" if let Some(name) = key => {
                let (getter, has_setter) = Default::default();
                let it = ev.alloc(Virtual { name, options: call.arg(1), getter, has_setter });
                self.virtuals.push(it);
                return Some(Value::Native(it));
            }
            _ => {
                self.is_unsure.set(true);
                return None;
            }
        }
        Some(Value::Native(self))
    }
}
