//! One record for each operation of a finished document, and the ranking over those records.

pub mod document;
mod record;

pub use record::{Parameter, Record, records};
