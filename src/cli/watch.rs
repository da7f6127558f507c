//! `--watch`: runs again whenever a file that matters changes.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use super::config::Settings;
use super::watched::Watched;
use super::{Outcome, ProjectArgs, build, report};

/// An editor's save, or a Git checkout, is several events.
const QUIET: Duration = Duration::from_millis(2);
/// A file that is written all the time must not hold up a run.
const MAX_WAITS: usize = 100;

/// `job` gives the files that it read. Its faults are reported, and the watch goes on.
pub fn run(
    project: &ProjectArgs,
    job: impl Fn(&Settings) -> Result<Vec<PathBuf>>,
) -> Result<Outcome> {
    // One event in waiting is enough, as the disk tells what has changed.
    let (sender, events) = mpsc::sync_channel(1);
    let on_event = move |event: notify::Result<Event>| {
        if !event.is_ok_and(|it| it.kind.is_access()) {
            sender.try_send(()).ok();
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).context("cannot watch files")?;
    let mut watched = Watched::default();
    watched.follow_project(&project.settings()?);
    loop {
        let read = project.settings().and_then(|settings| {
            watched.follow_project(&settings);
            job(&settings)
        });
        watched.follow_run(read.as_deref());
        read.map_or_else(|error| report::error(&error), drop);
        build::release_memory();
        report::say("Watching for changes. Ctrl-C ends it.");
        // Folders are watched only while nothing is to be done, so that an edit does not wait for it.
        while !watched.has_changed() {
            for folder in watched.folders() {
                match watcher.watch(&folder, RecursiveMode::NonRecursive) {
                    Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                        return Err(error).context("cannot watch the project");
                    }
                    // It may be gone by now.
                    _ => {}
                }
            }
            if watched.has_changed() {
                break;
            }
            events.recv()?;
            (0..MAX_WAITS).find(|_| events.recv_timeout(QUIET).is_err());
        }
    }
}
