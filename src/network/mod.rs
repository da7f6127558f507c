//! What all our requests have in common: whom they trust, and how downloads are tried.

mod download;
mod resolver;
mod trust;

pub use download::{Client, Unreachable};
pub use trust::tls;

pub const USER_AGENT: &str = concat!("oas-extract/", env!("CARGO_PKG_VERSION"));
