//! Runs each function of the files that may make a call, and notes what it sends.

mod clients;
mod files;
mod interceptors;
mod reply;
mod request;
mod text;
mod trace;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use bumpalo_herd::Herd;
use itertools::Itertools;
use rayon::prelude::*;

use self::clients::{Clients, Workspace};
use self::files::Candidates;
pub use self::files::folder_around;
use self::interceptors::Doubts;
use self::trace::{Trace, Traced};
use super::call::Call;
use crate::diagnostic::SourceError;
use crate::project::Project;
use crate::typescript::{Evaluator, Files, Sources};

/// Past this many, the work continues in a fresh evaluator.
const MEGABYTES_PER_EVALUATOR: usize = 200;

pub struct Found {
    pub calls: Vec<Call>,
    /// The files that may make a call, and do not parse.
    pub broken: Vec<SourceError>,
}

/// The calls of the code below some folders, sorted by place. No package is read or fetched.
pub fn find(project: &Project, folders: &[PathBuf]) -> Found {
    let (herd, workspace) = (Herd::new(), Workspace(project));
    let files = Files::new(&herd, &workspace);
    let mut candidates = Candidates::below(folders, project);
    let (mut traced, mut broken, mut doubts) = (Vec::new(), Vec::new(), Doubts::default());
    while candidates.has_next() {
        let arena = Bump::new();
        let trace = Trace::default();
        let clients = Clients(&trace);
        let ev = Evaluator::new(&arena, &files, vec![&clients], &project.root.to_string_lossy())
            .with_watcher(&trace);
        while ev.megabytes() < MEGABYTES_PER_EVALUATOR && candidates.has_next() {
            let batch = candidates.next_batch();
            broken.par_extend(batch.par_iter().filter_map(|path| files.load(path).error()));
            let senders = batch.iter().map(|it| ev.module(it)).filter(|it| trace.run_file(&ev, it));
            let senders = senders.map(|it| (it.source.path, ev.exported_names(it))).collect_vec();
            candidates.add_importers(&senders);
        }
        traced.extend(trace.finish(&mut doubts));
    }
    Found { calls: joined(traced, &doubts), broken }
}

/// One call for each stack.
fn joined(mut traced: Vec<Traced>, doubts: &Doubts) -> Vec<Call> {
    traced.iter_mut().for_each(|it| doubts.apply(it));
    traced.sort_by(|a, b| a.stack.cmp(&b.stack));
    let mut calls = Vec::<Call>::new();
    for Traced { stack, offers, requests, reads, .. } in traced {
        match calls.last_mut().filter(|it| it.stack == stack) {
            Some(call) => {
                let new = requests.into_iter().filter(|it| !call.requests.contains(it));
                call.requests.extend(new.collect_vec());
                call.reads.extend(reads);
                call.offers = call.offers.min(offers);
            }
            None => {
                let package = package_of(&stack[0].file).into();
                calls.push(Call { stack, offers, package, requests, reads });
            }
        }
    }
    calls
}

fn package_of(file: &Path) -> &Path {
    file.ancestors().skip(1).find(|it| it.join("package.json").is_file()).unwrap_or(file)
}
