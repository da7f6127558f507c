//! Makes the finished OpenAPI document: the model, merged with a base, overlaid and narrowed.
//!
//! Documents are plain JSON values, since a typed model drops the keys that it does not know.

mod assemble;
mod components;
mod file;
pub mod naming;
mod operation;
mod schema;
mod security;
pub mod tree;

pub use assemble::{About, BaseKind, Stamp, assemble};
pub use file::{Format, parse, read};
