//! Finds the npm scopes for which the project's settings name a registry of their own.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use npmrc_config_rs::registry::DEFAULT_REGISTRY;
use serde_json::Value as Json;

use super::npmrc;
use crate::yaml;

/// A scope, with or without its `@`, and an address.
type Scopes = Vec<(String, String)>;
type Reader = fn(&Path) -> Result<Scopes>;

const FILES: [(&str, Reader); 4] =
    [(".npmrc", npm), (".yarnrc", yarn_1), (".yarnrc.yml", yarn), ("bunfig.toml", bun)];
const YARNS_REGISTRY: &str = "https://registry.yarnpkg.com/";

/// Each scope with its address. The nearest file decides.
pub fn of(project: &Path) -> Result<HashMap<String, String>> {
    let mut scopes = HashMap::new();
    for folder in super::within_repository(project) {
        for (file, read) in FILES.map(|(name, read)| (folder.join(name), read)) {
            // A parser's message may quote a token.
            let found = if file.is_file() { read(&file).ok() } else { Some(Vec::new()) };
            for (scope, address) in
                found.with_context(|| format!("cannot read {}", file.display()))?
            {
                scopes.entry(format!("@{}", scope.trim_start_matches('@'))).or_insert(address);
            }
        }
    }
    let is_public = |address: &str| {
        [DEFAULT_REGISTRY, YARNS_REGISTRY]
            .iter()
            .any(|it| it.trim_end_matches('/') == address.trim_end_matches('/'))
    };
    // Only Medusa can publish under its scope, and its names are no secret.
    scopes.retain(|scope, address| scope != "@medusajs" && !is_public(address));
    Ok(scopes)
}

fn scope_of(key: &str) -> Option<String> {
    key.strip_suffix(":registry").map(String::from)
}

fn npm(file: &Path) -> Result<Scopes> {
    Ok(npmrc::read(file)?
        .into_iter()
        .filter_map(|(key, address)| Some((scope_of(&key)?, address)))
        .collect())
}

fn yarn_1(file: &Path) -> Result<Scopes> {
    let entry = |line: &str| {
        let mut words = line.split_whitespace().map(|it| it.trim_matches('"'));
        Some((scope_of(words.next()?)?, words.next()?.to_owned()))
    };
    Ok(super::read_text(file)?.lines().filter_map(entry).collect())
}

fn yarn(file: &Path) -> Result<Scopes> {
    Ok(table(&yaml::parse(&super::read_text(file)?)?["npmScopes"], "npmRegistryServer"))
}

fn bun(file: &Path) -> Result<Scopes> {
    Ok(table(&toml::from_str::<Json>(&super::read_text(file)?)?["install"]["scopes"], "url"))
}

/// Each entry is an address, or holds one under `key`.
fn table(scopes: &Json, key: &str) -> Scopes {
    let entry = |(scope, it): (&String, &Json)| {
        Some((scope.clone(), it.get(key).unwrap_or(it).as_str()?.into()))
    };
    scopes.as_object().into_iter().flatten().filter_map(entry).collect()
}
