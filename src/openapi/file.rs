//! Documents as JSON or YAML text.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{Stamp, json, migrate};
use crate::{project, yaml};

/// The largest document that is read.
pub const MAX_MEGABYTES: u64 = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Json,
    Yaml,
}

impl Format {
    pub fn file_name(self) -> &'static str {
        match self {
            Format::Json => "openapi.json",
            Format::Yaml => "openapi.yaml",
        }
    }

    pub fn print(self, document: &Json) -> Result<Vec<u8>> {
        match self {
            Format::Json => Ok(json::print(document)?),
            Format::Yaml => Ok(yaml::print(document).into_bytes()),
        }
    }
}

pub fn pretty_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Reads an OpenAPI 3 document from a JSON or YAML file.
pub fn read(file: &Path) -> Result<Json> {
    parse(&read_limited(file)?).with_context(|| format!("cannot read {}", file.display()))
}

/// The stamp of a file, if it is a document of ours that can be read.
pub fn read_stamp(file: &Path) -> Option<Stamp> {
    let text = read_limited(file).ok()?;
    // Skipping over JSON is many times faster than building it.
    let root: HashMap<&str, &RawValue> = serde_json::from_str(&text).unwrap_or_default();
    let document = match root.get(Stamp::KEY) {
        Some(stamp) => serde_json::json!({ Stamp::KEY: stamp }),
        None => parse(&text).ok()?,
    };
    Stamp::of(&document).ok()
}

/// Reads an OpenAPI 3 document from JSON or YAML. One of ours comes back in the current format.
pub fn parse(text: &str) -> Result<Json> {
    let mut document = parse_data(text)?;
    let version = document["openapi"].as_str().unwrap_or_default();
    ensure!(version.starts_with("3."), "it is no OpenAPI 3 document");
    // A later version has operations in places that are not read, such as `query`.
    let is_read = matches!(version.split('.').nth(1), Some("0" | "1"));
    ensure!(is_read, "it is OpenAPI {version}, and only 3.0 and 3.1 are read");
    migrate::to_current_format(&mut document);
    Ok(document)
}

pub(super) fn parse_data(text: &str) -> Result<Json> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('{') {
        Ok(serde_json::from_str(text)?)
    } else {
        yaml::parse(text)
    }
}

pub fn read_limited(file: &Path) -> Result<String> {
    let read = || {
        ensure!(
            file.metadata()?.len() <= MAX_MEGABYTES << 20,
            "it is larger than {MAX_MEGABYTES} MB"
        );
        Ok(project::read_text(file)?)
    };
    read().with_context(|| format!("cannot read {}", file.display()))
}
