//! Compares schemas pair by pair. Each pair is compared once, which ends recursion and makes a
//! shared schema cost the same as any other.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::pair::{Context, Finding, Pair};
use crate::document::shape::AllOf;
use crate::document::{Document, references, tree};

/// A pair that has been compared.
#[derive(Default)]
pub struct Node<'a> {
    /// The component that the new schema is, or builds on.
    component: Option<&'a str>,
    pub findings: Vec<Finding>,
    /// The step to each part, such as `.title` or `[]`.
    children: Vec<(String, usize)>,
    parents: Vec<usize>,
    /// It or something below it has a finding.
    differs: bool,
}

pub struct Graph<'a> {
    context: Context<'a>,
    pub pairs: Vec<Node<'a>>,
    ids: FxHashMap<[Vec<*const Json>; 2], usize>,
    pending: Vec<(usize, AllOf<'a>, AllOf<'a>)>,
}

/// The pairs with findings that one root reaches, and the shortest way to each.
pub struct Reachable {
    pub found: Vec<usize>,
    /// A pair's parent, and its place among that one's children.
    came_from: FxHashMap<usize, Option<(usize, usize)>>,
}

impl<'a> Graph<'a> {
    pub fn new(context: Context<'a>) -> Graph<'a> {
        Graph { context, pairs: Vec::new(), ids: FxHashMap::default(), pending: Vec::new() }
    }

    pub fn compare(&mut self, old: &'a Json, new: &'a Json) -> Reachable {
        let root = self.id(vec![old], vec![new]);
        while let Some((id, old, new)) = self.pending.pop() {
            let Pair { findings, parts, .. } = Pair::of(&old, &new, self.context);
            if !findings.is_empty() {
                self.mark(id);
            }
            self.pairs[id].findings = findings;
            parts.into_iter().for_each(|(step, old, new)| self.descend(id, step, old, new));
        }
        let mut reach =
            Reachable { found: Vec::new(), came_from: FxHashMap::from_iter([(root, None)]) };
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

    /// The way to a pair from the root, as `.cart.items[].title`, and from the nearest component
    /// above it, as `StoreCartLineItem.title`.
    pub fn ways(&self, reach: &Reachable, mut id: usize) -> (String, Option<String>) {
        let (mut way, mut from_component) = (String::new(), None);
        loop {
            from_component =
                from_component.or_else(|| Some(format!("{}{way}", self.pairs[id].component?)));
            let Some((parent, index)) = reach.came_from[&id] else { return (way, from_component) };
            way.insert_str(0, &self.pairs[parent].children[index].0);
            id = parent;
        }
    }

    fn id(&mut self, old: AllOf<'a>, new: AllOf<'a>) -> usize {
        let component = new.iter().find_map(|it| component(it));
        let [before, after] = self.context.documents;
        let (old, new) = (canonical(old, before), canonical(new, after));
        let key =
            [&old, &new].map(|all| all.iter().map(|it| std::ptr::from_ref(*it)).sorted().collect());
        *self.ids.entry(key).or_insert_with(|| {
            self.pending.push((self.pairs.len(), old, new));
            self.pairs.push(Node { component, ..Node::default() });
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
}

/// The one component that a schema refers to, with or without `null` and additions.
fn component(schema: &Json) -> Option<&str> {
    if let Some(reference) = schema["$ref"].as_str() {
        return references::schema_name(reference);
    }
    let cases = ["anyOf", "oneOf"].into_iter().flat_map(|key| tree::items(&schema[key]));
    let only_case = cases.filter(|it| it["type"] != "null").exactly_one().ok();
    tree::items(&schema["allOf"]).iter().chain(only_case).filter_map(component).exactly_one().ok()
}

/// Replaces bare references by their targets, so that every use of a component is one pair.
fn canonical<'a>(all: AllOf<'a>, document: Document<'a>) -> AllOf<'a> {
    let is_bare =
        |schema: &Json| tree::entries(schema).all(|(key, _)| key == "$ref" || key == "description");
    let targets =
        all.into_iter().map(|it| document.target(it).filter(|_| is_bare(it)).unwrap_or(it));
    targets.unique_by(|schema| std::ptr::from_ref(*schema)).collect()
}
