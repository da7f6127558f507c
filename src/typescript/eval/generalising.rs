//! What a call is given, without the data by which one call differs from the next.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use better_any::tid;
use itertools::Itertools;
use rustc_hash::FxHasher;

use super::{Call, Evaluator, Props, Reach};
use crate::typescript::native::{Data, Native};
use crate::typescript::value::*;

/// More than a message and its details is not worth comparing.
const MAX_NODES: usize = 400;
/// How deep into its data a function is watched. One that goes deeper calls itself for that.
const DEPTH: usize = 3;

/// All that the request has made and that a call can get at.
pub struct Given<'e, 'a> {
    ev: &'e Evaluator<'a>,
    /// Its variables, and the objects that hold code.
    pub slots: Vec<&'a Slot<'a>>,
    hasher: FxHasher,
    nodes: usize,
}

impl<'e, 'a> Given<'e, 'a> {
    /// `None` where it can get at the request, at a library's value, or at too much.
    pub fn to(ev: &'e Evaluator<'a>, closure: &'a Closure<'a>, call: &Call<'a>) -> Option<Self> {
        let mut given = Given { ev, slots: Vec::new(), hasher: FxHasher::default(), nodes: 0 };
        given.add(Value::Function(closure))?;
        given.add_all(call.args.iter().copied())?;
        given.add_all(call.this.filter(|_| !closure.signatures[0].is_arrow))?;
        Some(given)
    }

    /// Equal for two calls that are the same once generalised.
    pub fn key(&self) -> u64 {
        self.hasher.finish()
    }

    /// Puts any data in place of the data in its slots, and gives the call with any data too.
    pub fn generalise(&self, call: &Call<'a>) -> Call<'a> {
        let ev = self.ev;
        // Real cells, so that a change shows as a write.
        let any = (0..DEPTH).fold(Value::UNKNOWN, |inner, _| {
            ev.union([Value::UNKNOWN, ev.cell(ev.record(inner)), ev.cell(ev.array_of(inner))])
        });
        let contents = self.slots.iter().map(|it| self.content(it, any)).collect_vec();
        let args = call.args.iter().map(|it| self.general(*it, any)).collect_vec();
        let this = call.this.map(|it| self.general(it, any));
        self.slots.iter().zip(contents).for_each(|(slot, value)| slot.value.set(value));
        Call { args: ev.alloc_slice(&args), this, ..*call }
    }

    fn content(&self, slot: &Slot<'a>, any: Value<'a>) -> Value<'a> {
        if slot.is_heap {
            self.with_general_parts(slot.get(), any)
        } else {
            self.general(slot.get(), any)
        }
    }

    fn general(&self, value: Value<'a>, any: Value<'a>) -> Value<'a> {
        match data_reach(self.ev, value, &mut 0) {
            _ if is_simple(value) => without_constant(value),
            Some(reach) if reach.is_empty() => any,
            Some(reach) => self.ev.union([any, self.ev.native(SentText(reach))]),
            None => self.with_general_parts(value, any),
        }
    }

    fn with_general_parts(&self, value: Value<'a>, any: Value<'a>) -> Value<'a> {
        let (ev, general) = (self.ev, |value| self.general(value, any));
        match value {
            Value::Promise(inner) => ev.promise(general(*inner)),
            Value::Union(cases) => ev.union(cases.iter().copied().map(general).collect_vec()),
            Value::Object(object) => {
                let mut props = Props::of(object);
                props.iter_mut().for_each(|it| it.value = general(it.value));
                props.rest = props.rest.map(general);
                props.finish(ev)
            }
            Value::List(list) => {
                let items =
                    ev.items(list).iter().map(|it| Item { value: general(it.value), ..*it });
                ev.list(&items.collect_vec())
            }
            other => other,
        }
    }

    fn note(&mut self, part: impl Hash) {
        part.hash(&mut self.hasher);
    }

    fn add_all(&mut self, all: impl IntoIterator<Item = Value<'a>>) -> Option<()> {
        all.into_iter().try_for_each(|value| self.add(value))?;
        self.note(u8::MAX);
        Some(())
    }

    fn add_slot(&mut self, slot: &'a Slot<'a>) -> Option<()> {
        match self.slots.iter().position(|it| std::ptr::eq(*it, slot)) {
            Some(position) => self.note(position),
            None if slot.is_shared() => self.note(address(slot)),
            None => {
                self.slots.push(slot);
                if slot.is_heap { self.add_parts(slot.get()) } else { self.add(slot.get()) }?;
            }
        }
        Some(())
    }

    fn add(&mut self, value: Value<'a>) -> Option<()> {
        self.nodes += 1;
        match value {
            _ if self.nodes > MAX_NODES => return None,
            Value::Unknown(Some(gap)) if is_simple(value) => {
                self.note((gap.cause, gap.at.map(|it| (address(it.source), it.pos))))
            }
            _ if is_simple(value) => self.note(without_constant(value).identity()),
            _ if let Some(reach) = data_reach(self.ev, value, &mut 0) => self.note(reach.bits()),
            _ => self.add_parts(value)?,
        }
        Some(())
    }

    fn add_parts(&mut self, value: Value<'a>) -> Option<()> {
        self.note(discriminant(&value));
        match value {
            Value::Cell(slot) | Value::Collection(&Collection { entries: slot, .. }) => {
                self.add_slot(slot)
            }
            Value::Promise(inner) => self.add(*inner),
            Value::Union(cases) => self.add_all(cases.iter().copied()),
            Value::Instance(it) => {
                self.note(address(it.class));
                self.add_slot(it.state)
            }
            Value::Function(it) => {
                self.note(address(it.signatures));
                it.scope.variables().try_for_each(|slot| self.add_slot(slot))?;
                self.add_all(it.this.into_iter().chain(it.members.map(Value::Object)))
            }
            Value::Object(it) => {
                it.props.iter().for_each(|it| self.note((it.name, it.optional)));
                self.add_all(it.props.iter().map(|it| it.value).chain(it.rest))
            }
            Value::List(it) => {
                let items = self.ev.items(it);
                items.iter().for_each(|it| self.note(discriminant(&it.presence)));
                self.add_all(items.iter().map(|it| it.value))
            }
            Value::Lazy(it) if !it.is_deferred => self.add_parts(self.ev.resolve(value)),
            Value::Named(it) => Some(self.note((address(it.at.source), it.at.pos))),
            Value::Class(_) | Value::Global(_) | Value::Module(_) => {
                Some(self.note(value.identity()))
            }
            _ => None,
        }
    }
}

/// It has no parts that are known.
fn is_simple(value: Value) -> bool {
    use Value::*;
    match value {
        Unknown(gap) => !matches!(gap.map(|it| it.kind), Some(GapKind::Wrapper(_))),
        Any | Never | Undefined | Null | Boolean | Number | String | Date | Bytes | Error => true,
        _ => value.constant().is_some(),
    }
}

/// An empty text stays, as it may stand for a missing one.
fn without_constant(value: Value) -> Value {
    if matches!(value, Value::Str("") | Value::Bool(_)) { value } else { value.widened() }
}

/// What a value that holds nothing but data can reach. `None` for any other.
fn data_reach<'a>(ev: &Evaluator<'a>, value: Value<'a>, nodes: &mut usize) -> Option<Reach> {
    *nodes += 1;
    let is_too_large = *nodes > MAX_NODES;
    let mut all = |parts: &mut dyn Iterator<Item = Value<'a>>| {
        parts.map(|it| data_reach(ev, it, nodes)).collect()
    };
    match value {
        _ if is_too_large => None,
        // It may be a function that finds the request by itself.
        Value::Unknown(Some(Gap {
            kind: GapKind::Missing(_) | GapKind::Package { gets_request: true, .. },
            ..
        })) => None,

        _ if is_simple(value) => Some(Reach::empty()),
        Value::Cell(slot) if !slot.is_shared() => data_reach(ev, slot.get(), nodes),
        Value::Union(cases) => all(&mut cases.iter().copied()),
        Value::List(list) => all(&mut ev.items(list).iter().map(|it| it.value)),
        Value::Object(it) if it.exact => {
            all(&mut it.props.iter().map(|it| it.value).chain(it.rest))
        }
        // The members of a type are not worked out for this.
        Value::Object(it) => {
            it.props.iter().all(|it| !matches!(it.value, Value::Function(_))).then(Reach::empty)
        }
        Value::Lazy(it) if it.is_deferred => None,
        Value::Lazy(_) | Value::Named(_) => data_reach(ev, ev.force(value), nodes),
        Value::Instance(_) => ev.is_error(value).then(Reach::empty),
        Value::Native(native) => match native.as_tracked() {
            Some(tracked) => tracked.is_text(ev).then(|| native.reach()),
            None => (native.as_data().is_some() || ev.is_error(value)).then(|| native.reach()),
        },
        _ => None,
    }
}

/// Some text that a caller has sent, which may be a credential.
struct SentText(Reach);
tid!(SentText);

impl<'a> Native<'a> for SentText {
    fn reach(&self) -> Reach {
        self.0
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for SentText {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }
}
