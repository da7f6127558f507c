//! A route's result depends on the source alone: not on other routes, their order, or what they
//! spent. `PROJECT=folder` runs this on a store of your own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use oas_extract::api::{Api, Component, Kind, Method, Operation, Schema};
use oas_extract::extract::{Options, extract};
use oas_extract::project::{Cache, Packages, Project};
use regex::{Captures, Regex};

use crate::support::{Scratch, medusa_modules, repository, seeds};

type Name = (Method, String);

/// Operations with every component that they reach, by name and not by id.
fn meaning<'o>(api: &Api, operations: impl IntoIterator<Item = &'o Operation>) -> BTreeSet<String> {
    let reference = Regex::new(r"ComponentId\((\d+)\)").unwrap();
    // Its place among the others is the one thing that depends on them.
    let text = |it: &Operation| format!("{:?}", Operation { position: 0, ..it.clone() });
    let mut pending: Vec<_> = operations.into_iter().map(text).collect();
    let (mut seen, mut texts) = (BTreeSet::new(), BTreeSet::new());
    while let Some(text) = pending.pop() {
        let named = reference.replace_all(&text, |found: &Captures| {
            let id: usize = found[1].parse().unwrap();
            if seen.insert(id) {
                pending.push(format!("{:?}", api.components[id]));
            }
            format!("{}{:?}", api.components[id].name, api.components[id].qualifiers)
        });
        texts.insert(named.into_owned());
    }
    texts
}

/// What replies may hold at one path.
#[derive(Debug, Default, PartialEq)]
struct Place {
    kinds: BTreeSet<String>,
    is_required: bool,
    /// It lies in an entity's component, which gathers what all routes may send.
    is_gathered: bool,
}

type Places = BTreeMap<String, Place>;

fn add_places(api: &Api, schema: &Schema, path: &str, is_gathered: bool, places: &mut Places) {
    let mut add =
        |schema, path: &str, is_gathered| add_places(api, schema, path, is_gathered, places);
    let kind = match &schema.kind {
        Kind::Open => return,
        Kind::Ref(id) => {
            let Component { name, schema, is_preferred, .. } = &api.components[id.0];
            return add(
                schema,
                path,
                is_gathered || (*is_preferred && !name.ends_with("Response")),
            );
        }
        Kind::AnyOf(cases) => return cases.iter().for_each(|it| add(it, path, is_gathered)),
        Kind::AllOf(parts) => return parts.iter().for_each(|it| add(it, path, true)),
        Kind::Array(_) | Kind::Object(_) if path.matches(['.', '[']).count() > 3 => return,
        Kind::Array(shape) => {
            let items = shape.prefix.iter().chain([&shape.items]);
            items.for_each(|it| add(it, &format!("{path}[]"), is_gathered));
            "array".into()
        }
        Kind::Object(shape) => {
            add(&shape.additional, &format!("{path}.*"), is_gathered);
            for field in &shape.properties {
                let path = format!("{path}.{}", field.name);
                add_places(api, &field.schema, &path, is_gathered, places);
                let place = places.entry(path).or_default();
                place.is_required |= field.required;
                place.is_gathered |= is_gathered;
            }
            "object".into()
        }
        other => format!("{other:?}"),
    };
    let place = places.entry(path.into()).or_default();
    place.kinds.insert(kind);
    place.is_gathered |= is_gathered;
}

/// The meaning of an operation but for its replies' schemas, and the places of those.
fn split(api: &Api, name: &Name) -> (BTreeSet<String>, Places) {
    let mut operation = api.operations.iter().find(|it| name_of(it) == *name).unwrap().clone();

    let mut places = Places::new();
    for (status, response) in &mut operation.responses {
        for schema in response.content.values_mut() {
            add_places(api, &std::mem::take(schema), &format!("{status:?}"), false, &mut places);
        }
    }
    (meaning(api, [&operation]), places)
}

fn name_of(operation: &Operation) -> Name {
    (operation.method, operation.path.clone())
}

fn read(root: &Path, core: bool, sequence: Option<Vec<Name>>) -> Api {
    let project = Project::open(root.canonicalize().unwrap()).unwrap();
    let cache = Cache::new(Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")), true);
    let packages = Packages::new(&project, "2.23.1".parse().ok(), cache.unwrap());
    extract(&project, &packages, &Options { core, sequence, ..Options::default() }).unwrap().api
}

fn assert_same(usual: &BTreeSet<String>, found: &BTreeSet<String>) {
    let differences: Vec<_> = usual.symmetric_difference(found).take(2).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

/// Other routes may add to an entity and make it promise less, but change nothing else.
fn check_alone(usual: &Api, alone: &Api, name: &Name) {
    let ((usual, together), (found, by_itself)) = (split(usual, name), split(alone, name));
    assert_same(&usual, &found);
    for (path, own) in &by_itself {
        let holds = together.get(path).is_some_and(|shared| match shared.is_gathered {
            true => own.kinds.is_subset(&shared.kinds) && own.is_required >= shared.is_required,
            false => own == shared,
        });
        assert!(holds, "{name:?} {path}: {own:?} alone, but {:?}", together.get(path));
    }
    let added =
        together.iter().find(|(path, it)| !it.is_gathered && !by_itself.contains_key(*path));
    assert_eq!(added, None, "{name:?}");
}

/// Reads all routes in shuffled order, and up to `alone` of them each by itself.
fn check(root: &Path, core: bool, alone: usize) {
    let api = read(root, core, None);
    let usual = meaning(&api, &api.operations);
    let compare = |names: Vec<Name>| {
        let found = read(root, core, Some(names));
        assert_same(&usual, &meaning(&found, &found.operations));
    };
    let mut names: Vec<_> = api.operations.iter().map(name_of).collect();
    assert!(names.len() > 3);
    names.sort();
    compare(names.iter().rev().cloned().collect());
    for seed in seeds(1) {
        fastrand::Rng::with_seed(seed).shuffle(&mut names);
        compare(names.clone());
    }
    for name in names.iter().take(alone) {
        check_alone(&api, &read(root, core, Some(vec![name.clone()])), name);
    }
}

#[test]
fn the_demo_stores_routes_stand_alone() {
    medusa_modules();
    let own = std::env::var_os("PROJECT").map(PathBuf::from);
    check(&own.unwrap_or_else(|| repository("fixtures/demo-store")), false, 30);
}

#[test]
fn cores_routes_stand_alone() {
    check(&Scratch::store(&[]).path(""), true, 6);
}

#[test]
fn routes_that_touch_shared_values_stand_alone() {
    let shared = r#"
        import { z } from "@medusajs/framework/zod"
        export const settings: any = { limit: JSON.parse(process.env.LIMIT!), mode: "a" }
        export const copy = { ...settings }
        export const schemas = { note: z.object({ text: z.string() }) }
        export const Late = z.object({ mode: z.literal(copy.mode), size: z.number() })
        export const rows = Array.from({ length: 3000 }, (_, at) => ({ code: `c${at}` }))
        export const Codes = z.enum(rows.slice().map((row) => row.code))"#;
    let bodies = [
        "const mine = settings as { limit: boolean }; res.json(copy)",
        "res.json(settings)",
        "res.json(Cast)",
        "settings.mode = 5; res.json(Late.parse(req.body))",
        "res.json(Late.parse(req.body))",
        "res.json(Mine.parse(req.body))",
        "res.json(schemas.note.parse(req.body))",
        "for (const row of rows) row.code = 1; res.json(Codes.parse(req.body))",
        "res.json(rows)",
        "const a = [req, req], b = [...a, ...a]; res.json({ late: Late.parse(req.body), n: b.length })",
    ];
    let store = Scratch::store(&[("src/shared.ts", shared)]);
    for (at, body) in bodies.iter().enumerate() {
        let code = format!(
            "import {{ settings, copy, schemas, Late, rows, Codes }} from '../../shared'
             const Mine = schemas.note
             const Cast = settings as {{ limit: string }}
             export const POST = (req, res) => {{ {body} }}"
        );
        store.write(&format!("src/api/r{at}/route.ts"), code);
    }
    check(&store.path(""), false, bodies.len());
}
