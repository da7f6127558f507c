//! How a library tells the evaluator what a package's exports mean.

use std::path::Path;

use super::eval::{Call, Evaluator};
use super::files::Loc;
use super::value::{Named, Prop, Value};
use crate::api::Component;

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

    /// The specifier under which it answers for code that it generates into the project, if an
    /// import in this folder leads there. The code need not be on disk.
    fn generated(
        &'a self,
        _: &Evaluator<'a>,
        _folder: &'a Path,
        _specifier: &str,
    ) -> Option<&'a str> {
        None
    }

    /// Words that mark a file as one that may define models. Such files are evaluated at start-up.
    fn defining_words(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether it works only with `experimentalDecorators`, so that its projects have those.
    fn needs_legacy_decorators(&self) -> bool {
        false
    }

    /// Answers for a global name, before the runtime does.
    fn global(&'a self, _: &Evaluator<'a>, _name: &str) -> Option<Value<'a>> {
        None
    }

    /// A method is called on a value that only the running server has, such as a binding of its platform.
    fn invoke_on_setting(
        &'a self,
        _: &Evaluator<'a>,
        _method: &'a str,
        _: &Call<'a>,
    ) -> Option<Value<'a>> {
        None
    }

    /// A method of an instance is called. A library that watches this receiver does the `work`.
    fn around_method(
        &'a self,
        _: &Evaluator<'a>,
        _receiver: Value<'a>,
        _method: &'a str,
        _: &Call<'a>,
        _work: &dyn Fn() -> Value<'a>,
    ) -> Option<Value<'a>> {
        None
    }
}

/// A framework's types promise fields that are not always loaded, and miss nulls.
pub trait FrameworkTypes<'a> {
    fn owns(&self, named: &Named<'a>) -> bool;

    /// What a value of one of its types, or of a part of one, may really be.
    fn loosened(&'a self, ev: &Evaluator<'a>, ty: Value<'a>) -> Value<'a>;

    /// Whether a published document may have a schema of this type's name.
    fn is_published(&self, at: Loc<'a>) -> bool;
}

/// What marks an object as a record of an entity, such as a product that a query has loaded.
pub trait Record<'a> {
    /// The same for all records of one entity.
    fn entity(&self) -> usize;

    /// The entity's name and place, which are the same in every evaluator.
    fn definition(&self) -> (&'a str, Loc<'a>);

    /// The entity's component for an audience, still without a schema.
    fn component(&self, ev: &Evaluator<'a>, audience: &str) -> Component;

    /// A field as any record of the entity has it, and its place among the others.
    fn field(&self, ev: &Evaluator<'a>, audience: &str, name: &'a str)
    -> Option<(usize, Prop<'a>)>;

    /// What it may hold beside the props that it lists. Like records give the same slice.
    fn unlisted(&self, ev: &Evaluator<'a>) -> &'a [Prop<'a>];

    /// False for a few fixed fields, which say more where they stand than the component would.
    fn is_shared(&self) -> bool;

    /// Whether the caller chooses its fields.
    fn is_chosen(&self) -> bool;
}
