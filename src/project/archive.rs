//! Unpacks an npm archive, within limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use flate2::read::GzDecoder;

const MAX_UNPACKED_MEGABYTES: u64 = 256;
const MAX_ENTRIES: usize = 50_000;

/// Writes the files of `archive` that have one of `endings` below `target`, and gives their names and
/// sizes. Links are never written.
pub fn unpack(archive: &[u8], target: &Path, endings: &[&str]) -> Result<BTreeMap<String, u64>> {
    let (mut files, mut folders) = (BTreeMap::new(), BTreeSet::new());
    let limit = MAX_UNPACKED_MEGABYTES << 20;
    let mut tar = tar::Archive::new(GzDecoder::new(archive).take(limit));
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
            let name: PathBuf = path.components().skip(1).collect();
            let file = target.join(&name);
            let folder = file.parent().unwrap_or(target);
            if folders.insert(folder.to_owned()) {
                fs::create_dir_all(folder)?;
            }
            let mut content = Vec::new();
            entry.read_to_end(&mut content)?;
            fs::write(file, &content)?;
            files.insert(super::slashed(&name), content.len() as u64);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;
    use tar::{EntryType, Header};

    use super::*;

    /// Unpacks an archive of these headers and no content, and gives the names that were written.
    fn unpacked(headers: impl IntoIterator<Item = Header>) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        let target = folder.path().join("out");
        let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::none());
        headers.into_iter().try_for_each(|header| packed.write_all(header.as_bytes()))?;
        unpack(&packed.finish()?, &target, &[".js"])?;
        Ok(fs::read_dir(target)?.flatten().map(|it| it.file_name().display().to_string()).collect())
    }

    fn header(name: &str, kind: EntryType, size: u64) -> Header {
        let mut header = Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_cksum();
        header
    }

    #[test]
    fn only_plain_files_of_the_wanted_kinds_are_written() {
        let entries = [
            ("package/soft.js", EntryType::Symlink),
            ("package/hard.js", EntryType::Link),
            ("package/logo.png", EntryType::Regular),
            ("package/index.js", EntryType::Regular),
        ];
        let headers = entries.map(|(name, kind)| header(name, kind, 0));
        assert_eq!(unpacked(headers).unwrap(), ["index.js"]);
    }

    #[test]
    fn an_archive_past_a_limit_is_refused() {
        let file = |name, size| header(name, EntryType::Regular, size);
        let cases = [
            (vec![file("/absolute/a.js", 0)], "leaves the archive"),
            (vec![file("package/a.js", 1 << 40)], "more than 256 MB"),
            (vec![file("package/a.png", 0); MAX_ENTRIES + 1], "more than 50000 entries"),
        ];
        for (headers, cause) in cases {
            let error = unpacked(headers).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
