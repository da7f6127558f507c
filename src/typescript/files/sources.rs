//! The files of one run.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bumpalo_herd::Herd;
use rustc_hash::FxHashMap;

use super::resolve::{
    Flavour, Packages, Reading, Resolution, in_tsc_output, is_relative, package_of, split_package,
};
use super::surface::Surface;
use crate::diagnostic::{Place, SourceError};
use crate::typescript::syntax::{self, Body, ParseError, Pos};

const MAX_FILE_MEGABYTES: u64 = 16;

pub struct Source<'a> {
    pub path: &'a str,
    /// The installed package that holds it.
    pub package: Option<&'a str>,
    pub(in crate::typescript) body: Result<Body<'a>, ParseError<'a>>,
    pub(super) text: &'a str,
    line_starts: &'a [Pos],
}

/// A position in a parsed file.
#[derive(Clone, Copy)]
pub struct Loc<'a> {
    pub source: &'a Source<'a>,
    pub pos: Pos,
}

impl Loc<'_> {
    pub fn place(self) -> Place {
        let Source { path, text, line_starts, .. } = self.source;
        let line = line_starts.partition_point(|&start| start <= self.pos);
        let start = line.checked_sub(1).map_or(0, |index| line_starts[index]);
        let before = text.get(start as usize..self.pos as usize).unwrap_or_default();
        Place {
            file: path.into(),
            line: line as u32 + 1,
            column: before.chars().count() as u32 + 1,
        }
    }
}

impl<'a> Source<'a> {
    pub fn folder(&self) -> &'a Path {
        Path::new(self.path).parent().unwrap_or(Path::new(""))
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), text.as_bytes()).is_some()
    }

    /// Where a text first stands.
    pub fn find(&'a self, text: &str) -> Option<Loc<'a>> {
        self.text.find(text).map(|at| Loc { source: self, pos: at as Pos })
    }

    /// Why the file could not be read or parsed.
    pub fn error(&'a self) -> Option<SourceError> {
        let ParseError { message, pos } = self.body.err()?;
        Some(SourceError { place: Loc { source: self, pos }.place(), message: message.to_owned() })
    }
}

/// An import of a package that led to no file.
pub struct FailedImport<'a> {
    /// Where it was looked for from.
    pub folder: &'a Path,
    pub specifier: &'a str,
    pub package: &'a str,
}

type Resolved<'a> = FxHashMap<(&'a str, &'a str, Flavour), Option<&'a str>>;

pub struct Sources<'a> {
    herd: &'a Herd,
    pub(in crate::typescript) packages: &'a dyn Packages,
    resolution: Resolution<'a>,
    files: Mutex<FxHashMap<&'a str, &'a OnceLock<&'a Source<'a>>>>,
    resolved: Mutex<Resolved<'a>>,
    readings: Mutex<FxHashMap<&'a str, Reading>>,
    surfaces: Mutex<FxHashMap<&'a str, Arc<Surface<'a>>>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The text of a file, without a byte order mark. The error is where it stops being UTF-8, as the
/// text up to there.
fn decode(bytes: &[u8]) -> Result<&str, &str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    str::from_utf8(bytes).map_err(|_| bytes.utf8_chunks().next().map_or("", |it| it.valid()))
}

fn read(path: &str) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_MEGABYTES << 20 {
        return Err(io::Error::other(format!(
            "the limit is a plain file of {MAX_FILE_MEGABYTES} MB"
        )));
    }
    let mut bytes = vec![0; metadata.len() as usize];
    file.read_exact(&mut bytes).map(|()| bytes)
}

impl<'a> Sources<'a> {
    pub fn new(herd: &'a Herd, packages: &'a dyn Packages) -> Self {
        Sources {
            herd,
            packages,
            resolution: Resolution::new(packages),
            files: Mutex::default(),
            resolved: Mutex::default(),
            readings: Mutex::default(),
            surfaces: Mutex::default(),
        }
    }

    fn alloc(&self, text: &str) -> &'a str {
        self.herd.get().alloc_str(text)
    }

    fn entry(&self, path: &str) -> (&'a str, &'a OnceLock<&'a Source<'a>>) {
        let mut files = lock(&self.files);
        if let Some((path, entry)) = files.get_key_value(path) {
            return (path, entry);
        }
        let (path, entry) = (self.alloc(path), &*self.herd.get().alloc(OnceLock::new()));
        files.insert(path, entry);
        (path, entry)
    }

    pub fn load(&self, path: &str) -> &'a Source<'a> {
        let (path, entry) = self.entry(path);
        entry.get_or_init(|| match read(path).as_deref().map(decode) {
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

    pub(in crate::typescript) fn parse(&self, path: &'a str, text: &'a str) -> &'a Source<'a> {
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
        let arena = self.herd.get();
        arena.alloc(Source {
            path,
            package,
            body,
            text,
            line_starts: arena.alloc_slice_copy(&starts),
        })
    }

    /// The file that `specifier` names in the file `from`.
    pub(in crate::typescript) fn resolve(
        &self,
        from: &'a str,
        specifier: &'a str,
        flavour: Flavour,
    ) -> Option<&'a str> {
        let folder = Path::new(from).parent()?;
        // What a package's name means changes only from one package or `src` folder to the next.
        let scope = match is_relative(specifier) {
            true => folder.to_str()?,
            false => package_of(from).map_or(folder.to_str()?, |(_, root)| root),
        };
        if let Some(known) = lock(&self.resolved).get(&(scope, specifier, flavour)) {
            return *known;
        }
        let is_plain = is_relative(specifier) && self.is_tsc_output(from);
        let found = is_plain.then(|| in_tsc_output(folder, specifier, flavour)).flatten();
        let found = found.or_else(|| self.resolution.resolve(folder, specifier, flavour));
        let found = found.and_then(|path| Some(self.alloc(path.to_str()?)));
        lock(&self.resolved).insert((scope, specifier, flavour), found);
        found
    }

    pub(in crate::typescript) fn resolve_own(
        &self,
        from: &'a str,
        specifier: &'a str,
    ) -> Option<&'a str> {
        let is_own = self.resolution.is_own(Path::new(from).parent()?, specifier);
        is_own.then(|| self.resolve(from, specifier, Flavour::Code))?
    }

    /// The file that a specifier names from a folder, as Node would load it.
    pub fn find(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        self.resolution.resolve(folder, specifier, Flavour::Code)
    }

    /// The paths that a relative or aliased specifier stands for, whether or not they exist.
    pub fn meanings(&self, folder: &Path, specifier: &str) -> Vec<PathBuf> {
        match is_relative(specifier) {
            true => vec![folder.join(specifier)],
            false => self.resolution.aliases(folder, specifier),
        }
    }

    pub(in crate::typescript) fn reading(&self, path: &'a str) -> Reading {
        let Some((name, folder)) = package_of(path) else { return Reading::Code };
        let mut readings = lock(&self.readings);
        *readings.entry(folder).or_insert_with(|| self.packages.reading(&name, Path::new(folder)))
    }

    /// What a file exports. Where tsc wrote it, that shows without a parse.
    pub(in crate::typescript) fn surface(&self, path: &'a str) -> Arc<Surface<'a>> {
        let read = || match self.is_tsc_output(path) {
            true => Surface::scan(
                &String::from_utf8_lossy(&read(path).unwrap_or_default()),
                &self.herd.get(),
            ),
            false => self
                .load(path)
                .body
                .map_or(Surface { is_broken: true, ..Surface::default() }, Surface::of),
        };
        Arc::clone(lock(&self.surfaces).entry(path).or_insert_with(|| Arc::new(read())))
    }

    fn is_tsc_output(&self, path: &str) -> bool {
        package_of(path).is_some_and(|(name, _)| self.packages.is_tsc_output(&name))
    }

    /// Fails where the tsconfig of `root`, or one that an import needed, cannot be read.
    pub fn check(&self, root: &Path) -> Result<(), SourceError> {
        self.resolution.check(root)
    }

    pub fn failed_imports(&self) -> Vec<FailedImport<'a>> {
        let resolved = lock(&self.resolved);
        let failed =
            resolved.iter().filter(|((_, it, _), file)| file.is_none() && !is_relative(it));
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
        let own = |path: &&&str| package_of(path).is_none();
        lock(&self.files).keys().filter(own).map(PathBuf::from).collect()
    }
}
