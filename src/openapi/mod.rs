//! Makes the finished OpenAPI document: the model, merged with a base, overlaid and narrowed.

mod activity;
mod aliases;
mod assemble;
pub mod base;
mod components;
pub mod dialect;
mod file;
pub mod hidden;
mod json;
mod migrate;
pub mod naming;
mod operation;
pub mod overlay;
pub mod prose;
mod query;
mod redact;
pub mod schema;
pub mod security;
mod select;
mod shapes;
mod shared_parts;
mod split;
mod stamp;
mod summary;
mod unions;

pub use assemble::{About, assemble};
pub use file::{Format, parse, pretty_json, read, read_limited, read_stamp};
pub use json::parse_printed;
pub use migrate::{is_migrated, marks_coercions};
pub use redact::{read_redacted, redact};
pub use select::Selection;
pub use split::{CoreText, Split};
pub use stamp::{BaseKind, Stamp};
pub use summary::summary;
