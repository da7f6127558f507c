//! From settings to a finished document in memory.

use anyhow::{Result, bail};
use serde_json::Value as Json;

use super::config::{ProjectArgs, Settings};
use super::report;
use crate::diagnostic::Diagnostic;
use crate::medusa;
use crate::openapi::{self, About, BaseKind, Stamp};
use crate::project::{Packages, Project};

pub struct Built {
    pub document: Json,
    pub stamp: Stamp,
    /// Sorted, and without the silenced ones.
    pub warnings: Vec<Diagnostic>,
}

impl ProjectArgs {
    /// Extracts the project into a finished OpenAPI 3.1 document. It writes no output file, and
    /// prints only to stderr.
    pub fn document(&self) -> Result<Json> {
        Ok(build(&self.settings()?)?.document)
    }
}

pub fn build(settings: &Settings) -> Result<Built> {
    let config = &settings.config;
    let project = Project::open(settings.root.clone(), config.medusa_version.clone())?;
    let base = match config.base.first().map(String::as_str) {
        Some("none") => BaseKind::None,
        Some("package") => BaseKind::Package,
        _ => bail!("pass --base package or --base none"),
    };
    let packages = Packages::new(&project, settings.cache.clone());
    #[allow(clippy::needless_update)]
    let options = medusa::Options { core: base == BaseKind::Package, ..Default::default() };
    let extraction = medusa::extract(&project, &packages, &options)
        .map_err(|error| report::locate(error, &project.root))?;
    let stamp = Stamp { format: Stamp::FORMAT, medusa: project.medusa_version.clone(), base };
    let about = About {
        title: config.title.clone().unwrap_or_else(|| project.name.clone()),
        version: config.version.as_deref().or(project.version()).unwrap_or("0.0.0").to_owned(),
        description: config.description.clone(),
        servers: config.servers.clone().unwrap_or_else(|| vec!["http://localhost:9000".into()]),
        stamp: stamp.clone(),
    };
    let document = openapi::assemble(&extraction.api, &about);
    let mut warnings = extraction.diagnostics;
    warnings.retain(|warning| !settings.silenced.contains(&warning.code));
    warnings.sort();
    warnings.dedup();
    Ok(Built { document, stamp, warnings })
}
