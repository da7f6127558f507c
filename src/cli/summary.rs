//! The few lines that end a run.

use itertools::Itertools;
use serde_json::Value as Json;

use super::build::Built;
use super::output::Output;
use super::report::{nearby, printable, say};
use crate::api::Evidence;
use crate::document::{Document, evidence, is_error, tree};
use crate::openapi::BaseKind;

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn counts(built: &Built) {
    let base = match built.stamp.base {
        BaseKind::Annotated => "core from its package, with its published prose",
        BaseKind::Published => "core from its published documents",
        BaseKind::Package => "core from its package",
        BaseKind::File => "core from the given files",
        BaseKind::None => "without core",
    };
    let backend = match &built.stamp.medusa {
        Some(version) => format!("Medusa {version}, {base}"),
        None => built.stamp.backend.name().into(),
    };
    let all: Vec<_> = tree::operations(&built.document).map(|(_, _, it)| it).collect();
    let origins = all.iter().counts_by(|it| it["x-origin"].as_str().unwrap_or("custom"));
    let origins =
        origins.iter().sorted().map(|(origin, number)| format!("{number} {origin}")).join(", ");
    let is_known =
        |part: &Json| evidence(Document(&built.document).follow(part)) != Evidence::Unknown;
    let bodies: Vec<_> = all.iter().filter_map(|it| it.get("requestBody")).collect();
    let has_known_reply = |operation: &&&Json| {
        let mut replies = tree::entries(&operation["responses"]);
        replies.any(|(status, reply)| !is_error(status) && is_known(reply))
    };
    say(format_args!(
        "{backend}\n{}{}\nKnown: {} of {} request bodies, {} of {} responses; {}",
        count(all.len(), "operation"),
        if all.is_empty() || built.stamp.medusa.is_none() {
            String::new()
        } else {
            format!(": {}", printable(&origins))
        },
        bodies.iter().filter(|body| is_known(body)).count(),
        bodies.len(),
        all.iter().filter(has_known_reply).count(),
        all.len(),
        count(built.warnings.len(), "warning"),
    ));
}

pub fn files(outputs: &[Output], written: &[bool]) {
    for (output, &is_written) in outputs.iter().zip(written) {
        let verb = if is_written { "Wrote" } else { "Unchanged:" };
        say(format_args!("{verb} {}", nearby(&output.file)));
    }
}
