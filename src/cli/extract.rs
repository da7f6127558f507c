//! The main command: writes the document and the records, or checks them.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value as Json;

use super::build::{self, Built};
use super::config::Settings;
use super::earlier::Earlier;
use super::output::{self, Output};
use super::{Outcome, ProjectArgs, check, github, report, summary, watch};
use crate::openapi::dialect::Dialect;
use crate::openapi::{Format, Stamp, pretty_json};
use crate::search;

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
        return watch::run(&args.project, |settings| Ok(once(args, settings)?.1.files));
    }
    let result = args.project.settings().and_then(|settings| once(args, &settings));
    if let (true, Err(error)) = (args.github, &result) {
        github::error(error)?;
    }
    // Freeing a large document takes as long as writing it, and the process is about to end.
    Ok(ManuallyDrop::new(result?).0)
}

fn once(args: &Args, settings: &Settings) -> Result<(Outcome, Built)> {
    let out = args.out.clone().unwrap_or_else(|| settings.out());
    let format = args.format.or(settings.config.format).unwrap_or_default();
    let file = out.join(format.file_name());
    let on_disk = if args.check { check::earlier_document(&file)? } else { None };
    let earlier = match &on_disk {
        Some((document, stamp)) => Earlier::Compared(document, stamp),
        None if args.force => Earlier::None,
        None => Earlier::Replaced(&file),
    };
    let mut built = build::build(settings, earlier)?;

    let records_of = |document: &Json| pretty_json(&search::records(document));
    let (document, records) = match args.openapi.or(settings.config.openapi).unwrap_or_default() {
        Dialect::V31 => {
            rayon::join(|| format.print(&built.document), || records_of(&built.document))
        }
        older => {
            let records = records_of(&built.document);
            older.convert(&mut built.document);
            (format.print(&built.document), records)
        }
    };
    let outputs = [
        Output { file, bytes: document?, is_ours: Stamp::is_in },
        Output { file: out.join(RECORDS_FILE), bytes: records?, is_ours: are_our_records },
    ];

    report::warnings(&built.warnings, &settings.root);
    let stale = if args.check {
        output::staleness(&outputs)?
    } else {
        output::write(&outputs, args.force)?
    };
    summary::counts(&built);
    if args.check {
        check::report(&outputs, &stale, on_disk.as_ref().map(|(document, _)| document), &built);
    } else {
        summary::files(&outputs, &stale);
    }
    let is_strict = args.strict || settings.config.strict;
    let fails_check = args.check && stale.contains(&true);
    if args.github {
        github::report(&built, &outputs, &stale)?;
        if fails_check {
            github::stale(&outputs[0])?;
        }
    }
    let fails = is_strict && !built.warnings.is_empty() || fails_check;
    Ok((if fails { Outcome::Finding } else { Outcome::Success }, built))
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
