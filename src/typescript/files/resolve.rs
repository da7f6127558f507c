//! Turns a specifier into a file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use oxc_resolver::{PathUtil, ResolveOptions, Resolver, TsConfig};
use rustc_hash::FxHashMap;

/// What the host knows of packages that a search of `node_modules` would not show.
pub trait Packages: Sync {
    fn locate(&self, package: &str) -> Option<PackageFolder>;

    /// How much of an installed package to read.
    fn reading(&self, package: &str, folder: &Path) -> Reading;

    /// Whether tsc wrote the package, so that each of its exports stands on one line.
    fn is_tsc_output(&self, package: &str) -> bool;
}

pub struct PackageFolder {
    pub path: PathBuf,
    /// It is part of the repository, so its source counts, built or not.
    pub is_workspace: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Values come from its code.
    Code,
    /// Values are what its `.d.ts` declares.
    Declarations,
    /// Only its types are read.
    Types,
}

/// Which of a `.js` and `.d.ts` pair is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavour {
    Code,
    Types,
}

pub struct Resolution<'h> {
    packages: &'h dyn Packages,
    code: Resolver,
    types: Resolver,
    configs: Mutex<FxHashMap<PathBuf, Option<Arc<TsConfig>>>>,
}

pub fn is_relative(specifier: &str) -> bool {
    specifier.starts_with("./") || specifier.starts_with("../") || matches!(specifier, "." | "..")
}

/// `@scope/name/a/b` is `@scope/name` and `a/b`.
fn split_package(specifier: &str) -> (&str, &str) {
    let slashes = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(slashes) {
        Some((at, _)) => (&specifier[..at], &specifier[at + 1..]),
        None => (specifier, ""),
    }
}

/// The name and folder of the installed package that holds a file.
pub fn package_of(path: &str) -> Option<(String, &str)> {
    let start = memchr::memmem::rfind(path.as_bytes(), b"node_modules")? + "node_modules/".len();
    let inside = path.get(start..)?.replace('\\', "/");
    let name = split_package(&inside).0;
    Some((name.to_owned(), &path[..start + name.len()]))
}

/// A relative import within what tsc wrote. It takes a third of the system calls of a full search.
pub fn in_tsc_output(folder: &Path, specifier: &str, flavour: Flavour) -> Option<PathBuf> {
    let stem = folder.normalize_with(specifier.trim_end_matches(".js"));
    let ending = if flavour == Flavour::Code { "js" } else { "d.ts" };
    let candidates = [stem.with_added_extension(ending), stem.join("index").with_extension(ending)];
    candidates.into_iter().find(|file| file.is_file())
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
            &[".ts", ".tsx", ".js", ".cjs", ".mjs", ".json", ".d.ts"],
            &["node", "require", "import"],
            &["main"],
        ));
        let types = code.clone_with_options(options(
            &[".ts", ".tsx", ".d.ts", ".js", ".json"],
            &["types", "node", "require", "import"],
            &["types", "typings", "main"],
        ));
        Resolution { packages, code, types, configs: Mutex::default() }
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
            let inside = subpath.trim_start_matches(".medusa/server/").trim_start_matches("dist/");
            let inside = inside.trim_start_matches("src/");
            let source = is_workspace.then(|| find(&path, &format!("./src/{inside}"))).flatten();
            source
                .or_else(|| find(&path, &format!("./{subpath}")))
                .or_else(|| find(&path, specifier))
        } else {
            find(folder, specifier)
        }?;
        let declaration = || declaration_beside(&found).filter(|path| path.is_file());
        Some((flavour == Flavour::Types).then(declaration).flatten().unwrap_or(found))
    }

    /// Where the nearest tsconfig's `paths` and `baseUrl` point.
    fn aliases(&self, folder: &Path, specifier: &str) -> Vec<PathBuf> {
        let installed = folder.components().any(|part| part.as_os_str() == "node_modules");
        let config = if installed { None } else { self.config(folder) };
        config.map(|config| config.resolve_path_alias_or_base_url(specifier)).unwrap_or_default()
    }

    fn config(&self, folder: &Path) -> Option<Arc<TsConfig>> {
        if let Some(known) = self.configs.lock().ok()?.get(folder) {
            return known.clone();
        }
        let file = folder.join("tsconfig.json");
        let config = match file.is_file() {
            true => self.code.resolve_tsconfig(&file).ok(),
            false => self.config(folder.parent()?),
        };
        self.configs.lock().ok()?.insert(folder.to_owned(), config.clone());
        config
    }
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
