//! `--watch`: runs again whenever a file that matters changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use super::config::Settings;
use super::{Outcome, ProjectArgs, report};
use crate::project::ROUTE_FOLDERS;

/// An editor's save, or a Git checkout, is several events.
const QUIET: Duration = Duration::from_millis(30);

/// Beside the folders of routes, a new or changed file of these names can change the result.
const ROOT_NAMES: [&str; 7] = [
    "medusa-config.",
    "next.config.",
    "middleware.",
    "proxy.",
    "tsconfig.",
    "package.json",
    "oas-extract.toml",
];

/// `job` gives the files that it read. Its faults are reported, and the watch goes on.
pub fn run(
    project: &ProjectArgs,
    job: impl Fn(&Settings) -> Result<Vec<PathBuf>>,
) -> Result<Outcome> {
    let root = project.settings()?.root;
    let (sender, events) = mpsc::channel::<notify::Result<Event>>();
    let mut watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
    let sources = ROUTE_FOLDERS.map(|it| root.join(it));
    let mut inputs = BTreeSet::<PathBuf>::new();
    loop {
        // Before the job, so that no edit during it is missed.
        watcher.watch(&root, RecursiveMode::NonRecursive).context("cannot watch the project")?;
        for source in sources.iter().filter(|it| it.is_dir()) {
            watcher.watch(source, RecursiveMode::Recursive).context("cannot watch the project")?;
        }
        let mut follow = |files: Vec<PathBuf>| {
            inputs.extend(files.iter().flat_map(|file| locations(file)));
            // Folders and not files, since editors save by replacing the file.
            let nearest =
                inputs.iter().filter_map(|file| file.ancestors().skip(1).find(|it| it.is_dir()));
            let is_watched = |folder: &Path| sources.iter().any(|it| folder.starts_with(it));
            for folder in nearest.filter(|it| !is_watched(it)).collect::<BTreeSet<_>>() {
                watcher.watch(folder, RecursiveMode::NonRecursive).ok();
            }
        };
        let outcome = project.settings().and_then(|settings| {
            follow(settings.named_files());
            job(&settings).map(follow)
        });
        outcome.unwrap_or_else(|error| report::error(&error));
        report::say("Watching for changes. Ctrl-C ends it.");

        // A folder on the way to an input may come or go with the input in it.
        let leads_to_input = |path: &PathBuf| inputs.iter().any(|input| input.starts_with(path));
        let matters = |path: &PathBuf| leads_to_input(path) || may_be_new_input(path, &root);
        let is_change = |event: &Event| !event.kind.is_access() && event.paths.iter().any(matters);
        while !events.recv()?.is_ok_and(|event| event.need_rescan() || is_change(&event)) {}
        while events.recv_timeout(QUIET).is_ok() {}
    }
}

/// The paths by which events name a file: where it is or will be, and what it links to.
fn locations(file: &Path) -> impl Iterator<Item = PathBuf> {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let own = file.ancestors().skip(1).find_map(|folder| {
        Some(dunce::canonicalize(folder).ok()?.join(file.strip_prefix(folder).ok()?))
    });
    own.into_iter().chain(dunce::canonicalize(&file).ok())
}

fn may_be_new_input(path: &Path, root: &Path) -> bool {
    let Ok(relative) = path.strip_prefix(root) else { return false };
    if ROUTE_FOLDERS.iter().any(|it| relative.starts_with(it)) {
        // A folder that comes or goes has no ending, or none that can be told from a name's dot.
        let is_code =
            |ending: &str| ["ts", "js", "tsx", "jsx"].iter().any(|it| ending.ends_with(it));
        let is_hidden =
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
        return !is_hidden
            && (!path.is_file()
                || path.extension().and_then(|it| it.to_str()).is_some_and(is_code));
    }
    ROOT_NAMES.iter().any(|name| relative.to_string_lossy().starts_with(name))
}
