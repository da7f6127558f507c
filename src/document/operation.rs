//! What a caller sees of one operation.

use itertools::Itertools;
use serde_json::Value;

use super::tree::{at, entries, items};
use super::{Document, Field, paths};
use crate::api::{Evidence, Method};

const SUGGESTIONS: usize = 5;
/// The whole form of the query parameters that `parameters` spells only in part.
pub const NESTED_QUERY: &str = "x-nested-query";

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub document: Document<'a>,
    pub method: Method,
    pub path: &'a str,
    pub node: &'a Value,
}

/// Where a parameter is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Path,
    Query,
    Header,
}

impl Location {
    pub const ALL: [Location; 3] = [Location::Path, Location::Query, Location::Header];

    pub fn name(self) -> &'static str {
        ["path", "query", "header"][self as usize]
    }
}

impl<'a> Document<'a> {
    pub fn operations(self) -> impl Iterator<Item = Operation<'a>> {
        super::tree::operations(self.0).filter_map(move |(path, method, node)| {
            Some(Operation { document: self, method: Method::parse(method)?, path, node })
        })
    }

    /// The few operations that are most like a request which none answers.
    pub fn nearest(
        self,
        method: Option<Method>,
        path: &str,
    ) -> impl Iterator<Item = Operation<'a>> + use<'a> {
        let mut distance = paths::distance_from(path);
        let scored = self.operations().map(|it| {
            let has_other_method = method.is_some_and(|method| method != it.method);
            (distance(it.path) + if has_other_method { 0.4 } else { 0.0 }, it)
        });
        scored
            .sorted_by(|left, right| left.0.total_cmp(&right.0))
            .take(SUGGESTIONS)
            .map(|(_, it)| it)
    }
}

impl<'a> Operation<'a> {
    /// Such as `GET /store/carts/{id}`.
    pub fn name(self) -> String {
        format!("{} {}", self.method.name(), self.path)
    }

    /// The parameter objects of the operation and of its path.
    pub fn parameter_nodes(self, location: Location) -> impl Iterator<Item = &'a Value> {
        let holders = [&self.document.0["paths"][self.path], self.node];
        let all = holders.into_iter().flat_map(|it| items(at(it, "parameters")));
        all.map(move |it| self.document.follow(it))
            .filter(move |it| *at(it, "in") == location.name())
    }

    /// The parameters as the server has them once parsed: `a[b]` is a field of `a`.
    pub fn parameters(self, location: Location) -> Vec<Field<'a>> {
        let grammar = self.node.get(NESTED_QUERY).filter(|_| location == Location::Query);
        let mut nested = grammar.map_or(Vec::new(), |it| self.document.fields(it));
        let roots = nested.iter().map(|it| it.name).collect_vec();
        let mut fields = Vec::new();
        for parameter in self.parameter_nodes(location) {
            let name = at(parameter, "name").as_str().unwrap_or_default().trim_end_matches("[]");
            let (root, description) =
                (name.split('[').next().unwrap_or(name), at(parameter, "description").as_str());
            if let Some(position) = nested.iter().position(|it| it.name == root) {
                let whole = nested.remove(position);
                fields.push(Field {
                    description: description.filter(|_| name == root).or(whole.description),
                    ..whole
                });
            } else if !roots.contains(&root) {
                fields.push(Field {
                    name,
                    required: *at(parameter, "required") == true,
                    schema: at(parameter, "schema"),
                    description,
                });
            }
        }
        fields.extend(nested);
        fields
    }

    /// How its query or its headers are known; none where there are none.
    pub fn evidence_of(self, location: Location) -> Option<Evidence> {
        let grammar = self.node.get(NESTED_QUERY).filter(|_| location == Location::Query);
        self.parameter_nodes(location).next().or(grammar).map(evidence)
    }

    pub fn request_body(self) -> &'a Value {
        self.document.follow(at(self.node, "requestBody"))
    }

    /// The media type and schema of the request's body, JSON where there is a choice.
    pub fn body(self) -> Option<(&'a str, &'a Value)> {
        entries(&self.request_body()["content"])
            .min_by_key(|(media_type, _)| *media_type != "application/json")
            .map(|(media_type, content)| (media_type.as_str(), &content["schema"]))
    }

    /// Each status with its response object.
    pub fn responses(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        entries(at(self.node, "responses"))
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

    /// Why its login is not known. None where the operation or the document's root states it.
    pub fn login_doubt(self) -> Option<&'a str> {
        let is_stated = [self.node, self.document.0].iter().any(|it| it.get("security").is_some());
        let reason = self.node["x-login-unknown"].as_str();
        (!is_stated).then(|| reason.unwrap_or("The document does not state it."))
    }

    /// Whether a call may change data, as some GETs do.
    pub fn writes(self) -> bool {
        !matches!(self.method, Method::Get | Method::Head | Method::Options)
            || self.node["x-writes"] == true
    }

    /// `core`, `custom` or a plugin's name. A published document does not say.
    pub fn origin(self) -> &'a str {
        self.node["x-origin"].as_str().unwrap_or("core")
    }

    /// The first segment of the path: `admin`, `store`, `auth`, or a prefix of the project's own.
    pub fn audience(self) -> &'a str {
        paths::audience(self.path)
    }

    /// How the request's body is known; none where there is no body.
    pub fn body_evidence(self) -> Option<Evidence> {
        self.body().map(|_| evidence(self.request_body()))
    }
}

/// A published document marks nothing: what it says is declared.
pub fn evidence(holder: &Value) -> Evidence {
    let others = [Evidence::Unknown, Evidence::Inferred, Evidence::Enforced];
    others
        .into_iter()
        .find(|it| *at(holder, "x-evidence") == it.name())
        .unwrap_or(Evidence::Declared)
}

/// The constant messages that the description of an error reply lists.
pub fn messages(response: &Value) -> impl Iterator<Item = &str> {
    let lines = response["description"].as_str().unwrap_or_default().lines();
    lines.filter_map(|line| line.strip_prefix("- `")?.strip_suffix('`'))
}

pub fn is_error(status: &str) -> bool {
    status.starts_with(['4', '5'])
}

/// A stored document of format 1 may list an operation that this server lacks.
pub fn is_served(operation: &Value) -> bool {
    operation["x-not-served"] != true
}
