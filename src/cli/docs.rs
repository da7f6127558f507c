//! `oas-extract docs`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value as Json;

use super::config::Settings;
use super::earlier::Earlier;
use super::output::{self, Output};
use super::{Outcome, ProjectArgs, build, summary, watch};
use crate::{docs, openapi};

const PAGE_FILE: &str = "index.html";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show this document, and read no project
    #[arg(long, value_name = "FILE", conflicts_with_all = ["project", "watch", "base", "only", "internal"])]
    spec: Option<PathBuf>,
    /// Where to write index.html [default: PROJECT/openapi, or beside --spec]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Keep the page fresh while the project is edited
    #[arg(long)]
    watch: bool,
    /// Replace an index.html that oas-extract did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let from_project = |settings: &Settings| {
        let built = build::build(settings, Earlier::None)?;
        write(args, &built.document, &settings.out())?;
        Ok(built.files)
    };
    match &args.spec {
        Some(spec) => {
            write(args, &openapi::read_redacted(spec)?, spec.parent().unwrap_or(spec))?;
        }
        None if args.watch => return watch::run(&args.project, from_project),
        None => drop(from_project(&args.project.settings()?)?),
    }
    Ok(Outcome::Success)
}

fn write(args: &Args, document: &Json, usual_folder: &Path) -> Result<()> {
    let outputs = [Output {
        file: args.out.as_deref().unwrap_or(usual_folder).join(PAGE_FILE),
        text: &docs::page(document),
        is_ours: docs::is_our_page,
    }];
    summary::files(&outputs, &output::write(&outputs, args.force)?);
    Ok(())
}
