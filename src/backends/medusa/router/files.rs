//! Finds the route and middleware files of every layer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use crate::api::Origin;
use crate::backends::medusa::layers::Layer;
use crate::diagnostic::{Place, SourceError};
use crate::http::pattern::{Token, is_word, parameter_names, spelled};

#[derive(Hash)]
pub struct File {
    pub layer: Arc<Layer>,
    pub path: String,
}

#[derive(Default)]
pub struct Files {
    /// By pattern, such as `/store/brands/:id`. Of one pattern's files, a later one wins.
    pub routes: IndexMap<String, Vec<File>>,
    /// The one file of middlewares that each layer may have.
    pub middlewares: Vec<File>,
    /// The project's other files whose names suggest middlewares.
    pub named_middleware: Vec<String>,
    pub with_core: bool,
}

fn name(entry: &DirEntry) -> &str {
    entry.file_name().to_str().unwrap_or_default()
}

/// The code files below a layer's `api`, leaving out the resources that `is_wanted` refuses.
fn walk(api: &Path, is_wanted: impl Fn(&str) -> bool + Sync) -> Result<Vec<PathBuf>> {
    if !api.is_dir() {
        return Ok(Vec::new());
    }
    let list = |walk: WalkDir| {
        let entries: Result<Vec<_>, _> = walk.sort_by_file_name().into_iter().collect();
        entries.with_context(|| format!("cannot list the routes in {}", api.display()))
    };
    let within = |entry: DirEntry| match entry.depth() == 2 && entry.file_type().is_dir() {
        true if is_wanted(name(&entry)) => list(WalkDir::new(entry.path())),
        _ => Ok(vec![entry]),
    };
    let resources = list(WalkDir::new(api).max_depth(2))?.into_par_iter().map(within);
    let entries = resources.collect::<Vec<_>>().into_iter().flatten_ok();
    let is_code = |entry: &DirEntry| {
        matches!(name(entry).split_once('.'), Some((_, "ts" | "js"))) && !entry.file_type().is_dir()
    };
    entries.filter_ok(is_code).map_ok(DirEntry::into_path).collect()
}

fn folders<'p>(api: &Path, file: &'p Path) -> impl Iterator<Item = &'p str> {
    let inside = file.parent().and_then(|folder| folder.strip_prefix(api).ok());
    inside.into_iter().flatten().filter_map(|folder| folder.to_str())
}

fn pattern(api: &Path, file: &Path) -> Result<String> {
    let segment = |folder: &str| match folder.strip_prefix('[').and_then(|it| it.split_once(']')) {
        Some((name, rest)) if !name.is_empty() && name.chars().all(is_word) => {
            format!(":{name}{rest}")
        }
        _ if folder.starts_with(':') => folder.to_owned(),
        _ => spelled(&[Token::Text(folder)]),
    };
    let pattern = format!("/{}", folders(api, file).map(segment).join("/"));
    if let Some(repeated) = parameter_names(&pattern).duplicates().next() {
        let message = format!(
            "the path has the parameter `{repeated}` twice, which stops Medusa from starting"
        );
        return Err(SourceError {
            place: Place { file: file.to_owned(), line: 1, column: 1 },
            message,
        }
        .into());
    }
    Ok(pattern)
}

impl Files {
    pub fn find(layers: &[Arc<Layer>], with_core: bool) -> Result<Self> {
        let api = |layer: &Layer| layer.code.join("api");
        let (core, own) =
            layers.split_at(layers.iter().take_while(|it| it.origin == Origin::Core).count());
        let own_files =
            own.par_iter().map(|layer| walk(&api(layer), |_| true)).collect::<Result<Vec<_>>>()?;
        // Without core's operations, only those of its routes matter that could answer for ours.
        let resources = own.iter().zip(&own_files).flat_map(|(layer, files)| {
            files.iter().filter_map(|file| folders(&api(layer), file).nth(1))
        });
        let resources: FxHashSet<_> = resources.collect();
        let is_wanted =
            |resource: &str| with_core || resource.starts_with('[') || resources.contains(resource);
        let core_files = core
            .par_iter()
            .map(|layer| walk(&api(layer), is_wanted))
            .collect::<Result<Vec<_>>>()?;

        let mut found = Files { with_core, ..Files::default() };
        for (layer, files) in layers.iter().zip(core_files.iter().chain(&own_files)) {
            found.add(layer, &api(layer), files)?;
        }
        Ok(found)
    }

    fn add(&mut self, layer: &Arc<Layer>, api: &Path, files: &[PathBuf]) -> Result<()> {
        let file = |path: &Path| File {
            layer: Arc::clone(layer),
            path: path.to_string_lossy().into_owned(),
        };
        let loaded = ["middlewares.ts", "middlewares.js"]
            .map(|name| api.join(name))
            .into_iter()
            .find(|it| it.is_file());
        self.middlewares.extend(loaded.as_deref().map(file));
        for path in files.iter().filter(|path| Some(*path) != loaded.as_ref()) {
            let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            if stem == "route" && !folders(api, path).any(|folder| folder.starts_with('_')) {
                self.routes.entry(pattern(api, path)?).or_default().push(file(path));
            } else if layer.origin == Origin::Custom
                && folders(api, path).chain([stem]).any(|it| it.contains("middleware"))
            {
                self.named_middleware.push(file(path).path);
            }
        }
        Ok(())
    }

    pub fn is_described(&self, file: &File) -> bool {
        self.with_core || file.layer.origin != Origin::Core
    }

    /// The files in the order of need, each with how far its imports are likely to be.
    pub fn to_load(&self, modules: impl Iterator<Item = String>) -> Vec<(String, usize)> {
        let reach = |file: &File| if file.layer.origin == Origin::Core { 1 } else { usize::MAX };
        // Core's list only imports the lists of its resources.
        let middlewares = self.middlewares.iter().map(move |file| (file.path.clone(), reach(file)));
        // Core's routes are mostly in the cache.
        let routes = self.routes.values().flatten().filter(|it| it.layer.origin != Origin::Core);
        let routes = routes.map(|file| (file.path.clone(), usize::MAX));
        middlewares.chain(modules.map(|file| (file, usize::MAX))).chain(routes).collect()
    }

    /// Whether a resource of core's that was not walked lies at, below or above a path.
    pub fn has_skipped(&self, path: &str) -> bool {
        let mut segments = path.split('/').skip(1);
        let (prefix, resource) =
            (segments.next().unwrap_or_default(), segments.next().unwrap_or_default());
        let has_folder =
            |file: &File| Path::new(&file.path).with_file_name(prefix).join(resource).is_dir();
        let is_walked =
            |pattern: &String| !resource.is_empty() && pattern.split('/').nth(2) == Some(resource);
        let mut core = self.middlewares.iter().filter(|file| !self.is_described(file));
        core.any(has_folder) && !self.routes.keys().any(is_walked)
    }
}
