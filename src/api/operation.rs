//! One method on one path: what it takes, who may call it, and what it answers.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{Activity, Certain, Property, Schema, Security};
use crate::diagnostic::Place;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub method: Method,
    /// With parameters in braces: `/store/brands/{id}`. Every parameter is a string.
    pub path: String,
    /// The parameter that takes several segments.
    pub catch_all: Option<String>,
    /// Its place in the order in which the routes were listed.
    pub position: usize,
    pub origin: Origin,
    /// The route file, relative to its project or plugin, with `/` between folders.
    pub source: String,
    /// Where the handler is defined.
    pub place: Place,
    /// From a comment on the handler or on what it runs, where there is one.
    pub summary: Option<String>,
    pub description: Option<String>,
    /// The tags that the route's definition gives. If there are none, one is made from the path.
    pub tags: Vec<String>,
    pub activity: Activity,
    pub deprecated: bool,
    /// Marked `@internal`.
    pub internal: bool,
    /// The handler is seen to change data.
    pub writes: bool,
    /// The route is served only while a feature flag is on. The key is empty where it is not known.
    pub feature_flag: Option<String>,
    /// Why no request can succeed, where that is proved, and the place of the fault.
    pub fault: Option<(String, Place)>,
    pub security: Security,
    /// The path parameters that a validator narrows. Any other is a string.
    pub path_parameters: Vec<Property>,
    pub query: Option<Parameters>,
    pub headers: Option<Parameters>,
    pub body: Option<Body>,
    /// Never empty.
    pub responses: BTreeMap<Status, Response>,
    pub certain: Certain,
}

impl Operation {
    pub fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let parameters = self.query.iter_mut().chain(&mut self.headers);
        let fields = parameters
            .flat_map(|it| &mut it.fields)
            .chain(&mut self.path_parameters)
            .map(|it| &mut it.schema);
        let replies = self.responses.values_mut().flat_map(|it| it.content.values_mut());
        fields.chain(self.body.iter_mut().map(|it| &mut it.schema)).chain(replies)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
    Options,
    Head,
}

impl Method {
    /// The methods that are listed for a handler that accepts any method.
    pub const USUAL: [Method; 5] =
        [Method::Get, Method::Post, Method::Put, Method::Patch, Method::Delete];
    pub const ALL: [Method; 7] = [
        Method::Get,
        Method::Post,
        Method::Put,
        Method::Patch,
        Method::Delete,
        Method::Options,
        Method::Head,
    ];

    /// The name in upper case, as a route file exports it.
    pub fn name(self) -> &'static str {
        match self {
            Method::Get => "GET",
            Method::Post => "POST",
            Method::Put => "PUT",
            Method::Patch => "PATCH",
            Method::Delete => "DELETE",
            Method::Options => "OPTIONS",
            Method::Head => "HEAD",
        }
    }

    pub fn takes_body(self) -> bool {
        !matches!(self, Method::Get | Method::Head)
    }

    /// The method of this name, in any case.
    pub fn parse(name: &str) -> Option<Method> {
        Method::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum Origin {
    Core,
    /// A plugin, by its package's name.
    Plugin(String),
    Custom,
}

/// How we know a schema, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Evidence {
    #[default]
    Unknown,
    /// The handler's code shows it.
    Inferred,
    /// A type says so.
    Declared,
    /// A validator runs.
    Enforced,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Evidence::Unknown => "unknown",
            Evidence::Inferred => "inferred",
            Evidence::Declared => "declared",
            Evidence::Enforced => "enforced",
        }
    }
}

/// The parameters of the query or the headers, with the values that they have once parsed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameters {
    pub fields: Vec<Property>,
    /// The whole form of those that `fields` spells only in part, once a query is flattened.
    pub nested: Vec<Property>,
    pub selection: Selection,
    /// The server refuses any other parameter.
    pub strict: bool,
    /// The server takes brackets in a name as they stand.
    pub is_flat: bool,
    pub evidence: Evidence,
    pub places: Vec<Place>,
}

/// What a caller's `fields` replaces, and what it may name. A list is empty where it is not known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub defaults: Vec<String>,
    pub allowed: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    /// Never empty.
    pub media_types: Vec<String>,
    pub schema: Schema,
    /// A request with no body is refused.
    pub required: bool,
    pub evidence: Evidence,
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    Code(u16),
    /// A status that the code does not show.
    Default,
}

impl std::fmt::Display for Status {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Status::Code(code) => code.fmt(out),
            Status::Default => out.write_str("default"),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Response {
    /// By media type. Empty where the reply has no body, or where nothing is known of it.
    pub content: IndexMap<String, Schema>,
    /// The reply's headers that tell a caller where or what the content is, such as `Location`.
    pub headers: BTreeSet<String>,
    /// The constant messages of an error.
    pub messages: IndexSet<String>,
    pub evidence: Evidence,
    pub places: Vec<Place>,
}
