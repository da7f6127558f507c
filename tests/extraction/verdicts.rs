//! Holds a validator's verdicts on random values against those of our schemas.

use itertools::Itertools;
use serde_json::Value;

use crate::random_zod::{Trial, VALUES};
use crate::support::document::Document;

#[derive(Default)]
pub struct Tally {
    /// Each with the length of its schema's code.
    faults: Vec<(usize, String)>,
    verdicts: Vec<bool>,
}

impl Tally {
    /// Trial number N is the body of `POST /tN`.
    pub fn add(&mut self, document: &Document, trials: &[Trial], verdicts: Vec<Option<Vec<bool>>>) {
        for (index, (trial, verdicts)) in trials.iter().zip(verdicts).enumerate() {
            let Some(verdicts) = verdicts else { continue };
            let body = &document.0["paths"][format!("/t{index}")]["post"]["requestBody"];
            // A schema that takes anything is not written.
            // A bare string is sent as text, since Express refuses it as JSON.
            let schema = body
                .pointer("/content/application~1json/schema")
                .or_else(|| body.pointer("/content/text~1plain/schema"))
                .unwrap_or(&Value::Bool(true));
            let validator = document.validator(schema);
            let wrong = trial.values.iter().zip(&verdicts).find(|&(value, &takes)| {
                validator.is_valid(value) != takes && (takes || !trial.is_lossy)
            });
            self.faults.extend(wrong.map(|(value, takes)| {
                let verb = if *takes { "takes" } else { "refuses" };
                (trial.code.len(), format!("{}\n  {verb} {value}, unlike {schema}", trial.code))
            }));
            self.verdicts.extend(verdicts);
        }
    }

    pub fn assert_agreement(self, trials: usize) {
        let Tally { faults, verdicts } = self;
        let shortest = faults.iter().sorted().take(12).map(|(_, fault)| fault).join("\n");
        assert!(faults.is_empty(), "{} schemas differ. The shortest:\n{shortest}", faults.len());
        let (taken, all) = (verdicts.iter().filter(|takes| **takes).count(), verdicts.len());
        println!("the library takes {taken} of {all} values");
        assert!(all > trials * VALUES * 3 / 4, "too many schemas are faulty");
        assert!((all / 5..all * 4 / 5).contains(&taken));
    }
}
