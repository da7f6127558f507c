//! The packages that a project needs: installed, or else fetched at the version that it has locked.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use itertools::Itertools;
use parking_lot::Mutex;
use semver::Version;

use super::manifest::{MEDUSA_PACKAGES, Manifest, version_in};
use super::registry::Release;
use super::store::{Place, Store};
use super::{Cache, Project, range};
use crate::diagnostic::{Input, Lack};

const MAX_ASKED_AHEAD: usize = 300;

/// A folder, nothing where the registry lacks the package, or why it cannot be had.
type Answer = Result<Option<PathBuf>, String>;
/// Threads that want the same package wait for one download.
type SharedAnswer = Arc<OnceLock<Answer>>;

/// How much of a package is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Manifest,
    Whole,
}

pub struct Packages<'p> {
    project: &'p Project,
    /// The version that all of Medusa's own packages have.
    medusa: Option<Version>,
    store: Store,
    answers: Mutex<HashMap<(Release, Extent), SharedAnswer>>,
    /// Medusa's packages that were needed, and not only fetched ahead.
    needed: Mutex<HashMap<String, Answer>>,
    /// The folders whose dependencies the registry has been asked about.
    asked_ahead: Mutex<HashSet<PathBuf>>,
}

impl<'p> Packages<'p> {
    pub fn new(project: &'p Project, medusa: Option<Version>, cache: Cache) -> Self {
        let store = Store::new(cache, project.root.clone());
        let (answers, needed, asked_ahead) = Default::default();
        Packages { project, medusa, store, answers, needed, asked_ahead }
    }

    /// Gives the result of `work` on whole packages. It runs again where one in the cache was damaged.
    pub fn verified<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        let mut result = work();
        if !self.store.was_whole() {
            self.answers.lock().clear();
            self.needed.lock().clear();
            result = work();
        }
        self.store.finish().and(result)
    }

    /// The canonical folder of a `@medusajs/*` package. Where it exists, or may, but cannot be had,
    /// [`Packages::lacks`] says why.
    pub fn of_medusa(&self, name: &str) -> Option<PathBuf> {
        let known = self.needed.lock().get(name).cloned();
        let answer = known.unwrap_or_else(|| {
            let answer = match self.medusas(name) {
                Ok(None)
                    if let Some(version) =
                        self.medusa.as_ref().filter(|_| self.is_part_of_release(name)) =>
                {
                    Err(format!("the registry has no {name} {version}"))
                }
                other => other,
            };
            self.needed.lock().entry(name.into()).or_insert(answer).clone()
        });
        answer.ok()?
    }

    /// Where the first of these is neither installed nor cached, gets them all at once.
    pub fn prefetch_medusas(&self, names: &[String]) {
        let Some(release) = names.first().and_then(|name| self.medusas_release(name)) else {
            return;
        };
        if self.installed(&release).is_none() && self.store.cached(&self.place(&release)).is_none()
        {
            in_parallel(names, |name| drop(self.medusas(name)));
        }
    }

    /// Gets those of the project's dependencies that are not installed, all at once.
    pub fn prefetch(&self, names: &[String]) {
        let root = &self.project.root;
        let missing = names
            .iter()
            .filter(|it| super::installed(root, it).next().is_none())
            .cloned()
            .collect_vec();
        in_parallel(&missing, |name| drop(self.fetch(root, name, Extent::Whole)));
    }

    /// A package that is not installed, as the code in `importer` would get it. None where no
    /// version is locked or exact.
    pub fn fetch(&self, importer: &Path, name: &str, part: Extent) -> Answer {
        let Some(version) = self.locked_version(importer, name) else { return Ok(None) };
        let release = Release { name: name.into(), version };
        let folder = self.answer(&release, part)?;
        self.ask_ahead(importer);
        folder.ok_or_else(|| format!("the registry has no {release}")).map(Some)
    }

    /// Code that lacks one of its dependencies mostly lacks others too, and meets them one by one.
    fn ask_ahead(&self, importer: &Path) -> Option<()> {
        let (registry, holder) = (self.store.registry_in_use()?, holder_of(importer)?);
        self.asked_ahead.lock().insert(holder.into()).then_some(())?;
        let manifest = Manifest::read(holder).ok()??;
        let names =
            manifest.dependencies().filter(|it| super::installed(holder, it).next().is_none());
        let release = |name: &str| {
            Some(Release { name: name.into(), version: self.version_for(holder, &manifest, name)? })
        };
        registry.ask_ahead(names.filter_map(release).take(MAX_ASKED_AHEAD).collect());
        Some(())
    }

    /// The version of a dependency that is not installed.
    pub fn locked_version(&self, importer: &Path, name: &str) -> Option<Version> {
        let holder = holder_of(importer)?;
        self.version_for(holder, &Manifest::read(holder).ok()??, name)
    }

    fn version_for(&self, holder: &Path, manifest: &Manifest, name: &str) -> Option<Version> {
        is_package_name(name).then_some(())?;
        let is_projects = holder == self.project.root || manifest.is_peer(name);
        let range =
            if is_projects { self.project.range(name) } else { None }.or(manifest.range(name));
        let range = range.map(|it| self.project.overrides.through_catalog(name, it));
        if range.is_some_and(|it| !range::is_from_registry(it)) {
            return None;
        }
        let allowed = self
            .store
            .locked()
            .versions(name)
            .filter(|it| range.is_none_or(|range| range::allows(range, it)));
        match allowed.sorted().dedup().collect_vec()[..] {
            [only] => Some(only.clone()),
            ref others => {
                let own = || is_projects.then(|| self.project.fixed_version(name))?;
                range
                    .and_then(range::exact)
                    .or_else(own)
                    .or_else(|| others.last().copied().cloned())
            }
        }
    }

    /// Medusa's packages that were needed and could not be had.
    pub fn lacks(&self) -> Vec<Lack> {
        let lack = |(name, answer): (&String, &Answer)| {
            let cause = answer.as_ref().err()?.clone();
            Some(Lack { input: Input::MedusaPackage(name.clone()), cause })
        };
        self.needed.lock().iter().filter_map(lack).sorted().collect()
    }

    /// Why another package could not be fetched.
    pub fn failure(&self, name: &str) -> Option<String> {
        let answers = self.answers.lock();
        let own = answers.iter().filter(|((release, _), _)| release.name == name);
        own.filter_map(|(_, answer)| answer.get()?.clone().err()).min()
    }

    fn medusas_release(&self, name: &str) -> Option<Release> {
        let version = self
            .medusa
            .clone()
            .filter(|_| name.starts_with("@medusajs/") && is_package_name(name))?;
        Some(Release { name: name.into(), version })
    }

    fn medusas(&self, name: &str) -> Answer {
        let Some(release) = self.medusas_release(name) else { return Ok(None) };
        self.installed(&release)
            .map_or_else(|| self.answer(&release, Extent::Whole), |it| Ok(Some(it)))
    }

    fn answer(&self, release: &Release, part: Extent) -> Answer {
        let answer = self.answers.lock().entry((release.clone(), part)).or_default().clone();
        let get = if part == Extent::Whole { Store::get } else { Store::get_manifest };
        answer
            .get_or_init(|| get(&self.store, &self.place(release)).map_err(|it| format!("{it:#}")))
            .clone()
    }

    fn place<'r>(&self, release: &'r Release) -> Place<'r> {
        let Release { name, version } = release;
        let is_medusas = self.medusas_release(name).as_ref() == Some(release);
        let group = if is_medusas {
            version.to_string()
        } else {
            format!("{}@{version}", name.replace('/', "+"))
        };
        Place { release, group }
    }

    fn installed(&self, Release { name, version }: &Release) -> Option<PathBuf> {
        let find = |from: &Path, name: &str| {
            super::installed(from, name).find(|it| version_in(it).as_ref() == Some(version))
        };
        // pnpm links a package's dependencies beside its real folder, and nowhere else.
        let mut anchors =
            MEDUSA_PACKAGES.iter().filter_map(|anchor| find(&self.project.root, anchor));
        find(&self.project.root, name).or_else(|| anchors.find_map(|anchor| find(&anchor, name)))
    }

    /// Whether a registry that lacks this package is at fault, or else the version is.
    fn is_part_of_release(&self, name: &str) -> bool {
        let pinned = |anchor: &&str| {
            range::exact(Manifest::read(&self.medusas(anchor).ok()??).ok()??.range(name)?)
        };
        MEDUSA_PACKAGES.contains(&name)
            || MEDUSA_PACKAGES.iter().any(|it| pinned(it) == self.medusa)
    }
}

/// The nearest folder with a `package.json`.
fn holder_of(importer: &Path) -> Option<&Path> {
    importer.ancestors().find(|folder| folder.join("package.json").is_file())
}

/// Not on the shared pool: these threads mostly wait.
fn in_parallel(names: &[String], work: impl Fn(&str) + Sync) {
    let _progress = names
        .first()
        .map(|first| super::spinner(format!("Fetching {first} and what goes with it")));
    std::thread::scope(|scope| names.iter().for_each(|name| drop(scope.spawn(|| work(name)))));
}

/// The name comes from an import in the user's code, and goes into a path and a URL.
fn is_package_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    match name.strip_prefix('@') {
        Some(scoped) => {
            scoped.split_once('/').is_some_and(|(scope, name)| is_plain(scope) && is_plain(name))
        }
        None => is_plain(name),
    }
}
