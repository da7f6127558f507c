//! A route's result depends on the source alone: not on other routes, their order, or what they
//! spent. `PROJECT=folder` runs this on a store of your own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use oas_extract::api::{Api, Method, Operation};
use oas_extract::extract::{Options, extract};
use oas_extract::project::{Cache, Packages, Project};
use regex::{Captures, Regex};

use crate::support::{Scratch, medusa_modules, repository, seeds};

type Name = (Method, String);

/// An operation with every component that it reaches, by name and not by id.
fn meaning(api: &Api, operation: &Operation) -> BTreeSet<String> {
    let reference = Regex::new(r"ComponentId\((\d+)\)").unwrap();
    let (mut pending, mut seen) = (vec![format!("{operation:?}")], BTreeSet::new());
    let mut texts = BTreeSet::new();
    while let Some(text) = pending.pop() {
        let named = reference.replace_all(&text, |found: &Captures| {
            let id: usize = found[1].parse().unwrap();
            if seen.insert(id) {
                pending.push(format!("{:?}", api.components[id]));
            }
            api.components[id].name.clone()
        });
        texts.insert(named.into_owned());
    }
    texts
}

fn read(root: &Path, core: bool, only: Option<Vec<Name>>) -> BTreeMap<Name, BTreeSet<String>> {
    let project = Project::open(root.canonicalize().unwrap()).unwrap();
    let cache = Cache::new(Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")), true);
    let packages = Packages::new(&project, "2.23.1".parse().unwrap(), cache.unwrap());
    let api =
        extract(&project, &packages, &Options { core, only, default_fields: false }).unwrap().api;
    api.operations.iter().map(|it| ((it.method, it.path.clone()), meaning(&api, it))).collect()
}

/// Reads all routes in shuffled order, and up to `alone` of them each by itself.
fn check(root: &Path, core: bool, alone: usize) {
    let usual = read(root, core, None);
    assert!(usual.len() > 3);
    let compare = |names: Vec<Name>| {
        let found = read(root, core, Some(names.clone()));
        for name in names {
            let differences: Vec<_> =
                usual[&name].symmetric_difference(&found[&name]).take(2).collect();
            assert!(differences.is_empty(), "{name:?}: {differences:#?}");
        }
    };
    let mut names: Vec<_> = usual.keys().cloned().collect();
    compare(names.iter().rev().cloned().collect());
    for seed in seeds(1) {
        fastrand::Rng::with_seed(seed).shuffle(&mut names);
        compare(names.clone());
    }
    names.into_iter().take(alone).for_each(|name| compare(vec![name]));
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
