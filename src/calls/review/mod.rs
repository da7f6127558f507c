//! Compares calls with the routes of an API.
//!
//! A call through a wrapper is listed several times, each with one more caller in its stack. A finding
//! is reported at the shortest stack that shows it, since that is where the mistake is written.

mod hosts;
mod judged;
mod refused;
mod routes;
mod silence;
mod unread;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use self::hosts::Hosts;
use self::judged::{Fate, Judged};
use self::routes::Routes;
use super::call::Call;
use crate::api::{Api, Operation, Origin};
use crate::diagnostic::Place;
use crate::document::paths::segments;

pub struct Backend<'a> {
    pub api: &'a Api,
    pub root: &'a Path,
    pub is_medusa: bool,
    /// The files that were read for the server, where none of them runs in a browser too.
    pub files: &'a [PathBuf],
}

impl Backend<'_> {
    /// The files that were read and lie beside the handlers. Their calls go to other hosts.
    fn own_files(&self) -> BTreeSet<&PathBuf> {
        let handlers = self.api.operations.iter().map(|it| &it.place.file);
        let handlers = handlers.filter(|it| it.starts_with(self.root)).collect_vec();
        let holds_all = |folder: &&Path| handlers.iter().all(|it| it.starts_with(folder));
        let folder = handlers.first().and_then(|it| it.ancestors().find(holds_all));
        self.files.iter().filter(|it| folder.is_some_and(|folder| it.starts_with(folder))).collect()
    }

    fn may_serve(&self, path: &str) -> bool {
        // A plugin that is missing may add to core's resources, but is not taken to know the project's.
        let is_beside = |it: &&Operation| segments(&it.path).take(2).eq(segments(path).take(2));
        let origins = self.api.operations.iter().filter(is_beside).map(|it| &it.origin);
        let is_own = origins.dedup().eq([&Origin::Custom]);
        (self.api.lacks_plugin && !is_own)
            || self.api.open_paths.iter().any(|it| path.starts_with(it))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    NoRoute,
    Refused,
    Ignored,
    NeverSent,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["no-route", "refused", "ignored", "never-sent"][self as usize]
    }

    fn parse(name: &str) -> Option<Kind> {
        let all = [Kind::NoRoute, Kind::Refused, Kind::Ignored, Kind::NeverSent];
        all.into_iter().find(|it| it.name() == name)
    }

    /// Whether the call cannot succeed.
    pub fn fails(self) -> bool {
        matches!(self, Kind::NoRoute | Kind::Refused)
    }
}

#[derive(Clone)]
pub struct Finding<'a> {
    pub kind: Kind,
    pub place: &'a Place,
    /// The route that is called, or else the nearest.
    pub route: Option<&'a Operation>,
    pub message: String,
}

/// Code reads a field of a route's reply.
pub struct Reading<'a> {
    pub route: &'a Operation,
    /// The keys that lead from the top of the reply to the field.
    pub keys: &'a [String],
    pub place: &'a Place,
    /// The call surely sends no `fields`.
    pub takes_defaults: bool,
}

/// Each list but `readings` is sorted by place.
#[derive(Default)]
pub struct Review<'a> {
    pub findings: Vec<Finding<'a>>,
    /// Calls that would fail, unless they are never made, or a route that was not read answers.
    pub unconfirmed: Vec<Finding<'a>>,
    pub silenced: usize,
    pub readings: Vec<Reading<'a>>,
    /// The calls whose route is known, each with those that it may reach. A dead call has none.
    pub checked: Vec<(&'a Place, Vec<&'a Operation>)>,
    /// The calls that may go to the backend, but whose path or method is not known.
    pub unresolved: Vec<&'a Place>,
    /// The calls to other hosts, and to a front end's own routes.
    pub elsewhere: Vec<&'a Place>,
}

impl<'a> Review<'a> {
    pub fn callers(&self, route: &Operation) -> Vec<&'a Place> {
        let calling = self.checked.iter().filter(|it| it.1.iter().any(|it| is_same(it, route)));
        calling.map(|it| it.0).collect()
    }

    /// The project's own routes that no call is seen to reach.
    pub fn unused<'o>(&self, api: &'o Api) -> Vec<&'o Operation> {
        let own = api.operations.iter().filter(|it| it.origin == Origin::Custom);
        own.filter(|it| self.callers(it).is_empty()).collect()
    }
}

pub(super) fn name_of(route: &Operation) -> String {
    format!("{} {}", route.method.name(), route.path)
}

fn is_same(a: &Operation, b: &Operation) -> bool {
    a.method == b.method && a.path == b.path
}

pub fn review<'a>(calls: &'a [Call], backend: &Backend<'a>) -> Review<'a> {
    let servers = backend.own_files();
    let calls = calls.iter().filter(|it| !servers.contains(&it.place().file)).collect_vec();
    let routes = Routes::new(&backend.api.operations);
    let hosts = Hosts::new(&calls, backend, &routes);
    let mut all = calls.iter().map(|it| Judged::new(it, backend, &hosts, &routes)).collect_vec();
    add_reads(&mut all);
    let positions: BTreeMap<_, _> = calls.iter().map(|it| &it.stack[..]).zip(0..).collect();
    // For each call, those that it makes in turn, from the nearest.
    let inner = |call: &Call| {
        let shorter = (1..call.stack.len()).filter_map(|at| positions.get(&call.stack[at..]));
        shorter.copied().collect::<Vec<usize>>()
    };
    let inner = calls.iter().map(|it| inner(it)).collect_vec();
    let wrappers = wrappers(&all, &inner);
    let mut review = Review::default();
    for (position, judged) in all.iter().enumerate().filter(|(it, _)| !wrappers.contains(it)) {
        let below = inner[position].iter().filter(|it| !wrappers.contains(it)).map(|it| &all[*it]);
        review.add(judged, &below.collect_vec());
    }
    review.finish()
}

/// A read is a finding only where it is one for each call whose reply may come there.
fn add_reads(all: &mut [Judged]) {
    let reads = all.iter().filter(|it| it.fate != Fate::Unresolved).flat_map(|it| &it.reads);
    let fine = reads.filter(|(_, finding)| finding.is_none());
    let fine: BTreeSet<_> = fine.map(|&(read, _)| (&read.place, read.keys.last())).collect();
    for Judged { reads, findings, .. } in all {
        let faulty = reads.iter().filter(|(it, _)| !fine.contains(&(&it.place, it.keys.last())));
        findings.extend(faulty.filter_map(|(_, finding)| finding.clone()));
    }
}

/// The calls that say less of their routes than some caller of theirs does.
fn wrappers(all: &[Judged], inner: &[Vec<usize>]) -> BTreeSet<usize> {
    let is_told_more = |below: &Judged, outer: &Judged| match (below.fate, outer.fate) {
        (_, Fate::Unresolved) | (Fate::Checked | Fate::Elsewhere, _) => false,
        (Fate::Unresolved, _) => true,
        (Fate::Likely, _) => !outer.routes.is_empty() && !has_routes_of(below, outer),
    };
    let each = all.iter().zip(inner).flat_map(|(outer, inner)| {
        inner.iter().copied().filter(move |it| is_told_more(&all[*it], outer))
    });
    each.collect()
}

fn has_routes_of(judged: &Judged, other: &Judged) -> bool {
    other.routes.iter().all(|route| judged.routes.iter().any(|it| is_same(it, route)))
}

impl<'a> Review<'a> {
    /// `below` are the calls that this one makes in turn.
    fn add(&mut self, judged: &Judged<'a>, below: &[&Judged<'a>]) {
        let place = judged.call.place();
        let is_new = |finding: &&Finding| {
            let mut known = below.iter().flat_map(|it| it.findings.iter().chain(&it.unconfirmed));
            !known.any(|it| {
                it.kind == finding.kind
                    && (it.kind != Kind::NeverSent || it.message == finding.message)
            })
        };
        self.findings.extend(judged.findings.iter().filter(is_new).cloned());
        self.unconfirmed.extend(judged.unconfirmed.iter().filter(is_new).cloned());
        if let [route] = judged.routes[..] {
            let takes_defaults = judged.call.requests.iter().all(|it| it.query.lacks("fields"));
            let reads = judged.call.reads.iter();
            self.readings.extend(reads.map(|it| Reading {
                route,
                keys: &it.keys,
                place: &it.place,
                takes_defaults,
            }));
        }
        if below.iter().any(|it| has_routes_of(it, judged)) {
            return;
        }
        match judged.fate {
            Fate::Checked | Fate::Likely => self.checked.push((place, judged.routes.clone())),
            Fate::Unresolved => self.unresolved.push(place),
            Fate::Elsewhere => self.elsewhere.push(place),
        }
    }

    fn finish(mut self) -> Self {
        let mut comments = silence::Comments::default();
        for list in [&mut self.findings, &mut self.unconfirmed] {
            list.sort_by(|a, b| (a.place, &a.message).cmp(&(b.place, &b.message)));
            list.dedup_by(|a, b| a.place == b.place && a.message == b.message);
            self.silenced += list.extract_if(.., |it| comments.silence(it.kind, it.place)).count();
        }
        // One place may lead to the client in several ways.
        self.checked.sort_by_key(|it| it.0);
        self.checked.dedup_by(|next, first| {
            first.1.extend(next.1.iter().filter(|_| next.0 == first.0));
            next.0 == first.0
        });
        let checked: BTreeSet<_> = self.checked.iter().map(|it| it.0).collect();
        for places in [&mut self.unresolved, &mut self.elsewhere] {
            places.sort();
            places.dedup();
            places.retain(|it| !checked.contains(it));
        }
        self
    }
}
