//! The plain model of what a backend serves. It knows neither syntax nor OpenAPI.

mod activity;
mod certain;
pub mod english;
mod entities;
mod fragment;
mod operation;
mod pattern;
mod records;
mod rules;
mod samples;
mod schema;
mod security;
pub mod template;
mod union;
pub mod words;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;

pub use activity::*;
pub use certain::{Certain, Keys, Taken};
pub use entities::KEY;
pub use fragment::{Entity, Fragment};
pub use operation::*;
pub use pattern::portable_pattern;
pub use records::Records;
pub use schema::*;
pub use security::*;
pub use union::reopen_empty_lists;

/// Every operation that a backend answers, with the named schemas that they refer to.
#[derive(Clone, Debug, Default)]
pub struct Api {
    /// Sorted by path and method. No two share a method and a pattern, but two methods of one
    /// pattern may name its parameters differently.
    pub operations: Vec<Operation>,
    /// Indexed by [`ComponentId`]. Some may be unreachable, and the order means nothing.
    pub components: Vec<Component>,
    /// The framework's ways to log in, whether or not an operation uses them.
    pub schemes: Vec<Scheme>,
    /// The starts of paths at which the server may answer more than is listed, as a proxy does.
    pub open_paths: Vec<String>,
    /// A plugin of Medusa could not be read, so its routes are not listed.
    pub lacks_plugin: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ComponentId(pub usize);

/// A schema with a name.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Component {
    /// The name in the source. It may be shared by several components, and hold any character.
    pub name: String,
    /// Words that tell it from others of its name, the most telling first: its role (`Input`),
    /// then its folders from the innermost. They are stable, and hold no absolute path.
    pub qualifiers: Vec<String>,
    /// It is the framework's own type of this name, which a published base may also have.
    pub is_framework_type: bool,
    /// It keeps the bare name where others have that name too.
    pub is_preferred: bool,
    pub model: ModelPlace,
    pub schema: Schema,
}

/// Where the project defines an entity. No hash has it, as a name must not depend on a path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelPlace(pub Option<crate::diagnostic::Place>);

impl std::hash::Hash for ModelPlace {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Api {
    /// A digest of the whole model. `Hash` would ignore the order of the keys in a sample.
    pub fn digest(&self) -> Option<Digest> {
        fn each(parts: &[impl Serialize + Sync]) -> Option<Vec<Digest>> {
            let digest = |part| postcard::to_stdvec(part).ok().map(Digest::of);
            parts.par_chunks(32).map(digest).collect()
        }
        Some(Digest::of((each(&self.operations)?, each(&self.components)?, each(&self.schemes)?)))
    }

    /// The schemas of the components, and those that operations hold.
    pub fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let components = self.components.iter_mut().map(|it| &mut it.schema);
        self.operations.iter_mut().flat_map(Operation::schemas_mut).chain(components)
    }

    pub fn par_schemas_mut(&mut self) -> impl ParallelIterator<Item = &mut Schema> {
        self.schemas_mut().collect::<Vec<_>>().into_par_iter()
    }
}
