//! `--check`: tells how the files on disk differ from what the project gives now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::build::Built;
use super::output::Output;
use super::report;
use crate::document::{references, tree};
use crate::openapi::dialect::Dialect;
use crate::openapi::{self, Stamp};

const MAX_NAMED: usize = 50;

/// The document on disk with its stamp, where there is one.
pub fn earlier_document(file: &Path) -> Result<Option<(Json, Stamp)>> {
    if !file.exists() {
        return Ok(None);
    }
    let document = openapi::read(file)?;
    let stamp = Stamp::of(&document).with_context(|| format!("cannot check {}", file.display()))?;
    Ok(Some((document, stamp)))
}

pub fn report(outputs: &[Output], stale: &[bool], earlier: Option<&Json>, built: &Built) {
    for (output, &is_stale) in outputs.iter().zip(stale) {
        let state = match is_stale {
            false => "Up to date",
            true if output.file.exists() => "Stale",
            true => "Missing",
        };
        report::say(format_args!("{state}: {}", report::nearby(&output.file)));
    }
    if !stale.contains(&true) {
        return;
    }
    let lines = earlier.map(|earlier| differences(earlier, &built.document)).unwrap_or_default();
    for line in lines.iter().take(MAX_NAMED) {
        report::say(format_args!("  {}", report::printable(line)));
    }
    if lines.len() > MAX_NAMED {
        report::say(format_args!("  and {} more", lines.len() - MAX_NAMED));
    }
    report::say("Run oas-extract without --check, and commit the result.");
}

fn differences(old: &Json, new: &Json) -> Vec<String> {
    if Dialect::of(old) != Dialect::of(new) {
        return vec![format!("the file is OpenAPI {}; see --openapi", old["openapi"])];
    }
    let changed = references::Changed::between(old, new);
    let index = |document| -> BTreeMap<_, _> {
        tree::operations(document).map(|(path, method, it)| ((path, method), it)).collect()
    };
    let (before, after) = (index(old), index(new));
    let operations =
        before.keys().chain(after.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(|key| {
            let state = match (before.get(key), after.get(key)) {
                (None, _) => "added",
                (_, None) => "removed",
                (Some(was), Some(is)) if was != is || changed.is_reached_from(is) => "changed",
                _ => return None,
            };
            Some(format!("{state:<7} {} {}", key.1.to_uppercase(), key.0))
        });
    let heads = [Stamp::KEY, "info", "servers"].into_iter().filter(|key| old[key] != new[key]);
    heads.map(|key| format!("changed {key}")).chain(operations).collect()
}
