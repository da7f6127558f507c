//! Lists routes in few words: their paths where those fit, and else the areas that hold them.

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::document::tree::items;
use crate::document::{Document, Operation, paths};
use crate::mcp::wording::Wording;

const MAX_LINES: usize = 50;
const MAX_NAMED_AREAS: usize = 40;

/// `what` is `custom`, the start of a path, a tag or a plugin's name.
pub fn list(document: Document, what: &str) -> Result<String> {
    let chosen = document.operations().filter(|it| is_among(*it, what.trim())).collect_vec();
    ensure!(
        !chosen.is_empty(),
        "no route is listed by `{what}`; give {}",
        Wording::of(document.backend()).listable
    );
    let deepest = chosen.iter().map(|it| it.path.matches('/').count()).max().unwrap_or(1);
    let is_short = |lines: &Vec<String>| lines.len() <= MAX_LINES;
    let shallowest = (what.trim_end_matches('/').matches('/').count() + 1).max(2).min(deepest);
    let lines = (shallowest + 1..=deepest).rev().map(|it| outline(&chosen, it)).find(is_short);
    let lines = lines.unwrap_or_else(|| outline(&chosen, shallowest));
    let is_folded = lines.iter().any(|it| it.starts_with('/'));
    let advice =
        is_folded.then(|| "A number counts operations. List that path to see them.".into());
    Ok(lines.into_iter().chain(advice).join("\n"))
}

/// A sentence that names where the project's routes are. Those of Medusa's core are known.
pub fn own_areas(document: Document) -> Option<String> {
    let own = document.operations().filter(|it| it.origin() != "core");
    let counts = own.map(|it| prefix(it.path, 2)).counts();
    let largest = counts.iter().sorted_by_key(|(area, count)| (usize::MAX - **count, *area));
    let named = largest.take(MAX_NAMED_AREAS).map(|(area, _)| area).sorted().join(", ");
    let more = if counts.len() > MAX_NAMED_AREAS { " and more" } else { "" };
    (!counts.is_empty()).then(|| format!("Its own routes are under {named}{more}."))
}

fn is_among(operation: Operation, what: &str) -> bool {
    if what.starts_with('/') {
        let start = what.trim_end_matches(['/', '*']);
        return paths::fits(prefix(operation.path, start.matches('/').count()), start);
    }
    let tags = items(&operation.node["tags"]).iter().filter_map(|it| it.as_str());
    let own = (operation.origin() != "core").then_some("custom");
    tags.chain([operation.origin()]).chain(own).any(|it| it.eq_ignore_ascii_case(what))
}

/// One line for each path, where those that share their first `depth` segments count as one.
fn outline(operations: &[Operation], depth: usize) -> Vec<String> {
    let groups = operations.iter().into_group_map_by(|it| prefix(it.path, depth));
    let line = |(start, group): (&str, Vec<&Operation>)| match group
        .iter()
        .map(|it| it.path)
        .all_equal_value()
    {
        Ok(path) => format!("{} {path}", group.iter().map(|it| it.method.name()).join(",")),
        Err(_) => format!("{start} ({})", group.len()),
    };
    groups.into_iter().sorted_by_key(|(start, _)| *start).map(line).collect()
}

fn prefix(path: &str, segments: usize) -> &str {
    path.match_indices('/').nth(segments).map_or(path, |(end, _)| &path[..end])
}
