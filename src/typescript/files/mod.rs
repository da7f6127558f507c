//! Finds, reads and parses files, each once, on any thread.

mod ahead;
mod remarks;
mod resolve;
mod sources;
mod surface;
mod workspace;

pub use remarks::Remark;
pub use resolve::{Flavour, PackageFolder, Packages, Reading, is_relative};
pub use sources::{FailedImport, Loc, Source, Sources};
