//! What middlewares leave on a request for the code after them, such as `req.user`.

use std::cell::Cell;

use crate::typescript::{Evaluator, Log, Prop, Slot, Value};

struct Local<'a> {
    name: &'a str,
    slot: &'a Slot<'a>,
    /// Its value on each path that has gone on from the running middleware.
    passed_on: Log<'a, Value<'a>>,
    /// The position of the last middleware that reads it.
    last_reader: Cell<usize>,
}

pub struct Locals<'a> {
    all: Log<'a, &'a Local<'a>>,
    /// Some path has gone on from the running middleware.
    has_gone_on: Cell<bool>,
}

impl<'a> Locals<'a> {
    pub fn new(ev: &Evaluator<'a>) -> Self {
        Locals { all: Log::new(ev), has_gone_on: false.into() }
    }

    pub fn all(&self) -> impl Iterator<Item = Prop<'a>> {
        self.all.iter().map(|it| Prop::new(it.name, it.slot.get()))
    }

    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        self.all.iter().find(|it| it.name == name).map(|it| it.slot.get())
    }

    /// As [`get`](Self::get), for the middleware at this position.
    pub fn read(&self, name: &str, position: usize) -> Option<Value<'a>> {
        let local = self.all.iter().find(|it| it.name == name)?;
        local.last_reader.set(position);
        Some(local.slot.get())
    }

    /// Whether the middleware at this position or any later code has read it.
    pub fn is_read_from(&self, name: &str, position: usize) -> bool {
        self.all.iter().any(|it| it.name == name && it.last_reader.get() >= position)
    }

    pub fn is_any_read_from(&self, position: usize) -> bool {
        self.all.iter().any(|it| it.last_reader.get() >= position)
    }

    pub fn set(&self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        let local = self.all.iter().find(|it| it.name == name).unwrap_or_else(|| {
            let slot = ev.path_slot(Value::Undefined);
            let local =
                ev.alloc(Local { name, slot, passed_on: Log::new(ev), last_reader: Cell::new(0) });
            if self.has_gone_on.get() {
                local.passed_on.push(slot.get());
            }
            self.all.push(local);
            local
        });
        ev.write(local.slot, value);
    }

    /// The current path calls `next`.
    pub fn go_on(&self) {
        self.has_gone_on.set(true);
        self.all.iter().for_each(|it| it.passed_on.push(it.slot.get()));
    }

    /// Once a middleware is done, only the paths that went on count.
    pub fn settle(&self, ev: &Evaluator<'a>) {
        self.has_gone_on.set(false);
        for local in self.all.iter().filter(|it| !it.passed_on.is_empty()) {
            ev.write(local.slot, ev.union(local.passed_on.take()));
        }
    }
}
