//! Source text, lowered once into a small tree that lives in an arena.
//!
//! TypeScript, declaration files and compiled CommonJS all come out alike.

mod comments;
mod commonjs;
mod lower;
mod lower_expr;
mod lower_jsx;
mod lower_module;
mod lower_secrets;
mod lower_stmt;
mod lower_type;
mod nesting;
mod parse;
mod survey;
mod tree;
mod writes;

pub use comments::{Comment, trailing};
pub use commonjs::EXPORT_PREFIX;
pub use parse::{ParseError, parse, strings, writes};
pub use survey::{Additions, additions, unawaited_calls};
pub use tree::*;
pub use writes::{ExportWrite, MUTATORS};
