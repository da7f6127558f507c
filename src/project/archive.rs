//! Unpacks an npm archive, within limits.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use flate2::read::GzDecoder;

const MAX_UNPACKED_MEGABYTES: u64 = 256;
const MAX_ENTRIES: usize = 50_000;

/// Writes the files of `archive` that have one of `endings` below `target`. Links are never written.
pub fn unpack(archive: &Path, target: &Path, endings: &[&str]) -> Result<()> {
    let limit = MAX_UNPACKED_MEGABYTES << 20;
    let mut tar = tar::Archive::new(GzDecoder::new(File::open(archive)?).take(limit));
    for (index, entry) in tar.entries()?.enumerate() {
        let mut entry = entry?;
        ensure!(index < MAX_ENTRIES, "the archive holds more than {MAX_ENTRIES} entries");
        ensure!(
            entry.raw_file_position().saturating_add(entry.size()) < limit,
            "the archive unpacks to more than {MAX_UNPACKED_MEGABYTES} MB"
        );
        let path = entry.path()?.into_owned();
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(path.components().all(stays_inside), "the path {path:?} leaves the archive");

        let is_kept = endings.iter().any(|ending| path.to_string_lossy().ends_with(ending));
        if is_kept && entry.header().entry_type().is_file() {
            // npm puts everything below one folder, whatever its name.
            let file = target.join(path.components().skip(1).collect::<PathBuf>());
            fs::create_dir_all(file.parent().unwrap_or(target))?;
            io::copy(&mut entry, &mut File::create(file)?)?;
        }
    }
    Ok(())
}
