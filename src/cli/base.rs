//! What `--base` means.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use url::Url;

use super::config::Settings;
use super::report;
use crate::openapi::BaseKind;
use crate::openapi::base::{Base, NotPublished, Published, VERSIONS_URL};

pub const WORDS: [&str; 4] = ["auto", "published", "package", "none"];

pub enum Choice {
    /// Corrected where the published documents can be had, else from the package.
    Auto,
    /// Never the package alone because of a network fault.
    Corrected,
    Published,
    Package,
    None,
    Files(Vec<PathBuf>),
}

impl Choice {
    /// `recorded` is the kind of base of an earlier output that this run is compared with.
    pub fn new(words: &[String], recorded: Option<BaseKind>) -> Result<Choice> {
        let word = match words {
            [] => "auto",
            [word] => word,
            _ => {
                let is_file = |word: &String| !WORDS.contains(&word.as_str());
                ensure!(words.iter().all(is_file), "--base can be repeated only with files");
                ""
            }
        };
        Ok(match (word, recorded) {
            ("auto", None) => Choice::Auto,
            ("auto", Some(BaseKind::Corrected)) => Choice::Corrected,
            ("auto", Some(BaseKind::File)) => {
                bail!("the earlier document was made from base files; name them with --base")
            }
            ("published", _) | ("auto", Some(BaseKind::Published)) => Choice::Published,
            ("package", _) | ("auto", Some(BaseKind::Package)) => Choice::Package,
            ("none", _) | ("auto", Some(BaseKind::None)) => Choice::None,
            _ => Choice::Files(words.iter().map(PathBuf::from).collect()),
        })
    }

    /// Whether core's operations are read from Medusa's package.
    pub fn reads_core(&self) -> bool {
        matches!(self, Choice::Auto | Choice::Corrected | Choice::Package)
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
            Choice::Corrected => published.get(),
        };
        match corrected {
            Ok(base) => Ok((BaseKind::Corrected, Some(base))),
            Err(cause) if matches!(self, Choice::Auto) || cause.is::<NotPublished>() => {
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
