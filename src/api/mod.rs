//! The plain model of what a store serves. It knows neither syntax nor OpenAPI.

mod operation;
mod schema;

pub use operation::*;
pub use schema::*;

/// Every operation that a store answers, with the named schemas that they refer to.
#[derive(Debug, Default)]
pub struct Api {
    /// Sorted by path and method. No two share a method and a pattern, but two methods of one
    /// pattern may name its parameters differently.
    pub operations: Vec<Operation>,
    /// Indexed by [`ComponentId`]. Some may be unreachable, and the order means nothing.
    pub components: Vec<Component>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ComponentId(pub usize);

/// A schema with a name.
#[derive(Clone, Debug, Default)]
pub struct Component {
    /// The name in the source. It may be shared by several components, and hold any character.
    pub name: String,
    /// Words that tell it from others of its name, the most telling first: its role (`Input`),
    /// then its folders from the innermost. They are stable, and hold no absolute path.
    pub qualifiers: Vec<String>,
    /// It is the type of this name in `@medusajs/types`, which a published base may also have.
    pub is_medusa_type: bool,
    pub schema: Schema,
}
