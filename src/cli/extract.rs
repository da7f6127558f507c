//! The main command: writes the document and the records.

use std::path::PathBuf;

use anyhow::Result;

use super::output::{self, Output};
use super::{Outcome, ProjectArgs, build, report};
use crate::openapi::Format;

#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    /// Where to write [default: PROJECT/openapi]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The document's format [default: json]
    #[arg(long)]
    format: Option<Format>,
    /// Exit 1 on any warning that is not silenced
    #[arg(long)]
    strict: bool,
    /// Replace output files that oas-extract did not write
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let settings = args.project.settings()?;
    let out = args.out.clone().unwrap_or_else(|| settings.out());
    let format = args.format.or(settings.config.format).unwrap_or_default();
    let built = build::build(&settings)?;
    let outputs = [Output {
        file: out.join(format.file_name()),
        bytes: format.print(&built.document)?,
        is_ours: output::is_our_document,
    }];
    report::warnings(&built.warnings, &settings.root);
    let written = output::write(&outputs, args.force)?;
    report::summary(&built);
    report::files(&outputs, &written);
    let fails = (args.strict || settings.config.strict) && !built.warnings.is_empty();
    Ok(if fails { Outcome::Finding } else { Outcome::Success })
}
