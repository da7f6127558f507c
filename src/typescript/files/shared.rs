//! The files of one run, which all of its threads share.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bumpalo_herd::Herd;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::resolve::{
    Flavour, Packages, Reading, Resolution, in_tsc_output, is_installed, is_relative, package_of,
    split_package,
};
use super::source::Source;
use super::surface::Surface;
use super::text::{content, decode, open};
use super::{Changes, Probe, Sources, changes, listing};
use crate::diagnostic::SourceError;
use crate::digest::Digest;
use crate::typescript::syntax::{self, Body, ParseError, Pos};

/// An import that led to no file.
pub struct FailedImport<'a> {
    /// Where it was looked for from.
    pub folder: &'a Path,
    pub specifier: &'a str,
    pub package: &'a str,
}

/// By path. Threads that want the same one wait for the first, and for nothing else.
type Memo<'a, T> = Mutex<FxHashMap<&'a str, Arc<OnceLock<T>>>>;
type Resolved<'key, 'a> = FxHashMap<(&'key str, &'key str, Flavour), Option<&'a str>>;

pub struct Files<'a> {
    herd: &'a Herd,
    packages: &'a dyn Packages,
    resolution: Resolution<'a>,
    files: Memo<'a, &'a Source<'a>>,
    resolved: Mutex<Resolved<'a, 'a>>,
    surfaces: Memo<'a, Arc<Surface<'a>>>,
    stamps: Memo<'a, Digest>,
    listings: Memo<'a, Arc<[String]>>,
    changes: Memo<'a, Arc<[Changes]>>,
    texts: Memo<'a, Arc<[String]>>,
    prelude: OnceLock<&'a Source<'a>>,
}

impl<'a> Files<'a> {
    pub fn new(herd: &'a Herd, packages: &'a dyn Packages) -> Self {
        Files {
            herd,
            packages,
            resolution: Resolution::new(packages),
            files: Mutex::default(),
            resolved: Mutex::default(),
            surfaces: Mutex::default(),
            stamps: Mutex::default(),
            listings: Mutex::default(),
            changes: Mutex::default(),
            texts: Mutex::default(),
            prelude: OnceLock::new(),
        }
    }

    fn alloc(&self, text: &str) -> &'a str {
        self.herd.get().alloc_str(text)
    }

    fn once<T: Clone>(&self, memo: &Memo<'a, T>, path: &str, work: impl FnOnce(&'a str) -> T) -> T {
        let mut known = memo.lock();
        let path = known.get_key_value(path).map_or_else(|| self.alloc(path), |(path, _)| path);
        let entry = Arc::clone(known.entry(path).or_default());
        drop(known);
        entry.get_or_init(|| work(path)).clone()
    }

    fn file(&self, path: &str) -> &'a Source<'a> {
        self.once(&self.files, path, |path| match self.read(path).as_deref().map(decode) {
            Ok(Ok(text)) => self.parse(path, self.alloc(text)),
            Ok(Err(start)) => {
                let message = "this file is not valid UTF-8; save it in that encoding";
                self.source(
                    path,
                    self.alloc(start),
                    Err(ParseError { message, pos: start.len() as Pos }),
                )
            }
            Err(error) => {
                let message = self.alloc(&format!("cannot read this file: {error}"));
                self.source(path, "", Err(ParseError { message, pos: 0 }))
            }
        })
    }

    fn parse(&self, path: &'a str, text: &'a str) -> &'a Source<'a> {
        self.source(path, text, syntax::parse(self.herd, path, text))
    }

    fn source(
        &self,
        path: &'a str,
        text: &'a str,
        body: Result<Body<'a>, ParseError<'a>>,
    ) -> &'a Source<'a> {
        let starts: Vec<_> =
            memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as Pos + 1).collect();
        let package = package_of(path).map(|(name, _)| self.alloc(&name));
        let is_for_schemas = !path.ends_with(".ts") && self.reading(path) == Reading::Schemas;
        let arena = self.herd.get();
        arena.alloc(Source {
            path,
            package,
            is_for_schemas,
            body,
            text,
            line_starts: arena.alloc_slice_copy(&starts),
        })
    }

    /// As it was when it was first asked for, which is before the file is read.
    fn stamp(&self, path: &str) -> Digest {
        self.once(&self.stamps, path, |path| Digest::of_stamp(path.as_ref()))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some(text) = self.packages.built_in(path) {
            return Ok(text.into());
        }
        let (file, metadata) = open(path).inspect_err(|_| _ = self.stamp(path))?;
        self.once(&self.stamps, path, |_| Digest::of_metadata(Some(&metadata)));
        content(file, &metadata)
    }

    fn own_below(&self, folder: &str) -> Arc<[String]> {
        self.once(&self.listings, folder, |folder| listing::own_files(folder).into())
    }

    /// Fails where the tsconfig of `root`, or one that an import needed, cannot be read.
    pub fn check(&self, root: &Path) -> Result<(), SourceError> {
        self.resolution.check(root)
    }

    /// What a probe finds now. It is equal for as long as evaluation would see the same.
    pub fn answer(&self, probe: &Probe) -> Digest {
        match probe {
            // Reading thousands of them would cost what the cache is to save.
            Probe::File(path) if is_installed(path) => self.stamp(path),
            Probe::Exists(path) => Digest::of(Path::new(path).exists()),
            Probe::File(path) => Digest::of(self.file(path).text),
            Probe::Import(folder, specifier, flavour) => {
                let file = self.resolve(folder, specifier, *flavour);
                Digest::of(file.map(|it| (it, self.reading(it))))
            }
            Probe::Listing(folder, ending) => Digest::of(self.listing(folder, ending)),
            Probe::Texts(folder, pattern) => Digest::of(self.texts_with(folder, pattern)),
            Probe::Changes(folder) => Digest::of(self.changed_names(folder)),
        }
    }

    pub fn failed_imports(&self) -> Vec<FailedImport<'a>> {
        let resolved = self.resolved.lock();
        let failed = resolved.iter().filter(|(_, file)| file.is_none());
        failed
            .map(|(&(scope, specifier, _), _)| FailedImport {
                folder: Path::new(scope),
                specifier,
                package: split_package(specifier).0,
            })
            .collect()
    }

    /// Every file that was asked for outside installed packages.
    pub fn own_files(&self) -> Vec<PathBuf> {
        let own = |path: &&&str| !is_installed(path);
        self.files.lock().keys().filter(own).map(PathBuf::from).collect()
    }
}

impl Sources for Files<'_> {
    fn load(&self, path: &str) -> &Source<'_> {
        self.file(path)
    }

    fn text(&self, path: &str) -> Cow<'_, str> {
        let loaded = self.files.lock().get(path).and_then(|it| it.get().copied());
        if let Some(source) = loaded.filter(|it| it.body.is_ok()) {
            return source.text.into();
        }
        let bytes = open(path).and_then(|(file, metadata)| content(file, &metadata));
        decode(&bytes.unwrap_or_default()).unwrap_or_default().to_owned().into()
    }

    fn prelude(&self) -> &Source<'_> {
        let text = include_str!("../types/prelude.d.ts");
        self.prelude.get_or_init(|| self.parse("prelude.d.ts", text))
    }

    fn resolve(&self, folder: &str, specifier: &str, flavour: Flavour) -> Option<&str> {
        if let Some(known) = Resolved::get(&self.resolved.lock(), &(folder, specifier, flavour)) {
            return *known;
        }
        let is_plain = is_relative(specifier) && self.is_tsc_output(folder);
        let found = is_plain.then(|| in_tsc_output(folder.as_ref(), specifier, flavour)).flatten();
        let found = found.or_else(|| self.resolution.resolve(folder.as_ref(), specifier, flavour));
        let found = found.and_then(|path| Some(self.alloc(path.to_str()?)));
        self.resolved.lock().insert((self.alloc(folder), self.alloc(specifier), flavour), found);
        found
    }

    fn is_own(&self, folder: &Path, specifier: &str) -> bool {
        self.resolution.is_own(folder, specifier)
    }

    fn meanings(&self, folder: &Path, specifier: &str) -> Vec<PathBuf> {
        match is_relative(specifier) {
            true => vec![folder.join(specifier)],
            false => self.resolution.aliases(folder, specifier),
        }
    }

    fn compilation(&self, folder: &Path) -> super::Compilation {
        self.resolution.compilation(folder)
    }

    fn scope<'f>(&self, folder: &'f Path) -> &'f Path {
        self.packages.scope(folder)
    }

    fn reading(&self, path: &str) -> Reading {
        let Some((name, folder)) = package_of(path) else { return Reading::Code };
        self.resolution.reading(&name, Path::new(folder))
    }

    fn surface(&self, path: &str) -> Arc<Surface<'_>> {
        let read = |path| match self.is_tsc_output(path) {
            true => {
                let bytes = self.read(path).unwrap_or_default();
                // The strict check is many times faster.
                let text =
                    decode(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Cow::from);
                Surface::scan(&text, &self.herd.get())
            }
            false => self
                .file(path)
                .body
                .map_or(Surface { is_broken: true, ..Surface::default() }, Surface::of),
        };
        self.once(&self.surfaces, path, |path| Arc::new(read(path)))
    }

    fn is_tsc_output(&self, path: &str) -> bool {
        package_of(path).is_some_and(|(name, _)| self.packages.is_tsc_output(&name))
    }

    fn listing(&self, folder: &str, ending: &str) -> Vec<String> {
        self.own_below(folder).iter().filter(|it| it.ends_with(ending)).cloned().collect()
    }

    fn texts_with(&self, folder: &str, pattern: &str) -> Arc<[String]> {
        let find =
            |_| super::texts::matching(self, &self.own_below(folder), folder, pattern).into();
        self.once(&self.texts, &format!("{pattern} {folder}"), find)
    }

    fn changed_names(&self, folder: &str) -> Arc<[Changes]> {
        self.once(&self.changes, folder, |folder| {
            changes::in_files(self, &self.own_below(folder), folder).into()
        })
    }
}
