//! Parses files on the idle cores, ahead of the evaluator's need.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::Sources;
use super::resolve::{Flavour, import_folder, is_relative};
use super::shared::Files;
use crate::typescript::syntax::{Export, Expr};

/// A file, and the number of imports to follow from it in a row.
type Wanted<'p> = (&'p str, usize);

struct Queue<'p> {
    /// The last is next. So a file's imports come right after it, from the other end than the
    /// evaluator starts at.
    waiting: Vec<Wanted<'p>>,
    seen: FxHashSet<&'p str>,
}

impl Files<'_> {
    /// Runs `work` while other threads parse these files and those that they import by path.
    pub fn while_loading<T>(&self, files: &[(String, usize)], work: impl FnOnce() -> T) -> T {
        let files = files.iter().rev().map(|(path, reach)| (path.as_str(), *reach));
        self.ahead_of(files.collect(), |it| self.load_with_imports(it), work)
    }

    /// The same for the entry of a server, whose start reads every file of the project that it loads.
    pub fn while_starting<T>(&self, entry: &str, work: impl FnOnce() -> T) -> T {
        let load = |(path, _)| {
            let source = self.load(path);
            let loads = source.body.iter().flat_map(|it| it.loads.iter().chain(it.requires));
            let own =
                loads.filter(|it| source.package.is_none() && self.is_own(source.folder(), it));
            let files = own
                .filter_map(|it| self.resolve(import_folder(source.path, it)?, it, Flavour::Code));
            files.filter(|it| !it.ends_with(".json")).map(|it| (it, 0)).collect()
        };
        self.ahead_of(vec![(entry, 0)], load, work)
    }

    /// `load` parses a file, and gives those that are wanted after it.
    fn ahead_of<'p, T>(
        &self,
        waiting: Vec<Wanted<'p>>,
        load: impl Fn(Wanted<'p>) -> Vec<Wanted<'p>> + Sync,
        work: impl FnOnce() -> T,
    ) -> T {
        let queue =
            Mutex::new(Queue { seen: waiting.iter().map(|(path, _)| *path).collect(), waiting });
        let is_done = AtomicBool::new(false);
        let next = || queue.lock().waiting.pop().filter(|_| !is_done.load(Ordering::Relaxed));
        rayon::in_place_scope(|scope| {
            // One core stays with `work`.
            for _ in 1..rayon::current_num_threads() {
                scope.spawn(|_| {
                    while let Some(file) = next() {
                        let imported = load(file);
                        let Queue { waiting, seen } = &mut *queue.lock();
                        waiting.extend(imported.into_iter().filter(|(path, _)| seen.insert(path)));
                    }
                });
            }
            let result = work();
            is_done.store(true, Ordering::Relaxed);
            result
        })
    }

    fn load_with_imports(&self, (path, reach): Wanted) -> Vec<Wanted<'_>> {
        let source = self.load(path);
        let (Ok(body), Some(reach)) = (source.body, reach.checked_sub(1)) else {
            return Vec::new();
        };
        let imports = body.imports.0.iter().map(|(_, import)| import.specifier);
        let required = body.bindings.0.iter().filter_map(|(_, binding)| match binding.init? {
            Expr::Module(specifier, ..) => Some(specifier),
            _ => None,
        });
        let passed_on = body.exports.0.iter().filter_map(|(_, export)| match export {
            Export::From(import) => Some(import.specifier),
            Export::Local(_) => None,
        });
        let specifiers = imports
            .chain(required)
            .chain(passed_on)
            .chain(body.stars.iter().copied())
            .filter(|it| is_relative(it));
        specifiers
            .filter_map(|it| {
                Some((self.resolve(import_folder(source.path, it)?, it, Flavour::Code)?, reach))
            })
            .collect()
    }
}
