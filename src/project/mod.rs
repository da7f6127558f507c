//! What is on disk: the backend, its Medusa version, its packages and our cache.

mod archive;
mod cache;
mod discover;
mod inventory;
mod locked;
mod lockfile;
mod manifest;
mod npmrc;
mod overrides;
mod packages;
mod progress;
mod range;
mod registry;
mod store;
mod version;
mod workspaces;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use semver::Version;

pub use cache::Cache;
pub use discover::find_backend;
pub use manifest::{Manifest, version_in};
use overrides::Overrides;
pub use packages::{Packages, Part};
pub use progress::spinner;
use version::Versions;
use workspaces::Workspace;

/// A backend's folder, with the workspace around it.
#[derive(Debug)]
pub struct Project {
    /// The backend's folder, canonical.
    pub root: PathBuf,
    /// The name in its `package.json`.
    pub name: String,

    /// Package name to folder, for the monorepo around it.
    pub workspaces: BTreeMap<String, PathBuf>,
    manifest: Manifest,
    overrides: Overrides,
}

impl Project {
    /// Reads the backend that [`find_backend`] gave.
    pub fn open(root: PathBuf) -> Result<Project> {
        let manifest = Manifest::read(&root)?.unwrap_or_default();
        let Workspace { members, overrides } = workspaces::around(&root, &manifest)?;

        Ok(Project {
            name: manifest.name.clone().unwrap_or_else(|| "medusa-store".into()),

            workspaces: members,
            manifest,
            overrides,
            root,
        })
    }

    /// The project's own version, as its `package.json` has it.
    pub fn version(&self) -> Option<&str> {
        self.manifest.version.as_deref()
    }

    /// `given` overrides what is on disk.
    pub fn medusa_version(&self, given: Option<Version>) -> Result<Version> {
        self.versions().of_medusa(given)
    }

    fn versions(&self) -> Versions<'_> {
        let Project { root, manifest, overrides, .. } = self;
        Versions { root, manifest, overrides }
    }

    /// What the project asks of a package, behind its overrides and catalogs.
    fn range(&self, package: &str) -> Option<&str> {
        self.versions().ranges(package).next()
    }

    fn fixed_version(&self, package: &str) -> Option<Version> {
        self.versions().fixed(package)
    }

    /// The version of a package: installed, else locked, else the lowest that the project allows.
    /// Each call may read a lockfile.
    pub fn locked_version(&self, package: &str) -> Option<Version> {
        self.versions().of_package(package)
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

/// The canonical folders of a package's copies, in the order in which Node looks from `folder`.
/// What lies above the repository belongs to some other project.
pub fn installed(folder: &Path, package: &str) -> impl Iterator<Item = PathBuf> {
    within_repository(folder)
        .map(move |above| above.join("node_modules").join(package))
        .filter(|copy| copy.join("package.json").is_file())
        .filter_map(|copy| dunce::canonicalize(copy).ok())
}

/// A relative path with `/` between its folders, on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
