//! A `package.json`.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use semver::Version;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::hoisting;

/// Either of these gives a project its Medusa version.
pub const MEDUSA_PACKAGES: [&str; 2] = ["@medusajs/medusa", "@medusajs/framework"];

/// Fields that take several shapes in the wild stay plain JSON.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub package_manager: Option<String>,
    pub main: Json,
    pub workspaces: Json,
    pub overrides: Json,
    pub resolutions: Json,
    pub pnpm: Json,
    pub catalog: Json,
    pub catalogs: Json,
    dependencies: Json,
    dev_dependencies: Json,
    peer_dependencies: Json,
    scripts: Json,
    exports: Json,
    nx: Json,
}

impl Manifest {
    /// The manifest in `folder`, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Manifest>> {
        let own = Manifest::of_package(folder)?;
        if let Some((root, main)) = hoisting::nx_server(folder, own.as_ref().map(|it| &it.nx)) {
            let scripts = json!({ "start": format!("node {main}") });
            return Manifest { scripts, ..own.unwrap_or_default() }.with_hoisted(root).map(Some);
        }
        let hoisted = |own: Manifest| match hoisting::around_nest_app(folder) {
            Some(root) if own.range("@nestjs/core").is_none() => own.with_hoisted(root),
            _ => Ok(own),
        };
        own.map(hoisted).transpose()
    }

    /// With the dependencies of a workspace's root as its own.
    fn with_hoisted(self, root: &Path) -> Result<Manifest> {
        let root = Manifest::of_package(root)?.unwrap_or_default();
        let tables = [&root.dev_dependencies, &root.dependencies, &self.dependencies];
        let all = tables.into_iter().filter_map(Json::as_object).flatten();
        Ok(Manifest {
            dependencies: all.map(|(name, it)| (name, it.clone())).collect(),
            name: self.name.or(root.name),
            version: self.version.or(root.version),
            ..self
        })
    }

    fn of_package(folder: &Path) -> Result<Option<Manifest>> {
        let file = folder.join("package.json");
        let context = || format!("cannot read {}", file.display());
        match super::read_text(&file) {
            Ok(text) => serde_json::from_str(&text).with_context(context),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(context),
        }
    }

    /// The range that the project asks of a package.
    pub fn range(&self, package: &str) -> Option<&str> {
        [&self.dependencies, &self.dev_dependencies, &self.peer_dependencies]
            .into_iter()
            .find_map(|table| table[package].as_str())
    }

    /// The names of the packages that it needs at run time.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.dependencies.as_object().into_iter().flatten().map(|(name, _)| name.as_str())
    }

    /// Whether it leaves the package's version to whoever installs it.
    pub fn is_peer(&self, package: &str) -> bool {
        self.peer_dependencies.get(package).is_some() && self.dependencies.get(package).is_none()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.scripts[name].as_str()
    }

    /// Each name with its command.
    pub fn scripts(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.scripts.as_object().into_iter().flatten();
        all.filter_map(|(name, command)| Some((name.as_str(), command.as_str()?)))
    }

    pub fn uses_medusa(&self) -> bool {
        MEDUSA_PACKAGES.iter().any(|package| self.range(package).is_some())
    }

    pub fn is_plugin(&self) -> bool {
        let scripts = self.scripts.to_string();
        let is_built_as_one =
            scripts.contains("plugin:build") || self.exports.to_string().contains(".medusa/server");
        is_built_as_one && !scripts.contains("medusa start")
    }
}

/// The version of the package that lies in `folder`.
pub fn version_in(folder: &Path) -> Option<Version> {
    #[derive(Deserialize)]
    struct Versioned {
        version: String,
    }
    let text = super::read_text(&folder.join("package.json")).ok()?;
    let Versioned { version } = serde_json::from_str(&text).ok()?;
    // npm publishes `v1.2.3` as 1.2.3, and leaves the archive's manifest as it is.
    version.trim_start_matches(['v', '=']).parse().ok()
}
