//! Reads one package's version from the lockfiles of npm, Yarn, pnpm and Bun.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use memchr::memmem;
use semver::Version;
use serde::Deserialize;
use serde_json::Value as Json;

use super::range::bare;
use crate::yaml;

pub struct Query<'a> {
    /// The project's folder, relative to the lockfile. Empty where they lie together.
    pub member: &'a str,
    /// The name in its `package.json`.
    pub member_name: &'a str,
    pub package: &'a str,
    /// What the project's `package.json` asks for, then what an override does.
    pub ranges: &'a [&'a str],
}

pub struct Locked {
    pub version: Version,
    pub file: &'static str,
    pub manager: &'static str,
}

type Reader = fn(&str, &Query) -> Result<Vec<Version>>;

/// A manager that finds two of its own files reads the first of them.
const LOCKFILES: [(&str, &str, Reader); 6] = [
    ("npm-shrinkwrap.json", "npm", npm),
    ("package-lock.json", "npm", npm),
    ("yarn.lock", "yarn", yarn),
    ("pnpm-lock.yaml", "pnpm", pnpm),
    ("bun.lock", "bun", bun),
    ("bun.lockb", "bun", bun_binary),
];

fn present(folder: &Path) -> impl Iterator<Item = (&'static str, &'static str, Reader)> {
    let present = LOCKFILES.into_iter().filter(|(file, ..)| folder.join(file).is_file());
    present.unique_by(|&(_, manager, _)| manager)
}

/// The lockfiles in a folder, each with its manager.
pub fn in_folder(folder: &Path) -> Vec<(PathBuf, &'static str)> {
    present(folder).map(|(file, manager, _)| (folder.join(file), manager)).collect()
}

/// What each manager's lockfile in `folder` says.
pub fn versions(folder: &Path, query: &Query) -> Result<Vec<Locked>> {
    let mut found = Vec::new();
    for (file, manager, read) in present(folder) {
        let path = folder.join(file);
        let failure = || format!("cannot read {}", path.display());
        let bytes = std::fs::read(&path).with_context(failure)?;
        // The strict check is many times faster.
        let text =
            str::from_utf8(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Cow::from);
        let versions = read(text.trim_start_matches('\u{feff}'), query).with_context(failure)?;
        found.extend(versions.into_iter().map(|version| Locked { version, file, manager }));
    }
    Ok(found)
}

fn npm(text: &str, query: &Query) -> Result<Vec<Version>> {
    #[derive(Deserialize)]
    struct Entry<'a> {
        version: Option<&'a str>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Lock<'a> {
        #[serde(borrow)]
        packages: HashMap<String, Entry<'a>>,
        /// Where lockfile version 1 keeps them.
        dependencies: HashMap<String, Entry<'a>>,
    }
    let lock: Lock = serde_json::from_str(text)?;
    let entry = Path::new(query.member).ancestors().find_map(|folder| {
        lock.packages.get(&super::slashed(&folder.join("node_modules").join(query.package)))
    });
    let entry = entry.or(lock.dependencies.get(query.package));
    Ok(entry.and_then(|entry| leading_version(entry.version?)).into_iter().collect())
}

/// Yarn 1 and later Yarns both head each entry with the ranges that it satisfies. Later ones put a
/// resolution's range in place of the one that it overrides.
fn yarn(text: &str, query: &Query) -> Result<Vec<Version>> {
    let mut entries = Vec::new();
    let mut ranges = Vec::new();
    for line in text.lines() {
        if !line.starts_with(' ') {
            ranges.clear();
            ranges.extend(line.trim_end_matches(':').split(", ").filter_map(|descriptor| {
                let range = descriptor.trim_matches('"').strip_prefix(query.package)?;
                range.strip_prefix('@').map(bare)
            }));
        } else if !ranges.is_empty()
            && let Some(version) = line.strip_prefix("  version")
        {
            let rank = query.ranges.iter().position(|range| ranges.contains(&bare(range)));
            let version = leading_version(version.trim_start_matches([':', ' ', '"']));
            entries.extend(version.map(|version| (rank.unwrap_or(usize::MAX), version)));
        }
    }
    let best = entries.into_iter().min_set_by_key(|(rank, _)| *rank);
    Ok(best.into_iter().map(|(_, version)| version).collect())
}

fn pnpm<'t>(text: &'t str, query: &Query) -> Result<Vec<Version>> {
    let member = if query.member.is_empty() { "." } else { query.member };
    let in_document = |lock: Json| {
        let single = (member == ".").then_some(&lock);
        let importer = lock["importers"].get(member).or(single)?;
        let tables = ["dependencies", "devDependencies"];
        let entry = tables.iter().find_map(|table| importer[table].get(query.package))?;
        leading_version(entry.get("version").unwrap_or(entry).as_str()?)
    };
    // The importers come first, and are a small part of each document.
    let before = |text: &'t str, mark: &str| {
        &text[..memmem::find(text.as_bytes(), mark.as_bytes()).unwrap_or(text.len())]
    };
    let starts = memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 4);
    let heads =
        [0].into_iter().chain(starts).map(|at| before(before(&text[at..], "\n---"), "\npackages:"));
    heads.map(yaml::parse).filter_map_ok(in_document).collect()
}

/// Each entry of `bun.lock` opens with `"place": ["name@version"`. A member's own copy has the
/// place `member/name`.
fn bun(text: &str, query: &Query) -> Result<Vec<Version>> {
    let Query { member_name, package, .. } = query;
    let at = |place: &str| versions_after(text, &format!("\"{place}\": [\"{package}@"));
    let own = at(&format!("{member_name}/{package}"));
    Ok(if own.is_empty() { at(package) } else { own })
}

/// `bun.lockb` is binary, but holds each archive's URL as text.
fn bun_binary(text: &str, query: &Query) -> Result<Vec<Version>> {
    let name = query.package.rsplit('/').next().unwrap_or_default();
    Ok(versions_after(text, &format!("/{}/-/{name}-", query.package)))
}

fn versions_after(text: &str, marker: &str) -> Vec<Version> {
    text.split(marker).skip(1).filter_map(leading_version).collect()
}

/// The version that `text` opens with, before pnpm's peers or an archive's ending.
fn leading_version(text: &str) -> Option<Version> {
    let word = text.split(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c)).next()?;
    word.split(".tgz").next()?.parse().ok()
}
