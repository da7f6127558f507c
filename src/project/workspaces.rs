//! The packages of the monorepo around a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::discover::is_source_folder;
use super::manifest::Manifest;
use crate::yaml;

/// How far below its start a `**` is followed.
const ANY_DEPTH: usize = 6;

/// Package name to folder, for the nearest workspace root at or above `backend`.
pub fn around(backend: &Path) -> Result<BTreeMap<String, PathBuf>> {
    for root in super::within_repository(backend) {
        let patterns = patterns_of(root)?;
        if !patterns.is_empty() {
            return Ok(members(root, &patterns));
        }
    }
    Ok(BTreeMap::new())
}

fn patterns_of(root: &Path) -> Result<Vec<String>> {
    let pnpm = root.join("pnpm-workspace.yaml");
    let declared = match super::read_text(&pnpm) {
        Ok(text) => {
            yaml::parse(&text).with_context(|| format!("cannot read {}", pnpm.display()))?
        }
        Err(_) => Manifest::read(root).ok().flatten().unwrap_or_default().workspaces,
    };
    let list = declared.get("packages").unwrap_or(&declared).as_array();
    Ok(list.into_iter().flatten().filter_map(Json::as_str).map(String::from).collect())
}

fn members(root: &Path, patterns: &[String]) -> BTreeMap<String, PathBuf> {
    let left_out: Vec<_> =
        patterns.iter().filter_map(|pattern| matcher(pattern.strip_prefix('!')?)).collect();
    let mut members = BTreeMap::new();
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        let Some(wanted) = matcher(pattern) else { continue };
        let segments: Vec<_> = wanted.glob().glob().split('/').collect();
        let fixed = segments.iter().take_while(|part| !part.contains(['*', '?', '{', '['])).count();
        let depth = if pattern.contains("**") { ANY_DEPTH } else { segments.len() - fixed };
        let walk = WalkDir::new(root.join(segments[..fixed].join("/"))).max_depth(depth);
        for entry in walk.sort_by_file_name().into_iter().filter_entry(is_source_folder).flatten() {
            let Ok(relative) = entry.path().strip_prefix(root) else { continue };
            if wanted.is_match(relative)
                && !left_out.iter().any(|glob| glob.is_match(relative))
                && let Ok(Some(Manifest { name: Some(name), .. })) = Manifest::read(entry.path())
            {
                members.entry(name).or_insert_with(|| entry.into_path());
            }
        }
    }
    members
}

fn matcher(pattern: &str) -> Option<GlobMatcher> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
}
