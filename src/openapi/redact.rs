//! Removes secrets from a finished document, without making any schema wrong.
//!
//! A secret in a description is masked. A keyword such as `enum` or `default` is dropped instead, since
//! a masked value there would be one that the server refuses.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use serde_json::Value as Json;

use crate::document::NESTED_QUERY;
use crate::document::references::SCHEMA_SECTIONS;
use crate::document::tree::{self, Object};
use crate::secrets::{
    MASK, Secrecy, could_be_password, is_placeholder, is_strong_password, looks_generated, mask,
};

/// A constant that opens with one of these and goes on is a key, however short.
const KEY_PREFIXES: &[&str] = &["sk_", "rk_", "whsec_", "ghp_", "xoxb-", "xoxp-", "eyJ", "Bearer "];

/// Reads a document in order to show it. Whoever wrote it may have left secrets in.
pub fn read_redacted(file: &Path) -> anyhow::Result<Json> {
    let mut document = super::read(file)?;
    redact(&mut document);
    Ok(document)
}

pub fn redact(document: &mut Json) {
    let (mut schemas, mut others) = (Vec::new(), Vec::new());
    for (key, value) in document.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value) {
            ("paths", Json::Object(paths)) => others.extend(paths.values_mut()),
            ("components", Json::Object(sections)) => {
                for (name, section) in sections {
                    let list = if SCHEMA_SECTIONS.contains(&name.as_str()) {
                        &mut schemas
                    } else {
                        &mut others
                    };
                    list.extend(section.as_object_mut().into_iter().flat_map(Object::values_mut));
                }
            }
            (_, value) => others.push(value),
        }
    }
    rayon::join(
        || schemas.into_par_iter().for_each(|it| _ = schema(it, "")),
        || others.into_par_iter().for_each(|it| part(it, "")),
    );
}

/// Any part of the document but a schema. `field` names the parameter that it belongs to.
fn part(node: &mut Json, field: &str) {
    match node {
        Json::String(text) => {
            if let Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Json::Array(items) => items.iter_mut().for_each(|item| part(item, field)),
        Json::Object(entries) => {
            let name = tree::find(entries, "name").and_then(Json::as_str).map(str::to_owned);
            let field = name.as_deref().unwrap_or(field);
            let is_core = tree::find(entries, "x-origin").is_some_and(|origin| origin == "core");
            entries.retain(|key, value| {
                match (key.as_str(), value) {
                    ("$ref", _) => {}
                    // Medusa has published them, with made-up passwords.
                    ("x-codeSamples", _) if is_core => {}
                    ("schema" | NESTED_QUERY, value) => _ = schema(value, field),
                    ("example" | "value", value) => return !holds(value, field, is_secret_example),
                    ("url", Json::String(url)) => *url = without_login(&mask(url)),
                    (_, value) => part(value, field),
                }
                true
            });
        }
        _ => {}
    }
}

/// `field` names the property that it describes. Tells whether it now allows more.
fn schema(node: &mut Json, field: &str) -> bool {
    let keywords = match node {
        Json::Object(keywords) => keywords,
        Json::Array(members) => {
            return members.iter_mut().fold(false, |any, it| schema(it, field) | any);
        }
        _ => return false,
    };
    let (mut is_opened, mut lost_property, mut may_overlap) = (false, false, false);
    keywords.retain(|keyword, value| {
        // OpenAPI 3.0 keeps the keywords that it lacks under `x-`.
        let is_dropped = match keyword.trim_start_matches("x-") {
            "type" | "$ref" | "format" => false,
            "default" => return !holds(value, field, is_secret_constant),
            "example" | "examples" => return !holds(value, field, is_secret_example),
            "enum" | "const" => holds(value, field, is_secret_constant),
            "pattern" => value.as_str().is_some_and(|it| is_secret_pattern(field, it)),
            "not" => schema(value, field),
            "required" => {
                if let Json::Array(names) = value {
                    names.retain(|name| !name.as_str().is_some_and(is_secret_key));
                }
                return *value != Json::Array(Vec::new());
            }
            "properties" | "patternProperties" | "$defs" => {
                value.as_object_mut().into_iter().for_each(|properties| {
                    properties.retain(|name, property| {
                        let is_secret = is_secret_key(name);
                        lost_property |= is_secret;
                        is_opened |= schema(property, name);
                        !is_secret
                    })
                });
                false
            }
            "items"
            | "prefixItems"
            | "additionalProperties"
            | "propertyNames"
            | "allOf"
            | "anyOf"
            | "oneOf" => {
                let is_wider = schema(value, field);
                is_opened |= is_wider;
                may_overlap |= is_wider && keyword == "oneOf";
                false
            }
            _ => {
                part(value, field);
                false
            }
        };
        is_opened |= is_dropped;
        !is_dropped
    });
    if lost_property {
        keywords.insert("additionalProperties".into(), true.into());
    }
    if may_overlap && let Some(members) = keywords.shift_remove("oneOf") {
        keywords.entry("anyOf").or_insert(members);
    }
    is_opened || lost_property
}

/// Whether any key or scalar in a piece of data is a secret, each under its nearest name.
fn holds(data: &Json, field: &str, is_secret: fn(&str, &Json) -> bool) -> bool {
    match data {
        Json::Array(items) => items.iter().any(|item| holds(item, field, is_secret)),
        Json::Object(_) => tree::entries(data)
            .any(|(key, value)| is_secret_key(key) || holds(value, key, is_secret)),
        scalar => is_secret(field, scalar),
    }
}

fn has_secret(text: &str) -> bool {
    matches!(mask(text), Cow::Owned(_))
}

/// A table may be keyed by its secrets.
fn is_secret_key(key: &str) -> bool {
    key.len() >= 12 && (looks_generated(key) || has_secret(key))
}

/// The code acts on a constant, so it is real, and little is lost without it.
fn is_secret_constant(field: &str, value: &Json) -> bool {
    let Json::String(text) = value else {
        return value.is_number() && Secrecy::of_number(field) >= Secrecy::Likely;
    };
    let is_named = || match Secrecy::of(field) {
        Secrecy::None => false,
        Secrecy::Possible => could_be_password(text),
        Secrecy::Likely | Secrecy::Certain => !text.is_empty(),
    };
    let has_prefix = |prefix: &&str| text.strip_prefix(prefix).is_some_and(|rest| rest.len() > 3);
    KEY_PREFIXES.iter().any(has_prefix)
        || is_strong_password(text)
        || looks_generated(text)
        || has_secret(text)
        || is_named()
}

/// An example is mostly made up, and is full of ids.
fn is_secret_example(field: &str, value: &Json) -> bool {
    value.as_str().is_some_and(|text| {
        has_secret(text)
            || could_be_password(text)
                && !is_placeholder(text)
                && Secrecy::of(field) == Secrecy::Certain
    })
}

/// A pattern that spells out whole values is a constant. Any other may hold one in its fixed parts.
fn is_secret_pattern(field: &str, pattern: &str) -> bool {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:\\[wWdDsSpP])|\[(?:\\.|[^\]\\])*\]|\\(.)|(?:\.?[*+]|\{[0-9,]+\})")
            .expect("the pattern is a constant")
    });
    let fixed = VARIABLE.replace_all(pattern, |found: &regex::Captures| {
        found.get(1).map_or("{}", |escaped| escaped.as_str()).to_owned()
    });
    let text = fixed.trim_start_matches('^').trim_end_matches('$');
    let is_whole = pattern.starts_with('^') && pattern.ends_with('$') && !text.contains("{}");
    let is_named = || could_be_password(text) && Secrecy::of(field) >= Secrecy::Likely;
    match is_whole {
        true => is_secret_constant(field, &text.into()),
        false => looks_generated(text) || has_secret(text) || !text.contains("{}") && is_named(),
    }
}

/// Clients call a server's URL, and a mask in place of its login would make it none.
fn without_login(url: &str) -> String {
    url.replacen(&format!("://{MASK}@"), "://", 1)
}
