//! The types that the project's `.d.ts` files declare for all of its files.

use std::path::Path;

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
            let all = self.listing(self.working_folder);
            let files = declaration_files(&all, Path::new(self.working_folder));
            // One that does not parse ends no run, as the missing name may not be in it.
            let readable = files.filter(|path| self.source(path).body.is_ok());
            let blocks = readable.filter_map(|path| self.augmentation(self.module(path), GLOBAL));
            self.alloc_slice(&blocks.collect::<Vec<_>>())
        })
    }
}

/// Leaves out what was built, and the folders that are TypeScript projects of their own.
fn declaration_files<'f>(all: &'f [String], root: &'f Path) -> impl Iterator<Item = &'f String> {
    let is_apart = |folder: &Path| {
        let config = folder.join("tsconfig.json").to_string_lossy().into_owned();
        folder.ends_with("build") || all.binary_search(&config).is_ok()
    };
    all.iter().filter(move |path| {
        let mut folders = Path::new(path).ancestors().skip(1).take_while(|it| *it != root);
        path.ends_with(".d.ts") && !folders.any(is_apart)
    })
}
