//! The arguments of a tool call, with errors that say what to send instead.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rmcp::model::Tool;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Refuses a name that the tool lacks: ignoring a misspelt `filter` would give a wrong answer.
    pub fn new(given: Map<String, Value>, tool: &Tool) -> Result<Arguments> {
        let known =
            tool.input_schema["properties"].as_object().context("the tool has no arguments")?;
        if let Some(name) = given.keys().find(|name| !known.contains_key(*name)) {
            let known = if known.is_empty() { "none".to_owned() } else { known.keys().join(", ") };
            bail!("{} has no argument `{name}`; it takes: {known}", tool.name);
        }
        Ok(Arguments(given))
    }

    /// Some clients send an object, a list or a number as a string of JSON, and some a number for a string.
    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.0.get(name).filter(|value| !value.is_null()) else {
            return Ok(None);
        };
        let parsed = T::deserialize(value).or_else(|error| match value {
            Value::String(text) => serde_json::from_str(text).map_err(|_| error),
            Value::Number(number) => {
                T::deserialize(Value::String(number.to_string())).map_err(|_| error)
            }
            _ => Err(error),
        });
        parsed.map(Some).with_context(|| format!("the argument `{name}` is not valid"))
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name)?.with_context(|| format!("the argument `{name}` is missing"))
    }

    /// Any JSON value, also where an object or a list came as a string.
    pub fn json(&self, name: &str) -> Result<Option<Value>> {
        match self.optional(name)? {
            Some(Value::String(text)) if text.trim_start().starts_with(['{', '[']) => {
                serde_json::from_str(&text)
                    .with_context(|| format!("the argument `{name}` is not valid JSON"))
            }
            other => Ok(other),
        }
    }

    pub fn count(
        &self,
        name: &str,
        default: usize,
        range: std::ops::RangeInclusive<usize>,
    ) -> Result<usize> {
        let count = self.optional(name)?.unwrap_or(default);
        if !range.contains(&count) {
            bail!("`{name}` must be from {} to {}, not {count}", range.start(), range.end());
        }
        Ok(count)
    }
}
