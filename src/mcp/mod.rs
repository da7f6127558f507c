//! Tools for agents, and the transports that serve them. The only async code is in `transport`.

mod arguments;
pub mod catalog;
pub mod commerce;
mod fit;
pub mod store;
mod toolbox;
mod transport;
mod wording;

pub use fit::{DEFAULT_REPLY_BYTES, MIN_REPLY_BYTES};
pub use transport::{Http, TOKEN_VARIABLE, serve};
