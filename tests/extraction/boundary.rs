//! The two properties that hold the boundary, over the cases and the fixtures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use crate::judge;
use crate::support::case_file::{self, Case};
use crate::support::document::Document;
use crate::support::{Scratch, files_in, medusa_modules, repository, seeds};

const CASES_IN_A_ROUND: usize = 40;
const FIXTURES: [&str; 4] = ["express-app", "fastify-app", "hono-app", "next-app"];
/// It depends on Next.js, so it may get a request by itself, as the code that it replaces may have.
const UNREAD: &str =
    r#"{ "name": "not-read", "main": "index.js", "peerDependencies": { "next": "*" } }"#;

#[derive(Debug, PartialEq)]
struct Claims {
    login: Option<bool>,
    security: String,
    statuses: BTreeSet<String>,
    required: BTreeSet<String>,
}

struct Outcome {
    operations: BTreeMap<String, Claims>,
    /// It says that routes may be missing.
    is_partial: bool,
}

impl Outcome {
    /// Whether a catch-all, of which nothing is claimed, stands for an operation.
    fn covers(&self, name: &str) -> bool {
        let is_above =
            |own: &str| own.rsplit_once('{').is_some_and(|(start, _)| name.starts_with(start));
        self.operations
            .iter()
            .any(|(own, it)| is_above(own) && it.login.is_none() && it.statuses.contains("default"))
    }
}

fn extract(scratch: &Scratch, project: &str) -> Option<Outcome> {
    let run = scratch.run([project, "--base", "none", "--offline", "--force", "--out", "out"]);
    let document = Document((run.code == Some(0)).then(|| scratch.json("out/openapi.json"))?);
    let claims = |(name, operation): (String, &serde_json::Value)| {
        let body =
            &document.follow(&operation["requestBody"])["content"]["application/json"]["schema"];
        let fields =
            [body, &document.parameter_schema(operation, "query")].map(|it| document.fields(it, 1));
        let claims = Claims {
            login: document.stated_login(operation),
            security: operation["security"].to_string(),
            statuses: operation["responses"].as_object().unwrap().keys().cloned().collect(),
            required: fields
                .into_iter()
                .flatten()
                .filter(|(_, it)| it.is_required)
                .map(|it| it.0)
                .collect(),
        };
        (name, claims)
    };
    let operations = document.operations().into_iter().map(claims).collect();
    Some(Outcome { operations, is_partial: run.stderr.contains("warning[unknown-") })
}

fn projects(seed: u64) -> Vec<(String, Case)> {
    let mut paths = case_file::all();
    Rng::with_seed(seed).shuffle(&mut paths);
    let name = |path: &PathBuf| path.file_stem().unwrap().to_string_lossy().into_owned();
    let cases = paths.iter().take(CASES_IN_A_ROUND).map(|it| (name(it), Case::read(it)));
    let fixture = |name: &str| {
        let is_source =
            |it: &str| !matches!(it, "node_modules" | ".next" | "generated" | "openapi");
        let files = files_in(&repository(&format!("fixtures/{name}")), is_source).into_iter();
        (
            name.to_owned(),
            Case::of(files.map(|(name, it)| (name, String::from_utf8(it).unwrap())).collect()),
        )
    };
    cases.chain(FIXTURES.map(fixture)).collect()
}

/// Each project that the rewriting has changed, with its outcomes before and after.
fn rewritten(way: &str, seed: u64) -> Vec<(String, Outcome, Option<Outcome>)> {
    let (scratch, projects) = (Scratch::new(), projects(seed));
    std::os::unix::fs::symlink(medusa_modules(), scratch.path("node_modules")).unwrap();
    for (name, case) in &projects {
        case.files.iter().for_each(|(file, text)| scratch.write(&format!("{name}/{file}"), text));
        scratch.write(&format!("{name}/node_modules/not-read/package.json"), UNREAD);
        scratch.write(&format!("{name}/node_modules/not-read/index.js"), "");
    }
    let before = projects
        .iter()
        .filter_map(|(name, _)| Some((name, extract(&scratch, name)?)))
        .collect_vec();
    let names = before.iter().map(|(name, _)| name).collect_vec();
    scratch.write("plan.json", json!({ "way": way, "seed": seed, "projects": names }).to_string());
    let changes: Vec<usize> = judge::ask("rewrite.cjs", &scratch.path(""));
    let changed = before.into_iter().zip(changes).filter(|(_, count)| *count > 0);
    let all = changed
        .map(|((name, before), _)| (name.clone(), before, extract(&scratch, name)))
        .collect_vec();
    assert!(all.len() > CASES_IN_A_ROUND / 2);
    all
}

#[test]
fn comments_and_the_names_of_variables_decide_no_claim() {
    for seed in seeds(2) {
        for (name, before, after) in rewritten("words", seed) {
            assert_eq!(
                Some(before.operations),
                after.map(|it| it.operations),
                "seed {seed}, {name}"
            );
        }
    }
}

#[test]
fn the_words_of_a_path_decide_no_claim() {
    const WORDS: [&str; 8] =
        ["login", "sign-in", "auth", "session", "token", "refresh", "public", "kilns"];
    const CHECKS: [&str; 5] = [
        "req.body.code === 7",
        "req.user",
        "req.headers.authorization",
        "Math.random() > 0.5",
        "req.query.key === process.env.KEY",
    ];
    for seed in seeds(1) {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let mut routes = Vec::new();
        for ((number, check), word) in CHECKS.iter().enumerate().cartesian_product(WORDS) {
            let path = format!("/{number}/{}/{word}", random.choice(WORDS).unwrap());
            routes.push(format!(
                "app.post('{path}', (req, res) => res.sendStatus({check} ? 200 : 401))"
            ));
        }
        scratch
            .write("package.json", r#"{ "main": "app.js", "dependencies": { "express": "5" } }"#);
        scratch.write(
            "app.js",
            format!("const app = require('express')()\n{}\napp.listen(1)", routes.join("\n")),
        );
        let operations = extract(&scratch, ".").unwrap().operations.into_values().collect_vec();
        assert_eq!(operations.len(), routes.len());
        assert!(operations.chunks(WORDS.len()).all(|it| it.iter().all_equal()), "{operations:#?}");
    }
}

/// How the later claims say more than the earlier ones, or something else.
fn strengthening(before: &Claims, after: &Claims) -> Option<&'static str> {
    let is_success = |it: &&String| it.starts_with('2');
    let keeps_successes =
        before.statuses.iter().filter(is_success).all(|it| after.statuses.contains(it));
    if after.login.is_some() && before.login.is_some() && after.login != before.login {
        Some("another login")
    } else if !after.required.is_subset(&before.required) {
        Some("more required fields")
    } else if !keeps_successes && !after.statuses.contains("default") {
        Some("fewer statuses")
    } else {
        None
    }
}

#[test]
fn a_function_that_moves_into_an_unread_package_only_weakens_the_document() {
    let mut faults = Vec::new();
    for seed in seeds(2) {
        // A run that can no longer find the app claims nothing.
        for (project, before, after) in rewritten("hiding", seed) {
            let Some(after) = after else { continue };
            for (name, claims) in &before.operations {
                let fault = match after.operations.get(name) {
                    Some(later) => strengthening(claims, later),
                    None => (!after.is_partial && !after.covers(name))
                        .then_some("no operation, and no warning"),
                };
                faults.extend(fault.map(|it| format!("seed {seed}, {project}, {name}: {it}")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
