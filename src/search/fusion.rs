//! Joins the rankings of several wordings of one request.

use itertools::Itertools;
use rustc_hash::FxHashMap;

/// What a wording counts whose best record has none of its words by name.
const LEAST_SAY: f32 = 0.1;

/// What one wording has found.
pub struct Ranking {
    /// The numbers of the records that it names outright, by a path or an id.
    pub named: Vec<usize>,
    /// Numbers of records with their scores, best first.
    pub scored: Vec<(usize, f32)>,
    /// The share of its words that the best record has, from 0 to 1.
    pub coverage: f32,
}

pub fn best_first(left: &(usize, f32), right: &(usize, f32)) -> std::cmp::Ordering {
    right.1.total_cmp(&left.1).then(left.0.cmp(&right.0))
}

/// Each wording votes by its scores against its best, and counts as far as its words were found.
pub fn fuse(rankings: &[Ranking]) -> impl Iterator<Item = usize> {
    let mut votes = FxHashMap::<usize, f32>::default();
    for Ranking { scored, coverage, .. } in rankings {
        for (number, score) in scored {
            let share = score / scored[0].1.max(1.0);
            *votes.entry(*number).or_default() += (LEAST_SAY + coverage) * share;
        }
    }
    let named = rankings.iter().flat_map(|it| it.named.iter().copied());
    named.chain(votes.into_iter().sorted_by(best_first).map(|(number, _)| number)).unique()
}
