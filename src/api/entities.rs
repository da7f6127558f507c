//! Gives each entity one component, and replaces the records in replies with references to it.
//!
//! The component has every field that some reply may hold, and requires the fields that all replies
//! have. A reply that promises more is an `allOf` of the component and its extra promises.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::{Api, ComponentId, EntityUse, Kind, ObjectShape, Property, Schema};

/// The one field that is promised where the caller chooses the others.
pub const KEY: &str = "id";

type Entities = BTreeMap<ComponentId, Vec<Property>>;
/// For each component, what it is a record of.
type EntityOf = [Option<EntityUse>];

impl Api {
    pub(super) fn share_entities(&mut self) {
        let entity_of: Vec<_> = self.components.iter().map(|it| it.schema.entity()).collect();
        let fields = |id: ComponentId| (id, self.fields_of(id, &entity_of));
        let ids: BTreeSet<_> = entity_of.iter().flatten().map(|it| it.component).collect();
        let mut entities: Entities = ids.into_iter().map(fields).collect();
        entities.values_mut().flatten().for_each(|field| field.required = true);
        self.mark_framework_copies(&mut entities, &entity_of);
        self.add_framework_fields(&mut entities, &entity_of);
        self.for_each_record(&mut |record, it| {
            let is_sure =
                |name: &str| record.properties.iter().any(|it| it.required && it.name == name);
            for field in
                entities.entry(it.component).or_default().iter_mut().filter(|it| it.required)
            {
                field.required = is_sure(&field.name) && (!it.is_chosen || field.name == KEY);
            }
        });
        for (id, fields) in &entities {
            self.components[id.0].schema.kind = Schema::object(fields.clone()).kind;
        }
        let mut shared = vec![None; self.components.len()];
        for id in entity_of.iter().positions(Option::is_some) {
            let mut record = std::mem::take(&mut self.components[id].schema);
            share(&mut record, &entities, &shared);
            shared[id] = Some(record.kind);
        }
        self.par_schemas_mut().for_each(|schema| share(schema, &entities, &shared));
    }

    fn fields_of(&self, id: ComponentId, entity_of: &EntityOf) -> Vec<Property> {
        let Kind::Object(shape) = &self.components[id.0].schema.kind else { return Vec::new() };
        let plain = |it: &Property| Property {
            required: it.required,
            schema: referring(&it.schema, entity_of),
            name: it.name.clone(),
        };
        shape.properties.iter().map(plain).collect()
    }

    /// They lie in the components by now.
    fn for_each_record(&mut self, visit: &mut dyn FnMut(&mut ObjectShape, EntityUse)) {
        fn walk(schema: &mut Schema, visit: &mut dyn FnMut(&mut ObjectShape, EntityUse)) {
            if let Kind::Object(shape) = &mut schema.kind {
                shape.entity.into_iter().for_each(|it| visit(shape, it));
            }
            schema.children_mut().for_each(|child| walk(child, visit));
        }
        let schemas = self.components.iter_mut().map(|it| &mut it.schema);
        schemas.filter(|it| it.entity().is_some()).for_each(|it| walk(it, visit));
    }

    /// Core's routes rebuild some of a record's parts, such as a variant's `prices` and its
    /// `calculated_price`. Each is still a record of the component that the entity has there.
    fn mark_framework_copies(&mut self, entities: &mut Entities, entity_of: &EntityOf) {
        let is_object: Vec<_> =
            self.components.iter().map(|it| matches!(it.schema.kind, Kind::Object(_))).collect();
        let mut ids = BTreeSet::new();
        self.for_each_record(&mut |record, it| {
            ids.insert(it.component);
            let Some(fields) = entities.get(&it.component).filter(|_| it.is_frameworks) else {
                return;
            };
            for field in &mut record.properties {
                if let Some(known) = fields.iter().find(|it| it.name == field.name) {
                    mark_copies(&mut field.schema, &known.schema, it, &is_object);
                }
            }
        });
        for id in ids {
            entities.entry(id).or_insert_with(|| self.fields_of(id, entity_of));
        }
    }

    /// Such as the `inventory_quantity` that core's routes give a variant.
    fn add_framework_fields(&mut self, entities: &mut Entities, entity_of: &EntityOf) {
        let mut added = BTreeMap::<_, Vec<Schema>>::new();
        self.for_each_record(&mut |record, it| {
            let listed = &entities[&it.component];
            let is_new = |field: &&Property| !listed.iter().any(|it| it.name == field.name);
            for field in record.properties.iter().filter(|_| it.is_frameworks).filter(is_new) {
                let known = added.entry((it.component, field.name.clone())).or_default();
                known.extend(
                    Some(referring(&field.schema, entity_of))
                        .filter(|it| !it.is_open() && !known.contains(it)),
                );
            }
        });
        for ((id, name), mut schemas) in added.into_iter().filter(|(_, all)| !all.is_empty()) {
            let description = schemas.iter_mut().filter_map(|it| it.description.take()).min();
            // The order of the routes must not show in that of an enum.
            schemas.sort_by_cached_key(|it| format!("{it:?}"));
            let schema = Schema { description, ..Schema::merged(schemas) };
            entities.entry(id).or_default().push(Property { name, required: false, schema });
        }
    }
}

/// An object with a key, where `relation` refers to a component, is a record of that component.
fn mark_copies(schema: &mut Schema, relation: &Schema, holder: EntityUse, is_object: &[bool]) {
    let mark = |schema: &mut Schema, relation| mark_copies(schema, relation, holder, is_object);
    match (&mut schema.kind, &relation.kind) {
        (Kind::AnyOf(cases), _) => cases.iter_mut().for_each(|case| mark(case, relation)),
        (_, Kind::AnyOf(cases)) => cases.iter().for_each(|case| mark(schema, case)),
        (Kind::Array(list), Kind::Array(known)) => mark(&mut list.items, &known.items),
        (Kind::Object(copy), &Kind::Ref(component))
            if is_object[component.0] && copy.properties.iter().any(|it| it.name == KEY) =>
        {
            copy.entity.get_or_insert(EntityUse { component, ..holder });
        }
        _ => {}
    }
}

/// The schema with a bare reference for each record.
fn referring(schema: &Schema, entity_of: &EntityOf) -> Schema {
    fn replace(schema: &mut Schema, entity_of: &EntityOf) {
        let entity =
            if let Kind::Ref(id) = schema.kind { entity_of[id.0] } else { schema.entity() };
        if let Some(it) = entity {
            schema.kind = Kind::Ref(it.component);
        }
        schema.children_mut().for_each(|child| replace(child, entity_of));
    }
    let mut copy = schema.clone();
    replace(&mut copy, entity_of);
    copy
}

/// `shared` has what the records that were moved out have become.
fn share(schema: &mut Schema, entities: &Entities, shared: &[Option<Kind>]) {
    if let Kind::Ref(id) = schema.kind
        && let Some(record) = &shared[id.0]
    {
        return schema.kind = record.clone();
    }
    schema.children_mut().for_each(|child| share(child, entities, shared));
    let Kind::Object(record) = &mut schema.kind else { return };
    let Some(it) = record.entity.take() else { return };
    let listed = &entities[&it.component];
    let known = |field: &Property| listed.iter().find(|it| it.name == field.name);
    // Where the framework's code does not show a field's type, the entity's stands.
    let is_same = |field: &Property, known: &Property| {
        is_within(&field.schema, &known.schema, it.is_frameworks)
    };
    if !record.properties.iter().all(|field| known(field).is_none_or(|known| is_same(field, known)))
    {
        return;
    }
    let (mut refinement, mut relations) = (Vec::new(), Vec::new());
    for mut field in std::mem::take(&mut record.properties) {
        let known = known(&field);
        field.required &= !known.is_some_and(|known| known.required)
            && (!it.is_chosen || known.is_none() || field.name == KEY);
        if known.is_some() {
            let mut relation = Property {
                name: field.name.clone(),
                required: false,
                schema: std::mem::take(&mut field.schema),
            };
            relations
                .extend((!it.is_chosen && is_refined(&mut relation.schema)).then_some(relation));
        }
        refinement.extend((field.required || !field.schema.is_open()).then_some(field));
    }
    if refinement.is_empty() && relations.is_empty() {
        return schema.kind = Kind::Ref(it.component);
    }
    let mut parts = vec![Kind::Ref(it.component).into(), Schema::object(refinement)];
    // openapi-python-client drops a model that states a field twice, but looks into no inner `allOf`.
    parts.extend(
        (!relations.is_empty()).then(|| Kind::AllOf(vec![Schema::object(relations)]).into()),
    );
    schema.kind = Kind::AllOf(parts);
}

fn is_refined(schema: &mut Schema) -> bool {
    matches!(schema.kind, Kind::AllOf(_)) || schema.children_mut().any(is_refined)
}

/// Whether every value of `inner` is one of `outer`. False where that is not plain to see.
fn is_within(inner: &Schema, outer: &Schema, trusts_open: bool) -> bool {
    let within = |inner, outer| is_within(inner, outer, trusts_open);
    match (&inner.kind, &outer.kind) {
        (a, b) if a == b => true,
        (_, Kind::Open) | (Kind::Never, _) => true,
        (Kind::Open, _) => trusts_open,
        (Kind::AnyOf(cases), _) => cases.iter().all(|case| within(case, outer)),
        (_, Kind::AnyOf(cases)) => cases.iter().any(|case| within(inner, case)),
        (Kind::AllOf(parts), _) => parts.iter().any(|part| within(part, outer)),
        (Kind::Array(a), Kind::Array(b)) => a.prefix.is_empty() && within(&a.items, &b.items),
        (Kind::Enum(a), Kind::Enum(b)) => a.iter().all(|value| b.contains(value)),
        (Kind::Enum(values), _) if values.iter().all(|it| it.is_string()) => {
            outer.kind == Schema::string().kind
        }
        (Kind::String(_), _) => outer.kind == Schema::string().kind,
        (Kind::Ref(_), Kind::Object(b)) => b.properties.is_empty() && b.additional.is_open(),
        (Kind::Object(a), Kind::Object(b)) => {
            within(&a.additional, &b.additional)
                && b.properties.iter().all(|wanted| {
                    match a.properties.iter().find(|it| it.name == wanted.name) {
                        Some(found) => {
                            (found.required || !wanted.required)
                                && within(&found.schema, &wanted.schema)
                        }
                        None => !wanted.required,
                    }
                })
        }
        _ => false,
    }
}
