//! Reads the inside of a `/** … */` comment.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use crate::api::{Bound, Kind, Schema, portable_pattern};

/// Those of JSON Schema. A validator may refuse a schema with any other.
const FORMATS: &[&str] = &[
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "time",
    "uri",
    "uri-reference",
    "uuid",
];

#[derive(Debug, Default, PartialEq)]
pub struct JsDoc {
    /// What stands before the first tag, or after `@description`.
    pub text: Option<String>,
    pub summary: Option<String>,
    pub deprecated: bool,
    pub internal: bool,
}

impl JsDoc {
    pub fn parse(comment: &str) -> JsDoc {
        let mut doc = JsDoc::default();
        let (mut text, mut in_text) = (Vec::new(), true);
        for line in comment.lines() {
            let line = line.trim().trim_start_matches('*');
            let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
            if !line.contains('@') {
                text.extend(in_text.then_some(line));
                continue;
            }
            let words = || line.split_whitespace();
            doc.deprecated |= words().any(|word| word == "@deprecated");
            doc.internal |= words().any(|word| word == "@internal");
            let Some(tagged) = line.trim_start().strip_prefix('@') else {
                let ends =
                    [" @deprecated", " @internal"].iter().filter_map(|tag| line.find(tag)).min();
                text.extend(in_text.then_some(&line[..ends.unwrap_or(line.len())]));
                continue;
            };
            let (tag, rest) = tagged.split_once(char::is_whitespace).unwrap_or((tagged, ""));
            in_text = matches!(tag, "description" | "desc");
            match tag {
                "description" | "desc" => text.push(rest.trim()),
                "summary" => doc.summary = Some(rest.trim().to_owned()).filter(|it| !it.is_empty()),
                _ => {}
            }
        }
        doc.text = Some(text.join("\n").trim().to_owned()).filter(|text| !text.is_empty());
        doc
    }
}

/// Gives a schema the words of a comment, in place of its own.
pub fn annotate(schema: &mut Schema, comment: Option<&str>) {
    if let Some(doc) = comment.map(JsDoc::parse) {
        schema.description = doc.text.or(schema.description.take());
        schema.deprecated |= doc.deprecated;
    }
}

/// Gives a schema the limits, the default and the examples that a comment's tags declare.
pub fn apply_tags(schema: &mut Schema, comment: &str) {
    for (tag, text) in tags(comment) {
        match tag {
            "default" | "defaultValue" => schema.default = sample(&text).map(Box::new),
            "example" => schema.examples.extend(sample(&text)),
            _ => limit(schema, tag, text.lines().next().unwrap_or_default().trim()),
        }
    }
}

/// Each tag, with the text up to the next.
fn tags(comment: &str) -> Vec<(&str, String)> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[ \t\n*])@([a-zA-Z]+)(?-u:\b)").unwrap());
    if !comment.contains('@') {
        return Vec::new();
    }
    let found: Vec<_> = TAG.captures_iter(comment).filter_map(|it| it.get(1)).collect();
    let ends = found.iter().skip(1).map(|next| next.start() - 1).chain([comment.len()]);
    let text = |raw: &str| {
        let lines = raw.lines().map(|line| line.trim().trim_start_matches('*').trim());
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    };
    let tags = found.iter().zip(ends);
    tags.map(|(tag, end)| (tag.as_str(), text(&comment[tag.end()..end]))).collect()
}

/// JSON, a quoted text or one bare word. Anything else is prose or code.
fn sample(text: &str) -> Option<Json> {
    let text = text.trim_start_matches("```json").trim_matches('`').trim();
    let quoted = || text.strip_prefix('\'')?.strip_suffix('\'').filter(|it| !it.contains('\''));
    let is_word = !matches!(text, "" | "undefined")
        && !text.contains(|c: char| c.is_whitespace() || "\"'([{".contains(c));
    serde_json::from_str(text).ok().or_else(|| Some(quoted().or(is_word.then_some(text))?.into()))
}

fn limit(schema: &mut Schema, tag: &str, text: &str) {
    let word = text.split_whitespace().next().unwrap_or_default();
    let (number, count) = (word.parse().ok().filter(|it: &f64| it.is_finite()), word.parse().ok());
    let bound = number.map(|value| Bound { value, exclusive: tag.starts_with("exclusive") });
    match (&mut schema.kind, tag) {
        (Kind::AnyOf(cases), _) => cases.iter_mut().for_each(|case| limit(case, tag, text)),
        (Kind::Number(rules), "minimum" | "exclusiveMinimum") => {
            rules.minimum = bound.or(rules.minimum)
        }
        (Kind::Number(rules), "maximum" | "exclusiveMaximum") => {
            rules.maximum = bound.or(rules.maximum)
        }
        (Kind::Number(rules), "multipleOf") => rules.multiple_of = number.filter(|it| *it > 0.0),
        (Kind::Number(rules), "integer" | "isInt") => rules.integer = true,
        (Kind::String(rules), "minLength") => rules.min_length = count,
        (Kind::String(rules), "maxLength") => rules.max_length = count,
        (Kind::String(rules), "format") => {
            rules.format =
                FORMATS.iter().find(|it| **it == word).map(|&it| it.into()).or(rules.format.take())
        }
        // With a space it may be followed by prose.
        (Kind::String(rules), "pattern")
            if word == text || (text.starts_with('^') && text.ends_with('$')) =>
        {
            let bare = text.strip_prefix('/').map_or(Some(text), |it| it.strip_suffix('/'));
            let valid = bare.filter(|it| !it.is_empty() && fancy_regex::Regex::new(it).is_ok());
            rules.patterns.extend(valid.map(portable_pattern));
        }
        (Kind::Array(shape), "minItems") => shape.min_items = count,
        (Kind::Array(shape), "maxItems") => shape.max_items = count,
        _ => {}
    }
}
