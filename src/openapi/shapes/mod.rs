//! Gives a component to each shape that code generators need one for: a repeated object or enum, a
//! member of a tagged union, and whatever would get a generated name that is taken.

mod fingerprint;
mod naming;
mod tagged;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::fingerprint::fingerprint;
use self::naming::{Owner, Site};
use super::naming::folded;
use crate::api::{Api, Component, ComponentId, Kind, Schema};
use crate::secrets::Secrecy;

/// The schemas that generators read, or the grammar of queries, which only our own tools do.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Schemas,
    QuerySchemas,
}

/// The components of one section, and what all components are called.
pub struct Catalog<'c> {
    pub section: Section,
    pub members: &'c mut Vec<usize>,
    /// By component id.
    pub names: &'c mut Vec<String>,
    /// Every name in use, as [`folded`] spells it.
    pub taken: &'c mut BTreeSet<String>,
}

/// One shape, with each place where it stands.
struct Shape {
    schema: Schema,
    sites: Vec<Site>,
    /// Generators go wrong on it where it stands in place.
    needs_name: bool,
}

impl Catalog<'_> {
    /// Makes each union that one field tells apart a [`Kind::Tagged`], whose members are components.
    pub fn tag_unions(&mut self, api: &mut Api) {
        tagged::name_members(self, api);
    }

    pub fn share_shapes(&mut self, api: &mut Api) {
        let mut shapes = IndexMap::<u64, Shape, FxBuildHasher>::default();
        let (section, names) = (self.section, &*self.names);
        for (owner, root) in roots(api, section, self.members, names) {
            walk(root, &mut Site::at(owner), section, &mut |schema, site, is_nullable| {
                let shape = shapes.entry(fingerprint(schema, names)).or_insert_with(|| Shape {
                    schema: schema.kind.clone().into(),
                    sites: Vec::new(),
                    needs_name: false,
                });
                shape.needs_name |= site.is_case_of_component()
                    || (is_nullable && matches!(schema.kind, Kind::Enum(_)));
                shape.sites.push(site.clone());
                // What a repeated shape holds is written once.
                shape.sites.len() == 1
            });
        }

        let shapes = Vec::from_iter(shapes);
        let usual: Vec<_> = shapes.par_iter().map(|(_, it)| it.sites[0].generated_name()).collect();
        let mut generated = FxHashMap::<&str, usize>::default();
        for (_, name) in shapes.iter().zip(&usual).filter(|((_, it), _)| it.sites.len() == 1) {
            *generated.entry(name).or_default() += 1;
        }
        let is_named = |shape: &Shape, name: &str| {
            let is_constant = matches!(&shape.schema.kind, Kind::Enum(values) if values.len() == 1);
            let would_clash = || self.taken.contains(name) || generated.get(name) > Some(&1);
            (shape.sites.len() > 1 && !is_constant)
                || (section == Section::Schemas && (shape.needs_name || would_clash()))
        };
        let named = shapes.into_par_iter().zip(&usual).filter(|((_, it), name)| is_named(it, name));
        let with_wishes = |((key, Shape { schema, sites, .. }), _)| {
            (sites.len(), key, naming::wishes(&schema, &sites, names, key), schema)
        };
        let mut named: Vec<_> = named.map(with_wishes).collect();
        self.taken.extend(generated.into_keys().map(String::from));
        // Whatever the order of the routes, the most used shape picks its name first.
        named.sort_unstable_by_key(|&(uses, key, ..)| (std::cmp::Reverse(uses), key));

        let add = |(_, key, wishes, schema)| (key, self.add(api, schema, wishes));
        let ids: FxHashMap<_, _> = named.into_iter().map(add).collect();
        let names = &*self.names;
        roots(api, section, self.members, names).into_par_iter().for_each(|(owner, root)| {
            walk(root, &mut Site::at(owner), section, &mut |schema, _, _| {
                let id = ids.get(&fingerprint(schema, names));
                id.map(|id| schema.kind = Kind::Ref(*id)).is_none()
            });
        });
    }

    /// Adds a component under the first of these names that is free.
    fn add(&mut self, api: &mut Api, schema: Schema, wishes: Vec<String>) -> ComponentId {
        let last = wishes.last().cloned().unwrap_or_default();
        let mut all = wishes.into_iter().chain((2..).map(|number| format!("{last}{number}")));
        self.names.extend(all.find(|name| self.taken.insert(folded(name))));
        self.members.push(api.components.len());
        api.components.push(Component { schema, ..Component::default() });
        ComponentId(api.components.len() - 1)
    }
}

/// The schemas that a section writes.
fn roots<'s>(
    api: &'s mut Api,
    section: Section,
    members: &[usize],
    names: &[String],
) -> Vec<(Owner, &'s mut Schema)> {
    let members: BTreeSet<_> = members.iter().collect();
    let components = api.components.iter_mut().enumerate().filter(|(id, _)| members.contains(id));
    let mut all: Vec<_> = components
        .map(|(id, it)| (Owner::Component(names[id].as_str().into()), &mut it.schema))
        .collect();
    for operation in &mut api.operations {
        let path: std::sync::Arc<str> = operation.path.as_str().into();
        for query in operation.query.iter_mut().chain(&mut operation.headers) {
            let fields =
                if section == Section::Schemas { &mut query.fields } else { &mut query.nested };
            all.extend(fields.iter_mut().filter(|it| may_hold_shape(&it.schema)).map(|it| {
                (Owner::Parameter(path.clone(), it.name.as_str().into()), &mut it.schema)
            }));
        }
        if section == Section::Schemas {
            let method = operation.method;
            let body = operation.body.iter_mut().filter(|it| it.media_types[0].ends_with("json"));
            all.extend(body.map(|it| (Owner::Body(method, path.clone()), &mut it.schema)));
            for (status, reply) in &mut operation.responses {
                all.extend(
                    reply
                        .content
                        .values_mut()
                        .map(|it| (Owner::Reply(method, path.clone(), *status), it)),
                );
            }
        }
    }
    all
}

/// Gets a shape, its place, and whether it may be null there. It tells whether to go into the shape.
type Visit<'v> = &'v mut dyn FnMut(&mut Schema, &Site, bool) -> bool;

fn walk(schema: &mut Schema, site: &mut Site, section: Section, visit: Visit) {
    walk_case(schema, site, section, false, visit);
}

fn walk_case(
    schema: &mut Schema,
    site: &mut Site,
    section: Section,
    is_nullable: bool,
    visit: Visit,
) {
    let is_shape = match &schema.kind {
        Kind::Object(_) | Kind::Enum(_) => true,
        Kind::AnyOf(_) => section == Section::QuerySchemas,
        _ => false,
    };
    // Redaction knows a secret by the field that it stands in.
    let may_move =
        || !site.is_component() && site.field().is_none_or(|it| Secrecy::of(it) == Secrecy::None);
    if is_shape && may_move() && !visit(schema, site, is_nullable) {
        return;
    }
    match &mut schema.kind {
        Kind::Object(_) => walk_fields(schema, site, section, visit),
        Kind::Array(shape) => {
            site.within(Site::ITEM, |site| walk(&mut shape.items, site, section, visit))
        }
        Kind::AnyOf(cases) | Kind::OneOf(cases) => {
            let is_nullable = cases.iter().any(|it| it.kind == Kind::Null);
            let is_one = cases.len() == 2 && is_nullable;
            // Beside other types, a map must show that it has no fields.
            let is_map = |it: &Schema| matches!(&it.kind, Kind::Object(shape) if shape.properties.is_empty());
            for (position, case) in
                cases.iter_mut().enumerate().filter(|(_, it)| is_one || !is_map(it))
            {
                match is_one && !site.is_component() {
                    true => walk_case(case, site, section, true, visit),
                    false => site.within(&format!("{}{position}", Site::CASE), |site| {
                        walk_case(case, site, section, is_nullable, visit)
                    }),
                }
            }
        }
        // A refinement is written beside its component, and is no shape of its own.
        Kind::AllOf(parts) => {
            parts.iter_mut().for_each(|part| walk_fields(part, site, section, visit))
        }
        _ => {}
    }
}

fn walk_fields(object: &mut Schema, site: &mut Site, section: Section, visit: Visit) {
    let Kind::Object(shape) = &mut object.kind else { return };
    for field in shape.properties.iter_mut().filter(|it| may_hold_shape(&it.schema)) {
        site.within(&field.name, |site| walk(&mut field.schema, site, section, visit));
    }
    if may_hold_shape(&shape.additional) {
        site.within(Site::VALUE, |site| walk(&mut shape.additional, site, section, visit));
    }
}

/// Most schemas are scalars, and are spared the work of a [`Site`].
fn may_hold_shape(schema: &Schema) -> bool {
    use Kind::*;
    matches!(schema.kind, Object(_) | Enum(_) | Array(_) | AnyOf(_) | OneOf(_) | AllOf(_))
}
