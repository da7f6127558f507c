//! Compares two documents by what they mean to a caller.

mod access;
mod change;
mod comparison;
mod defaults;
mod graph;
mod matching;
mod operation;
mod pair;
mod print;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value as Json;

pub use change::{Change, Kind, Line, Severity};
pub use print::{Style, json};

use crate::document::{Document, is_served, paths};
use crate::openapi::dialect::Dialect;
use comparison::Comparison;
use operation::Operation;

/// The changes from `old` to `new`, the gravest first. Either may be OpenAPI 3.0 or 3.1.
pub fn compare(old: &mut Json, new: &mut Json) -> Vec<Change> {
    rayon::join(|| Dialect::V31.convert(old), || Dialect::V31.convert(new));
    let (before, after) = rayon::join(|| index(old), || index(new));
    let mut comparison = Comparison::new(Document(old), Document(new));
    // A shared change is filed under the first operation that has it.
    for (key, operation) in
        before.iter().sorted_by_key(|(key, old)| after.get(key).unwrap_or(old).owner)
    {
        match after.get(key) {
            Some(successor) => comparison.operations(operation, successor),
            None => comparison.note(Kind::RouteRemoved, operation, "the route is gone".into()),
        }
    }
    for (_, operation) in after.iter().filter(|(key, _)| !before.contains_key(key)) {
        comparison.note(Kind::RouteAdded, operation, "the route is new".into());
    }
    comparison.webhooks(Document(old), Document(new));
    let mut changes = comparison.finish();
    changes.sort_by(|a, b| (a.severity, &a.operations[0]).cmp(&(b.severity, &b.operations[0])));
    changes
}

/// The served operations by pattern and method, since a parameter's name is nothing to a caller.
fn index(document: &Json) -> BTreeMap<(String, &str), Operation<'_>> {
    let served = Document(document).operations().filter(|it| is_served(it.node));
    served.map(|it| ((paths::pattern(it.path), it.method.name()), Operation::new(it))).collect()
}
