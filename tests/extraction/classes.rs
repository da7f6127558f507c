//! Random classes and values get the same verdict from Nest's ValidationPipe and from our JSON Schema.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::judge;
use crate::random_classes::{HEAD, trial};
use crate::support::document::Document;
use crate::support::{Scratch, node_modules, seeds};
use crate::verdicts::Tally;

const QUICK: u64 = 400;
const TRIALS_IN_AN_APP: usize = 100;

#[test]
fn class_validator_agrees() {
    node_modules(judge::FOLDER);
    let mut tally = Tally::default();
    for seeds in &seeds(QUICK).chunks(TRIALS_IN_AN_APP) {
        let trials = seeds.map(trial).collect_vec();
        let app = Scratch::new();
        let dependencies = json!({ "express": "5.3.0", "@nestjs/common": "11.2.16" });
        let options = json!({ "experimentalDecorators": true, "emitDecoratorMetadata": true });
        app.write(
            "package.json",
            json!({ "main": "app.ts", "dependencies": dependencies }).to_string(),
        );
        app.write("tsconfig.json", json!({ "compilerOptions": options }).to_string());
        app.write("trials.json", json!({ "head": HEAD, "trials": trials }).to_string());
        let mut routes = Vec::new();
        for (index, trial) in trials.iter().enumerate() {
            app.write(&format!("t{index}.ts"), [HEAD, &trial.code].concat());
            routes.push(format!(
                "import * as t{index} from './t{index}'\napp.post('/t{index}', async (req, res) => {{ await t{index}.pipe.transform(req.body, {{ type: 'body', metatype: t{index}.Dto }}); res.sendStatus(204) }})"
            ));
        }
        let head = "import express from 'express'\nconst app = express().use(express.json())";
        app.write("app.ts", format!("{head}\n{}\napp.listen(0)", routes.join("\n")));
        app.run(["--base", "none", "--offline"]).exits(0);
        let mut document = app.json("openapi/openapi.json");
        open_coerced(&mut document);
        tally.add(&Document(document), &trials, judge::ask("classes.cjs", &app.path("")));
    }
    tally.assert_agreement(seeds(QUICK).count());
}

/// The mark says that the server takes other forms too.
fn open_coerced(json: &mut Value) {
    match json {
        Value::Object(schema) if schema.contains_key("x-coerced") => schema.clear(),
        Value::Object(object) => object.values_mut().for_each(open_coerced),
        Value::Array(items) => items.iter_mut().for_each(open_coerced),
        _ => {}
    }
}
