//! Finds the schemas that a file's Prisma client may be generated from.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use oxc_resolver::PathUtil;
use rustc_hash::FxHashMap;

use super::schema::Schema;
use super::settings;
use super::syntax::{self, Block};
use crate::typescript::{Evaluator, Loc, Source};

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub schema: &'a Schema<'a>,
    /// The file with its `datasource`.
    pub path: &'a str,
    /// The folder that its client is written to, if that is outside `node_modules`.
    pub output: Option<&'a Path>,
    /// Prisma's settings name it.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Schemas<'a> {
    by_package: RefCell<FxHashMap<&'a OsStr, &'a [Found<'a>]>>,
    users: RefCell<FxHashMap<&'a OsStr, bool>>,
    faults: RefCell<Vec<Fault<'a>>>,
}

/// Why models are not known, and where.
pub type Fault<'a> = (Loc<'a>, &'static str);

impl<'a> Schemas<'a> {
    /// Whether a `package.json` above names Prisma. Other projects are spared the search.
    pub fn are_expected(&self, ev: &Evaluator<'a>, folder: &'a Path) -> bool {
        if let Some(known) = self.users.borrow().get(folder.as_os_str()) {
            return *known;
        }
        let is_user = match ev.sources.scope(folder) {
            scope if scope != folder => self.are_expected(ev, scope),
            _ => {
                let manifest = std::fs::read_to_string(folder.join("package.json"));
                manifest.is_ok_and(|it| it.contains("prisma"))
                    || above(folder).is_some_and(|it| self.are_expected(ev, it))
            }
        };
        *self.users.borrow_mut().entry(folder.as_os_str()).or_insert(is_user)
    }

    /// Those of the nearest package that has any.
    pub fn near(&self, ev: &Evaluator<'a>, folder: &'a Path) -> &'a [Found<'a>] {
        let folder = ev.sources.scope(folder);
        if let Some(known) = self.by_package.borrow().get(folder.as_os_str()) {
            return known;
        }
        let own =
            folder.join("package.json").is_file().then(|| ev.shared(|| self.within(ev, folder)));
        let found = own.flatten();
        let found = found.or_else(|| Some(self.near(ev, above(folder)?))).unwrap_or_default();
        self.by_package.borrow_mut().insert(folder.as_os_str(), found);
        found
    }

    pub fn faults(&self) -> Vec<Fault<'a>> {
        self.faults.borrow().clone()
    }

    /// None where the package neither has nor names any.
    fn within(&self, ev: &Evaluator<'a>, package: &'a Path) -> Option<&'a [Found<'a>]> {
        let listed = |folder: &Path| ev.listing(ev.alloc_str(&folder.to_string_lossy()), ".prisma");
        let read = |path: &String| File::read(ev, path);
        let is_schema = |path: &&String| {
            Path::new(path).strip_prefix(package).unwrap_or(package).iter().all(|it| it != "build")
        };
        let mut paths = listed(package).iter().filter(is_schema).cloned().collect_vec();
        let mut all = Vec::new();
        if let Some((at, named)) = settings::named_schema(ev, package) {
            let parts = match named.to_str() {
                Some(file) if file.ends_with(".prisma") => {
                    Vec::from_iter(ev.exists(file).then(|| file.into()))
                }
                _ => listed(&named),
            };
            if parts.is_empty() {
                self.faults
                    .borrow_mut()
                    .push((at, "the Prisma schema that this file names is not there"));
                return Some(&[]);
            }
            paths.retain(|it| !parts.contains(it));
            let files = parts.iter().map(read).collect_vec();
            let parts = files.iter().sorted_by_key(|it| !it.has_datasource()).collect_vec();
            all.push(Found { is_named: true, ..self.schema(ev, &parts) });
        }
        let mut files = paths.iter().map(read).collect_vec();
        // A generated client holds a copy of its schema.
        let outputs = files.iter().filter_map(|it| Some((it.source.path, it.output()?)));
        let named = all.iter().filter_map(|it| Some((it.path, it.output?.to_owned())));
        let outputs = outputs.chain(named).collect_vec();
        files.retain(|file| {
            let is_copy = |(origin, output): &(&str, PathBuf)| {
                file.source.folder() == output && *origin != file.source.path
            };
            !outputs.iter().any(is_copy)
        });
        all.extend(grouped(&files).iter().map(|parts| self.schema(ev, parts)));
        (!all.is_empty()).then(|| ev.alloc_slice(&all))
    }

    /// The first part is the main one.
    fn schema(&self, ev: &Evaluator<'a>, parts: &[&File<'a>]) -> Found<'a> {
        let blocks = parts.iter().flat_map(|file| file.blocks().map(|it| (file.source, it)));
        self.faults.borrow_mut().extend(parts.iter().filter_map(|file| {
            let at = Loc { source: file.source, pos: *file.blocks.as_ref().err()? as u32 };
            Some((at, "this block does not parse, so the models of its file are not known"))
        }));
        let output = parts.iter().find_map(|it| it.output());
        Found {
            schema: ev.alloc(Schema::new(ev, &blocks.collect_vec())),
            path: parts[0].source.path,
            output: output.map(|it| Path::new(ev.alloc_str(&it.to_string_lossy()))),
            is_named: false,
        }
    }

    /// Those that have been found so far.
    pub fn all(&self) -> Vec<Found<'a>> {
        let packages = self.by_package.borrow();
        let all = packages.values().copied().flatten().copied();
        all.sorted_by_key(|it| it.path).dedup_by(|a, b| a.path == b.path).collect()
    }
}

/// The search ends with the repository.
fn above(folder: &Path) -> Option<&Path> {
    folder.parent().filter(|_| !folder.join(".git").exists())
}

/// The schema behind `@prisma/client`, where only one can be meant.
pub fn default_of<'a>(all: &[Found<'a>]) -> Option<&'a Schema<'a>> {
    let is_usual = |it: &&Found| {
        let path = Path::new(it.path);
        path.ends_with("prisma/schema.prisma") || path.ends_with("prisma/schema/schema.prisma")
    };
    let plain = || all.iter().filter(|it| it.output.is_none());
    let only = all
        .iter()
        .find(|it| it.is_named)
        .or(all.iter().exactly_one().ok())
        .or_else(|| plain().exactly_one().ok());
    only.or_else(|| plain().filter(is_usual).exactly_one().ok()).map(|it| it.schema)
}

struct File<'a> {
    source: &'a Source<'a>,
    blocks: Result<Vec<Block<'a>>, usize>,
}

impl<'a> File<'a> {
    /// One that cannot be read ends the run, as any other source does.
    fn read(ev: &Evaluator<'a>, path: &str) -> Self {
        let source = ev.module(path).source;
        File { source, blocks: syntax::parse(source.text()) }
    }

    fn blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().flatten()
    }

    fn has_datasource(&self) -> bool {
        self.blocks().any(|it| it.keyword == "datasource")
    }

    fn holds(&self, other: &File) -> bool {
        other.source.folder().starts_with(self.source.folder())
    }

    fn output(&self) -> Option<PathBuf> {
        let is_client = |it: &&Block| {
            matches!(it.setting("provider"), Some("prisma-client" | "prisma-client-js"))
        };
        let output = self.blocks().filter(is_client).find_map(|it| it.setting("output"))?;
        (!output.contains("node_modules")).then(|| self.source.folder().normalize_with(output))
    }
}

/// Each file with a `datasource`, and after it those that lie nearest below it. A file that does not
/// parse may have one.
fn grouped<'f, 'a>(files: &'f [File<'a>]) -> Vec<Vec<&'f File<'a>>> {
    let is_part = |file: &File| files.iter().any(|it| it.has_datasource() && it.holds(file));
    let (mains, others): (Vec<_>, Vec<_>) =
        files.iter().partition(|it| it.has_datasource() || it.blocks.is_err() && !is_part(it));
    let group = |main: &&'f File<'a>| {
        let is_nearest = |file: &&&File| {
            main.holds(file) && mains.iter().all(|it| !it.holds(file) || it.holds(main))
        };
        [main].into_iter().chain(others.iter().filter(is_nearest)).copied().collect()
    };
    mains.iter().map(group).collect()
}
