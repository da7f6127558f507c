//! Which documented path answers a real one.

use crate::openapi::tree::{leading_parameter, parameter_name};

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.trim_end_matches('/').split('/').skip(1)
}

/// Whether a path such as `/store/carts/cart_1` fits a template such as `/store/carts/{id}`.
/// Express ignores case and a trailing slash.
pub fn fits(template: &str, path: &str) -> bool {
    segments(template).count() == segments(path).count()
        && segments(template).zip(segments(path)).all(|(expected, actual)| match leading_parameter(
            expected,
        ) {
            Some((_, rest)) => {
                actual.len() > rest.len()
                    && actual.as_bytes()[actual.len() - rest.len()..]
                        .eq_ignore_ascii_case(rest.as_bytes())
            }
            None => expected.eq_ignore_ascii_case(actual),
        })
}

/// Orders templates as Medusa tries them: at each segment, a fixed name before a parameter.
pub fn precedence(template: &str) -> Vec<bool> {
    segments(template).map(|segment| parameter_name(segment).is_some()).collect()
}

/// How unlike a template a path is, in segments that would have to change.
pub fn distance(template: &str, path: &str) -> f64 {
    let actual: Vec<&str> = segments(path).collect();
    let mut row: Vec<f64> = (0..=actual.len()).map(|count| count as f64).collect();
    for expected in segments(template) {
        let mut diagonal = row[0];
        row[0] += 1.0;
        for (at, actual) in actual.iter().enumerate() {
            let best =
                (diagonal + unlikeness(expected, actual)).min(row[at] + 1.0).min(row[at + 1] + 1.0);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[actual.len()]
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
