//! A call as plain data: where it is made, what it sends, and what is read of its reply.

use std::path::PathBuf;

use crate::api::Method;
use crate::diagnostic::Place;

#[derive(Debug)]
pub struct Call {
    /// The calls that lead to the client, from the outermost. Never empty.
    ///
    /// A function's call is listed once for any arguments, and once more for each of its callers.
    pub(super) stack: Vec<Place>,
    /// How many of the outer ones only hand a URL to a component or a hook. Which of its handlers
    /// ever run with that URL is not known.
    pub(super) offers: usize,
    /// The folder of the package that makes it.
    pub(super) package: PathBuf,
    /// It sends one of these.
    pub(super) requests: Vec<Request>,
    pub(super) reads: Vec<Read>,
}

impl Call {
    /// Where its URL is written. For one that is handed over, where that is used.
    pub fn place(&self) -> &Place {
        let first = &self.stack[self.offers.min(self.stack.len() - 1)];
        let within = self.stack.iter().rfind(|it| it.file == first.file);
        within.filter(|_| self.offers > 0).unwrap_or(first)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: Option<Method>,
    pub base: Base,
    /// With a [`HOLE`](super::url::HOLE) for each part that is not known.
    pub path: String,
    pub query: Object,
    pub body: Shape,
    /// Medusa's SDK sends it.
    pub is_sdks: bool,
    /// An interceptor may send something else in its place.
    pub is_altered: bool,
}

/// What stands before the path, from the most telling to the least.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    /// A variable of the environment, or what else is the same wherever it has this name.
    Setting(String),
    /// Nothing, so the call goes to where its page came from.
    Page,
    Loopback(String),
    Remote(String),
    Unknown,
}

/// A JSON value, as far as it is the same at each call.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Unknown,
    Text(Option<String>),
    Number(Option<f64>),
    Boolean,
    /// A list, with the items that it is sure to have.
    List(Vec<Shape>),
    Object(Object),
    Either(Vec<Shape>),
    /// A text that is itself JSON.
    Encoded,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub fields: Vec<Field>,
    /// It may have other fields.
    pub is_open: bool,
}

impl Object {
    pub const OPEN: Object = Object { fields: Vec::new(), is_open: true };

    pub fn lacks(&self, name: &str) -> bool {
        !self.is_open && self.fields.iter().all(|it| it.name != name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub shape: Shape,
    pub sent: Sent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sent {
    Always,
    Sometimes,
    /// Nothing in sight shows that it gets a value.
    Unseen,
}

/// The name of a list's items among the keys of a [`Read`].
pub const ITEM: &str = "[]";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    /// The keys that lead from the top of the reply to the field.
    pub keys: Vec<String>,
    pub place: Place,
}
