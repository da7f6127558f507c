//! Records the names and sizes of a cached package's files. That is enough to notice a lost or
//! truncated file without reading any.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;

const FILE: &str = ".inventory.json";

type Entry = (String, u64);

#[derive(PartialEq)]
pub enum Condition {
    Whole,
    /// The package has no inventory, so nothing vouches for it.
    Unlisted,
    /// This file is not as it was unpacked.
    Damaged(String),
}

pub fn write(folder: &Path, sizes: &BTreeMap<String, u64>) -> Result<()> {
    Ok(fs::write(folder.join(FILE), serde_json::to_vec(&Vec::from_iter(sizes))?)?)
}

pub fn exists(folder: &Path) -> bool {
    folder.join(FILE).exists()
}

pub fn check(folder: &Path) -> Condition {
    let entries: Option<Vec<Entry>> = match fs::read(folder.join(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Condition::Unlisted,
        read => read.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()),
    };
    let Some(entries) = entries else { return Condition::Damaged(FILE.into()) };
    let differs =
        |(name, size): &Entry| !folder.join(name).metadata().is_ok_and(|it| it.len() == *size);
    let damaged = entries.into_iter().find(differs);
    damaged.map_or(Condition::Whole, |(name, _)| Condition::Damaged(name))
}
