//! Finds the provider of a token, and builds it when code first uses it.

use better_any::tid;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::context::CurrentRequest;
use super::modules::{Module, Modules, Provider, choices, referred};
use super::stand_in;
use crate::typescript::{Call, Evaluator, Item, Loc, Log, Native, Presence, Prop, Value, address};

const REQUEST: &str = "REQUEST";

/// As a value, it is NestJS's `ModuleRef`.
pub struct Injector<'a> {
    pub modules: Modules<'a>,
    /// The guards, pipes and the like that were named by their classes, by the address of their module.
    built: Log<'a, (usize, Value<'a>, Value<'a>)>,
    /// What the modules' middlewares have thrown, which only the global filters get.
    pub early_errors: Log<'a, Value<'a>>,
    pub at: Loc<'a>,
}
tid!(Injector<'a>);

type Found<'a> = Vec<(&'a Module<'a>, &'a Provider<'a>)>;

impl<'a> Module<'a> {
    /// A later provider replaces an earlier one.
    fn own(&'a self, ev: &Evaluator<'a>, token: Value<'a>) -> Found<'a> {
        let all = self.providers.iter().rev().filter(|it| ev.is_same_key(it.token, token));
        all.take_while_inclusive(|it| !it.is_sure).map(|it| (self, it)).collect()
    }

    fn exported(
        &'a self,
        ev: &Evaluator<'a>,
        token: Value<'a>,
        seen: &mut FxHashSet<usize>,
    ) -> Found<'a> {
        if !seen.insert(address(self)) {
            return Vec::new();
        }
        let exports = |wanted| {
            let named = |it: &Item<'a>| {
                ["provide", "module"]
                    .iter()
                    .find_map(|key| ev.field(it.value, key))
                    .unwrap_or(it.value)
            };
            // An export that is known only at run time may be any.
            let is_any = |it: &Item<'a>| it.value.is_open() && it.value.gap().is_none();
            self.exports.iter().any(|it| is_any(it) || ev.is_same_key(named(it), wanted))
        };
        match self.own(ev, token) {
            own if !own.is_empty() && exports(token) => own,
            _ => exported_by(ev, self.imports.iter().filter(|it| exports(it.0.class)), token, seen),
        }
    }
}

/// The first module that exports a token gives it, and so may those that a condition puts before it.
fn exported_by<'a>(
    ev: &Evaluator<'a>,
    modules: impl Iterator<Item = (&'a Module<'a>, bool)>,
    token: Value<'a>,
    seen: &mut FxHashSet<usize>,
) -> Found<'a> {
    let found = modules.map(|(it, is_sure)| (it.exported(ev, token, seen), is_sure));
    found
        .take_while_inclusive(|(all, is_sure)| all.is_empty() || !is_sure)
        .flat_map(|it| it.0)
        .collect()
}

impl<'a> Injector<'a> {
    pub fn new(ev: &Evaluator<'a>, roots: &[Value<'a>], at: Loc<'a>) -> &'a Self {
        ev.alloc(Injector {
            modules: Modules::of(ev, roots, at),
            built: Log::new(ev),
            early_errors: Log::new(ev),
            at,
        })
    }

    /// What a module's code gets for a token. Where no provider is in sight, its declared type tells.
    fn within(&'a self, ev: &Evaluator<'a>, module: &'a Module<'a>, token: Value<'a>) -> Value<'a> {
        let token = referred(ev, token, self.at);
        if ev.is_same_key(token, stand_in(ev, "@nestjs/core", "ModuleRef")) {
            return Value::Native(self);
        }
        let mut found = module.own(ev, token);
        if found.is_empty() {
            let globals =
                self.modules.all.iter().filter(|it| it.is_global).map(|it| (it, it.is_sure.get()));
            found = exported_by(
                ev,
                module.imports.iter().chain(globals),
                token,
                &mut FxHashSet::default(),
            );
        }
        self.any_of(ev, found)
    }

    /// What `app.get` gives.
    pub fn anywhere(&'a self, ev: &Evaluator<'a>, token: Value<'a>) -> Value<'a> {
        let name = ev.text(token);
        let is_it = |it: &Provider<'a>| {
            if name.is_some() { it.name == name } else { ev.is_same_key(it.token, token) }
        };
        let found = self.providers().filter(|(_, it)| is_it(it)).collect_vec();
        let found = found
            .into_iter()
            .rev()
            .take_while_inclusive(|(module, it)| !module.is_sure.get() || !it.is_sure);
        self.any_of(ev, found.collect())
    }

    fn providers(&self) -> impl Iterator<Item = (&'a Module<'a>, &'a Provider<'a>)> {
        self.modules
            .all
            .iter()
            .flat_map(|module| module.providers.iter().map(move |it| (module, it)))
    }

    /// All that are provided under a token such as `APP_GUARD`.
    pub fn all_under(&'a self, ev: &Evaluator<'a>, token: &'a str) -> Vec<Item<'a>> {
        let all = self.providers().filter(|(_, it)| it.name == Some(token));
        all.map(|(module, it)| Item {
            value: self.instance(ev, module, it),
            presence: if module.is_sure.get() && it.is_sure {
                Presence::One
            } else {
                Presence::Optional
            },
        })
        .collect()
    }

    /// Where something that NestJS builds for each request looks at the caller's credentials as it is built.
    pub fn early_read(&'a self, ev: &Evaluator<'a>) -> Option<Loc<'a>> {
        let is_request = |token: Value<'a>| ev.text(token) == Some(REQUEST);
        let gets_request = |definition| {
            let class = ev.field(definition, "useClass").unwrap_or(definition);
            let listed =
                ev.field(definition, "inject").or_else(|| ev.metadata("~tokens", class, None));
            listed.is_some_and(|it| ev.iterate(it).iter().any(|it| is_request(it.value)))
        };
        for module in self.modules.all.iter() {
            let providers = module.providers.iter().filter(|it| gets_request(it.definition));
            providers.for_each(|it| _ = ev.resolve(self.instance(ev, module, it)));
            let controllers = module.controllers.iter().filter(|it| gets_request(it.value));
            controllers.for_each(|it| _ = ev.resolve(self.built(ev, module, it.value)));
        }
        ev.downcast::<CurrentRequest>(self.anywhere(ev, Value::Str(REQUEST)))?.early_read.get()
    }

    fn any_of(&'a self, ev: &Evaluator<'a>, found: Found<'a>) -> Value<'a> {
        match found[..] {
            [] => Value::UNKNOWN,
            [(module, only)] => self.instance(ev, module, only),
            _ => {
                let all = ev.alloc_each(
                    found.into_iter().map(|(module, it)| self.instance(ev, module, it)),
                );
                ev.lazy_state(move |ev| ev.union(all.iter().map(|it| ev.resolve(*it))))
            }
        }
    }

    fn instance(
        &'a self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        provider: &'a Provider<'a>,
    ) -> Value<'a> {
        let work = move |ev: &Evaluator<'a>| {
            let part = |name| ev.field(provider.definition, name);
            if let Some(value) = part("useValue") {
                ev.awaited(value)
            } else if let Some(token) = part("useExisting") {
                self.within(ev, module, token)
            } else if let Some(factory) = part("useFactory") {
                let tokens = part("inject").and_then(|it| ev.exact_values(it));
                let get = |it| self.within(ev, module, ev.field(it, "token").unwrap_or(it));
                let args = tokens
                    .map_or(vec![Value::UNKNOWN; 4], |all| all.into_iter().map(get).collect());
                ev.awaited(ev.apply(factory, &args, self.at))
            } else {
                let class = part("useClass").unwrap_or(provider.definition);
                ev.map_cases(class, &|it| self.construct(ev, module, it))
            }
        };
        *provider.instance.get_or_init(|| ev.lazy_state(work))
    }

    /// A controller, a guard or the like, which may be given as a class or as an instance.
    pub fn built(
        &'a self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        given: Value<'a>,
    ) -> Value<'a> {
        let class @ Value::Class(_) = ev.force(given) else { return given };
        let known = self.built.iter().find(|it| it.0 == address(module) && it.1.is(class));
        known.map(|it| it.2).unwrap_or_else(|| {
            let instance = ev.lazy_state(move |ev| self.construct(ev, module, class));
            self.built.push((address(module), class, instance));
            instance
        })
    }

    fn construct(
        &'a self,
        ev: &Evaluator<'a>,
        module: &'a Module<'a>,
        class: Value<'a>,
    ) -> Value<'a> {
        let at = ev.declarations(class).first().copied().unwrap_or(self.at);
        let noted =
            |name, position| ev.metadata(ev.alloc_str(&format!("~{name}{position}")), class, None);
        let parameters = ev.parameters_of(class, None).into_iter().enumerate();
        let args = parameters.map(|(position, it)| match noted("token", position) {
            Some(token) => self.within(ev, module, token),
            None if ev.unread_decorator(class, None, Some(position)).is_some() => Value::UNKNOWN,
            // Nothing provides the options of NestJS's own pipes and interceptors.
            None if at.source.package.is_some()
                && matches!(ev.force(it.class), Value::Global(_) | Value::Unknown(_)) =>
            {
                Value::Undefined
            }
            None => self.within(ev, module, it.class),
        });
        let mut call = Call::new(ev.alloc_slice(&args.collect_vec()), at);
        call.is_new = true;
        let instance = ev.call(class, &call);
        let fields = ev.metadata("~fields", class, None).map(|it| choices(ev, it, at));
        let field = |it: Item<'a>| {
            let name = ev.text_field(it.value, "name")?;
            let token = ev.field(it.value, "token").filter(|it| !it.is_nullish());
            Some(Prop::new(
                name,
                self.within(ev, module, token.or_else(|| ev.field_class(class, name))?),
            ))
        };
        if let Some(fields) = fields {
            let fields = ev.object(&fields.into_iter().filter_map(field).collect_vec());
            ev.apply(Value::Global("Object.assign"), &[instance, fields], at);
        }
        instance
    }
}

impl<'a> Native<'a> for Injector<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let found = || {
            let instance = ev.resolve(self.anywhere(ev, call.arg(0)));
            call.type_args.first().map_or(instance, |ty| ev.typed_as(instance, *ty, call.at))
        };
        match name {
            "get" => Some(found()),
            "resolve" => Some(ev.promise(found())),
            "select" => Some(Value::Native(self)),
            _ => None,
        }
    }
}
