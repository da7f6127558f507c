//! What a document records of how it was made.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The root's `x-extraction`. It marks a file as ours, and tells how to make it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub format: u32,
    pub medusa: semver::Version,
    pub base: BaseKind,
    /// One of Medusa's packages could not be fetched, so what it would have told is missing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

impl Stamp {
    pub const KEY: &str = "x-extraction";
    pub const FORMAT: u32 = 2;
    /// Format 1 had its stamp under a prefix that OpenAPI reserves.
    pub(super) const FORMAT_1_KEY: &str = "x-oas-extract";

    /// Whether a text has a stamp as a key, in JSON or YAML, however it has been formatted since.
    pub fn is_in(text: &str) -> bool {
        let has =
            |key| text.contains(&format!("\"{key}\":")) || text.contains(&format!("\n{key}:"));
        has(Stamp::KEY) || has(Stamp::FORMAT_1_KEY)
    }

    pub fn of(document: &Json) -> Result<Stamp> {
        let stamp = document.get(Stamp::KEY).context("it was not written by oas-extract")?;
        let format = &stamp["format"];
        ensure!(
            *format == Stamp::FORMAT,
            "it has format {format}, which this oas-extract cannot read"
        );
        Ok(Stamp::deserialize(stamp)?)
    }
}

/// Where core's operations came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BaseKind {
    /// The published documents, corrected by the package.
    Corrected,
    Published,
    Package,
    File,
    None,
}
