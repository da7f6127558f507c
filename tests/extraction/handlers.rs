//! Under real Express, random handlers do nothing that their document rules out.

use fastrand::Rng;
use serde::Deserialize;

use crate::judge;
use crate::random_handlers::Writer;
use crate::support::{Scratch, medusa_modules, seeds};

const HANDLERS_IN_A_STORE: usize = 100;

#[derive(Deserialize)]
struct Verdict {
    /// Each with its route.
    faults: Vec<(String, String)>,
    values: usize,
    typed: usize,
}

#[test]
fn random_handlers_get_no_false_statement() {
    let (mut values, mut typed, mut faults) = (0, 0, Vec::new());
    for seed in seeds(2) {
        let (store, mut writer) = (Scratch::store(&[]), Writer(Rng::with_seed(seed)));
        for number in 0..HANDLERS_IN_A_STORE {
            store.write(&format!("src/api/r{number}/route.ts"), writer.file());
        }
        store.run([".", "--base", "none", "--offline", "--out", "out"]).exits(0);
        store.write("modules.txt", medusa_modules().to_str().unwrap());
        let verdict: Verdict = judge::ask("express.cjs", &store.path(""));
        (values, typed) = (values + verdict.values, typed + verdict.typed);
        for (route, fault) in verdict.faults {
            let code = store.read(&format!("src/api{route}/route.ts"));
            faults.push(format!("seed {seed}, {route}: {fault}\n{code}"));
        }
    }
    println!(
        "{typed} of {values} sent values have a type, and {} handlers are false",
        faults.len()
    );
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{}", faults[..faults.len().min(6)].join("\n"));
    // An open schema would be true too.
    assert!(2 * typed > values);
}
