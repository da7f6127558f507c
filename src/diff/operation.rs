//! What a caller sees of one operation, however its document spells it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::document::tree::{entries, items};
use crate::document::{Document, Location, paths};
use crate::openapi::security;

pub struct Operation<'a> {
    pub name: Arc<str>,
    pub document: Document<'a>,
    pub node: &'a Json,
    /// The parameters of each of [`Location::ALL`] as one object schema.
    pub parameters: [Json; 3],
}

impl<'a> Operation<'a> {
    pub fn new(document: Document<'a>, path: &str, method: &str, node: &'a Json) -> Operation<'a> {
        let in_path: Vec<_> = path.split('/').filter_map(paths::parameter_name).collect();
        let parameters = Location::ALL.map(|location| {
            let mut schema = json!({ "type": "object", "properties": {} });
            let mut required = Vec::new();
            for parameter in document.parameters(path, node, location) {
                let name = parameter["name"].as_str().unwrap_or_default();
                let name = match location {
                    Location::Path => {
                        (in_path.iter().take_while(|it| **it != name).count() + 1).to_string()
                    }
                    Location::Header => name.to_lowercase(),
                    Location::Query => name.trim_end_matches("[]").to_owned(),
                };
                schema["properties"][&name] = parameter["schema"].clone();
                schema["x-evidence"] = parameter["x-evidence"].clone();
                required.extend((parameter["required"] == true).then_some(name));
            }
            schema["required"] = required.into();
            if location == Location::Query && node["x-strict-query"] == true {
                schema["additionalProperties"] = false.into();
            }
            schema
        });
        Operation {
            name: format!("{} {path}", method.to_uppercase()).into(),
            document,
            node,
            parameters,
        }
    }

    /// Each way in, as the set of what a caller must send.
    fn ways(&self) -> Vec<BTreeSet<String>> {
        let schemes = &self.document.0["components"]["securitySchemes"];
        let listed = items(self.node.get("security").unwrap_or(&self.document.0["security"]));
        let needs = |way| {
            let each = entries(way).flat_map(|(name, scopes)| {
                let scopes = items(scopes).iter().map(|scope| format!("scope {scope}"));
                scopes.chain([security::meaning(self.document.follow(&schemes[name]))])
            });
            each.collect()
        };
        if listed.is_empty() { vec![BTreeSet::new()] } else { listed.iter().map(needs).collect() }
    }

    /// What `other` refuses of the callers that this one lets in.
    pub fn callers_refused_by(&self, other: &Operation) -> Option<String> {
        let (ours, theirs) = (self.ways(), other.ways());
        if let Some(way) = ours.iter().find(|way| !theirs.iter().any(|it| it.is_subset(way))) {
            let sent = way.iter().map(String::as_str).collect::<Vec<_>>().join(" and ");
            return Some(if way.is_empty() {
                "with no credentials".into()
            } else {
                format!("with only {sent}")
            });
        }
        let is_key = |need: &String| need.ends_with(security::PUBLISHABLE_KEY_HEADER);
        let allowed = other.node["x-actors"].as_array().filter(|it| !it.contains(&"*".into()));
        let allowed = allowed.filter(|_| !theirs.iter().any(|way| way.iter().all(is_key)))?;
        let refused = items(&self.node["x-actors"]).iter().find(|actor| !allowed.contains(actor));
        refused.map(|actor| format!("of actor type {actor}"))
    }
}
