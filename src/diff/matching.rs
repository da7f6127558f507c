//! Finds which member of a new union is which member of the old one.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::document::Document;
use crate::document::shape::{Shape, alternatives};

/// A changed member is weighed against this many of the new ones, those nearest in order.
const MAX_MATCHED_BY_LIKENESS: usize = 64;

/// Pairs each alternative with the most alike one of its type, where there is one.
pub fn match_up<'s, 'a>(
    before: &'s [Shape<'a>],
    after: &'s [Shape<'a>],
    documents: [Document<'a>; 2],
) -> Vec<(Option<&'s Shape<'a>>, Option<&'s Shape<'a>>)> {
    if let ([old], [new]) = (before, after)
        && old.kind == new.kind
    {
        return vec![(Some(old), Some(new))];
    }
    let marks = |shapes: &[Shape<'a>], document| {
        shapes.iter().map(|it| marks(it, document, 2)).collect_vec()
    };
    let (old_marks, new_marks) = (marks(before, documents[0]), marks(after, documents[1]));
    let mut twins =
        (0..after.len()).rev().into_group_map_by(|&at| (after[at].kind, &new_marks[at]));
    let mut partners: Vec<_> = (0..before.len())
        .map(|at| twins.get_mut(&(before[at].kind, &old_marks[at]))?.pop())
        .collect();
    let mut free: BTreeSet<_> = twins.into_values().flatten().collect();

    let single = partners.iter().positions(Option::is_none).collect_vec();
    let candidates = single.into_iter().enumerate().flat_map(|(rank, old)| {
        let start = rank.saturating_sub(MAX_MATCHED_BY_LIKENESS / 2);
        let skipped = if free.len() > MAX_MATCHED_BY_LIKENESS { start } else { 0 };
        free.iter().skip(skipped).take(MAX_MATCHED_BY_LIKENESS).map(move |&new| (old, new))
    });
    let alike = candidates.filter(|&(old, new)| before[old].kind == after[new].kind);
    let distance =
        |&(old, new): &(usize, usize)| old_marks[old].symmetric_difference(&new_marks[new]).count();
    for (old, new) in alike.sorted_by_cached_key(distance) {
        if partners[old].is_none() && free.remove(&new) {
            partners[old] = Some(new);
        }
    }
    let kept = before.iter().zip(partners).map(|(old, new)| (Some(old), new.map(|at| &after[at])));
    kept.chain(free.into_iter().map(|at| (None, Some(&after[at])))).collect()
}

/// What tells an alternative from its siblings: its values, rules and fields, to a small depth.
fn marks<'a>(shape: &Shape<'a>, document: Document<'a>, depth: usize) -> BTreeSet<String> {
    let mut found = shape.rules();
    found.extend(shape.values.iter().flatten().cloned().chain(shape.kind.map(String::from)));
    found.extend(shape.conditions().map(|(key, it)| document.fingerprint(key, it)));
    let limits = shape.limits().into_iter().flatten();
    found.extend(limits.map(|it| format!("{} {}", it.keyword, it.value)));
    found.extend(shape.required().into_iter().map(|name| format!("{name}!")));
    if depth > 1 {
        for (name, schema) in shape.properties().into_iter().chain([("[]", shape.item(0))]) {
            let below = alternatives(&schema, document)
                .into_iter()
                .flat_map(|it| marks(&it, document, depth - 1));
            found.extend(below.map(|mark| format!("{name}: {mark}")));
            found.insert(name.to_owned());
        }
    }
    found
}
