//! The two documents of `diff --since`: that of a revision, and that of the working tree.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value as Json, json};

use super::checkout::Checkout;
use super::git::Revision;
use super::warnings::{Mark, mark};
use crate::api::Api;
use crate::cli::build::{Built, build, build_past};
use crate::cli::config::{FILE_NAME, Settings, is_base_file};
use crate::cli::earlier::Earlier;
use crate::cli::{ProjectArgs, report};
use crate::diagnostic::Input;
use crate::openapi::{self, Format, Stamp};
use crate::project::{self, Project};

pub struct Sides {
    /// The old and the new one.
    pub documents: [Json; 2],
    /// The working tree, without its document.
    pub now: Built,
    /// Where the revision was extracted.
    pub past: Option<Past>,
}

/// What a revision's source shows, and its document does not.
#[derive(Default)]
pub struct Past {
    pub api: Api,
    pub warnings: Vec<Mark>,
}

impl Sides {
    fn new(old: Json, past: Option<Past>, mut now: Built) -> Sides {
        Sides { documents: [old, now.document.take()], now, past }
    }
}

pub fn sides(
    name: &str,
    out: Option<PathBuf>,
    args: &ProjectArgs,
    settings: &Settings,
) -> Result<Sides> {
    let out = std::path::absolute(out.unwrap_or_else(|| settings.out()))?;
    let mut sides = match committed(name, &out, settings.config.format.unwrap_or_default())? {
        Some((old, stamp)) if !openapi::is_migrated(&old) => {
            let new = build(settings, Earlier::Compared(&old, &stamp))?;
            Sides::new(old, None, new)
        }
        // What an older release read differently is no change of the API.
        Some((old, stamp)) => extracted(name, args, settings, Earlier::Compared(&old, &stamp))?,
        None => extracted(name, args, settings, Earlier::None)?,
    };
    // A route that is only left out of the new document is still served.
    settings.config.selection().apply(&mut sides.documents)?;
    Ok(sides)
}

/// For a revision whose committed document was compared.
pub fn past(name: &str, args: &ProjectArgs, now: &Settings) -> Past {
    match Revision::find(name, &now.root).and_then(|it| build_at(&it, args, now, Earlier::None)) {
        Ok(built) => built.map(|(it, warnings)| Past { api: it.api, warnings }).unwrap_or_default(),
        Err(error) => {
            report::note(format_args!(
                "the warnings and callers at {name} are not known, as it cannot be extracted: {error:#}"
            ));
            Past::default()
        }
    }
}

/// The document in the folder `out` at a revision.
fn committed(name: &str, out: &Path, usual: Format) -> Result<Option<(Json, Stamp)>> {
    // The folder may be gone from the working tree, or lie in no repository.
    let folder = out.ancestors().find(|it| it.is_dir()).unwrap_or(out);
    let Ok(revision) = Revision::find(name, folder) else { return Ok(None) };
    for format in [usual, Format::Json, Format::Yaml] {
        let file = project::slashed(&out.strip_prefix(folder)?.join(format.file_name()));
        let Some(text) = revision.read(folder, &file) else { continue };
        let mut document =
            openapi::parse(&text).with_context(|| format!("cannot read {file} at {name}"))?;
        // A secret that only the old one holds would be printed as a change.
        openapi::redact(&mut document);
        let stamp =
            Stamp::of(&document).with_context(|| format!("cannot use the document at {name}"))?;
        return Ok(Some((document, stamp)));
    }
    Ok(None)
}

/// Both from their sources. `stored` is the revision's document of an older format.
fn extracted(name: &str, args: &ProjectArgs, now: &Settings, stored: Earlier) -> Result<Sides> {
    let revision = Revision::find(name, &now.root)?;
    let old = build_at(&revision, args, now, stored);
    let Some((old, warnings)) =
        old.with_context(|| format!("cannot extract the project at {name}"))?
    else {
        report::note(format_args!("{name} has no such project, so every route is new"));
        let new = build(now, Earlier::None)?;
        return Ok(Sides::new(
            json!({ "openapi": "3.1.0", "paths": {} }),
            Some(Past::default()),
            new,
        ));
    };
    let new = build(now, Earlier::Compared(&old.document, &old.stamp))?;
    for lack in old.lacks.iter().filter(|it| new.lacks.iter().all(|now| now.input != it.input)) {
        match lack.input {
            Input::Package(_) => report::note(format_args!("at {name}, {}", lack.cause)),
            _ => bail!(
                "the project at {name} lacks an input, whose absence would look like a change of \
                 the API:\n  {}",
                lack.cause
            ),
        }
    }
    Ok(Sides::new(old.document, Some(Past { api: old.api, warnings }), new))
}

fn build_at(
    revision: &Revision,
    args: &ProjectArgs,
    now: &Settings,
    stored: Earlier,
) -> Result<Option<(Built, Vec<Mark>)>> {
    let checkout = Checkout::of(revision)?;
    let Some(root) = checkout.backend(&now.root)? else { return Ok(None) };
    let project = Project::open(root.clone())?;
    checkout.borrow_packages(&project)?;
    let mut settings = settings_at(&checkout, root, args, now)?;
    if settings.config.medusa_version.is_none() && project.medusa_version(None).is_err() {
        settings.config.medusa_version.clone_from(&now.config.medusa_version);
    }
    // `diff` ignores descriptions, so they are downloaded only if an overlay may target them.
    let has_overlays = [&settings, now].iter().any(|it| !it.config.overlays.is_empty());
    if project.framework.is_medusa()
        && is_auto(&settings.config.base)
        && !has_overlays
        && matches!(stored, Earlier::None)
    {
        settings.config.base = vec!["package".into()];
    }
    let built = build_past(&settings, stored)?;
    let warnings = built.warnings.iter().map(|it| mark(it, &settings.root)).collect();
    Ok(Some((built, warnings)))
}

/// The revision's own configuration, on this run's kind of base and with its ways to the network.
fn settings_at(
    checkout: &Checkout,
    root: PathBuf,
    args: &ProjectArgs,
    now: &Settings,
) -> Result<Settings> {
    let start = checkout.then(args.project.as_deref().unwrap_or(Path::new(".")));
    let named = args.config.as_ref().map(|it| checkout.then(it).unwrap_or_else(|| it.clone()));
    let usual = [Some(&root), start.as_ref()].into_iter().flatten().map(|it| it.join(FILE_NAME));
    let config = named.into_iter().chain(usual).find(|it| it.exists());
    let then = ProjectArgs {
        project: Some(root),
        config,
        base: Vec::new(),
        medusa_version: None,
        ..args.clone()
    };
    let mut settings = Settings { cache: now.cache.clone(), ..then.settings()? };
    let config = &mut settings.config;
    config.versions_url.clone_from(&now.config.versions_url);
    // An absolute path still leads into the working tree.
    for file in config.entry.iter_mut().chain(&mut config.overlays) {
        if let Some(then) = checkout.then(file) {
            ensure!(then.exists(), "it has no {}", report::nearby(file));
            *file = then;
        }
    }
    if !args.only.is_empty() {
        // It may name what the revision lacks, and narrows both documents later.
        config.only.clear();
    }
    let has_files = |base: &[String]| base.iter().any(|it| is_base_file(it));
    let keeps_files = args.base.is_empty() && has_files(&config.base);
    if !(is_auto(&now.config.base) || keeps_files && has_files(&now.config.base)) {
        let as_it_was = |word: &String| {
            let file = checkout.then(word.as_ref()).filter(|it| is_base_file(word) && it.is_file());
            file.map_or_else(|| word.clone(), |it| it.to_string_lossy().into_owned())
        };
        config.base = now.config.base.iter().map(as_it_was).collect();
    }
    Ok(settings)
}

fn is_auto(base: &[String]) -> bool {
    base.iter().all(|it| it == "auto")
}
