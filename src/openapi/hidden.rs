//! Keeps a route that a document leaves out from being called through one that it lists.
//!
//! `/orders/{id}` also fits `/orders/export`. Where that route is left out, the listed one gets
//! `x-reserved-paths: ["/*/5f0c1a9e"]`: for each segment `*`, or a digest of what the hidden route
//! has there. So a call can be tested against the route, which is not named.

use std::collections::BTreeSet;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

use super::naming::sha256;
use crate::document::is_served;
use crate::document::paths::{self, leading_parameter, segments};
use crate::document::tree::{self};

const KEY: &str = "x-reserved-paths";
const ANY: &str = "*";

/// The method and pattern of every route that a document has listed at some time.
#[derive(Default)]
pub struct Routes(BTreeSet<(String, String)>);

impl Routes {
    pub fn note(&mut self, document: &Json) {
        let served = tree::operations(document).filter(|(.., it)| is_served(it));
        self.0.extend(served.map(|(path, method, _)| (method.to_owned(), paths::pattern(path))));
    }

    /// Marks each operation that fits a path of a route which is no longer listed.
    pub fn reserve_hidden(mut self, document: &mut Json) {
        for (path, method, _) in tree::operations(document) {
            self.0.remove(&(method.to_owned(), paths::pattern(path)));
        }
        let hidden = self.0.iter().map(|(method, path)| (method.as_str(), parse(path)));
        let hidden = hidden.into_group_map_by(|(method, route)| (*method, route.len()));
        for (path, method, operation) in tree::operations_mut(document) {
            let listed = parse(path);
            let rivals = hidden.get(&(method, listed.len())).into_iter().flatten();
            let reserved: BTreeSet<_> =
                rivals.filter_map(|(_, route)| reservation(path, &listed, route)).collect();
            if !reserved.is_empty() {
                operation[KEY] = reserved.into_iter().collect();
            }
        }
    }
}

/// Whether `path`, which fits the operation at `template`, leads to a hidden route instead.
pub fn is_reserved(operation: &Json, template: &str, path: &str) -> bool {
    let fits = |(wanted, segment): (&str, &str)| {
        let value = normal(segment);
        // A proxy may decode a slash, which the server then ignores at the end.
        let value = value.trim_end_matches('/');
        let marks = value.match_indices(|c: char| !c.is_ascii_alphanumeric());
        let mut endings = marks.map(|(at, _)| Segment::Parameter(value[at..].to_owned()));
        wanted == ANY
            || Segment::Fixed(value.to_owned()).digest(template) == wanted
            || endings.any(|ending| ending.digest(template) == wanted)
    };
    let mut reserved = tree::items(&operation[KEY]).iter().filter_map(Json::as_str);
    reserved.any(|entry| segments(entry).zip(segments(path)).all(fits))
}

enum Segment {
    Fixed(String),
    /// With what follows it, such as the `.pdf` of `{id}.pdf`.
    Parameter(String),
}

impl Segment {
    /// Salted, so that one word has another digest under each route.
    fn digest(&self, template: &str) -> String {
        let (kind, text) = match self {
            Segment::Fixed(text) => ("/", text),
            Segment::Parameter(ending) => ("/{}", ending),
        };
        sha256([&paths::pattern(template), kind, text].concat().as_bytes())[..8].to_owned()
    }
}

/// Express ignores case.
fn normal(segment: &str) -> String {
    percent_decode_str(segment).decode_utf8_lossy().to_lowercase()
}

fn parse(template: &str) -> Vec<Segment> {
    let segment = |text| match leading_parameter(text) {
        Some((_, ending)) => Segment::Parameter(normal(ending)),
        None => Segment::Fixed(normal(text)),
    };
    segments(template).map(segment).collect()
}

/// The paths of `listed` that `hidden` answers, if there are any.
fn reservation(template: &str, listed: &[Segment], hidden: &[Segment]) -> Option<String> {
    use Segment::{Fixed, Parameter};
    let narrows = |pair: (&Segment, &Segment)| match pair {
        (Fixed(ours), Fixed(theirs)) => (ours == theirs).then_some(false),
        (Fixed(ours), Parameter(ending)) => ours.ends_with(ending).then_some(false),
        (Parameter(ending), Fixed(theirs)) => theirs.ends_with(ending).then_some(true),
        (Parameter(ours), Parameter(theirs)) if ours.ends_with(theirs) => Some(false),
        (Parameter(ours), Parameter(theirs)) => theirs.ends_with(ours).then_some(true),
    };
    let pairs = listed.iter().zip(hidden);
    let narrowed: Vec<bool> = pairs.map(narrows).collect::<Option<_>>()?;
    // The server tries a fixed name before a parameter.
    let rank = |route: &[Segment]| route.iter().map(|it| matches!(it, Parameter(_))).collect_vec();
    if rank(listed) < rank(hidden) || !narrowed.contains(&true) {
        return None;
    }
    let spell = |(segment, is_narrowed): (&Segment, bool)| match is_narrowed {
        true => segment.digest(template),
        false => ANY.to_owned(),
    };
    Some(format!("/{}", hidden.iter().zip(narrowed).map(spell).format("/")))
}
