//! The calls in the working tree that each breaking change breaks.

use std::path::Path;

use itertools::Itertools;

use crate::api::Operation;
use crate::calls::{self, Finding, Reading, Review};
use crate::cli::calls::file;
use crate::diagnostic::Place;
use crate::diff::{Change, Kind, Line, Severity};
use crate::document::paths;

/// `reviews` hold the same calls against the old routes and the new.
pub fn name(changes: &mut [Change], reviews: [&Review; 2], root: &Path) {
    for change in changes.iter_mut().filter(|it| it.severity == Severity::Breaking) {
        let line = |it: &Place| Line { file: file(it, root), line: Some(it.line) };
        change.callers = broken(change, reviews).into_iter().map(line).sorted().dedup().collect();
    }
}

fn broken<'a>(change: &Change, [before, after]: [&Review<'a>; 2]) -> Vec<&'a Place> {
    let is_touched = |route: &Operation| change.operations.iter().any(|it| is_named(route, it));
    let calling = |review: &Review<'a>| {
        let all = review.checked.iter().filter(|it| it.1.iter().any(|it| is_touched(it)));
        all.map(|it| it.0).collect()
    };
    let reading = |is_hit: fn(&Reading, &[&str]) -> bool| {
        let hits = |read: &&Reading| {
            let fields = change.fields.iter().filter(|(name, _)| is_named(read.route, name));
            fields.into_iter().any(|(_, field)| is_hit(read, &steps(field)))
        };
        after.readings.iter().filter(hits).map(|it| it.place).collect()
    };
    match change.kind {
        Kind::RouteRemoved => calling(before),
        Kind::RouteFails | Kind::RouteFlagged => calling(after),
        Kind::ResponseFieldRemoved | Kind::ResponseFieldOptional | Kind::ResponseWidened => {
            reading(|read, field| keys(read).starts_with(field))
        }
        // The record lies at the top of the reply, or under one key.
        Kind::DefaultFieldRemoved => reading(|read, field| {
            let (keys, field) = (keys(read), field.strip_suffix(&["*"]).unwrap_or(field));
            let starts = |at| keys.get(at..).is_some_and(|it: &[&str]| it.starts_with(field));
            read.takes_defaults && !field.is_empty() && (starts(0) || starts(1))
        }),
        Kind::RequestFieldRequired | Kind::RequestFieldRemoved | Kind::RequestNarrowed => {
            let is_about = |finding: &Finding| {
                let names = finding.message.split('`').skip(1).step_by(2).map(steps).collect_vec();
                let mut fields = change.fields.iter().map(|(_, it)| steps(it));
                change.fields.is_empty() || fields.any(|it| it.is_empty() || names.contains(&it))
            };
            let is_new = |finding: &Finding| {
                !before
                    .findings
                    .iter()
                    .any(|it| (it.place, &it.message) == (finding.place, &finding.message))
            };
            let of_requests = after
                .findings
                .iter()
                .filter(|it| matches!(it.kind, calls::Kind::Refused | calls::Kind::Ignored));
            let found = of_requests
                .filter(|it| it.route.is_some_and(is_touched) && is_about(it) && is_new(it));
            found.map(|it| it.place).collect()
        }
        _ => Vec::new(),
    }
}

fn is_named(route: &Operation, name: &str) -> bool {
    name.split_once(' ').is_some_and(|(method, path)| {
        method == route.method.name() && paths::pattern(path) == paths::pattern(&route.path)
    })
}

/// The names in a path such as `cart.items[].title`.
fn steps(path: &str) -> Vec<&str> {
    path.split(['.', '[', ']']).filter(|it| !it.is_empty()).collect()
}

fn keys<'a>(read: &Reading<'a>) -> Vec<&'a str> {
    read.keys.iter().flat_map(|it| steps(it)).collect()
}
