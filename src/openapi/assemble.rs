//! Puts the model's operations and a base's into one OpenAPI 3.1 document.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use utoipa::openapi::{InfoBuilder, Server};

use super::components::{Components, Reserved};
use super::operation::Writer;
use super::security::Schemes;
use super::tree::{self, Object, object};
use crate::api::{Api, Origin};

/// What a document says of itself.
pub struct About {
    pub title: String,
    pub version: String,
    pub description: Option<String>,
    pub servers: Vec<String>,
    pub stamp: Stamp,
}

/// The root's `x-oas-extract`. It marks a file as ours, and tells how to make it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub format: u32,
    pub medusa: semver::Version,
    pub base: BaseKind,
}

impl Stamp {
    pub const KEY: &str = "x-oas-extract";
    pub const FORMAT: u32 = 1;
}

/// Where core's operations came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BaseKind {
    /// The published documents, corrected by the package.
    Corrected,
    Published,
    Package,
    File,
    None,
}

pub fn assemble(api: &Api, about: &About) -> Json {
    let components = Components::name(api, &Reserved::default());
    let mut security_schemes = Object::new();
    let schemes = Schemes::define(&mut security_schemes);
    let writer = Writer { api, names: &components.names, schemes: &schemes };

    let mut spellings: BTreeMap<String, &str> = BTreeMap::new();
    let (core, others): (Vec<_>, Vec<_>) =
        api.operations.iter().partition(|it| it.origin == Origin::Core);
    for operation in core.into_iter().chain(others) {
        spellings.entry(tree::pattern(&operation.path)).or_insert(&operation.path);
    }
    let written: Vec<_> = (api.operations.par_iter())
        .map(|it| {
            let path = spellings[&tree::pattern(&it.path)];
            (path, it.method, writer.operation(it, path))
        })
        .collect();
    let mut paths: BTreeMap<&str, BTreeMap<_, Json>> = BTreeMap::new();
    let mut tags = BTreeSet::new();
    for (path, method, operation) in written {
        tags.extend(operation["tags"][0].as_str().map(String::from));
        paths.entry(path).or_default().insert(method, operation);
    }
    let paths = paths.into_iter().map(|(path, item)| {
        (
            path,
            item.into_iter()
                .map(|(method, it)| (method.name().to_lowercase(), it))
                .collect::<Json>(),
        )
    });
    let mut schemas: Object = components.write(api).into_iter().collect();
    schemas.sort_keys();

    let info = InfoBuilder::new().title(&about.title).version(&about.version);
    object([
        ("openapi", "3.1.0".into()),
        (Stamp::KEY, json!(about.stamp)),
        ("info", json!(info.description(about.description.as_ref()).build())),
        ("servers", json!(about.servers.iter().map(Server::new).collect::<Vec<_>>())),
        ("tags", tags.into_iter().map(|name| json!({ "name": name })).collect()),
        ("paths", paths.collect()),
        (
            "components",
            object([("schemas", schemas.into()), ("securitySchemes", security_schemes.into())]),
        ),
    ])
}
