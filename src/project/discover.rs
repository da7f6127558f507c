//! Finds the backend from its own folder, or from the root of a repository.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use super::manifest::Manifest;

const SEARCH_DEPTH: usize = 4;
const CONFIG_FILES: [&str; 4] =
    ["medusa-config.ts", "medusa-config.js", "medusa-config.mjs", "medusa-config.cjs"];

/// The canonical folder of the one Medusa project at or below `start`.
pub fn find_backend(start: &Path) -> Result<PathBuf> {
    let shown = start.display();
    let folder = dunce::canonicalize(start).with_context(|| format!("cannot open {shown}"))?;
    ensure!(folder.is_dir(), "{shown} is a file; pass the folder of a Medusa project");

    let manifest = Manifest::read(&folder)?;
    let uses_medusa = manifest.as_ref().is_some_and(Manifest::uses_medusa);
    if manifest.is_some() && has_config(&folder) || uses_medusa && has_routes(&folder) {
        return Ok(folder);
    }

    let (stores, plugins): (Vec<_>, Vec<_>) = candidates(&folder)
        .partition(|(candidate, manifest)| has_config(candidate) && !manifest.is_plugin());
    let found = if stores.is_empty() { plugins } else { stores };
    match found.as_slice() {
        [(backend, _)] => Ok(backend.clone()),
        [] if uses_medusa => Ok(folder),
        [] => bail!(
            "{shown} is no Medusa v2 project: no package.json in or below it depends on \
             @medusajs/medusa or @medusajs/framework"
        ),
        several => {
            let below = several.iter().filter_map(|(found, _)| found.strip_prefix(&folder).ok());
            let list = below.map(|path| format!("\n  {}", start.join(path).display())).join("");
            bail!("{shown} holds several Medusa projects; pass one of them as PROJECT:{list}")
        }
    }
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
        .filter(|candidate| has_config(candidate) || has_routes(candidate))
        .filter_map(|candidate| {
            let manifest = Manifest::read(&candidate).ok()??;
            manifest.uses_medusa().then_some((candidate, manifest))
        })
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
