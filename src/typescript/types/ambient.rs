//! The types that the project's `.d.ts` files declare for all of its files.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::typescript::eval::{Evaluator, Module};
use crate::typescript::library::Space;
use crate::typescript::syntax::GLOBAL;
use crate::typescript::value::Value;

impl<'a> Evaluator<'a> {
    /// Several where interfaces merge.
    pub(super) fn ambient(&self, name: &'a str, space: Space) -> impl Iterator<Item = Value<'a>> {
        let blocks = self.global_blocks().iter();
        let found = blocks.filter_map(move |block| self.find_export(block, name, space));
        found.map(|found| self.found_value(found))
    }

    /// The project is searched only once a name is missing.
    fn global_blocks(&self) -> &'a [&'a Module<'a>] {
        self.global_blocks.get_or_init(|| {
            let files = declaration_files(Path::new(self.working_folder));
            // One that does not parse ends no run, as the missing name may not be in it.
            let readable = files.filter(|path| self.sources.load(path).body.is_ok());
            let blocks = readable.filter_map(|path| self.augmentation(self.module(&path), GLOBAL));
            self.alloc_slice(&blocks.collect::<Vec<_>>())
        })
    }
}

/// Leaves out packages, what was built, and the folders that are TypeScript projects of their own.
fn declaration_files(root: &Path) -> impl Iterator<Item = String> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_apart = name.starts_with('.')
            || matches!(&*name, "node_modules" | "dist" | "build")
            || (entry.file_type().is_dir() && entry.path().join("tsconfig.json").exists());
        entry.depth() == 0 || !is_apart
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own);
    let paths = entries.flatten().filter_map(|entry| entry.path().to_str().map(String::from));
    paths.filter(|path| path.ends_with(".d.ts"))
}
