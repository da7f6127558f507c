//! What the exports of single packages do. No library knows of routes.

pub mod assertions;
pub mod async_context;
pub mod drizzle;
pub mod form_parsers;
pub mod guard;
pub mod harmless;
pub mod http_errors;
pub mod multer;
pub mod prisma;
pub mod rate_limit;
mod selection;
pub mod signatures;
pub mod sql;
pub mod status_codes;
pub mod zod;
