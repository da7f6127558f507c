//! The settings of a run: flags first, then `oas-extract.toml`, then the defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use semver::Version;
use serde::Deserialize;

use super::report;
use crate::diagnostic::Code;
use crate::openapi::dialect::Dialect;
use crate::openapi::{Format, Selection};
use crate::project::{self, Cache};

pub const FILE_NAME: &str = "oas-extract.toml";

// The flags of every command that reads a project.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ProjectArgs {
    /// The backend's folder, or the root of its monorepo [default: .]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    pub project: Option<PathBuf>,
    /// The file that starts an Express, Fastify, Hono or NestJS server, relative to the project [default: from package.json]
    #[arg(long, value_name = "FILE")]
    pub entry: Option<PathBuf>,
    /// Where Medusa's own routes come from; repeat FILE for admin and store [default: auto]
    #[arg(long, value_name = "auto|published|package|none|FILE")]
    pub base: Vec<String>,
    /// Keep only these routes: store, admin or another prefix; custom, core, plugins or a plugin's name
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Keep the routes that are marked @internal
    #[arg(long)]
    pub internal: bool,
    /// In replies, require what a call without `fields` gets, and not only what every call gets
    #[arg(long)]
    pub default_fields: bool,
    /// Leave out the warnings of this code
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub silence: Vec<Code>,
    /// The Medusa version, if neither the installed packages nor the lockfile give it
    #[arg(long, value_name = "VERSION")]
    pub medusa_version: Option<Version>,
    /// The endpoint that lists Medusa's published documents
    #[arg(long, value_name = "URL")]
    pub versions_url: Option<String>,
    /// Use only what is installed or cached
    #[arg(long)]
    pub offline: bool,
    /// Where downloads are kept [default: the user's cache folder]
    #[arg(long, value_name = "DIR", env = "OAS_EXTRACT_CACHE_DIR")]
    pub cache_dir: Option<PathBuf>,
    /// The configuration file [default: oas-extract.toml in the project]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// `oas-extract.toml`. Its paths are relative to itself.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub entry: Option<PathBuf>,
    pub out: Option<PathBuf>,
    pub format: Option<Format>,
    pub openapi: Option<Dialect>,
    pub strict: bool,
    pub title: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    pub servers: Option<Vec<String>>,
    pub exclude: Vec<String>,
    pub overlays: Vec<PathBuf>,
    pub stand_ins: BTreeMap<String, StandIn>,
    #[serde(deserialize_with = "one_or_many")]
    pub base: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub only: Vec<String>,
    pub internal: bool,
    pub default_fields: bool,
    silence: Vec<String>,
    pub medusa_version: Option<Version>,
    pub versions_url: Option<String>,
    offline: bool,
    cache_dir: Option<PathBuf>,
}

/// A file that is read in place of a package.
#[derive(Debug, Deserialize)]
#[serde(from = "toml::Spanned<PathBuf>")]
pub struct StandIn {
    pub file: PathBuf,
    /// Where the configuration names it, in bytes.
    offset: usize,
}

impl From<toml::Spanned<PathBuf>> for StandIn {
    fn from(named: toml::Spanned<PathBuf>) -> Self {
        StandIn { offset: named.span().start, file: named.into_inner() }
    }
}

impl Config {
    pub fn selection(&self) -> Selection<'_> {
        Selection { only: &self.only, exclude: &self.exclude, internal: self.internal }
    }
}

/// A project's folder, and its configuration with the flags laid over it.
pub struct Settings {
    pub root: PathBuf,
    /// The folder that the user has named, which may hold more than the backend. Canonical.
    pub start: PathBuf,
    pub config: Config,
    pub config_file: PathBuf,
    pub silenced: Vec<Code>,
    pub cache: Cache,
}

impl ProjectArgs {
    pub(super) fn settings(&self) -> Result<Settings> {
        let start = self.project.as_deref().unwrap_or(Path::new("."));
        let root = project::find_backend(start)?;
        let usual = [root.join(FILE_NAME), start.join(FILE_NAME)];
        let found = self.config.clone().or_else(|| usual.iter().find(|it| it.exists()).cloned());
        let (mut config, mut silenced) = match &found {
            Some(file) => read(file).with_context(|| format!("cannot read {}", file.display()))?,
            None => Default::default(),
        };

        for (flag, setting) in [(&self.base, &mut config.base), (&self.only, &mut config.only)] {
            if !flag.is_empty() {
                setting.clone_from(flag);
            }
        }
        let entry = self.entry.as_ref().map(|it| root.join(it)).or(config.entry.take());
        let open = |it: PathBuf| {
            dunce::canonicalize(&it)
                .with_context(|| format!("cannot open the entry {}", it.display()))
        };
        config.entry = entry.map(open).transpose()?;
        config.internal |= self.internal;
        config.default_fields |= self.default_fields;
        config.medusa_version = self.medusa_version.clone().or(config.medusa_version);
        config.versions_url = self.versions_url.clone().or(config.versions_url);
        silenced.extend(&self.silence);
        let cache_dir = self.cache_dir.clone().or(config.cache_dir.take());
        let cache = Cache::new(cache_dir, self.offline || config.offline)?;
        let config_file = found.unwrap_or_else(|| root.join(FILE_NAME));
        Ok(Settings {
            root,
            start: dunce::canonicalize(start)?,
            config,
            config_file,
            silenced,
            cache,
        })
    }
}

impl Settings {
    /// The configuration and the files that it names. Some may not exist.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let bases = self.config.base.iter().filter(|base| is_base_file(base)).map(PathBuf::from);
        let stand_ins = self.config.stand_ins.values().map(|it| &it.file);
        bases
            .chain(self.config.overlays.iter().chain(stand_ins).chain([&self.config_file]).cloned())
            .collect()
    }

    /// The canonical file of each of the project's stand-ins.
    pub fn stand_ins(&self) -> Result<BTreeMap<String, PathBuf>> {
        let open = |(package, StandIn { file, offset }): (&String, &StandIn)| {
            let fault = || {
                let text = project::read_text(&self.config_file).unwrap_or_default();
                let line = text.bytes().take(*offset).filter(|it| *it == b'\n').count() + 1;
                let (config, file) = (report::nearby(&self.config_file), report::nearby(file));
                format!("{config}:{line}: cannot open {file}, the stand-in for `{package}`")
            };
            Ok((package.clone(), dunce::canonicalize(file).with_context(fault)?))
        };
        self.config.stand_ins.iter().map(open).collect()
    }

    /// The folder of the output files, where no flag names one.
    pub fn out(&self) -> PathBuf {
        self.config.out.clone().unwrap_or_else(|| self.root.join("openapi"))
    }
}

pub fn is_base_file(base: &str) -> bool {
    !["auto", "published", "package", "none"].contains(&base)
}

fn read(file: &Path) -> Result<(Config, Vec<Code>)> {
    let mut config: Config = toml::from_str(&project::read_text(file)?)?;
    let folder = file.parent().unwrap_or(Path::new("."));
    for path in config
        .out
        .iter_mut()
        .chain(&mut config.entry)
        .chain(&mut config.cache_dir)
        .chain(&mut config.overlays)
        .chain(config.stand_ins.values_mut().map(|it| &mut it.file))
    {
        *path = folder.join(&path);
    }
    for base in config.base.iter_mut().filter(|base| is_base_file(base)) {
        *base = folder.join(&base).to_string_lossy().into_owned();
    }
    let silenced = config.silence.iter().map(|name| name.parse().map_err(|it: String| anyhow!(it)));
    let silenced = silenced.collect::<Result<_>>()?;
    Ok((config, silenced))
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Words {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Words::deserialize(source)? {
        Words::One(word) => vec![word],
        Words::Many(words) => words,
    })
}
