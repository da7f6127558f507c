//! The folder in which downloads, and what is derived from them, are kept. Several runs may share it at once.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::digest::Digest;

const FORMAT: u32 = 1;
const USUAL_MEGABYTES: u64 = 512;

const DOWNLOADS: [&str; 2] = ["packages", "published"];
/// What was worked out of packages has a small room of its own, as it is written far more often.
const DERIVED: &str = "derived";
const DERIVED_MEGABYTES: u64 = 64;
const LAST_USE: &str = ".used";
const SIZE: &str = ".size";
/// Another run may still be reading what it has asked for so lately.
const MAY_BE_IN_USE: Duration = Duration::from_secs(10 * 60);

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
        self.decode(key, &std::fs::read(self.path(key)).ok()?)
    }

    /// Like [`Cache::load`], with a digest of the bytes that the value was read from.
    pub fn load_with_digest<T: DeserializeOwned>(&self, key: &str) -> Option<(T, Digest)> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        Some((self.decode(key, &bytes)?, Digest::of(&bytes)))
    }

    fn decode<T: DeserializeOwned>(&self, key: &str, bytes: &[u8]) -> Option<T> {
        let entry: Entry<T> = serde_json::from_str(str::from_utf8(bytes).ok()?).ok()?;
        self.note_use(key);
        (entry.format == FORMAT && entry.key == key).then_some(entry.value)
    }

    /// Like [`Cache::load`], for what holds only for a while. Offline, it holds for good.
    pub fn load_recent<T: DeserializeOwned>(&self, key: &str, lifetime: Duration) -> Option<T> {
        let age = self.path(key).metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        if self.offline || age < lifetime { self.load(key) } else { None }
    }

    /// Stores a value. A failure only costs the next run its head start.
    pub fn store<T: Serialize>(&self, key: &str, value: &T) {
        if let Ok(content) = serde_json::to_vec(&Entry { format: FORMAT, key: key.into(), value }) {
            self.write(&self.path(key), &content).ok();
            self.note_use(key);
        }
    }

    /// What has one owner is dropped together.
    pub fn key_of_derived(owner: Digest, name: &str) -> String {
        format!("{DERIVED}/{:016x}/{name}", owner.0[0])
    }

    /// A value that this program stored for this `version` of its sources. A damaged one counts as none.
    pub fn load_derived<T: DeserializeOwned>(&self, key: &str, version: Digest) -> Option<T> {
        let mut file = std::fs::File::open(self.path(key)).ok()?;
        let (mut found, mut bytes) = ([0; 16], Vec::new());
        file.read_exact(&mut found).ok().filter(|()| Some(found) == label(version))?;
        file.read_to_end(&mut bytes).ok()?;
        let (seal, content) = bytes.split_first_chunk()?;
        self.note_use(key);
        (*seal == bytes_of(Digest::of((version, content))))
            .then(|| postcard::from_bytes(content).ok())?
    }

    pub fn store_derived<T: Serialize>(&self, key: &str, version: Digest, value: &T) {
        if let (Some(label), Ok(content)) = (label(version), postcard::to_stdvec(value)) {
            let seal = bytes_of(Digest::of((version, &content)));
            self.write_parts(&self.path(key), &[&label, &seal, &content]).ok();
            self.note_use(key);
            self.trim_to(&[DERIVED], DERIVED_MEGABYTES);
        }
    }

    /// Writes a file whole or not at all.
    pub fn write(&self, file: &Path, content: &[u8]) -> Result<()> {
        self.write_parts(file, &[content])
    }

    fn write_parts(&self, file: &Path, parts: &[&[u8]]) -> Result<()> {
        let folder = file.parent().unwrap_or(&self.folder);
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        parts.iter().try_for_each(|part| draft.write_all(part))?;
        draft.persist(file)?;
        Ok(())
    }

    /// What lies below the first two folders of a key is used, and dropped, together.
    pub fn note_use(&self, key: &str) {
        let group = self.folder.join(PathBuf::from_iter(key.split('/').take(2)));
        std::fs::File::create(group.join(LAST_USE))
            .and_then(|it| it.set_modified(SystemTime::now()))
            .ok();
    }

    /// Drops the downloads that were used longest ago, until the rest is within the limit.
    pub fn trim(&self) {
        let megabytes =
            std::env::var("OAS_EXTRACT_CACHE_MEGABYTES").ok().and_then(|it| it.parse().ok());
        self.trim_to(&DOWNLOADS, megabytes.unwrap_or(USUAL_MEGABYTES));
    }

    fn trim_to(&self, sections: &[&str], megabytes: u64) {
        let mut room = megabytes << 20;
        let groups = sections
            .iter()
            .flat_map(|it| self.folder.join(it).read_dir().into_iter().flatten().flatten());
        let age = |group: &Path| {
            let used = group.join(LAST_USE).metadata().or_else(|_| group.metadata());
            used.and_then(|it| it.modified())
                .ok()
                .and_then(|it| it.elapsed().ok())
                .unwrap_or_default()
        };
        for (age, group) in groups.map(|it| (age(&it.path()), it.path())).sorted() {
            // `--cache-dir` may name a folder that has a `packages` of its own.
            if !group.join(LAST_USE).exists() && !group.join("lock").exists() {
                continue;
            }
            room = room.saturating_sub(size_of_group(&group));
            if room == 0 && age > MAY_BE_IN_USE {
                std::fs::remove_dir_all(group).ok();
            }
        }
    }
}

/// To measure a full cache takes a second, so a size is kept until its group is used again.
fn size_of_group(group: &Path) -> u64 {
    let used = group.join(LAST_USE).metadata().and_then(|it| it.modified()).ok();
    let kept = std::fs::read(group.join(SIZE)).unwrap_or_default();
    if let Ok((when, size)) = serde_json::from_slice(&kept)
        && Some(when) == used
    {
        return size;
    }
    let files = WalkDir::new(group).into_iter().flatten().filter_map(|it| it.metadata().ok());
    let size = files.map(|it| it.len()).sum();
    if let Some(entry) = used.and_then(|when| serde_json::to_vec(&(when, size)).ok()) {
        std::fs::write(group.join(SIZE), entry).ok();
    }
    size
}

/// It opens a derived entry, so that the rest of a stale one is never read.
fn label(version: Digest) -> Option<[u8; 16]> {
    let program = std::env::current_exe().ok()?;
    Some(bytes_of(Digest::of((&program, Digest::of_stamp(&program), version))))
}

fn bytes_of(Digest([low, high]): Digest) -> [u8; 16] {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}
