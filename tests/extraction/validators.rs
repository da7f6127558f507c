//! Random schemas and values get the same verdict from Joi, Valibot or yup and from our JSON Schema.

use itertools::Itertools;
use serde_json::json;

use crate::judge;
use crate::random_validators::{Grammar, JOI, VALIBOT, YUP, trial};
use crate::support::document::Document;
use crate::support::{Scratch, node_modules, seeds};
use crate::verdicts::Tally;

const QUICK: u64 = 400;
const TRIALS_IN_AN_APP: usize = 100;

#[test]
fn joi_agrees() {
    agrees_with(&JOI);
}

#[test]
fn valibot_agrees() {
    agrees_with(&VALIBOT);
}

#[test]
fn yup_agrees() {
    agrees_with(&YUP);
}

fn agrees_with(grammar: &'static Grammar) {
    node_modules(judge::FOLDER);
    let Grammar { import, check, .. } = grammar;
    let mut tally = Tally::default();
    for seeds in &seeds(QUICK).chunks(TRIALS_IN_AN_APP) {
        let trials = seeds.map(|seed| trial(grammar, seed)).collect_vec();
        let routes = trials.iter().enumerate().map(|(index, it)| {
            format!("const t{index} = {}\napp.post('/t{index}', (req, res) => res.sendStatus(takes(t{index}, req.body) ? 204 : 400))", it.code)
        });
        let app = Scratch::new();
        let dependencies = json!({ "express": "5.3.0", "yup": "1.7.1" });
        app.write(
            "package.json",
            json!({ "main": "app.js", "dependencies": dependencies }).to_string(),
        );
        app.write("trials.json", json!({ "check": check, "trials": trials }).to_string());
        let head = format!(
            "{import}\nimport express from 'express'\nconst takes = (schema, value) => {check}"
        );
        app.write(
            "app.js",
            format!(
                "{head}\nconst app = express().use(express.json())\n{}\napp.listen(0)",
                routes.format("\n")
            ),
        );
        app.run(["--base", "none", "--offline"]).exits(0);
        let document = Document(app.json("openapi/openapi.json"));
        tally.add(&document, &trials, judge::ask("validators.cjs", &app.path("")));
    }
    tally.assert_agreement(seeds(QUICK).count());
}
