//! What `--base` means.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use url::Url;

use super::config::{Settings, is_base_file};
use super::report;
use crate::openapi::base::{Base, NotPublished, Published, VERSIONS_URL};
use crate::openapi::{BaseKind, Stamp};

pub enum Choice {
    /// Corrected where the published documents can be had, else from the package.
    Auto,
    /// As an earlier document of this Medusa version was. The package stands in only where the
    /// project has since moved to a version with no published documents.
    Corrected(Version),
    Published,
    Package,
    None,
    Files(Vec<PathBuf>),
}

impl Choice {
    /// `recorded` is the stamp of an earlier output that this run is compared with.
    pub fn new(words: &[String], recorded: Option<&Stamp>) -> Result<Choice> {
        let word = match words {
            [] => "auto",
            [word] => word,
            _ => {
                let are_files = words.iter().all(|word| is_base_file(word));
                ensure!(are_files, "--base can be repeated only with files");
                ""
            }
        };
        Ok(match (word, recorded) {
            ("auto", None) => Choice::Auto,
            ("auto", Some(stamp)) => match stamp.base {
                BaseKind::Corrected => Choice::Corrected(stamp.medusa.clone()),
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
        matches!(self, Choice::Auto | Choice::Corrected(_) | Choice::Package)
    }

    pub fn load(&self, settings: &Settings, version: &Version) -> Result<(BaseKind, Option<Base>)> {
        let address = settings.config.versions_url.as_deref().unwrap_or(VERSIONS_URL);
        let endpoint = &Url::parse(address).context("--versions-url is no URL")?;
        let published = Published { version, endpoint, cache: &settings.cache };
        let corrected = match self {
            Choice::None => return Ok((BaseKind::None, None)),
            Choice::Package => return Ok((BaseKind::Package, None)),
            Choice::Published => return Ok((BaseKind::Published, Some(published.get()?))),
            Choice::Files(files) => {
                return Ok((BaseKind::File, Some(Base::from_files(files, &settings.cache)?)));
            }
            Choice::Auto => published.get_unless_failing(),
            Choice::Corrected(_) => published.get(),
        };
        let may_do_without = |cause: &anyhow::Error| match self {
            Choice::Corrected(earlier) => earlier != version && cause.is::<NotPublished>(),
            _ => true,
        };
        match corrected {
            Ok(base) => Ok((BaseKind::Corrected, Some(base))),
            Err(cause) if may_do_without(&cause) => {
                report::note(format_args!(
                    "{cause:#}; core's routes come from its package, without Medusa's prose"
                ));
                Ok((BaseKind::Package, None))
            }
            Err(cause) => {
                Err(cause.context("the earlier document was made from Medusa's published ones"))
            }
        }
    }
}
