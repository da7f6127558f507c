//! `oas-extract diff`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value as Json;

use super::earlier::Earlier;
use super::{Outcome, ProjectArgs, build, report};
use crate::diff::{self, Severity, Style};
use crate::openapi::{self, Format, Selection, Stamp};

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "oas-extract diff [OPTIONS] OLD NEW\n       oas-extract diff [OPTIONS] --since REVISION [PROJECT]",
    mut_arg("project", |arg| arg.index(1).value_name("OLD|PROJECT").help("The old document or, with --since, the project"))
)]
pub struct Args {
    /// Compare the document that is committed at this Git revision with the project as it is now
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// The folder of the committed document [default: PROJECT/openapi]
    #[arg(long, value_name = "DIR", requires = "since")]
    out: Option<PathBuf>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Style,
    /// Exit 1 on a change that is at least this grave
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Threshold>,
    #[command(flatten)]
    project: ProjectArgs,
    /// The new document
    #[arg(index = 2, required_unless_present = "since", conflicts_with_all = ["since", "base", "medusa_version", "config"])]
    new: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Threshold {
    Breaking,
    LostCoverage,
    Any,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let documents = match (&args.since, &args.project.project, &args.new) {
        (Some(revision), ..) => since(revision, args)?,
        (None, Some(old), Some(new)) => from_files(old, new, &args.project.only)?,
        _ => bail!("pass two documents, or --since"),
    };
    let [old, new] = &mut *ManuallyDrop::new(documents);
    let changes = diff::compare(old, new);
    report::data(&args.format.print(&changes))?;
    let mildest = args.fail_on.map(|threshold| match threshold {
        Threshold::Breaking => Severity::Breaking,
        Threshold::LostCoverage => Severity::LostCoverage,
        Threshold::Any => Severity::Safe,
    });
    let fails = changes.iter().any(|change| Some(change.severity) <= mildest);
    Ok(if fails { Outcome::Finding } else { Outcome::Success })
}

fn from_files(old: &Path, new: &Path, only: &[String]) -> Result<[Json; 2]> {
    let (old, new) = rayon::join(|| openapi::read(old), || openapi::read(new));
    let mut documents = [old?, new?];
    Selection { only, exclude: &[], internal: true }.apply(&mut documents)?;
    Ok(documents)
}

fn since(revision: &str, args: &Args) -> Result<[Json; 2]> {
    let settings = args.project.settings()?;
    let out = std::path::absolute(args.out.clone().unwrap_or_else(|| settings.out()))?;
    let mut old = committed(revision, &out, settings.config.format.unwrap_or_default())?;
    // A secret that only the old one holds would be printed as a change.
    openapi::redact(&mut old);
    let stamp =
        Stamp::of(&old).with_context(|| format!("cannot use the document at {revision}"))?;
    let new = build::build(&settings, Earlier::Compared(&old, &stamp))?.document;
    let mut documents = [old, new];
    // A route that is only left out of the new document is still served.
    settings.config.selection().apply(&mut documents)?;
    Ok(documents)
}

/// The document in the folder `out` at a revision.
fn committed(revision: &str, out: &Path, usual: Format) -> Result<Json> {
    // The folder may be gone from the working tree.
    let folder = out.ancestors().find(|it| it.is_dir()).unwrap_or(out);
    let git = |arguments: &[&str]| {
        Command::new("git").current_dir(folder).args(arguments).output().context("cannot run git")
    };
    let found =
        git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?;
    ensure!(
        found.status.success(),
        "Git cannot find `{revision}`, which a shallow clone must fetch first: {}",
        String::from_utf8_lossy(&found.stderr).trim()
    );
    let commit = String::from_utf8_lossy(&found.stdout);
    for format in [usual, Format::Json, Format::Yaml] {
        let file = crate::project::slashed(&out.strip_prefix(folder)?.join(format.file_name()));
        let shown = git(&["cat-file", "blob", &format!("{}:./{file}", commit.trim())])?;
        if shown.status.success() {
            let document = openapi::parse(&String::from_utf8_lossy(&shown.stdout));
            return document.with_context(|| format!("cannot read {file} at {revision}"));
        }
    }
    let file = report::nearby(&out.join(usual.file_name()));
    bail!("{revision} has no {file}; --since compares with a committed document")
}
