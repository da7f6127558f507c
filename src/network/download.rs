//! Downloads with time limits, a size limit and retries.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, anyhow};
use ureq::http::Response;
use ureq::tls::TlsConfig;
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Body, Proxy};
use url::Url;

use super::resolver::CachingResolver;
use super::{CONNECTIONS, USER_AGENT};

const MAX_MEGABYTES: u64 = 128;
const MAX_REDIRECTS: usize = 10;
const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(10);
const WHOLE_DOWNLOAD: Duration = Duration::from_secs(120);

pub struct Client(ureq::Agent);

/// The host is unknown or silent, so other requests to it would only wait too.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);

enum Failure {
    Final(String),
    Unreachable(String),
    /// With the pause that the server asked for.
    Passing(String, Option<Duration>),
}

impl Client {
    pub fn new(tls: TlsConfig, proxy: Option<Proxy>) -> Client {
        let config = ureq::Agent::config_builder()
            .user_agent(USER_AGENT)
            .tls_config(tls)
            .proxy(proxy)
            .max_redirects(0)
            .max_idle_connections(CONNECTIONS)
            .max_idle_connections_per_host(CONNECTIONS)
            .http_status_as_error(false)
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            .timeout_global(Some(WHOLE_DOWNLOAD));
        let (connector, resolver) = (DefaultConnector::new(), CachingResolver::default());
        Client(ureq::Agent::with_parts(config.build(), connector, resolver))
    }

    /// The content at `url`, or `None` for a 404.
    pub fn get(&self, url: &Url, headers: &[(&str, String)]) -> Result<Option<Vec<u8>>> {
        // The rest of a URL may hold a password or a token.
        let host = url.host_str().unwrap_or_default();
        let mut attempt = 1;
        loop {
            match self.try_once(url, headers) {
                Ok(content) => return Ok(content),
                Err(Failure::Passing(_, asked)) if attempt < ATTEMPTS => {
                    std::thread::sleep(asked.unwrap_or(FIRST_PAUSE * attempt).min(LONGEST_PAUSE));
                    attempt += 1;
                }
                Err(Failure::Unreachable(cause)) => {
                    return Err(Unreachable(format!("{host}: {cause}")).into());
                }
                Err(Failure::Passing(cause, _) | Failure::Final(cause)) => {
                    return Err(anyhow!("{host}: {cause}"));
                }
            }
        }
    }

    /// Follows redirects, with the login only within its origin. ureq would send it to any port of the host.
    fn call(&self, first: &Url, headers: &[(&str, String)]) -> Result<Response<Body>, Failure> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let sent = headers
                .iter()
                .filter(|(name, _)| *name != "authorization" || url.origin() == first.origin());
            let request =
                sent.fold(self.0.get(url.as_str()), |it, (name, value)| it.header(*name, value));
            let response = request.call().map_err(judge)?;
            let location =
                response.headers().get("location").filter(|_| response.status().is_redirection());
            match location.and_then(|it| url.join(it.to_str().ok()?).ok()) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Failure::Final("too many redirects".into()))
    }

    fn try_once(&self, url: &Url, headers: &[(&str, String)]) -> Result<Option<Vec<u8>>, Failure> {
        let mut response = self.call(url, headers)?;
        let status = response.status();
        match status.as_u16() {
            200 => {}
            404 => return Ok(None),
            408 | 429 | 500.. => {
                let asked = response.headers().get("retry-after");
                let seconds = asked.and_then(|value| value.to_str().ok()?.parse().ok());
                return Err(Failure::Passing(status.to_string(), seconds.map(Duration::from_secs)));
            }
            _ => return Err(Failure::Final(status.to_string())),
        }
        let limit = MAX_MEGABYTES << 20;
        let mut bytes = Vec::new();
        let mut body = response.body_mut().as_reader().take(limit + 1);
        body.read_to_end(&mut bytes).map_err(|error| judge(error.into()))?;
        if bytes.len() as u64 > limit {
            return Err(Failure::Final(format!("the reply is larger than {MAX_MEGABYTES} MB")));
        }
        Ok(Some(bytes))
    }
}

/// A broken connection is worth another try. A host that is silent or unknown is not.
fn judge(error: ureq::Error) -> Failure {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let is_cut = match &error {
        ureq::Error::Io(cause) => {
            matches!(cause.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        }
        other => matches!(other, ureq::Error::Decompress(..)),
    };
    if is_cut {
        Failure::Passing(error.to_string(), None)
    } else {
        Failure::Unreachable(error.to_string())
    }
}
