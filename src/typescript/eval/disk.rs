//! What the evaluator asks of the disk. It notes each question, so that a result can be kept.

use std::path::Path;
use std::sync::Arc;

use super::Evaluator;
use crate::typescript::files::{
    Changes, Flavour, Probe, Source, Surface, import_folder, is_relative,
};

impl<'a> Evaluator<'a> {
    fn probe(&self, probe: Probe<&'a str>) {
        self.probes.borrow_mut().insert(probe);
    }

    /// What the evaluation so far rests on.
    pub fn probes(&self) -> Vec<Probe> {
        self.probes.borrow().iter().map(Probe::owned).collect()
    }

    pub fn source(&self, path: &str) -> &'a Source<'a> {
        let source = self.sources.load(path);
        self.probe(Probe::File(source.path));
        source
    }

    pub fn has_read(&self, path: &str) -> bool {
        self.modules.borrow().contains_key(path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.has_read(path) || {
            self.probe(Probe::Exists(self.alloc_str(path)));
            Path::new(path).exists()
        }
    }

    pub(super) fn surface(&self, path: &'a str) -> Arc<Surface<'a>> {
        self.probe(Probe::File(path));
        self.sources.surface(path)
    }

    /// The file that `specifier` names in the file `from`.
    pub(super) fn imported_file(
        &self,
        from: &'a str,
        specifier: &'a str,
        flavour: Flavour,
    ) -> Option<&'a str> {
        let folder = import_folder(from, specifier)?;
        if !(is_relative(specifier) && self.sources.is_tsc_output(from)) {
            self.probe(Probe::Import(folder, specifier, flavour));
        }
        self.sources.resolve(folder, specifier, flavour)
    }

    /// The file that a specifier names from a folder, as Node would load it.
    pub fn find_file(&self, folder: &Path, specifier: &'a str) -> Option<&'a str> {
        let folder = self.alloc_str(folder.to_str()?);
        self.probe(Probe::Import(folder, specifier, Flavour::Code));
        self.sources.resolve(folder, specifier, Flavour::Code)
    }

    /// The source files below a folder that end so.
    pub fn listing(&self, folder: &'a str, ending: &'a str) -> Vec<String> {
        self.probe(Probe::Listing(folder, ending));
        self.sources.listing(folder, ending)
    }

    pub fn texts_with(&self, pattern: &'a str) -> Arc<[String]> {
        self.probe(Probe::Texts(self.working_folder, pattern));
        self.sources.texts_with(self.working_folder, pattern)
    }

    pub fn changed_names(&self) -> Arc<[Changes]> {
        self.probe(Probe::Changes(self.working_folder));
        self.sources.changed_names(self.working_folder)
    }
}
