//! What the exports of single packages do. No library knows of routes.

pub mod form_parsers;
pub mod guard;
pub mod http_errors;
pub mod multer;
pub mod rate_limit;
pub mod signatures;
pub mod sql;
pub mod zod;
