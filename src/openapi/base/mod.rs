//! Medusa's published documents, or files that stand in for them, as one OpenAPI 3.1 document.

mod combine;
mod prepare;
mod published;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

pub use published::{NotPublished, Published, VERSIONS_URL};

use super::components::Reserved;
use super::dialect::Dialect;
use super::{Stamp, file, naming};
use crate::document::references;
use crate::project::Cache;

pub struct Base {
    pub(super) document: Json,
    pub(super) reserved: Reserved,
}

impl Base {
    pub fn from_files(files: &[PathBuf], cache: &Cache) -> Result<Base> {
        let documents = files.par_iter().map(|file| read(file, cache)).collect::<Vec<_>>();
        Ok(combine::all(documents.into_iter().collect::<Result<_>>()?))
    }
}

/// Parsing and checking take far longer than a run, so the result is kept by the file's content.
fn read(file: &Path, cache: &Cache) -> Result<Json> {
    let text = file::read_limited(file)?;
    let key =
        format!("bases/{}/{}.json", env!("CARGO_PKG_VERSION"), naming::sha256(text.as_bytes()));
    if let Some(document) = cache.load(&key) {
        return Ok(document);
    }
    let document = parse(&text).with_context(|| format!("{} is no usable base", file.display()))?;
    cache.store(&key, &document);
    Ok(document)
}

/// Reads a document, and refuses one that would make ours invalid.
fn parse(text: &str) -> Result<Json> {
    let document = file::parse(text)?;
    ensure!(document.get(Stamp::KEY).is_none(), "it is an output of oas-extract");
    if Dialect::of(&document) == Dialect::V30 {
        openapiv3::OpenAPI::deserialize(&document)?;
    } else {
        let mut older = document.clone();
        Dialect::V30.convert(&mut older);
        openapiv3::OpenAPI::deserialize(&older)?;
    }
    if let Some(reference) = references::dangling(&document) {
        bail!("it refers to `{reference}`, which it does not hold");
    }
    // Paths are moved and dropped as documents are merged and narrowed.
    let is_fragile = |it: &str| it.starts_with('#') && references::key(it).is_none();
    if let Some(reference) = references::find(&document, is_fragile) {
        bail!("it refers to `{reference}`, which is no component");
    }
    Ok(document)
}
