//! Seeded fuzzing of what reads other people's documents: a node at a time is swapped or removed.

use fastrand::Rng;
use oas_extract::api::{Api, Evidence, Operation, Origin, Parameters, Property, Schema};
use oas_extract::document::{references, tree};
use oas_extract::openapi::base::Base;
use oas_extract::openapi::dialect::Dialect;
use oas_extract::openapi::{self, BaseKind, Selection};
use oas_extract::project::Cache;
use oas_extract::{diff, search, yaml};
use serde_json::{Value, json};

use crate::base::{ADMIN, STORE};
use crate::emit::{about, operation};
use crate::support::Scratch;

const ROUNDS: usize = 400;

fn pointers(node: &Value, at: &str, all: &mut Vec<String>) {
    let keys = tree::entries(node).map(|(key, it)| (key.replace('/', "~1"), it));
    let indexes = tree::items(node).iter().enumerate().map(|(index, it)| (index.to_string(), it));
    for (step, child) in keys.chain(indexes) {
        let pointer = format!("{at}/{step}");
        pointers(child, &pointer, all);
        all.push(pointer);
    }
}

/// To the component, or the operation, that holds a node.
fn reference(pointer: &str) -> Value {
    json!({ "$ref": format!("#{}", pointer.split('/').take(4).collect::<Vec<_>>().join("/")) })
}

fn mangled(text: &str, random: &mut Rng) -> Value {
    let mut document = openapi::parse(text).unwrap();
    for _ in 0..random.u8(..3) {
        let mut all = Vec::new();
        pointers(&document, "", &mut all);
        let [target, other] = [(); 2].map(|()| &all[random.usize(..all.len())]);
        let (parent, key) = target.rsplit_once('/').unwrap();
        let new = match random.u8(..5) {
            0 => {
                tree::remove(document.pointer_mut(parent).unwrap(), key);
                continue;
            }
            1 => document.pointer(other).unwrap().clone(),
            2 => reference(other),
            3 => reference(target),
            _ => json!([null, true, 1, "", [], {}, [1], { "x-a": 1 }])[random.usize(..8)].take(),
        };
        *document.pointer_mut(target).unwrap() = new;
    }
    document
}

/// Core's own account of two published operations.
fn core() -> Api {
    let fields = vec![Property { name: "q".into(), required: false, schema: Schema::string() }];
    let query =
        Parameters { fields, strict: true, evidence: Evidence::Enforced, ..Parameters::default() };
    let operations = ["/admin/currencies", "/store/currencies/{id}"].map(|path| Operation {
        origin: Origin::Core,
        query: Some(query.clone()),
        ..operation(path, Schema::string())
    });
    Api { operations: operations.into(), ..Api::default() }
}

#[test]
fn a_mangled_base_is_refused_or_gives_a_document_that_holds_together() {
    let (folder, mut random, api) = (Scratch::new(), Rng::with_seed(6), core());
    let cache = Cache::new(Some(folder.path("cache")), true).unwrap();
    let mut accepted = 0;
    for _ in 0..ROUNDS {
        let (admin, store) = (mangled(ADMIN, &mut random), mangled(STORE, &mut random));
        folder.write("admin", yaml::print(&admin));
        folder.write("store", store.to_string());
        let files = ["admin", "store"].map(|name| folder.path(name));
        let Ok(base) = Base::from_files(&files, &cache) else { continue };
        accepted += 1;
        let mut document = openapi::assemble(&mut api.clone(), Some(base), &about(BaseKind::File));
        assert_eq!(references::dangling(&document), None, "{admin}\n{store}");
        let only = ["store".to_owned()];
        let selection = Selection { only: &only, exclude: &[], internal: false };
        selection.apply(std::slice::from_mut(&mut document)).unwrap();
        assert!(search::records(&document).iter().all(|it| it.audience == "store"));
        Dialect::V30.convert(&mut document);
    }
    assert!(accepted > ROUNDS / 10, "{accepted}");
}

#[test]
fn a_mangled_document_differs_from_others_but_never_from_itself() {
    let mut random = Rng::with_seed(8);
    let mut different = 0;
    for _ in 0..ROUNDS {
        let [mut old, mut new] = [(); 2].map(|()| mangled(ADMIN, &mut random));
        let changes = diff::compare(&mut old.clone(), &mut old.clone());
        assert!(changes.is_empty(), "{old}: {changes:?}");
        different += usize::from(!diff::compare(&mut old, &mut new).is_empty());
    }
    assert!(different > ROUNDS / 10, "{different}");
}
