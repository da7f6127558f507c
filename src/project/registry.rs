//! Gets packages from the registry that the user's npm settings name.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use npmrc_config_rs::registry::DEFAULT_REGISTRY;
use parking_lot::Mutex;
use semver::Version;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use url::Url;

use super::npmrc::Settings;
use super::origin;
use crate::network::{self, Client, Unreachable};

/// The form of a package's listing that has only what installers need.
const SHORT_LISTING: &str = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Release {
    pub name: String,
    pub version: Version,
}

impl std::fmt::Display for Release {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.name, self.version)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("the archive of {release} does not have the hash that {witness} gives")]
pub struct WrongHash {
    release: String,
    witness: &'static str,
}

pub struct Registry {
    settings: Arc<Settings>,
    client: Client,
    /// The hosts that have failed, so that a run waits for a dead network only once.
    outages: Mutex<HashMap<String, String>>,
    /// An archive is often wanted after its manifest, which names it.
    manifests: Mutex<HashMap<Release, Json>>,
    /// Threads that want the same part of a listing wait for one request.
    parts: Mutex<HashMap<Release, Arc<OnceLock<Option<Json>>>>>,
}

impl Registry {
    pub fn new(settings: Arc<Settings>) -> Result<Registry> {
        let client = Client::new(network::tls(settings.certificates())?, settings.proxy()?);
        let (outages, manifests, parts) = Default::default();
        Ok(Registry { settings, client, outages, manifests, parts })
    }

    fn get(&self, url: &Url, accept: &str) -> Result<Option<Vec<u8>>> {
        let outages = || self.outages.lock();
        if let Some(cause) = outages().get(url.authority()) {
            bail!("{cause}");
        }
        let mut headers = vec![("accept", accept.to_owned())];
        headers.extend(self.settings.authorization(url).map(|it| ("authorization", it)));
        self.client.get(url, &headers).inspect_err(|error| {
            if let Some(Unreachable(cause)) = error.downcast_ref() {
                outages().insert(url.authority().into(), cause.clone());
            }
        })
    }

    /// The release's `package.json`, with its `dist`. None where the registry lacks it.
    pub fn manifest(&self, release: &Release) -> Result<Option<Json>> {
        if let Some(known) = self.manifests.lock().get(release) {
            return Ok(Some(known.clone()));
        }
        let manifest = self.ask_for_manifest(release)?;
        self.manifests.lock().extend(manifest.clone().map(|it| (release.clone(), it)));
        Ok(manifest)
    }

    /// Asks for manifests in the background, so that those which are needed later are there.
    pub fn ask_ahead(self: &Arc<Self>, releases: Vec<Release>) {
        let threads = releases.len().min(network::CONNECTIONS);
        let queue = Arc::new(Mutex::new(releases));
        for _ in 0..threads {
            let (registry, queue) = (self.clone(), queue.clone());
            let wanted = std::iter::from_fn(move || queue.lock().pop());
            let ask = move || wanted.for_each(|release| drop(registry.part(&release)));
            std::thread::Builder::new().spawn(ask).ok();
        }
    }

    fn listing_url(&self, name: &str, below: &str) -> Result<Url> {
        Ok(self.settings.registry(name)?.join(&(name.replace('/', "%2f") + below))?)
    }

    /// One version's part of a listing, which not every registry serves.
    fn part(&self, release: &Release) -> Option<Json> {
        let version = release.version.to_string();
        let ask = || {
            let url = self.listing_url(&release.name, &format!("/{version}")).ok()?;
            let part: Json =
                serde_json::from_slice(&self.get(&url, "application/json").ok()??).ok()?;
            (part["version"] == version).then_some(part)
        };
        let part = self.parts.lock().entry(release.clone()).or_default().clone();
        part.get_or_init(ask).clone()
    }

    fn ask_for_manifest(
        &self,
        release @ Release { name, version }: &Release,
    ) -> Result<Option<Json>> {
        #[derive(serde::Deserialize)]
        struct Listing<'a> {
            #[serde(borrow, default)]
            versions: HashMap<String, &'a RawValue>,
        }
        // A whole listing may take megabytes.
        if let Some(manifest) = self.part(release) {
            return Ok(Some(manifest));
        }
        let Some(listing) = self.get(&self.listing_url(name, "")?, SHORT_LISTING)? else {
            return Ok(None);
        };
        let listing: Listing =
            serde_json::from_slice(&listing).context("the registry's reply is no listing")?;
        Ok(listing
            .versions
            .get(&version.to_string())
            .map(|it| serde_json::from_str(it.get()))
            .transpose()?)
    }

    /// The release's archive, with its hashes. A lockfile gives only a hash, and never an address.
    pub fn archive(
        &self,
        release: &Release,
        locked_hash: Option<&str>,
    ) -> Result<Option<(Vec<u8>, String)>> {
        let Some(manifest) = self.manifest(release)? else { return Ok(None) };
        let address =
            manifest["dist"]["tarball"].as_str().context("the registry names no archive")?;
        // A mirror may pass on the addresses of the registry that it mirrors.
        let url = self
            .settings
            .registry(&release.name)?
            .join(address.trim_start_matches(DEFAULT_REGISTRY))?;
        let archive = self
            .get(&url, "*/*")?
            .context("the registry lists the archive, and does not have it")?;
        let witnesses = [
            (locked_hash.unwrap_or_default(), "the lockfile"),
            (&listed_hashes(&manifest), "the registry"),
        ];
        let hashes = origin::hashes_of(&archive, &witnesses.map(|(stated, _)| stated).join(" "));
        match witnesses
            .into_iter()
            .find_map(|(stated, witness)| Some((origin::agree(&hashes, stated)?, witness)))
        {
            Some((false, witness)) => {
                Err(WrongHash { release: release.to_string(), witness }.into())
            }
            _ => Ok(Some((archive, hashes))),
        }
    }
}

/// The hashes that a registry gives in a manifest.
pub fn listed_hashes(manifest: &Json) -> String {
    ["integrity", "shasum"].map(|key| manifest["dist"][key].as_str().unwrap_or_default()).join(" ")
}
