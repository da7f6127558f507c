//! The apps of a workspace whose root lists the dependencies of them all.

use std::path::Path;

use serde_json::Value as Json;

/// Where Nx runs a folder under Node: the root of its workspace, and its entry as seen from the folder.
/// `inline` is the field `nx` of its `package.json`, which it may lack.
pub fn nx_server<'p>(folder: &'p Path, inline: Option<&Json>) -> Option<(&'p Path, String)> {
    let own = super::read_json(&folder.join("project.json"));
    let targets = own.as_ref().or(inline)?["targets"].as_object()?;
    targets.values().find(|it| it["executor"].as_str().is_some_and(|it| it.ends_with(":node")))?;
    let root = super::within_repository(folder).skip(1).find(|it| is_nx_root(it))?;
    let main = targets.values().find_map(|it| it["options"]["main"].as_str());
    Some((root, main.map_or("src/main.ts".into(), |it| super::relative(folder, &root.join(it)))))
}

pub fn is_nx_root(folder: &Path) -> bool {
    folder.join("nx.json").is_file()
}

/// The package around a folder that the Nest CLI builds.
pub fn around_nest_app(folder: &Path) -> Option<&Path> {
    folder.join("nest-cli.json").is_file().then_some(())?;
    super::within_repository(folder).skip(1).find(|it| it.join("package.json").is_file())
}
