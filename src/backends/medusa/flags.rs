//! Files that `defineFileConfig` hides behind a feature flag or a module.

use std::cell::Cell;

use better_any::tid;

use super::Medusa;
use crate::typescript::{Call, Evaluator, Module, Native, Value};

#[derive(Clone, Copy)]
pub enum Availability<'a> {
    Always,
    /// With the flag's key, which is empty where the code does not show it.
    Flagged(&'a str),
    Never,
}
tid!(Availability<'a>);

impl<'a> Native<'a> for Availability<'a> {}

impl<'a> Availability<'a> {
    pub fn of(ev: &Evaluator<'a>, file: &'a Module<'a>) -> Self {
        let results = ev.run_calls_of(file, "defineFileConfig");
        results.into_iter().rev().find_map(Value::downcast).map_or(Availability::Always, |it| *it)
    }
}

#[derive(Default)]
pub struct Flags<'a> {
    last_asked: Cell<Option<&'a str>>,
}

impl<'a> Flags<'a> {
    pub fn define_file_config(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let Some(test) = ev.field(call.arg(0), "isDisabled") else { return Value::Undefined };
        self.last_asked.set(None);
        ev.native(match ev.truth(ev.apply(test, &[], call.at)) {
            Some(true) => Availability::Never,
            Some(false) => Availability::Always,
            None => Availability::Flagged(self.last_asked.get().unwrap_or_default()),
        })
    }

    pub fn ask(&self, key: Option<&'a str>, answer: Option<bool>) -> Value<'a> {
        self.last_asked.set(key);
        answer.map_or(Value::Boolean, Value::Bool)
    }
}

/// `None` where it cannot be told.
pub fn has_module<'a>(ev: &Evaluator<'a>, medusa: &'a Medusa<'a>, key: &str) -> Option<bool> {
    let modules = &medusa.entities.modules;
    if modules.is_configured(ev, key)? {
        return Some(true);
    }
    (!medusa.release.has_default_module(key)? && modules.find(ev, key).is_none()).then_some(false)
}

/// `MedusaModule.isInstalled`.
pub fn is_installed<'a>(ev: &Evaluator<'a>, medusa: &'a Medusa<'a>, call: &Call<'a>) -> Value<'a> {
    let key = ev.text(call.arg(0));
    medusa.flags.ask(key, key.and_then(|key| has_module(ev, medusa, key)))
}
