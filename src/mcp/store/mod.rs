//! The one way to a live store or other server: every request passes these guards, and every reply is masked.

mod client;
mod credentials;
mod mask;
mod query;
mod target;

pub use client::{Answer, Body, Request, Store, url_variable};
pub use mask::find_mask;
pub use query::encode as encode_query;
pub use target::Target;
