//! The members of an input that code assigns to or deletes, as in `req.query.page = 1`.

use std::cell::Cell;

use super::{Input, InputValue};
use crate::typescript::{Evaluator, Props, Slot, Value};

/// Stands in a slot for the member as the caller has sent it.
const AS_SENT: &str = "as sent";

pub struct Replaced<'a> {
    name: &'a str,
    /// What the current path finds there.
    slot: &'a Slot<'a>,
    /// All that any path has put there.
    put: Cell<Value<'a>>,
}

impl<'a> Input<'a> {
    pub fn replace(&self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        if !value.is(Value::Undefined) && self.filled.iter().all(|it| it != name) {
            self.filled.push(name);
        }
        let member = self.replaced.iter().find(|it| it.name == name).unwrap_or_else(|| {
            let (slot, put) = (ev.path_slot(Value::Global(AS_SENT)), Cell::new(Value::Never));
            let member = ev.alloc(Replaced { name, slot, put });
            self.replaced.push(member);
            member
        });
        // An object may change again before the whole is sent, and an input may hold itself.
        let lasting = |it: &Value<'a>| if it.has_parts() { Value::UNKNOWN } else { *it };
        let is_new = |it: &&Value<'a>| {
            let input = it.downcast::<InputValue>().map(|it| it.input);
            !input.is_some_and(|it| it.name == name && it.parent.is_some_and(|it| it.is_like(self)))
        };
        let new = value.members().iter().filter(is_new).map(lasting);
        member.put.set(ev.union(new.chain([member.put.get()])));
        ev.write(member.slot, value);
    }

    pub fn has_replaced_member(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// A member as the current path finds it. `sent` gives the caller's.
    pub(super) fn replaced_or(
        &self,
        ev: &Evaluator<'a>,
        name: &str,
        sent: impl Fn() -> Value<'a>,
    ) -> Value<'a> {
        let Some(member) = self.replaced.iter().find(|it| it.name == name) else { return sent() };
        let now = member.slot.get();
        ev.union(
            now.members()
                .iter()
                .map(|it| if matches!(it, Value::Global(AS_SENT)) { sent() } else { *it }),
        )
    }

    /// The type of the whole, with what code may have put in its fields.
    pub(super) fn with_replaced(&self, ev: &Evaluator<'a>, ty: Value<'a>) -> Value<'a> {
        if self.replaced.is_empty() {
            return ty;
        }
        ev.map_cases(ty, &|case| {
            let Value::Object(declared) = ev.plain(case) else { return case };
            let mut props = None;
            for Replaced { name, put, .. } in self.replaced.iter() {
                if let Some(old) = ev.prop(declared, name)
                    && ev.is_assignable(put.get(), ev.read(old)) != Some(true)
                    && let Some(new) = props.get_or_insert_with(|| Props::of(declared)).get(name)
                {
                    new.value = ev.union([old.value, put.get()]);
                }
            }
            props.map_or(case, |it| it.finish(ev))
        })
    }
}
