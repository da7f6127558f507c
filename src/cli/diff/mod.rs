//! `oas-extract diff`.

mod callers;
mod checkout;
mod git;
mod places;
mod since;
mod warnings;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value as Json;

use self::since::Sides;
use self::warnings::Warnings;
use super::calls::Callers;
use super::{Outcome, ProjectArgs, report};
use crate::diff::{self, Change, Severity, Style};
use crate::openapi::{self, Selection};

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "oas-extract diff [OPTIONS] OLD NEW\n       oas-extract diff [OPTIONS] --since REVISION [PROJECT]",
    mut_arg("project", |arg| arg.index(1).value_name("OLD|PROJECT").help("The old document or, with --since, the project"))
)]
pub struct Args {
    /// Compare the project at this Git revision with the project as it is now
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// The folder of the committed document, if there is one [default: PROJECT/openapi]
    #[arg(long, value_name = "DIR", requires = "since")]
    out: Option<PathBuf>,
    /// Also list the warnings that are new since the revision, and count the others
    #[arg(long, requires = "since")]
    warnings: bool,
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
    Exposing,
    Breaking,
    LostCoverage,
    Any,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (changes, text) = match (&args.since, &args.project.project, &args.new) {
        (Some(revision), ..) => since_revision(revision, args)?,
        (None, Some(old), Some(new)) => {
            let [old, new] = &mut *ManuallyDrop::new(from_files(old, new, &args.project.only)?);
            let changes = diff::compare(old, new);
            let text = args.format.print(&changes);
            (changes, text)
        }
        _ => bail!("pass two documents, or --since"),
    };
    report::data(&text)?;
    let mildest = args.fail_on.map(|threshold| match threshold {
        Threshold::Exposing => Severity::Exposing,
        Threshold::Breaking => Severity::Breaking,
        Threshold::LostCoverage => Severity::LostCoverage,
        Threshold::Any => Severity::Safe,
    });
    let fails = changes.iter().any(|change| Some(change.severity) <= mildest);
    Ok(if fails { Outcome::Finding } else { Outcome::Success })
}

/// The changes, and all that is printed of them.
fn since_revision(revision: &str, args: &Args) -> Result<(Vec<Change>, String)> {
    let settings = args.project.settings()?;
    let sides = since::sides(revision, args.out.clone(), &args.project, &settings)?;
    let Sides { documents: [old, new], now, past } = &mut *ManuallyDrop::new(sides);
    let (mut changes, root) = (diff::compare(old, new), &settings.root);
    places::locate(&mut changes, &now.api, old, root);
    let mut past =
        || past.take().unwrap_or_else(|| since::past(revision, &args.project, &settings));
    let past = if changes.iter().any(|it| it.severity == Severity::Breaking) {
        let (calls, past) = Callers::beside(&settings, &[], || Ok(past()))?;
        let [before, after] = [&past.api, &now.api].map(|api| calls.review(api, &now.files));
        callers::name(&mut changes, [&before, &after], root);
        Some(past)
    } else {
        args.warnings.then(past)
    };
    let warnings =
        past.filter(|_| args.warnings).map(|it| Warnings::since(&it.warnings, &now.warnings, root));
    let text = match (warnings, args.format) {
        (None, style) => style.print(&changes),
        (Some(warnings), Style::Json) => {
            let mut all = diff::json(&changes);
            all["warnings"] = warnings.json(root);
            format!("{all:#}\n")
        }
        (Some(warnings), style) => style.print(&changes) + &warnings.print(style, root),
    };
    Ok((changes, text))
}

fn from_files(old: &Path, new: &Path, only: &[String]) -> Result<[Json; 2]> {
    let (old, new) = rayon::join(|| openapi::read(old), || openapi::read(new));
    let mut documents = [old?, new?];
    Selection { only, exclude: &[], internal: true }.apply(&mut documents)?;
    Ok(documents)
}
