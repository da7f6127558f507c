//! Random schemas and values get the same verdict from zod and from our JSON Schema.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use crate::judge;
use crate::random_zod::{Generator, Trial};
use crate::support::document::Document;
use crate::support::{PACKAGE_JSON, Scratch, medusa_modules, node_modules, seeds};
use crate::verdicts::Tally;

const HANDLER: &str = "export const POST = (req, res) => res.json({})";
const QUICK: u64 = 500;
const TRIALS_IN_A_STORE: usize = 500;

#[test]
fn zod_3_agrees() {
    agrees_with(&node_modules(judge::FOLDER).join("zod-3"), false);
}

#[test]
fn early_zod_4_agrees() {
    agrees_with(&node_modules(judge::FOLDER).join("zod-4.2"), true);
}

#[test]
fn medusas_zod_4_agrees() {
    agrees_with(&medusa_modules().join("zod"), true);
}

fn store_of(trials: &[Trial], zod: &Path) -> Scratch {
    let store = Scratch::new();
    store.write("package.json", PACKAGE_JSON);
    store.write("trials.json", json!(trials).to_string());
    fs::create_dir(store.path("node_modules")).unwrap();
    symlink(medusa_modules().join("@medusajs"), store.path("node_modules/@medusajs")).unwrap();
    symlink(zod, store.path("node_modules/zod")).unwrap();
    let mut middlewares = String::from(
        "import { defineMiddlewares, validateAndTransformBody } from '@medusajs/framework/http'
         import { z } from 'zod'
         export default defineMiddlewares([",
    );
    for (index, Trial { code, .. }) in trials.iter().enumerate() {
        store.write(&format!("src/api/t{index}/route.ts"), HANDLER);
        middlewares += &format!(
            "{{ matcher: '/t{index}', method: 'POST', middlewares: [validateAndTransformBody({code})] }},\n"
        );
    }
    store.write("src/api/middlewares.ts", middlewares + "])");
    store
}

fn agrees_with(zod: &Path, is_v4: bool) {
    let mut tally = Tally::default();
    for seeds in &seeds(QUICK).chunks(TRIALS_IN_A_STORE) {
        let trials = seeds.map(|seed| Generator::trial(seed, is_v4)).collect_vec();
        let store = store_of(&trials, zod);
        store.run(["--base", "none", "--offline", "--strict"]).exits(0);
        let document = Document(store.json("openapi/openapi.json"));
        tally.add(&document, &trials, judge::ask("zod.cjs", &store.path("")));
    }
    tally.assert_agreement(seeds(QUICK).count());
}
