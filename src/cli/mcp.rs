//! `oas-extract mcp`: serves a backend's API to agents.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value as Json;

use super::earlier::Earlier;
use super::watched::Watched;
use super::{Outcome, ProjectArgs, build, report};
use crate::digest::Digest;
use crate::mcp::commerce::{Commerce, DocumentSource, LiveReference};
use crate::mcp::store::{Store, url_variable};
use crate::openapi::dialect::Dialect;
use crate::{mcp, openapi};

/// How long a project is taken to be unchanged, so that a burst of calls walks it once.
const PROJECT_CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
#[command(
    after_help = "A Medusa store is set by MEDUSA_BACKEND_URL, MEDUSA_SECRET_KEY, MEDUSA_PUBLISHABLE_KEY and \
    MEDUSA_CUSTOMER_TOKEN; any other backend by API_BASE_URL, API_TOKEN and API_HEADER (`Name: value`). \
    Without a URL, only the tools that find and describe are offered."
)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    /// Serve a written document instead of a project
    #[arg(long, value_name = "FILE", conflicts_with_all = ["project", "base", "only", "internal"])]
    spec: Option<PathBuf>,
    /// Offer the write tools, for every route or only under these paths
    #[arg(long, value_name = "PATHS", num_args = 0..=1, default_missing_value = "/", value_delimiter = ',')]
    #[arg(value_parser = path_prefix)]
    allow_writes: Vec<String>,
    /// How long the backend may take over one call
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    server: ServerArgs,
}

// The flags of every command that serves tools.
#[derive(Debug, clap::Args)]
pub struct ServerArgs {
    /// Serve Streamable HTTP instead of stdio; a port alone is on loopback
    #[arg(long, value_name = "[IP:]PORT", value_parser = address)]
    http: Option<SocketAddr>,
    /// A further name by which clients reach the HTTP server
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// Cut a tool's reply to this size
    #[arg(long, value_name = "BYTES", default_value_t = mcp::DEFAULT_REPLY_BYTES)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(mcp::MIN_REPLY_BYTES as u64..))]
    pub max_reply_bytes: usize,
}

impl ServerArgs {
    pub fn http(&self) -> Option<mcp::Http> {
        self.http.map(|address| mcp::Http {
            address,
            hosts: self.allow_host.clone(),
            token: std::env::var(mcp::TOKEN_VARIABLE)
                .ok()
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty()),
            announce: |url| report::say(format!("Listening on {url}")),
        })
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|_| text.parse())
        .map_err(|_| "expected a port, or an address such as 127.0.0.1:8080")
}

fn path_prefix(text: &str) -> Result<String, &'static str> {
    text.starts_with('/').then(|| text.to_owned()).ok_or("expected a path that starts with /")
}

pub fn run(args: &Args) -> Result<Outcome> {
    let source: Box<dyn DocumentSource> = match &args.spec {
        Some(file) => Box::new(Written(file.clone())),
        None => Box::new(Extracted {
            project: args.project.clone(),
            watched: Watched::default(),
            looked: None,
            edits: 0,
            used: None,
        }),
    };
    let reference = LiveReference::open(source)?;
    let backend = reference.backend();
    let store = Store::from_environment(backend, Duration::from_secs(args.timeout))?;
    ensure!(
        store.is_some() || args.allow_writes.is_empty(),
        "--allow-writes needs a URL to write to; set {}",
        url_variable(backend)
    );
    let tools =
        Commerce::new(reference, store, args.allow_writes.clone(), args.server.max_reply_bytes);
    mcp::serve(tools, args.server.http()).map(|()| Outcome::Success)
}

struct Written(PathBuf);

impl DocumentSource for Written {
    fn revision(&mut self) -> u64 {
        Digest::of_stamp(&self.0).0[0]
    }

    fn load(&mut self) -> Result<Json> {
        let mut document = openapi::read_redacted(&self.0)?;
        Dialect::V31.convert(&mut document);
        Ok(document)
    }

    fn report(&self, error: &anyhow::Error) {
        report::note(format!("still serving the earlier document: {error:#}"));
    }
}

struct Extracted {
    project: ProjectArgs,
    watched: Watched,
    looked: Option<Instant>,
    /// How often it was found changed.
    edits: u64,
    /// What the last document was made of, until it is freed.
    used: Option<build::Built>,
}

impl DocumentSource for Extracted {
    fn revision(&mut self) -> u64 {
        if self.looked.is_none_or(|it| it.elapsed() >= PROJECT_CHECK_INTERVAL) {
            self.edits += u64::from(self.watched.has_changed());
            self.looked = Some(Instant::now());
        }
        self.edits
    }

    fn load(&mut self) -> Result<Json> {
        let settings = self.project.settings()?;
        self.watched.follow_project(&settings);
        let built = build::build(&settings, Earlier::None);
        self.watched.follow_run(built.as_ref().map(|it| &it.files[..]));
        Ok(self.used.insert(built?).document.take())
    }

    fn tidy(&mut self) {
        build::discard(self.used.take());
        build::release_memory();
    }

    fn report(&self, error: &anyhow::Error) {
        report::note(format!("still serving the project as it was: {error:#}"));
    }
}
