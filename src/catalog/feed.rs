//! Where a catalog comes from: a file or a URL.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use url::Url;

use super::table::Table;

pub const MAX_BYTES: u64 = 512 << 20;
/// A segment of a URL's path that is this long may be what keeps the feed private.
const MIN_TOKEN_BYTES: usize = 16;

pub struct Loaded {
    pub table: Table,
    /// Request headers that ask the source whether it has changed since.
    pub conditions: Vec<(&'static str, String)>,
}

pub trait Feed: Send + Sync {
    /// What it is called in replies. It holds no credential.
    fn name(&self) -> String;
    fn is_remote(&self) -> bool;
    /// None where the source says that `earlier` is still current.
    fn load(&self, earlier: Option<&Loaded>) -> Result<Option<Loaded>>;
}

pub struct FileFeed {
    pub file: PathBuf,
    pub records_path: Option<String>,
}

impl Feed for FileFeed {
    fn name(&self) -> String {
        self.file.display().to_string()
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn load(&self, _: Option<&Loaded>) -> Result<Option<Loaded>> {
        let file = std::fs::File::open(&self.file)?;
        let text = read(&file, file.metadata()?.len())?;
        let table = Table::parse(text, self.records_path.as_deref(), names_lines(&self.name()))?;
        Ok(Some(Loaded { table, conditions: Vec::new() }))
    }
}

pub struct UrlFeed {
    /// Without its user and password.
    url: Url,
    authorization: Option<String>,
    records_path: Option<String>,
    timeout: Duration,
}

impl UrlFeed {
    pub fn new(url: &str, records_path: Option<String>, timeout: Duration) -> Result<UrlFeed> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.context("the catalog's URL is not a valid http or https URL")?;
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let encoded = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<u8>>());
        let authorization = (login != ":").then(|| format!("Basic {encoded}"));
        url.set_username("")
            .and(url.set_password(None))
            .map_err(|()| anyhow!("the catalog's URL has no host"))?;
        Ok(UrlFeed { url, authorization, records_path, timeout })
    }

    /// Some of the client's own messages quote the URL.
    fn explain(&self, error: ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => {
                anyhow!("it did not finish its answer within {:?}", self.timeout)
            }
            ureq::Error::BadUri(_) | ureq::Error::Protocol(_) => {
                anyhow!("its answer or redirect is not valid HTTP")
            }
            error => error.into(),
        }
    }
}

impl Feed for UrlFeed {
    fn name(&self) -> String {
        let query = if self.url.query().is_some() { "?…" } else { "" };
        let segments = self.url.path().split('/');
        let path = segments.map(|it| if it.len() < MIN_TOKEN_BYTES { it } else { "…" }).join("/");
        format!("{}{path}{query}", &self.url[..url::Position::BeforePath])
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn load(&self, earlier: Option<&Loaded>) -> Result<Option<Loaded>> {
        let mut request =
            ureq::get(self.url.as_str()).header("accept", "application/json, application/x-ndjson");
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        for (name, value) in earlier.iter().flat_map(|earlier| &earlier.conditions) {
            request = request.header(*name, value);
        }
        let response = request.config().timeout_global(Some(self.timeout)).build().call();
        let mut response = response.map_err(|error| self.explain(error))?;
        if response.status() == 304 && earlier.is_some() {
            return Ok(None);
        }
        let conditions = [("if-none-match", "etag"), ("if-modified-since", "last-modified")]
            .into_iter()
            .filter_map(|(condition, header)| {
                Some((condition, response.headers().get(header)?.to_str().ok()?.to_owned()))
            })
            .collect();
        let body = response.body_mut();
        let is_lines = names_lines(self.url.path()) || body.mime_type().is_some_and(names_lines);
        let length = body.content_length().unwrap_or(0);
        let text = read(body.as_reader(), length).map_err(|error| {
            match error.downcast::<std::io::Error>() {
                Ok(error) => self.explain(error.into()),
                Err(error) => error,
            }
        })?;
        Ok(Some(Loaded {
            table: Table::parse(text, self.records_path.as_deref(), is_lines)?,
            conditions,
        }))
    }
}

fn names_lines(name: &str) -> bool {
    name.ends_with("jsonl") || name.ends_with("ndjson")
}

/// `announced` is the length that the source claims, which a stream or a compressed body exceeds.
fn read(source: impl Read, announced: u64) -> Result<String> {
    let too_large = || format!("it is larger than {} MB", MAX_BYTES >> 20);
    ensure!(announced <= MAX_BYTES, too_large());
    let mut bytes = Vec::with_capacity(announced as usize);
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, too_large());
    String::from_utf8(bytes).context("it is not UTF-8; save it in that encoding")
}
