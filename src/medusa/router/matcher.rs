//! Matches paths as Express does, in both versions 4 and 5.

use crate::typescript::Regex;

pub enum Matcher {
    /// The usual kind, which needs no regular expression. `None` is a parameter. With a `tail`,
    /// one more segment must start so, and anything may follow.
    Segments {
        segments: Vec<Option<String>>,
        tail: Option<String>,
    },
    Pattern(Box<fancy_regex::Regex>),
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Matcher {
    pub fn of_regex(regex: &Regex) -> Option<Matcher> {
        regex.compile().map(|compiled| Matcher::Pattern(Box::new(compiled)))
    }

    /// A route's folders are taken as they are named.
    pub fn of_route(pattern: &str) -> Matcher {
        let segment = |text: &str| (!text.starts_with(':')).then(|| text.to_lowercase());
        Matcher::Segments { segments: segments(pattern).map(segment).collect(), tail: None }
    }

    /// `None` where Express would refuse it.
    pub fn of_text(text: &str) -> Option<Matcher> {
        let stem = text
            .rsplit_once("{*")
            .filter(|(_, name)| name.strip_suffix('}').is_some_and(|it| it.chars().all(is_word)));
        let stem = stem.map_or_else(|| text.trim_end_matches('*'), |(stem, _)| stem);
        let (whole, tail) = match stem.rsplit_once('/') {
            _ if stem.len() == text.len() => (text, None),
            Some((whole, tail)) => (whole, Some(tail)),
            None => ("", Some(stem)),
        };
        let segment = |text: &str| match text.strip_prefix(':') {
            Some(name) => name.chars().all(is_word).then_some(None),
            None => (!text.contains([':', '*', '?', '+', '(', '[', '{']))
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
        plain().or_else(|| Matcher::of_regex(&Regex { source: &translated(text), flags: "i" }))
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
            Matcher::Pattern(pattern) if !is_mount => {
                pattern.is_match(path).ok()?.then_some(path.len())
            }
            Matcher::Pattern(pattern) => {
                let ends = path.match_indices('/').map(|(at, _)| at).skip(1).chain([path.len()]);
                let takes = |&end: &usize| {
                    let found = pattern.find(&path[..end]).ok().flatten();
                    found.is_some_and(|found| found.range() == (0..end))
                };
                ends.filter(takes).last()
            }
        }
    }
}

/// Express's path syntax as a regular expression.
fn translated(text: &str) -> String {
    let mut pattern = String::from("^");
    let mut rest = text.trim_end_matches('/').chars().peekable();
    while let Some(c) = rest.next() {
        if matches!(c, ':' | '*') {
            while rest.next_if(|next| is_word(*next)).is_some() {}
        }
        match c {
            ':' if rest.peek() == Some(&'(') => {}
            ':' if rest.next_if_eq(&'?').is_some() && pattern.ends_with('/') => {
                pattern.pop();
                pattern.push_str("(?:/[^/]+)?");
            }
            ':' => pattern.push_str("[^/]+"),
            '*' if pattern.ends_with(['.', ']']) && !pattern.ends_with("\\.") => pattern.push('*'),
            '*' => pattern.push_str(".*"),
            '{' => pattern.push_str("(?:"),
            '}' => pattern.push_str(")?"),
            '.' if rest.peek() != Some(&'*') => pattern.push_str("\\."),
            _ => pattern.push(c),
        }
    }
    pattern + "/?$"
}
