//! The main command: writes the document and the records, or checks them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::build::{self, Draft, discard};
use super::config::Settings;
use super::earlier::Earlier;
use super::output::{self, Output};
use super::printed::{Form, Printed, Shelf};
use super::{Outcome, ProjectArgs, check, github, report, summary, watch};
use crate::openapi::dialect::Dialect;
use crate::openapi::{Format, Stamp};
use crate::pool::on_pool;

const RECORDS_FILE: &str = "search-records.json";

#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    /// Where to write [default: PROJECT/openapi]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The document's format [default: json]
    #[arg(long)]
    format: Option<Format>,
    /// The version of OpenAPI [default: 3.1]
    #[arg(long, value_name = "VERSION")]
    openapi: Option<Dialect>,
    /// Exit 1 on any warning that is not silenced
    #[arg(long)]
    strict: bool,
    /// Write nothing, and exit 1 where the files on disk are stale
    #[arg(long, conflicts_with_all = ["watch", "force"])]
    check: bool,
    /// Keep the files fresh while the project is edited
    #[arg(long)]
    watch: bool,
    /// Replace output files that oas-extract did not write, or that know more than this run can
    #[arg(long)]
    force: bool,
    /// Also report to GitHub Actions: annotations, the job summary and the step's outputs
    #[arg(long)]
    github: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.watch {
        return watch::run(&args.project, |settings| Ok(once(args, settings)?.1));
    }
    let result = args.project.settings().and_then(|settings| once(args, &settings));
    if let (true, Err(error)) = (args.github, &result) {
        github::error(error)?;
    }
    Ok(result?.0)
}

/// It also gives the files that were read.
fn once(args: &Args, settings: &Settings) -> Result<(Outcome, Vec<PathBuf>)> {
    let out = args.out.clone().unwrap_or_else(|| settings.out());
    let format = args.format.or(settings.config.format).unwrap_or_default();
    let file = out.join(format.file_name());
    let stamp = if args.check { check::earlier_stamp(&file)? } else { None };
    let earlier = match &stamp {
        Some(stamp) => Earlier::Checked(&file, stamp),
        None if args.force => Earlier::None,
        None => Earlier::Replaced(&file),
    };
    let draft = build::draft(settings, earlier)?;
    let form =
        Form { format, dialect: args.openapi.or(settings.config.openapi).unwrap_or_default() };
    on_pool(|| deliver(args, settings, draft, earlier, form, &out))
}

fn deliver(
    args: &Args,
    settings: &Settings,
    mut draft: Draft,
    earlier: Earlier,
    form: Form,
    out: &Path,
) -> Result<(Outcome, Vec<PathBuf>)> {
    let file = out.join(form.format.file_name());
    let (warnings, files) = (draft.warnings.clone(), draft.files.clone());
    // GitHub is told of the operations, which the text alone does not list.
    let shelf = (!args.github).then(|| draft.shelf(settings, earlier, form)).flatten();
    let kept = shelf.as_ref().and_then(Shelf::load);
    let shelf = shelf.filter(|_| kept.is_none());
    let (printed, built, unused) = match kept {
        Some(printed) => (printed, None, Some(draft)),
        None if shelf.is_some() && draft.can_be_spliced(settings, form) => {
            (draft.print_spliced(settings)?, None, Some(draft))
        }
        None => {
            let mut built = draft.finish(settings, earlier)?.checked()?;
            (Printed::of(&mut built, form)?, Some(built), None)
        }
    };
    let outputs = [
        Output { file, text: &printed.document, is_ours: Stamp::is_in },
        Output { file: out.join(RECORDS_FILE), text: &printed.records, is_ours: are_our_records },
    ];

    report::warnings(&warnings, &settings.root);
    // A note on `exclude` would not be repeated.
    let shelf = shelf.filter(|_| built.as_ref().is_none_or(|it| it.idle_exclusions.is_empty()));
    let put = || match args.check {
        true => output::staleness(&outputs),
        false => output::write(&outputs, args.force),
    };
    let stale = rayon::join(put, || shelf.map(|it| it.store(&printed))).0?;
    summary::say_counts(&printed.counts, warnings.len());
    if args.check {
        check::report(&outputs, &stale, built.as_ref().map(|it| &it.document))?;
    } else {
        summary::files(&outputs, &stale);
    }
    let is_strict = args.strict || settings.config.strict;
    let fails_check = args.check && stale.contains(&true);
    if let Some(built) = built.as_ref().filter(|_| args.github) {
        github::report(built, &outputs, &stale)?;
        if fails_check {
            github::stale(&outputs[0])?;
        }
    }
    let fails = is_strict && !warnings.is_empty() || fails_check;
    discard((built, unused));
    Ok((if fails { Outcome::Finding } else { Outcome::Success }, files))
}

/// The records carry no stamp, as search engines take the file as it is.
fn are_our_records(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    #[expect(dead_code, reason = "only that they are there matters")]
    struct Record {
        path: serde::de::IgnoredAny,
        audience: serde::de::IgnoredAny,
        origin: serde::de::IgnoredAny,
        login: serde::de::IgnoredAny,
    }
    serde_json::from_str::<Vec<Record>>(text).is_ok()
}
