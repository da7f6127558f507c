//! The threads that parallel loops run on.

/// That of a main thread. The pool's threads have less.
const STACK: usize = 8 << 20;

/// For work with many short parallel loops. From any other thread, each loop would wait for a
/// thread of the pool to wake up, and then for its caller to.
pub fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| stacker::maybe_grow(STACK, STACK, work))
}
