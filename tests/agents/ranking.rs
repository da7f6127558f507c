//! The ranking on the demo store, whose core comes from the package and so has no prose.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::session::{Session, command};
use crate::support::{medusa_modules, repository};

/// The labels follow the published documents, which spell a few paths differently.
fn pattern(operation: &str) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\w+\}").unwrap());
    let spellings = [
        ("/auth/user/", "/auth/{a}/"),
        ("/auth/customer/", "/auth/{a}/"),
        ("/store/returns", "/store/return"),
    ];
    let operation =
        spellings.iter().fold(operation.to_owned(), |text, (from, to)| text.replace(from, to));
    VARIABLE.replace_all(&operation, "{}").into_owned()
}

/// The percentages of queries whose right operation is first, and in the first ten.
fn shares(session: &mut Session, file: &str, kind: Option<&str>) -> (usize, usize) {
    let text = std::fs::read_to_string(repository("bench/agents").join(file)).unwrap();
    let rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let rank = |row: Value| {
        let relevant: Vec<_> = row["relevant"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| pattern(it.as_str().unwrap()))
            .collect();
        let found = session.ok("find_commerce_api", json!({ "query": row["query"] }));
        found["operations"].as_array().unwrap().iter().position(|operation| {
            let [method, path] = ["method", "path"].map(|key| operation[key].as_str().unwrap());
            relevant.contains(&pattern(&format!("{method} {path}")))
        })
    };
    let ranks: Vec<_> =
        rows.filter(|row| kind.is_none_or(|kind| row["kind"] == kind)).map(rank).collect();
    let share =
        |top: usize| 100 * ranks.iter().flatten().filter(|&&rank| rank < top).count() / ranks.len();
    (share(1), share(10))
}

#[test]
fn core_and_custom_routes_rank_well_without_prose() {
    medusa_modules();
    let mut session = Session::start(
        command().args(["mcp", "--base", "package"]).arg(repository("fixtures/demo-store")),
    );
    for (file, kind, goal) in [
        ("tuning.jsonl", None, (85, 95)),
        ("held-out.jsonl", None, (65, 90)),
        ("held-out.jsonl", Some("keyword"), (93, 100)),
        ("custom.jsonl", None, (85, 100)),
    ] {
        let (first, ten) = shares(&mut session, file, kind);
        assert!(first >= goal.0 && ten >= goal.1, "{file} {kind:?}: {first}/{ten}");
    }
}
