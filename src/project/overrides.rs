//! Reads the versions that a workspace's root sets for its packages, through overrides and `catalog:`.

use serde_json::{Value as Json, json};

use super::manifest::Manifest;
use super::range::bare;

#[derive(Debug)]
pub struct Overrides {
    /// The `overrides` of pnpm, npm and Bun, and the `resolutions` of Yarn.
    tables: [Json; 4],
    /// Where pnpm, Yarn and Bun keep `catalog` and `catalogs`.
    catalog_holders: [Json; 4],
}

impl Overrides {
    /// The settings are the `pnpm-workspace.yaml` and `.yarnrc.yml` beside the manifest.
    pub fn new(top: &Manifest, pnpm_settings: &Json, yarn_settings: &Json) -> Overrides {
        let tables =
            [&pnpm_settings["overrides"], &top.pnpm["overrides"], &top.overrides, &top.resolutions];
        let own = json!({ "catalog": top.catalog, "catalogs": top.catalogs });
        Overrides {
            tables: tables.map(Json::clone),
            catalog_holders: [pnpm_settings, yarn_settings, &top.workspaces, &own].map(Json::clone),
        }
    }

    /// The range that is forced on a dependency of `member`.
    pub fn range(&self, package: &str, member: &Manifest) -> Option<&str> {
        let mut keys = Vec::new();
        // A key with a range applies only where that range is asked for.
        if let Some(asked) = member.range(package).map(bare) {
            keys.extend([format!("{package}@npm:{asked}"), format!("{package}@{asked}")]);
        }
        keys.extend([package.into(), format!("**/{package}")]);
        let mut entries = self.tables.iter().flat_map(|table| keys.iter().map(|key| &table[key]));
        let range = entries.find_map(|entry| entry.get(".").unwrap_or(entry).as_str());
        // `$name` only repeats what the dependencies say.
        range.filter(|range| !range.starts_with('$'))
    }

    /// The range that `catalog:` or `catalog:name` stands for. Any other stands for itself.
    pub fn through_catalog<'a>(&'a self, package: &str, range: &'a str) -> &'a str {
        let Some(name) = range.strip_prefix("catalog:").map(str::trim) else { return range };
        let name = if name.is_empty() { "default" } else { name };
        let listed = self.catalog_holders.iter().find_map(|holder| {
            let unnamed = holder.get("catalog").filter(|it| name == "default" && !it.is_null());
            unnamed.unwrap_or(&holder["catalogs"][name])[package].as_str()
        });
        listed.unwrap_or(range)
    }
}
