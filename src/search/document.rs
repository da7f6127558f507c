//! Reads an OpenAPI 3.0 or 3.1 document by what it means, however its schemas are spelled.

use serde_json::Value;

use crate::api::Method;
use crate::openapi::security::PUBLISHABLE_KEY_HEADER;
use crate::openapi::tree::{self, entries, items};

/// How many `$ref`s in a row are followed, which ends a cycle of them.
const MAX_REFERENCE_CHAIN: usize = 32;
/// How many schemas one `allOf`/`anyOf` tree may contribute, which ends one that doubles at each level.
const MAX_PARTS: usize = 256;

#[derive(Clone, Copy)]
pub struct Document<'a>(pub &'a Value);

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub document: Document<'a>,
    pub method: Method,
    pub path: &'a str,
    pub node: &'a Value,
    path_item: &'a Value,
}

/// A property of an object, or a parameter.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub required: bool,
    pub schema: &'a Value,
    pub description: Option<&'a str>,
}

/// The name of the component that a node refers to.
pub fn referenced_name(node: &Value) -> Option<&str> {
    node["$ref"].as_str()?.strip_prefix("#/components/schemas/")
}

impl<'a> Document<'a> {
    pub fn operations(self) -> impl Iterator<Item = Operation<'a>> {
        entries(&self.0["paths"]).flat_map(move |(path, path_item)| {
            entries(path_item).filter_map(move |(method, node)| {
                Some(Operation {
                    document: self,
                    method: Method::parse(method)?,
                    path,
                    node,
                    path_item,
                })
            })
        })
    }

    /// What a node's own `$ref` points at.
    pub fn target(self, node: &Value) -> Option<&'a Value> {
        let pointer = node.get("$ref")?.as_str()?.strip_prefix('#')?;
        match pointer.strip_prefix("/components/schemas/") {
            Some(name) if !name.contains(['/', '~']) => self.0["components"]["schemas"].get(name),
            _ => self.0.pointer(pointer),
        }
    }

    /// The node behind a chain of `$ref`s.
    pub fn follow(self, node: &'a Value) -> &'a Value {
        std::iter::successors(Some(node), |node| self.target(node))
            .take(MAX_REFERENCE_CHAIN)
            .last()
            .unwrap_or(node)
    }

    /// The schema and every schema that it is composed of, each with whether it always applies.
    pub fn parts(self, schema: &'a Value) -> Vec<(&'a Value, bool)> {
        let mut parts = vec![(self.follow(schema), true)];
        let mut next = 0;
        while let Some(&(part, always)) = parts.get(next) {
            for keyword in ["allOf", "anyOf", "oneOf"] {
                let members = items(&part[keyword]);
                let real = members.iter().filter(|member| member["type"] != "null").count();
                let always = always && (keyword == "allOf" || real == 1);
                let room = MAX_PARTS.saturating_sub(parts.len());
                parts.extend(members.iter().take(room).map(|member| (self.follow(member), always)));
            }
            next += 1;
        }
        parts
    }

    /// The top-level properties of an object, or of any of its alternatives.
    pub fn fields(self, schema: &'a Value) -> Vec<Field<'a>> {
        let parts = self.parts(schema);
        let required: rustc_hash::FxHashSet<&str> = parts
            .iter()
            .filter(|(_, always)| *always)
            .flat_map(|(part, _)| items(&part["required"]).iter().filter_map(Value::as_str))
            .collect();
        let mut seen = rustc_hash::FxHashSet::default();
        parts
            .iter()
            .flat_map(|(part, _)| entries(&part["properties"]))
            .filter(|(name, _)| seen.insert(name.as_str()))
            .map(|(name, schema)| Field {
                name,
                required: required.contains(name.as_str()),
                schema,
                description: schema["description"].as_str(),
            })
            .collect()
    }

    /// The JSON types that a schema names, apart from `null`. Empty where it names none.
    pub fn types(self, schema: &'a Value) -> Vec<&'a str> {
        let mut types = Vec::new();
        for (part, _) in self.parts(schema) {
            let named = part["type"]
                .as_str()
                .into_iter()
                .chain(items(&part["type"]).iter().filter_map(Value::as_str));
            for name in named {
                if name != "null" && !types.contains(&name) {
                    types.push(name);
                }
            }
        }
        types
    }
}

impl<'a> Operation<'a> {
    /// The parameter objects of one place: `path`, `query` or `header`.
    pub fn parameter_nodes(self, place: &str) -> impl Iterator<Item = &'a Value> {
        items(&self.path_item["parameters"])
            .iter()
            .chain(items(&self.node["parameters"]))
            .map(move |parameter| self.document.follow(parameter))
            .filter(move |parameter| parameter["in"] == place)
    }

    pub fn parameters(self, place: &str) -> Vec<Field<'a>> {
        self.parameter_nodes(place)
            .filter_map(|parameter| {
                let name = parameter["name"].as_str()?;
                Some(Field {
                    name: name.strip_suffix("[]").unwrap_or(name),
                    required: parameter["required"] == true,
                    schema: &parameter["schema"],
                    description: parameter["description"].as_str(),
                })
            })
            .collect()
    }

    pub fn request_body(self) -> &'a Value {
        self.document.follow(&self.node["requestBody"])
    }

    /// The media type and schema of the request's body, JSON where there is a choice.
    pub fn body(self) -> Option<(&'a str, &'a Value)> {
        entries(&self.request_body()["content"])
            .min_by_key(|(media_type, _)| *media_type != "application/json")
            .map(|(media_type, content)| (media_type.as_str(), &content["schema"]))
    }

    /// Each status with its response object.
    pub fn responses(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        entries(&self.node["responses"])
            .map(move |(status, reply)| (status.as_str(), self.document.follow(reply)))
    }

    /// The first response that is no error, or else the one of unknown status.
    pub fn success(self) -> Option<&'a Value> {
        let known = self.responses().find(|(status, _)| status.starts_with(['2', '3']));
        known
            .or_else(|| self.responses().find(|(status, _)| *status == "default"))
            .map(|(_, reply)| reply)
    }

    /// The alternative sets of security schemes, any one of which will do.
    pub fn ways_in(self) -> impl Iterator<Item = Vec<&'a Value>> {
        let root = self.document.0;
        items(self.node.get("security").unwrap_or(&root["security"])).iter().map(move |way| {
            entries(way).map(|(name, _)| &root["components"]["securitySchemes"][name]).collect()
        })
    }

    /// Whether every way in needs more than the publishable key.
    pub fn needs_login(self) -> bool {
        let mut ways = self.ways_in().peekable();
        ways.peek().is_some()
            && ways.all(|way| way.iter().any(|scheme| scheme["name"] != PUBLISHABLE_KEY_HEADER))
    }

    /// Whether a call may change data, as some GETs do.
    pub fn writes(self) -> bool {
        !matches!(self.method, Method::Get | Method::Head | Method::Options)
            || self.node["x-writes"] == true
    }

    /// The first segment of the path: `admin`, `store`, `auth`, or a prefix of the project's own.
    pub fn audience(self) -> &'a str {
        tree::audience(self.path)
    }

    /// How the request's body is known; none where there is no body.
    pub fn body_evidence(self) -> Option<&'a str> {
        self.body().map(|_| evidence(self.request_body()))
    }

    /// How the query is known; none where it has no parameters.
    pub fn query_evidence(self) -> Option<&'a str> {
        self.parameter_nodes("query").next().map(evidence)
    }
}

/// A published document marks nothing: what it says is declared.
pub fn evidence(holder: &Value) -> &str {
    holder["x-evidence"].as_str().unwrap_or("declared")
}
