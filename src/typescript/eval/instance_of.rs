//! `instanceof`, by which code tells errors apart.

use super::classes::CONSTRUCTOR;
use super::operators::agreed;
use super::{Evaluator, Reach};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn is_instance(&self, value: Value<'a>, class: Value<'a>) -> Option<bool> {
        agreed(self.cases(value).into_iter().map(|case| self.is_case_of(case, self.force(class))))
    }

    pub(super) fn is_case_of(&self, case: Value<'a>, class: Value<'a>) -> Option<bool> {
        let name = |value| if let Value::Native(it) = value { it.class_name() } else { None };

        match (self.resolve(case), class) {
            (Value::Instance(it), _) if self.is_in_prelude(it.class.scope) => {
                self.is_case_of(Value::Error, class)
            }
            (Value::Instance(instance), Value::Class(class)) => {
                let descends = |child, parent: &Class| {
                    self.lineage(child).any(|it| std::ptr::eq(it.syntax, parent.syntax))
                };
                // One that is known only by its type may be of a class below that.
                let is_it = descends(instance.class, class);
                (is_it || instance.base.get().is_some() || !descends(class, instance.class))
                    .then_some(is_it)
            }
            (Value::Instance(instance), _) => match (instance.base.get()?, class) {
                (Value::Error, Value::Global(global)) => Some(global == "Error"),
                (Value::Error, _) => Some(false),
                (base, _) => self.is_case_of(base, class),
            },
            // What a caller sends is plain data.
            (case, Value::Global("Error" | "TypeError" | "RangeError")) if case.is_tracked() => {
                Some(false)
            }
            (case, Value::Native(class)) if case.is_tracked() && class.is_error() => Some(false),
            (Value::Native(it), Value::Global("Error")) => it.class_name().map(|_| it.is_error()),
            (Value::Error, Value::Global("Error")) => None,
            (case, _) if let Some(own) = name(case) => match class {
                Value::Native(_) | Value::Class(_) | Value::Global(_) => {
                    Some(name(class) == Some(own))
                }
                _ => Some(false),
            },
            // Every throw of the project's own code has been seen, unless some of it was passed over.
            (case, _) if matches!(case, Value::Error) || self.may_lack_message(case) => {
                let is_own =
                    matches!(class, Value::Class(it) if it.scope.module.source.package.is_none());
                let root = if let Value::Class(it) = class { self.class_root(it) } else { None };
                let is_made_by_hand =
                    is_own || name(root.unwrap_or(class)).is_some_and(|it| it != "ZodError");
                (is_made_by_hand && !self.has_escaped(Reach::OWN_ERRORS)).then_some(false)
            }
            (Value::Cell(slot), Value::Class(_)) if matches!(slot.get(), Value::Object(it) if self.has_prototype(it)) => {
                None
            }
            // Such a function often asks whether it was called with `new`, and else calls itself so.
            (this @ Value::Cell(_), Value::Function(asked)) if matches!(self.field(this, CONSTRUCTOR), Some(Value::Function(it)) if it.code() == asked.code()) => {
                Some(true)
            }
            (Value::Regex(_), Value::Global("RegExp")) => Some(true),
            (
                Value::Cell(_) | Value::Function(_),
                Value::Class(_) | Value::Global("Error" | "RegExp"),
            ) => Some(false),
            (Value::Cell(_) | Value::Function(_) | Value::Boolean, _) => name(class).map(|_| false),
            (Value::Native(it), _) if it.as_data().is_none() => name(class).map(|_| false),
            (
                Value::Undefined | Value::Null | Value::Bool(_) | Value::Num(_) | Value::Str(_),
                _,
            ) => Some(false),
            _ => None,
        }
    }

    /// Whether one case of a value is known to be an `Error`, or is what a `catch` has got.
    pub fn is_error(&self, case: Value<'a>) -> bool {
        case.is(Value::Error)
            || matches!(case, Value::Instance(it) if it.base.get().is_some_and(|it| it.is(Value::Error)))
            || self.is_anything_thrown(case)
            || self.is_case_of(case, Value::Global("Error")) == Some(true)
    }

    /// Whether one case of a value is what `fetch` gives.
    pub fn is_fetch_response(&self, case: Value<'a>) -> bool {
        let Value::Object(own @ Object { exact: false, .. }) = case else { return false };
        let names = |it: &'a Object<'a>| it.props.iter().map(|it| it.name);
        self.prop(own, "arrayBuffer").is_some()
            && matches!(self.prelude_type("FetchResponse"), Value::Object(it) if names(it).eq(names(own)))
    }

    /// A bare error has no room for members. This one has, and is the same to `instanceof`.
    pub(super) fn changeable_error(&self) -> Value<'a> {
        let Some(class) = self.assigned_error_class() else { return Value::UNKNOWN };
        let instance = self.instance(class);
        instance.base.set(Some(Value::Error));
        Value::Instance(instance)
    }
}
