//! Reads routes in chunks, on all cores.
//!
//! The list of routes alone decides the chunks, and each has an evaluator of its own. So no result
//! depends on the number of threads, and a chunk's values are freed as soon as it is described.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, ensure};
use bumpalo::Bump;
use itertools::Itertools;

use super::session::{MEGABYTES_PER_SESSION, Outcome, Session, Shared};
use crate::typescript::MAX_NODES_IN_ALL;

/// With less, the parser and the evaluator would often have to get more.
pub const STACK: usize = 16 << 20;

/// Each chunk works out anew what its routes share, so their number grows with the root of the size.
fn split<'g>(shared: &Shared, groups: &'g [usize]) -> Vec<&'g [usize]> {
    let root = groups.len().isqrt();
    let count = match (root + 2).div_ceil(5).next_power_of_two() {
        // Other backends' routes share more: a start, or wrappers and their helpers.
        count if count > 2 && !shared.project.framework.is_medusa() => count / 2,
        count => count,
    };
    groups.chunks(groups.len().div_ceil(count).max(1)).collect()
}

fn read_chunk(
    shared: &Shared,
    mut rest: &[usize],
    idle: Option<&Session>,
    arena: &mut Bump,
) -> Result<Outcome> {
    let mut outcomes = Vec::from_iter(idle.map(|it| it.read(&mut rest)).transpose()?);
    while !rest.is_empty() {
        arena.reset();
        outcomes.push(shared.in_session_on(arena, |session| session.read(&mut rest))?);
    }
    Ok(outcomes.into_iter().exactly_one().unwrap_or_else(|all| Outcome::join(all.collect())))
}

/// `idle` is a session of the calling thread. It gets the first chunk, which spares a small project
/// a second start.
pub fn read(shared: &Shared, groups: &[usize], idle: Option<&Session>) -> Result<Vec<Outcome>> {
    let chunks = split(shared, groups);
    let (next, nodes) = (AtomicUsize::new(usize::from(idle.is_some())), AtomicUsize::new(0));
    let counted = |result: Result<Outcome>| {
        let result = result.and_then(|outcome| {
            let all = nodes.fetch_add(outcome.nodes, Ordering::Relaxed) + outcome.nodes;
            let limit = MAX_NODES_IN_ALL;
            ensure!(all <= limit, "the project's schemas pass the limit of {limit} nodes");
            Ok(outcome)
        });
        // Those before it have started, so the first fault is found in any case.
        result.inspect_err(|_| next.store(chunks.len(), Ordering::Relaxed))
    };
    // One piece for all of a thread's sessions, as each new page costs a fault. Only used pages count.
    let new_arena =
        || Bump::try_with_capacity((2 * MEGABYTES_PER_SESSION) << 20).unwrap_or_default();
    let work = |mut arena: Bump| {
        let read_next = || {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let chunk = chunks.get(position)?;
            Some((position, counted(read_chunk(shared, chunk, None, &mut arena))))
        };
        std::iter::from_fn(read_next).collect::<Vec<_>>()
    };
    // Not on rayon's pool: a thread that waits there takes up other work, which may need its locks.
    let mut results = thread::scope(|scope| {
        let others = 1..rayon::current_num_threads().min(chunks.len());
        // Where the system has no thread to spare, the others do more.
        let start = |_| {
            thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || work(new_arena())).ok()
        };
        let others: Vec<_> = others.filter_map(start).collect();
        let mut arena = new_arena();
        let first = idle
            .zip(chunks.first())
            .map(|(it, chunk)| (0, counted(read_chunk(shared, chunk, Some(it), &mut arena))));
        let own = first.into_iter().chain(work(arena));
        let others = others.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        own.chain(others.flatten()).collect::<Vec<_>>()
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
