//! How a library tells the evaluator what a package's exports mean.

use super::eval::Evaluator;
use super::files::Loc;
use super::value::{Named, Object, Prop, Value};

/// One name can be a value, a type and a namespace at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Value,
    Type,
    Namespace,
}

pub trait Library<'a> {
    /// Answers for an export before any file is read, mostly with a [`Native`](super::Native).
    /// `None` leaves it to the package's own files.
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>>;
}

/// A framework's types of records promise every field, though a query loads only some.
pub trait RecordTypes<'a> {
    /// Whether the framework declares this type.
    fn owns(&self, named: &Named<'a>) -> bool;

    fn is_record(&self, ev: &Evaluator<'a>, named: &'a Named<'a>) -> bool;

    /// A field of such a type, as it may be at run time.
    fn loaded(&self, ev: &Evaluator<'a>, record: &'a Object<'a>, field: &Prop<'a>) -> Prop<'a>;

    /// Whether a published document may have a schema of this type's name.
    fn is_published(&self, at: Loc<'a>) -> bool;
}
