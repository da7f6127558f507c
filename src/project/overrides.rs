//! The versions that the top of an install forces on packages, whatever a `package.json` asks for.

use serde_json::Value as Json;

use super::manifest::Manifest;

/// The tables of npm and Bun (`overrides`), Yarn (`resolutions`) and pnpm.
#[derive(Debug)]
pub struct Overrides([Json; 4]);

impl Overrides {
    /// `pnpm_settings` is the `pnpm-workspace.yaml` beside the manifest.
    pub fn new(top: &Manifest, pnpm_settings: &Json) -> Overrides {
        let tables =
            [&pnpm_settings["overrides"], &top.pnpm["overrides"], &top.overrides, &top.resolutions];
        Overrides(tables.map(Json::clone))
    }

    /// The range that is forced on every use of a package.
    pub fn range(&self, package: &str) -> Option<&str> {
        let keys = [package, &format!("**/{package}")];
        let mut entries = self.0.iter().flat_map(|table| keys.map(|key| &table[key]));
        let range = entries.find_map(|entry| entry.get(".").unwrap_or(entry).as_str());
        // `$name` only repeats what the dependencies say.
        range.filter(|range| !range.starts_with('$'))
    }
}
