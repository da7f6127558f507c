//! Tells whether any file that a result may depend on has changed. Whole folders are watched, since a
//! file that is new or does not parse is not among the last run's inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::config::Settings;
use crate::diagnostic::SourceError;
use crate::digest::Digest;
use crate::project::Project;

const ENDINGS: [&str; 11] =
    ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "json", "prisma", "toml"];
/// Installs, builds and our own output.
const PASSED_OVER: [&str; 4] = ["node_modules", "dist", "openapi.json", "search-records.json"];

#[derive(Default)]
pub struct Watched {
    /// Files and folders, each with its state when it was last looked at.
    places: BTreeMap<PathBuf, Digest>,
    root: PathBuf,
    cache: PathBuf,
}

impl Watched {
    /// Before a run, so that no edit during it is missed.
    pub fn follow_project(&mut self, settings: &Settings) {
        (self.root, self.cache) = (settings.root.clone(), settings.cache.path(""));
        let project = Project::open(settings.root.clone()).ok();
        let used = project
            .iter()
            .flat_map(|it| it.workspaces.iter().filter(|(name, _)| it.depends_on(name)));
        let folders = used.map(|(_, folder)| folder).chain([&settings.root]).cloned();
        self.follow(folders.chain(settings.named_files()));
    }

    /// The files that a run has read or, where it failed, the one at fault.
    pub fn follow_run(&mut self, read: Result<&[PathBuf], &anyhow::Error>) {
        let files = read.unwrap_or_else(|error| {
            error
                .downcast_ref::<SourceError>()
                .map_or(&[], |it| std::slice::from_ref(&it.place.file))
        });
        let around =
            files.iter().filter_map(|it| it.parent()).filter(|it| !it.starts_with(&self.root));
        let around =
            around.filter(|it| !self.root.starts_with(it)).map(Path::to_owned).collect_vec();
        self.follow(files.iter().cloned().chain(around));
    }

    fn follow(&mut self, places: impl Iterator<Item = PathBuf>) {
        for place in places.filter_map(|it| std::path::absolute(it).ok()) {
            if !self.covers(&place) {
                self.places.entry(place).or_insert_with_key(|it| state(it, &self.cache));
            }
        }
    }

    /// Whether the walk of some folder comes across a file.
    fn covers(&self, file: &Path) -> bool {
        let mut on_the_way = file.ancestors().take_while(|it| !is_passed_over(it, &self.cache));
        is_source(file)
            && on_the_way.any(|it| it.parent().is_some_and(|it| self.places.contains_key(it)))
    }

    /// Since it was last asked.
    pub fn has_changed(&mut self) -> bool {
        let look = |(place, known): (&PathBuf, &mut Digest)| {
            let now = state(place, &self.cache);
            std::mem::replace(known, now) != now
        };
        self.places.iter_mut().map(look).filter(|it| *it).count() > 0
    }

    /// The folders to watch. Watching files would not do, since editors save by replacing them.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let below =
            self.places.keys().flat_map(|it| entries(it, &self.cache)).map(DirEntry::into_path);
        // A file may be a link, and its folder may not be there yet.
        let own = self
            .places
            .keys()
            .flat_map(|it| dunce::canonicalize(it).into_iter().chain([it.clone()]));
        below
            .chain(own)
            .filter_map(|it| it.ancestors().find(|it| it.is_dir()).map(Path::to_owned))
            .collect()
    }
}

fn is_passed_over(path: &Path, cache: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || PASSED_OVER.contains(&&*name) || path == cache
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|end| ENDINGS.iter().any(|it| end == *it))
}

fn entries<'c>(place: &Path, cache: &'c Path) -> impl Iterator<Item = DirEntry> + use<'c> {
    let counts = move |entry: &DirEntry| {
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        entry.depth() == 0 || !is_passed_over(path, cache) && (is_folder || is_source(path))
    };
    WalkDir::new(place)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(counts)
        .flatten()
}

/// It changes when a file comes, goes or is written.
fn state(place: &Path, cache: &Path) -> Digest {
    let files = entries(place, cache).filter(|it| !it.file_type().is_dir());
    Digest::of(files.map(|it| (Digest::of_stamp(it.path()), it.into_path())).collect_vec())
}
