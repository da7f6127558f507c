//! Decides which named schemas a document holds, and what each is called.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::naming::{folded, short_hash};
use super::shapes::{Catalog, Section};
use super::{schema, unions};
use crate::api::{Api, Component, Kind, Operation, Schema};
use crate::document::references::{self, QUERY_SCHEMAS};

/// The names that a base has taken.
#[derive(Default)]
pub struct Reserved {
    pub taken: BTreeSet<String>,
    /// Those that mean the same in every document of the base, and may stand for Medusa's type.
    pub shared: BTreeSet<String>,
}

pub struct Components {
    /// By component id.
    names: Vec<String>,
    /// One id for each name that the base does not define.
    schemas: Vec<usize>,
    /// The components that only `x-nested-query` refers to.
    query_schemas: Vec<usize>,
}

impl Components {
    /// Names the model's components, and adds those for the shapes that it has in place.
    pub fn gather(api: &mut Api, reserved: &Reserved) -> Components {
        let Components { mut names, mut schemas, mut query_schemas } =
            Components::name(api, reserved);
        let written = schemas.iter().chain(&query_schemas).map(|&id| &names[id]);
        let mut taken = written.chain(&reserved.taken).map(|it| folded(it)).collect();
        let requests = api
            .operations
            .iter()
            .flat_map(|it| it.body.iter().map(|it| &it.schema).chain(grammar_of(it)));
        let requested: BTreeSet<_> =
            reachable(api, requests, |_| false).into_iter().map(|id| names[id].clone()).collect();
        let mut catalog = Catalog {
            section: Section::Schemas,
            members: &mut schemas,
            names: &mut names,
            taken: &mut taken,
        };
        let named = api.components.len();
        catalog.tag_unions(api);
        // A member of a tagged union may be a request's too.
        unions::spell(api, catalog.members, |id| {
            id >= named || requested.contains(&catalog.names[id])
        });
        // An object that was joined with another may have lost its last use.
        let used = reachable(
            api,
            api.operations.iter().flat_map(|it| schemas_of(it).chain(grammar_of(it))),
            |_| false,
        );
        let used: BTreeSet<_> = used.into_iter().map(|id| &catalog.names[id]).collect();
        catalog.members.retain(|&id| used.contains(&catalog.names[id]));
        catalog.share_shapes(api);
        Catalog { section: Section::QuerySchemas, members: &mut query_schemas, ..catalog }
            .share_shapes(api);
        Components { names, schemas, query_schemas }
    }

    fn name(api: &Api, reserved: &Reserved) -> Components {
        let mut names: Vec<String> = api.components.iter().map(|it| identifier(&it.name)).collect();
        let is_in_base = |id: usize| {
            api.components[id].is_framework_type && reserved.shared.contains(&names[id])
        };
        let generated = reachable(api, api.operations.iter().flat_map(schemas_of), is_in_base);
        let mut own = reachable(api, api.operations.iter().flat_map(grammar_of), is_in_base);
        own.extend(&generated);
        let own = own.into_iter().collect_vec();

        let mut namesakes: BTreeMap<String, Vec<Vec<usize>>> = BTreeMap::new();
        for class in equal_classes(api, &own, &names) {
            namesakes.entry(names[class[0]].clone()).or_default().push(class);
        }
        let mut taken: BTreeSet<String> =
            namesakes.keys().chain(&reserved.taken).cloned().collect();
        let plain_names = names.clone();
        let (mut schemas, mut query_schemas) = (Vec::new(), Vec::new());
        for (plain, classes) in &namesakes {
            let representatives: Vec<_> =
                classes.iter().map(|class| representative(api, class)).collect();
            let is_free = !reserved.taken.contains(plain);
            let rank = |&at: &usize| {
                let Component { qualifiers, .. } = representatives[at];
                (Reverse(classes[at].len()), qualifiers.len(), qualifiers)
            };
            // The classes come in no fixed order, so their content settles a tie.
            let best = representatives.iter().positions(|it| it.is_preferred).min_set_by_key(rank);
            let content = |at: usize| content(representatives[at], &plain_names);
            let keeper = best.into_iter().min_by(|&a, &b| content(a).cmp(&content(b)));
            let keeper = keeper.or((classes.len() == 1).then_some(0)).filter(|_| is_free);
            let chosen = tell_apart(plain, keeper, &representatives, &plain_names, &mut taken);
            for (class, name) in classes.iter().zip(chosen) {
                class.iter().for_each(|&id| names[id].clone_from(&name));
                let is_generated = class.iter().find(|id| generated.contains(id));
                match is_generated {
                    Some(&id) => schemas.push(id),
                    None => query_schemas.push(class[0]),
                }
            }
        }
        Components { names, schemas, query_schemas }
    }

    /// What a reference to each component is, by its id.
    pub fn references(&self) -> Vec<String> {
        let in_grammar: BTreeSet<_> =
            self.query_schemas.iter().map(|&id| &self.names[id]).collect();
        let section = |name| if in_grammar.contains(name) { QUERY_SCHEMAS } else { "schemas" };
        self.names.iter().map(|name| references::to(section(name), name)).collect()
    }

    /// Each that is written, as its section, its name and its id.
    pub fn members(&self) -> impl Iterator<Item = (&'static str, &str, usize)> {
        let sections = [("schemas", &self.schemas), (QUERY_SCHEMAS, &self.query_schemas)];
        sections.into_iter().flat_map(move |(section, ids)| {
            ids.iter().map(move |&id| (section, self.names[id].as_str(), id))
        })
    }

    /// Null holds the place of each id that is `omitted`.
    pub fn write(
        &self,
        api: &Api,
        references: &[String],
        omitted: &[usize],
        components: &mut Json,
    ) {
        let write = |&(.., id): &(_, _, usize)| match omitted.binary_search(&id) {
            Ok(_) => Json::Null,
            Err(_) => schema::write(&api.components[id].schema, references),
        };
        let members = self.members().collect_vec();
        let written: Vec<_> = members.par_iter().map(write).collect();
        for ((section, name, _), schema) in members.into_iter().zip(written) {
            components[section][name] = schema;
        }
    }
}

/// The characters that OpenAPI allows in a component's name.
fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    match words.filter(|word| !word.is_empty()).join("_") {
        _ if name.is_empty() => "Schema".into(),
        nothing if nothing.is_empty() => format!("Schema_{}", short_hash(name)),
        name => name[..1].to_uppercase() + &name[1..],
    }
}

fn grammar_of(operation: &Operation) -> impl Iterator<Item = &Schema> {
    operation.query.iter().flat_map(|it| &it.nested).map(|it| &it.schema)
}

fn schemas_of(operation: &Operation) -> impl Iterator<Item = &Schema> {
    let parameters = operation.query.iter().chain(&operation.headers).flat_map(|it| &it.fields);
    let replies = operation.responses.values().flat_map(|reply| reply.content.values());
    parameters.map(|it| &it.schema).chain(operation.body.iter().map(|it| &it.schema)).chain(replies)
}

/// The ids that some schemas reach, without passing through one that is left to the base.
fn reachable<'a>(
    api: &'a Api,
    roots: impl Iterator<Item = &'a Schema>,
    is_in_base: impl Fn(usize) -> bool + Sync,
) -> BTreeSet<usize> {
    let mut seen = vec![false; api.components.len()];
    let mut level = roots.collect_vec();
    while !level.is_empty() {
        let named = level.into_par_iter().with_min_len(64).fold(Vec::new, |mut ids, schema| {
            add_named(schema, &is_in_base, &mut ids);
            ids
        });
        let named = named.collect::<Vec<_>>().into_iter().flatten();
        let new = named.filter(|&id| !std::mem::replace(&mut seen[id], true));
        level = new.map(|id| &api.components[id].schema).collect();
    }
    seen.into_iter().positions(|is_seen| is_seen).collect()
}

fn add_named(schema: &Schema, is_in_base: &impl Fn(usize) -> bool, ids: &mut Vec<usize>) {
    let add = |inner| add_named(inner, is_in_base, ids);
    match &schema.kind {
        Kind::Array(shape) => shape.prefix.iter().chain([&shape.items]).for_each(add),
        Kind::Object(shape) => {
            shape.properties.iter().map(|it| &it.schema).chain([&shape.additional]).for_each(add)
        }
        Kind::AnyOf(members) | Kind::OneOf(members) | Kind::AllOf(members) => {
            members.iter().for_each(add)
        }
        Kind::Tagged(union) => ids.extend(union.cases.iter().map(|(_, id)| id.0)),
        Kind::Ref(id) if !is_in_base(id.0) => ids.push(id.0),
        _ => {}
    }
}

/// Groups components of one name and one meaning. It starts from the names and splits until
/// nothing changes, so that two copies of a recursive type end in one group.
fn equal_classes(api: &Api, ids: &[usize], names: &[String]) -> Vec<Vec<usize>> {
    let mut labels = names.to_vec();
    let mut classes: Vec<Vec<usize>> =
        ids.iter().copied().into_group_map_by(|&id| &names[id]).into_values().collect();
    loop {
        for (index, class) in classes.iter().enumerate() {
            class.iter().for_each(|&id| labels[id] = format!("#{index}"));
        }
        let text = |id: usize| content(&api.components[id], &labels);
        let split = |class: &Vec<usize>| match class.len() {
            1 => vec![class.clone()],
            _ => class.iter().copied().into_group_map_by(|&id| text(id)).into_values().collect(),
        };
        let finer: Vec<_> = classes.par_iter().flat_map_iter(split).collect();
        if finer.len() == classes.len() {
            return finer;
        }
        classes = finer;
    }
}

fn content(component: &Component, names: &[String]) -> String {
    schema::write(&component.schema, names).to_string()
}

/// The member whose qualifiers name a class, whatever the order of the ids.
fn representative<'a>(api: &'a Api, class: &[usize]) -> &'a Component {
    let members = class.iter().map(|&id| &api.components[id]);
    let first = members.min_by_key(|it| (!it.is_preferred, it.qualifiers.len(), &it.qualifiers));
    first.unwrap_or(&api.components[class[0]])
}

/// Names the different schemas that the source calls `plain`. Each gets the fewest qualifiers that
/// no other has. The `keeper` has the bare name.
fn tell_apart(
    plain: &str,
    keeper: Option<usize>,
    namesakes: &[&Component],
    plain_names: &[String],
    taken: &mut BTreeSet<String>,
) -> Vec<String> {
    if keeper.is_some() && namesakes.len() == 1 {
        return vec![plain.to_owned()];
    }
    let spellings = |component: &&Component| -> Vec<String> {
        let words = component.qualifiers.iter().map(|word| identifier(&word.to_upper_camel_case()));
        let longer = words.scan(format!("{plain}_"), |name, word| {
            name.push_str(&word);
            Some(name.clone())
        });
        longer.collect()
    };
    let options: Vec<_> = namesakes.iter().map(spellings).collect();
    let mut wanted_by: FxHashMap<&str, usize> = FxHashMap::default();
    options.iter().flatten().for_each(|name| *wanted_by.entry(name).or_default() += 1);

    let content = |at: usize| content(namesakes[at], plain_names);
    let mut order: Vec<_> = (0..namesakes.len()).collect();
    order.sort_by_cached_key(|&at| (&options[at], content(at)));

    let mut chosen = vec![String::new(); namesakes.len()];
    for at in order {
        if keeper == Some(at) {
            chosen[at] = plain.to_owned();
            continue;
        }
        let telling = options[at].iter().filter(|name| wanted_by[name.as_str()] == 1).cloned();
        let hashed = std::iter::once_with(|| format!("{plain}_{}", short_hash(&content(at))));
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        let mut candidates = telling.chain(hashed).chain(numbered);
        chosen[at] = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
    chosen
}
