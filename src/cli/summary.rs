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

/// Through references, unions, lists and fields.
const DEPTH: usize = 8;

/// Whether a schema gives some value a type. An object or a list with nothing typed in it does not.
fn has_type(document: Document, schema: &Json, depth: usize) -> bool {
    let schema = document.follow(schema);
    let types =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let is_plain =
        |it: &Json| it.as_str().is_some_and(|it| !matches!(it, "object" | "array" | "null"));
    let cases =
        ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|it| schema[it].as_array()).flatten();
    let fields = tree::entries(&schema["properties"]).map(|(_, it)| it);
    let mut inner = cases
        .chain(fields)
        .chain(["items", "additionalProperties"].iter().filter_map(|it| schema.get(it)));
    types.iter().any(is_plain) || (depth > 0 && inner.any(|it| has_type(document, it, depth - 1)))
}

pub fn counts(built: &Built) -> String {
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
    let document = Document(&built.document);
    let is_described = |holder: &Json| {
        let holder = document.follow(holder);
        let mut content = tree::entries(&holder["content"]).peekable();
        match content.peek() {
            None => evidence(holder) != Evidence::Unknown,
            Some(_) => content.any(|(_, it)| has_type(document, &it["schema"], DEPTH)),
        }
    };
    let bodies: Vec<_> = all.iter().filter_map(|it| it.get("requestBody")).collect();
    let has_described_reply = |operation: &&&Json| {
        let mut replies = tree::entries(&operation["responses"]);
        replies.any(|(status, reply)| !is_error(status) && is_described(reply))
    };
    format!(
        "{backend}\n{}{}\nKnown: {} of {} request bodies, {} of {} responses, {} of {} logins",
        count(all.len(), "operation"),
        if all.is_empty() || built.stamp.medusa.is_none() {
            String::new()
        } else {
            format!(": {}", printable(&origins))
        },
        bodies.iter().filter(|body| is_described(body)).count(),
        bodies.len(),
        all.iter().filter(has_described_reply).count(),
        all.len(),
        document.operations().filter(|it| it.login_doubt().is_none()).count(),
        all.len(),
    )
}

pub fn say_counts(counts: &str, warnings: usize) {
    say(format_args!("{counts}; {}", count(warnings, "warning")));
}

pub fn files(outputs: &[Output], written: &[bool]) {
    for (output, &is_written) in outputs.iter().zip(written) {
        let verb = if is_written { "Wrote" } else { "Unchanged:" };
        say(format_args!("{verb} {}", nearby(&output.file)));
    }
}
