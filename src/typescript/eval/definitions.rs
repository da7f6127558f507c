//! Runs the files that define a library's models, though they register no route.
//!
//! A statement such as `Team.hasMany(Player)` has no name by which a route could ask for it.

use super::{Evaluator, Found, Module, Site};
use crate::typescript::files::{Source, is_test};
use crate::typescript::syntax::Expr;
use crate::typescript::value::{Value, address};

impl<'a> Evaluator<'a> {
    /// For a backend that has no start to follow, and that loads whatever a route needs.
    pub fn run_all_definitions(&self) {
        if self.libraries.iter().all(|it| it.defining_words().is_empty()) {
            return;
        }
        for path in self.listing(self.working_folder, "s") {
            if !is_test(&path, self.working_folder) {
                self.as_start(&[], || self.run_definitions(self.source(&path)));
            }
        }
        self.forget_importers();
    }

    /// Runs those among a file and all that it imports, in the order in which Node would.
    pub fn run_definitions(&self, file: &'a Source<'a>) {
        let words = || self.libraries.iter().flat_map(|it| it.defining_words());
        let (Ok(body), Some(_)) = (&file.body, words().next()) else { return };
        if !self.program.searched.borrow_mut().insert(address(file)) {
            return;
        }
        for specifier in body.loads.iter().chain(body.requires) {
            if let Some(other) = self.own_code(file, specifier) {
                self.deeper(|| self.run_definitions(other));
            }
        }
        // Any file that is imported may be run. The words only spare us most of them.
        if words().any(|it| file.text().contains(it)) {
            self.run_aside(self.module(file.path));
        }
    }

    /// What it leaves unfinished costs no route.
    fn run_aside(&self, module: &'a Module<'a>) {
        let earlier = self.unfinished_statements();
        self.run_file(module);
        // The start would leave these until a route needs them.
        for (index, (_, binding)) in module.body.bindings.0.iter().enumerate() {
            if let Some(Expr::Object(_) | Expr::Array(_)) = binding.init {
                let value = self.force(self.found_value(Found::Site(Site { module, index })));
                if let Value::Object(object) = value {
                    object.props.iter().for_each(|it| _ = self.resolve(it.value));
                }
            }
        }
        self.program.unfinished.replace(earlier);
    }
}
