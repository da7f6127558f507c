//! Separates core's part of a document from the project's, so that core's text can be reused after an
//! edit.
//!
//! Any route may change an entity or the name of a shape. So names are given to the whole model first,
//! and the cache key is a digest of core's part after that.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::assemble::{self, About, Omission};
use super::components::{Components, Reserved};
use super::json::{self, Part};
use super::security::Schemes;
use super::shared_parts::SharedPart;
use crate::api::{Api, ComponentId, Operation, Origin, Schema};
use crate::digest::Digest;
use crate::document::tree::{self, entries, items};

pub struct Split<'a> {
    api: &'a Api,
    components: Components,
    /// The ids of the components that core's operations reach.
    cores: FxHashSet<usize>,
    /// Those of them that no other operation does, sorted.
    cores_alone: Vec<usize>,
    /// A digest of every input of core's text, except the prose.
    pub digest: Digest,
}

/// Core's operations and components, as they are printed in JSON.
#[derive(Serialize, Deserialize)]
pub struct CoreText {
    parts: Vec<Part>,
    shared: Vec<SharedPart>,
}

impl CoreText {
    pub fn fill(&self, document: &mut Json) -> serde_json::Result<()> {
        json::fill(document, &self.parts)
    }

    /// Prints a document with this text in core's places, and leaves those places empty.
    pub fn print_within(&self, document: &mut Json) -> serde_json::Result<Vec<u8>> {
        json::print_with(document, &self.parts)
    }
}

impl<'a> Split<'a> {
    pub fn new(api: &'a mut Api) -> Split<'a> {
        let components = assemble::spell(api, &Reserved::default());
        let references = components.references();
        let of_operations: Vec<_> =
            api.operations.par_iter_mut().map(|it| Outline::of(it, ids_of_operation)).collect();
        let schemas = api.components.par_iter_mut().map(|it| &mut it.schema);
        let graph = Graph {
            components: schemas.map(|it| Outline::of(it, ids_of_schema)).collect(),
            written: components.members().map(|(.., id)| (references[id].as_str(), id)).collect(),
            references: &references,
        };
        let is_core = |(operation, _): &(&Operation, _)| operation.origin == Origin::Core;
        let (core, own): (Vec<_>, Vec<_>) =
            api.operations.iter().zip(&of_operations).partition(is_core);
        let [(cores, content), (owns, _)] =
            [core, own].map(|all| graph.reach(all.iter().map(|it| it.1)));

        // The prose that a route is lent depends on which others there are.
        let routes = api.operations.iter().map(|it| (it.method, &it.path)).collect_vec();
        let mut defined = Json::Null;
        let schemes = format!("{:?}", Schemes::define(api, &mut defined));
        let digest = Digest::of((content, routes, schemes, defined.to_string()));
        let cores_alone = cores.difference(&owns).copied().sorted_unstable().collect();
        Split { api, components, cores, cores_alone, digest }
    }

    /// The whole document, and how to take core's text from it once it is finished.
    pub fn whole(
        &self,
        about: &About,
    ) -> (Json, impl FnOnce(&Json) -> serde_json::Result<CoreText>) {
        let (document, mut shared) = assemble::write(self.api, &self.components, None, about, None);
        (document, move |document: &Json| {
            let core = tree::operations(document)
                .filter(|(.., it)| it["x-origin"] == "core")
                .collect_vec();
            let parts = core.iter().flat_map(|(.., it)| {
                entries(&it["responses"]).map(|(_, reply)| reply).chain(items(&it["parameters"]))
            });
            let uses = parts.filter_map(|it| it["$ref"].as_str()).counts();
            shared
                .iter_mut()
                .for_each(|it| it.uses = uses.get(&*it.reference).copied().unwrap_or(0));
            shared.retain(|it| it.uses > 0);

            let members = self.components.members().filter(|(.., id)| self.cores.contains(id));
            let places = core.iter().map(|&(path, method, _)| ["paths", path, method]);
            let places =
                places.chain(members.map(|(section, name, _)| ["components", section, name]));
            let parts = places.collect_vec().into_par_iter().map(|it| Part::of(document, it));
            Ok(CoreText { parts: parts.collect::<Result<_, _>>()?, shared })
        })
    }

    /// The document with a stub for each of core's operations, which states no origin. None where a
    /// shared part has lost its name to one that the project uses more often.
    pub fn beside(&self, core: &CoreText, about: &About) -> Option<Json> {
        let omission = Omission { shared: &core.shared, components: &self.cores_alone };
        let (document, shared) =
            assemble::write(self.api, &self.components, None, about, Some(omission));
        let now: FxHashSet<_> = shared.iter().map(|it| (&it.reference, &it.text)).collect();
        core.shared.iter().all(|it| now.contains(&(&it.reference, &it.text))).then_some(document)
    }
}

/// A digest of a value but for the ids in it, which shift with any edit, and those ids.
struct Outline(Digest, Vec<usize>);

type Visit<'v> = &'v mut dyn FnMut(&mut ComponentId);

impl Outline {
    fn of<T: Serialize>(value: &mut T, for_each_id: fn(&mut T, Visit)) -> Outline {
        let mut ids = Vec::new();
        for_each_id(value, &mut |id| ids.push(std::mem::take(&mut id.0)));
        let digest = Digest::of(postcard::to_stdvec(value).expect("the model is plain data"));
        if !ids.is_empty() {
            let mut taken = ids.iter();
            for_each_id(value, &mut |id| id.0 = taken.next().copied().unwrap_or_default());
        }
        Outline(digest, ids)
    }
}

fn ids_of_schema(schema: &mut Schema, mut visit: Visit) {
    schema.for_each_id(&mut visit);
}

fn ids_of_operation(operation: &mut Operation, visit: Visit) {
    operation.schemas_mut().for_each(|it| ids_of_schema(it, visit));
    let nested = operation.query.iter_mut().flat_map(|it| &mut it.nested);
    nested.for_each(|it| ids_of_schema(&mut it.schema, visit));
}

struct Graph<'g> {
    /// By id.
    components: Vec<Outline>,
    references: &'g [String],
    /// Of equal components, only one is written.
    written: FxHashMap<&'g str, usize>,
}

impl<'g> Graph<'g> {
    /// The components that some values reach, and a digest of them all with names for ids.
    fn reach(&'g self, roots: impl Iterator<Item = &'g Outline>) -> (FxHashSet<usize>, Digest) {
        let (mut seen, mut met) = (FxHashSet::default(), Vec::new());
        let mut pending = roots.map(|it| ("", it)).collect_vec();
        while let Some((name, Outline(digest, ids))) = pending.pop() {
            met.push((name, digest, ids.iter().map(|&id| &self.references[id]).collect_vec()));
            for &id in ids {
                let written = self.written.get(self.references[id].as_str()).copied();
                let new = written.into_iter().chain([id]).filter(|id| seen.insert(*id));
                pending.extend(new.map(|id| (self.references[id].as_str(), &self.components[id])));
            }
        }
        (seen, Digest::of(met))
    }
}
