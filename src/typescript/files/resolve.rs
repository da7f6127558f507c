//! Turns a specifier into a file.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use oxc_resolver::{ExtendsField, PathUtil, ResolveError, ResolveOptions, Resolver, TsConfig};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::workspace::WorkspacePackage;
use crate::diagnostic::{Place, SourceError};

/// What the host knows of packages that a search of `node_modules` would not show.
pub trait Packages: Sync {
    fn locate(&self, package: &str) -> Option<PackageFolder>;

    /// A package that the code in `importer` needs, and that is not installed. Unless `is_for_types`,
    /// one whose code is not read has only its `package.json`.
    fn fetch(&self, importer: &Path, package: &str, is_for_types: bool) -> Option<PathBuf>;

    /// The text of a file that is on no disk.
    fn built_in(&self, _path: &str) -> Option<&'static str> {
        None
    }

    /// The nearest folder that has a say in which packages code gets, or one on the way there.
    fn scope<'f>(&self, folder: &'f Path) -> &'f Path {
        folder
    }

    /// How much of an installed package to read.
    fn reading(&self, package: &str, folder: &Path) -> Reading;

    /// Whether tsc wrote the package, so that each of its exports stands on one line.
    fn is_tsc_output(&self, package: &str) -> bool;

    /// Where the builds of workspace packages usually put their output.
    fn output_folders(&self) -> &[&str] {
        &["dist"]
    }
}

pub struct PackageFolder {
    pub path: PathBuf,
    /// It is part of the repository, so its source counts, built or not.
    pub is_workspace: bool,
}

/// The options of a tsconfig that change what code does.
#[derive(Clone, Copy, Default)]
pub struct Compilation {
    /// `experimentalDecorators`, which are from before the standard.
    pub has_legacy_decorators: bool,
    pub has_strict_nulls: bool,
    /// An instance has each field that its class declares, even one with no value.
    pub defines_fields: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// Values come from its code.
    Code,
    /// The same, though only the schemas that it builds are of interest.
    Schemas,
    /// Only its types are read. It may get the running request by itself, as through Next.js.
    Types { gets_request: bool },
}

impl Reading {
    pub fn has_code(self) -> bool {
        matches!(self, Reading::Code | Reading::Schemas)
    }
}

/// Which of a `.js` and `.d.ts` pair is wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Flavour {
    Code,
    Types,
}

/// A `Path` is slower to hash than its text.
type ByFolder<T> = Mutex<FxHashMap<OsString, T>>;
type ModuleAliases = Arc<[(String, PathBuf)]>;

pub struct Resolution<'h> {
    packages: &'h dyn Packages,
    code: Resolver,
    types: Resolver,
    /// The files of the packages that the host locates, which are the same from every folder.
    located: Mutex<FxHashMap<(String, Flavour), Option<PathBuf>>>,
    readings: ByFolder<Reading>,
    configs: ByFolder<Option<Arc<TsConfig>>>,
    module_aliases: ByFolder<ModuleAliases>,
    broken_configs: Mutex<Vec<SourceError>>,
}

pub fn is_relative(specifier: &str) -> bool {
    specifier.starts_with("./") || specifier.starts_with("../") || matches!(specifier, "." | "..")
}

/// `@scope/name/a/b` is `@scope/name` and `a/b`.
pub fn split_package(specifier: &str) -> (&str, &str) {
    let slashes = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(slashes) {
        Some((at, _)) => (&specifier[..at], &specifier[at + 1..]),
        None => (specifier, ""),
    }
}

pub fn is_installed(path: &str) -> bool {
    package_of(path).is_some()
}

/// The name and folder of the installed package that holds a file.
pub fn package_of(path: &str) -> Option<(Cow<'_, str>, &str)> {
    static PACKAGES: LazyLock<Finder> = LazyLock::new(|| Finder::new("node_modules"));
    // Only the search from the front uses vector instructions.
    let start = PACKAGES.find_iter(path.as_bytes()).last()? + "node_modules/".len();
    let name: Cow<str> = match path.get(start..)? {
        inside if inside.contains('\\') => {
            split_package(&inside.replace('\\', "/")).0.to_owned().into()
        }
        inside => split_package(inside).0.into(),
    };
    let folder = &path[..start + name.len()];
    Some((name, folder))
}

/// Where a file's import is looked up from. A package's name means the same all over a package.
pub fn import_folder<'p>(file: &'p str, specifier: &str) -> Option<&'p str> {
    let package = package_of(file).filter(|_| !is_relative(specifier));
    package.map(|(_, root)| root).or_else(|| Path::new(file).parent()?.to_str())
}

/// A relative import within what tsc wrote. It takes a third of the system calls of a full search.
pub fn in_tsc_output(folder: &Path, specifier: &str, flavour: Flavour) -> Option<PathBuf> {
    let stem = folder.normalize_with(specifier.trim_end_matches(".js"));
    let ending = if flavour == Flavour::Code { "js" } else { "d.ts" };
    let candidates = [stem.with_added_extension(ending), stem.join("index").with_extension(ending)];
    candidates.into_iter().find(|file| file.is_file())
}

fn manifest_in(folder: &Path) -> Option<serde_json::Value> {
    let text = std::fs::read_to_string(folder.join("package.json")).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

impl<'h> Resolution<'h> {
    pub fn new(packages: &'h dyn Packages) -> Self {
        let options = |extensions: &[&str], conditions: &[&str], fields: &[&str]| ResolveOptions {
            extensions: strings(extensions),
            extension_alias: vec![
                (".js".into(), strings(&[".ts", ".tsx", ".js", ".d.ts"])),
                (".mjs".into(), strings(&[".mts", ".mjs", ".d.mts"])),
                (".cjs".into(), strings(&[".cts", ".cjs", ".d.cts"])),
            ],
            condition_names: strings(conditions),
            main_fields: strings(fields),
            node_path: false,
            ..ResolveOptions::default()
        };
        let code = Resolver::new(options(
            &[".ts", ".tsx", ".js", ".jsx", ".cjs", ".mjs", ".json", ".d.ts"],
            &["node", "require", "import"],
            &["main"],
        ));
        let types = code.clone_with_options(options(
            &[".ts", ".tsx", ".d.ts", ".js", ".json"],
            &["types", "node", "require", "import"],
            &["types", "typings", "main"],
        ));
        Resolution {
            packages,
            code,
            types,
            located: Mutex::default(),
            readings: Mutex::default(),
            configs: Mutex::default(),
            module_aliases: Mutex::default(),
            broken_configs: Mutex::default(),
        }
    }

    /// How much of a package to read. Its manifest may be large, so that is looked at once.
    pub fn reading(&self, package: &str, folder: &Path) -> Reading {
        if let Some(known) = self.readings.lock().get(folder.as_os_str()) {
            return *known;
        }
        let reading = self.packages.reading(package, folder);
        *self.readings.lock().entry(folder.into()).or_insert(reading)
    }

    pub fn resolve(&self, folder: &Path, specifier: &str, flavour: Flavour) -> Option<PathBuf> {
        let resolver = if flavour == Flavour::Code { &self.code } else { &self.types };
        let find = |folder: &Path, specifier: &str| {
            resolver.resolve(folder, specifier).ok().map(oxc_resolver::Resolution::into_path_buf)
        };
        let (package, subpath) = split_package(specifier);
        let found = if is_relative(specifier) || Path::new(specifier).is_absolute() {
            find(folder, specifier)
        } else if let Some(aliased) =
            self.aliases(folder, specifier).iter().find_map(|path| find(folder, path.to_str()?))
        {
            Some(aliased)
        } else if let Some(PackageFolder { path, is_workspace }) = self.packages.locate(package) {
            let key = (specifier.to_owned(), flavour);
            let known = self.located.lock().get(&key).cloned();
            known.unwrap_or_else(|| {
                let found = match is_workspace {
                    true => self
                        .in_workspace(&path, subpath, resolver)
                        .iter()
                        .find_map(|file| find(&path, file.to_str()?)),
                    false => {
                        find(&path, &format!("./{subpath}")).or_else(|| find(&path, specifier))
                    }
                };
                self.located.lock().entry(key).or_insert(found).clone()
            })
        } else {
            find(folder, specifier).or_else(|| {
                let path = self.packages.fetch(folder, package, flavour == Flavour::Types)?;
                let is_read = flavour == Flavour::Types || self.reading(package, &path).has_code();
                if is_read { find(&path, specifier) } else { Some(path.join("package.json")) }
            })
        }?;
        let declaration = || declaration_beside(&found).filter(|path| path.is_file());
        Some((flavour == Flavour::Types).then(declaration).flatten().unwrap_or(found))
    }

    /// Whether a specifier means a file of the project or its workspace. Nothing is fetched to tell.
    pub fn is_own(&self, folder: &Path, specifier: &str) -> bool {
        let exists =
            |path: &PathBuf| path.to_str().is_some_and(|it| self.code.resolve(folder, it).is_ok());
        is_relative(specifier)
            || self.aliases(folder, specifier).iter().any(exists)
            || self.packages.locate(split_package(specifier).0).is_some_and(|it| it.is_workspace)
    }

    pub fn compilation(&self, folder: &Path) -> Compilation {
        let Some(config) = self.config(folder) else { return Compilation::default() };
        let options = &config.compiler_options;
        let target = options.target.as_deref().unwrap_or_default().to_lowercase();
        Compilation {
            has_legacy_decorators: options.experimental_decorators == Some(true),
            has_strict_nulls: options.strict_null_checks.or(options.strict) == Some(true),
            defines_fields: options
                .use_define_for_class_fields
                .unwrap_or(target == "esnext" || (target.len() == 6 && *target >= *"es2022")),
        }
    }

    pub fn check(&self, root: &Path) -> Result<(), SourceError> {
        self.config(root);
        // Threads find them in any order.
        self.broken_configs.lock().iter().min_by_key(|it| &it.place).cloned().map_or(Ok(()), Err)
    }

    fn in_workspace(&self, folder: &Path, subpath: &str, resolver: &Resolver) -> Vec<PathBuf> {
        let manifest = &manifest_in(folder).unwrap_or_default();
        let tsconfig = self.config(folder).filter(|it| it.directory() == folder);
        let package = WorkspacePackage {
            folder,
            manifest,
            tsconfig: tsconfig.as_deref(),
            usual_outputs: self.packages.output_folders(),
        };
        let ResolveOptions { condition_names, main_fields, .. } = resolver.options();
        package.candidates(subpath, condition_names, main_fields)
    }

    /// Where the nearest tsconfig's `paths` and `baseUrl` point, and then `module-alias`.
    pub fn aliases(&self, folder: &Path, specifier: &str) -> Vec<PathBuf> {
        if folder.components().any(|part| part.as_os_str() == "node_modules") {
            return Vec::new();
        }
        let mut all = Vec::new();
        if let Some(config) = self.config(folder) {
            all = config.resolve_path_alias_or_base_url(specifier);
            // `${configDir}` in a base means the folder of the file that extends it.
            for base in self.workspace_bases(&config) {
                let moved = |it: &PathBuf| {
                    Some(config.directory().join(it.strip_prefix(base.directory()).ok()?))
                };
                let paths = base.resolve_path_alias_or_base_url(specifier);
                all.extend(paths.iter().filter_map(moved).chain(paths.iter().cloned()));
            }
        }
        let by_name = |(name, target): &(String, PathBuf)| {
            Some(target.join(Path::new(specifier).strip_prefix(name).ok()?))
        };
        all.extend(self.module_aliases(folder).iter().filter_map(by_name));
        all
    }

    /// What a tsconfig extends in its workspace, where no install has linked that.
    fn workspace_bases(&self, config: &TsConfig) -> Vec<Arc<TsConfig>> {
        let names = match &config.extends {
            _ if config.diagnostics().is_empty() || config.compiler_options.paths.is_some() => {
                &[][..]
            }
            Some(ExtendsField::Single(name)) => std::slice::from_ref(name),
            Some(ExtendsField::Multiple(names)) => names,
            None => &[],
        };
        let base = |name: &String| {
            let (package, file) = split_package(name);
            let path = self.packages.locate(package).filter(|it| it.is_workspace)?.path.join(file);
            self.code
                .resolve_tsconfig(if path.exists() {
                    path
                } else {
                    path.with_added_extension("json")
                })
                .ok()
        };
        names.iter().rev().filter_map(base).collect()
    }

    /// `_moduleAliases` of the nearest `package.json`.
    fn module_aliases(&self, folder: &Path) -> ModuleAliases {
        let folder = self.packages.scope(folder);
        if let Some(known) = self.module_aliases.lock().get(folder.as_os_str()) {
            return known.clone();
        }
        let aliases = match manifest_in(folder) {
            Some(manifest) => {
                let all = manifest["_moduleAliases"].as_object().into_iter().flatten();
                all.filter_map(|(name, it)| Some((name.clone(), folder.join(it.as_str()?))))
                    .collect()
            }
            None => folder.parent().map(|it| self.module_aliases(it)).unwrap_or_default(),
        };
        self.module_aliases.lock().entry(folder.into()).or_insert(aliases).clone()
    }

    fn config(&self, folder: &Path) -> Option<Arc<TsConfig>> {
        if let Some(known) = self.configs.lock().get(folder.as_os_str()) {
            return known.clone();
        }
        let files = ["tsconfig.json", "jsconfig.json"].map(|it| folder.join(it));
        let config = match files.iter().find(|it| it.is_file()) {
            Some(file) => self.read_config(file),
            None if self.packages.scope(folder) == folder && folder.join(".git").exists() => None,
            None => self.config(folder.parent()?),
        };
        self.configs.lock().insert(folder.into(), config.clone());
        config
    }

    fn read_config(&self, file: &Path) -> Option<Arc<TsConfig>> {
        let config = self.code.resolve_tsconfig(file);
        let fault = match &config {
            Ok(config) => config.diagnostics().iter().find_map(|it| config_fault(&it.error)),
            Err(error) => config_fault(error),
        };
        self.broken_configs.lock().extend(fault);
        config.ok()
    }
}

/// A tsconfig that is there and cannot be read. One that is only not installed is no fault, as a
/// fresh checkout has to work.
fn config_fault(error: &ResolveError) -> Option<SourceError> {
    let ResolveError::TsconfigLoadFailed { path, source } = error else { return None };
    let (line, column, cause) = match &**source {
        ResolveError::Json(json) => (json.line as u32, json.column as u32, json.message.clone()),
        other => (1, 1, other.to_string()),
    };
    Some(SourceError {
        place: Place { file: path.clone(), line, column },
        message: format!("cannot read this tsconfig: {cause}"),
    })
}

fn declaration_beside(code: &Path) -> Option<PathBuf> {
    let extension = match code.extension()?.to_str()? {
        "js" => "d.ts",
        "cjs" => "d.cts",
        "mjs" => "d.mts",
        _ => return None,
    };
    Some(code.with_extension(extension))
}
