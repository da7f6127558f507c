//! The order in which Medusa hands routes and middlewares to Express.

use indexmap::IndexMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Bucket {
    Mount,
    Wildcard,
    Regex,
    Static,
    Parameter,
}

use Bucket::*;

pub const OF_HANDLERS: [Bucket; 5] = [Mount, Wildcard, Regex, Static, Parameter];
/// Of several settings for one path, the most particular counts.
pub const OF_SETTINGS: [Bucket; 5] = [Static, Parameter, Regex, Wildcard, Mount];

/// No server takes a longer path, and the sort recurses once for each.
const MAX_SEGMENTS: usize = 200;

pub struct Key<'k>(Vec<(Bucket, &'k str)>);

impl<'k> Key<'k> {
    /// `matcher` is `None` for a `RegExp`.
    pub fn new(matcher: Option<&'k str>, has_methods: bool) -> Self {
        let Some(matcher) = matcher else { return Key(vec![(Regex, "")]) };
        let bucket = |segment: &str| match segment {
            _ if !has_methods => Mount,
            _ if segment.starts_with('*') || segment.starts_with("{*") => Wildcard,
            _ if segment.starts_with(':') => Parameter,
            _ if segment.contains(['(', '+', '*', '[', ']', ')', '!']) => Regex,
            _ => Static,
        };
        let segments = matcher.split('/').filter(|segment| !segment.is_empty()).take(MAX_SEGMENTS);
        let key: Vec<_> = segments.map(|segment| (bucket(segment), segment)).collect();
        Key(if key.is_empty() { vec![(bucket(""), "")] } else { key })
    }
}

/// The positions of `keys`, sorted.
pub fn sorted(keys: &[Key], order: [Bucket; 5]) -> Vec<usize> {
    let mut result = Vec::with_capacity(keys.len());
    sort_siblings(keys, order, &[(0..keys.len()).collect()], 0, &mut result);
    result
}

fn sort_siblings(
    keys: &[Key],
    order: [Bucket; 5],
    siblings: &[Vec<usize>],
    depth: usize,
    result: &mut Vec<usize>,
) {
    for bucket in order {
        for node in siblings {
            let mut children = IndexMap::<_, Vec<_>>::new();
            for &position in node.iter().filter(|&&it| keys[it].0[depth].0 == bucket) {
                match &keys[position].0[depth..] {
                    [(_, segment), _, ..] => children.entry(*segment).or_default().push(position),
                    _ => result.push(position),
                }
            }
            // Medusa keeps them in an object, which lists the keys that are numbers first.
            children.sort_by_cached_key(|segment, _| segment.parse().unwrap_or(u32::MAX));
            if !children.is_empty() {
                sort_siblings(
                    keys,
                    order,
                    &children.into_values().collect::<Vec<_>>(),
                    depth + 1,
                    result,
                );
            }
        }
    }
}
