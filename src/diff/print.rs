//! Changes as text, Markdown or JSON.

use std::fmt::Write;

use itertools::Itertools;
use serde_json::json;

use super::{Change, Severity};

/// GitHub refuses a job summary of more than a megabyte.
const MAX_MARKDOWN_ROWS: usize = 300;
const MAX_MARKDOWN_CALLERS: usize = 5;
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
            Style::Json => format!("{:#}\n", json(changes)),
            _ if changes.is_empty() => "No API changes.\n".into(),
            Style::Text => sections(changes, text),
            Style::Markdown => sections(changes, markdown),
        }
    }
}

pub fn json(changes: &[Change]) -> serde_json::Value {
    json!({ "format": 1, "changes": changes })
}

fn sections(changes: &[Change], print: fn(&str, &[&Change]) -> String) -> String {
    let printed = SECTIONS.iter().filter_map(|&(severity, title)| {
        let own: Vec<_> = changes.iter().filter(|change| change.severity == severity).collect();
        (!own.is_empty()).then(|| print(&format!("{title} ({})", own.len()), &own))
    });
    printed.collect::<Vec<_>>().join("\n")
}

fn others(change: &Change) -> String {
    let more = change.operations.len() - 1;
    match (more.checked_sub(change.in_core), change.in_core) {
        _ if more == 0 => String::new(),
        (None, _) | (_, 0) => format!(" (also in {more} more)"),
        (Some(0), core) => format!(" (also in {core} of Medusa's)"),
        (Some(own), core) => format!(" (also in {own} more, and in {core} of Medusa's)"),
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
            if let Some(place) = &change.place {
                writeln!(out, "      at {}", one_line(&place.to_string())).ok();
            }
            for caller in &change.callers {
                writeln!(out, "      breaks {}", one_line(&caller.to_string())).ok();
            }
        }
    }
    out
}

fn markdown(title: &str, changes: &[&Change]) -> String {
    let extras = |change: &Change| [cell(&change.place.iter().join("")), callers(change)];
    // Only `--since` fills these.
    let is_filled = |at: &usize| changes.iter().any(|it| !extras(it)[*at].is_empty());
    let shown = (0..2).filter(is_filled).collect_vec();
    let row = |cells: [String; 2]| shown.iter().map(|at| format!(" {} |", cells[*at])).join("");
    let (titles, rule) =
        (row(["Source", "Breaks"].map(String::from)), "---|".repeat(4 + shown.len()));
    let mut out =
        format!("### {title}\n\n| Operation | Where | Change | Kind |{titles}\n|{rule}\n");
    for change in changes.iter().take(MAX_MARKDOWN_ROWS) {
        let [operation, at, message] = [&*heading(change), &change.at, &change.message].map(cell);
        let (kind, rest) = (change.kind.name(), row(extras(change)));
        writeln!(out, "| {operation}{} | {at} | {message} | {kind} |{rest}", others(change)).ok();
    }
    if changes.len() > MAX_MARKDOWN_ROWS {
        writeln!(out, "\nAnd {} more.", changes.len() - MAX_MARKDOWN_ROWS).ok();
    }
    out
}

fn callers(change: &Change) -> String {
    let shown =
        change.callers.iter().take(MAX_MARKDOWN_CALLERS).map(|it| cell(&it.to_string())).join(", ");
    match change.callers.len().saturating_sub(MAX_MARKDOWN_CALLERS) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn cell(text: &str) -> String {
    crate::markdown::cell(&text.chars().take(MAX_CELL_CHARACTERS).collect::<String>())
}
