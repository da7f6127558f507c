//! What a document records of how it was made.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::naming;
use crate::diagnostic::{Input, Lack};
use crate::project::Framework;

/// The root's `x-extraction`. It marks a file as ours, and tells how to make it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub format: u32,
    #[serde(default, skip_serializing_if = "Framework::is_medusa")]
    pub backend: Framework,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub medusa: Option<semver::Version>,
    pub base: BaseKind,
    /// The Medusa version that the prose is of, where an outage has left it behind `medusa`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prose: Option<semver::Version>,
    /// One of Medusa's packages could not be fetched, so what it would have told is missing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The listed plugins that were read.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    pub plugins: Names,
    /// The packages that were needed, and could not be had.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    pub missing: Names,
}

impl Stamp {
    pub const KEY: &str = "x-extraction";
    pub const FORMAT: u32 = 2;
    /// Format 1 had its stamp under a prefix that OpenAPI reserves.
    pub(super) const FORMAT_1_KEY: &str = "x-oas-extract";

    pub fn new(
        medusa: Option<semver::Version>,
        base: BaseKind,
        plugins: &[String],
        lacks: &[Lack],
    ) -> Stamp {
        let missing = lacks.iter().filter_map(|lack| match &lack.input {
            Input::MedusaPackage(name) | Input::Package(name) => Some(name.as_str()),
            Input::Plugin(_) => None,
        });
        Stamp {
            format: Stamp::FORMAT,
            backend: Framework::Medusa,
            medusa,
            base,
            prose: None,
            partial: lacks.iter().any(|lack| matches!(lack.input, Input::MedusaPackage(_))),
            plugins: Names::of(plugins.iter().map(String::as_str)),
            missing: Names::of(missing),
        }
    }

    /// The Medusa version whose published prose the document holds.
    pub fn prose_version(&self) -> Option<&semver::Version> {
        let has_prose = matches!(self.base, BaseKind::Annotated | BaseKind::Published);
        self.prose.as_ref().or(self.medusa.as_ref()).filter(|_| has_prose)
    }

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
    /// The package, with the prose of the published documents.
    Annotated,
    Published,
    Package,
    File,
    None,
}

/// Names as short hashes. A later run can ask for one, and a public document spells out no path
/// and no private package.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names(BTreeSet<String>);

impl Names {
    const ANY: &str = "*";

    pub(super) fn of<'a>(names: impl Iterator<Item = &'a str>) -> Names {
        Names(names.map(naming::short_hash).collect())
    }

    /// For where it is not known which they are.
    pub(super) fn any() -> Names {
        Names([Names::ANY.into()].into())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(Names::ANY) || self.0.contains(&naming::short_hash(name))
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
