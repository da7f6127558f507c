//! Splices the tokens of sound projects at random. The result is a valid document or a clear error.

use std::sync::LazyLock;

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use serde_json::{Value, json};

use crate::same_bytes::demo_store;
use crate::support::case_file::{self, Case, PROJECT};
use crate::support::document::Document;
use crate::support::seeds;
use crate::watchdog;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)"[^"\n]*"|[\w$]+|=>|\.\.\.|[=!]==|\?[.?]|&&|\|\||\s+|."#).unwrap()
});

/// Values at the edges, which sound projects lack.
const ODD: [&str; 12] = [
    "0",
    "-1",
    "1e999",
    "NaN",
    "0.1",
    "undefined",
    "null",
    "this",
    "\"\"",
    "\"é/:*{\"",
    "\"__proto__\"",
    "\"/\"",
];

fn is_code(name: &str) -> bool {
    name.ends_with(".ts") || name.ends_with(".js")
}

fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

/// Where the brackets that open at `start` close, else the end of that token.
fn end_of_group(tokens: &[&str], start: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth +=
            i32::from(["(", "[", "{"].contains(token)) - i32::from([")", "]", "}"].contains(token));
        depth <= 0
    };
    start + 1 + tokens[start..].iter().position(closes).unwrap_or(0)
}

/// Swaps like for like, so that most mutants still parse and reach the evaluator.
fn mutate(random: &mut Rng, text: &str, donor: &str) -> String {
    let (mut own, donor) = (tokens(text), tokens(if random.bool() { text } else { donor }));
    let is_keyword = |token: &str| {
        "import export from const let type interface as async await return if else for of function class extends new try catch"
            .split(' ')
            .contains(&token)
    };
    let class = |token: &str| match token.chars().next()? {
        _ if is_keyword(token) => None,
        first @ ('(' | '[' | '{' | '"') => Some(first),
        '0'..='9' => Some('"'),
        first => first.is_alphabetic().then_some('a'),
    };
    let places = own.iter().positions(|token| class(token).is_some()).collect_vec();
    let Some(start) = random.choice(places) else { return text.to_owned() };
    let end = end_of_group(&own, start);
    let alike = donor.iter().positions(|token| class(token) == class(own[start])).collect_vec();
    let new = match (random.u8(..20), random.choice(alike)) {
        (0, _) => vec![],
        (1, _) => own[start..end].repeat(2),
        (2..5, _) | (_, None) => vec![ODD[random.usize(..ODD.len())]],
        (_, Some(from)) => donor[from..end_of_group(&donor, from)].to_vec(),
    };
    own.splice(start..end, new);
    own.concat()
}

/// Each `$ref` leads somewhere, and each schema is one.
fn check(document: &Document, node: &Value) -> Result<(), String> {
    if let Some(Value::String(target)) = node.get("$ref") {
        document.0.pointer(&target[1..]).ok_or(format!("{target} leads nowhere"))?;
    }
    let is_holder = node.get("in").is_some_and(Value::is_string);
    let media = node.get("content").and_then(|content| content.get("application/json"));
    if let Some(schema) = media.or(is_holder.then_some(node)).and_then(|it| it.get("schema")) {
        jsonschema::draft202012::meta::validate(schema)
            .map_err(|error| format!("{schema}: {error}"))?;
    }
    match node {
        Value::Array(items) => items.iter().try_for_each(|item| check(document, item)),
        Value::Object(members) => members.values().try_for_each(|it| check(document, it)),
        _ => Ok(()),
    }
}

/// Whether the mutant got a document.
fn round(seed: u64, projects: &[Case]) -> Result<bool, String> {
    let random = &mut Rng::with_seed(seed);
    let any_file = |random: &mut Rng, case: &Case| {
        random
            .choice(case.files.keys().filter(|name| is_code(name)).cloned().collect_vec())
            .unwrap()
    };
    let mut case = projects[random.usize(..projects.len())].clone();
    let mut changed = Vec::new();
    for _ in 0..random.u8(1..5) {
        let other = &projects[random.usize(..projects.len())];
        let (name, donor) = (any_file(random, &case), &other.files[&any_file(random, other)]);
        case.files[&name] = mutate(random, &case.files[&name], donor);
        changed.push(name);
    }
    let scratch = case.write(false);
    let run = watchdog::extract(&scratch, PROJECT);
    let verdict = match run.code {
        _ if run.stderr.contains("panicked") => Err(run.stderr),
        Some(0) => {
            let document = Document(scratch.json("out/openapi.json"));
            let components = json!({ "$defs": document.0["components"]["schemas"].as_object().cloned().unwrap_or_default() });
            let whole = json!([document.0, { "in": "components", "schema": components }]);
            check(&document, &whole).map(|()| true)
        }
        Some(2) if run.stderr.contains("error: ") && !scratch.path("out").exists() => Ok(false),
        _ => Err(run.stderr),
    };
    let files = changed.iter().unique().map(|name| format!("-- {name} --\n{}", case.files[name]));
    verdict.map_err(|fault| format!("seed {seed}: {fault}\n{}", files.format("")))
}

#[test]
fn mutants_get_a_valid_document_or_a_clear_error() {
    let mut projects = case_file::all().iter().map(|path| Case::read(path)).collect_vec();
    projects.extend(vec![Case::of(demo_store()); projects.len() / 8]);
    let rounds: Vec<_> = seeds(100).into_par_iter().map(|seed| round(seed, &projects)).collect();
    let (outcomes, faults): (Vec<bool>, Vec<String>) = rounds.into_iter().partition_result();
    let documents = outcomes.iter().filter(|it| **it).count();
    println!("{documents} of {} mutants got a document", outcomes.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(documents > outcomes.len() / 4);
}
