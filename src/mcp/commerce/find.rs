//! Answers a search with enough of each operation to choose between them.

use anyhow::Result;
use serde_json::{Value, json};

use crate::document::signature;
use crate::search::{Index, Record};

const RESULTS: usize = 10;
const MAX_BLURB_BYTES: usize = 200;

pub fn find(index: &Index, query: &str) -> Result<Value> {
    let found = index.search(query, RESULTS)?;
    let mut reply = json!({ "operations": found.iter().copied().map(brief).collect::<Value>() });
    if index.is_foreign(query) {
        reply["hint"] = "The API does not know most of these words. Ask in English, with a \
            resource and an action, such as \"list orders\"."
            .into();
    } else if found.is_empty() {
        reply["hint"] =
            "Nothing matches. Name a resource and an action, such as \"list orders\".".into();
    }
    Ok(reply)
}

fn brief(record: &Record) -> Value {
    let mut brief = json!({
        "method": record.method,
        "path": record.path,
        "summary": record.summary,
        "origin": record.origin,
        "login": record.login,
    });
    if !record.description.is_empty() {
        brief["description"] =
            signature::first_sentence(&record.description, MAX_BLURB_BYTES).into();
    }
    if record.deprecated {
        brief["deprecated"] = true.into();
    }
    brief
}
