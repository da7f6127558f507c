//! Applies a file in the OpenAPI Overlay format, 1.0 or 1.1.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value as Json;
use serde_json_path::JsonPath;

use super::schema::type_of;
use super::{Stamp, file, references, tree};

const ACTION_KEYS: [&str; 5] = ["target", "description", "update", "copy", "remove"];

pub fn apply(overlay_file: &Path, document: &mut Json) -> Result<()> {
    let text = file::read_limited(overlay_file)?;
    apply_text(&text, document).with_context(|| format!("cannot apply {}", overlay_file.display()))
}

fn apply_text(text: &str, document: &mut Json) -> Result<()> {
    let overlay = file::parse_data(text)?;
    let version = overlay["overlay"].as_str().unwrap_or_default();
    ensure!(version.starts_with("1."), "it lacks a line such as `overlay: 1.1.0`");
    let actions = overlay["actions"].as_array().context("it has no list of `actions`")?;
    for (index, action) in actions.iter().enumerate() {
        perform(action, document).with_context(|| format!("action {}", index + 1))?;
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

fn perform(action: &Json, document: &mut Json) -> Result<()> {
    let is_unknown = |key: &&String| !ACTION_KEYS.contains(&key.as_str()) && !key.starts_with("x-");
    if let Some(key) = tree::entries(action).map(|(key, _)| key).find(is_unknown) {
        bail!("unknown key `{key}`; the keys are {}", ACTION_KEYS.join(", "));
    }
    let target = action["target"].as_str().context("it has no `target`")?;
    let pointers = select(target, document)?;
    ensure!(!pointers.is_empty(), "the target `{target}` matches nothing");
    if action["remove"] == true {
        return remove(pointers, document);
    }
    let update = match (action.get("update"), action["copy"].as_str()) {
        (Some(update), None) => update.clone(),
        (None, Some(source)) => {
            let Ok(pointer) = select(source, document)?.into_iter().exactly_one() else {
                bail!("`copy: {source}` must match exactly one node");
            };
            document.pointer(&pointer).cloned().unwrap_or_default()
        }
        _ => bail!("it needs one of `update`, `copy` and `remove: true`"),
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
