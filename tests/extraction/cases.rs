//! Runs each small project in `tests/cases`, and checks what its document means.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use oas_extract::diagnostic::Code;
use rayon::prelude::*;
use serde_json::Value;

use crate::case_file::{self, Case, Checks, Content, Expectation, Operation, PROJECT};
use crate::document::Document;
use crate::support::{Run, repository};

#[test]
fn every_case_holds() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let name = |path: &Path| path.strip_prefix(repository("")).unwrap().display().to_string();
    let mut paths = case_file::all();
    paths.retain(|path| name(path).contains(&wanted));
    assert!(!paths.is_empty(), "no case is named {wanted:?}");

    let of_case = |path: &Path| {
        let faults = std::panic::catch_unwind(|| faults_of(&Case::read(path)));
        within(&format!("{}:", name(path)), faults.unwrap_or_else(|_| vec!["panicked".into()]))
    };
    let faults: Vec<_> = paths.par_iter().flat_map_iter(|path| of_case(path)).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

fn within(label: &str, faults: Vec<String>) -> Vec<String> {
    faults.into_iter().map(|fault| format!("{label} {fault}")).collect()
}

fn faults_of(case: &Case) -> Vec<String> {
    let expected = match case.expectation() {
        Ok(expected) => expected,
        Err(error) => return vec![format!("expect.yaml: {error}")],
    };
    let scratch = case.write(expected.saved_on_windows);
    let project = format!("{PROJECT}/{}", expected.run_in);
    let run = scratch.run([&project, "--base", "none", "--offline", "--out", "out"]);
    let mut faults = message_faults(&run, &expected);
    if run.code == Some(0) {
        let written = scratch.read("out/openapi.json") + &scratch.read("out/search-records.json");
        let leaked = expected.never_written.iter().filter(|text| written.contains(*text));
        faults.extend(leaked.map(|text| format!("the output holds {text}")));
        faults.extend(document_faults(&Document(scratch.json("out/openapi.json")), &expected));
    }
    faults
}

fn message_faults(run: &Run, expected: &Expectation) -> Vec<String> {
    let unsaid = expected.stderr.iter().filter(|text| !run.stderr.contains(*text));
    let mut faults = unsaid.map(|text| format!("stderr does not name {text}")).collect_vec();
    if run.code != Some(expected.exit) {
        faults.push(format!("exits with {:?}", run.code));
    }
    let codes = run.stderr.lines().filter_map(|it| it.strip_prefix("warning[")?.split(']').next());
    let codes = codes.sorted().collect_vec();
    if expected.warns.as_ref().is_some_and(|wanted| !wanted.iter().sorted().eq(&codes)) {
        faults.push(format!("warns of {codes:?}"));
    }
    if !faults.is_empty() {
        faults.push(format!("stderr is:\n{}", run.stderr));
    }
    faults
}

fn document_faults(document: &Document, expected: &Expectation) -> Vec<String> {
    let operations = document.operations();
    let extra = operations.keys().filter(|name| !expected.operations.contains_key(*name));
    let mut faults = extra.map(|name| format!("{name} is listed, but not served")).collect_vec();
    for (name, wanted) in &expected.operations {
        match operations.get(name) {
            Some(found) => faults.extend(within(name, operation_faults(document, found, wanted))),
            None => faults.push(format!("{name} is missing")),
        }
    }
    faults
}

fn operation_faults(document: &Document, operation: &Value, wanted: &Operation) -> Vec<String> {
    let mut faults = Vec::new();
    let places = [("query", &wanted.query), ("path", &wanted.path), ("header", &wanted.header)];
    for (place, checks) in places {
        let Some(checks) = checks else { continue };
        let schema = document.parameter_schema(operation, place);
        faults.extend(within(place, schema_faults(document, &schema, checks)));
        let parameters = document.parameters(operation, place);
        faults.extend(within(place, evidence_faults(&parameters, checks)));
    }
    if let Some(body) = &wanted.body {
        faults.extend(within("body", content_faults(document, &operation["requestBody"], body)));
    }
    for (status, response) in &wanted.responses {
        let found = content_faults(document, &operation["responses"][status], response);
        faults.extend(within(&format!("response {status}"), found));
    }
    if let Some(login) = wanted.login.filter(|login| *login != document.needs_login(operation)) {
        faults.push(format!("login should be {login}"));
    }
    if let Some(writes) = wanted.writes.filter(|writes| *writes != (operation["x-writes"] == true))
    {
        faults.push(format!("x-writes should be {writes}"));
    }
    faults
}

fn content_faults(document: &Document, holder: &Value, wanted: &Content) -> Vec<String> {
    match wanted {
        Content::IsListed(false) if holder.is_null() => vec![],
        Content::IsListed(false) => vec!["should be absent".into()],
        _ if holder.is_null() => vec!["is missing".into()],
        Content::Checked(checks) if **checks != Checks::default() => {
            let holder = document.follow(holder);
            let media = checks.media.as_deref().unwrap_or("application/json");
            let Some(content) = holder["content"].get(media) else {
                return vec![format!("is not {media}")];
            };
            let schema = content.get("schema").unwrap_or(&Value::Bool(true));
            [schema_faults(document, schema, checks), evidence_faults(&[holder], checks)].concat()
        }
        _ => vec![],
    }
}

fn evidence_faults(holders: &[Value], checks: &Checks) -> Vec<String> {
    let found: BTreeSet<_> = holders.iter().map(|it| it["x-evidence"].as_str()).collect();
    let is_wrong = |wanted: &&String| found != BTreeSet::from([Some(wanted.as_str())]);
    checks.evidence.iter().filter(is_wrong).map(|it| format!("is {found:?}, not {it}")).collect()
}

fn schema_faults(document: &Document, schema: &Value, checks: &Checks) -> Vec<String> {
    let validator = document.validator(schema);
    let fields = document.fields(schema, 4);
    let is_required = |path: &String| fields.get(path).map(|field| field.is_required);
    let values = |values: &[Value], verdict: bool, fault: &str| {
        let wrong = values.iter().filter(|value| validator.is_valid(value) != verdict);
        wrong.map(|value| format!("{fault} {value}")).collect_vec()
    };
    let paths = |paths: &[String], holds: fn(Option<bool>) -> bool, fault: &str| {
        let wrong = paths.iter().filter(|path| !holds(is_required(path)));
        wrong.map(|path| format!("{fault} {path}")).collect_vec()
    };
    [
        values(&checks.accepts, true, "rejects"),
        values(&checks.rejects, false, "accepts"),
        paths(&checks.has, |found| found.is_some(), "lacks"),
        paths(&checks.lacks, |found| found.is_none(), "has"),
        paths(&checks.required, |found| found == Some(true), "does not require"),
        paths(&checks.optional, |found| found == Some(false), "has no optional"),
    ]
    .concat()
}

#[test]
fn every_warning_has_a_case_that_fires_and_a_near_miss() {
    for code in Code::ALL.iter().map(|code| code.name()) {
        let warnings = |ending: &str| {
            let case = Case::read(&repository(&format!("tests/cases/warn/{code}{ending}.txt")));
            case.expectation().unwrap().warns.unwrap()
        };
        assert!(warnings("").iter().any(|it| it == code), "{code}");
        assert!(warnings("-not").iter().all(|it| it != code), "{code}");
    }
}
