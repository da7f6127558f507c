//! The frameworks that we read. Each finds its routes, and implements [`crate::http::Backend`].

pub mod medusa;
