//! Matches paths as Express does, in both versions 4 and 5.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;

use super::pattern::{is_word, parameter};
use crate::typescript::Regex;

pub enum Matcher {
    /// The usual kind, which needs no regular expression. `None` is a parameter. With a `tail`,
    /// one more segment must start so, and anything may follow.
    Segments {
        segments: Vec<Option<String>>,
        tail: Option<String>,
    },
    /// Any other text, as an expression for the whole path.
    Pattern(Arc<fancy_regex::Regex>),
    Regex(Arc<fancy_regex::Regex>),
    Nothing,
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

impl Matcher {
    pub fn of_regex(regex: &Regex) -> Option<Matcher> {
        regex.compile().map(Matcher::Regex)
    }

    /// A route's folders are taken as they are named.
    pub fn of_route(pattern: &str) -> Matcher {
        if segments(pattern).filter_map(parameter).any(|(_, rest)| !rest.is_empty()) {
            return Matcher::of_text(pattern, true).unwrap_or(Matcher::Nothing);
        }
        let segment = |text: &str| (!text.starts_with(':')).then(|| text.to_lowercase());
        Matcher::Segments { segments: segments(pattern).map(segment).collect(), tail: None }
    }

    /// `None` where it makes no regular expression.
    pub fn of_text(text: &str, is_express_5: bool) -> Option<Matcher> {
        let stem = text
            .rsplit_once("{*")
            .filter(|_| is_express_5)
            .filter(|(_, name)| name.strip_suffix('}').is_some_and(|it| it.chars().all(is_word)));
        let stem = stem.map_or_else(|| text.trim_end_matches('*'), |(stem, _)| stem);
        let (whole, tail) = match stem.rsplit_once('/') {
            _ if stem.len() == text.len() => (text, None),
            Some((whole, tail)) => (whole, Some(tail)),
            None => ("", Some(stem)),
        };
        let segment = |text: &str| match text.strip_prefix(':') {
            Some(name) => name.chars().all(is_word).then_some(None),
            None => (!text.contains([':', '*', '?', '+', '(', '[', '{', '|', '\\']))
                .then(|| Some(text.to_lowercase())),
        };
        let plain = || {
            let tail = match tail {
                Some(tail) => Some(segment(tail)?.unwrap_or_default()),
                None => None,
            };
            Some(Matcher::Segments {
                segments: segments(whole).map(segment).collect::<Option<_>>()?,
                tail,
            })
        };
        plain().or_else(|| {
            let source = if is_express_5 { of_express_5(text) } else { of_express_4(text) };
            let source = &format!("^{}/?$", source.trim_end_matches('/'));
            Some(Matcher::Pattern(Regex { source, flags: "i" }.compile()?))
        })
    }

    /// The leading segments that every matched path has, in lower case.
    pub fn fixed_start(&self) -> String {
        let Matcher::Segments { segments, .. } = self else { return String::new() };
        segments.iter().map_while(Option::as_deref).flat_map(|segment| ["/", segment]).collect()
    }

    /// How many bytes of `path` it takes. A mount may leave the segments below it.
    pub fn take(&self, path: &str, is_mount: bool) -> Option<usize> {
        match self {
            Matcher::Segments { segments: wanted, tail } => {
                let (mut given, mut taken) = (segments(path), 0);
                for wanted in wanted {
                    let segment = given.next().filter(|it| {
                        wanted
                            .as_ref()
                            .is_none_or(|name| name.eq_ignore_ascii_case(it) || name == it)
                    })?;
                    taken += 1 + segment.len();
                }
                match (tail, given.next()) {
                    (None, None) => Some(path.len()),
                    (None, Some(_)) => is_mount.then_some(taken),
                    (Some(tail), Some(next)) => {
                        next.to_lowercase().starts_with(tail).then_some(path.len())
                    }
                    (Some(tail), None) => {
                        (tail.is_empty() && wanted.is_empty()).then_some(path.len())
                    }
                }
            }
            Matcher::Nothing => None,
            Matcher::Pattern(pattern) | Matcher::Regex(pattern) if !is_mount => {
                pattern.is_match(path).ok()?.then_some(path.len())
            }
            Matcher::Pattern(pattern) => {
                let ends = path.match_indices('/').map(|(at, _)| at).skip(1).chain([path.len()]);
                ends.filter(|&end| pattern.is_match(&path[..end]).unwrap_or(false)).last()
            }
            // What it finds must lead the path, and end where a segment does.
            Matcher::Regex(regex) => {
                let found = regex.find(path).ok()??.as_str();
                let rest = path.strip_prefix(found)?;
                (rest.is_empty() || rest.starts_with('/')).then_some(found.len())
            }
        }
    }
}

/// In Express 4, a path is a regular expression but for `.`, `*` and parameters.
fn of_express_4(text: &str) -> String {
    static TOKEN: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new(r"\\.|(/)?:[0-9A-Za-z_]+(\(.*?\))?(\*)?(\?)?|[.*]").expect("it is valid")
    });
    let translated = TOKEN.replace_all(text, |found: &regex::Captures| {
        let part = |index| found.get(index).map_or("", |part| part.as_str());
        match part(0) {
            "*" => "(.*)".into(),
            "." => r"\.".into(),
            other if !other.contains(':') || other.starts_with('\\') => other.into(),
            _ => {
                let value =
                    if part(2).is_empty() { "[^/]+" } else { &part(2).replacen('*', "(.*)", 1) };
                let more = if part(3).is_empty() { "" } else { "(?:/.+)?" };
                format!("(?:{}{value}{more}){}", part(1), part(4))
            }
        }
    });
    translated.into_owned()
}

/// Express 5 has named wildcards and optional groups, and a bare `*` is taken as in Express 4.
fn of_express_5(text: &str) -> String {
    let mut pattern = String::new();
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        let is_named = matches!(c, ':' | '*')
            && rest.peeking_take_while(|next| is_word(*next) || *next == '$').count() > 0;
        match c {
            ':' => pattern.push_str("[^/]+"),
            '*' => pattern.push_str(if is_named { ".+" } else { ".*" }),
            '{' => pattern.push_str("(?:"),
            '}' => pattern.push_str(")?"),
            '\\' => pattern.extend(rest.next().map(|it| regex::escape(&it.to_string()))),
            _ => pattern.push_str(&regex::escape(&c.to_string())),
        }
    }
    pattern
}
