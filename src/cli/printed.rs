//! Caches the text of the document and of the search records.
//!
//! The key is a digest of the model and of every other input of the text. So the project is always
//! read, and the cache saves only the work of turning the model into text.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::build::Built;
use super::config::Settings;
use super::summary::Tally;
use crate::digest::Digest;
use crate::openapi::dialect::Dialect;
use crate::openapi::{Format, pretty_json};
use crate::project::Cache;
use crate::search;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Form {
    pub format: Format,
    pub dialect: Dialect,
}

#[derive(Serialize, Deserialize)]
pub struct Printed {
    pub document: String,
    pub records: String,
    /// What the summary says of the document.
    pub counts: String,
}

impl Printed {
    /// It leaves the document in the form's dialect.
    pub fn of(built: &mut Built, Form { format, dialect }: Form) -> Result<Printed> {
        let records = |built: &Built| pretty_json(&search::records(&built.document));
        let text = |Built { document, stamp, .. }: &Built| {
            (format.print(document), Tally::default().with(document, |_| true).describe(stamp))
        };
        let ((document, counts), records) = if dialect == Dialect::V31 {
            rayon::join(|| text(built), || records(built))
        } else {
            let records = records(built);
            dialect.convert(&mut built.document);
            (text(built), records)
        };
        Ok(Printed { document: document?.try_into()?, records: records?.try_into()?, counts })
    }
}

/// A project has one, which holds the text of its last run.
pub struct Shelf<'s> {
    settings: &'s Settings,
    sources: Digest,
    overlays: Digest,
}

impl<'s> Shelf<'s> {
    /// `sources` is of all but the overlays.
    pub fn new(settings: &'s Settings, sources: Digest) -> Shelf<'s> {
        Shelf { settings, sources, overlays: overlays(settings) }
    }

    pub fn load(&self) -> Option<Printed> {
        self.settings.cache.load_derived(&self.key(), self.version())
    }

    pub fn store(&self, printed: &Printed) {
        // One may have been edited before it was applied.
        if overlays(self.settings) == self.overlays {
            self.settings.cache.store_derived(&self.key(), self.version(), printed);
        }
    }

    fn key(&self) -> String {
        key(self.settings, "printed")
    }

    fn version(&self) -> Digest {
        Digest::of((self.sources, self.overlays))
    }
}

/// Beside core's operations, with which it is dropped.
pub fn key(Settings { root, config, .. }: &Settings, name: &str) -> String {
    Cache::key_of_derived(Digest::of((root, config.default_fields)), name)
}

fn overlays(settings: &Settings) -> Digest {
    let files = settings.config.overlays.iter();
    Digest::of(Vec::from_iter(files.map(|it| crate::openapi::read_limited(it).ok())))
}
