//! A schema as zod's builders made it. Its parts are values, so that they can stay lazy.

use std::cell::Cell;

use super::absence::Outcome;
use super::checks::Check;
use super::{Thing, Zod};
use crate::typescript::{Evaluator, Loc, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    V3,
    V4 { minor: u64 },
}

impl Dialect {
    /// From 4.3, an intersection refuses only a key that both sides refuse.
    pub fn pools_keys(self) -> bool {
        matches!(self, Dialect::V4 { minor: 3.. })
    }

    /// From 4.4, a key must be there even if its schema takes `undefined`, as `z.any()` does.
    pub fn needs_every_key(self) -> bool {
        matches!(self, Dialect::V4 { minor: 4.. })
    }
}

#[derive(Clone)]
pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub checks: &'a [Check<'a>],
    /// The object that an enum was made of, whose keys name its values.
    pub members: Option<Value<'a>>,
    pub description: Option<&'a str>,
    pub deprecated: bool,
    pub dialect: Dialect,
    pub at: Loc<'a>,
    /// The top-level constant that holds it.
    pub name: Cell<Option<(&'a str, Loc<'a>)>>,
    /// The values that stand for it and for its data.
    pub schema: Cell<Value<'a>>,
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
    pub fn new(kind: Kind<'a>, dialect: Dialect, at: Loc<'a>) -> Self {
        Node {
            kind,
            checks: &[],
            members: None,
            description: None,
            deprecated: false,
            dialect,
            at,
            name: Cell::new(None),
            schema: Cell::new(Value::Never),
            data: Cell::new(None),
            output: Cell::new(None),
            on_undefined: Cell::new(None),
        }
    }

    /// A schema like this one, to be changed.
    pub fn copy(&self) -> Self {
        let Node { checks, members, description, deprecated, .. } = *self;
        Node {
            checks,
            members,
            description,
            deprecated,
            ..Node::new(self.kind, self.dialect, self.at)
        }
    }
}

impl<'a> Zod<'a> {
    pub(super) fn keep(&self, ev: &Evaluator<'a>, node: Node<'a>) -> Value<'a> {
        let node = ev.keep(node);
        node.schema.set(self.wrap(Thing::Schema(node)));
        node.schema.get()
    }

    /// A new schema of the same zod as `origin`.
    pub(super) fn derive(
        &self,
        ev: &Evaluator<'a>,
        origin: &Node<'a>,
        kind: Kind<'a>,
    ) -> Value<'a> {
        self.keep(ev, Node::new(kind, origin.dialect, origin.at))
    }
}
