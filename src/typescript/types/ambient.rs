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
            let files = self.declaration_files().into_iter();
            // One that does not parse ends no run, as the missing name may not be in it.
            let readable = files.filter(|path| self.source(path).body.is_ok());
            let blocks = readable.filter_map(|path| self.augmentation(self.module(&path), GLOBAL));
            self.alloc_slice(&blocks.collect::<Vec<_>>())
        })
    }

    /// A member that the project adds to a package's interface, in a `.d.ts` or in a file that the start has run.
    pub fn added_member(
        &self,
        specifier: &str,
        interface: &'a str,
        name: &str,
    ) -> Option<Value<'a>> {
        let declared =
            self.declaration_files().into_iter().filter(|it| self.source(it).body.is_ok());
        let mut modules =
            self.started_files().into_iter().chain(declared.map(|it| self.module(&it)));
        modules.find_map(|it| {
            self.field(self.exported_type(self.augmentation(it, specifier)?, interface)?, name)
        })
    }

    /// Leaves out what was built, and the folders that are TypeScript projects of their own.
    fn declaration_files(&self) -> Vec<String> {
        let (root, configs) =
            (self.working_folder, self.listing(self.working_folder, "tsconfig.json"));
        let is_apart = |folder: &Path| {
            folder.ends_with("build")
                || configs.iter().any(|it| *it == folder.join("tsconfig.json"))
        };
        let mut files = self.listing(root, ".d.ts");
        files.retain(|it| !Path::new(it).ancestors().take_while(|it| *it != root).any(is_apart));
        files
    }
}
