//! What `--base` means.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use serde_json::Value as Json;
use url::Url;

use super::config::{Settings, is_base_file};
use super::earlier::Earlier;
use crate::openapi::BaseKind;
use crate::openapi::base::{Base, NotPublished, Published, VERSIONS_URL};
use crate::openapi::prose::Prose;

pub enum Choice {
    /// From the package, with the prose of the published documents where that can be had.
    Auto,
    Published,
    Package,
    None,
    Files(Vec<PathBuf>),
}

pub struct Loaded {
    pub kind: BaseKind,
    pub base: Option<Base>,
    pub prose: Option<Prose>,
    /// What to tell the user where `auto` did not get the published documents.
    pub note: Option<String>,
    pub kept: Option<Kept>,
}

/// The earlier document, where its prose stands in for the published one.
pub struct Kept {
    pub document: Json,
    /// The Medusa version that its prose is of.
    pub version: Version,
}

impl Loaded {
    fn new(kind: BaseKind, base: Option<Base>) -> Loaded {
        Loaded { kind, base, prose: None, note: None, kept: None }
    }

    fn annotated(prose: Prose) -> Loaded {
        Loaded { prose: Some(prose), ..Loaded::new(BaseKind::Annotated, None) }
    }

    fn without_published(cause: &anyhow::Error, version: &Version, earlier: Earlier) -> Loaded {
        let note = |outcome: &str| {
            Some(format!("Medusa's published documents cannot be had: {cause:#}; {outcome}"))
        };
        let then = earlier.stamp().and_then(|stamp| stamp.prose_version().cloned());
        // A version that has no published documents would keep another's prose for good.
        let then = then.filter(|then| then == version || !cause.is::<NotPublished>());
        let kept = then
            .and_then(|version| Some(Kept { document: earlier.document()?.into_owned(), version }));
        match kept {
            Some(kept) => {
                let note =
                    note(&format!("the earlier document's prose, of {}, is kept", kept.version));
                let loaded = Loaded::annotated(Prose::of(&kept.document));
                Loaded { note, kept: Some(kept), ..loaded }
            }
            None => Loaded {
                note: note("core's routes go without Medusa's prose"),
                ..Loaded::new(BaseKind::Package, None)
            },
        }
    }
}

impl Choice {
    /// Under `auto`, a run that is compared with an earlier document takes that one's kind of base.
    pub fn new(words: &[String], earlier: Earlier) -> Result<Choice> {
        let word = match words {
            [] => "auto",
            [word] => word,
            _ => {
                let are_files = words.iter().all(|word| is_base_file(word));
                ensure!(are_files, "--base can be repeated only with files");
                ""
            }
        };
        Ok(match (word, earlier) {
            ("auto", Earlier::None | Earlier::Replaced(_)) => Choice::Auto,
            ("auto", Earlier::Checked(_, stamp) | Earlier::Compared(_, stamp)) => {
                match stamp.base {
                    BaseKind::Annotated => Choice::Auto,
                    BaseKind::Published => Choice::Published,
                    BaseKind::Package => Choice::Package,
                    BaseKind::None => Choice::None,
                    BaseKind::File => {
                        bail!(
                            "the earlier document was made from base files; name them with --base"
                        )
                    }
                }
            }
            ("published", _) => Choice::Published,
            ("package", _) => Choice::Package,
            ("none", _) => Choice::None,
            _ => Choice::Files(words.iter().map(PathBuf::from).collect()),
        })
    }

    pub fn without_medusa(words: &[String]) -> Result<Choice> {
        let is_idle = words.iter().all(|it| it == "auto" || it == "none");
        ensure!(is_idle, "--base names Medusa's own routes, and this is no Medusa project");
        Ok(Choice::None)
    }

    /// Whether core's operations are read from Medusa's package.
    pub fn reads_core(&self) -> bool {
        matches!(self, Choice::Auto | Choice::Package)
    }

    pub fn load(
        &self,
        settings: &Settings,
        version: Option<&Version>,
        earlier: Earlier,
    ) -> Result<Loaded> {
        let Some(version) = version else { return Ok(Loaded::new(BaseKind::None, None)) };
        let address = settings.config.versions_url.as_deref().unwrap_or(VERSIONS_URL);
        let endpoint = &Url::parse(address).context("--versions-url is no URL")?;
        let published = Published { version, endpoint, cache: &settings.cache };
        Ok(match self {
            Choice::None => Loaded::new(BaseKind::None, None),
            Choice::Package => Loaded::new(BaseKind::Package, None),
            Choice::Published => Loaded::new(BaseKind::Published, Some(published.get()?)),
            Choice::Files(files) => {
                Loaded::new(BaseKind::File, Some(Base::from_files(files, &settings.cache)?))
            }
            Choice::Auto => match published.prose() {
                Ok(prose) => Loaded::annotated(prose),
                Err(cause) => Loaded::without_published(&cause, version, earlier),
            },
        })
    }
}
