//! Narrows a document to some of its operations, and drops what only the others used.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value as Json;

use crate::document::tree::{self, METHODS};
use crate::document::{paths, references};

const ORIGIN_KINDS: [&str; 3] = ["core", "custom", "plugins"];
const USUAL_AUDIENCES: [&str; 3] = ["admin", "store", "auth"];
/// These keys reveal the project's source, so a document for the public has none of them.
const PRIVATE_KEYS: [&str; 2] = ["x-source", "x-activity"];

pub struct Selection<'a> {
    /// Audiences and origins. An operation must have one of each kind that is named.
    pub only: &'a [String],
    /// Paths to leave out with all below them, each with an optional method before it.
    pub exclude: &'a [String],
    /// Keep what is marked `x-internal`.
    pub internal: bool,
}

impl Selection<'_> {
    /// The entries of `exclude` that match none of these methods and paths. `*` is any method.
    pub fn idle_exclusions(&self, routes: &[(&str, &str)]) -> Vec<String> {
        let is_idle =
            |rule: &&String| !routes.iter().any(|(method, path)| excludes(rule, method, path));
        self.exclude.iter().filter(is_idle).cloned().collect()
    }

    /// Narrows each of `documents`. A word of `only` must mean something in one of them.
    pub fn apply(&self, documents: &mut [Json]) -> Result<()> {
        let (origins, audiences) = self.sorted_words(documents)?;
        documents.iter_mut().for_each(|document| self.narrow(document, &origins, &audiences));
        Ok(())
    }

    fn narrow(&self, document: &mut Json, origins: &[&str], audiences: &[&str]) {
        let is_kept = |path: &str, method: &str, operation: &Json| {
            let origin = origin(operation);
            let is_its = |word: &&str| {
                *word == origin || *word == "plugins" && !ORIGIN_KINDS.contains(&origin)
            };
            (self.internal || operation["x-internal"] != true)
                && (origins.is_empty() || origins.iter().any(is_its))
                && (audiences.is_empty() || audiences.contains(&paths::audience(path)))
                && !self.exclude.iter().any(|rule| excludes(rule, method, path))
        };
        if !audiences.is_empty() && !audiences.contains(&"admin") {
            for (.., operation) in tree::operations_mut(document) {
                PRIVATE_KEYS.iter().for_each(|key| drop(tree::remove(operation, key)));
            }
        }
        if self.only.is_empty()
            && tree::operations(document).all(|(path, method, it)| is_kept(path, method, it))
        {
            return;
        }

        // A base has components that no route uses. They stay, unless an audience was asked for.
        let mut spare = BTreeSet::new();
        if self.only.is_empty() {
            let used = references::in_use(document, &spare);
            spare.extend(
                references::components(document)
                    .map(|(key, _)| key)
                    .filter(|key| !used.contains(key)),
            );
        }
        if let Some(Json::Object(paths)) = document.get_mut("paths") {
            paths.retain(|path, item| {
                let Json::Object(item) = item else { return false };
                item.retain(|key, it| !METHODS.contains(&key.as_str()) || is_kept(path, key, it));
                METHODS.iter().any(|method| item.contains_key(*method))
            });
        }
        let wanted = references::in_use(document, &spare);
        references::retain(document, &wanted);
        prune_tags(document, &wanted);
    }

    /// The words of `only`, as origins and audiences.
    fn sorted_words(&self, documents: &[Json]) -> Result<(Vec<&str>, Vec<&str>)> {
        let (mut origins, mut audiences) = (Vec::new(), Vec::new());
        let all = || documents.iter().flat_map(tree::operations);
        for word in self.only {
            let prefix = word.trim_start_matches('/');
            let prefixes = || all().map(|(path, ..)| paths::audience(path)).chain(USUAL_AUDIENCES);
            let sources = || all().map(|(.., it)| origin(it)).chain(ORIGIN_KINDS);
            if sources().contains(&word.as_str()) {
                origins.push(word.as_str());
            } else {
                let known = || prefixes().chain(sources()).sorted().dedup().join(", ");
                ensure!(
                    prefixes().contains(&prefix),
                    "--only {word} matches nothing; choose from {}",
                    known()
                );
                audiences.push(prefix);
            }
        }
        Ok((origins, audiences))
    }
}

/// An overlay may have removed it.
fn origin(operation: &Json) -> &str {
    operation["x-origin"].as_str().unwrap_or("custom")
}

/// A rule such as `/admin/debug`, `/store/*/export` or `DELETE /store/carts/{id}`.
fn excludes(rule: &str, method: &str, path: &str) -> bool {
    let (its_method, prefix) = rule.split_once(' ').unwrap_or((method, rule));
    let mut segments = path.split('/').skip(1);
    let is_parameter = |segment: &str| segment.starts_with(['{', ':', '[']);
    let fits = |wanted: &str| {
        segments.next().is_some_and(|it| {
            wanted == it || wanted == "*" || is_parameter(wanted) && is_parameter(it)
        })
    };
    (method == "*" || its_method.eq_ignore_ascii_case(method))
        && prefix.trim().split('/').filter(|it| !it.is_empty() && *it != "**").all(fits)
}

fn prune_tags(document: &mut Json, components: &BTreeSet<references::Key>) {
    let used = tree::operations(document).flat_map(|(.., it)| tree::items(&it["tags"]));
    let used: BTreeSet<String> = used.filter_map(Json::as_str).map(String::from).collect();
    let Some(Json::Array(tags)) = document.get_mut("tags") else { return };
    tags.retain(|tag| tag["name"].as_str().is_some_and(|name| used.contains(name)));
    // Medusa's tags point at a schema, which may be gone now.
    for tag in tags.iter_mut().filter_map(Json::as_object_mut) {
        tag.retain(|_, value| {
            value["$ref"]
                .as_str()
                .and_then(references::key)
                .is_none_or(|key| components.contains(key))
        });
    }
}
