//! Drops repeats from an iterator, quickly where it is short.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Up to this many, a search beats a hash set.
pub const FEW: usize = 8;

pub trait Distinct: Iterator + Sized {
    /// The first item of each key.
    fn distinct_by<K: Hash + Eq>(
        self,
        key: impl Fn(&Self::Item) -> K,
    ) -> impl Iterator<Item = Self::Item> {
        let (mut first, mut others) = (SmallVec::<[K; FEW]>::new(), FxHashSet::default());
        self.filter(move |item| match key(item) {
            key if first.contains(&key) => false,
            key if first.len() < FEW => (first.push(key), true).1,
            key => others.insert(key),
        })
    }
}

impl<I: Iterator> Distinct for I {}
