//! Keeps a route that a document leaves out from being called through one that it lists.
//!
//! `/orders/{id}` also fits `/orders/export`. Where that route is left out, the listed one gets
//! `x-reserved-paths: ["/*/5f0c1a9e"]`: for each segment `*`, or a digest of what the hidden route
//! has there. So a call can be tested against the route, which is not named.
//!
//! A document has no order, so the same mark shows where an earlier listed route answers first.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;
use smallvec::SmallVec;

use super::naming::sha256;
use crate::api::{Api, Operation};
use crate::document::paths::{self, leading_parameter, parameter_name, segments};
use crate::document::tree::{self};
use crate::document::{Backend, Document, is_served};

const KEY: &str = "x-reserved-paths";
const ANY: &str = "*";

/// Every route that a document has listed at some time, by its method and pattern.
#[derive(Default)]
pub struct Routes(BTreeMap<(String, String), Route>);

#[derive(Clone, Copy, Default)]
struct Route {
    /// Where the server tries its routes in the order of their registration.
    position: Option<usize>,
    /// The segment that stands for one or more.
    catch_all: Option<usize>,
}

impl Routes {
    pub fn of(api: &Api, document: &Json) -> Routes {
        let goes_by_order = matches!(
            Document(document).backend(),
            Backend::Express | Backend::Hono | Backend::Nest
        );
        let entry = |it: &Operation| {
            let is_catch_all =
                |part| it.catch_all.is_some() && parameter_name(part) == it.catch_all.as_deref();
            let route = Route {
                position: goes_by_order.then_some(it.position),
                catch_all: segments(&it.path).position(is_catch_all),
            };
            (key(&it.method.name().to_lowercase(), &it.path), route)
        };
        let mut routes = Routes(api.operations.iter().map(entry).collect());
        routes.note(document);
        routes
    }

    pub fn note(&mut self, document: &Json) {
        for (path, method, _) in tree::operations(document).filter(|(.., it)| is_served(it)) {
            self.0.entry(key(method, path)).or_default();
        }
    }

    /// Each as its method and its pattern.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.keys().map(|(method, path)| (method.as_str(), path.as_str()))
    }

    /// Marks each operation that fits a path which another route may answer, where the document does
    /// not show that.
    pub fn reserve(&self, document: &mut Json) {
        let listed: BTreeSet<_> =
            tree::operations(document).map(|(path, method, _)| key(method, path)).collect();
        let rivals =
            self.0.iter().map(|(key, route)| (&key.0, parse(&key.1), route, listed.contains(key)));
        // A listed route that comes first by its fixed names does so in the document too.
        let rivals = rivals.filter(|(_, path, route, is_listed)| {
            !is_listed || route.position.is_some() && rank(path).any(|it| it)
        });
        let rivals = rivals.into_group_map_by(|(method, ..)| method.as_str());
        for (path, method, operation) in tree::operations_mut(document) {
            let ours = parse(path);
            let position = self.0.get(&key(method, path)).and_then(|it| it.position);
            let reserved = rivals.get(method).into_iter().flatten().filter_map(
                |(_, theirs, route, is_listed)| {
                    let theirs = stretched(theirs, route.catch_all, ours.len())?;
                    let narrowed = narrowed(&ours, theirs.clone())?;
                    let is_earlier =
                        route.position.zip(position).is_some_and(|(theirs, ours)| theirs < ours);
                    let order = rank(theirs.clone()).cmp(rank(&ours));
                    let is_reserved = match (is_listed, narrowed.contains(&true)) {
                        (true, narrows) => narrows && is_earlier && order.is_ge(),
                        (false, narrows) => is_earlier || narrows && order.is_le(),
                    };
                    let spell = |(segment, is_narrowed): (&Segment, bool)| match is_narrowed {
                        true => segment.digest(path),
                        false => ANY.to_owned(),
                    };
                    is_reserved.then(|| format!("/{}", theirs.zip(narrowed).map(spell).format("/")))
                },
            );
            let reserved: BTreeSet<_> = reserved.collect();
            if !reserved.is_empty() {
                operation[KEY] = reserved.into_iter().collect();
            }
        }
    }
}

fn key(method: &str, path: &str) -> (String, String) {
    (method.to_owned(), paths::pattern(path))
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

/// Orders routes with a fixed name before a parameter.
fn rank<'s>(route: impl IntoIterator<Item = &'s Segment>) -> impl Iterator<Item = bool> {
    route.into_iter().map(|it| matches!(it, Segment::Parameter(_)))
}

/// A route as it takes paths of this many segments, if it does.
fn stretched(
    route: &[Segment],
    catch_all: Option<usize>,
    length: usize,
) -> Option<impl Iterator<Item = &Segment> + Clone> {
    let more = length.checked_sub(route.len()).filter(|more| *more == 0 || catch_all.is_some())?;
    let times = move |at| if catch_all == Some(at) { more + 1 } else { 1 };
    Some(route.iter().enumerate().flat_map(move |(at, it)| std::iter::repeat_n(it, times(at))))
}

/// For each segment, whether theirs takes less than ours. None where no path fits both.
fn narrowed<'s>(
    ours: &[Segment],
    theirs: impl Iterator<Item = &'s Segment>,
) -> Option<SmallVec<[bool; 16]>> {
    use Segment::{Fixed, Parameter};
    let narrows = |pair: (&Segment, &Segment)| match pair {
        (Fixed(ours), Fixed(theirs)) => (ours == theirs).then_some(false),
        (Fixed(ours), Parameter(ending)) => ours.ends_with(ending).then_some(false),
        (Parameter(ending), Fixed(theirs)) => theirs.ends_with(ending).then_some(true),
        (Parameter(ours), Parameter(theirs)) if ours.ends_with(theirs) => Some(false),
        (Parameter(ours), Parameter(theirs)) => theirs.ends_with(ours).then_some(true),
    };
    ours.iter().zip(theirs).map(narrows).collect()
}
