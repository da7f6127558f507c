//! What a signature cannot say of an operation: what it runs, who may call it, and why it fails.

use itertools::Itertools;
use serde_json::Value;

use crate::api::{Evidence, SESSION_COOKIE};
use crate::document::signature::shorten;
use crate::document::tree::items;
use crate::document::{Location, Operation, is_error, messages};
use crate::openapi::security::{PUBLISHABLE_KEY_HEADER, needs_login};

const MAX_LINE_BYTES: usize = 400;

/// Lines on what a call does to the store.
pub fn activity(operation: Operation) -> Vec<String> {
    let node = operation.node;
    let names = |key: &str| items(&node["x-activity"][key]).iter().filter_map(Value::as_str);
    let runs = names("workflows").chain(node["x-workflow"].as_str()).unique().join(", ");
    let effect = match names("changes").join(", ") {
        changed if !changed.is_empty() => changed,
        _ if operation.writes() => "it may".into(),
        _ => "none seen".into(),
    };
    [("runs", runs), ("writes", effect)].into_iter().filter_map(line).collect()
}

/// Lines on what the `fields` parameter gives and takes.
pub fn selection(operation: Operation) -> Vec<String> {
    let fields = operation.parameter_nodes(Location::Query).find(|it| it["name"] == "fields");
    let Some(fields) = fields else { return Vec::new() };
    let listed = |key: &str| fields[key].as_str().unwrap_or_default().to_owned();
    let (defaults, allowed) = (listed("x-default-fields"), listed("x-allowed-fields"));
    let allowed = match allowed.is_empty() && !defaults.is_empty() {
        true => "fields of the record in the reply; +name adds one, *name a whole relation".into(),
        false => allowed,
    };
    [("fields by default", defaults), ("fields may name", allowed)]
        .into_iter()
        .filter_map(line)
        .collect()
}

/// A line for each error status, with its reasons.
pub fn errors(operation: Operation) -> Vec<String> {
    let errors = operation.responses().filter(|(status, _)| is_error(status));
    let reasons = |(status, response): (&str, &Value)| {
        let own = messages(response).map(|it| format!("{it:?}"));
        let general = general_reason(operation, status).map(String::from);
        let reasons = general.into_iter().chain(own).join("; ");
        let name = || response["description"].as_str().unwrap_or_default().trim().to_owned();
        let reasons = if reasons.is_empty() { name() } else { reasons };
        shorten(&format!("error {status}: {}", reasons.replace('\n', " ")), MAX_LINE_BYTES)
    };
    errors.map(reasons).collect()
}

/// The reason that follows from the rest of the operation. There may be others.
fn general_reason(operation: Operation, status: &str) -> Option<&'static str> {
    let evidence = [operation.body_evidence(), operation.evidence_of(Location::Query)];
    match status {
        "400" if evidence.contains(&Some(Evidence::Enforced)) => {
            Some("a request that does not fit")
        }
        "401" if needs_login(operation) => Some("no valid login"),
        _ => None,
    }
}

fn line((label, text): (&str, String)) -> Option<String> {
    (!text.is_empty()).then(|| format!("{label}: {}", shorten(&text, MAX_LINE_BYTES)))
}

/// The cookies or headers, other than Medusa's, of which every way in needs one.
fn own_credentials(operation: Operation) -> Option<String> {
    let own = |scheme: &Value| {
        let (place, name) = (scheme["in"].as_str()?, scheme["name"].as_str()?);
        (![PUBLISHABLE_KEY_HEADER, SESSION_COOKIE].contains(&name))
            .then(|| format!("{place} {name}"))
    };
    let ways = operation.ways_in().map(|way| way.into_iter().find_map(own));
    Some(ways.collect::<Option<Vec<_>>>()?.iter().unique().join(" or "))
}

pub fn access(operation: Operation) -> String {
    if let Some(reason) = operation.login_doubt() {
        return shorten(&format!("not known. {}", reason.replace('\n', " ")), MAX_LINE_BYTES);
    }
    if operation.document.backend().is_medusa() {
        return store_access(operation);
    }
    if !needs_login(operation) {
        return "no login".into();
    }
    let credential = |scheme: &Value| {
        let text = |key: &str| scheme[key].as_str().unwrap_or_default();
        match text("type") {
            "apiKey" => format!("{} {}", text("in"), text("name")),
            "http" => format!("{} authorization", text("scheme")),
            other => other.to_owned(),
        }
    };
    let ways = operation.ways_in().map(|way| way.into_iter().map(credential).join(" and "));
    format!("login by {}", ways.unique().join(" or "))
}

fn store_access(operation: Operation) -> String {
    let needs_key =
        operation.ways_in().flatten().any(|scheme| scheme["name"] == PUBLISHABLE_KEY_HEADER);
    let actors = items(&operation.node["x-actors"]).iter().filter_map(Value::as_str).join(" or ");
    let login = match (own_credentials(operation), actors.is_empty()) {
        (None, true) => "login".to_owned(),
        (None, false) => format!("login as {actors}"),
        (Some(own), true) => format!("its own login by {own}, which this server does not hold"),
        (Some(own), false) => {
            format!("login as {actors} and {own}, which this server does not hold")
        }
    };
    match (needs_key, needs_login(operation)) {
        (true, true) => format!("publishable key and {login}"),
        (true, false) => "publishable key".into(),
        (false, true) => login,
        (false, false) => "no login".into(),
    }
}
