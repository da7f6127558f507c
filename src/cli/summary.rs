//! The few lines that end a run.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::output::Output;
use super::report::{nearby, printable, say};
use crate::api::{Evidence, Method};
use crate::document::{Document, Operation, evidence, is_error, tree};
use crate::openapi::{BaseKind, Stamp};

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

/// How much is known of some operations.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    by_origin: BTreeMap<String, usize>,
    bodies: usize,
    known_bodies: usize,
    known_replies: usize,
    known_logins: usize,
}

impl Tally {
    /// Adds the operations that pass a test.
    pub fn with(mut self, document: &Json, is_counted: impl Fn(&Json) -> bool) -> Tally {
        let all = tree::operations(document).filter(|(.., it)| is_counted(it));
        let document = Document(document);
        let is_described = |holder: &Json| {
            let holder = document.follow(holder);
            let mut content = tree::entries(&holder["content"]).peekable();
            match content.peek() {
                None => evidence(holder) != Evidence::Unknown,
                Some(_) => content.any(|(_, it)| has_type(document, &it["schema"], DEPTH)),
            }
        };
        for (path, method, node) in all {
            let origin = node["x-origin"].as_str().unwrap_or("custom");
            *self.by_origin.entry(origin.into()).or_default() += 1;
            if let Some(body) = node.get("requestBody") {
                self.bodies += 1;
                self.known_bodies += usize::from(is_described(body));
            }
            let mut replies = tree::entries(&node["responses"]);
            self.known_replies +=
                usize::from(replies.any(|(status, it)| !is_error(status) && is_described(it)));
            let operation =
                Method::parse(method).map(|method| Operation { document, method, path, node });
            self.known_logins +=
                usize::from(operation.is_some_and(|it| it.login_doubt().is_none()));
        }
        self
    }

    pub fn describe(&self, stamp: &Stamp) -> String {
        let base = match stamp.base {
            BaseKind::Annotated => "core from its package, with its published prose",
            BaseKind::Published => "core from its published documents",
            BaseKind::Package => "core from its package",
            BaseKind::File => "core from the given files",
            BaseKind::None => "without core",
        };
        let backend = match &stamp.medusa {
            Some(version) => format!("Medusa {version}, {base}"),
            None => stamp.backend.name().into(),
        };
        let Tally { by_origin, bodies, known_bodies, known_replies, known_logins } = self;
        let all = by_origin.values().sum();
        let origins =
            by_origin.iter().map(|(origin, number)| format!("{number} {origin}")).join(", ");
        let origins = match all == 0 || stamp.medusa.is_none() {
            true => String::new(),
            false => format!(": {}", printable(&origins)),
        };
        format!(
            "{backend}\n{}{origins}\nKnown: {known_bodies} of {bodies} request bodies, \
             {known_replies} of {all} responses, {known_logins} of {all} logins",
            count(all, "operation"),
        )
    }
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
