//! `oas-extract catalog`: serves any JSON records to agents.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Outcome;
use super::mcp::ServerArgs;
use crate::catalog::{Cache, Feed, FileFeed, UrlFeed};
use crate::document::Backend;
use crate::mcp;
use crate::mcp::catalog::{CatalogTools, Listing};
use crate::mcp::store::{Store, url_variable};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A JSON or JSON Lines file
    #[arg(long, env = "CATALOG_FILE")]
    file: Option<String>,
    /// The URL of one
    #[arg(long, env = "CATALOG_URL", hide_env_values = true)]
    url: Option<String>,
    /// A list route of the store at MEDUSA_BACKEND_URL, such as /store/products
    #[arg(long, value_name = "PATH", env = "CATALOG_ROUTE")]
    route: Option<String>,
    /// The dotted path to the array of records, where the document has several
    #[arg(long, value_name = "PATH", env = "CATALOG_RECORDS_PATH")]
    records_path: Option<String>,
    /// The field that identifies a record
    #[arg(long, value_name = "FIELD", env = "CATALOG_KEY", default_value = "id")]
    key: String,
    /// How long the data is used before it is read again
    #[arg(long, value_name = "SECONDS", env = "CATALOG_TTL_SEC", default_value = "300", value_parser = seconds)]
    ttl: Duration,
    /// How long one request to the URL or the store may take
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    server: ServerArgs,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: &Args) -> Result<Outcome> {
    // An empty variable is an unset one, as clients' settings leave them.
    let given = |value: &Option<String>| value.clone().filter(|value| !value.is_empty());
    let (timeout, records_path) = (Duration::from_secs(args.timeout), given(&args.records_path));
    let feed: Box<dyn Feed> = match (given(&args.file), given(&args.url), given(&args.route)) {
        (Some(file), None, None) => Box::new(FileFeed { file: PathBuf::from(file), records_path }),
        (None, Some(url), None) => Box::new(UrlFeed::new(&url, records_path, timeout)?),
        (None, None, Some(route)) => {
            let store = Store::from_environment(Backend::Medusa, timeout)?
                .with_context(|| format!("--route needs {}", url_variable(Backend::Medusa)))?;
            Box::new(Listing::new(store, &route, records_path, args.key.clone())?)
        }
        _ => bail!(
            "give exactly one of --file (CATALOG_FILE), --url (CATALOG_URL) and --route (CATALOG_ROUTE)"
        ),
    };
    let cache = Cache::new(feed, args.ttl);
    // A broken file will stay broken, but a server that is down may come back.
    if !cache.is_remote() {
        cache.get()?;
    }
    let tools = CatalogTools::new(cache, args.key.clone(), args.server.max_reply_bytes);
    mcp::serve(tools, args.server.http()).map(|()| Outcome::Success)
}
