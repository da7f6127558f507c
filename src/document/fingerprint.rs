//! Turns a part of a document into text, so that we can tell that it changed without understanding it.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Document;
use super::tree::entries;

/// Further references stand as they are written, which ends a schema that doubles at each level.
const MAX_REFERENCES: usize = 200;

const ANNOTATIONS: [&str; 9] = [
    "title",
    "summary",
    "description",
    "example",
    "examples",
    "externalDocs",
    "deprecated",
    "$comment",
    "$schema",
];
/// Their keys are names, whatever they look like.
const MAPS: [&str; 6] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependentRequired",
    "headers",
    "encoding",
];

/// Whether a key says nothing of what may be sent.
pub(super) fn is_annotation(key: &str) -> bool {
    key.starts_with("x-") || ANNOTATIONS.contains(&key)
}

impl<'a> Document<'a> {
    /// The value of `key` with its references written out, its keys sorted, and no prose.
    pub fn fingerprint(self, key: &str, value: &'a Json) -> String {
        Writer { document: self, open: Vec::new(), budget: MAX_REFERENCES }.write(key, value)
    }
}

struct Writer<'a> {
    document: Document<'a>,
    /// The targets being written, from the outermost.
    open: Vec<&'a Json>,
    budget: usize,
}

impl<'a> Writer<'a> {
    fn write(&mut self, key: &str, value: &'a Json) -> String {
        match (key, value) {
            ("enum" | "required" | "type", Json::Array(all)) => {
                format!("[{}]", all.iter().map(Json::to_string).sorted().join(", "))
            }
            ("default", _) => value.to_string(),
            (_, Json::Array(all)) => {
                format!("[{}]", all.iter().map(|it| self.write("", it)).join(", "))
            }
            (_, Json::Object(_)) if MAPS.contains(&key) => {
                let all = entries(value).sorted_by_key(|(name, _)| *name);
                let mut all = all.map(|(name, it)| format!("{name}: {}", self.write("", it)));
                format!("{{{}}}", all.join(", "))
            }
            (_, Json::Object(_)) => format!("{{{}}}", self.keywords(value).join(", ")),
            _ => value.to_string(),
        }
    }

    fn keywords(&mut self, node: &'a Json) -> Vec<String> {
        let mut written = Vec::new();
        let stated = entries(node).filter(|(key, _)| !is_annotation(key));
        for (key, value) in stated.sorted_by_key(|(key, _)| *key) {
            match (key.as_str(), self.document.target(node)) {
                ("$ref", Some(target)) if self.budget > 0 => written.extend(self.target(target)),
                ("const", _) => written.push(format!("enum: [{value}]")),
                _ => written.push(format!("{key}: {}", self.write(key, value))),
            }
        }
        written.sort();
        written
    }

    fn target(&mut self, target: &'a Json) -> Vec<String> {
        if let Some(level) = self.open.iter().position(|it| std::ptr::eq(*it, target)) {
            return vec![format!("$ref: {level}")];
        }
        self.budget -= 1;
        self.open.push(target);
        let written = self.keywords(target);
        self.open.pop();
        written
    }
}
