//! Writes output files atomically, and refuses to replace a file that we did not write.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".oas-extract-draft-";
/// No run keeps a draft for this long, so an older one was left by a run that was killed.
const DRAFT_LIFETIME: Duration = Duration::from_secs(60);

pub struct Output<'a> {
    pub file: PathBuf,
    pub text: &'a str,
    /// Whether we wrote this earlier content of the file.
    pub is_ours: fn(&str) -> bool,
}

impl Output<'_> {
    /// Whether the file holds this text, but for the line ends that Git may have given it.
    fn is_fresh(&self) -> Result<bool> {
        let mut file = match File::open(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            file => BufReader::with_capacity(1 << 16, file.with_context(|| self.failure("read"))?),
        };
        let mut expected = self.text.as_bytes();
        loop {
            let block = file.fill_buf().with_context(|| self.failure("read"))?;
            if block.is_empty() {
                return Ok(expected.is_empty());
            }
            let end = memchr::memchr(b'\r', block);
            let Some(rest) = expected.strip_prefix(&block[..end.unwrap_or(block.len())]) else {
                return Ok(false);
            };
            expected = rest;
            let used = end.map_or(block.len(), |at| at + 1);
            file.consume(used);
        }
    }

    fn may_replace(&self) -> bool {
        let is_ours = |text: &str| text.trim().is_empty() || (self.is_ours)(text);
        !self.file.exists()
            || crate::project::read_text(&self.file).is_ok_and(|text| is_ours(&text))
    }

    /// The new content in a file beside the old, and the place that it is to take.
    fn draft(&self) -> Result<(NamedTempFile, PathBuf)> {
        // A link stays a link, and what it points to is replaced.
        let target =
            dunce::canonicalize(&self.file).or_else(|_| std::path::absolute(&self.file))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        remove_abandoned_drafts(folder);
        let mut builder = tempfile::Builder::new();
        let mut draft =
            builder.prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
        if let Ok(earlier) = target.metadata() {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.as_file_mut().write_all(self.text.as_bytes())?;
        draft.as_file().sync_data()?;
        Ok((draft, target))
    }

    fn failure(&self, verb: &str) -> String {
        format!("cannot {verb} {}", self.file.display())
    }
}

/// For each output, whether its file differs from it.
pub fn staleness(outputs: &[Output]) -> Result<Vec<bool>> {
    outputs.iter().map(|output| Ok(!output.is_fresh()?)).collect()
}

/// Writes the outputs that differ from their files, and tells for each whether it did. No file is
/// replaced until all the new ones are on disk.
pub fn write(outputs: &[Output], force: bool) -> Result<Vec<bool>> {
    let is_stale = staleness(outputs)?;
    let stale: Vec<_> = outputs.iter().zip(&is_stale).filter(|it| *it.1).map(|it| it.0).collect();
    let may_replace: Vec<_> = stale.par_iter().map(|it| force || it.may_replace()).collect();
    for (output, may_replace) in stale.iter().zip(may_replace) {
        ensure!(
            may_replace,
            "{} was not written by oas-extract; move it, choose another --out, or pass --force",
            output.file.display()
        );
    }
    let drafts = stale.par_iter().map(|it| it.draft().with_context(|| it.failure("write")));
    let drafts: Result<Vec<_>> = drafts.collect::<Vec<_>>().into_iter().collect();
    for ((draft, target), output) in drafts?.into_iter().zip(stale) {
        draft.persist(target).with_context(|| output.failure("write"))?;
    }
    Ok(is_stale)
}

fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
            && age() > Some(DRAFT_LIFETIME)
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}
