//! Looks up each host name only once. Name servers drop lookups that come in a burst, and each dropped
//! one costs five seconds.

use std::collections::HashMap;

use parking_lot::Mutex;
use ureq::Error;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

#[derive(Debug, Default)]
pub struct CachingResolver(Mutex<HashMap<String, Option<ResolvedSocketAddrs>>>);

impl Resolver for CachingResolver {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        let origin = format!("{:?} {:?}", uri.scheme(), uri.authority());
        // The lock is held through the lookup, so that other threads wait for its answer.
        let mut known = self.0.lock();
        let look_up = || DefaultResolver::default().resolve(uri, config, timeout).ok();
        known.entry(origin).or_insert_with(look_up).clone().ok_or(Error::HostNotFound)
    }
}
