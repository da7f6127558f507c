//! Hashes that are the same in every build and on every system, and long enough to use as cache keys.

use std::fs::Metadata;
use std::hash::Hash;
use std::path::Path;

use rustc_stable_hash::{FromStableHash, SipHasher128Hash, StableSipHasher128};
use serde::{Deserialize, Serialize};

pub type Hasher = StableSipHasher128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u64; 2]);

impl Digest {
    pub fn of(value: impl Hash) -> Digest {
        Digest::fed(|hasher| value.hash(hasher))
    }

    /// Of a file's size and times, which any write changes.
    pub fn of_stamp(file: &Path) -> Digest {
        Digest::of_metadata(file.metadata().ok().as_ref())
    }

    pub fn of_metadata(metadata: Option<&Metadata>) -> Digest {
        Digest::of(metadata.map(|it| (it.len(), it.modified().ok(), it.created().ok())))
    }

    pub fn fed(feed: impl FnOnce(&mut Hasher)) -> Digest {
        let mut hasher = Hasher::new();
        feed(&mut hasher);
        hasher.finish()
    }
}

impl FromStableHash for Digest {
    type Hash = SipHasher128Hash;

    fn from(hash: SipHasher128Hash) -> Digest {
        Digest(hash.0)
    }
}
