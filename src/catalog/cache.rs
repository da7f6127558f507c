//! Keeps the last good catalog, and refreshes it on a thread of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};

use super::feed::{Feed, Loaded};

/// Calls wait for a refresh only this long after it began, and then use the data that there is.
const PATIENCE: Duration = Duration::from_secs(1);
/// With no data at all they wait this long, which is less than clients allow a call.
const FIRST_PATIENCE: Duration = Duration::from_secs(45);
/// A source that failed is tried again after this time, or after the TTL if that is shorter.
const RETRY_AFTER: Duration = Duration::from_secs(30);

pub struct Cache {
    shared: Arc<Shared>,
    ttl: Duration,
}

struct Shared {
    feed: Box<dyn Feed>,
    state: Mutex<State>,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    /// With when the source last gave or confirmed it.
    good: Option<(Arc<Loaded>, Instant, Timestamp)>,
    /// Of the latest attempt, with when that ended.
    fault: Option<(String, Instant)>,
    refreshing_since: Option<Instant>,
}

pub struct Snapshot {
    pub loaded: Arc<Loaded>,
    pub fetched_at: Timestamp,
    pub age: Duration,
    /// Why the latest refresh failed.
    pub fault: Option<String>,
    pub is_refreshing: bool,
}

impl Cache {
    pub fn new(feed: Box<dyn Feed>, ttl: Duration) -> Cache {
        Cache {
            shared: Arc::new(Shared { feed, state: Mutex::default(), finished: Condvar::new() }),
            ttl,
        }
    }

    pub fn name(&self) -> String {
        self.shared.feed.name()
    }

    pub fn is_remote(&self) -> bool {
        self.shared.feed.is_remote()
    }

    /// The catalog, refreshed first if it is old. An error only where none was ever loaded.
    pub fn get(&self) -> Result<Snapshot> {
        self.refresh_if(|state| match (&state.good, &state.fault) {
            (None, _) => true,
            (Some(_), Some((_, failed))) => failed.elapsed() >= self.ttl.min(RETRY_AFTER),
            (Some((_, fetched, _)), None) => fetched.elapsed() >= self.ttl,
        })
    }

    pub fn refreshed(&self) -> Result<Snapshot> {
        self.refresh_if(|_| true)
    }

    fn refresh_if(&self, is_due: impl Fn(&State) -> bool) -> Result<Snapshot> {
        let mut state = self.shared.state.lock();
        if is_due(&state) && state.refreshing_since.is_none() {
            let (shared, earlier) =
                (self.shared.clone(), state.good.as_ref().map(|(loaded, ..)| loaded.clone()));
            std::thread::Builder::new().spawn(move || shared.refresh(earlier))?;
            state.refreshing_since = Some(Instant::now());
        }
        if let Some(since) = state.refreshing_since {
            let patience = if state.good.is_some() {
                PATIENCE.saturating_sub(since.elapsed())
            } else {
                FIRST_PATIENCE
            };
            let is_on = |it: &mut State| it.refreshing_since == Some(since);
            self.shared.finished.wait_while_for(&mut state, is_on, patience);
        }
        let fault = state.fault.as_ref().map(|(fault, _)| fault.clone());
        let is_refreshing = state.refreshing_since.is_some();
        match (state.good.clone(), fault) {
            (Some((loaded, fetched, fetched_at)), fault) => {
                Ok(Snapshot { loaded, fetched_at, age: fetched.elapsed(), fault, is_refreshing })
            }
            (None, Some(fault)) => Err(anyhow!(fault)),
            (None, None) => Err(anyhow!("{} is still loading; try again shortly", self.name())),
        }
    }
}

impl Shared {
    fn refresh(&self, earlier: Option<Arc<Loaded>>) {
        let outcome = self.feed.load(earlier.as_deref());
        let mut state = self.state.lock();
        match outcome {
            Ok(loaded) => {
                state.good = loaded
                    .map(Arc::new)
                    .or(earlier)
                    .map(|loaded| (loaded, Instant::now(), Timestamp::now()));
                state.fault = None;
            }
            Err(error) => {
                state.fault =
                    Some((format!("cannot load {}: {error:#}", self.feed.name()), Instant::now()))
            }
        }
        state.refreshing_since = None;
        self.finished.notify_all();
    }
}
