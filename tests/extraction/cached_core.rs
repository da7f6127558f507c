//! Core's operations come from the cache for as long as nothing changes that they rest on.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::Scratch;

const MIDDLEWARES: &str = "import { defineMiddlewares } from '@medusajs/framework/http'
import { guard } from './guard'
export default defineMiddlewares([{ matcher: '/store/regions', middlewares: [guard] }])";

const NOTES: &str = "import { MedusaService, Module, model } from '@medusajs/framework/utils'
const Note = model.define('note', { id: model.id().primaryKey() })
export default Module('notes', { service: class extends MedusaService({ Note }) {} })";

const LINK: &str = "import { defineLink } from '@medusajs/framework/utils'
import Product from '@medusajs/medusa/product'
import Notes from '../modules/notes'
export default defineLink(Product.linkable.product, Notes.linkable.note)";

fn refusal(status: u16) -> String {
    format!("(req, res, next) => Math.random() > 0.5 ? next() : res.status({status}).json({{}})")
}

fn store() -> Scratch {
    Scratch::store(&[
        ("src/api/middlewares.ts", MIDDLEWARES),
        ("src/api/guard/index.ts", &format!("export const guard = {}", refusal(418))),
        ("src/api/store/ping/route.ts", "export const GET = (req, res) => res.json({ a: 1 })"),
        ("src/modules/notes/index.ts", NOTES),
    ])
}

fn document(store: &Scratch) -> String {
    store.run(["--base", "package", "--offline", "--force", "--cache-dir", "cache"]).exits(0);
    store.read("openapi/openapi.json")
}

fn parsed(store: &Scratch) -> Value {
    serde_json::from_str(&document(store)).unwrap()
}

fn regions_may_answer(store: &Scratch, status: &str) -> bool {
    parsed(store)["paths"]["/store/regions"]["get"]["responses"][status].is_object()
}

fn entry(store: &Scratch) -> PathBuf {
    store.path("cache/derived").read_dir().unwrap().next().unwrap().unwrap().path().join("value")
}

#[test]
fn the_cache_changes_no_byte_and_outlives_an_edited_route() {
    let store = store();
    let cold = document(&store);
    let written = || entry(&store).metadata().unwrap().modified().unwrap();
    let first = written();
    assert!(document(&store) == cold);

    store.write(
        "src/api/store/ping/route.ts",
        "export const GET = (req, res) => res.json({ b: 1 })",
    );
    store.write("src/subscribers/greet.ts", "export default () => {}");
    let warm = document(&store);
    assert!(warm != cold);
    assert_eq!(written(), first);

    let mut bytes = fs::read(entry(&store)).unwrap();
    let at = bytes.windows(14).position(|it| it == b"/store/regions").unwrap();
    bytes[at + 7] = b'l';
    fs::write(entry(&store), bytes).unwrap();
    assert!(document(&store) == warm);
    assert_ne!(written(), first);
}

#[test]
fn a_change_to_a_middleware_of_core_shows() {
    let store = store();
    assert!(regions_may_answer(&store, "418"));
    store.write("src/api/guard/index.ts", format!("export const guard = {}", refusal(423)));
    assert!(regions_may_answer(&store, "423"));

    // No file that was read changes, but the import now means another.
    store.write("src/api/guard.ts", "export { guard } from 'guards'");
    let manifest = r#"{ "name": "guards", "peerDependencies": { "@medusajs/medusa": "*" } }"#;
    store.write("src/node_modules/guards/package.json", manifest);
    store.write("src/node_modules/guards/index.js", "exports.guard = require('./built').guard");
    assert!(!regions_may_answer(&store, "423"));
    for status in [402, 410] {
        let code = format!("exports.guard = {}", refusal(status));
        store.write("src/node_modules/guards/built.js", code);
        assert!(regions_may_answer(&store, &status.to_string()));
    }
}

#[test]
fn a_new_link_and_a_new_override_show() {
    let store = store();
    let has_note =
        |it: Value| it["components"]["schemas"]["AdminProduct"]["properties"]["note"].is_object();
    assert!(!has_note(parsed(&store)));
    store.write("src/links/note.ts", LINK);
    assert!(has_note(parsed(&store)));

    store.write("src/api/store/regions/route.ts", "export const GET = (req, res) => res.json({})");
    assert_eq!(parsed(&store)["paths"]["/store/regions"]["get"]["x-origin"], "custom");
}

#[test]
fn a_new_version_of_a_package_shows_though_its_files_keep_their_sizes_and_times() {
    let store = store();
    store.write("src/api/guard/index.ts", "export { guard } from 'guards'");
    for (version, status) in [("1.0.0", 402), ("1.0.1", 410)] {
        let manifest = format!(
            r#"{{ "version": "{version}", "peerDependencies": {{ "@medusajs/medusa": "*" }} }}"#
        );
        let code = format!("exports.guard = {}", refusal(status));
        for (name, text) in [("package.json", manifest), ("index.js", code)] {
            let name = format!("src/node_modules/guards/{name}");
            store.write(&name, text);
            let file = fs::File::options().append(true).open(store.path(&name)).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        assert!(regions_may_answer(&store, &status.to_string()));
    }
}
