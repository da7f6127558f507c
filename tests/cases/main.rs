//! Runs each small project in `tests/cases`, and checks what its document means.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::process::ExitCode;

use itertools::Itertools;
use libtest_mimic::{Arguments, Trial};
use oas_extract::diagnostic::Code;
use serde_json::Value;

use crate::support::case_file::{self, Case, Checks, Content, Expectation, Operation, PROJECT};
use crate::support::document::Document;
use crate::support::{Run, repository};

fn main() -> ExitCode {
    let cases = case_file::all().into_iter().map(|path| {
        let name = path.strip_prefix(repository("tests/cases")).unwrap().with_extension("");
        Trial::test(name.display().to_string(), move || match faults_of(&Case::read(&path)) {
            faults if faults.is_empty() => Ok(()),
            faults => Err(faults.join("\n").into()),
        })
    });
    let warnings = Trial::test("every_warning_has_a_case_that_fires_and_a_near_miss", || {
        check_warnings_have_cases();
        Ok(())
    });
    libtest_mimic::run(&Arguments::from_args(), cases.chain([warnings]).collect()).exit_code()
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
        let lacking = expected.written.iter().filter(|text| !written.contains(*text));
        faults.extend(lacking.map(|text| format!("the output lacks {text}")));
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
    let sections =
        [&document.0, &document.0["components"]].into_iter().filter_map(Value::as_object);
    let empty = sections.flatten().filter(|(_, it)| it.is_null());
    faults.extend(empty.map(|(name, _)| format!("`{name}` is null, which OpenAPI does not allow")));
    for (name, wanted) in &expected.operations {
        match operations.get(name) {
            Some(found) => faults.extend(within(
                name,
                operation_faults(document, found, wanted.as_ref().unwrap_or(&Operation::default())),
            )),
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
    if let Some(login) =
        wanted.login.as_ref().filter(|it| !it.allows(document.stated_login(operation)))
    {
        faults.push(format!("login should be {login:?}"));
    }
    if let Some(writes) = wanted.writes.filter(|writes| *writes != (operation["x-writes"] == true))
    {
        faults.push(format!("x-writes should be {writes}"));
    }
    for (key, words) in [("summary", &wanted.summary), ("description", &wanted.description)] {
        let found = operation[key].as_str().unwrap_or_default();
        if let Some(words) = words.as_ref().filter(|words| *words != found) {
            faults.push(format!("{key} should be {words:?}, not {found:?}"));
        }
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

fn check_warnings_have_cases() {
    for code in Code::ALL.iter().map(|code| code.name()) {
        let warnings = |ending: &str| {
            let case = Case::read(&repository(&format!("tests/cases/warn/{code}{ending}.txt")));
            case.expectation().unwrap().warns.unwrap()
        };
        assert!(warnings("").iter().any(|it| it == code), "{code}");
        assert!(warnings("-not").iter().all(|it| it != code), "{code}");
    }
}
