//! Records which archive a cached package came from. Name and version are not enough, as another
//! registry may have a different package under the same name.

use std::fs;
use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use sha2::Digest as _;

use crate::digest::Digest;

const FILE: &str = ".origin.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Origin {
    /// The archive's, as Subresource Integrity has them, and a bare SHA-1.
    pub hashes: String,
    /// A digest of the address of its scope's own registry. The address itself may hold a login.
    pub home: Option<Digest>,
}

impl Origin {
    /// A copy for which nothing was recorded gets no hash and no home.
    pub fn read(folder: &Path) -> Origin {
        let bytes = fs::read(folder.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        Ok(fs::write(folder.join(FILE), serde_json::to_vec(self)?)?)
    }
}

/// The two kinds that npm lists, and those of the rare ones that are `stated`.
pub fn hashes_of(archive: &[u8], stated: &str) -> String {
    let sha1 = sha1::Sha1::digest(archive);
    let mut all = vec![("sha512", sha2::Sha512::digest(archive).to_vec()), ("sha1", sha1.to_vec())];
    if stated.contains("sha384-") {
        all.push(("sha384", sha2::Sha384::digest(archive).to_vec()));
    }
    if stated.contains("sha256-") {
        all.push(("sha256", sha2::Sha256::digest(archive).to_vec()));
    }
    let named = all.iter().map(|(name, hash)| format!("{name}-{} ", BASE64_STANDARD.encode(hash)));
    named.chain(sha1.iter().map(|byte| format!("{byte:02x}"))).collect()
}

/// Compares the strongest kind of hash that both have. `None` if they have no kind in common.
pub fn agree(ours: &str, theirs: &str) -> Option<bool> {
    fn of_kind<'h>(hashes: &'h str, kind: Option<&str>) -> Option<&'h str> {
        let is_it = |hash: &&str| hash.split_once('-').map(|it| it.0) == kind;
        hashes.split_whitespace().find(is_it)
    }
    let kinds = [Some("sha512"), Some("sha384"), Some("sha256"), Some("sha1"), None];
    kinds.into_iter().find_map(|kind| Some(of_kind(ours, kind)? == of_kind(theirs, kind)?))
}
