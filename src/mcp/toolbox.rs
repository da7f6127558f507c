//! What a set of tools must provide in order to be served.

use anyhow::Result;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

use super::arguments::Arguments;

pub trait Toolbox: Send + Sync + 'static {
    fn instructions(&self) -> String;
    fn tools(&self) -> &[Tool];
    /// Runs one of [`Toolbox::tools`]. It may block. An error is shown to the agent.
    fn call(&self, name: &str, arguments: &Arguments) -> Result<Reply>;
}

pub enum Reply {
    Data(Value),
    Text(String),
    /// A failure that has more to show than a message.
    Failure(Value),
}

/// A tool with a flat input schema, which is all that some clients accept.
pub fn tool(
    name: &'static str,
    description: impl Into<String>,
    properties: Value,
    required: &[&str],
) -> Tool {
    let schema = Map::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), properties),
        ("required".to_owned(), json!(required)),
        ("additionalProperties".to_owned(), json!(false)),
    ]);
    Tool::new(name, description.into(), schema)
}

pub fn read_only(title: &str) -> ToolAnnotations {
    ToolAnnotations::with_title(title)
        .read_only(true)
        .destructive(false)
        .idempotent(true)
        .open_world(false)
}
