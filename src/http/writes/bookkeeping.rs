//! Tells a call that only keeps book, by the table that it fills or the columns that it sets.

use std::sync::LazyLock;

use regex::Regex;

use super::commands::{option, statement};
use crate::api::words::{is_among, snake_case};
use crate::typescript::{Call, Evaluator, Prop, Value};

/// What follows `last` in the name of a column, or stands before `at` or `time`.
const USES: &str = "access accessed active activity ip login request seen usage use used";
const COUNTS: &str = "calls count hits points requests uses";
/// These go with any update, or tell where the caller was.
const INCIDENTAL: &str = "id updated_at browser device ip os user_agent";
/// They mark the options that follow the data.
const OPTIONS: &str = "where new upsert transaction session returning silent";

pub enum Note {
    LastUse,
    /// A row in the log of logins.
    Attempt,
    /// It only counts.
    Count,
}

pub fn of<'a>(ev: &Evaluator<'a>, method: &str, call: &Call<'a>) -> Option<Note> {
    static LOGIN_LOG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*(?:insert\s+into\W+|create)(?:auth|login|security)_?(?:attempt|event|log)s?\b")
            .expect("the pattern is a constant")
    });
    if statement(ev, call).into_iter().chain([method]).any(|it| LOGIN_LOG.is_match(it)) {
        return Some(Note::Attempt);
    }
    let is_update = snake_case(method).split('_').any(|it| is_among("update upsert", it));
    let names = if is_update { in_data(ev, call)? } else { in_statement(statement(ev, call)?) };
    let names: Vec<_> = names.iter().map(|it| snake_case(it)).collect();
    let is_last_use = |name: &String| {
        let time = ["_at", "_time"].iter().find_map(|end| name.strip_suffix(end));
        // `used_at` spends a token.
        let rest = name.strip_prefix("last_").or(time.filter(|it| *it != "used"));
        rest.and_then(|it| it.split('_').next()).is_some_and(|it| is_among(USES, it))
    };
    let is_count = |name: &String| name.rsplit('_').next().is_some_and(|it| is_among(COUNTS, it));
    if !names.iter().all(|it| {
        is_last_use(it) || is_count(it) || is_among(INCIDENTAL, it) || it.ends_with("_ip")
    }) {
        return None;
    }
    let last_use = names.iter().any(is_last_use).then_some(Note::LastUse);
    last_use.or(names.iter().any(is_count).then_some(Note::Count))
}

/// Those that the code shows. The call itself has opened the object by now.
fn fields<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> Option<&'a [Prop<'a>]> {
    let Value::Object(object) = ev.force(value) else { return None };
    Some(object.props)
}

/// The data is under a key of Prisma's, or else the last argument before the options.
fn in_data<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Option<Vec<&'a str>> {
    let is_options = |it: &Value<'a>| {
        fields(ev, *it).is_some_and(|all| all.iter().any(|it| is_among(OPTIONS, it.name)))
    };
    let named = option(ev, call.arg(0), "data update");
    let data = named.or_else(|| call.args.iter().copied().rfind(|it| !is_options(it)))?;
    let mut names = Vec::new();
    for field in fields(ev, data)? {
        match field.name.starts_with('$') {
            true => names.extend(fields(ev, field.value)?.iter().map(|it| it.name)),
            false => names.push(field.name),
        }
    }
    Some(names)
}

fn in_statement(sql: &str) -> Vec<&str> {
    static PARTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"(?is)^\s*update\s+\S+\s+set\s(.*?)\swhere\s", r#"(\w+)["`]?\s*="#]
            .map(|it| Regex::new(it).expect("the pattern is a constant"))
    });
    let [update, assignment] = &*PARTS;
    let assignments = update.captures(sql).map_or("", |it| it.extract::<1>().1[0]);
    assignment.captures_iter(assignments).map(|it| it.extract::<1>().1[0]).collect()
}
