//! Changes as text, Markdown or JSON.

use std::fmt::Write;

use itertools::Itertools;
use serde_json::json;

use super::{Change, Severity};

/// GitHub refuses a job summary of more than a megabyte.
const MAX_MARKDOWN_ROWS: usize = 300;
const MAX_CELL_CHARACTERS: usize = 200;

const SECTIONS: [(Severity, &str); 5] = [
    (Severity::Exposing, "Exposing"),
    (Severity::Suspect, "Suspect"),
    (Severity::Breaking, "Breaking"),
    (Severity::LostCoverage, "Lost coverage"),
    (Severity::Safe, "Safe"),
];

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Style {
    #[default]
    Text,
    Markdown,
    Json,
}

impl Style {
    pub fn print(self, changes: &[Change]) -> String {
        match self {
            Style::Json => format!("{:#}\n", json!({ "format": 1, "changes": changes })),
            _ if changes.is_empty() => "No API changes.\n".into(),
            Style::Text => sections(changes, text),
            Style::Markdown => sections(changes, markdown),
        }
    }
}

fn sections(changes: &[Change], print: fn(&str, &[&Change]) -> String) -> String {
    let printed = SECTIONS.iter().filter_map(|&(severity, title)| {
        let own: Vec<_> = changes.iter().filter(|change| change.severity == severity).collect();
        (!own.is_empty()).then(|| print(&format!("{title} ({})", own.len()), &own))
    });
    printed.collect::<Vec<_>>().join("\n")
}

fn others(change: &Change) -> String {
    match change.operations.len() - 1 {
        0 => String::new(),
        more => format!(" (also in {more} more)"),
    }
}

/// The first operation, with the feature flag that it is behind.
fn heading(change: &Change) -> String {
    let operation = &change.operations[0];
    match change.feature_flag.as_ref().map(|it| it.as_str()) {
        Some(Some(flag)) => format!("{operation} (behind the feature flag {flag})"),
        Some(None) => format!("{operation} (behind a feature flag)"),
        None => operation.to_string(),
    }
}

fn text(title: &str, changes: &[&Change]) -> String {
    let mut out = format!("{title}\n");
    for (operation, own) in &changes.iter().chunk_by(|change| heading(change)) {
        writeln!(out, "  {}", one_line(&operation)).ok();
        for change in own {
            let what =
                [&change.at, &change.message].into_iter().filter(|it| !it.is_empty()).join(": ");
            writeln!(out, "    {}{} [{}]", one_line(&what), others(change), change.kind.name())
                .ok();
        }
    }
    out
}

fn markdown(title: &str, changes: &[&Change]) -> String {
    let mut out =
        format!("### {title}\n\n| Operation | Where | Change | Kind |\n|---|---|---|---|\n");
    for change in changes.iter().take(MAX_MARKDOWN_ROWS) {
        let [operation, at, message] = [&*heading(change), &change.at, &change.message].map(cell);
        writeln!(
            out,
            "| {operation}{} | {at} | {message} | {} |",
            others(change),
            change.kind.name()
        )
        .ok();
    }
    if changes.len() > MAX_MARKDOWN_ROWS {
        writeln!(out, "\nAnd {} more.", changes.len() - MAX_MARKDOWN_ROWS).ok();
    }
    out
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn cell(text: &str) -> String {
    crate::markdown::cell(&text.chars().take(MAX_CELL_CHARACTERS).collect::<String>())
}
