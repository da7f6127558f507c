//! The packages of the monorepo around a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::discover::is_source_folder;
use super::manifest::Manifest;
use super::overrides::Overrides;
use crate::yaml;

/// How far below its start a `**` is followed.
const ANY_DEPTH: usize = 6;

pub struct Workspace {
    /// Package name to folder.
    pub members: BTreeMap<String, PathBuf>,
    /// Those that apply to the backend.
    pub overrides: Overrides,
}

/// The nearest workspace at or above `backend`. Without one, the backend stands alone.
pub fn around(backend: &Path, own: &Manifest) -> Result<Workspace> {
    let mut workspace = Workspace {
        members: BTreeMap::new(),
        overrides: Overrides::new(own, &Json::Null, &Json::Null),
    };
    for root in super::within_repository(backend) {
        let manifest = Manifest::read(root).ok().flatten().unwrap_or_default();
        let pnpm = settings(&root.join("pnpm-workspace.yaml"))?;
        let yarn = settings(&root.join(".yarnrc.yml")).unwrap_or_default();
        let overrides = Overrides::new(&manifest, &pnpm, &yarn);
        let declared = pnpm.get("packages").or(manifest.workspaces.get("packages"));
        let patterns = declared.unwrap_or(&manifest.workspaces).as_array().into_iter().flatten();
        let patterns: Vec<_> = patterns.filter_map(Json::as_str).collect();
        let members = members(root, &patterns);
        if root == backend || members.iter().any(|(_, folder)| folder == backend) {
            workspace.overrides = overrides;
        }
        // Of two namesakes the first stays.
        let named = members.into_iter().rev().filter_map(|(name, folder)| Some((name?, folder)));
        workspace.members = named.collect();
        if !patterns.is_empty() {
            break;
        }
    }
    Ok(workspace)
}

fn settings(file: &Path) -> Result<Json> {
    let Ok(text) = super::read_text(file) else { return Ok(Json::Null) };
    yaml::parse(&text).with_context(|| format!("cannot read {}", file.display()))
}

/// The workspace's packages, each with its name, which a private package may lack.
fn members(root: &Path, patterns: &[&str]) -> Vec<(Option<String>, PathBuf)> {
    let left_out: Vec<_> =
        patterns.iter().filter_map(|pattern| matcher(pattern.strip_prefix('!')?)).collect();
    let mut members = Vec::new();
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
                && let Ok(Some(Manifest { name, .. })) = Manifest::read(entry.path())
            {
                members.push((name, entry.into_path()));
            }
        }
    }
    members
}

fn matcher(pattern: &str) -> Option<GlobMatcher> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
}
