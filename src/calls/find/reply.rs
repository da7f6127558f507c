//! A value that stands for a reply's JSON, and records which fields the calling code reads.

use std::cell::Cell;

use better_any::tid;

use crate::calls::call::{ITEM, Read};
use crate::typescript::{Call, Data, Evaluator, Loc, Log, Native, Value};

const MAX_DEPTH: usize = 6;

/// A reply, or a field anywhere within it.
pub struct Reply<'a> {
    name: &'a str,
    depth: usize,
    members: Log<'a, &'a Reply<'a>>,
    at: Loc<'a>,
    /// Code has set it itself, or is ready to find the same elsewhere.
    is_excused: Cell<bool>,
}
tid!(Reply<'a>);

impl<'a> Reply<'a> {
    pub fn new(ev: &Evaluator<'a>, name: &'a str, depth: usize, at: Loc<'a>) -> &'a Self {
        ev.alloc(Reply { name, depth, members: Log::new(ev), at, is_excused: Cell::new(false) })
    }

    fn inner(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> &'a Self {
        ev.spend(self.members.len() / 16);
        self.members.iter().find(|it| it.name == name).unwrap_or_else(|| {
            let inner = Reply::new(ev, name, self.depth + 1, at);
            self.members.push(inner);
            inner
        })
    }

    pub fn among(value: Value<'a>) -> impl Iterator<Item = &'a Self> {
        let cases = if let Value::Union(all) = value { all } else { &[] };
        cases.iter().copied().chain([value]).filter_map(Value::downcast)
    }

    pub fn excuse(&self) {
        self.is_excused.set(true);
    }

    fn holds_excused(&self) -> bool {
        self.members.iter().any(|it| it.is_excused.get() || it.holds_excused())
    }

    /// Adds all that is read below it, where these keys lead to it.
    pub fn list_reads(&self, keys: &[String], all: &mut Vec<Read>) {
        for member in self.members.iter().filter(|it| !it.is_excused.get()) {
            let keys = [keys, &[member.name.into()]].concat();
            member.list_reads(&keys, all);
            all.extend((!member.holds_excused()).then(|| Read { keys, place: member.at.place() }));
        }
    }
}

impl<'a> Native<'a> for Reply<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let name = if name.parse::<usize>().is_ok() { ITEM } else { name };
        (self.depth < MAX_DEPTH && name != "length")
            .then(|| ev.or_undefined(Value::Native(self.inner(ev, name, at))))
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Value<'a>) {
        self.inner(ev, name, self.at).excuse();
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        matches!(name, "map" | "flatMap" | "filter" | "forEach" | "find" | "some" | "every")
            .then(|| ev.invoke(self.iterate(ev), name, call))
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Reply<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::UNKNOWN
    }

    fn iterate(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        let item = (self.depth < MAX_DEPTH).then(|| Value::Native(self.inner(ev, ITEM, self.at)));
        ev.array_of(item.unwrap_or(Value::UNKNOWN))
    }
}
