//! What the exports of single packages do. No library knows of routes.

pub mod guard;
pub mod multer;
pub mod sql;
pub mod zod;
