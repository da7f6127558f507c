//! Finds the schemas that a file's Prisma client may be generated from.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use oxc_resolver::PathUtil;
use rustc_hash::FxHashMap;

use super::schema::Schema;
use super::syntax::{self, Block};
use crate::typescript::{Evaluator, Loc, Source};

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub schema: &'a Schema<'a>,
    /// The file with its `datasource`.
    pub path: &'a str,
    /// The folder that its client is written to, if that is outside `node_modules`.
    pub output: Option<&'a Path>,
    /// Where one of its files stops parsing.
    pub fault: Option<Loc<'a>>,
}

#[derive(Default)]
pub struct Schemas<'a> {
    by_package: RefCell<FxHashMap<&'a Path, &'a [Found<'a>]>>,
    users: RefCell<FxHashMap<&'a Path, bool>>,
}

impl<'a> Schemas<'a> {
    /// Whether a `package.json` above names Prisma. Other projects are spared the search.
    pub fn are_expected(&self, folder: &'a Path) -> bool {
        if let Some(known) = self.users.borrow().get(folder) {
            return *known;
        }
        let manifest = std::fs::read_to_string(folder.join("package.json"));
        let is_user = manifest.is_ok_and(|it| it.contains("prisma"))
            || above(folder).is_some_and(|it| self.are_expected(it));
        *self.users.borrow_mut().entry(folder).or_insert(is_user)
    }

    /// Those of the nearest package that has any.
    pub fn near(&self, ev: &Evaluator<'a>, folder: &'a Path) -> &'a [Found<'a>] {
        if let Some(known) = self.by_package.borrow().get(folder) {
            return known;
        }
        let own = folder.join("package.json").is_file().then(|| ev.shared(|| within(ev, folder)));
        let found = own.filter(|it| !it.is_empty());
        let found = found.or_else(|| Some(self.near(ev, above(folder)?))).unwrap_or_default();
        self.by_package.borrow_mut().insert(folder, found);
        found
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
    let only = all.iter().exactly_one().ok().or_else(|| plain().exactly_one().ok());
    only.or_else(|| plain().filter(is_usual).exactly_one().ok()).map(|it| it.schema)
}

struct File<'a> {
    source: &'a Source<'a>,
    blocks: Result<Vec<Block<'a>>, usize>,
}

impl<'a> File<'a> {
    fn blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().flatten()
    }

    fn is_main(&self) -> bool {
        match &self.blocks {
            Ok(blocks) => blocks.iter().any(|it| it.keyword == "datasource"),
            Err(_) => self.source.mentions("datasource"),
        }
    }

    fn output(&self) -> Option<PathBuf> {
        let is_client = |it: &&Block| {
            matches!(it.setting("provider"), Some("prisma-client" | "prisma-client-js"))
        };
        let output = self.blocks().filter(is_client).find_map(|it| it.setting("output"))?;
        (!output.contains("node_modules")).then(|| self.source.folder().normalize_with(output))
    }
}

fn within<'a>(ev: &Evaluator<'a>, package: &'a Path) -> &'a [Found<'a>] {
    let is_schema = |path: &&String| {
        Path::new(path).strip_prefix(package).unwrap_or(package).iter().all(|it| it != "build")
    };
    let read = |path: &String| {
        let source = ev.source(path);
        File { source, blocks: syntax::parse(source.text()) }
    };
    let all = ev.listing(package.to_str().unwrap_or_default(), ".prisma");
    let mut files = all.iter().filter(is_schema).map(read).collect_vec();
    // A generated client holds a copy of its schema.
    let outputs = files.iter().filter_map(|it| Some((it.source.path, it.output()?))).collect_vec();
    files.retain(|file| {
        let is_copy = |(origin, output): &(&str, PathBuf)| {
            file.source.folder() == output && *origin != file.source.path
        };
        !outputs.iter().any(is_copy)
    });

    let (mains, others): (Vec<_>, Vec<_>) = files.iter().partition(|it| it.is_main());
    let holds = |main: &File, file: &File| file.source.folder().starts_with(main.source.folder());
    let schema = |main: &&File<'a>| {
        let is_nearest = |file: &&&File| {
            holds(main, file) && mains.iter().all(|it| !holds(it, file) || holds(it, main))
        };
        let parts = [main].into_iter().chain(others.iter().filter(is_nearest)).collect_vec();
        let blocks = parts.iter().flat_map(|file| file.blocks().map(|it| (file.source, it)));
        let fault = parts.iter().find_map(|file| {
            Some(Loc { source: file.source, pos: *file.blocks.as_ref().err()? as u32 })
        });
        let output = parts.iter().find_map(|it| it.output());
        Found {
            schema: ev.alloc(Schema::new(ev, &blocks.collect_vec())),
            fault,
            path: main.source.path,
            output: output.map(|it| Path::new(ev.alloc_str(&it.to_string_lossy()))),
        }
    };
    ev.alloc_slice(&mains.iter().map(schema).collect_vec())
}
