//! A schema as zod's builders made it. Its parts are values, so that they can stay lazy.

use std::cell::Cell;

use better_any::tid;

use super::absence::Outcome;
use super::checks::Check;
use super::methods::{call_method, property_of};
use crate::typescript::{Call, Evaluator, Loc, Native, Task, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    V3,
    V4 {
        minor: u64,
    },
    /// What stand-ins build on: early zod 4, with the few additions of `oas-extract.d.ts`.
    Shared,
}

impl Edition {
    /// From 4.3, an intersection refuses only a key that both sides refuse.
    pub fn pools_keys(self) -> bool {
        matches!(self, Edition::V4 { minor: 3.. })
    }

    /// From 4.4, a key must be there even if its schema takes `undefined`, as `z.any()` does.
    pub fn needs_every_key(self) -> bool {
        matches!(self, Edition::V4 { minor: 4.. })
    }
}

#[derive(Clone)]
pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub checks: &'a [Check<'a>],
    /// The object that an enum was made of, whose keys name its values.
    pub members: Option<Value<'a>>,
    pub description: Option<&'a str>,
    /// A list of values.
    pub examples: Option<Value<'a>>,
    pub deprecated: bool,
    pub edition: Edition,
    pub at: Loc<'a>,
    /// The top-level constant that holds it.
    pub name: Option<(&'a str, Loc<'a>)>,
    /// The task that built it, which pays for what is worked out later.
    pub task: Cell<Option<&'a Task<'a>>>,
    pub data: Cell<Option<Value<'a>>>,
    pub output: Cell<Option<Value<'a>>>,
    pub on_undefined: Cell<Option<Outcome>>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// It takes and gives this type.
    Plain(Value<'a>),
    /// It converts what it gets to this type.
    Coerced(Value<'a>),
    /// One of the items of a list.
    Values(Value<'a>),
    Array(Value<'a>),
    Tuple(Value<'a>, Option<Value<'a>>),
    Record {
        key: Value<'a>,
        value: Value<'a>,
        partial: bool,
        /// It passes the keys that `key` refuses, with any value.
        loose: bool,
    },
    Object {
        shape: Value<'a>,
        others: Others<'a>,
    },
    /// One of the schemas in a list.
    Union(Value<'a>),
    Intersection(Value<'a>, Value<'a>),
    Optional(Value<'a>),
    NonOptional(Value<'a>),
    Nullable(Value<'a>),
    Default(Value<'a>, Value<'a>),
    Catch(Value<'a>),
    /// It stands for another schema, and hides that one's methods.
    Through(Value<'a>),
    Preprocess {
        function: Value<'a>,
        inner: Value<'a>,
    },
    Transform {
        inner: Value<'a>,
        function: Value<'a>,
    },
    Pipe(Value<'a>, Value<'a>),
    /// It takes what another schema takes, and leaves that as it came.
    Sent(Value<'a>),
}

/// What an object does with keys that it does not name.
#[derive(Clone, Copy)]
pub enum Others<'a> {
    Strip,
    Keep,
    Refuse,
    Check(Value<'a>),
}

impl<'a> Node<'a> {
    pub fn new(kind: Kind<'a>, edition: Edition, at: Loc<'a>) -> Self {
        Node {
            kind,
            checks: &[],
            members: None,
            description: None,
            examples: None,
            deprecated: false,
            edition,
            at,
            name: None,
            task: Cell::new(None),
            data: Cell::new(None),
            output: Cell::new(None),
            on_undefined: Cell::new(None),
        }
    }

    pub fn of(ev: &Evaluator<'a>, value: Value<'a>) -> Option<&'a Self> {
        ev.downcast(value)
    }

    /// Runs work on it whose result is kept for everyone.
    pub fn once<T>(&self, ev: &Evaluator<'a>, work: impl FnOnce() -> T) -> T {
        ev.as_part_of(self.task.get().unwrap_or(ev.task()), work)
    }

    /// A schema like this one, to be changed.
    pub fn copy(&self) -> Self {
        let Node { checks, members, description, examples, deprecated, .. } = *self;
        Node {
            checks,
            members,
            description,
            examples,
            deprecated,
            ..Node::new(self.kind, self.edition, self.at)
        }
    }
}

tid!(Node<'a>);

impl<'a> Native<'a> for Node<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        Some(property_of(ev, self, name))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(call_method(ev, self, name, call))
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("object")
    }

    fn instantiate(&'a self, ev: &Evaluator<'a>, _: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        ev.gap("only zod's types are known of this schema", "Use the schema itself.", at)
    }

    fn named(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        self.name.is_none().then(|| into_value(ev, Node { name: Some((name, at)), ..self.copy() }))
    }
}

pub(super) fn into_value<'a>(ev: &Evaluator<'a>, node: Node<'a>) -> Value<'a> {
    node.task.set(Some(ev.task()));
    ev.native(node)
}

/// A new schema of the same zod as `origin`.
pub(super) fn derive<'a>(ev: &Evaluator<'a>, origin: &Node<'a>, kind: Kind<'a>) -> Value<'a> {
    into_value(ev, Node::new(kind, origin.edition, origin.at))
}
