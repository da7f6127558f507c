//! Copies a value with new slots, so that a change to one leaves the other alone.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::typescript::eval::scope::Names;
use crate::typescript::eval::{Evaluator, Scope};
use crate::typescript::value::*;

/// Larger values are left as they are, and the copy is then not whole.
const MAX_PARTS: usize = 4000;
const MAX_DEPTH: usize = 48;

/// What stands in place of what, by addresses.
#[derive(Default)]
pub struct Renaming<'a> {
    pub slots: FxHashMap<usize, &'a Slot<'a>>,
    pub scopes: FxHashMap<usize, &'a Scope<'a>>,
    /// Functions, instances and collections, which code may tell by their identity.
    pub others: FxHashMap<usize, Value<'a>>,
}

impl<'a> Renaming<'a> {
    /// What stands for a slot that is older than the call.
    pub fn of(&self, slot: &'a Slot<'a>) -> &'a Slot<'a> {
        if slot.is_shared() { slot } else { self.slots.get(&address(slot)).unwrap_or(&slot) }
    }
}

/// A case of a union, a prop or an item.
trait Part<'a>: Copy {
    fn value(&self) -> Value<'a>;
    fn with(&self, value: Value<'a>) -> Self;
}

impl<'a> Part<'a> for Value<'a> {
    fn value(&self) -> Value<'a> {
        *self
    }

    fn with(&self, value: Value<'a>) -> Self {
        value
    }
}

impl<'a> Part<'a> for Prop<'a> {
    fn value(&self) -> Value<'a> {
        self.value
    }

    fn with(&self, value: Value<'a>) -> Self {
        Prop { value, ..*self }
    }
}

impl<'a> Part<'a> for Item<'a> {
    fn value(&self) -> Value<'a> {
        self.value
    }

    fn with(&self, value: Value<'a>) -> Self {
        Item { value, ..*self }
    }
}

pub struct Copier<'e, 'a> {
    ev: &'e Evaluator<'a>,
    /// Slots of earlier epochs are only renamed.
    since: u32,
    renaming: Renaming<'a>,
    /// What stands for a part of the request. With `None`, the copy is not whole.
    pub for_part: &'e dyn Fn(Value<'a>) -> Option<Value<'a>>,
    parts: usize,
    depth: usize,
    is_whole: bool,
    has_met_slots: bool,
    has_met_readers: bool,
}

impl<'e, 'a> Copier<'e, 'a> {
    pub fn new(ev: &'e Evaluator<'a>, since: u32, renaming: Renaming<'a>) -> Self {
        Copier {
            ev,
            since,
            renaming,
            for_part: &|_| None,
            parts: 0,
            depth: 0,
            is_whole: true,
            has_met_slots: false,
            has_met_readers: false,
        }
    }

    /// For all that the request's code has made.
    pub fn of_request(ev: &'e Evaluator<'a>) -> Self {
        Copier::new(ev, crate::typescript::eval::paths::FROM_THE_START + 1, Renaming::default())
    }

    /// Whether the copies share nothing with their originals that could change.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// How many objects, lists and the like it has gone through.
    pub fn parts(&self) -> usize {
        self.parts
    }

    pub fn has_met_slots(&self) -> bool {
        self.has_met_slots
    }

    /// Whether there were values that may look at the request's objects later.
    pub fn has_met_readers(&self) -> bool {
        self.has_met_readers
    }

    pub fn slot(&mut self, slot: &'a Slot<'a>) -> &'a Slot<'a> {
        if slot.is_shared() {
            return slot;
        }
        self.has_met_slots = true;
        match self.renaming.slots.get(&address(slot)) {
            Some(known) => known,
            None if slot.epoch() < self.since => slot,
            None => {
                let copy = self.ev.alloc(self.ev.new_slot(Value::UNKNOWN, slot.is_heap));
                self.renaming.slots.insert(address(slot), copy);
                self.fill(copy, slot);
                copy
            }
        }
    }

    fn fill(&mut self, copy: &Slot<'a>, slot: &'a Slot<'a>) {
        copy.is_one_of_many.set(slot.is_one_of_many.get());
        copy.value.set(self.value(slot.get()));
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value<'a>) -> Value<'a> {
        if self.is_leaf(value) { value } else { self.with_parts(value) }
    }

    #[inline(always)]
    fn is_leaf(&mut self, value: Value<'a>) -> bool {
        self.has_met_readers |= self.ev.is_own_lazy(value);
        !value.has_parts()
    }

    fn with_parts(&mut self, value: Value<'a>) -> Value<'a> {
        if matches!(value, Value::Union(cases) if cases.iter().all(|it| self.is_leaf(*it))) {
            return value;
        }
        self.parts += 1;
        if self.parts > MAX_PARTS || self.depth > MAX_DEPTH {
            self.is_whole = false;
            return value;
        }
        self.depth += 1;
        let copy = self.changed(value).unwrap_or(value);
        self.depth -= 1;
        copy
    }

    /// `None` where the value can stand for its copy.
    fn changed(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        let ev = self.ev;
        match value {
            Value::Cell(slot) => Some(Value::Cell(self.slot(slot))),
            Value::Promise(inner) => self.one(Some(*inner)).map(|it| ev.promise(it)),
            Value::Union(cases) => self.all(cases).map(Value::Union),
            Value::List(list) => {
                let items = self.all(ev.items(list))?;
                Some(Value::List(ev.alloc(List {
                    head: Cell::new(None),
                    items: Cell::new(items),
                    ..*list
                })))
            }
            Value::Object(object) if object.label.is_none() => {
                let props = self.all(object.props);
                let rest = self.one(object.rest);
                (props.is_some() || rest.is_some()).then(|| {
                    let (props, rest) = (props.unwrap_or(object.props), rest.or(object.rest));
                    Value::Object(ev.alloc(Object { props, rest, ..object.clone() }))
                })
            }
            Value::Function(it) => self.once(address(it), |copier| copier.closure(it)),
            Value::Instance(it) => self.once(address(it), |copier| copier.instance(it)),
            Value::Collection(it) => self.once(address(it), |copier| {
                let entries = copier.slot(it.entries);
                let is_new = !std::ptr::eq(entries, it.entries);
                is_new.then(|| Value::Collection(ev.alloc(Collection { entries, ..*it })))
            }),
            Value::Unknown(Some(Gap { kind: GapKind::Wrapper(wrapper), .. })) => {
                let inner = self.one(Some(wrapper.inner))?;
                Some(ev.wrapper(Wrapper { inner, ..**wrapper }))
            }
            Value::Class(class) => {
                self.is_whole &= class.scope.variables().all(Slot::is_shared);
                None
            }
            Value::Native(native) => {
                self.has_met_readers = true;
                let copy = if value.is_of_request() { (self.for_part)(value) } else { Some(value) };
                self.is_whole &= !native.has_state() && copy.is_some();
                copy
            }
            _ => None,
        }
    }

    /// `None` where it does not change.
    #[inline(always)]
    fn one(&mut self, value: Option<Value<'a>>) -> Option<Value<'a>> {
        let before = value.filter(|it| !self.is_leaf(*it))?;
        Some(self.with_parts(before)).filter(|after| !after.is(before))
    }

    /// `None` where none of them changes.
    fn all<T: Part<'a>>(&mut self, parts: &[T]) -> Option<&'a [T]> {
        let mut copy: Option<&'a mut [T]> = None;
        for (position, part) in parts.iter().enumerate() {
            if let Some(after) = self.one(Some(part.value())) {
                let arena = self.ev.arena;
                copy.get_or_insert_with(|| arena.alloc_slice_copy(parts))[position] =
                    part.with(after);
            }
        }
        copy.map(|it| &*it)
    }

    fn once(
        &mut self,
        key: usize,
        copy: impl FnOnce(&mut Self) -> Option<Value<'a>>,
    ) -> Option<Value<'a>> {
        if let Some(known) = self.renaming.others.get(&key) {
            return Some(*known);
        }
        // One that holds itself has been copied meanwhile.
        copy(self).map(|copy| *self.renaming.others.entry(key).or_insert(copy))
    }

    fn closure(&mut self, closure: &'a Closure<'a>) -> Option<Value<'a>> {
        let scope = self.scope(closure.scope);
        let this = self.one(closure.this);
        let members = closure.members.and_then(|it| match self.changed(Value::Object(it))? {
            Value::Object(copy) => Some(copy),
            _ => None,
        });
        (!std::ptr::eq(scope, closure.scope) || this.is_some() || members.is_some()).then(|| {
            let (this, members) = (this.or(closure.this), members.or(closure.members));
            Value::Function(self.ev.alloc(Closure { scope, this, members, ..*closure }))
        })
    }

    fn instance(&mut self, instance: &'a Instance<'a>) -> Option<Value<'a>> {
        let state = self.slot(instance.state);
        (!std::ptr::eq(state, instance.state)).then(|| {
            self.value(Value::Class(instance.class));
            let base = Cell::new(instance.base.get().map(|it| self.value(it)));
            let is_constructed = instance.is_constructed.clone();
            Value::Instance(self.ev.alloc(Instance { state, base, is_constructed, ..*instance }))
        })
    }

    fn scope(&mut self, scope: &'a Scope<'a>) -> &'a Scope<'a> {
        let Some(outer) = scope.parent else { return scope };
        if let Some(known) = self.renaming.scopes.get(&address(scope)) {
            return known;
        }
        let (ev, parent) = (self.ev, self.scope(outer));
        if let Some(known) = self.renaming.scopes.get(&address(scope)) {
            return known;
        }
        let slots = if let Names::Variables(_, slots) = scope.names { slots } else { &[] };
        self.has_met_slots |= slots.first().is_some_and(|it| !it.is_shared());
        let is_own = slots.first().is_some_and(|it| it.epoch() >= self.since);
        if !is_own && std::ptr::eq(parent, outer) {
            return scope;
        }
        let copy = match scope.names {
            Names::Variables(names, _) if is_own => ev.with_variables(parent, names),
            _ => ev.alloc(Scope { parent: Some(parent), ..*scope }),
        };
        self.renaming.scopes.insert(address(scope), copy);
        let pairs = || copy.variables().zip(slots).filter(|_| is_own);
        self.renaming.slots.extend(pairs().map(|(copy, slot)| (address(slot), copy)));
        pairs().for_each(|(copy, slot)| self.fill(copy, slot));
        copy
    }
}

impl Value<'_> {
    /// Whether it may hold a slot, or is a library's.
    #[inline]
    pub fn has_parts(self) -> bool {
        use Value::*;
        matches!(
            self,
            Cell(_)
                | Promise(_)
                | Union(_)
                | List(_)
                | Object(_)
                | Function(_)
                | Instance(_)
                | Collection(_)
                | Class(_)
                | Native(_)
                | Unknown(Some(Gap { kind: GapKind::Wrapper(_), .. }))
        )
    }

    /// Whether it is a part of a request, or of the answer to one.
    pub(super) fn is_of_request(self) -> bool {
        matches!(self, Value::Native(it) if it.as_tracked().is_some() || !it.reach().is_empty())
    }
}
