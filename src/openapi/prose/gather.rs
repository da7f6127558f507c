//! Collects the descriptions and examples of a published document, or of an earlier one of ours.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::{Inline, KEYS, LICENCE, Prose, Words, parts};
use crate::document::tree::{self, entries, items};
use crate::document::{Document, is_served};
use crate::openapi::{BaseKind, Stamp, migrate};

impl Prose {
    pub fn of(document: &Json) -> Prose {
        let is_annotated = Stamp::of(document).is_ok_and(|it| it.base == BaseKind::Annotated);
        let source = Source {
            document: Document(document),
            is_in_place: is_annotated && !migrate::is_migrated(document),
        };
        let mut operations: BTreeMap<String, BTreeMap<_, _>> = BTreeMap::new();
        for (path, method, it) in tree::operations(document) {
            if it["x-origin"] == "core" && is_served(it) {
                let by_path = operations.entry(method.into()).or_default();
                by_path.insert(path.to_owned(), source.operation(path, it));
            }
        }
        let schemas = entries(&document["components"]["schemas"]);
        let schemas = schemas.map(|(name, it)| (name.clone(), source.schema(&[it]))).collect();
        let (tags, licence) = (source.tags(), document.get(LICENCE).cloned());
        Prose { operations, schemas, tags, licence, is_in_place: source.is_in_place, digest: None }
    }
}

struct Source<'a> {
    document: Document<'a>,
    /// Its words were lent to where they stand, and must go back there and no further.
    is_in_place: bool,
}

impl Source<'_> {
    fn tags(&self) -> BTreeMap<String, Words> {
        let mut tags: BTreeMap<_, Words> = BTreeMap::new();
        for tag in items(&self.document.0["tags"]) {
            let name = tree::text(&tag["name"]).to_lowercase();
            // Admin and store both describe `Auth`. In ours, a second definition is an overlay's.
            if !(self.is_in_place && tags.contains_key(&name)) {
                tags.entry(name).or_default().join(&own(&[tag], &["description", "externalDocs"]));
            }
        }
        tags
    }

    fn operation(&self, path: &str, operation: &Json) -> Words {
        let parts = parts(path, operation, |it| self.document.follow(it));
        let within = parts.into_iter().map(|(name, part)| (name, self.part(part))).collect();
        Words { within, ..own(&[operation], &KEYS) }
    }

    fn part(&self, part: &Json) -> Words {
        // The examples of a shared error would be repeated in every operation.
        if let Some(shared) = self.document.target(part).filter(|it| it.get("in").is_none()) {
            return own(&[shared], &["description"]);
        }
        let part = self.document.follow(part);
        let media = entries(&part["content"]).map(|(name, it)| (name.clone(), self.holder(it)));
        let mut words = self.holder(part);
        words.within.extend(media);
        words
    }

    /// Of something that may have a schema and examples of it.
    fn holder(&self, holder: &Json) -> Words {
        let mut words = self.schema(&[&holder["schema"]]);
        words.own = own(&[holder], &["description", "example", "examples"]).own;
        if let Some(Json::Object(examples)) = words.own.get_mut("examples") {
            examples.values_mut().for_each(|it| *it = self.document.follow(it).clone());
        }
        words
    }

    fn schema(&self, schemas: &[&Json]) -> Words {
        let Inline { fields, named } = Inline::of(schemas);
        let within = fields.into_iter().map(|(name, all)| (name.to_owned(), self.schema(&all)));
        Words {
            within: within.collect(),
            named: named.into_iter().filter(|_| !self.is_in_place).map(String::from).collect(),
            ..own(schemas, &["description", "example"])
        }
    }
}

/// Each of `keys` from the first node that has something to say there.
fn own(nodes: &[&Json], keys: &[&str]) -> Words {
    let is_useful = |value: &&Json| {
        let is_anchor = value["url"].as_str().is_some_and(|url| url.starts_with('#'));
        !is_anchor && value.as_str().is_none_or(|text| !text.trim().is_empty())
    };
    let first = |key: &&str| {
        let value = nodes.iter().filter_map(|node| node.get(key)).find(is_useful)?;
        Some((key.to_string(), value.clone()))
    };
    Words { own: keys.iter().filter_map(first).collect(), ..Words::default() }
}

impl Words {
    /// Adds what is said of the same place for another kind of user.
    pub(super) fn join(&mut self, other: &Words) {
        for (key, more) in &other.own {
            match (key.as_str(), self.own.entry(key.clone()).or_insert_with(|| more.clone()), more)
            {
                ("summary" | "description", Json::String(text), Json::String(more))
                    if !text.contains(more) =>
                {
                    text.push_str(if key == "summary" { " / " } else { "\n\n" });
                    text.push_str(more);
                }
                (super::SAMPLES, Json::Array(list), more) => tree::add_new(list, items(more)),
                _ => {}
            }
        }
        for (name, words) in &other.within {
            self.within.entry(name.clone()).or_insert_with(|| words.clone());
        }
    }
}
