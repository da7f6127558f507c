//! `--check`: tells how the files on disk differ from what the project gives now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::output::Output;
use super::report;
use crate::document::{references, tree};
use crate::openapi::dialect::Dialect;
use crate::openapi::{self, Stamp};

const MAX_NAMED: usize = 50;

/// The stamp of the document on disk, where there is one.
pub fn earlier_stamp(file: &Path) -> Result<Option<Stamp>> {
    if !file.exists() {
        return Ok(None);
    }
    // Only a whole reading tells what is wrong with it.
    let of_whole = || {
        Stamp::of(&openapi::read(file)?).with_context(|| format!("cannot check {}", file.display()))
    };
    openapi::read_stamp(file).map_or_else(of_whole, Ok).map(Some)
}

/// The first output is the document, and `new` is that too, where it is at hand.
pub fn report(outputs: &[Output], stale: &[bool], new: Option<&Json>) -> Result<()> {
    let Output { file, text, .. } = &outputs[0];
    let lines = match (stale[0] && file.exists(), new) {
        (false, _) => Vec::new(),
        (true, Some(new)) => differences(&openapi::read(file)?, new),
        (true, None) => differences(&openapi::read(file)?, &openapi::parse(text)?),
    };
    for (output, &is_stale) in outputs.iter().zip(stale) {
        let state = match is_stale {
            false => "Up to date",
            true if output.file.exists() => "Stale",
            true => "Missing",
        };
        report::say(format_args!("{state}: {}", report::nearby(&output.file)));
    }
    if !stale.contains(&true) {
        return Ok(());
    }
    for line in lines.iter().take(MAX_NAMED) {
        report::say(format_args!("  {}", report::printable(line)));
    }
    if lines.len() > MAX_NAMED {
        report::say(format_args!("  and {} more", lines.len() - MAX_NAMED));
    }
    report::say("Run oas-extract without --check, and commit the result.");
    Ok(())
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
