//! Medusa's own packages at the project's version: installed, cached or downloaded.

use std::collections::HashMap;
use std::fs::{self, File};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use semver::Version;

use super::inventory::{self, Condition};
use super::manifest::{MEDUSA_PACKAGES, Manifest, version_in};
use super::{Cache, Project, archive, npm, range};
use crate::diagnostic::{Input, Lack};

/// How long the registry's word that it lacks a package is believed.
const ABSENCE_LIFETIME: Duration = Duration::from_secs(15 * 60);

const SOURCE_ENDINGS: [&str; 7] =
    [".js", ".cjs", ".mjs", ".d.ts", ".d.cts", ".d.mts", "package.json"];

pub struct Packages {
    root: PathBuf,
    version: Version,
    cache: Cache,
    /// Failures too, so that one run waits for a dead network once.
    answers: RwLock<HashMap<String, Result<Option<PathBuf>, String>>>,
    downloading: Mutex<()>,
    /// The checks of the cached packages that are in use on trust. `None` once that trust has failed.
    checks: Mutex<Option<Vec<JoinHandle<Condition>>>>,
}

impl Packages {
    pub fn new(project: &Project, version: Version, cache: Cache) -> Packages {
        Packages {
            root: project.root.clone(),
            version,
            cache,
            answers: RwLock::default(),
            downloading: Mutex::default(),
            checks: Mutex::new(Some(Vec::new())),
        }
    }

    /// Gives the result of `work` on whole packages. Damage is rare and looking for it takes
    /// thousands of system calls, so that goes on beside `work`, which runs again where any is found.
    pub fn verified<T>(&self, work: impl Fn() -> T) -> T {
        let result = work();
        let checks = self.checks.lock().unwrap_or_else(PoisonError::into_inner).take();
        if checks.into_iter().flatten().all(|it| it.join().is_ok_and(|it| it == Condition::Whole)) {
            return result;
        }
        self.answers.write().unwrap_or_else(PoisonError::into_inner).clear();
        work()
    }

    /// The canonical folder of a `@medusajs/*` package. Where it exists, or may, but cannot be had,
    /// [`Packages::lacks`] says why.
    pub fn locate(&self, name: &str) -> Option<PathBuf> {
        let answer = self.answer(name).or_else(|| {
            self.prefetch(&[name]);
            self.answer(name)
        });
        answer?.ok()?
    }

    /// Gets those of `names` that are missing in one call of npm.
    pub fn prefetch(&self, names: &[&str]) {
        if self.still_missing(names).is_empty() {
            return;
        }
        let _turn = self.downloading.lock().unwrap_or_else(PoisonError::into_inner);
        let missing = self.still_missing(names);
        if missing.is_empty() {
            return;
        }
        let outcome = self.download(&missing);
        for name in self.still_missing(&missing) {
            let answer = match &outcome {
                Ok(()) => Ok(None),
                Err(cause) => self.without_download(name, cause).map(Some),
            };
            self.remember(name, answer);
        }
    }

    /// A cached copy that nothing vouches for is better than none, unless it is known to be damaged.
    fn without_download(&self, name: &str, cause: &anyhow::Error) -> Result<PathBuf, String> {
        let folder = self.cached_folder(name);
        let state = match (inventory::check(&folder), self.checked(&folder)) {
            (Condition::Damaged(file), _) => format!("is damaged in the cache ({file})"),
            (_, Some(folder)) => return Ok(folder),
            (_, None) => "is not installed".into(),
        };
        Err(format!("{name} {} {state}, and cannot be fetched: {cause:#}", self.version))
    }

    /// The packages that were asked for and could not be had.
    pub fn lacks(&self) -> Vec<Lack> {
        let answers = self.answers.read().unwrap_or_else(PoisonError::into_inner);
        let lack = |(name, answer): (&String, &Result<_, String>)| {
            let cause = answer.as_ref().err()?.clone();
            Some(Lack { input: Input::MedusaPackage(name.clone()), cause })
        };
        answers.iter().filter_map(lack).sorted().collect()
    }

    fn answer(&self, name: &str) -> Option<Result<Option<PathBuf>, String>> {
        self.answers.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    fn remember(&self, name: &str, answer: Result<Option<PathBuf>, String>) {
        let answer = match answer {
            Ok(None) if self.is_part_of_release(name) => {
                Err(format!("the registry has no {name} {}", self.version))
            }
            other => other,
        };
        self.answers.write().unwrap_or_else(PoisonError::into_inner).insert(name.into(), answer);
    }

    /// Whether a registry that lacks this package is at fault, or else the version is.
    fn is_part_of_release(&self, name: &str) -> bool {
        let depends_on_it = |anchor: &&str| {
            let manifest = Manifest::read(&self.answer(anchor)?.ok()??).ok()??;
            Some(range::exact(manifest.range(name)?)? == self.version)
        };
        MEDUSA_PACKAGES.contains(&name)
            || MEDUSA_PACKAGES.iter().any(|it| depends_on_it(it) == Some(true))
    }

    /// Settles what the disk can, and gives the rest.
    fn still_missing<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let mut missing = Vec::new();
        for &name in names.iter().filter(|name| self.answer(name).is_none()) {
            if !is_medusa_package(name) {
                self.remember(name, Ok(None));
            } else if let Some(folder) = self.on_disk(name) {
                self.remember(name, Ok(Some(folder)));
            } else if self.cache.load_recent(&self.absence_key(name), ABSENCE_LIFETIME)
                == Some(true)
            {
                self.remember(name, Ok(None));
            } else {
                missing.push(name);
            }
        }
        missing
    }

    fn on_disk(&self, name: &str) -> Option<PathBuf> {
        // pnpm links a package's dependencies beside its real folder, and nowhere else.
        let anchors =
            MEDUSA_PACKAGES.iter().filter_map(|anchor| self.installed(&self.root, anchor));
        let beside_anchors = || anchors.filter_map(|anchor| self.installed(&anchor, name)).next();
        self.installed(&self.root, name).or_else(beside_anchors).or_else(|| self.cached(name))
    }

    fn cached(&self, name: &str) -> Option<PathBuf> {
        let folder = self.checked(&self.cached_folder(name))?;
        let folder = inventory::exists(&folder).then_some(folder)?;
        match &mut *self.checks.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(checks) => {
                let copy = folder.clone();
                checks.push(std::thread::spawn(move || inventory::check(&copy)));
                Some(folder)
            }
            None => (inventory::check(&folder) == Condition::Whole).then_some(folder),
        }
    }

    fn installed(&self, from: &Path, name: &str) -> Option<PathBuf> {
        super::installed(from, name).find(|copy| version_in(copy).as_ref() == Some(&self.version))
    }

    fn checked(&self, folder: &Path) -> Option<PathBuf> {
        (version_in(folder)? == self.version).then(|| dunce::canonicalize(folder).ok())?
    }

    fn version_folder(&self) -> PathBuf {
        self.cache.path(&format!("packages/{}", self.version))
    }

    fn cached_folder(&self, name: &str) -> PathBuf {
        self.version_folder().join("node_modules").join(name)
    }

    fn absence_key(&self, name: &str) -> String {
        format!("packages/{}/absent/{name}.json", self.version)
    }

    fn download(&self, names: &[&str]) -> Result<()> {
        ensure!(!self.cache.offline, "the cache has no whole copy, and --offline is set");
        let folder = self.version_folder();
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .with_context(|| format!("cannot write to {}; pass --cache-dir", folder.display()))?;
        let _progress = super::spinner(format!("Fetching {} {}", names.join(", "), self.version));
        // Another run may be getting the same packages. The system lifts the lock if that one dies.
        lock.lock()?;
        let missing = self.still_missing(names);
        if missing.is_empty() { Ok(()) } else { self.install(&missing) }
    }

    fn install(&self, names: &[&str]) -> Result<()> {
        match (npm::pack(names, &self.version)?, names) {
            // Not on the shared pool: a thread that waits there takes up other jobs, and one of
            // those may ask for a package while this thread holds the lock.
            (Some(archives), _) => std::thread::scope(|scope| {
                let start = |&name| {
                    let archive = archives.of(name, &self.version);
                    scope.spawn(move || self.unpack(&archive, name))
                };
                let jobs: Vec<_> = names.iter().map(start).collect();
                jobs.into_iter()
                    .try_for_each(|job| job.join().unwrap_or_else(|it| resume_unwind(it)))
            }),
            (None, [name]) => {
                self.cache.store(&self.absence_key(name), &true);
                Ok(())
            }
            (None, _) => names.iter().try_for_each(|name| self.install(&[name])),
        }
    }

    /// Unpacks beside the package's place and then renames, so that it appears whole or not at all.
    fn unpack(&self, archive: &Path, name: &str) -> Result<()> {
        let draft = self.version_folder().join("drafts").join(name);
        let target = self.cached_folder(name);
        fs::remove_dir_all(&draft).ok();
        archive::unpack(archive, &draft, &SOURCE_ENDINGS)?;
        ensure!(self.checked(&draft).is_some(), "the archive holds another version");
        inventory::write(&draft)?;
        fs::remove_dir_all(&target).ok();
        fs::create_dir_all(target.parent().unwrap_or(&target))?;
        Ok(fs::rename(draft, target)?)
    }
}

/// The name comes from an import in the user's code, and goes into a path and a command.
fn is_medusa_package(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    name.strip_prefix("@medusajs/")
        .is_some_and(|rest| !rest.is_empty() && rest.chars().all(is_plain))
}
