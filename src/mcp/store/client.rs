//! Sends one request to the configured store, once, within a time and a size.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use ureq::http::{self, Response};
use url::{Host, Url};

use super::Target;
use super::credentials::{Credentials, variable};
use super::mask::Mask;
use crate::api::Method;
use crate::document::Backend;
use crate::document::signature::shorten;
use crate::mcp::wording::Wording;
use crate::network;

const MAX_REPLY_MEGABYTES: u64 = 16;
/// Express's error page has its message within this much.
const MAX_ERROR_PAGE_BYTES: usize = 600;

pub fn url_variable(backend: Backend) -> &'static str {
    if backend.is_medusa() { "MEDUSA_BACKEND_URL" } else { "API_BASE_URL" }
}

pub struct Store {
    /// Without a trailing slash.
    url: String,
    backend: Backend,
    credentials: Credentials,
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
    pub fn from_environment(backend: Backend, timeout: Duration) -> Result<Option<Store>> {
        let name = url_variable(backend);
        let Some(url) = variable(name)? else { return Ok(None) };
        let credentials = Credentials::from_environment(backend)?;
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.with_context(|| format!("{name} must be a URL such as http://localhost:9000"))?;
        ensure!(
            url.username().is_empty()
                && url.password().is_none()
                && url.query().is_none()
                && url.fragment().is_none(),
            "{name} may hold no user, password, query or fragment; {}",
            credentials.advice()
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
        Ok(Some(Store {
            url: url.as_str().trim_end_matches('/').to_owned(),
            mask: Mask { credentials: credentials.secrets() },
            agent: config.build().into(),
            backend,
            credentials,
            timeout,
        }))
    }

    pub fn send(&self, request: &Request) -> Result<Answer> {
        self.exchange(request).map_err(|error| {
            let warning = match request.is_write {
                false => String::new(),
                true => format!(". The write was not retried and may have taken effect: read the {} before repeating it", self.noun()),
            };
            anyhow!("{}{warning}", self.mask.text(&format!("{error:#}")))
        })
    }

    /// What to set, where a refusal may be due to a missing credential.
    pub fn missing_credential(&self, target: &Target, status: u16) -> Option<String> {
        let variable = self.credentials.missing(target, status);
        variable.map(|variable| format!("This server was started without {variable}."))
    }

    fn noun(&self) -> &'static str {
        Wording::of(self.backend).server
    }

    fn exchange(&self, &Request { method, target, body, .. }: &Request) -> Result<Answer> {
        let mut url = Url::parse(&format!("{}{}", self.url, target.path()))?;
        if !target.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&target.query);
        }
        let mut request = http::Request::builder().method(method.name()).uri(url.as_str());
        for (name, value) in self.credentials.headers(target) {
            request = request.header(name, value);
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
            "the {}'s reply is larger than {MAX_REPLY_MEGABYTES} MB; ask for fewer records or fields",
            self.noun()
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
        // Express labels every plain string as HTML.
        let is_page = media_type == "text/html" && text.trim_start().starts_with('<');
        let (server, variable) = (self.noun(), url_variable(self.backend));
        match serde_json::from_str(text) {
            Ok(mut json) => {
                self.mask.json(&mut json);
                Ok(Body::Json(json))
            }
            Err(error) if media_type.ends_with("json") => {
                bail!("the {server} answered {status} with broken JSON: {error}")
            }
            // Medusa's errors are JSON, but those that Express and Next.js make themselves are pages.
            Err(_) if is_page && status >= 400 && !self.backend.is_medusa() => {
                let text = shorten(&self.mask.text(text), MAX_ERROR_PAGE_BYTES);
                Ok(Body::Text { media_type, text })
            }
            Err(_) if is_page => bail!(
                "the {server} answered {status} with an HTML page instead of data; check that {variable} is the \
                 {}, that it is up, and that it serves this route",
                if self.backend.is_medusa() { "Medusa backend" } else { "backend" }
            ),
            Err(_) => Ok(Body::Text { media_type, text: self.mask.text(text) }),
        }
    }

    fn explain(&self, error: ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => {
                anyhow!("the {} did not finish its answer within {:?}", self.noun(), self.timeout)
            }
            error => anyhow!("cannot reach the {} at {}: {error}", self.noun(), self.url),
        }
    }
}
