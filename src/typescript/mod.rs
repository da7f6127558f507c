//! Parses, resolves and evaluates TypeScript, types and values alike, without running it.
//!
//! It knows no library by name: those plug in through [`Library`].

mod builtins;
mod debug;
mod describe;
mod distinct;
mod eval;
mod files;
pub mod jsdoc;
mod library;
mod log;
mod native;
pub mod sentences;
mod syntax;
mod types;
mod value;

pub use describe::{Describer, MAX_NODES_IN_ALL, Role};
pub use eval::Borrowed;
pub use eval::{
    Access, Call, Escape, Evaluator, Fate, Module, PROTOTYPE, Parameter, Props, Proxy, Reach, Site,
    Task, UNKNOWN_PART, UnreadCall, Watcher,
};
pub use files::{
    Compilation, FailedImport, Files, Loc, PackageFolder, Packages, Probe, Reading, Remark,
    STAND_IN_FOLDER, Source, Sources, is_test, package_of, split_package, stand_in_path,
    stand_in_specifier,
};
pub use library::{FrameworkTypes, Library, Record, Space};
pub use log::Log;
pub use native::{Data, Native, Observation, Parsed, Stranger, Tracked, Usage};
pub use syntax::{Additions, Presence, Regex, additions};
pub use value::*;
