//! A review as text, Markdown or JSON.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::review::{Finding, Review, name_of};
use crate::api::Operation;
use crate::diagnostic::Place;
use crate::markdown;

/// GitHub drops a step's whole summary above 1 MiB.
const MAX_ROWS: usize = 300;
const UNCONFIRMED: &str =
    "Unconfirmed, as the call may never be made, or some routes could not be read";

pub struct Page<'a> {
    pub review: &'a Review<'a>,
    /// The routes with no caller, where they are asked for.
    pub unused: Option<Vec<&'a Operation>>,
    pub lists_unresolved: bool,
    /// Names the file of a place.
    pub file: &'a dyn Fn(&Place) -> String,
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Page<'_> {
    fn at(&self, place: &Place) -> String {
        format!("{}:{}", (self.file)(place), place.line)
    }

    pub fn totals(&self) -> String {
        let Review { findings, unconfirmed, silenced, checked, unresolved, elsewhere, .. } =
            self.review;
        let unconfirmed = match unconfirmed.len() {
            0 => String::new(),
            count => format!(", {count} unconfirmed"),
        };
        let silenced = if *silenced > 0 { format!(", {silenced} silenced") } else { String::new() };
        format!(
            "{}{unconfirmed}{silenced}. {} checked, {} not resolved, {} to other servers.",
            counted(findings.len(), "finding"),
            counted(checked.len(), "call"),
            unresolved.len(),
            elsewhere.len()
        )
    }

    pub fn text(&self) -> String {
        let finding = |it: &Finding| {
            let route = it.route.map(|it| format!("  route  {}\n", self.at(&it.place)));
            let (kind, message) = (it.kind.name(), it.message.replace('\n', " "));
            format!(
                "{kind}: {message}\n  call   {}\n{}\n",
                self.at(it.place),
                route.unwrap_or_default()
            )
        };
        let mut text = self.review.findings.iter().map(finding).join("");
        if let all @ [_, ..] = &self.review.unconfirmed[..] {
            let lines = all.iter().map(|it| format!("  {}: {}\n", self.at(it.place), it.message));
            text += &format!("{UNCONFIRMED}\n{}\n", lines.format(""));
        }
        if let Some(unused) = &self.unused {
            let lines =
                unused.iter().map(|it| format!("  {}  {}\n", name_of(it), self.at(&it.place)));
            text += &format!(
                "{} with no caller in sight\n{}\n",
                counted(unused.len(), "route"),
                lines.format("")
            );
        }
        if self.lists_unresolved {
            let lines = self.review.unresolved.iter().map(|it| format!("  {}\n", self.at(it)));
            text += &format!("Not resolved\n{}\n", lines.format(""));
        }
        text + &self.totals() + "\n"
    }

    pub fn markdown(&self) -> String {
        let findings = self.review.findings.iter().map(|it| {
            let route = it.route.map(|it| self.at(&it.place)).unwrap_or_default();
            vec![it.kind.name().into(), self.at(it.place), it.message.replace('`', ""), route]
        });
        let unconfirmed = self
            .review
            .unconfirmed
            .iter()
            .map(|it| vec![self.at(it.place), it.message.replace('`', "")]);
        let unused = self.unused.iter().flatten().map(|it| vec![name_of(it), self.at(&it.place)]);
        let unresolved = self.review.unresolved.iter().filter(|_| self.lists_unresolved);
        [
            table(&["Kind", "Call", "Finding", "Route"], findings.collect()),
            table(&["Call", UNCONFIRMED], unconfirmed.collect()),
            table(&["Route with no caller in sight", "Where"], unused.collect()),
            table(&["Call that is not resolved"], unresolved.map(|it| vec![self.at(it)]).collect()),
            self.totals() + "\n",
        ]
        .concat()
    }

    pub fn json(&self) -> Json {
        let place = |it: &Place| json!({ "file": (self.file)(it), "line": it.line });
        let route = |it: &Operation| json!({ "operation": name_of(it), "file": (self.file)(&it.place), "line": it.place.line });
        let finding = |it: &Finding| {
            json!({
                "kind": it.kind.name(),
                "file": (self.file)(it.place),
                "line": it.place.line,
                "message": it.message,
                "route": it.route.map(route),
            })
        };
        let Review { findings, unconfirmed, silenced, checked, unresolved, elsewhere, .. } =
            self.review;
        let call = |(at, routes): &(&Place, Vec<&Operation>)| {
            let names = routes.iter().map(|it| name_of(it)).unique().collect_vec();
            json!({ "file": (self.file)(at), "line": at.line, "operations": names })
        };
        let mut all = json!({
            "findings": findings.iter().map(finding).collect_vec(),
            "unconfirmed": unconfirmed.iter().map(finding).collect_vec(),
            "silenced": silenced,
            "checked": checked.iter().map(call).collect_vec(),
            "unresolved": unresolved.iter().map(|it| place(it)).collect_vec(),
            "elsewhere": elsewhere.iter().map(|it| place(it)).collect_vec(),
        });
        if let Some(unused) = &self.unused {
            all["unused"] = unused.iter().map(|it| route(it)).collect();
        }
        all
    }
}

fn table(heads: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let line = |row: &Vec<String>| {
        format!("| {} |\n", row.iter().map(|it| markdown::cell(it)).join(" | "))
    };
    let more = rows.len().checked_sub(MAX_ROWS).filter(|it| *it > 0);
    let more = more.map(|it| format!("And {it} more.\n\n")).unwrap_or_default();
    let body = rows.iter().take(MAX_ROWS).map(line).join("");
    format!("| {} |\n|{}\n{body}\n{more}", heads.join(" | "), "---|".repeat(heads.len()))
}
