//! Gets the admin and store documents of one Medusa version from the versions endpoint.

use std::panic::resume_unwind;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use url::Url;

use super::{Base, combine};
use crate::network::{self, Client};
use crate::openapi::naming;
use crate::openapi::prose::Prose;
use crate::project::{Cache, spinner};

pub const VERSIONS_URL: &str = "https://docs.medusajs.com/api/versions";

/// How long a failed attempt spares later runs the wait.
const FAILURE_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// The endpoint answered, and has no documents for the version.
#[derive(Debug, thiserror::Error)]
#[error("Medusa has published no documents for {0}")]
pub struct NotPublished(Version);

pub struct Published<'a> {
    pub version: &'a Version,
    pub endpoint: &'a Url,
    pub cache: &'a Cache,
}

#[derive(Serialize, Deserialize)]
enum Failure {
    NotPublished,
    Outage(String),
}

#[derive(Deserialize)]
struct Listing {
    versions: Vec<Release>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
    admin_url: String,
    store_url: String,
}

impl Published<'_> {
    /// From the cache, else from the endpoint.
    pub fn get(&self) -> Result<Base> {
        self.cached().map_or_else(|| self.download(), Ok)
    }

    /// Their prose, which is cached apart since it loads many times faster. A recent failure is
    /// repeated without another try.
    pub fn prose(&self) -> Result<Prose> {
        let key = self.key(concat!("prose-", env!("CARGO_PKG_VERSION")));
        if let Some((prose, digest)) = self.cache.load_with_digest::<Prose>(&key) {
            return Ok(prose.read_from(digest));
        }
        let base = self.cached().map_or_else(|| self.download_unless_failing(), Ok)?;
        let prose = Prose::of(&base.document);
        self.cache.store(&key, &prose);
        Ok(prose)
    }

    fn download_unless_failing(&self) -> Result<Base> {
        let key = self.key("failure");
        match self.cache.load_recent(&key, FAILURE_LIFETIME) {
            Some(Failure::NotPublished) => Err(NotPublished(self.version.clone()).into()),
            Some(Failure::Outage(cause)) => Err(anyhow!(cause)),
            None => self.download().inspect_err(|cause| {
                let failure = match cause.is::<NotPublished>() {
                    true => Failure::NotPublished,
                    false => Failure::Outage(format!("{cause:#}")),
                };
                if !self.cache.offline {
                    self.cache.store(&key, &failure);
                }
            }),
        }
    }

    /// The newest version's URLs change their content, so the key is the version and never a URL.
    fn key(&self, part: &str) -> String {
        let endpoint = &naming::sha256(self.endpoint.as_str().as_bytes())[..16];
        format!("published/{endpoint}/{}/{part}.json", self.version)
    }

    fn cached(&self) -> Option<Base> {
        let load = |part| self.cache.load(&self.key(part)).filter(Json::is_object);
        let (admin, store) = rayon::join(|| load("admin"), || load("store"));
        Some(combine::all(vec![admin?, store?]))
    }

    fn download(&self) -> Result<Base> {
        let version = self.version;
        ensure!(
            !self.cache.offline,
            "the published documents of {version} are not in the cache, and --offline is set"
        );
        let _progress = spinner(format!("Fetching the published documents of Medusa {version}"));
        let client = Client::new(network::tls(None)?, ureq::Proxy::try_from_env());
        let release = self.release(&client).context("cannot ask the versions endpoint")?;
        let release = release.ok_or_else(|| NotPublished(version.clone()))?;
        let fetch = |part: &str, address: &str| {
            let document = || {
                let content = client.get(&self.endpoint.join(address)?, &[])?;
                super::parse(str::from_utf8(&content.context("404 Not Found")?)?)
            };
            document()
                .with_context(|| format!("cannot get the published {part} document of {version}"))
        };
        // Not on the shared pool, where waiting for a server would hold up the extraction.
        let (admin, store) = std::thread::scope(|scope| {
            let store = scope.spawn(|| fetch("store", &release.store_url));
            (
                fetch("admin", &release.admin_url),
                store.join().unwrap_or_else(|it| resume_unwind(it)),
            )
        });
        let (admin, store) = (admin?, store?);
        self.cache.store(&self.key("admin"), &admin);
        self.cache.store(&self.key("store"), &store);
        self.cache.trim();
        Ok(combine::all(vec![admin, store]))
    }

    fn release(&self, client: &Client) -> Result<Option<Release>> {
        let version = self.version.to_string();
        let mut url = self.endpoint.clone();
        url.query_pairs_mut().append_pair("version", &version);
        let Some(text) = client.get(&url, &[])? else { return Ok(None) };
        let listing: Listing =
            serde_json::from_slice(&text).context("its reply is no list of versions")?;
        Ok(listing.versions.into_iter().find(|release| release.version == version))
    }
}
