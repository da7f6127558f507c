//! `--github`: workflow commands on stdout, the job summary and the step's outputs.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::build::Built;
use super::output::Output;
use super::report;
use crate::calls::Finding;
use crate::calls::print::Page;
use crate::diagnostic::{Diagnostic, Place, SourceError};
use crate::document::tree;
use crate::openapi::naming;
use crate::{markdown, project};

/// GitHub drops a step's whole summary above 1 MiB, and the Action's diff shares that room.
const MAX_SUMMARY_BYTES: usize = 400 * 1024;

pub fn error(error: &anyhow::Error) -> Result<()> {
    let (at, message) = match error.downcast_ref::<SourceError>() {
        Some(fault) => (position(&fault.place), fault.message.clone()),
        None => (String::new(), format!("{error:#}")),
    };
    annotate("error", &at, "oas-extract", &message)
}

pub fn stale(document: &Output) -> Result<()> {
    let message = "The files are stale. Run oas-extract, and commit the result.";
    annotate("error", &file(&document.file), "oas-extract", message)
}

/// `outputs` are the document and the records.
pub fn report(built: &Built, outputs: &[Output; 2], stale: &[bool]) -> Result<()> {
    for warning in &built.warnings {
        let message = format!("{}\n{}", warning.message, warning.remedy);
        annotate("warning", &position(&warning.place), warning.code.name(), &message)?;
    }

    if !built.warnings.is_empty() {
        append("GITHUB_STEP_SUMMARY", &summary("Warnings", &built.warnings))?;
    }

    let operations = || tree::operations(&built.document);
    let values = [
        ("document", std::path::absolute(&outputs[0].file)?.display().to_string()),
        ("records", std::path::absolute(&outputs[1].file)?.display().to_string()),
        ("operations", operations().count().to_string()),
        (
            "custom-operations",
            operations().filter(|(.., it)| it["x-origin"] == "custom").count().to_string(),
        ),
        ("warnings", built.warnings.len().to_string()),
        ("changed", stale.contains(&true).to_string()),
    ];
    let text = values.map(|(name, value)| {
        // No value holds its own hash, so none can end early and add an output.
        let end = naming::sha256(value.as_bytes());
        format!("{name}<<{end}\n{value}\n{end}\n")
    });
    append("GITHUB_OUTPUT", &text.concat())
}

pub fn calls(page: &Page) -> Result<()> {
    for Finding { kind, place, route, message } in &page.review.findings {
        let at = route
            .map(|it| format!("\nThe route is at {}:{}.", (page.file)(&it.place), it.place.line));
        let level = if kind.fails() { "error" } else { "warning" };
        annotate(
            level,
            &position(place),
            kind.name(),
            &(message.clone() + &at.unwrap_or_default()),
        )?;
    }
    append("GITHUB_STEP_SUMMARY", &format!("## Calls\n\n{}\n", page.markdown()))?;
    append("GITHUB_OUTPUT", &format!("call-findings={}\n", page.review.findings.len()))?;
    report::data(&(page.totals() + "\n"))
}

/// GitHub shows only ten of a step's warning annotations, so this table has them all.
pub fn summary(title: &str, warnings: &[Diagnostic]) -> String {
    let count = warnings.len();
    let mut text =
        format!("## {title} ({count})\n\n| Where | Code | Cause | Remedy |\n|---|---|---|---|\n");
    for (shown, Diagnostic { place, code, message, remedy }) in warnings.iter().enumerate() {
        let at = format!("{}:{}:{}", in_repository(&place.file), place.line, place.column);
        let [at, message, remedy] = [&at, message, remedy].map(|it| markdown::cell(it));
        let row = format!("| {at} | {code} | {message} | {remedy} |\n");
        if text.len() + row.len() > MAX_SUMMARY_BYTES {
            return format!("{text}\nAnd {} more, in the step's log.\n\n", count - shown);
        }
        text += &row;
    }
    text + "\n"
}

/// Adds to the file that the runner names in this variable, if it does.
fn append(variable: &str, text: &str) -> Result<()> {
    let Some(target) = std::env::var_os(variable) else { return Ok(()) };
    let file = OpenOptions::new().append(true).create(true).open(target);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write to {variable}"))
}

fn annotate(level: &str, position: &str, title: &str, message: &str) -> Result<()> {
    report::data(&format!("::{level} {position}title={title}::{}\n", escape(message)))
}

fn position(place: &Place) -> String {
    format!("{}line={},col={},", file(&place.file), place.line, place.column)
}

fn file(path: &Path) -> String {
    format!("file={},", escape(&in_repository(path)).replace(':', "%3A").replace(',', "%2C"))
}

/// GitHub finds a file by its path in the repository.
fn in_repository(path: &Path) -> String {
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map_or(PathBuf::from("."), PathBuf::from);
    let path = real(path);
    project::slashed(path.strip_prefix(real(&workspace)).unwrap_or(&path))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
