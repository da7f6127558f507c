//! A route's pattern as Express has it, such as `/invoices/:id.pdf`.

use itertools::Itertools;

/// Whether a parameter's name may hold this character.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The name of the parameter that a segment starts with, and what follows it.
pub fn parameter(segment: &str) -> Option<(&str, &str)> {
    let rest = segment.strip_prefix(':')?;
    Some(rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len())))
}

pub fn parameter_names(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('/').filter_map(parameter).map(|(name, _)| name)
}

fn respelled(pattern: &str, spell: impl Fn(&str) -> String) -> String {
    let segment = |text| parameter(text).map_or(text.to_owned(), |(name, rest)| spell(name) + rest);
    pattern.split('/').map(segment).join("/")
}

/// A path that the pattern matches.
pub fn sample(pattern: &str) -> String {
    respelled(pattern, |_| "x_1".into())
}

pub fn with_braces(pattern: &str) -> String {
    respelled(pattern, |name| format!("{{{name}}}"))
}

/// A path with braces, as it is the same whatever its parameters are called.
pub fn without_names(path: &str) -> String {
    path.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("{}")
}
