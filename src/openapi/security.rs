//! Medusa's ways to log in, as security schemes and requirements.

use serde_json::{Value as Json, json};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, HttpAuthScheme, HttpBuilder, SecurityScheme};

use super::tree::entries;
use crate::api::{LoginWay, Security};

pub const PUBLISHABLE_KEY_HEADER: &str = "x-publishable-api-key";

/// The name that each scheme has in one document.
pub struct Schemes {
    bearer: String,
    session: String,
    secret_key: String,
    publishable_key: String,
}

impl Schemes {
    /// Adds ours to `defined`, but for those that a base has already defined alike.
    pub fn define(defined: &mut Json) -> Schemes {
        let http = |scheme, text: &str| {
            SecurityScheme::Http(HttpBuilder::new().scheme(scheme).description(Some(text)).build())
        };
        let mut add = |name: &str, scheme: SecurityScheme| {
            let scheme = json!(scheme);
            if let Some((name, _)) =
                entries(defined).find(|(_, it)| meaning(it) == meaning(&scheme))
            {
                return name.clone();
            }
            let name =
                if defined.get(name).is_some() { format!("medusa_{name}") } else { name.into() };
            defined[&name] = scheme;
            name
        };
        let cookie = ApiKeyValue::with_description(
            "connect.sid",
            "The cookie that `POST /auth/session` sets.",
        );
        let header = ApiKeyValue::with_description(
            PUBLISHABLE_KEY_HEADER,
            "A publishable API key. It names the sales channels, and is no login.",
        );
        Schemes {
            bearer: add(
                "jwt_token",
                http(HttpAuthScheme::Bearer, "A token from an `/auth` route."),
            ),
            session: add("cookie_auth", SecurityScheme::ApiKey(ApiKey::Cookie(cookie))),
            secret_key: add(
                "secret_key",
                http(HttpAuthScheme::Basic, "A secret API key as the user name, with no password."),
            ),
            publishable_key: add("publishable_key", SecurityScheme::ApiKey(ApiKey::Header(header))),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.bearer, &self.session, &self.secret_key, &self.publishable_key].into_iter()
    }

    /// The alternatives of an operation's `security`.
    pub fn requirements(&self, security: &Security) -> Json {
        let key = security.publishable_key.then_some(&self.publishable_key);
        let with_key = |login: Option<&String>| -> Json {
            login
                .into_iter()
                .chain(key)
                .map(|name| (name.clone(), Json::Array(Vec::new())))
                .collect()
        };
        let Some(login) = &security.login else {
            return key.iter().map(|_| with_key(None)).collect();
        };
        let ways = login.ways.iter().map(|way| match way {
            LoginWay::Bearer => Some(&self.bearer),
            LoginWay::Session => Some(&self.session),
            LoginWay::SecretKey => Some(&self.secret_key),
        });
        (!login.required).then_some(None).into_iter().chain(ways).map(with_key).collect()
    }
}

/// What a caller must send for a scheme, whatever it is called.
pub fn meaning(scheme: &Json) -> String {
    let parts = ["type", "scheme", "in", "name"].iter().filter_map(|key| scheme[key].as_str());
    parts.collect::<Vec<_>>().join(" ").to_lowercase()
}
