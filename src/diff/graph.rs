//! Compares schemas pair by pair. Each pair is compared once, which ends recursion and makes a
//! shared schema cost the same as any other. It knows nothing of direction.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::matching::match_up;
use super::shape::{AllOf, Shape, alternatives};
use crate::openapi::tree;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    FieldAdded {
        required: bool,
    },
    FieldRemoved,
    NowRequired,
    NowOptional,
    AllowsLess,
    AllowsMore,
    /// An object began or ceased to refuse other keys.
    Strictness {
        is_strict: bool,
    },
    DefaultChanged,
    NowUnknown,
    NowKnown,
}

pub struct Finding {
    pub difference: Difference,
    /// The field that it is about, or nothing where it is about the schema itself.
    pub field: String,
    pub message: String,
}

#[derive(Default)]
pub struct Pair {
    pub findings: Vec<Finding>,
    /// The step to each part, such as `.title` or `[]`.
    children: Vec<(String, usize)>,
    parents: Vec<usize>,
    /// It or something below it has a finding.
    differs: bool,
}

pub struct Graph<'a> {
    old: &'a Json,
    new: &'a Json,
    pub pairs: Vec<Pair>,
    ids: FxHashMap<[Vec<*const Json>; 2], usize>,
    pending: Vec<(usize, AllOf<'a>, AllOf<'a>)>,
}

/// The pairs with findings that one root reaches, and the shortest way to each.
pub struct Reach {
    pub found: Vec<usize>,
    /// A pair's parent, and its place among that one's children.
    came_from: FxHashMap<usize, Option<(usize, usize)>>,
}

impl<'a> Graph<'a> {
    pub fn new(old: &'a Json, new: &'a Json) -> Graph<'a> {
        Graph { old, new, pairs: Vec::new(), ids: FxHashMap::default(), pending: Vec::new() }
    }

    pub fn compare(&mut self, old: &'a Json, new: &'a Json) -> Reach {
        let root = self.id(vec![old], vec![new]);
        while let Some((id, old, new)) = self.pending.pop() {
            self.schemas(id, &old, &new);
        }
        let mut reach =
            Reach { found: Vec::new(), came_from: FxHashMap::from_iter([(root, None)]) };
        let mut queue = VecDeque::from([root]);
        while let Some(id) = queue.pop_front() {
            reach.found.extend((!self.pairs[id].findings.is_empty()).then_some(id));
            for (index, &(_, child)) in self.pairs[id].children.iter().enumerate() {
                if self.pairs[child].differs && !reach.came_from.contains_key(&child) {
                    reach.came_from.insert(child, Some((id, index)));
                    queue.push_back(child);
                }
            }
        }
        reach
    }

    /// The way from the root to a pair, as `.cart.items[]`.
    pub fn way(&self, reach: &Reach, id: usize) -> String {
        let steps =
            std::iter::successors(reach.came_from[&id], |(parent, _)| reach.came_from[parent]);
        let steps: Vec<_> =
            steps.map(|(parent, index)| &self.pairs[parent].children[index].0).collect();
        steps.into_iter().rev().join("")
    }

    fn id(&mut self, old: AllOf<'a>, new: AllOf<'a>) -> usize {
        let (old, new) = (canonical(old, self.old), canonical(new, self.new));
        let key =
            [&old, &new].map(|all| all.iter().map(|it| std::ptr::from_ref(*it)).sorted().collect());
        *self.ids.entry(key).or_insert_with(|| {
            self.pending.push((self.pairs.len(), old, new));
            self.pairs.push(Pair::default());
            self.pairs.len() - 1
        })
    }

    fn descend(&mut self, parent: usize, step: String, old: AllOf<'a>, new: AllOf<'a>) {
        let child = self.id(old, new);
        self.pairs[parent].children.push((step, child));
        self.pairs[child].parents.push(parent);
        if self.pairs[child].differs {
            self.mark(parent);
        }
    }

    fn mark(&mut self, id: usize) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.pairs[id].differs, true) {
                pending.extend(&self.pairs[id].parents);
            }
        }
    }

    fn find(&mut self, id: usize, difference: Difference, field: &str, message: impl Into<String>) {
        self.pairs[id].findings.push(Finding {
            difference,
            field: field.into(),
            message: message.into(),
        });
        self.mark(id);
    }

    fn schemas(&mut self, id: usize, old: &[&'a Json], new: &[&'a Json]) {
        let (before, after) = (alternatives(old, self.old), alternatives(new, self.new));
        let is_unknown = |shapes: &[Shape]| shapes.iter().any(|shape| shape.kind.is_none());
        match (is_unknown(&before), is_unknown(&after)) {
            (true, true) => return,
            (true, false) => {
                return self.find(
                    id,
                    Difference::NowKnown,
                    "",
                    "was any value, and now has a schema",
                );
            }
            (false, true) => {
                return self.find(id, Difference::NowUnknown, "", "is no longer known");
            }
            (false, false) => {}
        }
        let default = |all: &[&'a Json]| all.iter().find_map(|it| it.get("default"));
        if let (Some(was), Some(is)) = (default(old), default(new))
            && was != is
        {
            self.find(
                id,
                Difference::DefaultChanged,
                "",
                format!("the default was {was}, and is {is}"),
            );
        }
        for matched in match_up(&before, &after, [self.old, self.new]) {
            match matched {
                (Some(old), Some(new)) => self.shapes(id, old, new),
                (Some(old), None) => self.find(
                    id,
                    Difference::AllowsLess,
                    "",
                    format!("can no longer be {}", name(old)),
                ),
                (None, Some(new)) => {
                    self.find(id, Difference::AllowsMore, "", format!("can now be {}", name(new)))
                }
                (None, None) => {}
            }
        }
    }

    fn shapes(&mut self, id: usize, old: &Shape<'a>, new: &Shape<'a>) {
        let (lost, gained) = match (&old.values, &new.values) {
            (Some(was), Some(is)) => (was - is, is - was),
            (None, Some(is)) => {
                self.find(id, Difference::AllowsLess, "", format!("can now only be {}", list(is)));
                (BTreeSet::new(), old.doubts(is))
            }
            (Some(was), None) => {
                self.find(
                    id,
                    Difference::AllowsMore,
                    "",
                    format!("is no longer limited to {}", list(was)),
                );
                (new.doubts(was), BTreeSet::new())
            }
            (None, None) => {
                self.constraints(id, old, new);
                Default::default()
            }
        };
        if !lost.is_empty() {
            self.find(id, Difference::AllowsLess, "", format!("can no longer be {}", list(&lost)));
        }
        if !gained.is_empty() {
            self.find(id, Difference::AllowsMore, "", format!("can now be {}", list(&gained)));
        }
        match old.kind {
            Some("object") => self.objects(id, old, new),
            Some("array") => {
                let length = old.tuple_length().max(new.tuple_length());
                (0..length)
                    .for_each(|at| self.descend(id, format!("[{at}]"), old.item(at), new.item(at)));
                self.descend(id, "[]".into(), old.item(length), new.item(length));
            }
            _ => {}
        }
    }

    fn constraints(&mut self, id: usize, old: &Shape<'a>, new: &Shape<'a>) {
        let (less, more) = (Difference::AllowsLess, Difference::AllowsMore);
        for is_lower in [true, false] {
            let (was, is) = (old.limit(is_lower), new.limit(is_lower));
            if was != is {
                let [from, to] = [was, is].map(|it| {
                    it.map_or("no limit".into(), |it| format!("{} {}", it.keyword, it.value))
                });
                self.find(
                    id,
                    if was < is { less } else { more },
                    "",
                    format!("had {from}, and has {to}"),
                );
            }
        }
        let (was, is) = (old.rules(), new.rules());
        is.difference(&was)
            .for_each(|rule| self.find(id, less, "", format!("gained a rule: {rule}")));
        was.difference(&is)
            .for_each(|rule| self.find(id, more, "", format!("lost a rule: {rule}")));
    }

    fn objects(&mut self, id: usize, old: &Shape<'a>, new: &Shape<'a>) {
        let (before, mut after) = (old.properties(), new.properties());
        let rest = |shape: &Shape<'a>| shape.keyword("additionalProperties");
        if after.is_empty() && !before.is_empty() && rest(new).iter().all(|it| **it == true) {
            return self.find(id, Difference::NowUnknown, "", "its fields are no longer known");
        }
        let (was_required, is_required) = (old.required(), new.required());
        for (name, schema) in before {
            let Some(successor) = after.remove(name) else {
                self.find(id, Difference::FieldRemoved, name, "the field is gone");
                continue;
            };
            match (was_required.contains(name), is_required.contains(name)) {
                (false, true) => self.find(id, Difference::NowRequired, name, "is now required"),
                (true, false) => self.find(id, Difference::NowOptional, name, "is now optional"),
                _ => {}
            }
            self.descend(id, format!(".{name}"), schema, successor);
        }
        for name in after.into_keys() {
            let required = is_required.contains(name);
            let message = if required { "a new required field" } else { "a new optional field" };
            self.find(id, Difference::FieldAdded { required }, name, message);
        }
        match (old.is_strict(), new.is_strict()) {
            (false, false) => self.descend(id, ".*".into(), rest(old), rest(new)),
            (true, true) => {}
            (_, is_strict) => {
                let message = if is_strict {
                    "other fields are now refused"
                } else {
                    "other fields are now allowed"
                };
                self.find(id, Difference::Strictness { is_strict }, "", message);
            }
        }
    }
}

/// Replaces bare references by their targets, so that every use of a component is one pair.
fn canonical<'a>(all: AllOf<'a>, document: &'a Json) -> AllOf<'a> {
    let is_bare =
        |schema: &Json| tree::entries(schema).all(|(key, _)| key == "$ref" || key == "description");
    let targets = all.into_iter().map(|schema| match schema["$ref"].as_str() {
        Some(reference) if is_bare(schema) => tree::resolve(document, reference).unwrap_or(schema),
        _ => schema,
    });
    targets.unique_by(|schema| std::ptr::from_ref(*schema)).collect()
}

fn name(shape: &Shape) -> String {
    let fields: BTreeSet<_> = shape.properties().into_keys().map(String::from).collect();
    match (&shape.values, shape.kind.unwrap_or_default()) {
        (Some(values), _) => list(values),
        (_, "object") if !fields.is_empty() => format!("an object with {}", list(&fields)),
        (_, "null") => "null".into(),
        (_, kind @ ("object" | "array")) => format!("an {kind}"),
        (_, kind) => format!("a {kind}"),
    }
}

fn list(values: &BTreeSet<String>) -> String {
    const SHOWN: usize = 6;
    let shown = values.iter().take(SHOWN).join(", ");
    if values.len() > SHOWN { format!("{shown} and {} more", values.len() - SHOWN) } else { shown }
}
