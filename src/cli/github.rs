//! `--github`: workflow commands on stdout, and the step's outputs.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::build::Built;
use super::output::Output;
use super::report;
use crate::diagnostic::{Place, SourceError};
use crate::document::tree;
use crate::openapi::naming;
use crate::project;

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

    let Some(target) = std::env::var_os("GITHUB_OUTPUT") else { return Ok(()) };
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
    let file = OpenOptions::new().append(true).create(true).open(target);
    file.and_then(|mut file| file.write_all(text.concat().as_bytes()))
        .context("cannot write to GITHUB_OUTPUT")
}

fn annotate(level: &str, position: &str, title: &str, message: &str) -> Result<()> {
    report::data(&format!("::{level} {position}title={title}::{}\n", escape(message)))
}

fn position(place: &Place) -> String {
    format!("{}line={},col={},", file(&place.file), place.line, place.column)
}

/// GitHub finds a file by its path in the repository.
fn file(path: &Path) -> String {
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map_or(PathBuf::from("."), PathBuf::from);
    let path = real(path);
    let relative = project::slashed(path.strip_prefix(real(&workspace)).unwrap_or(&path));
    format!("file={},", escape(&relative).replace(':', "%3A").replace(',', "%2C"))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
