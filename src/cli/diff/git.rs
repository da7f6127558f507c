//! Reads a revision from Git's objects, so that neither the working tree nor the index is touched.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

/// What an extraction may read. Images and the like, which make a repository large, stay packed.
const EXTENSIONS: [&str; 17] = [
    "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "json", "jsonc", "yaml", "yml", "toml",
    "lock", "lockb", "tgz", "prisma",
];
/// Installs and the output of tools. They are large, and no source imports them by a path.
const TOOLS_FOLDERS: [&str; 10] = [
    "node_modules",
    ".cache",
    ".medusa",
    ".next",
    ".pnpm-store",
    ".turbo",
    ".venv",
    ".yarn",
    "coverage",
    "target",
];
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

pub struct Revision {
    /// The top of the working tree, canonical.
    pub top: PathBuf,
    commit: String,
}

struct Entry<'a> {
    mode: &'a str,
    object: &'a str,
    path: &'a Path,
}

impl Revision {
    /// In the repository around `folder`.
    pub fn find(name: &str, folder: &Path) -> Result<Revision> {
        let top = git(folder, &["rev-parse", "--show-toplevel"])
            .with_context(|| format!("Git cannot find `{name}`"))?;
        let commit = format!("{name}^{{commit}}");
        let commit = git(folder, &["rev-parse", "--verify", "--end-of-options", &commit])
            .with_context(|| {
                format!("Git cannot find `{name}`, which a shallow clone must fetch first")
            })?;
        let top = dunce::canonicalize(top.trim_end_matches('\n'))?;
        Ok(Revision { top, commit: commit.trim().into() })
    }

    /// The text of a file, by its path from `folder`.
    pub fn read(&self, folder: &Path, file: &str) -> Option<String> {
        git(folder, &["cat-file", "blob", &format!("{}:./{file}", self.commit)]).ok()
    }

    /// Writes the sources into an empty folder. `git archive` would leave out what is marked
    /// `export-ignore`, and a checkout would run the repository's filters.
    pub fn unpack(&self, target: &Path) -> Result<()> {
        let listing = git(&self.top, &["ls-tree", "-r", "-z", &self.commit])?;
        let entries = listing.split('\0').filter_map(Entry::parse).filter(Entry::is_wanted);
        let (submodules, blobs): (Vec<_>, Vec<_>) = entries.partition(|it| it.mode == SUBMODULE);
        for folder in blobs.iter().filter_map(|it| it.path.parent()).unique() {
            fs::create_dir_all(target.join(folder))?;
        }
        let links = self.write_files(&blobs, target)?;
        let tracked = blobs.iter().chain(&submodules).map(|it| it.path).collect();
        self.copy_ignored(&tracked, target)?;
        for Entry { object, path, .. } in submodules {
            let top = self.top.join(path);
            // One that is not checked out is empty in the working tree too.
            if top.join(".git").exists() {
                Revision { top, commit: object.into() }
                    .unpack(&target.join(path))
                    .with_context(|| format!("cannot read the submodule {}", path.display()))?;
            }
        }
        // Last, so that nothing is written through one.
        links.iter().for_each(|(place, destination)| link(destination, place));
        Ok(())
    }

    /// No revision has the sources that Git ignores, such as generated ones. Both sides get today's.
    fn copy_ignored(&self, tracked: &HashSet<&Path>, target: &Path) -> Result<()> {
        let flags =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let is_own = |entry: &DirEntry| {
            TOOLS_FOLDERS.iter().all(|it| entry.file_name() != *it)
                && !(entry.file_type().is_dir() && entry.path().join(".git").exists())
        };
        for ignored in git(&self.top, &flags)?.split_terminator('\0') {
            let entries = WalkDir::new(self.top.join(ignored)).into_iter().filter_entry(is_own);
            for file in entries.flatten().map(DirEntry::into_path) {
                let path = file.strip_prefix(&self.top)?;
                let is_free = !path.ancestors().any(|it| tracked.contains(it));
                if is_free && path.extension().is_some_and(is_source) && file.is_file() {
                    let place = target.join(path);
                    fs::create_dir_all(place.parent().unwrap_or(target))?;
                    fs::copy(&file, place)
                        .with_context(|| format!("cannot copy {}", file.display()))?;
                }
            }
        }
        Ok(())
    }

    /// Gives the symbolic links among them, each with its destination.
    fn write_files(&self, blobs: &[Entry], target: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut wanted = tempfile::tempfile()?;
        wanted.write_all(blobs.iter().flat_map(|it| [it.object, "\n"]).join("").as_bytes())?;
        wanted.rewind()?;
        let mut child = Command::new("git")
            .current_dir(&self.top)
            .args(["cat-file", "--batch=%(objectsize)", "--buffer"])
            .stdin(wanted)
            .stdout(Stdio::piped())
            .spawn()?;
        let mut stream = BufReader::new(child.stdout.take().context("cannot read from git")?);
        let mut links = Vec::new();
        for Entry { mode, path, .. } in blobs {
            let mut header = String::new();
            stream.read_line(&mut header)?;
            let size = header.trim().parse().ok();
            let size = size.with_context(|| format!("Git lacks {}", path.display()))?;
            let mut content = stream.by_ref().take(size);
            if *mode == LINK {
                links.push((target.join(path), io::read_to_string(content)?.into()));
            } else {
                io::copy(&mut content, &mut File::create(target.join(path))?)?;
            }
            stream.skip_until(b'\n')?;
        }
        ensure!(child.wait()?.success(), "git cat-file failed");
        Ok(links)
    }
}

impl<'a> Entry<'a> {
    fn parse(line: &'a str) -> Option<Entry<'a>> {
        let (about, path) = line.split_once('\t')?;
        let (mode, _, object) = about.split(' ').collect_tuple()?;
        Some(Entry { mode, object, path: Path::new(path) })
    }

    fn is_wanted(&self) -> bool {
        let is_plain = |part: Component| matches!(part, Component::Normal(it) if it != ".git");
        self.path.components().all(is_plain)
            && ([LINK, SUBMODULE].contains(&self.mode)
                || self.path.extension().is_none_or(is_source))
    }
}

fn is_source(extension: &OsStr) -> bool {
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Makes a symbolic link where the system allows one. Without it, its destination is missing.
pub fn link(destination: &Path, place: &Path) {
    #[cfg(unix)]
    std::os::unix::fs::symlink(destination, place).ok();
    #[cfg(windows)]
    match place.with_file_name(destination).is_dir() {
        true => std::os::windows::fs::symlink_dir(destination, place).ok(),
        false => std::os::windows::fs::symlink_file(destination, place).ok(),
    };
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").current_dir(folder).args(arguments).output();
    let output = output.context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
