//! Finds the backend from its own folder, or from the root of a repository.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use super::framework::{self, Framework};
use super::manifest::Manifest;

const SEARCH_DEPTH: usize = 4;
const CONFIG_FILES: [&str; 4] =
    ["medusa-config.ts", "medusa-config.js", "medusa-config.mjs", "medusa-config.cjs"];

/// The canonical folder of the one backend at or below `start`. A Medusa store comes before any other.
pub fn find_backend(start: &Path) -> Result<PathBuf> {
    let shown = start.display();
    let folder = dunce::canonicalize(start).with_context(|| format!("cannot open {shown}"))?;
    ensure!(folder.is_dir(), "{shown} is a file; pass the folder of a backend");

    let manifest = Manifest::read(&folder)?;
    let uses_medusa = manifest.as_ref().is_some_and(Manifest::uses_medusa);
    if manifest.is_some() && has_config(&folder) || uses_medusa && has_routes(&folder) {
        return Ok(folder);
    }

    let all = candidates(&folder).collect_vec();
    let medusas = all
        .iter()
        .filter(|(it, manifest)| manifest.uses_medusa() && (has_config(it) || has_routes(it)));
    let (stores, plugins): (Vec<_>, Vec<_>) =
        medusas.partition(|(candidate, manifest)| has_config(candidate) && !manifest.is_plugin());
    let mut found = if stores.is_empty() { plugins } else { stores };
    let kind = if found.is_empty() { "backends" } else { "Medusa projects" };
    if found.is_empty() {
        if uses_medusa || manifest.as_ref().is_some_and(|it| is_other(&folder, it)) {
            return Ok(folder);
        }
        found.extend(all.iter().filter(|(it, manifest)| is_other(it, manifest)));
    }
    let unread = manifest.iter().chain(all.iter().map(|(_, it)| it)).find_map(framework::unread);
    match (found.as_slice(), unread) {
        ([(backend, _)], _) => Ok(backend.clone()),
        ([], Some(name)) => {
            bail!("{shown} is written in {name}, which is not read: it has a generator of its own")
        }
        ([], None) => bail!(
            "{shown} holds no backend: no package.json in or below it depends on Medusa v2, Express \
             or Hono, or on Next.js with API routes"
        ),
        (several, _) => {
            let below = several.iter().filter_map(|(found, _)| found.strip_prefix(&folder).ok());
            let list = below.map(|path| format!("\n  {}", start.join(path).display())).join("");
            bail!("{shown} holds several {kind}; pass one of them as PROJECT:{list}")
        }
    }
}

pub fn is_medusa(folder: &Path, manifest: &Manifest) -> bool {
    manifest.uses_medusa() || has_config(folder)
}

/// The root of a monorepo may list a framework for its members, and start nothing.
fn is_other(folder: &Path, manifest: &Manifest) -> bool {
    let is_holder = || {
        let has_members =
            !manifest.workspaces.is_null() || folder.join("pnpm-workspace.yaml").is_file();
        has_members && framework::entries(folder, manifest).is_empty()
    };
    Framework::of(folder, manifest).is_some_and(|it| it == Framework::Next || !is_holder())
}

fn candidates(folder: &Path) -> impl Iterator<Item = (PathBuf, Manifest)> {
    WalkDir::new(folder)
        .min_depth(1)
        .max_depth(SEARCH_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_source_folder)
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter_map(|candidate| Some((candidate.clone(), Manifest::read(&candidate).ok()??)))
}

/// A folder that is neither hidden nor installed.
pub fn is_source_folder(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0
        || entry.file_type().is_dir() && !name.starts_with('.') && name != "node_modules"
}

fn has_config(folder: &Path) -> bool {
    CONFIG_FILES.iter().any(|name| folder.join(name).is_file())
}

fn has_routes(folder: &Path) -> bool {
    folder.join("src/api").is_dir()
}
