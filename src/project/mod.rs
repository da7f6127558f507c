//! What is on disk: the backend, its Medusa version, its packages and our cache.

mod archive;
mod cache;
mod discover;
mod entries;
mod framework;
mod hoisting;
mod inventory;
mod locked;
mod lockfile;
mod manifest;
mod npmrc;
mod origin;
mod overrides;
mod packages;
mod progress;
mod range;
mod registry;
mod scopes;
mod store;
mod version;
mod workspaces;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use semver::Version;

pub use cache::Cache;
pub use discover::{find_backend, unread_servers};
pub use framework::{Framework, OVER_EXPRESS};
pub use manifest::{Manifest, version_in};
use overrides::Overrides;
pub use packages::{Extent, Packages};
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
    pub framework: Framework,
    /// The file that starts the server, where the user has named it.
    pub entry: Option<PathBuf>,
    /// By specifier, the files that are read in place of packages.
    pub stand_ins: BTreeMap<String, PathBuf>,
    /// Package name to folder, for the monorepo around it.
    pub workspaces: BTreeMap<String, PathBuf>,
    manifest: Manifest,
    /// The package of the workspace that makes the app, where this one only starts it.
    library: Option<(PathBuf, Manifest)>,
    overrides: Overrides,
    known_versions: parking_lot::Mutex<BTreeMap<String, Option<Version>>>,
}

impl Project {
    /// The name of a framework that the project depends on, and that is not read yet.
    pub fn unread_framework(&self) -> Option<&'static str> {
        framework::unread(std::iter::once(&self.manifest))
    }

    pub fn has_next_routes(&self) -> bool {
        framework::has_next_routes(&self.root, &self.manifest)
    }

    /// Reads the backend that [`find_backend`] gave.
    pub fn open(root: PathBuf) -> Result<Project> {
        let manifest = Manifest::read(&root)?.unwrap_or_default();
        let Workspace { members, overrides } = workspaces::around(&root, &manifest)?;

        let is_other = !discover::is_medusa(&root, &manifest);
        let own = is_other.then(|| Framework::of(&root, &manifest)).flatten();
        let used = members.iter().filter(|(name, _)| {
            is_other && own.is_none_or(|it| it == Framework::Next) && manifest.range(name).is_some()
        });
        let mut used = used.filter_map(|(_, it)| Some((it.clone(), Manifest::read(it).ok()??)));
        let library = used.find(|(_, it)| Framework::of_server(it).is_some());
        let other = own.or_else(|| Framework::of_server(&library.as_ref()?.1));
        let unnamed = if other.is_some() { "api" } else { "medusa-store" };
        Ok(Project {
            name: manifest.name.clone().unwrap_or_else(|| unnamed.into()),
            framework: other.unwrap_or_default(),
            entry: None,
            stand_ins: BTreeMap::new(),
            known_versions: Default::default(),
            workspaces: members,
            manifest,
            library,
            overrides,
            root,
        })
    }

    /// The project's own version, as its `package.json` has it.
    pub fn version(&self) -> Option<&str> {
        self.manifest.version.as_deref()
    }

    /// The files that may start its server, the likeliest first.
    pub fn entries(&self) -> Vec<PathBuf> {
        self.entry.clone().map_or_else(|| entries::all(&self.root, &self.manifest), |it| vec![it])
    }

    pub fn depends_on(&self, package: &str) -> bool {
        self.manifest.range(package).or_else(|| self.library.as_ref()?.1.range(package)).is_some()
    }

    /// A file as a document names it. One of another package of the workspace starts with `..`.
    pub fn relative(&self, file: &Path) -> String {
        relative(&self.root, file)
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

    /// The version of [a package](Self::locked_version), looked up once.
    pub fn version_of(&self, package: &str) -> Option<Version> {
        let mut known = self.known_versions.lock();
        known.entry(package.into()).or_insert_with(|| self.locked_version(package)).clone()
    }

    pub fn major_of(&self, package: &str) -> Option<u64> {
        Some(self.version_of(package)?.major)
    }

    /// The version of a package: installed, else locked, else the lowest that the project allows.
    /// Each call may read a lockfile.
    pub fn locked_version(&self, package: &str) -> Option<Version> {
        let library = self.library.iter().map(|(root, manifest)| Versions {
            root,
            manifest,
            ..self.versions()
        });
        [self.versions()].into_iter().chain(library).find_map(|it| it.of_package(package))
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

/// A tool's settings, where it has some that can be read.
fn read_json(file: &Path) -> Option<serde_json::Value> {
    let mut text = read_text(file).ok()?;
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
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

/// Whether code in a folder may get other packages than code in the folder above it.
pub fn decides_packages(folder: &Path) -> bool {
    ["package.json", "node_modules", ".git"].iter().any(|name| folder.join(name).exists())
}

/// Emacs marks a file that is being edited with a broken link beside it, such as `.#route.ts`.
pub fn is_editors_lock(path: &Path) -> bool {
    path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b".#"))
}

/// The way from a folder to a file, with `/` between folders.
pub fn relative(folder: &Path, file: &Path) -> String {
    let shared = folder.ancestors().position(|it| file.starts_with(it)).unwrap_or(0);
    let below = folder.ancestors().nth(shared).and_then(|it| file.strip_prefix(it).ok());
    "../".repeat(shared) + &slashed(below.unwrap_or(file))
}

/// A relative path with `/` between its folders, on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
