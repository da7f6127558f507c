//! Copies a revision's sources into a temporary folder, leaving the working tree alone.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use tempfile::TempDir;

use super::git::{self, Revision};
use crate::project::{self, Manifest, Project};

/// The files that decide what an install holds.
const INSTALL_INPUTS: [&str; 8] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "bun.lock",
    "bun.lockb",
];

pub struct Checkout {
    /// Canonical, as is `working_top`.
    top: PathBuf,
    working_top: PathBuf,
    _folder: TempDir,
}

impl Checkout {
    pub fn of(revision: &Revision) -> Result<Checkout> {
        let folder = tempfile::Builder::new().prefix("oas-extract-").tempdir()?;
        let top = dunce::canonicalize(folder.path())?;
        // It ends the search for workspaces, lockfiles and installs.
        fs::create_dir(top.join(".git"))?;
        revision.unpack(&top)?;
        Ok(Checkout { top, working_top: revision.top.clone(), _folder: folder })
    }

    /// The place here of a path in the working tree; none for one outside of it.
    pub fn then(&self, path: &Path) -> Option<PathBuf> {
        let path = dunce::canonicalize(path).ok().filter(|it| !it.starts_with(&self.top))?;
        Some(self.top.join(path.strip_prefix(&self.working_top).ok()?))
    }

    fn now(&self, path: &Path) -> PathBuf {
        self.working_top.join(path.strip_prefix(&self.top).unwrap_or(path))
    }

    /// The backend that is now at `root`, if there was one.
    pub fn backend(&self, root: &Path) -> Result<Option<PathBuf>> {
        let Some(place) = self.then(root) else { return Ok(None) };
        // A manifest that cannot be read is not the same as no project.
        Manifest::read(&place)?;
        let has_moved = |it: &PathBuf| {
            it.starts_with(&self.top)
                && project::find_backend(&self.now(it)).ok().is_none_or(|now| now == root)
        };
        let mut around = place.ancestors().take_while(|it| it.starts_with(&self.top));
        Ok(around.find_map(|it| project::find_backend(it).ok().filter(has_moved)))
    }

    /// Links the working tree's installed packages that the revision would install too.
    pub fn borrow_packages(&self, project: &Project) -> Result<()> {
        let above = project.root.ancestors().take_while(|it| it.starts_with(&self.top));
        let members = project.workspaces.values().map(PathBuf::as_path);
        let is_inside =
            |it: &&Path| dunce::canonicalize(it).is_ok_and(|it| it.starts_with(&self.top));
        let folders = above.chain(members).unique().filter(is_inside).collect_vec();
        let installs_the_same =
            folders.iter().cartesian_product(INSTALL_INPUTS).all(|(at, name)| {
                let file = at.join(name);
                fs::read(&file).ok() == fs::read(self.now(&file)).ok()
            });
        let manifest = Manifest::read(&project.root)?.unwrap_or_default();
        let is_wanted = |name: &str, copy: &Path| {
            installs_the_same
                || manifest.range(name).is_some()
                    && project::version_in(copy)
                        .is_some_and(|it| project.locked_version(name) == Some(it))
        };
        let stores = folders.iter().map(|it| it.join("node_modules"));
        let mut borrowed = Vec::new();
        for store in stores.filter(|it| it.symlink_metadata().is_err()) {
            let copies = installed_in(&self.now(&store)).into_par_iter();
            let copies = copies.filter(|(name, copy)| is_wanted(name, copy));
            borrowed.par_extend(copies.map(|(name, copy)| (store.join(name), copy)));
        }
        for (place, copy) in borrowed {
            // A link to the repository's own code must lead to that code as it was.
            let is_installed = copy.components().any(|it| it.as_os_str() == "node_modules");
            let own = self.then(&copy).filter(|_| !is_installed);
            fs::create_dir_all(place.parent().unwrap_or(&place))?;
            git::link(&own.unwrap_or(copy), &place);
        }
        Ok(())
    }
}

/// The packages of a `node_modules`, each with its canonical folder.
fn installed_in(store: &Path) -> Vec<(String, PathBuf)> {
    let names = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|it| it.file_name().into_string().ok()).filter(|it| !it.starts_with('.'))
    };
    let packages = names(store).flat_map(|name| match name.starts_with('@') {
        true => names(&store.join(&name)).map(|it| format!("{name}/{it}")).collect(),
        false => vec![name],
    });
    packages.filter_map(|it| dunce::canonicalize(store.join(&it)).ok().map(|at| (it, at))).collect()
}
