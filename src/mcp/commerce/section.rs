//! Finds the type that a dotted name stands for.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::catalog::nearest;
use crate::document::tree::entries;
use crate::document::{Document, Field, Location, Operation};

pub enum Section<'a> {
    Schema(&'a Value),
    Parameters(Vec<Field<'a>>),
}

/// A component or a part of the operation, then fields of it: `AdminOrder.items`, `body.address`.
pub fn look_up<'a>(
    document: Document<'a>,
    operation: Option<Operation<'a>>,
    name: &str,
) -> Result<Section<'a>> {
    let components = &document.0["components"]["schemas"];
    // A component's own name may have dots.
    let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]).rev();
    let end = ends.into_iter().find(|&end| document.named_schema(&name[..end]).is_some());
    let (root, rest) = name.split_at(end.or(name.find('.')).unwrap_or(name.len()));
    let mut part = match (root, operation) {
        ("query", Some(operation)) => Section::Parameters(operation.parameters(Location::Query)),
        ("body", Some(operation)) => {
            Section::Schema(operation.body().context("the operation has no body")?.1)
        }
        ("response", Some(operation)) => {
            let content =
                operation.success().and_then(|response| entries(&response["content"]).next());
            Section::Schema(&content.context("the operation has no known response")?.1["schema"])
        }
        ("query" | "body" | "response", None) => bail!("give `method` and `path` too"),
        _ => Section::Schema(document.named_schema(root).with_context(|| {
            let names = entries(components).map(|(name, _)| name.as_str());
            format!("there is no type {root}; the nearest are: {}", nearest(root, names))
        })?),
    };
    for step in rest.split('.').skip(1).map(|step| step.trim_end_matches("[]")) {
        let (found, fields) = match part {
            Section::Schema(schema) => (document.member(schema, step), document.fields(schema)),
            Section::Parameters(fields) => {
                (fields.iter().find(|field| field.name == step).map(|it| it.schema), fields)
            }
        };
        let names = fields.iter().map(|field| field.name);
        part = Section::Schema(found.with_context(|| {
            format!("no field {step}; the nearest are: {}", nearest(step, names))
        })?);
    }
    Ok(part)
}
