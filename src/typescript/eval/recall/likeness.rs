//! Whether a call would find what an earlier one has found.
//!
//! Each request has slots of its own, so the two calls' slots are paired by the way that leads to
//! them. Only those that the earlier call has read need hold the like.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::{FxHashSet, FxHasher};

use super::copies::Renaming;
use super::journal::Read;
use crate::typescript::eval::scope::Names;
use crate::typescript::eval::{Call, Evaluator, Scope};
use crate::typescript::value::*;

/// Larger values are taken to differ.
const MAX_PARTS: usize = 3000;
const MAX_DEPTH: usize = 48;
/// How far into an argument its key goes.
const KEY_DEPTH: usize = 2;
const KEY_WIDTH: usize = 8;

/// What a call starts from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    scope: &'a Scope<'a>,
    this: Option<Value<'a>>,
    args: &'a [Value<'a>],
    type_args: &'a [Value<'a>],
}

/// Whether there are values of libraries among what a call has read.
#[derive(Clone, Copy, PartialEq)]
pub enum Natives {
    None,
    Some,
}

impl<'a> Inputs<'a> {
    pub fn of(closure: &Closure<'a>, call: &Call<'a>) -> Self {
        Inputs {
            scope: closure.scope,
            this: closure.receiver(call),
            args: call.args,
            type_args: call.type_args,
        }
    }

    pub fn values(&self, closure: &'a Closure<'a>) -> Vec<Value<'a>> {
        [&[Value::Function(closure)], self.this.as_slice(), self.args].concat()
    }

    /// The same for most inputs that are alike.
    pub fn key(&self, mode: impl Hash) -> u64 {
        let mut hasher = FxHasher::default();
        (mode, self.args.len()).hash(&mut hasher);
        self.args.iter().for_each(|arg| hash_surface(*arg, KEY_DEPTH, &mut hasher));
        hasher.finish()
    }

    pub fn like(&self, ev: &Evaluator<'a>, now: &Self, reads: &[Read<'a>]) -> Option<Renaming<'a>> {
        let mut pairing = Pairing::new(ev);
        pairing.inputs(self, now)?;
        for read in reads {
            let slot = pairing.renaming.of(read.slot);
            (slot.is_one_of_many.get() == read.is_one_of_many).then_some(())?;
            pairing.values(read.value, slot.get())?;
        }
        Some(pairing.renaming)
    }

    /// `None` where the call has had a part of its request, whose uses are not recorded.
    pub fn natives(&self, ev: &Evaluator<'a>, reads: &[Read<'a>]) -> Option<Natives> {
        let mut pairing = Pairing { natives: Some(Natives::None), ..Pairing::new(ev) };
        pairing.inputs(self, self)?;
        let is_requests = |it: &&Read<'a>| !it.slot.is_shared() || ev.has_touched(it.slot);
        reads.iter().filter(is_requests).try_for_each(|it| pairing.values(it.value, it.value))?;
        pairing.natives
    }
}

impl<'a> Evaluator<'a> {
    /// Whether two values hold the like at every depth.
    pub fn are_alike(&self, first: Value<'a>, second: Value<'a>) -> bool {
        let mut pairing = Pairing { is_deep: true, ..Pairing::new(self) };
        self.free_of_charge(|| pairing.values(first, second)).is_some()
    }
}

fn hash_surface(value: Value, depth: usize, hasher: &mut FxHasher) {
    match value {
        Value::Str(_) | Value::Num(_) | Value::Bool(_) => value.identity().hash(hasher),
        Value::Cell(slot) if slot.is_shared() => address(slot).hash(hasher),
        Value::Cell(slot) if depth > 0 => hash_surface(slot.value.get(), depth - 1, hasher),
        Value::Object(object) => {
            for prop in object.props.iter().take(KEY_WIDTH) {
                prop.name.hash(hasher);
                if object.exact && depth > 0 {
                    hash_surface(prop.value, depth - 1, hasher);
                }
            }
        }
        Value::Function(closure) => address(closure.signatures).hash(hasher),
        Value::Instance(instance) => address(instance.class.syntax).hash(hasher),
        Value::Union(cases) => cases.len().hash(hasher),
        other => discriminant(&other).hash(hasher),
    }
}

/// Each method gives `None` where the two differ.
struct Pairing<'e, 'a> {
    ev: &'e Evaluator<'a>,
    renaming: Renaming<'a>,
    /// The new slots that have a partner. One that stood for two would be changed by either's writes.
    taken: FxHashSet<usize>,
    /// What has been met, where a value is held against itself to look through it.
    natives: Option<Natives>,
    /// Two slots are paired only if they hold the like.
    is_deep: bool,
    parts: usize,
    depth: usize,
}

fn sure(holds: bool) -> Option<()> {
    holds.then_some(())
}

impl<'e, 'a> Pairing<'e, 'a> {
    fn new(ev: &'e Evaluator<'a>) -> Self {
        let (renaming, taken) = Default::default();
        Pairing { ev, renaming, taken, natives: None, is_deep: false, parts: 0, depth: 0 }
    }

    fn inputs(&mut self, old: &Inputs<'a>, new: &Inputs<'a>) -> Option<()> {
        self.lists(old.args, new.args)?;
        self.lists(old.this.as_slice(), new.this.as_slice())?;
        self.lists(old.type_args, new.type_args)?;
        self.scopes(old.scope, new.scope)
    }

    fn lists(&mut self, old: &[Value<'a>], new: &[Value<'a>]) -> Option<()> {
        sure(old.len() == new.len())?;
        old.iter().zip(new).try_for_each(|(old, new)| self.values(*old, *new))
    }

    #[inline]
    fn values(&mut self, old: Value<'a>, new: Value<'a>) -> Option<()> {
        if old.is(new) && (self.natives.is_none() || !old.has_parts()) {
            return Some(());
        }
        self.parts += 1;
        sure(self.parts <= MAX_PARTS && self.depth <= MAX_DEPTH)?;
        self.depth += 1;
        let verdict = self.parts(old, new);
        self.depth -= 1;
        verdict
    }

    fn parts(&mut self, old: Value<'a>, new: Value<'a>) -> Option<()> {
        let ev = self.ev;
        match (old, new) {
            (Value::Cell(old), Value::Cell(new)) => self.slots(old, new),
            (Value::Object(old), Value::Object(new)) => self.objects(old, new),
            (Value::Union(old), Value::Union(new)) => {
                sure(ev.setting_name(Value::Union(old)) == ev.setting_name(Value::Union(new)))?;
                self.lists(old, new)
            }
            (Value::Promise(old), Value::Promise(new)) => self.values(*old, *new),
            (Value::List(a), Value::List(b)) => {
                let (old, new) = (ev.items(a), ev.items(b));
                sure(old.len() == new.len() && a.is_tuple == b.is_tuple)?;
                old.iter().zip(new).try_for_each(|(old, new)| {
                    sure(old.presence == new.presence)
                        .and_then(|()| self.values(old.value, new.value))
                })
            }
            (Value::Function(a), Value::Function(b)) => {
                sure(std::ptr::eq(a.signatures, b.signatures))?;
                sure(a.declared.map(address) == b.declared.map(address))?;
                self.renaming.others.insert(address(a), new);
                let members = |it: &Closure<'a>| it.members.map(Value::Object);
                self.lists(members(a).as_slice(), members(b).as_slice())?;
                self.lists(a.this.as_slice(), b.this.as_slice())?;
                self.scopes(a.scope, b.scope)
            }
            (Value::Instance(a), Value::Instance(b)) => {
                sure(a.is_constructed == b.is_constructed)?;
                self.renaming.others.insert(address(a), new);
                self.values(Value::Class(a.class), Value::Class(b.class))?;
                self.lists(a.injected.as_slice(), b.injected.as_slice())?;
                self.lists(a.base.get().as_slice(), b.base.get().as_slice())?;
                self.slots(a.state, b.state)
            }
            (Value::Class(_), _) => sure(old.is(new)),
            (Value::Collection(a), Value::Collection(b)) if a.is_map == b.is_map => {
                self.renaming.others.insert(address(a), new);
                self.slots(a.entries, b.entries)
            }
            (Value::Unknown(Some(old)), Value::Unknown(Some(new))) => self.gaps(old, new),
            // Nothing is worked out for the sake of a comparison.
            (Value::Lazy(a), Value::Lazy(b)) => match (a.state.get(), b.state.get()) {
                (ThunkState::Done(old), ThunkState::Done(new)) => self.values(old, new),
                _ => None,
            },
            (Value::Named(old), Value::Named(new)) => {
                sure(old.name == new.name && old.at == new.at)?;
                self.lists(old.args, new.args)
            }
            (Value::Module(&ModuleRef::Imported { from, specifier, .. }), Value::Module(new)) => {
                sure(
                    matches!(*new, ModuleRef::Imported { from: a, specifier: b, .. } if std::ptr::eq(from, a) && specifier == b),
                )
            }
            (Value::Native(_), _) if old.is(new) && !old.is_of_request() => {
                self.natives = Some(Natives::Some);
                Some(())
            }
            _ => None,
        }
    }

    fn slots(&mut self, old: &'a Slot<'a>, new: &'a Slot<'a>) -> Option<()> {
        if old.is_shared() || new.is_shared() {
            return sure(std::ptr::eq(old, new));
        }
        match self.renaming.slots.insert(address(old), new) {
            Some(known) => sure(std::ptr::eq(known, new)),
            None if self.is_deep => self.values(old.get(), new.get()),
            None => sure(self.taken.insert(address(new))),
        }
    }

    fn objects(&mut self, old: &'a Object<'a>, new: &'a Object<'a>) -> Option<()> {
        if old.label.is_some() && std::ptr::eq(old, new) {
            return Some(());
        }
        let traits = |it: &Object<'a>| {
            (it.props.len(), it.exact, it.record.map(address), it.label.map(|(name, _)| *name))
        };
        let place = |it: &Object<'a>| it.label.map(|(_, at)| *at);
        sure(traits(old) == traits(new) && place(old) == place(new))?;
        for (old, new) in old.props.iter().zip(new.props) {
            sure((old.name, old.optional, old.doc) == (new.name, new.optional, new.doc))?;
            self.values(old.value, new.value)?;
        }
        self.lists(old.rest.as_slice(), new.rest.as_slice())
    }

    fn gaps(&mut self, old: &Gap<'a>, new: &Gap<'a>) -> Option<()> {
        sure(discriminant(&old.kind) == discriminant(&new.kind))?;
        sure(old.cause == new.cause && old.at == new.at)?;
        match (old.kind, new.kind) {
            (GapKind::Wrapper(old), GapKind::Wrapper(new)) => {
                sure(old.keeps_type == new.keeps_type)?;
                self.lists(&[old.inner, old.maker], &[new.inner, new.maker])
            }
            (GapKind::Declared(old), GapKind::Declared(new)) => {
                self.lists(&[old.unread, old.ty], &[new.unread, new.ty])
            }
            _ => sure(old.import() == new.import()),
        }
    }

    fn scopes(&mut self, old: &'a Scope<'a>, new: &'a Scope<'a>) -> Option<()> {
        if std::ptr::eq(old, new) {
            return Some(());
        }
        let (Some(old_parent), Some(new_parent)) = (old.parent, new.parent) else {
            return sure(
                old.parent.or(new.parent).is_none() && std::ptr::eq(old.module, new.module),
            );
        };
        if let Some(known) = self.renaming.scopes.insert(address(old), new) {
            return sure(std::ptr::eq(known, new));
        }
        match (old.names, new.names) {
            (Names::Variables(a, old), Names::Variables(b, new)) if a.len() == b.len() => {
                old.iter().zip(new).try_for_each(|(old, new)| self.slots(old, new))?
            }
            (Names::TypeArguments(old), Names::TypeArguments(new)) if old.len() == new.len() => {
                old.iter().zip(new).try_for_each(|(old, new)| self.values(old.1, new.1))?
            }
            (Names::Types(_), Names::Types(_)) => {}
            _ => return None,
        }
        self.scopes(old_parent, new_parent)
    }
}
