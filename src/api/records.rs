//! Stores each distinct record once, since hundreds of replies may hold the same one.
//!
//! A record is kept as a nameless component until its entity's component replaces it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Component, ComponentId, EntityUse, Kind, Schema};
use crate::digest::Digest;

#[derive(Default)]
pub struct Records {
    by_content: FxHashMap<Digest, ComponentId>,
    ids: FxHashSet<ComponentId>,
}

impl Records {
    /// A record's component comes after those of the records within it.
    pub fn move_out(&mut self, schema: &mut Schema, components: &mut Vec<Component>) {
        schema.children_mut().for_each(|child| self.move_out(child, components));
        if schema.entity().is_some() {
            let record = std::mem::take(&mut schema.kind);
            let id = *self.by_content.entry(Digest::of(&record)).or_insert_with(|| {
                components.push(Component { schema: record.into(), ..Component::default() });
                ComponentId(components.len() - 1)
            });
            self.ids.insert(id);
            schema.kind = Kind::Ref(id);
        }
    }

    pub fn holds(&self, id: ComponentId) -> bool {
        self.ids.contains(&id)
    }
}

impl Schema {
    /// What it is a record of.
    pub(super) fn entity(&self) -> Option<EntityUse> {
        if let Kind::Object(shape) = &self.kind { shape.entity } else { None }
    }
}
