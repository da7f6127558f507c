//! The one way to a live store: every request passes these guards, and every reply is masked.

mod client;
mod mask;
mod query;
mod target;

pub use client::{Answer, Body, Request, Store, URL_VARIABLE};
pub use mask::find_mask;
pub use query::encode as encode_query;
pub use target::Target;
