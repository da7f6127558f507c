//! One record for each operation of a finished document, and the ranking over those records.

mod index;
mod keywords;
mod question;
mod record;
mod shape;
mod thesaurus;
mod words;

pub use index::{Index, MAX_QUERY_BYTES};
pub use record::{Parameter, Record, records};
