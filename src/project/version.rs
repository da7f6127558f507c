//! Which version of a package a project runs.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use semver::Version;

use super::lockfile::{self, Locked, Query};
use super::manifest::{MEDUSA_PACKAGES, Manifest, version_in};
use super::overrides::Overrides;
use super::range::{allows, exact, lowest};

pub struct Versions<'a> {
    pub root: &'a Path,
    pub manifest: &'a Manifest,
    pub overrides: &'a Overrides,
}

impl<'a> Versions<'a> {
    pub fn of_medusa(&self, chosen: Option<Version>) -> Result<Version> {
        let installed = || MEDUSA_PACKAGES.iter().find_map(|package| self.installed(package));
        let version = match chosen.or_else(|| installed().filter(|_| self.is_install_ours())) {
            Some(version) => version,
            None => self.uninstalled_medusa().or_else(|error| installed().ok_or(error))?,
        };
        ensure!(
            version.major == 2,
            "this project runs Medusa {version}; only Medusa v2 can be read"
        );
        Ok(version)
    }

    pub fn of_package(&self, package: &str) -> Option<Version> {
        self.installed(package)
            .filter(|it| self.is_allowed(package, it))
            .or_else(|| self.fixed(package))
            .or_else(|| self.ranges(package).find_map(lowest))
    }

    /// The version that is exact or locked.
    pub fn fixed(&self, package: &str) -> Option<Version> {
        self.pinned(package)
            .or_else(|| Some(self.locked(package).ok()?.into_iter().exactly_one().ok()?.version))
    }

    fn uninstalled_medusa(&self) -> Result<Version> {
        let declared = MEDUSA_PACKAGES.into_iter().find(|it| self.manifest.range(it).is_some());
        let package = declared.unwrap_or(MEDUSA_PACKAGES[0]);
        if let Some(version) = self.pinned(package) {
            return Ok(version);
        }
        let locked = self.locked(package);
        match locked.map_err(|it| anyhow!("{it:#}; mend it, or pass --medusa-version"))?.as_slice()
        {
            [] => {}
            [only] => return Ok(only.version.clone()),
            several => {
                let list = several.iter().map(|it| format!("{} in {}", it.version, it.file));
                bail!(
                    "several Medusa versions are locked ({}); pass --medusa-version",
                    list.format(", ")
                )
            }
        }
        let range = self.ranges(package).next().unwrap_or("*");
        let first_generation =
            lowest(range).filter(|version| version.major == 1 && range.starts_with(['^', '~']));
        match exact(range).or(first_generation) {
            Some(version) => Ok(version),
            None => bail!(
                "no exact Medusa version: package.json asks for {package} `{range}`, and neither \
                 node_modules nor a lockfile settles that; pass --medusa-version"
            ),
        }
    }

    /// What an override asks for, then what the project does. Whether an override reaches a
    /// direct dependency differs by package manager, so the lockfile may follow either.
    pub fn ranges<'s>(&self, package: &'s str) -> impl Iterator<Item = &'a str> + use<'a, 's> {
        let overrides = self.overrides;
        let declared = self.manifest.range(package);
        let forced = self.overrides.range(package, self.manifest);
        let ranges = forced.into_iter().chain(declared);
        ranges.map(move |range| overrides.through_catalog(package, range))
    }

    /// The one version that every range names. A lockfile that disagrees is stale.
    fn pinned(&self, package: &str) -> Option<Version> {
        self.ranges(package).map(exact).all_equal_value().ok()?
    }

    fn installed(&self, package: &str) -> Option<Version> {
        super::installed(self.root, package).find_map(|copy| version_in(&copy))
    }

    /// Without Git, nothing shows whether an install above the backend is still the project's.
    fn is_install_ours(&self) -> bool {
        MEDUSA_PACKAGES.iter().any(|package| self.root.join("node_modules").join(package).exists())
            || self.root.ancestors().any(|folder| folder.join(".git").exists())
    }

    fn is_allowed(&self, package: &str, version: &Version) -> bool {
        let ranges = self.ranges(package).collect_vec();
        ranges.is_empty() || ranges.iter().any(|range| allows(range, version))
    }

    /// The distinct versions in the nearest lockfiles that are not stale.
    fn locked(&self, package: &str) -> Result<Vec<Locked>> {
        let mut ranges = self.ranges(package).collect_vec();
        ranges.reverse();
        for folder in super::within_repository(self.root) {
            let query = Query {
                member: &super::slashed(self.root.strip_prefix(folder).unwrap_or(self.root)),
                member_name: self.manifest.name.as_deref().unwrap_or_default(),
                package,
                ranges: &ranges,
            };
            let mut found = lockfile::versions(folder, &query)?;
            found.retain(|locked| self.is_allowed(package, &locked.version));
            if found.is_empty() {
                continue;
            }
            let manager = Manifest::read(folder).ok().flatten().and_then(|it| it.package_manager);
            let is_chosen =
                |it: &Locked| manager.as_ref().is_some_and(|name| name.starts_with(it.manager));
            if found.iter().any(is_chosen) {
                found.retain(is_chosen);
            }
            return Ok(found.into_iter().unique_by(|locked| locked.version.clone()).collect());
        }
        Ok(Vec::new())
    }
}
