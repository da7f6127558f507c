//! Answers a search with enough of each operation to choose between them.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::reference::Reference;
use crate::document::{Backend, paths, signature};
use crate::search::{Found, Record};

const RESULTS: usize = 10;
const MAX_RESOURCES: usize = 60;
const MAX_BLURB_BYTES: usize = 200;

pub fn find(reference: &Reference, wordings: &[String]) -> Result<Value> {
    let (index, backend) = (&reference.index, reference.document().backend());
    let Found { records: found, is_weak } = index.search(wordings, RESULTS)?;
    let mut reply =
        json!({ "operations": found.iter().map(|it| brief(it, backend)).collect::<Value>() });
    let resources = if is_weak { own_resources(index.records()) } else { String::new() };
    if wordings.iter().all(|it| index.is_foreign(it)) {
        reply["hint"] = "The API does not know most of these words. Ask in English, with a \
            resource and an action, such as \"list orders\"."
            .into();
    } else if found.is_empty() {
        reply["hint"] =
            "Nothing matches. Name a resource and an action, such as \"list orders\".".into();
    } else if !resources.is_empty() {
        reply["hint"] = "The best match lacks many of these words. If none fits, ask again with a name from `resources`.".into();
    }
    if !resources.is_empty() {
        reply["resources"] = resources.into();
    }
    Ok(reply)
}

/// The names in the project's own paths that core does not have. Where they are many, the most used.
fn own_resources(records: &[Record]) -> String {
    let names = |is_own: bool| {
        let chosen = records.iter().filter(|it| it.is_own() == is_own);
        let segments = chosen.flat_map(|it| paths::segments(&it.path));
        segments.filter(|it| paths::parameter_name(it).is_none() && !paths::is_prefix(it)).counts()
    };
    let (core, own) = (names(false), names(true));
    let new = own.into_iter().filter(|(name, _)| !core.contains_key(name));
    let most_used =
        new.sorted_by_key(|&(name, uses)| (usize::MAX - uses, name)).take(MAX_RESOURCES);
    most_used.map(|(name, _)| name).sorted().join(", ")
}

fn brief(record: &Record, backend: Backend) -> Value {
    let mut brief = json!({
        "method": record.method,
        "path": record.path,
        "summary": record.summary,
    });
    if backend.is_medusa() {
        brief["origin"] = json!(record.origin);
    }
    brief["login"] = json!(record.login);
    if let Some(reason) = &record.login_unknown {
        brief["login_unknown"] = format!("The login is not known. {reason}").into();
    }
    if !record.description.is_empty() {
        brief["description"] =
            signature::first_sentence(&record.description, MAX_BLURB_BYTES).into();
    }
    if record.deprecated {
        brief["deprecated"] = true.into();
    }
    brief
}
