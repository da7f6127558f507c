//! Reads routes in chunks, on all cores.
//!
//! The list of routes alone decides the chunks, and each has an evaluator of its own. So no result
//! depends on the number of threads, and a chunk's values are freed as soon as it is described.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use anyhow::{Result, ensure};
use bumpalo::Bump;
use itertools::Itertools;

use super::session::{MEGABYTES_PER_SESSION, Outcome, Shared};
use crate::typescript::MAX_NODES_IN_ALL;

/// With less, the parser and the evaluator would often have to get more.
pub const STACK: usize = 16 << 20;

/// The outcomes of chunks, each with the chunk's position.
type Results = Vec<(usize, Result<Outcome>)>;

/// The groups of routes that wait for a thread.
pub struct Chunks {
    all: Vec<Vec<usize>>,
    next: AtomicUsize,
    /// How many the schemas of the finished ones have.
    nodes: AtomicUsize,
}

/// What one thread reads.
pub struct Worker<'scope, 'c> {
    chunks: &'c Chunks,
    /// The position of its chunk, the groups that are left of that, and what the others have given.
    current: Option<(usize, &'c [usize], Vec<Outcome>)>,
    results: Results,
    helpers: Vec<ScopedJoinHandle<'scope, Results>>,
}

/// One piece for all of a thread's sessions, as each new page costs a fault. Only used pages count.
pub fn new_arena() -> Bump {
    Bump::try_with_capacity((2 * MEGABYTES_PER_SESSION) << 20).unwrap_or_default()
}

impl Chunks {
    /// Each chunk works out anew what its routes share, so their number grows with the root of the size.
    pub fn of(shared: &Shared, groups: &[usize]) -> Self {
        let root = groups.len().isqrt();
        let count = match (root + 2).div_ceil(5).next_power_of_two() {
            // Other backends' routes share more: a start, or wrappers and their helpers.
            count if count > 2 && !shared.project.framework.is_medusa() => count / 2,
            count => count,
        };
        let all = groups.chunks(groups.len().div_ceil(count).max(1)).map(Vec::from).collect();
        Chunks { all, next: AtomicUsize::new(0), nodes: AtomicUsize::new(0) }
    }

    /// Sets the other cores to work, and gives the calling thread's part.
    pub fn start<'scope, 'c: 'scope>(
        &'c self,
        shared: &'c Shared,
        scope: &'scope Scope<'scope, '_>,
    ) -> Worker<'scope, 'c> {
        let mut own = self.worker();
        // Not on rayon's pool: a thread that waits there takes up other work, which may need its locks.
        let help = move || self.worker().read_all(shared).results;
        // Where the system has no thread to spare, the others do more.
        let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, help).ok();
        own.helpers =
            (1..rayon::current_num_threads().min(self.all.len())).filter_map(spawn).collect();
        own
    }

    pub fn read(&self, shared: &Shared) -> Result<Vec<Outcome>> {
        thread::scope(|scope| self.start(shared, scope).read_all(shared).finish())
    }

    fn worker<'scope>(&self) -> Worker<'scope, '_> {
        Worker { chunks: self, current: self.take(), results: Vec::new(), helpers: Vec::new() }
    }

    fn take(&self) -> Option<(usize, &[usize], Vec<Outcome>)> {
        let position = self.next.fetch_add(1, Ordering::Relaxed);
        Some((position, self.all.get(position)?, Vec::new()))
    }

    fn counted(&self, outcomes: Vec<Outcome>) -> Result<Outcome> {
        let outcome =
            outcomes.into_iter().exactly_one().unwrap_or_else(|all| Outcome::join(all.collect()));
        let all = self.nodes.fetch_add(outcome.nodes, Ordering::Relaxed) + outcome.nodes;
        let limit = MAX_NODES_IN_ALL;
        ensure!(all <= limit, "the project's schemas pass the limit of {limit} nodes");
        Ok(outcome)
    }
}

impl Worker<'_, '_> {
    pub fn is_done(&self) -> bool {
        self.current.is_none()
    }

    /// Lets a new session `read` as many groups of its chunk as that can hold.
    pub fn read_with(&mut self, read: impl FnOnce(&mut &[usize]) -> Result<Outcome>) {
        let Some((position, mut rest, mut outcomes)) = self.current.take() else { return };
        let read = read(&mut rest).map(|it| outcomes.push(it));
        if read.is_ok() && !rest.is_empty() {
            self.current = Some((position, rest, outcomes));
            return;
        }
        let result = read.and_then(|()| self.chunks.counted(outcomes));
        // Those before it have started, so the first fault is found in any case.
        if result.is_err() {
            self.chunks.next.store(self.chunks.all.len(), Ordering::Relaxed);
        }
        self.results.push((position, result));
        self.current = self.chunks.take();
    }

    fn read_all(mut self, shared: &Shared) -> Self {
        let mut arena = new_arena();
        while !self.is_done() {
            arena.reset();
            self.read_with(|rest| shared.in_session(&arena, |session| session.read(rest)));
        }
        self
    }

    /// Waits for the other threads, and gives the outcomes of all in their order.
    pub fn finish(self) -> Result<Vec<Outcome>> {
        let others = self.helpers.into_iter().flat_map(joined);
        let all = self.results.into_iter().chain(others).sorted_by_key(|(position, _)| *position);
        all.map(|(_, result)| result).collect()
    }
}

pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|it| resume_unwind(it))
}
