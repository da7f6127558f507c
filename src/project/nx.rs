//! The apps of an Nx workspace, which often have no `package.json` of their own.

use std::path::Path;

use serde_json::Value as Json;

/// Where Nx runs a folder under Node: the root of its workspace, and its entry as seen from the folder.
/// `inline` is the field `nx` of its `package.json`.
pub fn server_in<'p>(folder: &'p Path, inline: Option<&Json>) -> Option<(&'p Path, String)> {
    let own = super::read_json(&folder.join("project.json"));
    let targets = own.as_ref().or(inline)?["targets"].as_object()?;
    targets.values().find(|it| it["executor"].as_str().is_some_and(|it| it.ends_with(":node")))?;
    let root = super::within_repository(folder).skip(1).find(|it| is_root(it))?;
    let main = targets.values().find_map(|it| it["options"]["main"].as_str());
    Some((root, main.map_or("src/main.ts".into(), |it| super::relative(folder, &root.join(it)))))
}

pub fn is_root(folder: &Path) -> bool {
    folder.join("nx.json").is_file()
}
