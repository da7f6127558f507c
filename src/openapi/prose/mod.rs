//! The descriptions and examples ("prose") that we take from Medusa's published documents. They change
//! no route, name or schema.

mod gather;
mod lend;
mod settle;

use std::collections::BTreeMap;

use litemap::LiteMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use settle::{is_in_target, settle};

use crate::digest::Digest;
use crate::document::{paths, references, tree};

const SAMPLES: &str = "x-codeSamples";
/// Every key that is lent.
const KEYS: [&str; 6] = ["summary", "description", "externalDocs", "example", "examples", SAMPLES];
pub(super) const LICENCE: &str = "x-base-license";

/// All that a document has to lend.
#[derive(Serialize, Deserialize)]
pub struct Prose {
    /// By method, then by path.
    operations: BTreeMap<String, BTreeMap<String, Words>>,
    schemas: BTreeMap<String, Words>,
    /// By name in lower case.
    tags: BTreeMap<String, Words>,
    licence: Option<Json>,
    /// It is an earlier document's, so a component has all its words already.
    #[serde(skip)]
    is_in_place: bool,
    /// Of the cache's entry, where it was read from one.
    #[serde(skip)]
    pub digest: Option<Digest>,
}

impl Prose {
    pub fn read_from(self, entry: Digest) -> Prose {
        Prose { digest: Some(entry), ..self }
    }
}

/// What is said of one place, and of the places within it. There are thousands, most with one
/// entry, for which a `BTreeMap` would take a kilobyte.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Words {
    #[serde(skip_serializing_if = "LiteMap::is_empty")]
    own: LiteMap<String, Json>,
    /// An operation's parameters, body and replies, their media types, or a schema's fields.
    #[serde(skip_serializing_if = "LiteMap::is_empty")]
    within: LiteMap<String, Words>,
    /// The named schemas whose fields this one has too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    named: Vec<String>,
}

/// An operation's parameters, body and replies, each under a name that holds across documents.
/// `follow` gives what a `$ref` among them stands for.
fn parts<'a>(
    path: &str,
    operation: &'a Json,
    follow: impl Fn(&'a Json) -> &'a Json,
) -> Vec<(String, &'a Json)> {
    let parameters = tree::items(&operation["parameters"]).iter().map(|it| {
        let (location, name): (String, String) =
            ["in", "name"].map(|key| tree::text(tree::at(follow(it), key))).into();
        // Two spellings of a path name its parameters differently.
        let position =
            || paths::segments(path).position(|it| paths::parameter_name(it) == Some(&name));
        match (location == "path").then(position).flatten() {
            Some(position) => (format!("path {position}"), it),
            None => ([&location, " ", name.trim_end_matches("[]")].concat(), it),
        }
    });
    let body = operation.get("requestBody").map(|it| ("body".to_owned(), it));
    let replies = tree::entries(&operation["responses"]).map(|(status, it)| (status.clone(), it));
    parameters.chain(body).chain(replies).collect()
}

/// Stands for a list's items among the names of fields.
const ITEMS: &str = "[]";

/// What some schemas hold in place, through any union or intersection but behind no `$ref`.
#[derive(Default)]
struct Inline<'a> {
    fields: BTreeMap<&'a str, Vec<&'a Json>>,
    named: Vec<&'a str>,
}

impl<'a> Inline<'a> {
    fn of(schemas: &[&'a Json]) -> Inline<'a> {
        let mut inline = Inline::default();
        schemas.iter().for_each(|schema| inline.add(schema));
        inline
    }

    fn add(&mut self, schema: &'a Json) {
        for (keyword, value) in tree::entries(schema) {
            match keyword.as_str() {
                "$ref" => self.named.extend(value.as_str().and_then(references::schema_name)),
                "items" => self.fields.entry(ITEMS).or_default().push(value),
                "properties" => tree::entries(value)
                    .for_each(|(name, field)| self.fields.entry(name).or_default().push(field)),
                "allOf" | "anyOf" | "oneOf" => {
                    tree::items(value).iter().for_each(|it| self.add(it))
                }
                _ => {}
            }
        }
    }
}
