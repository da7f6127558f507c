//! What `--base` means.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use url::Url;

use super::config::{Settings, is_base_file};
use super::earlier::Earlier;
use crate::diagnostic::{Input, Lack};
use crate::openapi::BaseKind;
use crate::openapi::base::{Base, NotPublished, Published, VERSIONS_URL};

pub enum Choice {
    /// Corrected where the published documents can be had, else from the package.
    Auto,
    Published,
    Package,
    None,
    Files(Vec<PathBuf>),
}

pub struct Loaded {
    pub kind: BaseKind,
    pub base: Option<Base>,
    /// The published documents, where the package stands in for them.
    pub lack: Option<Lack>,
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
            ("auto", Earlier::Compared(_, stamp)) => match stamp.base {
                BaseKind::Corrected => Choice::Auto,
                BaseKind::Published => Choice::Published,
                BaseKind::Package => Choice::Package,
                BaseKind::None => Choice::None,
                BaseKind::File => {
                    bail!("the earlier document was made from base files; name them with --base")
                }
            },
            ("published", _) => Choice::Published,
            ("package", _) => Choice::Package,
            ("none", _) => Choice::None,
            _ => Choice::Files(words.iter().map(PathBuf::from).collect()),
        })
    }

    /// Whether core's operations are read from Medusa's package.
    pub fn reads_core(&self) -> bool {
        matches!(self, Choice::Auto | Choice::Package)
    }

    pub fn load(&self, settings: &Settings, version: &Version, earlier: Earlier) -> Result<Loaded> {
        let address = settings.config.versions_url.as_deref().unwrap_or(VERSIONS_URL);
        let endpoint = &Url::parse(address).context("--versions-url is no URL")?;
        let published = Published { version, endpoint, cache: &settings.cache };
        let mut lack = None;
        let (kind, base) = match self {
            Choice::None => (BaseKind::None, None),
            Choice::Package => (BaseKind::Package, None),
            Choice::Published => (BaseKind::Published, Some(published.get()?)),
            Choice::Files(files) => {
                (BaseKind::File, Some(Base::from_files(files, &settings.cache)?))
            }
            Choice::Auto => {
                let is_needed = || earlier.stamp().is_some_and(|it| it.base.is_published());
                match published.get_unless_failing(is_needed) {
                    Ok(base) => (BaseKind::Corrected, Some(base)),
                    Err(cause) => {
                        let input = Input::Published { may_exist: !cause.is::<NotPublished>() };
                        let cause =
                            format!("Medusa's published documents cannot be had: {cause:#}");
                        lack = Some(Lack { input, cause });
                        (BaseKind::Package, None)
                    }
                }
            }
        };
        Ok(Loaded { kind, base, lack })
    }
}
