//! What is on disk: the backend, its Medusa version, its packages and our cache.

mod archive;
mod cache;
mod discover;
mod lockfile;
mod manifest;
mod npm;
mod packages;
mod version;
mod workspaces;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use semver::Version;

pub use cache::{Cache, spinner};
pub use discover::find_backend;
use manifest::Manifest;
pub use npm::published_file;
pub use packages::Packages;

/// A Medusa v2 store, or a plugin's own repository.
#[derive(Debug)]
pub struct Project {
    /// The backend's folder, canonical.
    pub root: PathBuf,
    /// The name in its `package.json`.
    pub name: String,
    pub is_plugin: bool,
    pub medusa_version: Version,
    /// Package name to folder, for the monorepo around it.
    pub workspaces: BTreeMap<String, PathBuf>,
    manifest: Manifest,
}

impl Project {
    /// Reads the backend that [`find_backend`] gave. `medusa_version` overrides what is on disk.
    pub fn open(root: PathBuf, medusa_version: Option<Version>) -> Result<Project> {
        let manifest = Manifest::read(&root)?.unwrap_or_default();
        Ok(Project {
            name: manifest.name.clone().unwrap_or_else(|| "medusa-store".into()),
            is_plugin: manifest.is_plugin(),
            medusa_version: version::of_medusa(&root, &manifest, medusa_version)?,
            workspaces: workspaces::around(&root)?,
            manifest,
            root,
        })
    }

    /// The project's own version, as its `package.json` has it.
    pub fn version(&self) -> Option<&str> {
        self.manifest.version.as_deref()
    }

    /// The version of a package: installed, else locked, else the lowest that the project allows.
    /// Each call may read a lockfile.
    pub fn locked_version(&self, package: &str) -> Option<Version> {
        version::of_package(&self.root, &self.manifest, package)
    }
}

/// Reads a text file, without the byte order mark that Windows editors write.
pub fn read_text(file: &Path) -> std::io::Result<String> {
    let mut text = std::fs::read_to_string(file)?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// `folder` and the folders above it, up to the top of its repository.
fn within_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    std::iter::successors(Some(folder), |at| at.parent().filter(|_| !at.join(".git").exists()))
}

/// A relative path with `/` between its folders, on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
