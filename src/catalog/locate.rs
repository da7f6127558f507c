//! Finds the records in a JSON or JSON Lines text.

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde_json::value::RawValue;

use super::json::{Node, Text};

const REMEDY: &str = "name the array with --records-path (CATALOG_RECORDS_PATH)";
const MAX_LISTED: usize = 20;

pub struct Located<'a> {
    pub records: Vec<&'a RawValue>,
    /// The keys of the root, where that is an object around the records.
    pub document_keys: Option<Vec<String>>,
}

/// `is_lines` settles a text of one object, which could be a document or a single line.
pub fn locate<'a>(
    text: &'a str,
    records_path: Option<&str>,
    is_lines: bool,
) -> Result<Located<'a>> {
    let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'))
        .into_iter::<&RawValue>();
    let values: Vec<&RawValue> = values.try_collect().context("it is not valid JSON")?;
    let root = match values.as_slice() {
        [] if !is_lines => bail!("it is empty"),
        [root] if !is_lines || !is_object(root) || records_path.is_some() => *root,
        _ => {
            ensure!(
                records_path.is_none(),
                "it is JSON Lines, where each line is a record; leave out --records-path"
            );
            return Ok(Located { records: values, document_keys: None });
        }
    };
    let root = Node::parse(root.get())?;
    let document_keys = match &root {
        Node::Object(entries) => Some(entries.keys().map(|key| key.0.to_string()).collect()),
        _ => None,
    };
    let records = match records_path {
        Some(path) => follow(root, path)?,
        None => only_list(root)?,
    };
    Ok(Located { records, document_keys })
}

pub fn is_object(raw: &RawValue) -> bool {
    raw.get().starts_with('{')
}

fn follow<'a>(root: Node<'a>, path: &str) -> Result<Vec<&'a RawValue>> {
    let mut node = root;
    let nowhere = |cause: String| anyhow!("the records path `{path}` leads nowhere: {cause}");
    for step in path.split('.') {
        let child = match &node {
            Node::Object(entries) => entries.get(&Text(step.to_owned().into())).ok_or_else(|| {
                let keys = entries.keys().take(MAX_LISTED).map(|key| &key.0).join(", ");
                format!("there is no `{step}` among: {keys}")
            }),
            Node::List(items) => {
                let item = step.parse().ok().and_then(|at: usize| items.get(at));
                item.ok_or_else(|| format!("`{step}` is no index of a list of {}", items.len()))
            }
            _ => Err(format!("`{step}` is not inside an object")),
        };
        let child = child.map_err(nowhere)?;
        node = Node::parse(child.get())?;
    }
    let Node::List(records) = node else {
        bail!("the records path `{path}` does not lead to an array")
    };
    Ok(records)
}

fn only_list(root: Node<'_>) -> Result<Vec<&RawValue>> {
    let entries = match root {
        Node::List(records) => return Ok(records),
        Node::Object(entries) => entries,
        _ => bail!("it holds neither an array nor an object"),
    };
    let mut candidates = Vec::new();
    for (key, raw) in entries.iter().filter(|(_, raw)| raw.get().starts_with('[')) {
        let items: Vec<&RawValue> = serde_json::from_str(raw.get())?;
        if items.iter().copied().all(is_object) {
            candidates.push((&key.0, items));
        }
    }
    match candidates.len() {
        1 => Ok(candidates.remove(0).1),
        0 => {
            let keys = entries.keys().take(MAX_LISTED).map(|key| &key.0).join(", ");
            bail!("none of its top-level keys ({keys}) is an array of objects; {REMEDY}")
        }
        _ => {
            let keys = candidates.iter().take(MAX_LISTED).map(|(key, _)| key).join(", ");
            bail!("it has several arrays of records ({keys}); {REMEDY}")
        }
    }
}
