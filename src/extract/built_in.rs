//! Keeps the framework's own operations between runs, for as long as all that they rest on stays.
//!
//! That is its packages, and those of the project's files that evaluating them has read: the
//! configuration, the middlewares, the modules and the links.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::chunks::Chunks;
use super::session::{Outcome, Shared};
use crate::digest::Digest;
use crate::project::{Cache, Packages};
use crate::typescript::{Probe, Sources, package_of};

#[derive(Serialize, Deserialize)]
struct Kept {
    /// One for each probe of the outcome.
    answers: Vec<Digest>,
    zods: Digest,
    manifests: Digest,
    outcome: Outcome,
}

/// `setting` is what the backend says that they depend on.
pub fn read(
    shared: &Shared,
    packages: &Packages,
    groups: &[usize],
    setting: Digest,
) -> Result<Outcome> {
    let Shared { project, options, files, .. } = shared;
    let Some(cache) = &options.cache else { return derive(shared, groups) };
    let key = Cache::key_of_derived(Digest::of((&project.root, options.default_fields)), "value");
    let manifest = std::fs::read(project.root.join("package.json")).ok();
    let version = Digest::of((manifest, &project.stand_ins, setting));
    let holds = |kept: &Kept| {
        // Files come first, and an import is looked up only if they still have it.
        let mut probes = kept.outcome.probes.iter().zip(&kept.answers);
        probes.all(|(probe, answer)| files.answer(probe) == *answer)
            && zods(shared, &kept.outcome) == kept.zods
            && manifests(&kept.outcome) == kept.manifests
    };
    if let Some(kept) = cache.load_derived(&key, version).filter(holds) {
        return Ok(kept.outcome);
    }
    let outcome = derive(shared, groups)?;
    let answers = outcome.probes.iter().map(|it| files.answer(it)).collect();
    let kept =
        Kept { answers, zods: zods(shared, &outcome), manifests: manifests(&outcome), outcome };
    // A package that cannot be had now may be there next time.
    if packages.lacks().is_empty() {
        cache.store_derived(&key, version, &kept);
    }
    Ok(kept.outcome)
}

fn derive(shared: &Shared, groups: &[usize]) -> Result<Outcome> {
    let mut outcome = Outcome::join(Chunks::of(shared, groups).read(shared)?);
    outcome.probes.sort_unstable();
    outcome.probes.dedup();
    Ok(outcome)
}

/// Those of the project and its plugins. A library stands in for zod, so no import of it is probed.
fn zods(shared: &Shared, outcome: &Outcome) -> Digest {
    let uses_zod =
        |path| !shared.files.is_tsc_output(path) && shared.files.load(path).mentions("zod");
    let folders = outcome.probes.iter().filter_map(|probe| match probe {
        Probe::File(path) if uses_zod(path) => Path::new(path).parent(),
        _ => None,
    });
    Digest::of(folders.dedup().map(|it| shared.installed.zod_in(it)).collect_vec())
}

/// Those of the packages that were read. Their files are known only by sizes and times, which an
/// image or an archive may keep from one version to the next.
fn manifests(outcome: &Outcome) -> Digest {
    let folders = outcome.probes.iter().filter_map(|probe| match probe {
        Probe::File(path) => Some(package_of(path)?.1),
        _ => None,
    });
    let read = |folder| std::fs::read(Path::new(folder).join("package.json")).ok();
    Digest::of(folders.dedup().map(read).collect_vec())
}
