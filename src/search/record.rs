//! The flat summary of one operation that search engines and agents read.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::keywords::keywords;
use crate::api::Evidence;
use crate::document::{Document, Field, Location, Operation, evidence};
use crate::openapi::naming::sha256;
use crate::openapi::security::needs_login;

/// Algolia's limit on one record, as compact JSON.
const MAX_RECORD_BYTES: usize = 10_000;
const MAX_DESCRIPTION_BYTES: usize = 1_500;
const MAX_SUMMARY_BYTES: usize = 300;
const MAX_SLUG_BYTES: usize = 120;

/// No name but `id` ends in "id": Meilisearch would not know which one is the primary key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub method: &'static str,
    pub path: String,
    /// The `operationId`.
    pub operation: String,
    pub summary: String,
    pub description: String,
    pub keywords: Vec<String>,
    /// The first segment of the path.
    pub audience: String,
    pub origin: String,
    /// A caller needs more than the publishable key. None where that is not known.
    pub login: Option<bool>,
    /// Why it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login_unknown: Option<String>,
    pub deprecated: bool,
    /// None where the operation has no such part.
    pub query_evidence: Option<&'static str>,
    pub body_evidence: Option<&'static str>,
    pub response_evidence: Option<&'static str>,
    pub path_parameters: Vec<Parameter>,
    pub query_parameters: Vec<Parameter>,
    pub body_parameters: Vec<Parameter>,
    /// Optional parameters were left out to keep the record within its size.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// JSON types joined by `|`, or `any`.
    pub r#type: String,
    pub required: bool,
}

/// One record for each operation, in the document's order.
pub fn records(document: &Value) -> Vec<Record> {
    Document(document).operations().collect_vec().into_par_iter().map(Record::of).collect()
}

impl Record {
    /// The project or a plugin serves it.
    pub fn is_own(&self) -> bool {
        self.origin != "core"
    }

    pub fn of(operation: Operation) -> Record {
        let Operation { document, node, .. } = operation;
        let cut = |text: &str, limit: usize| text[..text.floor_char_boundary(limit)].to_owned();
        let text = |key: &str, limit| cut(node[key].as_str().unwrap_or_default().trim(), limit);
        let doubt = operation.login_doubt();
        let parameters = |fields: Vec<Field>| {
            fields.iter().map(|field| Parameter::of(document, field)).collect()
        };
        let mut record = Record {
            id: id(operation.method.name(), operation.path),
            method: operation.method.name(),
            path: operation.path.to_owned(),
            operation: text("operationId", MAX_SUMMARY_BYTES),
            summary: text("summary", MAX_SUMMARY_BYTES),
            description: text("description", MAX_DESCRIPTION_BYTES),
            keywords: keywords(operation),
            audience: operation.audience().to_owned(),
            origin: operation.origin().to_owned(),
            login: doubt.is_none().then(|| needs_login(operation)),
            login_unknown: doubt.map(|it| cut(it, MAX_SUMMARY_BYTES)),
            deprecated: node["deprecated"] == true,
            query_evidence: operation.evidence_of(Location::Query).map(Evidence::name),
            body_evidence: operation.body_evidence().map(Evidence::name),
            response_evidence: operation.success().map(|reply| evidence(reply).name()),
            path_parameters: parameters(operation.parameters(Location::Path)),
            query_parameters: parameters(operation.parameters(Location::Query)),
            body_parameters: parameters(
                operation.body().map_or(Vec::new(), |(_, body)| document.fields(body)),
            ),
            truncated: false,
        };
        record.fit();
        record
    }

    /// Halves the longer list of parameters until the record fits, keeping required ones longest.
    fn fit(&mut self) {
        while serde_json::to_vec(self).is_ok_and(|json| json.len() > MAX_RECORD_BYTES) {
            let longer = std::cmp::max_by_key(
                &mut self.query_parameters,
                &mut self.body_parameters,
                |list| list.len(),
            );
            if longer.is_empty() && self.description.is_empty() && self.keywords.is_empty() {
                return;
            }
            if longer.is_empty() {
                self.description.clear();
                self.keywords.clear();
            }
            longer.sort_by_key(|parameter| !parameter.required);
            longer.truncate(longer.len() / 2);
            self.truncated = true;
        }
    }
}

impl Parameter {
    fn of(document: Document, field: &Field) -> Parameter {
        let types = document.types(field.schema);
        let r#type = if types.is_empty() { "any".to_owned() } else { types.join("|") };
        Parameter { name: field.name.to_owned(), r#type, required: field.required }
    }
}

/// A readable slug, and a hash that tells apart paths with the same slug (`/a-b` and `/a/b`).
fn id(method: &str, path: &str) -> String {
    let mut slug = std::iter::once(method)
        .chain(
            path.split(|letter: char| !letter.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty()),
        )
        .join("-")
        .to_ascii_lowercase();
    slug.truncate(MAX_SLUG_BYTES);
    format!("{slug}_{}", &sha256([method, path].concat().as_bytes())[..8])
}
