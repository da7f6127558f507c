//! What all our HTTP requests share: the trusted certificates, and how downloads are retried.

mod download;
mod resolver;
mod trust;

pub use download::{Client, Unreachable};
pub use trust::tls;

pub const USER_AGENT: &str = concat!("oas-extract/", env!("CARGO_PKG_VERSION"));

/// How many connections to a host stay open, as many as npm makes.
pub const CONNECTIONS: usize = 15;
