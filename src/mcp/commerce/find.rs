//! Answers a search with enough of each operation to choose between them.

use anyhow::Result;
use serde_json::{Value, json};

use super::reference::Reference;
use crate::document::{Backend, signature};
use crate::search::Record;

const RESULTS: usize = 10;
const MAX_BLURB_BYTES: usize = 200;

pub fn find(reference: &Reference, query: &str) -> Result<Value> {
    let (index, backend) = (&reference.index, reference.document().backend());
    let found = index.search(query, RESULTS)?;
    let mut reply =
        json!({ "operations": found.iter().map(|it| brief(it, backend)).collect::<Value>() });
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
