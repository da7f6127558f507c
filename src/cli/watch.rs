//! `--watch`: runs again whenever a file that matters changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use super::config::Settings;
use super::{Outcome, ProjectArgs, report};

/// An editor's save, or a Git checkout, is several events.
const QUIET: Duration = Duration::from_millis(60);

/// Beside the backend's `src`, a new or changed file of these names can change the result.
const ROOT_NAMES: [&str; 5] =
    ["medusa-config.", "tsconfig.", "package.json", "oas-extract.toml", "src"];

/// `job` gives the files that it read. Its faults are reported, and the watch goes on.
pub fn run(
    project: &ProjectArgs,
    job: impl Fn(&Settings) -> Result<Vec<PathBuf>>,
) -> Result<Outcome> {
    let root = project.settings()?.root;
    let (sender, events) = mpsc::channel::<notify::Result<Event>>();
    let mut watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
    let source = root.join("src");
    let mut inputs = BTreeSet::new();
    loop {
        // Before the job, so that no edit during it is missed.
        watcher.watch(&root, RecursiveMode::NonRecursive).context("cannot watch the project")?;
        if source.is_dir() {
            watcher.watch(&source, RecursiveMode::Recursive).context("cannot watch the project")?;
        }
        let mut read = Vec::new();
        let outcome = project.settings().and_then(|settings| {
            read.extend(settings.config.overlays.iter().chain([&settings.config_file]).cloned());
            read.extend(settings.config.base.iter().map(PathBuf::from));
            job(&settings).map(|files| read.extend(files))
        });
        outcome.unwrap_or_else(|error| report::error(&error));

        // Folders and not files, since editors save by replacing the file.
        inputs.extend(read.iter().filter_map(|file| dunce::canonicalize(file).ok()));
        let folders: BTreeSet<_> = inputs.iter().filter_map(|file| file.parent()).collect();
        for folder in folders.into_iter().filter(|folder| !folder.starts_with(&source)) {
            watcher.watch(folder, RecursiveMode::NonRecursive).ok();
        }
        report::say("Watching for changes. Ctrl-C ends it.");

        let matters = |path: &PathBuf| inputs.contains(path) || may_be_new_input(path, &root);
        let is_change = |event: &Event| !event.kind.is_access() && event.paths.iter().any(matters);
        while !events.recv()?.is_ok_and(|event| event.need_rescan() || is_change(&event)) {}
        while events.recv_timeout(QUIET).is_ok() {}
    }
}

fn may_be_new_input(path: &Path, root: &Path) -> bool {
    let Ok(relative) = path.strip_prefix(root) else { return false };
    if relative.starts_with("src") && relative.parent() != Some(Path::new("")) {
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
