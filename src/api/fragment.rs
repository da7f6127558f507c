//! The result of reading one chunk of routes, and how those results are joined into one model.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Api, Component, ComponentId, Operation, Property, Schema, Scheme};
use crate::digest::Digest;

/// Its [records](super::Records) have been moved out.
#[derive(Default, Serialize, Deserialize)]
pub struct Fragment {
    pub operations: Vec<Operation>,
    pub components: Vec<Component>,
    pub entities: BTreeMap<ComponentId, Entity>,
}

/// What the routes of a part show of an entity. Its component has no fields yet.
#[derive(Serialize, Deserialize)]
pub struct Entity {
    /// The same in every part.
    pub key: Digest,
    /// By their places, and then by name.
    pub fields: BTreeMap<(usize, String), Property>,
}

impl Fragment {
    /// What several parts have described alike becomes one component.
    pub fn join(mut parts: Vec<Fragment>) -> Fragment {
        let mut classes = classes(&mut parts).into_iter();
        let ids: Vec<Vec<_>> =
            parts.iter().map(|it| classes.by_ref().take(it.components.len()).collect()).collect();
        parts.par_iter_mut().zip(&ids).for_each(|(part, ids)| {
            part.schemas_mut().for_each(|it| it.for_each_id(&mut |id| *id = ids[id.0]));
        });
        let mut whole = Fragment::default();
        for (part, ids) in parts.into_iter().zip(ids) {
            whole.operations.extend(part.operations);
            for (id, Entity { key, fields }) in part.entities {
                let empty = Entity { key, fields: BTreeMap::new() };
                whole.entities.entry(ids[id.0]).or_insert(empty).fields.extend(fields);
            }
            for (component, id) in part.components.into_iter().zip(ids) {
                whole.components.extend((id.0 == whole.components.len()).then_some(component));
            }
        }
        whole
    }

    fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let fields = self.entities.values_mut().flat_map(|it| it.fields.values_mut());
        let operations = self.operations.iter_mut().flat_map(Operation::schemas_mut);
        operations
            .chain(self.components.iter_mut().map(|it| &mut it.schema))
            .chain(fields.map(|it| &mut it.schema))
    }

    pub fn finish(mut self, schemes: Vec<Scheme>) -> Api {
        for (id, entity) in self.entities {
            let fields = entity.fields.into_values().collect();
            self.components[id.0].schema.kind = Schema::object(fields).kind;
        }
        self.operations.iter_mut().enumerate().for_each(|(at, it)| it.position = at);
        self.operations.sort_by_cached_key(|it| (it.path.clone(), it.method));
        let mut api = Api {
            operations: self.operations,
            components: self.components,
            schemes,
            ..Api::default()
        };
        api.share_entities();
        api.drop_refused_samples();
        api
    }
}

/// For the components of all parts in a row, ids that are equal where the components are. They are
/// split by what they refer to until nothing changes, so two copies of a recursive type stay together.
fn classes(parts: &mut [Fragment]) -> Vec<ComponentId> {
    let (mut labels, mut references) = (Vec::new(), Vec::<Vec<_>>::new());
    for Fragment { components, entities, .. } in parts {
        let start = labels.len();
        let outlines: Vec<_> = components.par_iter_mut().map(outline).collect();
        for (id, (label, ids)) in outlines.into_iter().enumerate() {
            labels.push(entities.get(&ComponentId(id)).map_or(label, |it| it.key));
            references.push(ids.into_iter().map(|it| start + it.0).collect());
        }
    }
    let mut classes = numbered(labels);
    loop {
        let label = |(own, others): (&ComponentId, &Vec<usize>)| {
            Digest::of((own, others.iter().map(|&it| classes[it]).collect_vec()))
        };
        let finer = numbered(classes.iter().zip(&references).map(label));
        if finer == classes {
            return classes;
        }
        classes = finer;
    }
}

/// Returns a digest of the component without its references, and the ids of those references.
fn outline(component: &mut Component) -> (Digest, Vec<ComponentId>) {
    let mut ids = Vec::new();
    component.schema.for_each_id(&mut |id| ids.push(std::mem::replace(id, ComponentId(0))));
    let (digest, mut taken) = (Digest::of(&*component), ids.iter());
    component.schema.for_each_id(&mut |id| *id = taken.next().copied().unwrap_or(*id));
    (digest, ids)
}

/// In the order of first appearance.
fn numbered(labels: impl IntoIterator<Item = Digest>) -> Vec<ComponentId> {
    let mut ids = FxHashMap::default();
    let number = |label| {
        let next = ComponentId(ids.len());
        *ids.entry(label).or_insert(next)
    };
    labels.into_iter().map(number).collect()
}
