//! Gathers the fields of each entity's component: those that some record of it may hold.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Describer, Role};
use crate::api::{ComponentId, Entity, EntityUse};
use crate::digest::Digest;
use crate::typescript::library::Record;
use crate::typescript::value::*;

#[derive(Default)]
pub struct Entities<'a> {
    ids: FxHashMap<(usize, &'static str), ComponentId>,
    pub(super) found: BTreeMap<ComponentId, Entity>,
    asked: FxHashSet<(ComponentId, &'a str)>,
    /// The unlisted fields that have been asked for, by their addresses.
    reached: FxHashSet<(ComponentId, usize)>,
    /// The lists of unlisted fields that have been asked for whole, by their addresses.
    swept: FxHashSet<(ComponentId, usize)>,
    /// Relations lead from entity to entity, so a queue keeps them off the stack.
    pending: Vec<Pending<'a>>,
}

enum Pending<'a> {
    Field(ComponentId, &'a dyn Record<'a>, &'a str),
    /// It leads to other entities, whose fields can be had too.
    Unlisted(Value<'a>),
}

impl<'a> Describer<'_, 'a> {
    pub(super) fn entity_use(
        &mut self,
        record: &'a dyn Record<'a>,
        object: &'a Object<'a>,
    ) -> Option<EntityUse> {
        if self.role == Role::Request || !record.is_shared() {
            return None;
        }
        let (ev, entities) = (self.ev, &mut self.entities);
        let component =
            *entities.ids.entry((record.entity(), self.audience)).or_insert_with(|| {
                self.components.push(record.component(ev, self.audience));
                let id = ComponentId(self.components.len() - 1);
                let (name, at) = record.definition();
                let key = Digest::of((name, at.source.path, at.pos, self.audience));
                entities.found.insert(id, Entity { key, fields: BTreeMap::new() });
                id
            });
        let is_removed = |prop: &Prop| matches!(prop.value, Value::Undefined);
        let listed = object.props.iter().filter(|prop| !is_removed(prop));
        let (all, is_whole) = (record.unlisted(ev), !object.props.iter().any(is_removed));
        let is_swept = is_whole
            && all.first().is_some_and(|it| !entities.swept.insert((component, address(it))));
        let unlisted = if is_swept { &[] } else { all }
            .iter()
            .filter(|it| is_whole || !ev.prop(object, it.name).is_some_and(is_removed));
        for prop in listed.chain(unlisted.clone()) {
            if entities.asked.insert((component, prop.name)) {
                entities.pending.push(Pending::Field(component, record, prop.name));
            }
        }
        let new = unlisted.filter(|prop| entities.reached.insert((component, address(*prop))));
        entities.pending.extend(new.map(|prop| Pending::Unlisted(prop.value)));
        Some(EntityUse {
            component,
            is_chosen: record.is_chosen(),
            is_frameworks: self.is_frameworks,
        })
    }

    /// False where nothing was left to do.
    pub(super) fn describe_next_field(&mut self) -> bool {
        let Some(pending) = self.entities.pending.pop() else { return false };
        (self.role, self.nodes, self.depth) = (Role::Inferred, 0, 0);
        self.ev.start_task();
        match pending {
            Pending::Unlisted(value) => _ = self.schema(value),
            Pending::Field(component, record, name) => {
                if let Some((place, prop)) = record.field(self.ev, self.audience, name)
                    && let Some(property) = self.property(&prop)
                    && let Some(entity) = self.entities.found.get_mut(&component)
                {
                    entity.fields.insert((place, name.to_owned()), property);
                }
            }
        }
        true
    }
}
