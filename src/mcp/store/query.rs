//! Spells a query as the backend's parser reads it: with the brackets of `qs`, or by repeating keys.

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::document::{Location, NESTED_QUERY, Operation, tree};

/// `qs` takes any deeper brackets as part of a name, and drops any further pairs, both in silence.
const MAX_DEPTH: usize = 5;
const MAX_PAIRS: usize = 1_000;

/// The pairs of a query, not yet percent-encoded.
pub fn encode(operation: Operation, query: &Map<String, Value>) -> Result<Vec<(String, String)>> {
    let is_medusa = operation.document.backend().is_medusa();
    let mut query_string =
        Pairs { pairs: Vec::new(), parser: if is_medusa { "Medusa" } else { "the server" } };
    for (name, value) in query {
        if is_medusa || has_brackets(operation, name) {
            query_string.push_nested(name, value, 0)?;
        } else {
            query_string.push_repeated(operation, name, value)?;
        }
        // Medusa splits a list of one at its commas, but leaves a longer list alone.
        if is_medusa
            && matches!(value.as_array().map(Vec::as_slice), Some([Value::String(only)]) if only.contains(','))
        {
            query_string.push_nested(name, value, 0)?;
        }
    }
    Ok(query_string.pairs)
}

/// Express parses brackets in version 4, and in 5 only if it is told to. Its document then has them.
fn has_brackets(operation: Operation, name: &str) -> bool {
    let document = operation.document;
    let is_nested = |parameter: &Value| {
        let rest = parameter["name"].as_str().and_then(|it| it.strip_prefix(name));
        rest.is_some_and(|it| {
            it.starts_with('[') || it.is_empty() && parameter["style"] == "deepObject"
        })
    };
    document.backend().is_on_express()
        && (document.member(&operation.node[NESTED_QUERY], name).is_some()
            || operation.parameter_nodes(Location::Query).any(is_nested))
}

struct Pairs {
    pairs: Vec<(String, String)>,
    /// Who reads them, for errors.
    parser: &'static str,
}

impl Pairs {
    fn push_nested(&mut self, name: &str, value: &Value, depth: usize) -> Result<()> {
        ensure!(
            depth <= MAX_DEPTH,
            "query.{name} is nested more than {MAX_DEPTH} deep, which {} does not parse",
            self.parser
        );
        match value {
            Value::Object(entries) => entries.iter().try_for_each(|(key, value)| {
                self.push_nested(&format!("{name}[{key}]"), value, depth + 1)
            }),
            Value::Array(items) => {
                refuse_empty(name, items)?;
                let is_flat = items.iter().all(is_scalar);
                let name = name.strip_suffix("[]").unwrap_or(name);
                items.iter().enumerate().try_for_each(|(at, item)| {
                    let key = if is_flat { format!("{name}[]") } else { format!("{name}[{at}]") };
                    self.push_nested(&key, item, depth + 1)
                })
            }
            scalar => self.push(name, scalar),
        }
    }

    fn push_repeated(&mut self, operation: Operation, name: &str, value: &Value) -> Result<()> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        refuse_empty(name, items)?;
        ensure!(
            items.iter().all(is_scalar),
            "query.{name} is nested, which this route does not parse; give a text, a number or a list of them"
        );
        // A description leaves out the brackets of a handler that reads `getAll("id[]")`.
        let bracketed = format!("{name}[]");
        let is_listed =
            operation.parameter_nodes(Location::Query).any(|it| it["name"] == bracketed);
        items.iter().try_for_each(|item| self.push(if is_listed { &bracketed } else { name }, item))
    }

    fn push(&mut self, name: &str, scalar: &Value) -> Result<()> {
        ensure!(
            self.pairs.len() < MAX_PAIRS,
            "the query has more than {MAX_PAIRS} values, which {} does not parse",
            self.parser
        );
        self.pairs.push((name.to_owned(), tree::text(scalar)));
        Ok(())
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}

fn refuse_empty(name: &str, items: &[Value]) -> Result<()> {
    ensure!(
        !items.is_empty(),
        "query.{name} is an empty list, which a URL cannot express; leave it out"
    );
    Ok(())
}
