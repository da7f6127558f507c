//! What a caller sees of one operation, however its document spells it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::access::Access;
use crate::document::tree::{entries, items, text};
use crate::document::{self, Document, Location, NESTED_QUERY, paths};

/// Whose route it is, the nearest to a reviewer first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Project,
    Plugin,
    Core,
}

pub struct Operation<'a> {
    pub name: Arc<str>,
    pub owner: Owner,
    /// What a caller gets without `fields`.
    pub default_fields: Option<&'a str>,
    pub document: Document<'a>,
    pub node: &'a Json,
    pub access: Access<'a>,
    /// The parameters of each location, as one object schema.
    pub parameters: Vec<(&'static str, Json)>,
    /// The headers of each status, likewise.
    pub reply_headers: BTreeMap<&'a str, Json>,
    /// What is only checked for being the same, by its place.
    pub uncompared: BTreeMap<String, String>,
}

impl<'a> Operation<'a> {
    pub fn new(operation: document::Operation<'a>) -> Operation<'a> {
        let document::Operation { document, path, node, .. } = operation;
        let holders = [&document.0["paths"][path], node].into_iter();
        let cookies = holders.flat_map(|it| items(&it["parameters"])).map(|it| document.follow(it));
        let cookies =
            cookies.filter(|it| it["in"] == "cookie").map(|it| field(text(&it["name"]), it));
        let parameters = Location::ALL.map(|it| (it.name(), parameters(operation, it)));
        let reply_headers = operation.responses().map(|(status, reply)| {
            let headers = entries(&reply["headers"]);
            (
                status,
                object_of(
                    headers.map(|(name, it)| field(name.to_lowercase(), document.follow(it))),
                ),
            )
        });
        Operation {
            name: operation.name().into(),
            owner: match node["x-origin"].as_str() {
                Some("custom") | None => Owner::Project,
                Some("core") => Owner::Core,
                Some(_) => Owner::Plugin,
            },
            default_fields: operation
                .parameter_nodes(Location::Query)
                .find_map(|it| it["x-default-fields"].as_str()),
            document,
            node,
            access: Access::of(operation),
            parameters: parameters.into_iter().chain([("cookie", object_of(cookies))]).collect(),
            reply_headers: reply_headers.collect(),
            uncompared: uncompared(operation),
        }
    }

    /// Why no request can succeed.
    pub fn fault(&self) -> Option<&'a str> {
        self.node["x-always-fails"].as_str()
    }

    pub fn feature_flag(&self) -> Option<&'a Json> {
        self.node.get("x-feature-flag")
    }
}

/// A name, whether it is required, and its schema.
type Field<'a> = (String, bool, &'a Json);

/// Reads a parameter or header object as a field.
fn field(name: String, node: &Json) -> Field<'_> {
    let holder = entries(&node["content"]).next().map_or(node, |(_, it)| it);
    (name, node["required"] == true, &holder["schema"])
}

fn object_of<'a>(fields: impl Iterator<Item = Field<'a>>) -> Json {
    // With a schema for other keys, having no fields does not read as unknown.
    let mut object = json!({ "type": "object", "properties": {}, "additionalProperties": {} });
    let mut required = Vec::new();
    for (name, is_required, schema) in fields {
        object["properties"][&name] = schema.clone();
        // An operation's parameter replaces that of its path.
        required.retain(|it| *it != name);
        required.extend(is_required.then_some(name));
    }
    object["required"] = required.into();
    object
}

fn parameters(operation: document::Operation, location: Location) -> Json {
    let in_path: Vec<_> = operation.path.split('/').filter_map(paths::parameter_name).collect();
    let fields = operation.parameters(location).into_iter().map(|it| {
        let name = match location {
            Location::Path => {
                (in_path.iter().take_while(|name| **name != it.name).count() + 1).to_string()
            }
            Location::Header => it.name.to_lowercase(),
            Location::Query => it.name.to_owned(),
        };
        let mut nodes = operation.parameter_nodes(location);
        match it.schema.is_null().then(|| nodes.find(|node| node["name"] == it.name)).flatten() {
            Some(node) => field(name, node),
            None => (name, it.required, it.schema),
        }
    });
    let mut schema = object_of(fields);
    let first = operation.parameter_nodes(location).next();
    schema["x-evidence"] = first.map_or(Json::Null, |it| it["x-evidence"].clone());
    if location == Location::Query && operation.node["x-strict-query"] == true {
        schema["additionalProperties"] = false.into();
    }
    schema
}

/// How values are written on the wire, and the calls that the server makes.
fn uncompared(operation: document::Operation) -> BTreeMap<String, String> {
    let document::Operation { document, node, .. } = operation;
    let mut found = BTreeMap::new();
    found.insert("callbacks".into(), document.fingerprint("", &node["callbacks"]));
    for (media_type, content) in entries(&operation.request_body()["content"]) {
        let encoding = document.fingerprint("encoding", &content["encoding"]);
        found.insert(format!("body: encoding of {media_type}"), encoding);
    }
    for parameter in operation.parameter_nodes(Location::Query) {
        let name = text(&parameter["name"]);
        if node[NESTED_QUERY]["properties"].get(&name).is_none() {
            let style = parameter["style"].as_str().unwrap_or("form");
            let explodes = parameter["explode"].as_bool().unwrap_or(style == "form");
            let flags = ["allowEmptyValue", "allowReserved"].map(|key| parameter[key] == true);
            found
                .insert(format!("query: style of {name}"), format!("{style} {explodes} {flags:?}"));
        }
    }
    found
}
