//! `oas-extract search`: the operations that best match a query.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;

use super::{Outcome, ProjectArgs, report};
use crate::document::Document;
use crate::openapi;
use crate::search::{self, Index};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What you want to do, such as "refund an order", or a path
    query: String,
    /// Another wording of the same request; the results are joined
    #[arg(long, value_name = "WORDING")]
    also: Vec<String>,
    #[command(flatten)]
    project: ProjectArgs,
    /// Search a written document instead of a project
    #[arg(long, value_name = "FILE", conflicts_with_all = ["project", "base", "only", "internal"])]
    spec: Option<PathBuf>,
    /// How many operations to show
    #[arg(long, default_value_t = 10)]
    limit: usize,
    /// Print the search records, best first
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (records, is_medusa) = match &args.spec {
        Some(file) => {
            let document = ManuallyDrop::new(openapi::read_redacted(file)?);
            (search::records(&document), Document(&document).backend().is_medusa())
        }
        None => args.project.records()?,
    };
    let index = ManuallyDrop::new(Index::new(records));
    let wordings = [std::slice::from_ref(&args.query), &args.also].concat();
    let found = index.search(&wordings, args.limit)?.records;
    if args.json {
        report::data(&(serde_json::to_string_pretty(&found)? + "\n"))?;
    } else if found.is_empty() {
        report::note(
            "no operation matches; name a resource and an action, such as \"list orders\"",
        );
    } else {
        let width = found.iter().map(|record| record.path.chars().count()).max().unwrap_or(0);
        let lines = found.iter().map(|record| {
            let origin = if record.origin == "core" || !is_medusa {
                String::new()
            } else {
                format!(" [{}]", record.origin)
            };
            report::printable(&format!(
                "{:6} {:width$}  {}{origin}",
                record.method, record.path, record.summary
            )) + "\n"
        });
        report::data(&lines.collect::<String>())?;
    }
    Ok(Outcome::Success)
}
