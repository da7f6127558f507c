//! Files that `defineFileConfig` hides behind a feature flag or a module.

use std::cell::Cell;

use super::Framework;
use crate::typescript::{Call, Evaluator, Module, Presence, Value};

#[derive(Clone, Copy, Default)]
pub enum Availability<'a> {
    #[default]
    Always,
    /// With the flag's key, which is empty where the code does not show it.
    Flagged(&'a str),
    Never,
}

#[derive(Default)]
pub struct Flags<'a> {
    last_asked: Cell<Option<&'a str>>,
    availability: Cell<Availability<'a>>,
}

impl<'a> Framework<'a> {
    pub fn availability(&self, ev: &Evaluator<'a>, file: &'a Module<'a>) -> Availability<'a> {
        ev.run_calls_of(file, "defineFileConfig");
        self.flags.availability.take()
    }

    pub(super) fn file_config(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if let Some(test) = ev.field(call.arg(0), "isDisabled") {
            self.flags.last_asked.set(None);
            self.flags.availability.set(match ev.truth(ev.apply(test, &[], call.at)) {
                Some(true) => Availability::Never,
                Some(false) => Availability::Always,
                None => Availability::Flagged(self.flags.last_asked.get().unwrap_or_default()),
            });
        }
        Value::Undefined
    }

    pub(super) fn ask_flag(&self, key: Option<&'a str>, answer: Option<bool>) -> Value<'a> {
        self.flags.last_asked.set(key);
        answer.map_or(Value::Boolean, Value::Bool)
    }

    /// Whether the configuration has one of core's optional modules. `None` where it cannot be told.
    pub(super) fn is_installed(&'a self, ev: &Evaluator<'a>, key: &str) -> Option<bool> {
        let store = self.store.get()?;
        let is_named = |entry: Value<'a>| {
            let name = ev.text(ev.field(entry, "key").or_else(|| ev.field(entry, "resolve"))?)?;
            Some(name.rsplit('/').next() == Some(key))
        };
        let mut listed = Some(false);
        match ev.force(store.configured) {
            Value::Object(by_key) => listed = Some(ev.prop(by_key, key).is_some()),
            list => {
                for item in ev.iterate(list) {
                    match (is_named(item.value), item.presence) {
                        (Some(true), Presence::One)
                            if ev.field(item.value, "disable").is_none() =>
                        {
                            return Some(true);
                        }
                        (Some(false), _) => {}
                        _ => listed = None,
                    }
                }
            }
        }
        if listed != Some(false) {
            return listed;
        }
        // `defineConfig` adds some modules unasked, before those that only Medusa Cloud gets.
        let defaults = self.installed.config_code()?.split("cloudModules").next()?;
        let is_default = defaults.contains(&format!("Modules.{}]", key.to_uppercase()));
        (!is_default && !self.modules(ev).iter().any(|(own, _)| *own == key)).then_some(false)
    }
}
