//! From settings to a finished document in memory.

use std::panic::resume_unwind;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use serde_json::Value as Json;

use super::base::Choice;
use super::config::{ProjectArgs, Settings};
use super::report;
use crate::api::Api;
use crate::diagnostic::{Diagnostic, SourceError};
use crate::medusa::{self, Extraction};
use crate::openapi::{self, About, Stamp, overlay};
use crate::project::{Packages, Project};

const USUAL_SERVER: &str = "http://localhost:9000";

pub struct Built {
    /// OpenAPI 3.1.
    pub document: Json,
    pub stamp: Stamp,
    pub api: Api,
    /// Sorted, and without the silenced ones.
    pub warnings: Vec<Diagnostic>,
    /// The project's files that were read.
    pub files: Vec<PathBuf>,
}

impl ProjectArgs {
    /// Extracts the project into a finished OpenAPI 3.1 document. It writes no output file, and
    /// prints only to stderr.
    pub fn document(&self) -> Result<Json> {
        Ok(build(&self.settings()?, None)?.document)
    }
}

/// `recorded` is the stamp of an earlier output that the result will be compared with.
pub fn build(settings: &Settings, recorded: Option<&Stamp>) -> Result<Built> {
    let config = &settings.config;
    let project = Project::open(settings.root.clone(), config.medusa_version.clone())?;
    let choice = Choice::new(&config.base, recorded)?;
    let packages = Packages::new(&project, settings.cache.clone());
    let (extraction, base) = std::thread::scope(|scope| {
        let base = scope.spawn(|| choice.load(settings, &project.medusa_version));
        let extraction = extract(&project, &packages, choice.reads_core());
        (extraction, base.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let (Extraction { api, diagnostics: mut warnings, files, .. }, (kind, base)) =
        (extraction?, base?);

    let failure = packages.failure();
    if let (Some(cause), Some(Stamp { partial: false, .. })) = (&failure, recorded) {
        bail!("{cause}; the earlier document was made with it");
    }

    let stamp = Stamp {
        format: Stamp::FORMAT,
        medusa: project.medusa_version.clone(),
        base: kind,
        partial: failure.is_some(),
    };
    let about = About {
        title: config.title.clone().unwrap_or_else(|| project.name.clone()),
        version: config.version.as_deref().or(project.version()).unwrap_or("0.0.0").to_owned(),
        description: config.description.clone(),
        servers: config.servers.clone().unwrap_or_else(|| vec![USUAL_SERVER.into()]),
        stamp: stamp.clone(),
    };
    // What the evaluator has freed would otherwise stay in memory beside the document.
    mimalloc::collect(true);
    let mut document = openapi::assemble(&api, base, &about);
    for file in &config.overlays {
        overlay::apply(file, &mut document)?;
    }
    let selection = config.selection();
    for rule in selection.idle_exclusions(&document) {
        report::note(format_args!("`{rule}` under `exclude` matches no route"));
    }
    selection.apply(std::slice::from_mut(&mut document))?;

    warnings.retain(|warning| !settings.silenced.contains(&warning.code));
    warnings.sort();
    warnings.dedup();
    Ok(Built { document, stamp, api, warnings, files })
}

fn extract(project: &Project, packages: &Packages, core: bool) -> Result<Extraction> {
    medusa::extract(project, packages, &medusa::Options { core }).map_err(|error| {
        if core && !error.is::<SourceError>() && packages.failure().is_some() {
            return anyhow!(
                "{error:#}\nInstall the project's packages, or leave core's routes out with --base none."
            );
        }
        report::locate(error, &project.root)
    })
}
