//! One record for each operation of a finished document, and the ranking over those records.

mod fusion;
mod index;
mod keywords;
mod question;
mod record;
mod shape;
mod thesaurus;
mod words;

pub use index::{Found, Index, MAX_QUERY_BYTES, MAX_WORDINGS};
pub use record::{Parameter, Record, records};
