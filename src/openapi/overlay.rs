//! Applies a file in the OpenAPI Overlay format, 1.0 to 1.2.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value as Json;
use serde_json_path::JsonPath;

use super::{Stamp, file};
use crate::document::tree::type_of;
use crate::document::{Document, references, tree};

const ROOT_KEYS: [&str; 6] = ["overlay", "$self", "info", "extends", "actions", "components"];
const REFERENCE_KEYS: [&str; 3] = ["$ref", "target", "description"];
const ACTION_KEYS: [&str; 5] = ["target", "description", "update", "copy", "remove"];

/// A target that matches nothing is an error, unless `may_be_gone` says so of it.
pub fn apply(
    overlay_file: &Path,
    document: &mut Json,
    may_be_gone: fn(&str) -> bool,
) -> Result<()> {
    let text = file::read_limited(overlay_file)?;
    apply_text(&text, document, may_be_gone)
        .with_context(|| format!("cannot apply {}", overlay_file.display()))
}

fn apply_text(text: &str, document: &mut Json, may_be_gone: fn(&str) -> bool) -> Result<()> {
    let overlay = file::parse_data(text)?;
    let version = overlay["overlay"].as_str().unwrap_or_default();
    ensure!(version.starts_with("1."), "it lacks a line such as `overlay: 1.1.0`");
    refuse_other_keys(&overlay, &ROOT_KEYS)?;
    let actions = overlay["actions"].as_array().context("it has no list of `actions`")?;
    let name = |path: &str, method: &str| format!("{method} {path}");
    let earlier: BTreeSet<_> = tree::operations(document).map(|it| name(it.0, it.1)).collect();
    for (index, action) in actions.iter().enumerate() {
        perform(action, &overlay, document, may_be_gone)
            .with_context(|| format!("action {}", index + 1))?;
    }
    for (path, method, operation) in tree::operations_mut(document) {
        if !earlier.contains(&name(path, method)) && operation.get("x-origin").is_none() {
            operation["x-origin"] = "custom".into();
        }
    }
    ensure!(
        document[Stamp::KEY].is_object(),
        "it removes `{}`, which marks the file as ours",
        Stamp::KEY
    );
    match references::dangling(document) {
        Some(reference) => bail!("it leaves `{reference}` pointing at nothing"),
        None => Ok(()),
    }
}

fn refuse_other_keys(object: &Json, known: &[&str]) -> Result<()> {
    let mut keys = tree::entries(object).map(|(key, _)| key.as_str());
    match keys.find(|key| !known.contains(key) && !key.starts_with("x-")) {
        Some(key) => bail!("unknown key `{key}`; the keys are {}", known.join(", ")),
        None => Ok(()),
    }
}

/// An entry of `actions` is an action, or a target for one of the overlay's reusable actions.
fn action_of<'a>(entry: &'a Json, overlay: &'a Json) -> Result<&'a Json> {
    let Some(reference) = entry["$ref"].as_str() else { return Ok(entry) };
    refuse_other_keys(entry, &REFERENCE_KEYS)?;
    let fields = Document(overlay).resolve(reference).and_then(|reusable| reusable.get("fields"));
    fields.with_context(|| format!("`{reference}` is no reusable action with `fields`"))
}

fn perform(
    entry: &Json,
    overlay: &Json,
    document: &mut Json,
    may_be_gone: fn(&str) -> bool,
) -> Result<()> {
    let action = action_of(entry, overlay)?;
    refuse_other_keys(action, &ACTION_KEYS)?;
    let target = entry["target"].as_str().context("it has no `target`")?;
    let pointers = select(target, document)?;
    ensure!(!pointers.is_empty() || may_be_gone(target), "the target `{target}` matches nothing");
    ensure!(action.get("remove").is_none_or(Json::is_boolean), "`remove` must be true or false");
    if action["remove"] == true {
        return remove(pointers, document);
    }
    let update = match (action.get("update"), action.get("copy")) {
        (Some(update), None) => update.clone(),
        (None, Some(source)) => {
            let source = source.as_str().context("`copy` must be a JSONPath")?;
            let Ok(pointer) = select(source, document)?.into_iter().exactly_one() else {
                bail!("`copy: {source}` must match exactly one node");
            };
            document.pointer(&pointer).cloned().unwrap_or_default()
        }
        (None, None) => return Ok(()),
        (Some(_), Some(_)) => bail!("it has both `update` and `copy`"),
    };
    for pointer in pointers {
        match document.pointer_mut(&pointer) {
            Some(Json::Array(list)) if !update.is_array() => list.push(update.clone()),
            Some(node) => merge(node, &update).with_context(|| format!("the target `{target}`"))?,
            None => {}
        }
    }
    Ok(())
}

/// The JSON pointers of the nodes that a JSONPath selects.
fn select(query: &str, document: &Json) -> Result<Vec<String>> {
    let path = JsonPath::parse(query).with_context(|| format!("`{query}` is no JSONPath"))?;
    Ok(path.query_located(document).locations().map(|it| it.to_json_pointer()).unique().collect())
}

fn remove(pointers: Vec<String>, document: &mut Json) -> Result<()> {
    let mut places = Vec::new();
    for pointer in &pointers {
        let (parent, last) = pointer.rsplit_once('/').context("the root cannot be removed")?;
        places.push((parent.matches('/').count(), last.parse::<usize>().ok(), parent, last));
    }
    // The deepest and last go first, so that no removal moves a node that is still to go.
    for (_, index, parent, last) in places.into_iter().sorted().rev() {
        match (document.pointer_mut(parent), index) {
            (Some(Json::Array(list)), Some(index)) => drop(list.remove(index)),
            (Some(parent), _) => {
                drop(tree::remove(parent, &last.replace("~1", "/").replace("~0", "~")))
            }
            (None, _) => {}
        }
    }
    Ok(())
}

fn merge(target: &mut Json, update: &Json) -> Result<()> {
    let is_plain = |value: &Json| !value.is_object() && !value.is_array();
    match (target, update) {
        (Json::Object(target), Json::Object(update)) => {
            for (key, value) in update {
                match target.get_mut(key) {
                    Some(earlier) => merge(earlier, value).with_context(|| format!("`{key}`"))?,
                    None => drop(target.insert(key.clone(), value.clone())),
                }
            }
        }
        (Json::Array(target), Json::Array(update)) => target.extend(update.iter().cloned()),
        (target, update) if is_plain(target) && is_plain(update) => *target = update.clone(),
        (target, update) => {
            bail!("cannot merge {} into {}; remove it first", type_of(update), type_of(target));
        }
    }
    Ok(())
}
