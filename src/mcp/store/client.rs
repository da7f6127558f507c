//! Sends one request to the configured store, once, within a time and a size.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use ureq::http::{self, HeaderValue, Response};
use url::{Host, Url};

use super::Target;
use super::mask::Mask;
use crate::api::Method;
use crate::network;
use crate::openapi::security::PUBLISHABLE_KEY_HEADER;

pub const URL_VARIABLE: &str = "MEDUSA_BACKEND_URL";
const SECRET_KEY_VARIABLE: &str = "MEDUSA_SECRET_KEY";
const PUBLISHABLE_KEY_VARIABLE: &str = "MEDUSA_PUBLISHABLE_KEY";
const CUSTOMER_TOKEN_VARIABLE: &str = "MEDUSA_CUSTOMER_TOKEN";
const MAX_REPLY_MEGABYTES: u64 = 16;

pub struct Store {
    /// Without a trailing slash.
    url: String,
    secret_key: Option<String>,
    publishable_key: Option<String>,
    customer_token: Option<String>,
    timeout: Duration,
    agent: ureq::Agent,
    mask: Mask,
}

pub struct Request<'a> {
    pub method: Method,
    pub is_write: bool,
    pub target: &'a Target,
    pub body: Option<&'a Value>,
}

/// A reply, already masked.
pub struct Answer {
    pub status: u16,
    pub body: Body,
}

pub enum Body {
    Empty,
    Json(Value),
    Text {
        media_type: String,
        text: String,
    },
    Binary {
        media_type: String,
        bytes: usize,
    },
    /// It was not followed.
    Redirect {
        location: String,
    },
}

impl Store {
    /// None where no store is configured.
    pub fn from_environment(timeout: Duration) -> Result<Option<Store>> {
        let Some(url) = variable(URL_VARIABLE)? else { return Ok(None) };
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.with_context(|| {
            format!("{URL_VARIABLE} must be a URL such as http://localhost:9000")
        })?;
        ensure!(
            url.username().is_empty()
                && url.password().is_none()
                && url.query().is_none()
                && url.fragment().is_none(),
            "{URL_VARIABLE} may hold no user, password, query or fragment; keys go in {SECRET_KEY_VARIABLE} and {PUBLISHABLE_KEY_VARIABLE}"
        );
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A write on a connection that the store has just closed would fail for no reason.
            .max_idle_connections(0)
            .timeout_global(Some(timeout))
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .user_agent(network::USER_AGENT);
        let config =
            if url.scheme() == "https" { config.tls_config(network::tls(None)?) } else { config };
        let secret_key = variable(SECRET_KEY_VARIABLE)?;
        let publishable_key = variable(PUBLISHABLE_KEY_VARIABLE)?;
        let customer_token = variable(CUSTOMER_TOKEN_VARIABLE)?;
        let encoded = secret_key.as_deref().map(basic);
        let credentials = [&encoded, &secret_key, &publishable_key, &customer_token]
            .into_iter()
            .flatten()
            .cloned();
        Ok(Some(Store {
            url: url.as_str().trim_end_matches('/').to_owned(),
            mask: Mask { credentials: credentials.collect() },
            agent: config.build().into(),
            secret_key,
            publishable_key,
            customer_token,
            timeout,
        }))
    }

    pub fn send(&self, request: &Request) -> Result<Answer> {
        self.exchange(request).map_err(|error| {
            let warning = match request.is_write {
                false => "",
                true => ". The write was not retried and may have taken effect: read the store before repeating it",
            };
            anyhow!("{}{warning}", self.mask.text(&format!("{error:#}")))
        })
    }

    /// What to set, where a refusal may be due to a missing credential.
    pub fn missing_credential(&self, target: &Target, status: u16) -> Option<String> {
        let variable = match status {
            401 if target.is_admin() => self.secret_key.is_none().then_some(SECRET_KEY_VARIABLE),
            401 => self.customer_token.is_none().then_some(CUSTOMER_TOKEN_VARIABLE),
            400 if target.is_under("/store") => {
                self.publishable_key.is_none().then_some(PUBLISHABLE_KEY_VARIABLE)
            }
            _ => None,
        };
        variable.map(|variable| format!("This server was started without {variable}."))
    }

    fn exchange(&self, &Request { method, target, body, .. }: &Request) -> Result<Answer> {
        let mut url = Url::parse(&format!("{}{}", self.url, target.path()))?;
        if !target.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&target.query);
        }
        let mut request = http::Request::builder().method(method.name()).uri(url.as_str());
        let credentials = match target.is_admin() {
            true => vec![(
                "authorization",
                self.secret_key.as_ref().map(|key| format!("Basic {}", basic(key))),
            )],
            false => vec![
                (PUBLISHABLE_KEY_HEADER, self.publishable_key.clone()),
                (
                    "authorization",
                    self.customer_token.as_ref().map(|token| format!("Bearer {token}")),
                ),
            ],
        };
        for (name, value) in credentials {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        let request = request.header("accept", "application/json, */*;q=0.5");
        let response = match body {
            Some(body) => self
                .agent
                .run(request.header("content-type", "application/json").body(body.to_string())?),
            None if matches!(method, Method::Get | Method::Delete) => {
                self.agent.run(request.body(())?)
            }
            None => self.agent.run(request.body("")?),
        };
        self.read(response.map_err(|error| self.explain(error))?)
    }

    fn read(&self, mut response: Response<ureq::Body>) -> Result<Answer> {
        let status = response.status().as_u16();
        if let Some(location) =
            response.headers().get("location").filter(|_| response.status().is_redirection())
        {
            let location = self.mask.text(&String::from_utf8_lossy(location.as_bytes()));
            return Ok(Answer { status, body: Body::Redirect { location } });
        }
        let media_type =
            self.mask.text(response.body().mime_type().unwrap_or_default()).to_ascii_lowercase();
        ensure!(
            media_type != "text/event-stream",
            "this route answers with a stream of events, which no tool can follow"
        );

        let mut bytes = Vec::new();
        let read = response
            .body_mut()
            .as_reader()
            .take((MAX_REPLY_MEGABYTES << 20) + 1)
            .read_to_end(&mut bytes);
        read.map_err(|error| self.explain(error.into()))?;
        ensure!(
            bytes.len() as u64 <= MAX_REPLY_MEGABYTES << 20,
            "the store's reply is larger than {MAX_REPLY_MEGABYTES} MB; ask for fewer records or fields"
        );
        let body = match std::str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}'))
        {
            Ok("") => Body::Empty,
            Ok(text) => self.parse(status, media_type, text)?,
            Err(_) => Body::Binary { media_type, bytes: bytes.len() },
        };
        Ok(Answer { status, body })
    }

    fn parse(&self, status: u16, media_type: String, text: &str) -> Result<Body> {
        match serde_json::from_str(text) {
            Ok(mut json) => {
                self.mask.json(&mut json);
                Ok(Body::Json(json))
            }
            Err(error) if media_type.ends_with("json") => {
                bail!("the store answered {status} with broken JSON: {error}")
            }
            // Express labels every plain string as HTML.
            Err(_) if media_type == "text/html" && text.trim_start().starts_with('<') => bail!(
                "the store answered {status} with an HTML page instead of data; check that {URL_VARIABLE} is the \
                 Medusa backend, that it is up, and that it serves this route"
            ),
            Err(_) => Ok(Body::Text { media_type, text: self.mask.text(text) }),
        }
    }

    fn explain(&self, error: ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => {
                anyhow!("the store did not finish its answer within {:?}", self.timeout)
            }
            error => anyhow!("cannot reach the store at {}: {error}", self.url),
        }
    }
}

fn basic(key: &str) -> String {
    BASE64_STANDARD.encode(format!("{key}:"))
}

/// An empty variable is an unset one, as clients' settings leave them.
fn variable(name: &str) -> Result<Option<String>> {
    let value = std::env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned();
    ensure!(
        HeaderValue::from_str(&value).is_ok(),
        "{name} holds a character that HTTP does not allow"
    );
    Ok(Some(value).filter(|value| !value.is_empty()))
}
