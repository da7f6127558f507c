//! Changes that break a declared type, such as `delete user.password`.
//!
//! A value that is known only by its type has no identity, so we cannot tell who else holds it. From
//! such a change on, every object of the request that has the same fields may be the changed one.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Evaluator, Props};
use crate::typescript::value::*;

/// How many objects and lists deep a reply is searched for changed ones.
const DEPTH: usize = 6;

/// A field that may hold something which its type does not allow.
#[derive(Clone, Copy)]
pub struct Retyped<'a> {
    /// A hash of the names of its object's fields.
    shape: u64,
    name: &'a str,
    value: Value<'a>,
}

impl Hash for Retyped<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.shape, self.name, self.value.identity()).hash(hasher);
    }
}

fn shape_of(object: &Object) -> u64 {
    object.props.iter().fold(0, |all, it| FxBuildHasher.hash_one((all, it.name)))
}

impl<'a> Evaluator<'a> {
    /// Notes how `after`, a changed copy of a declared object, breaks that object's type.
    pub(super) fn note_retyped(&self, declared: &'a Object<'a>, after: &'a Object<'a>) {
        for old in declared.props.iter().filter(|_| self.in_request()) {
            let value = match self.prop(after, old.name) {
                Some(new) if new.optional == old.optional && new.value.is(old.value) => continue,
                new => new.map_or(Value::Undefined, |it| self.read(it)),
            };
            // The compiler has checked an input by the type that code gives it.
            if !value.is_tracked() && self.is_assignable(value, self.read(old)) == Some(false) {
                // An object may change again, where its other holders would not see it.
                let plain =
                    |it: Value<'a>| if it.has_parts() { Value::PRESENT } else { it.widened() };
                let value = self.map_cases(value, &plain);
                let retyped = Retyped { shape: shape_of(declared), name: old.name, value };
                let key = |it: &Retyped<'a>| (it.shape, it.name, it.value.identity());
                self.spoil(|_| true);
                let mut all = self.request.retyped.borrow_mut();
                if all.iter().all(|it| key(it) != key(&retyped)) {
                    all.push(retyped);
                }
            }
        }
    }

    /// An object as any of those changes may have left it.
    pub(super) fn as_retyped(&self, object: &'a Object<'a>) -> &'a Object<'a> {
        let all = self.request.retyped.borrow();
        if !all.iter().any(|it| self.prop(object, it.name).is_some()) {
            return object;
        }
        let (shape, mut props) = (shape_of(object), None);
        for change in all.iter().filter(|it| it.shape == shape) {
            if let Some(prop) = props.get_or_insert_with(|| Props::of(object)).get(change.name) {
                prop.value = self.union([prop.value, change.value]);
            }
        }
        props.map_or(object, |it| it.into_object(self))
    }

    /// The same for all the objects within a value that has no cells.
    pub(super) fn with_retyped_parts(&self, value: Value<'a>) -> Value<'a> {
        if self.request.retyped.borrow().is_empty() {
            return value;
        }
        self.retyped_parts(value, DEPTH, &mut FxHashMap::default())
    }

    fn retyped_parts(
        &self,
        value: Value<'a>,
        depth: usize,
        known: &mut FxHashMap<(Identity<'a>, usize), Value<'a>>,
    ) -> Value<'a> {
        if depth == 0 || value.is_tracked() || !self.spend(1) {
            return value;
        }
        let content = self.loaded_as_declared(self.resolve(value));
        if let Some(done) = known.get(&(value.identity(), depth)) {
            return *done;
        }
        let mut is_changed = false;
        let mut part = |before: Value<'a>, depth| {
            let after = self.retyped_parts(before, depth, known);
            is_changed |= !after.is(before);
            after
        };
        let changed = match content {
            Value::Union(cases) => {
                let cases: Vec<_> = cases.iter().map(|it| part(*it, depth - 1)).collect();
                is_changed.then(|| self.union(cases))
            }
            Value::List(list) => {
                let item = |it: &Item<'a>| Item { value: part(it.value, depth - 1), ..*it };
                let items: Vec<_> = self.items(list).iter().map(item).collect();
                is_changed.then(|| self.linked_list(None, &items, list.is_tuple))
            }
            Value::Object(object) => {
                let retyped = self.as_retyped(object);
                let mut props = Props::of(retyped);
                props.iter_mut().for_each(|it| it.value = part(it.value, depth - 1));
                props.rest = props.rest.map(|it| part(it, depth - 1));
                (is_changed || !std::ptr::eq(retyped, object)).then(|| props.finish(self))
            }
            _ => None,
        };
        *known.entry((value.identity(), depth)).or_insert(changed.unwrap_or(value))
    }
}
