//! Compares two operations, and decides whether each difference is safe. It is safe for a request to
//! allow more, and for a response to promise more.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::change::{Change, Kind};
use super::defaults;
use super::graph::Graph;
use super::operation::{Operation, Owner};
use super::pair::{Context, Difference};
use crate::api::Evidence;
use crate::document::references::Changed;
use crate::document::tree::entries;
use crate::document::{Document, evidence, is_error};

const UNCOMPARED: &str = "has changed, and may break callers";

#[derive(Clone, Copy)]
enum Side {
    /// With whether the server is known to hold callers to the new schema.
    Request {
        is_binding: bool,
    },
    Response,
}

impl Side {
    fn request(new: &Json) -> Side {
        Side::Request { is_binding: new["x-evidence"].is_null() || new["x-evidence"] == "enforced" }
    }

    fn kind(self, difference: Difference) -> Option<Kind> {
        use {Difference as D, Side::*};
        Some(match (self, difference) {
            (_, D::NowUnknown) => Kind::BecameUnknown,
            (Request { is_binding: true }, D::NowKnown) => Kind::RequestNarrowed,
            (_, D::NowKnown) => Kind::BecameKnown,
            (Request { .. }, D::RequiredFieldAdded | D::NowRequired) => Kind::RequestFieldRequired,
            (Request { .. }, D::OptionalFieldAdded) => Kind::RequestFieldAdded,
            (Request { .. }, D::FieldRemoved) => Kind::RequestFieldRemoved,
            (Request { .. }, D::NowOptional) => Kind::RequestFieldOptional,
            (Request { .. }, D::AllowsLess | D::NowStrict | D::NoLongerCoerced) => {
                Kind::RequestNarrowed
            }
            (Request { .. }, D::AllowsMore | D::NoLongerStrict | D::DefaultAdded) => {
                Kind::RequestWidened
            }
            (Request { .. }, D::DefaultChanged) => Kind::RequestDefaultChanged,
            (Response, D::RequiredFieldAdded | D::OptionalFieldAdded) => Kind::ResponseFieldAdded,
            (Response, D::FieldRemoved) => Kind::ResponseFieldRemoved,
            (Response, D::NowRequired) => Kind::ResponseFieldRequired,
            (Response, D::NowOptional) => Kind::ResponseFieldOptional,
            (Response, D::AllowsLess) => Kind::ResponseNarrowed,
            (Response, D::AllowsMore) => Kind::ResponseWidened,
            (Response, D::NowStrict | D::NoLongerStrict | D::NoLongerCoerced) => return None,
            (Response, D::DefaultAdded | D::DefaultChanged) => return None,
        })
    }
}

pub struct Comparison<'a> {
    /// Apart, as a field may travel only one way.
    requests: Graph<'a>,
    responses: Graph<'a>,
    components: Changed,
    changes: Vec<Change>,
    /// The change that a finding has already become, and how near its first operation is to it.
    reported: FxHashMap<(Source, Kind), (usize, Distance)>,
}

/// An operation's owner, and the number of steps from its root to a finding.
type Distance = (Owner, usize);

/// What makes two findings one change.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    /// A place in a component, and a message. Replies that each add to a component share it.
    Component(String, String),
    /// A pair, and the number of its finding.
    Pair(usize, usize),
    /// The old and the new default fields, and one of them.
    Defaults([String; 3]),
}

impl<'a> Comparison<'a> {
    pub fn new(old: Document<'a>, new: Document<'a>) -> Comparison<'a> {
        let graph = |unsent| Graph::new(Context { documents: [old, new], unsent });
        Comparison {
            requests: graph("readOnly"),
            responses: graph("writeOnly"),
            components: Changed::between(old.0, new.0),
            changes: Vec::new(),
            reported: FxHashMap::default(),
        }
    }

    pub fn finish(self) -> Vec<Change> {
        self.changes
    }

    pub fn note(&mut self, kind: Kind, operation: &Operation, message: String) {
        self.note_at(kind, operation, "", message);
    }

    fn note_at(&mut self, kind: Kind, operation: &Operation, at: &str, message: impl Into<String>) {
        self.changes.push(change(kind, operation, at.into(), message.into()));
    }

    pub fn operations(&mut self, old: &'a Operation, new: &'a Operation) {
        if old.node["deprecated"] != true && new.node["deprecated"] == true {
            self.note(Kind::RouteDeprecated, new, "the route is now deprecated".into());
        }
        match (old.feature_flag(), new.feature_flag()) {
            (Some(_), None) => {
                self.note(Kind::RouteUnflagged, new, "no longer needs a feature flag".into())
            }
            (was, Some(is))
                if was.is_none_or(|was| was != is && was.is_string() && is.is_string()) =>
            {
                self.note(
                    Kind::RouteFlagged,
                    new,
                    "is now served only while that flag is on".into(),
                );
            }
            _ => {}
        }
        for (at, was) in &old.uncompared {
            if new.uncompared.get(at).is_some_and(|is| is != was) {
                self.note_at(Kind::NotCompared, new, at, UNCOMPARED);
            }
        }
        for (kind, message) in old.access.changes(&new.access) {
            self.note(kind, new, message);
        }
        for ((location, was), (_, is)) in old.parameters.iter().zip(&new.parameters) {
            self.schemas(new, location, Side::request(is), was, is);
        }
        self.bodies(old, new);
        match (old.fault(), new.fault()) {
            (None, Some(cause)) if may_succeed(old) => {
                self.note(Kind::RouteFails, new, format!("now always fails: {cause}"))
            }
            (Some(_), None) if may_succeed(new) => {
                self.note(Kind::RouteMended, new, "no longer always fails".into())
            }
            _ => {
                self.default_fields(old, new);
                self.responses(old, new);
            }
        }
    }

    fn default_fields(&mut self, old: &Operation, new: &Operation) {
        match (old.default_fields, new.default_fields) {
            (Some(was), Some(is)) if was != is => {
                for (kind, field, message) in defaults::changes(was, is) {
                    let found = Change {
                        fields: vec![(new.name.clone(), field.clone())],
                        ..change(kind, new, format!("default fields: {field}"), message.into())
                    };
                    self.share(Source::Defaults([was.into(), is.into(), field]), found, new, 0);
                }
            }
            (Some(_), None) => {
                self.note_at(Kind::BecameUnknown, new, "default fields", "are no longer known")
            }
            _ => {}
        }
    }

    /// Adds a change, or its operation to the same change of an earlier one, which it then gives.
    fn share(
        &mut self,
        source: Source,
        found: Change,
        operation: &Operation,
        depth: usize,
    ) -> Option<&mut Change> {
        let (next, distance) = (self.changes.len(), (operation.owner, depth));
        let (number, nearest) =
            self.reported.entry((source, found.kind)).or_insert((next, distance));
        if *number == next {
            self.changes.push(found);
            return None;
        }
        let shared = &mut self.changes[*number];
        shared.fields.extend(found.fields);
        if [shared.operations.first(), shared.operations.last()].contains(&Some(&operation.name)) {
            return Some(shared);
        }
        shared.in_core += found.in_core;
        if distance < *nearest {
            *nearest = distance;
            shared.operations.insert(0, operation.name.clone());
            (shared.at, shared.feature_flag) = (found.at, found.feature_flag);
        } else {
            shared.operations.push(operation.name.clone());
        }
        Some(shared)
    }

    fn bodies(&mut self, old: &'a Operation, new: &'a Operation) {
        let (was, is) = (
            old.document.follow(&old.node["requestBody"]),
            new.document.follow(&new.node["requestBody"]),
        );
        let is_required = |body: &Json| body["required"] == true;
        if is.is_null() && !was.is_null() {
            return self.note_at(Kind::RequestFieldRemoved, new, "body", "the body is gone");
        }
        if is.is_null() || is_unknown(is) {
            if !was.is_null() && !is_unknown(was) {
                self.note_at(Kind::BecameUnknown, new, "body", "is no longer described");
            }
            return;
        }
        if is_required(is) && !is_required(was) && !is_unknown(was) {
            self.note_at(Kind::RequestFieldRequired, new, "body", "is now required");
        } else if is_required(was) && !is_required(is) {
            self.note_at(Kind::RequestFieldOptional, new, "body", "is now optional");
        } else if was.is_null() {
            self.note_at(Kind::RequestFieldAdded, new, "body", "a new optional body");
        } else if is_unknown(was) {
            let kind = Side::request(is).kind(Difference::NowKnown).unwrap_or(Kind::BecameKnown);
            self.note_at(kind, new, "body", "was any value, and now has a schema");
        }
        if !was.is_null() && !is_unknown(was) {
            self.contents(new, "body", Side::request(is), was, is);
        }
    }

    fn responses(&mut self, old: &'a Operation, new: &'a Operation) {
        let (before, after) = (&old.node["responses"], &new.node["responses"]);
        let is_vague = |operation: &Operation| {
            let mut replies = entries(&operation.node["responses"]);
            replies.any(|(status, reply)| {
                !is_error(status) && is_unknown(operation.document.follow(reply))
            })
        };
        for (status, was) in entries(before) {
            let (at, was) = (format!("response {status}"), old.document.follow(was));
            match after.get(status).map(|it| new.document.follow(it)) {
                Some(is) if is_unknown(was) && is_unknown(is) => {}
                Some(is) if is_unknown(is) => {
                    self.note_at(Kind::BecameUnknown, new, &at, "is no longer known")
                }
                Some(_) if is_unknown(was) => {
                    self.note_at(Kind::BecameKnown, new, &at, "is now known")
                }
                Some(is) => {
                    self.contents(new, &at, Side::Response, was, is);
                    let [was, is] = [old, new].map(|it| &it.reply_headers[status.as_str()]);
                    self.schemas(new, &format!("{at} header"), Side::Response, was, is);
                }
                None if status == "403" => {
                    self.note_at(Kind::RefusalRemoved, new, &at, "is no longer listed")
                }
                None if is_error(status) => {
                    self.note_at(Kind::ErrorRemoved, new, &at, "is no longer listed")
                }
                None if is_unknown(was) => {}
                None if is_vague(new) => {
                    self.note_at(Kind::BecameUnknown, new, &at, "is no longer known")
                }
                None => self.note_at(Kind::SuccessRemoved, new, &at, "is no longer sent"),
            }
        }
        for (status, is) in entries(after).filter(|(status, _)| before.get(status).is_none()) {
            let at = format!("response {status}");
            if is_error(status) {
                self.note_at(Kind::ErrorAdded, new, &at, "is new");
            } else if !is_unknown(new.document.follow(is)) {
                let kind = if is_vague(old) { Kind::BecameKnown } else { Kind::SuccessAdded };
                self.note_at(kind, new, &at, "is new");
            }
        }
    }

    fn contents(
        &mut self,
        operation: &Operation,
        at: &str,
        side: Side,
        old: &'a Json,
        new: &'a Json,
    ) {
        let (lost, gained) = match side {
            Side::Request { .. } => (Kind::RequestNarrowed, Kind::RequestWidened),
            Side::Response if at.strip_prefix("response ").is_some_and(is_error) => {
                (Kind::ErrorRemoved, Kind::ErrorAdded)
            }
            Side::Response => (Kind::SuccessRemoved, Kind::SuccessAdded),
        };
        for (media_type, was) in entries(&old["content"]) {
            match new["content"].get(media_type) {
                Some(is) => self.schemas(operation, at, side, &was["schema"], &is["schema"]),
                None => self.note_at(lost, operation, at, format!("can no longer be {media_type}")),
            }
        }
        for (media_type, _) in
            entries(&new["content"]).filter(|(it, _)| old["content"].get(it).is_none())
        {
            self.note_at(gained, operation, at, format!("can now be {media_type}"));
        }
    }

    fn schemas(
        &mut self,
        operation: &Operation,
        part: &str,
        side: Side,
        old: &'a Json,
        new: &'a Json,
    ) {
        if old == new && !self.components.is_reached_from(new) {
            return;
        }
        let graph = match side {
            Side::Request { .. } => &mut self.requests,
            Side::Response => &mut self.responses,
        };
        let reach = graph.compare(old, new);
        let at = |way: &str| format!("{part}: {way}").trim_end_matches([':', ' ']).to_owned();
        let mut all = Vec::new();
        for &pair in &reach.found {
            let (from_root, from_component) = graph.ways(&reach, pair);
            for (index, finding) in graph.pairs[pair].findings.iter().enumerate() {
                let Some(kind) = side.kind(finding.difference) else { continue };
                let place =
                    |way: &str| format!("{way}.{}", finding.field).trim_matches('.').to_owned();
                let in_component = from_component.as_deref().map(place);
                let source = match in_component.clone() {
                    Some(place) => Source::Component(place, finding.message.clone()),
                    None => Source::Pair(pair, index),
                };
                let found = Change {
                    fields: vec![(operation.name.clone(), place(&from_root))],
                    component: from_component
                        .iter()
                        .flat_map(|it| it.split(['.', '[']))
                        .next()
                        .map(String::from),
                    ..change(kind, operation, at(&place(&from_root)), finding.message.clone())
                };
                all.push((source, found, from_root.matches('.').count(), in_component));
            }
        }
        for (source, found, depth, in_component) in all {
            if let Some((shared, place)) =
                self.share(source, found, operation, depth).zip(in_component)
            {
                let first_part = shared.at.split(": ").next().unwrap_or(part);
                shared.at = format!("{first_part}: {place}");
            }
        }
    }

    /// The calls that the server makes are only checked for being the same.
    pub fn webhooks(&mut self, old: Document<'a>, new: Document<'a>) {
        // OpenAPI 3.0 has them under an extension.
        let [before, after] =
            [old, new].map(|it| it.0.get("webhooks").unwrap_or(&it.0["x-webhooks"]));
        for name in entries(before).chain(entries(after)).map(|(name, _)| name).unique() {
            let (kind, message) = match (before.get(name), after.get(name)) {
                (None, _) => (Kind::RouteAdded, "the webhook is new"),
                (_, None) => (Kind::RouteRemoved, "the webhook is gone"),
                (Some(was), Some(is)) if old.fingerprint("", was) == new.fingerprint("", is) => {
                    continue;
                }
                _ => (Kind::NotCompared, UNCOMPARED),
            };
            let name = format!("WEBHOOK {name}").into();
            self.changes.push(Change::new(kind, name, String::new(), message.into()));
        }
    }
}

fn change(kind: Kind, operation: &Operation, at: String, message: String) -> Change {
    Change {
        feature_flag: operation.feature_flag().cloned(),
        in_core: usize::from(operation.owner == Owner::Core),
        ..Change::new(kind, operation.name.clone(), at, message)
    }
}

/// An older release left the success out of some routes that always fail, and did not say why.
fn may_succeed(operation: &Operation) -> bool {
    entries(&operation.node["responses"])
        .any(|(status, _)| status == "default" || !is_error(status))
}

fn is_unknown(part: &Json) -> bool {
    evidence(part) == Evidence::Unknown
}
