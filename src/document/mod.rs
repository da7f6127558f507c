//! Reads a finished OpenAPI document by what it means, however it is spelled.
//!
//! Documents are plain JSON values, since a typed model drops the keys that it does not know.

mod backend;
mod fingerprint;
mod operation;
pub mod paths;
pub mod references;
mod schema;
pub mod shape;
pub mod signature;
pub mod tree;

pub use backend::Backend;
pub use operation::{Location, NESTED_QUERY, Operation, evidence, is_error, is_served, messages};
pub use schema::Field;

#[derive(Clone, Copy)]
pub struct Document<'a>(pub &'a serde_json::Value);
