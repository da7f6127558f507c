//! What a caller sees of one operation, however its document spells it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::document::tree::{entries, items};
use crate::document::{self, Document, Location, paths};
use crate::openapi::security;

pub struct Operation<'a> {
    pub name: Arc<str>,
    pub document: Document<'a>,
    pub node: &'a Json,
    /// The parameters of each of [`Location::ALL`] as one object schema.
    pub parameters: [Json; 3],
}

impl<'a> Operation<'a> {
    pub fn new(operation: document::Operation<'a>) -> Operation<'a> {
        let document::Operation { document, path, node, .. } = operation;
        let in_path: Vec<_> = path.split('/').filter_map(paths::parameter_name).collect();
        let parameters = Location::ALL.map(|location| {
            let mut schema = json!({ "type": "object", "properties": {} });
            let mut required = Vec::new();
            for field in operation.parameters(location) {
                let name = match location {
                    Location::Path => {
                        (in_path.iter().take_while(|it| **it != field.name).count() + 1).to_string()
                    }
                    Location::Header => field.name.to_lowercase(),
                    Location::Query => field.name.to_owned(),
                };
                schema["properties"][&name] = field.schema.clone();
                required.extend(field.required.then_some(name));
            }
            schema["required"] = required.into();
            schema["x-evidence"] = operation
                .parameter_nodes(location)
                .next()
                .map_or(Json::Null, |it| it["x-evidence"].clone());
            if location == Location::Query && node["x-strict-query"] == true {
                schema["additionalProperties"] = false.into();
            }
            schema
        });
        Operation { name: operation.name().into(), document, node, parameters }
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
