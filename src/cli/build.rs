//! From settings to a finished document in memory.

use std::mem::ManuallyDrop;
use std::panic::resume_unwind;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde_json::Value as Json;

use super::base::{Choice, Loaded};
use super::config::{ProjectArgs, Settings};
use super::earlier::Earlier;
use super::report;
use crate::api::Api;
use crate::diagnostic::{Diagnostic, Lack, SourceError};
use crate::extract::{self, Extraction, Options};
use crate::openapi::{self, About, Stamp, hidden, overlay, prose};
use crate::project::{Packages, Project};

pub struct Built {
    /// OpenAPI 3.1.
    pub document: Json,
    pub stamp: Stamp,
    pub api: Api,
    /// Sorted, and without the silenced ones.
    pub warnings: Vec<Diagnostic>,
    /// The project's files that were read.
    pub files: Vec<PathBuf>,
    pub lacks: Vec<Lack>,
}

impl ProjectArgs {
    /// Extracts the project into a finished OpenAPI 3.1 document. It writes no output file, and
    /// prints only to stderr. It is for a process that is about to end, and frees nothing.
    pub fn document(&self) -> Result<Json> {
        Ok(ManuallyDrop::new(build(&self.settings()?, Earlier::None)?).document.take())
    }
}

/// Fails where the run lacks an input that `earlier` had.
pub fn build(settings: &Settings, earlier: Earlier) -> Result<Built> {
    let config = &settings.config;
    let mut project = Project::open(settings.root.clone())?;
    project.entry.clone_from(&config.entry);
    let is_medusa = project.framework.is_medusa();
    let version =
        is_medusa.then(|| project.medusa_version(config.medusa_version.clone())).transpose()?;
    let choice = if is_medusa {
        Choice::new(&config.base, earlier)?
    } else {
        Choice::without_medusa(&config.base)?
    };
    let packages = Packages::new(&project, version.clone(), settings.cache.clone());
    let (extraction, base) = std::thread::scope(|scope| {
        let base = scope.spawn(|| choice.load(settings, version.as_ref(), earlier));
        let options = Options {
            core: choice.reads_core(),
            default_fields: config.default_fields,
            cache: Some(settings.cache.clone()),
            sequence: None,
        };
        let extraction = packages.verified(|| extract(&project, &packages, &options));
        (extraction, base.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let Extraction { mut api, diagnostics: mut warnings, files, plugins, lacks } = extraction?;
    let Loaded { kind, base, prose, note, kept } = base?;

    let stamp = Stamp {
        prose: kept.as_ref().map(|it| it.version.clone()).filter(|it| Some(it) != version.as_ref()),
        backend: project.framework,
        ..Stamp::new(version.clone(), kind, &plugins, &lacks)
    };
    let usual_server = if is_medusa { "http://localhost:9000" } else { "http://localhost:3000" };
    let about = About {
        title: config.title.clone().unwrap_or_else(|| project.name.clone()),
        version: config.version.as_deref().or(project.version()).unwrap_or("0.0.0").to_owned(),
        description: config.description.clone(),
        servers: config.servers.clone().unwrap_or_else(|| vec![usual_server.into()]),
        stamp: stamp.clone(),
    };
    // What the evaluator has freed would otherwise stay in memory beside the document.
    mimalloc::collect(true);
    let mut document = openapi::assemble(&mut api, base, &about);
    if let Some(prose) = prose {
        prose.lend_to(&mut document);
        // Its many small parts take milliseconds to free.
        rayon::spawn(|| drop(prose));
    }
    let tailored = tailor(&mut document, settings, kept.as_ref().map(|it| &it.document));
    // First, as an overlay or `--only` that names a missing route would hide the cause.
    earlier.guard(&lacks, tailored.is_ok().then_some(&document))?;
    tailored?;
    if let Some(note) = note {
        report::note(note);
    }

    warnings.retain(|warning| !settings.silenced.contains(&warning.code));
    warnings.sort();
    warnings.dedup();
    Ok(Built { document, stamp, api, warnings, files, lacks })
}

/// Applies the overlays, and leaves out what is not wanted and what is secret. `kept` is the
/// earlier document, where the prose is from there.
fn tailor(document: &mut Json, settings: &Settings, kept: Option<&Json>) -> Result<()> {
    let may_be_gone: fn(&str) -> bool =
        if kept.is_some() { prose::is_in_target } else { |_| false };
    let mut routes = hidden::Routes::default();
    routes.note(document);
    for file in &settings.config.overlays {
        overlay::apply(file, document, may_be_gone)?;
        routes.note(document);
    }
    let selection = settings.config.selection();
    for rule in selection.idle_exclusions(document) {
        report::note(format_args!("`{rule}` under `exclude` matches no route"));
    }
    selection.apply(std::slice::from_mut(document))?;
    routes.reserve_hidden(document);
    openapi::redact(document);
    if let Some(earlier) = kept.filter(|_| !settings.config.overlays.is_empty()) {
        prose::settle(document, earlier);
    }
    Ok(())
}

fn extract(project: &Project, packages: &Packages, options: &Options) -> Result<Extraction> {
    extract::extract(project, packages, options).map_err(|error| {
        if options.core && !error.is::<SourceError>() && !packages.lacks().is_empty() {
            return anyhow!(
                "{error:#}\nInstall the project's packages, or leave core's routes out with --base none."
            );
        }
        report::locate(error, &project.root)
    })
}
