//! What stays known where code is not followed.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::{Evaluator, JsonCopy, Props, Scope};
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

/// What the code that is not followed may do to a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Mutation {
    /// It adds, and fills what is empty, but leaves a field its type. The framework's services do.
    Fills,
    /// Anything.
    Changes,
}

impl<'a> Evaluator<'a> {
    pub(in crate::typescript) fn may_have_changed(&self, value: Value<'a>, mutation: Mutation) {
        if value.has_parts() {
            self.unsettle(value, mutation, &RefCell::default());
        }
    }

    /// Code that is not followed may have added to the objects within a value.
    pub fn may_be_filled(&self, value: Value<'a>) {
        self.may_have_changed(value, Mutation::Fills);
    }

    /// The same for the variables that a function closes over.
    pub(super) fn may_have_assigned(&self, scope: &'a Scope<'a>) {
        let seen = RefCell::default();
        for slot in scope.variables().filter(|slot| !slot.is_shared()) {
            let after = self.unsettle(slot.get(), Mutation::Fills, &seen);
            if !after.is(slot.get()) {
                self.write(slot, after);
            }
        }
    }

    pub(super) fn give_up_slot(&self, slot: &'a Slot<'a>) {
        match slot.is_heap {
            true => self.may_have_changed(Value::Cell(slot), Mutation::Changes),
            false => {
                self.may_have_changed(slot.get(), Mutation::Changes);
                self.write(slot, Value::UNKNOWN);
            }
        }
    }

    /// Changes cells in place, and gives what may then stand where the value stood.
    fn unsettle(
        &self,
        value: Value<'a>,
        mutation: Mutation,
        seen: &RefCell<FxHashSet<usize>>,
    ) -> Value<'a> {
        let inner = |value| self.nested(|| self.unsettle(value, mutation, seen));
        let slot = match value {
            Value::Undefined | Value::Null => return Value::UNKNOWN,
            Value::Union(cases) => {
                let present = cases.iter().map(|it| if it.is_nullish() { *it } else { inner(*it) });
                return self.union(present);
            }
            Value::Cell(slot) if !slot.is_shared() => slot,
            Value::Collection(collection) if !collection.entries.is_shared() => collection.entries,
            _ if let Some(copy) = value.downcast::<JsonCopy>() => return copy.opened(self),
            _ => return value.widened(),
        };
        if !seen.borrow_mut().insert(address(slot)) {
            return value;
        }
        let after = match (slot.get(), mutation) {
            (Value::Object(object), _) if object.exact || mutation == Mutation::Changes => {
                let mut props = Props::of(object);
                for prop in props.iter_mut() {
                    prop.value = inner(prop.value);
                    if mutation == Mutation::Changes {
                        prop.optional = true;
                        prop.value = if object.exact { Value::UNKNOWN } else { prop.value };
                    }
                }
                props.rest = props.rest.or(object.exact.then_some(Value::UNKNOWN));
                props.finish_like(self, object)
            }
            (Value::List(list), _)
                if mutation == Mutation::Changes || self.items(list).is_empty() =>
            {
                let items = self.items(list).iter().map(|item| inner(item.value));
                match (self.union(items.chain([Value::UNKNOWN])), self.items(list)) {
                    (any, [only]) if only.presence == Presence::Many && only.value.is(any) => {
                        slot.get()
                    }
                    (any, _) => self.array_of(any),
                }
            }
            _ => return value,
        };

        // On probation, any write shows that the data was within reach.
        if !after.is(slot.get()) || self.request.probation.get().is_some() {
            self.write(slot, after);
        }
        value
    }
}
