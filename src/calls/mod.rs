//! Finds the HTTP calls in a repository's other code, and holds each against the backend's routes.
//!
//! [`find`] needs no routes, so it can run beside the extraction. Its result can be held against
//! several versions of an API with [`review`].

mod call;
mod find;
pub mod print;
mod review;
mod url;

pub use call::Call;
pub use find::{Found, find, folder_around};
pub use review::{Backend, Finding, Kind, Reading, Review, review};
