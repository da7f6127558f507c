//! Spells nested query values as Medusa's parser, `qs`, reads them.

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::document::tree;

/// `qs` takes any deeper brackets as part of a name, and drops any further pairs, both in silence.
const MAX_DEPTH: usize = 5;
const MAX_PAIRS: usize = 1_000;

/// The pairs of a query, not yet percent-encoded.
pub fn encode(query: &Map<String, Value>) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    for (name, value) in query {
        push(name, value, 0, &mut pairs)?;
        // Medusa splits a list of one at its commas, but leaves a longer list alone.
        if matches!(value.as_array().map(Vec::as_slice), Some([Value::String(only)]) if only.contains(','))
        {
            push(name, value, 0, &mut pairs)?;
        }
    }
    Ok(pairs)
}

fn push(name: &str, value: &Value, depth: usize, pairs: &mut Vec<(String, String)>) -> Result<()> {
    ensure!(
        depth <= MAX_DEPTH,
        "query.{name} is nested more than {MAX_DEPTH} deep, which Medusa does not parse"
    );
    ensure!(
        pairs.len() < MAX_PAIRS,
        "the query has more than {MAX_PAIRS} values, which Medusa does not parse"
    );
    match value {
        Value::Object(entries) => entries
            .iter()
            .try_for_each(|(key, value)| push(&format!("{name}[{key}]"), value, depth + 1, pairs)),
        Value::Array(items) => {
            ensure!(
                !items.is_empty(),
                "query.{name} is an empty list, which a URL cannot express; leave it out"
            );
            let is_flat = items.iter().all(|item| !item.is_object() && !item.is_array());
            let name = name.strip_suffix("[]").unwrap_or(name);
            items.iter().enumerate().try_for_each(|(at, item)| {
                push(
                    &if is_flat { format!("{name}[]") } else { format!("{name}[{at}]") },
                    item,
                    depth + 1,
                    pairs,
                )
            })
        }
        scalar => {
            pairs.push((name.to_owned(), tree::text(scalar)));
            Ok(())
        }
    }
}
