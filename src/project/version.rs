//! Which version of a package a project runs.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use semver::{Version, VersionReq};

use super::lockfile::{self, Locked};
use super::manifest::{MEDUSA_PACKAGES, Manifest, version_in};

pub fn of_medusa(root: &Path, manifest: &Manifest, chosen: Option<Version>) -> Result<Version> {
    let installed = || MEDUSA_PACKAGES.iter().find_map(|package| installed(root, package));
    let version = match chosen.or_else(installed) {
        Some(version) => version,
        None => uninstalled_medusa(root, manifest)?,
    };
    ensure!(version.major == 2, "this project runs Medusa {version}; only Medusa v2 can be read");
    Ok(version)
}

fn uninstalled_medusa(root: &Path, manifest: &Manifest) -> Result<Version> {
    let declared = MEDUSA_PACKAGES.iter().find_map(|&name| Some((name, manifest.range(name)?)));
    let (package, range) = declared.unwrap_or((MEDUSA_PACKAGES[0], "*"));
    // A lockfile that disagrees with an exact version is stale, so it need not be read.
    if let Some(version) = exact(range) {
        return Ok(version);
    }
    let candidates = locked(root, manifest, package);
    match candidates.as_slice() {
        [only] => Ok(only.version.clone()),
        [] => match lowest(range)
            .filter(|version| version.major == 1 && range.starts_with(['^', '~']))
        {
            Some(first_generation) => Ok(first_generation),
            None => bail!(
                "no exact Medusa version: package.json asks for {package} `{range}`, and neither \
                 node_modules nor a lockfile settles that; pass --medusa-version"
            ),
        },
        several => {
            let list = several.iter().map(|it| format!("{} in {}", it.version, it.file)).join(", ");
            bail!("several Medusa versions are locked ({list}); pass --medusa-version")
        }
    }
}

pub fn of_package(root: &Path, manifest: &Manifest, package: &str) -> Option<Version> {
    let range = manifest.range(package);
    installed(root, package)
        .or_else(|| exact(range?))
        .or_else(|| Some(locked(root, manifest, package).into_iter().exactly_one().ok()?.version))
        .or_else(|| lowest(range?))
}

fn installed(root: &Path, package: &str) -> Option<Version> {
    root.ancestors().find_map(|folder| version_in(&folder.join("node_modules").join(package)))
}

/// The distinct versions in the nearest lockfiles that are not stale.
fn locked(root: &Path, manifest: &Manifest, package: &str) -> Vec<Locked> {
    let range = manifest.range(package);
    for folder in super::within_repository(root) {
        let member = super::slashed(root.strip_prefix(folder).unwrap_or(root));
        let mut found =
            lockfile::versions(folder, &lockfile::Query { member: &member, package, range });
        found.retain(|locked| range.is_none_or(|range| allows(range, &locked.version)));
        let manager = Manifest::read(folder).ok().flatten().and_then(|it| it.package_manager);
        let is_chosen =
            |it: &Locked| manager.as_ref().is_some_and(|name| name.starts_with(it.manager));
        if found.iter().any(is_chosen) {
            found.retain(is_chosen);
        }
        if !found.is_empty() {
            return found.into_iter().unique_by(|locked| locked.version.clone()).collect();
        }
    }
    Vec::new()
}

fn exact(range: &str) -> Option<Version> {
    range.trim().trim_start_matches(['=', 'v']).parse().ok()
}

/// npm's ranges, in Cargo's spelling. A tag or protocol (`latest`, `catalog:`) gives none.
fn alternatives(range: &str) -> Option<Vec<VersionReq>> {
    let parse = |one: &str| match exact(one) {
        Some(version) => format!("={version}").parse().ok(),
        None => one.parse().or_else(|_| one.split_whitespace().join(",").parse()).ok(),
    };
    range.split("||").map(parse).collect()
}

pub fn allows(range: &str, version: &Version) -> bool {
    alternatives(range).is_none_or(|all| all.iter().any(|one| one.matches(version)))
}

fn lowest(range: &str) -> Option<Version> {
    let floors = alternatives(range)?.into_iter().filter_map(|one| {
        let first = one.comparators.into_iter().next()?;
        Some(Version::new(first.major, first.minor.unwrap_or(0), first.patch.unwrap_or(0)))
    });
    floors.min()
}
