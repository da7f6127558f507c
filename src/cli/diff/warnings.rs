//! Tells the warnings that are new since a revision from those that it had too.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::cli::{github, report};
use crate::diagnostic::{Code, Diagnostic};
use crate::diff::Style;

/// What stays of a warning while lines move, and while it touches more or fewer operations.
pub type Mark = (Code, String, String);

pub fn mark(warning: &Diagnostic, root: &Path) -> Mark {
    (warning.code, report::file(&warning.place.file, root), warning.cause().into())
}

pub struct Warnings {
    new: Vec<Diagnostic>,
    old: usize,
}

impl Warnings {
    pub fn since(before: &[Mark], now: &[Diagnostic], root: &Path) -> Warnings {
        let mut left = before.iter().cloned().counts();
        let is_new = |warning: &&Diagnostic| {
            let count = left.get_mut(&mark(warning, root)).filter(|it| **it > 0);
            count.map(|it| *it -= 1).is_none()
        };
        let new = now.iter().filter(is_new).cloned().collect_vec();
        Warnings { old: now.len() - new.len(), new }
    }

    pub fn json(&self, root: &Path) -> Json {
        let one = |Diagnostic { place, code, message, remedy }: &Diagnostic| {
            let file = report::file(&place.file, root);
            json!({ "code": code.name(), "file": file, "line": place.line, "message": message, "remedy": remedy })
        };
        json!({ "new": self.new.iter().map(one).collect_vec(), "old": self.old })
    }

    /// What follows the changes, in text or Markdown.
    pub fn print(&self, style: Style, root: &Path) -> String {
        let new = match style {
            _ if self.new.is_empty() => String::new(),
            Style::Markdown => {
                format!("\n{}", github::summary("New warnings", &self.new).trim_end()) + "\n"
            }
            _ => {
                let text = report::warnings_text(&self.new, root);
                format!(
                    "\nNew warnings ({})\n{}",
                    self.new.len(),
                    anstream::adapter::strip_str(&text)
                )
            }
        };
        match self.old {
            0 => new,
            1 => new + "\n1 warning was there before.\n",
            count => format!("{new}\n{count} warnings were there before.\n"),
        }
    }
}
