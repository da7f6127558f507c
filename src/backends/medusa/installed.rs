//! Tells the evaluator where packages lie, how much of each to read, and which zod it uses.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use semver::Version;

use crate::libraries::zod;
use crate::project::{self, Extent, Manifest, Project};
use crate::typescript::{self, PackageFolder, Packages as _, Reading, Source};

pub const SCOPE: &str = "@medusajs/";
pub const MEDUSA: &str = "@medusajs/medusa";
pub const FRAMEWORK: &str = "@medusajs/framework";
pub const CORE_FLOWS: &str = "@medusajs/core-flows";
pub const TYPES: &str = "@medusajs/types";
pub const UTILS: &str = "@medusajs/utils";

/// A package that depends on one of these may hold schemas.
const ZODS: [&str; 2] = ["zod", "@hono/zod-openapi"];

/// A cold run gets these at once. Any other is fetched when it is needed.
const USUALLY_READ: &str = "medusa framework types utils core-flows deps draft-order link-modules orchestration \
    api-key auth cart cloud currency customer fulfillment inventory notification order payment pricing product \
    promotion rbac region sales-channel settings stock-location store tax translation user workflow-engine-inmemory";

type Memo<K, V> = Mutex<FxHashMap<K, V>>;

pub struct Installed<'p> {
    project: &'p Project,
    pub(super) packages: &'p project::Packages<'p>,
    medusas_zod: OnceLock<Version>,
    /// By folder, how many levels above it its scope is. Hundreds of folders share one.
    scopes: Memo<OsString, usize>,
    /// By scope.
    own_zods: Memo<PathBuf, Version>,
    /// By scope, package, and whether its types are wanted.
    fetched: Memo<(PathBuf, String, bool), Option<PathBuf>>,
}

pub fn is_medusas(source: &Source) -> bool {
    source.package.is_some_and(|package| package.starts_with(SCOPE))
}

pub fn manifest(folder: &Path) -> Manifest {
    Manifest::read(folder).ok().flatten().unwrap_or_default()
}

impl<'p> Installed<'p> {
    pub fn new(project: &'p Project, packages: &'p project::Packages<'p>) -> Self {
        packages.prefetch_medusas(
            &USUALLY_READ.split_whitespace().map(|it| [SCOPE, it].concat()).collect::<Vec<_>>(),
        );
        Installed {
            project,
            packages,
            medusas_zod: OnceLock::new(),
            scopes: Memo::default(),
            own_zods: Memo::default(),
            fetched: Memo::default(),
        }
    }

    fn fetch_anew(&self, importer: &Path, package: &str, is_for_types: bool) -> Option<PathBuf> {
        // Where it is installed, only the file is missing.
        project::installed(importer, package).next().is_none().then_some(())?;
        let fetch = |part| self.packages.fetch(importer, package, part).ok()?;
        let unread = || fetch(Extent::Manifest).filter(|it| !self.reading(package, it).has_code());
        if is_for_types { None } else { unread() }.or_else(|| fetch(Extent::Whole))
    }

    /// The folder of one of Medusa's packages.
    pub fn folder(&self, package: &str) -> Option<PathBuf> {
        self.packages.of_medusa(package)
    }

    fn medusas_zod(&self) -> Version {
        let pinned = |package| {
            let manifest = manifest(&self.folder(package)?);
            Version::parse(manifest.range("zod")?.trim_start_matches(['^', '~'])).ok()
        };
        let through_deps = || {
            manifest(&self.folder(FRAMEWORK)?).range("@medusajs/deps")?;
            pinned("@medusajs/deps")
        };
        let find = || pinned(FRAMEWORK).or_else(|| pinned(MEDUSA)).or_else(through_deps);
        self.medusas_zod.get_or_init(|| find().unwrap_or(Version::new(4, 0, 0))).clone()
    }

    /// The zod that code in a folder gets.
    pub fn zod_in(&self, folder: &Path) -> Version {
        let folder = self.scope(folder);
        let find = || {
            let installed = project::installed(folder, "zod").next();
            let version = installed.and_then(|folder| project::version_in(&folder));
            version
                .or_else(|| self.packages.locked_version(folder, "zod"))
                .or_else(|| self.project.locked_version("zod"))
                .unwrap_or_else(|| self.medusas_zod())
        };
        let mut known = self.own_zods.lock();
        known.entry(folder.to_owned()).or_insert_with(find).clone()
    }
}

impl zod::Versions for Installed<'_> {
    fn of(&self, specifier: &str, importer: &Source) -> Option<Version> {
        match specifier {
            "@medusajs/framework/zod" | "@medusajs/deps/zod" => Some(self.medusas_zod()),
            "zod" | "zod/v3" | "zod/v4" if is_medusas(importer) => Some(self.medusas_zod()),
            "@hono/zod-openapi" | "zod" | "zod/v3" | "zod/v4" | "zod/mini" | "zod/v4/mini"
            | "zod/v4-mini" => Some(self.zod_in(importer.folder())),
            _ => None,
        }
    }
}

impl typescript::Packages for Installed<'_> {
    fn locate(&self, package: &str) -> Option<PackageFolder> {
        match self.project.workspaces.get(package) {
            Some(path) => Some(PackageFolder { path: path.clone(), is_workspace: true }),
            None if package.starts_with(SCOPE) => {
                self.folder(package).map(|path| PackageFolder { path, is_workspace: false })
            }
            None => None,
        }
    }

    fn fetch(&self, importer: &Path, package: &str, is_for_types: bool) -> Option<PathBuf> {
        let key = (self.scope(importer).to_owned(), package.to_owned(), is_for_types);
        if let Some(known) = self.fetched.lock().get(&key) {
            return known.clone();
        }
        let found = self.fetch_anew(&key.0, package, is_for_types);
        self.fetched.lock().entry(key).or_insert(found).clone()
    }

    fn scope<'f>(&self, folder: &'f Path) -> &'f Path {
        let known = self.scopes.lock().get(folder.as_os_str()).copied();
        let levels = known.unwrap_or_else(|| {
            let above = folder.parent().filter(|_| !project::decides_packages(folder));
            let scope = above.map_or(folder, |it| self.scope(it));
            let levels = folder.ancestors().take_while(|it| *it != scope).count();
            *self.scopes.lock().entry(folder.into()).or_insert(levels)
        });
        folder.ancestors().nth(levels).unwrap_or(folder)
    }

    fn reading(&self, package: &str, folder: &Path) -> Reading {
        let is_medusas = package.starts_with(SCOPE);
        let manifest = if is_medusas { Manifest::default() } else { manifest(folder) };
        match is_medusas || manifest.uses_medusa() {
            true => Reading::Code,
            false if ZODS.iter().any(|it| manifest.range(it).is_some()) => Reading::Schemas,
            false => Reading::Types { gets_request: manifest.range("next").is_some() },
        }
    }

    fn built_in(&self, path: &str) -> Option<&'static str> {
        crate::stand_ins::built_in(path)
    }

    fn output_folders(&self) -> &[&str] {
        &["dist", ".medusa/server"]
    }

    fn is_tsc_output(&self, package: &str) -> bool {
        package.starts_with(SCOPE)
    }
}
