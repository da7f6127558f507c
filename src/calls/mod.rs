//! Finds the HTTP calls in a repository, and compares each with the backend's routes.
//!
//! [`find`] needs no routes, so it can run in parallel with the extraction. [`review`] can compare its
//! result with several versions of an API.

mod call;
mod find;
pub mod print;
mod review;
mod url;

pub use call::Call;
pub use find::{Found, find, folder_around};
pub use review::{Backend, Finding, Kind, Reading, Review, review};
