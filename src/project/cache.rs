//! The folder in which downloads are kept. Several runs may share it at once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    /// Nothing may be downloaded.
    pub offline: bool,
}

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    format: u32,
    key: String,
    value: T,
}

impl Cache {
    /// The cache in `folder`, or in the user's cache folder. Nothing is created until it is needed.
    pub fn new(folder: Option<PathBuf>, offline: bool) -> Result<Cache> {
        let folder = folder
            .or_else(|| Some(dirs::cache_dir()?.join("oas-extract")))
            .context("this user has no cache folder; pass --cache-dir")?;
        Ok(Cache { folder: std::path::absolute(folder)?, offline })
    }

    pub fn path(&self, key: &str) -> PathBuf {
        self.folder.join(key)
    }

    /// The value stored under `key`. A torn or foreign entry counts as none.
    pub fn load<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let entry: Entry<T> = serde_json::from_slice(&std::fs::read(self.path(key)).ok()?).ok()?;
        (entry.format == FORMAT && entry.key == key).then_some(entry.value)
    }

    /// Like [`Cache::load`], for what holds only for a while. Offline, it holds for good.
    pub fn load_recent<T: DeserializeOwned>(&self, key: &str, lifetime: Duration) -> Option<T> {
        let age = self.path(key).metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        if self.offline || age < lifetime { self.load(key) } else { None }
    }

    /// Stores a value whole or not at all. A failure only costs the next run its head start.
    pub fn store<T: Serialize>(&self, key: &str, value: &T) {
        let write = |file: &Path| -> Result<()> {
            let folder = file.parent().unwrap_or(&self.folder);
            std::fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&serde_json::to_vec(&Entry {
                format: FORMAT,
                key: key.into(),
                value,
            })?)?;
            draft.persist(file)?;
            Ok(())
        };
        write(&self.path(key)).ok();
    }
}
