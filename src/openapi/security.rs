//! Ways to log in, as security schemes and requirements.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, HttpAuthScheme, HttpBuilder, SecurityScheme};

use crate::api::{Api, Carrier, Scheme, Security};
use crate::document::Operation;
use crate::document::tree::entries;

pub const PUBLISHABLE_KEY_HEADER: &str = "x-publishable-api-key";

/// The name that each scheme has in one document.
#[derive(Debug)]
pub struct Schemes(BTreeMap<Carrier, String>);

impl Schemes {
    /// Adds the model's to `components`, but for those that a base has already defined alike.
    pub fn define(api: &Api, components: &mut Json) -> Schemes {
        let logins = api.operations.iter().flat_map(|it| &it.security.login);
        let mut names = BTreeMap::new();
        let keys = api.operations.iter().flat_map(|it| &it.security.keys);
        for scheme in api.schemes.iter().chain(logins.flat_map(|login| &login.schemes)).chain(keys)
        {
            let defined = &mut components["securitySchemes"];
            names.entry(scheme.carrier.clone()).or_insert_with(|| define(scheme, defined));
        }
        Schemes(names)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.values()
    }

    /// The alternatives of an operation's `security`.
    pub fn requirements(&self, security: &Security) -> Json {
        let with_keys = |login: Option<&Scheme>| -> Json {
            let schemes = login.into_iter().chain(&security.keys);
            schemes.map(|it| (self.0[&it.carrier].clone(), Json::Array(Vec::new()))).collect()
        };
        match &security.login {
            None => security.keys.first().map(|_| with_keys(None)).into_iter().collect(),
            Some(login) => {
                let anonymous = (!login.required).then_some(None);
                anonymous.into_iter().chain(login.schemes.iter().map(Some)).map(with_keys).collect()
            }
        }
    }
}

fn define(scheme: &Scheme, defined: &mut Json) -> String {
    let Scheme { carrier, name, description } = scheme;
    let http = |it| {
        SecurityScheme::Http(
            HttpBuilder::new().scheme(it).description(Some(&**description)).build(),
        )
    };
    let key = |name: &str| ApiKeyValue::with_description(name, description);
    let written = json!(match carrier {
        Carrier::Bearer => http(HttpAuthScheme::Bearer),
        Carrier::Basic => http(HttpAuthScheme::Basic),
        Carrier::Cookie(name) => SecurityScheme::ApiKey(ApiKey::Cookie(key(name))),
        Carrier::Header(name) => SecurityScheme::ApiKey(ApiKey::Header(key(name))),
    });
    if let Some((name, _)) = entries(defined).find(|(_, it)| meaning(it) == meaning(&written)) {
        return name.clone();
    }
    let name =
        if defined.get(&**name).is_some() { format!("medusa_{name}") } else { name.to_string() };
    defined[&name] = written;
    name
}

/// What a caller must send for a scheme, whatever it is called.
pub fn meaning(scheme: &Json) -> String {
    let parts = ["type", "scheme", "in", "name"].iter().filter_map(|key| scheme[key].as_str());
    parts.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether every way in needs more than the publishable key.
pub fn needs_login(operation: Operation) -> bool {
    let mut ways = operation.ways_in().peekable();
    ways.peek().is_some()
        && ways.all(|way| way.iter().any(|scheme| scheme["name"] != PUBLISHABLE_KEY_HEADER))
}
