//! Path templates, and which of them answers a real path.

use rustc_hash::FxHashMap;

use crate::api::template::fixed_parts;
pub use crate::api::template::without_names as pattern;

pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The name in a path segment such as `{id}`.
pub fn parameter_name(segment: &str) -> Option<&str> {
    leading_parameter(segment).filter(|(_, rest)| rest.is_empty()).map(|(name, _)| name)
}

/// The parameter that a segment starts with, and what follows it, as in `{id}.pdf`.
pub fn leading_parameter(segment: &str) -> Option<(&str, &str)> {
    segment.strip_prefix('{')?.split_once('}')
}

/// The first segment of a path, such as `admin` or `store`.
pub fn audience(path: &str) -> &str {
    path.split('/').nth(1).unwrap_or_default()
}

/// Whether a path such as `/store/carts/cart_1` fits a template such as `/store/carts/{id}`.
/// Case and a trailing slash do not count, as in Express.
pub fn fits(template: &str, path: &str) -> bool {
    let slashes = |text| segments(text).count();
    slashes(template) == slashes(path)
        && has_case_of(&template.to_ascii_lowercase(), &path.to_ascii_lowercase())
}

/// Whether a path `fits` a template, and has the case of its fixed parts.
pub fn has_case_of(template: &str, path: &str) -> bool {
    let fits = |(expected, actual): (&str, &str)| {
        let parts: Vec<_> = fixed_parts(expected).collect();
        let [first, between @ .., last] = &parts[..] else { return expected == actual };
        let values = actual.strip_prefix(first).and_then(|it| it.strip_suffix(last));
        let after = |rest: &'_ str, part: &&str| {
            rest.match_indices(part).find(|(at, _)| *at > 0).map(|(at, _)| at + part.len())
        };
        let rest = values.and_then(|it| {
            between.iter().try_fold(it, |rest, part| Some(&rest[after(rest, part)?..]))
        });
        rest.is_some_and(|it| !it.is_empty())
    };
    segments(template).count() == segments(path).count()
        && segments(template).zip(segments(path)).all(fits)
}

/// Orders templates as a server tries them: at each segment, a fixed name before a parameter.
pub fn precedence(template: &str) -> Vec<bool> {
    segments(template).map(|segment| parameter_name(segment).is_some()).collect()
}

/// Tells how unlike a template a path is, in segments that would have to change.
pub fn distance_from<'t>(path: &str) -> impl FnMut(&'t str) -> f64 {
    let actual: Vec<&str> = segments(path).collect();
    // Templates share most of their segments.
    let mut known = FxHashMap::<_, Vec<f64>>::default();
    move |template| {
        let mut row: Vec<f64> = (0..=actual.len()).map(|count| count as f64).collect();
        for expected in segments(template) {
            let costs = || actual.iter().map(|it| unlikeness(expected, it)).collect();
            let mut diagonal = row[0];
            row[0] += 1.0;
            for (at, cost) in known.entry(expected).or_insert_with(costs).iter().enumerate() {
                let best = (diagonal + cost).min(row[at] + 1.0).min(row[at + 1] + 1.0);
                diagonal = std::mem::replace(&mut row[at + 1], best);
            }
        }
        row[actual.len()]
    }
}

fn unlikeness(expected: &str, actual: &str) -> f64 {
    let looks_like_value =
        actual.contains(|letter: char| letter.is_ascii_digit() || "_{:".contains(letter));
    match (parameter_name(expected), looks_like_value) {
        (Some(_), true) => 0.0,
        (Some(_), false) => 0.8,
        (None, _) if expected != actual && expected.contains(actual) => 0.3,
        (None, _) => 1.5 * (1.0 - strsim::normalized_damerau_levenshtein(expected, actual)),
    }
}

/// `api`, or a version such as `v1`, `v2.1` or `v1beta`. It names no resource.
pub fn is_prefix(segment: &str) -> bool {
    let version = segment.strip_prefix(['v', 'V']);
    segment == "api" || version.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}
