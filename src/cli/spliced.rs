//! Builds the document after an edit, reusing the text of core's operations from an earlier run.
//!
//! Overlays and route selections need the whole document, so runs with those do not use this.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::build::discard;
use super::config::Settings;
use super::printed::{self, Printed};
use super::summary::Tally;
use crate::api::Api;
use crate::digest::Digest;
use crate::document::Document;
use crate::openapi::prose::Prose;
use crate::openapi::{self, About, CoreText, Split, Stamp};
use crate::search::Record;

#[derive(Serialize, Deserialize)]
struct Core {
    text: CoreText,
    /// In the order of the document.
    records: Vec<String>,
    tally: Tally,
}

/// A stub states no origin.
fn is_own(operation: &Json) -> bool {
    operation.get("x-origin").is_some_and(|it| it != "core")
}

/// A finished document, in which core's operations may be stubs, and core as it is printed.
pub struct Spliced {
    document: Json,
    core: Core,
    has_stubs: bool,
}

pub fn splice(
    api: &mut Api,
    about: &About,
    prose: Option<&Prose>,
    settings: &Settings,
) -> Result<Spliced> {
    let split = Split::new(api);
    let key = printed::key(settings, "core-text");
    let version = Digest::of((split.digest, prose.map(|it| it.digest)));
    let finished = |mut document| {
        prose.inspect(|it| it.lend_to(&mut document));
        openapi::redact(&mut document);
        document
    };
    if let Some(core) = settings.cache.load_derived::<Core>(&key, version)
        && let Some(document) = split.beside(&core.text, about)
    {
        return Ok(Spliced { document: finished(document), core, has_stubs: true });
    }
    let (document, take_text) = split.whole(about);
    let document = finished(document);
    let core = Core {
        text: take_text(&document)?,
        records: records(&document, |it| !is_own(it))?,
        tally: Tally::default().with(&document, |it| !is_own(it)),
    };
    settings.cache.store_derived(&key, version, &core);
    Ok(Spliced { document, core, has_stubs: false })
}

impl Spliced {
    pub fn into_document(mut self) -> Result<Json> {
        if self.has_stubs {
            self.core.text.fill(&mut self.document)?;
        }
        Ok(self.document)
    }

    pub fn print(self, stamp: &Stamp) -> Result<Printed> {
        let Spliced { mut document, core, .. } = self;
        let own = records(&document, is_own)?;
        let (mut own_records, mut core_records) = (own.iter(), core.records.iter());
        let in_order = Document(&document).operations().filter_map(|it| match is_own(it.node) {
            true => own_records.next(),
            false => core_records.next(),
        });
        let records = match in_order.map(String::as_str).collect_vec().join(",\n  ") {
            none if none.is_empty() => "[]\n".to_owned(),
            all => ["[\n  ", &all, "\n]\n"].concat(),
        };
        let counts = core.tally.clone().with(&document, is_own).describe(stamp);
        let text = core.text.print_within(&mut document)?;
        discard((document, core));
        Ok(Printed { document: text.try_into()?, records, counts })
    }
}

/// Each as it is printed within the list.
fn records(document: &Json, is_wanted: fn(&Json) -> bool) -> serde_json::Result<Vec<String>> {
    let wanted = Document(document).operations().filter(|it| is_wanted(it.node)).collect_vec();
    let print = |it| Ok(serde_json::to_string_pretty(&Record::of(it))?.replace('\n', "\n  "));
    wanted.into_par_iter().map(print).collect()
}
