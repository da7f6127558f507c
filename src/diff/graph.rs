//! Compares schemas pair by pair. Each pair is compared once, which ends recursion and makes a
//! shared schema cost the same as any other.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::pair::{Finding, Pair};
use crate::document::shape::AllOf;
use crate::document::{Document, tree};

/// A pair that has been compared.
#[derive(Default)]
pub struct Node {
    pub findings: Vec<Finding>,
    /// The step to each part, such as `.title` or `[]`.
    children: Vec<(String, usize)>,
    parents: Vec<usize>,
    /// It or something below it has a finding.
    differs: bool,
}

pub struct Graph<'a> {
    old: Document<'a>,
    new: Document<'a>,
    pub pairs: Vec<Node>,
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
    pub fn new(old: Document<'a>, new: Document<'a>) -> Graph<'a> {
        Graph { old, new, pairs: Vec::new(), ids: FxHashMap::default(), pending: Vec::new() }
    }

    pub fn compare(&mut self, old: &'a Json, new: &'a Json) -> Reach {
        let root = self.id(vec![old], vec![new]);
        while let Some((id, old, new)) = self.pending.pop() {
            let Pair { findings, parts } = Pair::of(&old, &new, [self.old, self.new]);
            if !findings.is_empty() {
                self.mark(id);
            }
            self.pairs[id].findings = findings;
            parts.into_iter().for_each(|(step, old, new)| self.descend(id, step, old, new));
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
            self.pairs.push(Node::default());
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

/// Replaces bare references by their targets, so that every use of a component is one pair.
fn canonical<'a>(all: AllOf<'a>, document: Document<'a>) -> AllOf<'a> {
    let is_bare =
        |schema: &Json| tree::entries(schema).all(|(key, _)| key == "$ref" || key == "description");
    let targets =
        all.into_iter().map(|it| document.target(it).filter(|_| is_bare(it)).unwrap_or(it));
    targets.unique_by(|schema| std::ptr::from_ref(*schema)).collect()
}
