//! `process.env`. What it holds is never read, so it can reach no output.

use better_any::tid;
use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::native::{Data, Native};
use crate::typescript::value::*;

#[derive(Default)]
pub struct Settings<'a> {
    values: FxHashMap<&'a str, Value<'a>>,
    names: FxHashMap<Identity<'a>, &'a str>,
}

struct Environment;
tid!(Environment);

impl<'a> Native<'a> for Environment {
    /// Any text or none, which is the same value at each read.
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        let known = ev.settings.borrow().values.get(name).copied();
        let value = known.unwrap_or_else(|| ev.setting(name, &[Value::String, Value::Undefined]));
        Some(*ev.settings.borrow_mut().values.entry(name).or_insert(value))
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Environment {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.record(Value::String)
    }
}

impl<'a> Evaluator<'a> {
    pub(in crate::typescript) fn environment(&self) -> Value<'a> {
        Value::Native(&Environment)
    }

    /// The variable of the environment that a value was read from, with or without a default.
    pub fn setting_name(&self, value: Value<'a>) -> Option<&'a str> {
        let value @ Value::Union([Value::String, ..]) = self.resolve(value) else { return None };
        self.settings.borrow().names.get(&value.identity()).copied()
    }

    /// `derived` is what a default or a test has made of `value`.
    pub(super) fn keep_setting(&self, value: Value<'a>, derived: Value<'a>) -> Value<'a> {
        let Some(name) = self.setting_name(value) else { return derived };
        match derived {
            Value::String if self.in_handler() => {
                self.setting(name, &[Value::String, Value::Str("")])
            }
            Value::Union(cases) if !derived.is(value) => self.setting(name, cases),
            _ => derived,
        }
    }

    fn setting(&self, name: &'a str, cases: &[Value<'a>]) -> Value<'a> {
        let value = Value::Union(self.arena.alloc_slice_copy(cases));
        self.settings.borrow_mut().names.insert(value.identity(), name);
        value
    }
}
