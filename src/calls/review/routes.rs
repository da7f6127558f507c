//! Finds the route that answers a path, in which some parts (holes) may be unknown.

use itertools::Itertools;

use crate::api::{Method, Operation};
use crate::calls::url::{HOLE, known_start, shown};
use crate::document::paths::{self, segments};

pub enum Answer<'a> {
    /// The first is meant, unless a hole stands for a fixed segment of another.
    Routes(Vec<&'a Operation>),
    /// This one, if the hole at the end is a query.
    Likely(&'a Operation),
    /// The holes leave it open.
    Open,
    None,
}

pub struct Routes<'a>(Vec<(&'a Operation, Vec<&'a str>)>);

fn is_parameter(segment: &str) -> bool {
    segment.contains('{')
}

fn may_be(expected: &str, actual: &str) -> bool {
    let start = known_start(actual);
    is_parameter(expected)
        || expected.eq_ignore_ascii_case(actual)
        || (start != actual
            && expected.starts_with(start)
            && expected.ends_with(actual.rsplit(HOLE).next().unwrap_or_default()))
}

fn all_may_be(expected: &[&str], actual: &[&str]) -> bool {
    expected.iter().zip(actual).all(|(expected, actual)| may_be(expected, actual))
}

/// Whether it fits where each hole is within one segment.
pub fn fits(expected: &[&str], has_catch_all: bool, actual: &[&str]) -> bool {
    (expected.len() == actual.len() || (has_catch_all && actual.len() > expected.len()))
        && all_may_be(expected, actual)
}

/// Whether it fits where the holes stand for one segment or more.
fn fits_loosely(expected: &[&str], has_catch_all: bool, actual: &[&str]) -> bool {
    let has_hole = |it: &&str| it.contains(HOLE);
    let Some((first, last)) =
        actual.iter().position(has_hole).zip(actual.iter().rposition(has_hole))
    else {
        return false;
    };
    let (start, end) = (known_start(actual[first]), &actual[last + 1..]);
    let goes_on = expected.get(first).is_none_or(|it| is_parameter(it) || it.starts_with(start));
    let least = first + end.len() + usize::from(start.is_empty() || !end.is_empty());
    let is_same = |(own, it): (&&str, &&str)| own.eq_ignore_ascii_case(it);
    let ends_so =
        expected.len() >= least && expected.iter().rev().zip(end.iter().rev()).all(is_same);
    all_may_be(expected, &actual[..first]) && goes_on && (ends_so || has_catch_all)
}

impl<'a> Routes<'a> {
    pub fn new(operations: &'a [Operation]) -> Self {
        // A server of a single-page app sends its page for any path, which helps no call.
        let is_fallback = |it: &&Operation| {
            let mut types = it.responses.values().flat_map(|it| it.content.keys());
            it.catch_all.is_some()
                && segments(&it.path).count() == 1
                && it.method == Method::Get
                && !types.any(|it| it.ends_with("json"))
        };
        Routes(
            operations
                .iter()
                .filter(|it| !is_fallback(it))
                .map(|it| (it, segments(&it.path).collect()))
                .collect(),
        )
    }

    pub fn answer(&self, method: Option<Method>, path: &str) -> Answer<'a> {
        let has_method = |it: &Operation| {
            Some(it.method) == method || (method, it.method) == (Some(Method::Head), Method::Get)
        };
        let stem = path.trim_end_matches(HOLE);
        if stem != path && stem.ends_with(|it: char| it.is_alphanumeric()) {
            match self.answer(method, stem) {
                Answer::Routes(all) => return Answer::Likely(all[0]),
                _ if self.has_loosely(path) => return Answer::Open,
                _ => return Answer::None,
            }
        }
        let actual = segments(path).collect_vec();
        let fitting = self.0.iter().filter(|(it, own)| fits(own, it.catch_all.is_some(), &actual));
        let (meant, others): (Vec<_>, Vec<_>) = fitting.partition(|(_, own)| {
            own.iter().zip(&actual).all(|(own, it)| is_parameter(own) || !it.contains(HOLE))
        });
        let best = meant.iter().map(|it| it.0).filter(|it| has_method(it));
        let best = best.min_by_key(|it| (it.catch_all.is_some(), paths::precedence(&it.path)));
        let rivals = others.iter().map(|it| it.0).filter(|it| has_method(it)).collect_vec();
        let is_plain = !matches!(method, None | Some(Method::Options));
        match best {
            _ if actual.iter().all(|it| known_start(it).is_empty()) && !actual.is_empty() => {
                Answer::Open
            }
            Some(best) => Answer::Routes([vec![best], rivals].concat()),
            None if !rivals.is_empty() => Answer::Open,
            None if !meant.is_empty() && is_plain => Answer::None,
            None if !meant.is_empty() || self.has_loosely(path) => Answer::Open,
            None => Answer::None,
        }
    }

    fn has_loosely(&self, path: &str) -> bool {
        let actual = segments(path).collect_vec();
        self.0.iter().any(|(it, own)| fits_loosely(own, it.catch_all.is_some(), &actual))
    }

    /// Whether some route starts with the same fixed segment as a path.
    pub fn has_audience(&self, path: &str) -> bool {
        let first = segments(path).next().map(known_start);
        first.is_some() && self.0.iter().any(|(_, own)| own.first().copied() == first)
    }

    /// What a good part of the routes start with, from the shortest.
    pub fn prefixes(&self) -> Vec<String> {
        let starts = self.0.iter().flat_map(|(_, own)| (1..own.len().min(4)).map(|it| &own[..it]));
        let counts = starts.filter(|it| !it.iter().any(|it| is_parameter(it))).counts();
        let usual = counts.into_iter().filter(|(_, count)| count * 10 >= self.0.len());
        let usual = usual.map(|(it, _)| format!("/{}", it.join("/")));
        usual.chain([String::new()]).sorted_by_key(|it| (it.len(), it.clone())).collect()
    }

    pub fn nearest(&self, method: Option<Method>, path: &str) -> Option<&'a Operation> {
        let path = shown(path);
        let mut by_path = paths::distance_from(&path);
        let mut distance = |it: &'a Operation| {
            let is_update = |it| matches!(it, Method::Post | Method::Put | Method::Patch);
            let by_method = match method {
                Some(method) if method == it.method => 0.0,
                Some(method) if is_update(method) && is_update(it.method) => 0.2,
                _ => 0.4,
            };
            by_path(&it.path) + by_method
        };
        let all = self.0.iter().map(|(it, _)| (distance(it), *it));
        all.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
    }
}
