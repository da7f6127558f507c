//! Packages in the cache: each is downloaded once, and appears whole or not at all.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;

use super::inventory::{self, Condition};
use super::locked::Locked;
use super::manifest::version_in;
use super::npmrc::Settings;
use super::origin::{self, Origin};
use super::registry::{Registry, Release, WrongHash, listed_hashes};
use super::{Cache, archive};
use crate::digest::Digest;

/// How long the registry's word that it lacks a package is believed.
const ABSENCE_LIFETIME: Duration = Duration::from_secs(15 * 60);

const SOURCE_ENDINGS: [&str; 7] = [".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".json"];

pub struct Store {
    cache: Cache,
    project: PathBuf,
    settings: OnceLock<Result<Arc<Settings>, String>>,
    registry: OnceLock<Result<Arc<Registry>, String>>,
    locked: OnceLock<Locked>,
    wrong_hash: OnceLock<WrongHash>,
    has_grown: AtomicBool,
    /// The checks of the cached packages that are in use on trust. `None` once that trust has ended.
    checks: Mutex<Option<Vec<JoinHandle<Condition>>>>,
}

/// Where a release lies in the cache. Releases that belong together share a `group`.
pub struct Place<'p> {
    pub release: &'p Release,
    pub group: String,
}

impl Store {
    pub fn new(cache: Cache, project: PathBuf) -> Store {
        Store {
            cache,
            project,
            settings: OnceLock::new(),
            registry: OnceLock::new(),
            locked: OnceLock::new(),
            wrong_hash: OnceLock::new(),
            has_grown: AtomicBool::new(false),
            checks: Mutex::new(Some(Vec::new())),
        }
    }

    pub fn locked(&self) -> &Locked {
        self.locked.get_or_init(|| Locked::read(&self.project))
    }

    /// Whether each package that was taken on trust is whole. From now on, each is checked first.
    pub fn was_whole(&self) -> bool {
        let checks = self.checks.lock().take();
        checks.into_iter().flatten().all(|it| it.join().is_ok_and(|it| it == Condition::Whole))
    }

    /// Fails where an archive was not the one that was promised.
    pub fn finish(&self) -> Result<()> {
        if self.has_grown.load(Ordering::Relaxed) {
            self.cache.trim();
        }
        self.wrong_hash.get().map_or(Ok(()), |it| Err(it.clone().into()))
    }

    fn path(&self, place: &Place, kind: &str) -> PathBuf {
        self.cache.path(&key(place, kind))
    }

    fn home(&self, release: &Release) -> Result<Option<Digest>> {
        Ok(self.settings()?.home_of_scope(&release.name).map(Digest::of))
    }

    /// By the lockfile's hash or, where it has none, by the registry of the package's scope.
    fn is_wanted_copy(&self, folder: &Path, release: &Release) -> bool {
        let Origin { hashes, home } = Origin::read(folder);
        match self.locked().hash(release) {
            Some(locked) => origin::agree(&hashes, locked) == Some(true),
            None => self.home(release).is_ok_and(|it| it == home),
        }
    }

    /// Damage is rare, and looking for it takes thousands of system calls. So that goes on beside the work.
    pub fn cached(&self, place: &Place) -> Option<PathBuf> {
        let folder = of_version(&self.path(place, "node_modules"), place.release)?;
        let folder = (inventory::exists(&folder) && self.is_wanted_copy(&folder, place.release))
            .then_some(folder)?;
        self.cache.note_use(&key(place, "node_modules"));
        match &mut *self.checks.lock() {
            Some(checks) => {
                let copy = folder.clone();
                checks.push(std::thread::spawn(move || inventory::check(&copy)));
                Some(folder)
            }
            None => (inventory::check(&folder) == Condition::Whole).then_some(folder),
        }
    }

    /// The package's canonical folder, or `None` where the registry lacks it.
    pub fn get(&self, place: &Place) -> Result<Option<PathBuf>> {
        if let Some(folder) = self.cached(place) {
            return Ok(Some(folder));
        }
        self.unless_absent(place, || self.download(place)).or_else(|cause| {
            // A copy that nothing vouches for is better than none, unless it is known to be damaged.
            let folder = self.path(place, "node_modules");
            let copy = of_version(&folder, place.release)
                .filter(|it| self.is_wanted_copy(it, place.release));
            let state = match (inventory::check(&folder), copy) {
                (Condition::Damaged(file), _) => format!("is damaged in the cache ({file})"),
                (_, Some(folder)) => return Ok(Some(folder)),
                (_, None) => "is not installed".into(),
            };
            Err(anyhow!("{} {state}, and cannot be fetched: {cause:#}", place.release))
        })
    }

    /// A folder with only the package's `package.json`, for which no archive is needed.
    pub fn get_manifest(&self, place: &Place) -> Result<Option<PathBuf>> {
        let folder = self.path(place, "manifest/node_modules");
        if of_version(&folder, place.release)
            .is_some_and(|it| self.is_wanted_copy(&it, place.release))
        {
            self.cache.note_use(&key(place, "manifest"));
            return Ok(Some(folder));
        }
        let download = || {
            let Some(manifest) = self.registry()?.manifest(place.release)? else { return Ok(None) };
            let locked = self.locked().hash(place.release).unwrap_or_default();
            let hashes = listed_hashes(&manifest);
            ensure!(
                origin::agree(&hashes, locked) != Some(false),
                "the registry lists another hash than the lockfile"
            );
            self.cache.write(&folder.join("package.json"), &serde_json::to_vec(&manifest)?)?;
            // Nothing can be checked where the two give hashes of different kinds.
            Origin { hashes: format!("{hashes} {locked}"), home: self.home(place.release)? }
                .write(&folder)?;
            Ok(Some(folder))
        };
        self.unless_absent(place, download)
            .with_context(|| format!("{} is not installed, and cannot be fetched", place.release))
    }

    fn unless_absent(
        &self,
        place: &Place,
        download: impl FnOnce() -> Result<Option<PathBuf>>,
    ) -> Result<Option<PathBuf>> {
        let (key, home) = (key(place, "absent") + ".json", self.home(place.release)?);
        if self.cache.load_recent(&key, ABSENCE_LIFETIME) == Some((true, home)) {
            return Ok(None);
        }
        ensure!(!self.cache.offline, "the cache has no whole copy, and --offline is set");
        let found = download()?;
        if found.is_none() {
            self.cache.store(&key, &(true, home));
        }
        Ok(found)
    }

    fn settings(&self) -> Result<&Arc<Settings>> {
        once(&self.settings, || Settings::load(&self.project).map(Arc::new))
    }

    fn registry(&self) -> Result<&Arc<Registry>> {
        once(&self.registry, || Registry::new(self.settings()?.clone()).map(Arc::new))
    }

    /// The registry, once this run has had to ask it for something.
    pub fn registry_in_use(&self) -> Option<&Arc<Registry>> {
        self.registry.get()?.as_ref().ok()
    }

    fn download(&self, place: &Place) -> Result<Option<PathBuf>> {
        let (release, lock) = (place.release, self.path(place, "locks"));
        let folder = lock.parent().unwrap_or(&lock);
        let lock = fs::create_dir_all(folder)
            .and_then(|()| File::create(&lock))
            .with_context(|| format!("cannot write to {}; pass --cache-dir", folder.display()))?;
        // Another run may be getting the same package. The system lifts the lock if that one dies.
        lock.lock()?;
        if let Some(folder) = self.cached(place) {
            return Ok(Some(folder));
        }
        let archive = self.registry()?.archive(release, self.locked().hash(release)).inspect_err(
            |error| {
                error
                    .downcast_ref::<WrongHash>()
                    .map(|it| self.wrong_hash.get_or_init(|| it.clone()));
            },
        )?;
        let Some((archive, hashes)) = archive else { return Ok(None) };
        self.has_grown.store(true, Ordering::Relaxed);

        let (draft, target) = (self.path(place, "drafts"), self.path(place, "node_modules"));
        fs::remove_dir_all(&draft).ok();
        let files = archive::unpack(&archive, &draft, &SOURCE_ENDINGS)?;
        ensure!(of_version(&draft, release).is_some(), "the archive holds another version");
        inventory::write(&draft, &files)?;
        Origin { hashes, home: self.home(release)? }.write(&draft)?;
        fs::remove_dir_all(&target).ok();
        fs::create_dir_all(target.parent().unwrap_or(&target))?;
        fs::rename(draft, &target)?;
        self.cache.note_use(&key(place, "node_modules"));
        Ok(of_version(&target, release))
    }
}

fn once<T>(cell: &OnceLock<Result<T, String>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    let made = cell.get_or_init(|| make().map_err(|it| format!("{it:#}")));
    made.as_ref().map_err(|cause| anyhow!("{cause}"))
}

fn key(place: &Place, kind: &str) -> String {
    format!("packages/{}/{kind}/{}", place.group, place.release.name)
}

fn of_version(folder: &Path, release: &Release) -> Option<PathBuf> {
    (version_in(folder)? == release.version).then(|| dunce::canonicalize(folder).ok())?
}
