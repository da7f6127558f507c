//! Parses, resolves and evaluates TypeScript, types and values alike, without running it.
//!
//! It knows no library by name: those plug in through [`Library`].

mod builtins;
mod describe;
mod eval;
mod files;
pub mod jsdoc;
mod library;
mod secrets;
mod syntax;
mod types;
mod value;

pub use describe::{Describer, Role, any_of, reopen_empty_lists};
pub use eval::{Call, Evaluator, Module, Props, Site, UnreadCall};
pub use files::{FailedImport, Loc, PackageFolder, Packages, Reading, Source, Sources};
pub use library::{Library, Observation, Space, Things};
pub use syntax::{Presence, Regex};
pub use value::*;
