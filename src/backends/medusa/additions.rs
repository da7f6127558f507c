//! Finds what a store's code may add at start-up, in files that no route imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::layers::Layer;
use crate::api::Origin;
use crate::typescript::{Additions, Sources, additions};

/// Those of all files of the plugins and the project.
pub fn of(sources: &dyn Sources, layers: &[Arc<Layer>]) -> Additions {
    let mut all = Additions::default();
    for layer in layers.iter().filter(|it| it.origin != Origin::Core) {
        let is_served = |path: &Path| {
            path != layer.code.join("admin")
                && !["__tests__", "node_modules"].iter().any(|it| path.ends_with(it))
        };
        let entries = WalkDir::new(&layer.code).into_iter().filter_entry(|it| is_served(it.path()));
        let in_file = |file: PathBuf| {
            let path = file.to_str().filter(|it| it.ends_with(".ts") || it.ends_with(".js"))?;
            Some((additions(path, &sources.text(path)), file))
        };
        let files = Vec::from_iter(entries.flatten().map(DirEntry::into_path));
        for (found, file) in files.into_par_iter().filter_map(in_file).collect::<Vec<_>>() {
            // A module's loaders get a container of its own.
            let is_local = file.starts_with(layer.code.join("modules"));
            all.registered
                .extend(found.registered.into_iter().filter(|it| it.is_some() || !is_local));
            all.has_mixins |= found.has_mixins;
        }
    }
    all
}
