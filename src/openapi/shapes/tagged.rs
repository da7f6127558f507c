//! Finds the unions whose members one field tells apart.

use heck::ToUpperCamelCase;
use itertools::Itertools;
use rayon::prelude::*;

use super::naming::{Site, is_word};
use super::{Catalog, roots};
use crate::api::{Api, Component, Kind, ObjectShape, Schema, TaggedUnion};
use crate::openapi::unions::{has_union, object_of};
use crate::secrets::Secrecy;

pub fn name_members(catalog: &mut Catalog, api: &mut Api) {
    // Copied, as a member may be among the other components.
    let all = roots(api, catalog.section, catalog.members, catalog.names).into_par_iter();
    let copy = |(position, (owner, root)): (_, (_, &mut Schema))| {
        has_union(root).then(|| (position, owner, root.clone()))
    };
    let mut found: Vec<_> = all.enumerate().filter_map(copy).collect();
    let members = catalog.members.clone();
    for (_, owner, root) in &mut found {
        replace(root, &mut Site::at(owner.clone()), catalog, api);
    }
    let mut roots = roots(api, catalog.section, &members, catalog.names);
    for (position, _, root) in found {
        *roots[position].1 = root;
    }
}

fn replace(schema: &mut Schema, site: &mut Site, catalog: &mut Catalog, api: &mut Api) {
    match &mut schema.kind {
        Kind::Object(shape) => {
            for field in &mut shape.properties {
                site.within(&field.name, |site| replace(&mut field.schema, site, catalog, api));
            }
        }
        _ => schema.children_mut().for_each(|it| replace(it, site, catalog, api)),
    }
    let Kind::AnyOf(cases) = &mut schema.kind else { return };
    let count = cases.iter().take_while(|it| it.kind != Kind::Null).count();
    let Some((tag, values)) = find_tag(&cases[..count], &api.components) else { return };
    let mut union = TaggedUnion { tag, cases: Vec::new() };
    for (case, values) in cases.drain(..count).zip(values) {
        let id = match case.kind {
            Kind::Ref(id) => id,
            _ => {
                let (whole, value) = (site.name(), values[0].to_upper_camel_case());
                catalog.add(
                    api,
                    case,
                    vec![format!("{whole}{value}"), format!("{whole}{value}Case")],
                )
            }
        };
        union.cases.extend(values.into_iter().map(|value| (value, id)));
    }
    let tagged = Kind::Tagged(Box::new(union));
    match cases.is_empty() {
        true => schema.kind = tagged,
        false => cases.insert(0, tagged.into()),
    }
}

/// The field that every case requires, with the texts that it holds in each, where no two share one.
fn find_tag(cases: &[Schema], components: &[Component]) -> Option<(String, Vec<Vec<String>>)> {
    let objects: Vec<_> =
        cases.iter().map(|case| object_of(case, components)).collect::<Option<_>>()?;
    let texts = |object: &ObjectShape, name: &str| {
        let field = object.properties.iter().find(|it| it.name == name && it.required)?;
        let Kind::Enum(values) = &field.schema.kind else { return None };
        let texts = values.iter().map(|it| it.as_str().filter(|it| is_word(it)).map(String::from));
        texts.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
    };
    let [first, _, ..] = objects[..] else { return None };
    first.properties.iter().filter(|it| Secrecy::of(&it.name) == Secrecy::None).find_map(|tag| {
        let values: Vec<_> =
            objects.iter().map(|it| texts(it, &tag.name)).collect::<Option<_>>()?;
        values.iter().flatten().all_unique().then(|| (tag.name.clone(), values))
    })
}
