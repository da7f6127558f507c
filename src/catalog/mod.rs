//! Loads JSON records and answers structured questions about them. It knows nothing of Medusa.

mod cache;
mod column;
mod feed;
mod filter;
mod json;
mod locate;
mod order;
mod summary;
mod table;

use itertools::Itertools;

pub use cache::{Cache, Snapshot};
pub use feed::{Feed, FileFeed, Loaded, MAX_BYTES, UrlFeed};
pub use filter::Selection;
pub use order::Direction;
pub use table::Table;

/// The few names that are most like a wrong one, as a list for a message.
pub fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    let wrong: String = wrong.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let last = name.rsplit('.').next().unwrap_or_default();
        strsim::jaro_winkler(&wrong, &name).max(0.95 * strsim::jaro_winkler(&wrong, last))
    };
    let scored = names
        .map(|name| (likeness(name), name))
        .sorted_by(|left, right| right.0.total_cmp(&left.0));
    scored.take(5).map(|(_, name)| name).join(", ")
}
