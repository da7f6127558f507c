//! Matches paths against the tokens of a pattern.

use std::sync::Arc;

use super::pattern::{Grammar, Span, Token, parse};
use crate::typescript::Regex;

pub enum Matcher<'t> {
    /// The usual kind, which never has to go back, and needs no regular expression.
    Plain(Vec<Token<'t>>, Strictness),
    /// Any other, as an expression for the whole path.
    Pattern(Arc<fancy_regex::Regex>),
    Regex(Arc<fancy_regex::Regex>),
    Nothing,
}

#[derive(Clone, Copy, Default)]
pub struct Strictness {
    pub minds_case: bool,
    /// That at the end of a path.
    pub minds_slash: bool,
}

/// The source of a regular expression in which each parameter is a group, `p` and its position.
pub fn expression(tokens: &[Token]) -> String {
    let each = tokens.iter().enumerate().map(|(position, token)| match *token {
        Token::Text(text) => regex::escape(text),
        Token::Parameter(_, span, rule) => {
            let value = match (span, rule) {
                (Span::Segments, Some(rule)) => &format!("(?:{rule})(?:/.+)?"),
                (_, Some(rule)) => rule,
                (Span::Segment, _) => "[^/]+",
                (Span::Segments, _) => ".+",
                (Span::Anything, _) => ".*",
            };
            format!("(?<p{position}>{value})")
        }
        Token::Open => "(?:".into(),
        Token::Close => ")?".into(),
        Token::Expression(text) => text.into(),
        Token::Unknown => ".*".into(),
    });
    each.collect()
}

impl<'t> Matcher<'t> {
    pub fn of_regex(regex: &Regex) -> Option<Self> {
        regex.compile().map(Matcher::Regex)
    }

    /// `None` where it makes no regular expression.
    pub fn of_text(text: &'t str, grammar: Grammar) -> Option<Self> {
        Self::new(parse(text.trim_end_matches('/'), grammar), Strictness::default())
    }

    pub fn new(mut tokens: Vec<Token<'t>>, strictness: Strictness) -> Option<Self> {
        if let [.., Token::Open, Token::Parameter(name, Span::Segments, None), Token::Close] =
            tokens[..]
        {
            tokens.splice(tokens.len() - 3.., [Token::Parameter(name, Span::Anything, None)]);
        }
        let is_plain =
            tokens.iter().enumerate().all(|(at, token)| match (token, tokens.get(at + 1)) {
                (Token::Text(_), _) | (Token::Parameter(_, _, None), None) => true,
                (Token::Parameter(_, Span::Segment, None), next) => next == Some(&Token::Text("/")),
                _ => false,
            });
        if is_plain {
            return Some(Matcher::Plain(tokens, strictness));
        }
        let slash = if strictness.minds_slash { "" } else { "/?" };
        let source = &format!("^(?:{}){slash}$", expression(&tokens));
        let flags = if strictness.minds_case { "" } else { "i" };
        Regex { source, flags }.compile().map(Matcher::Pattern)
    }

    /// The leading segments that every matched path has, in lower case.
    pub fn fixed_start(&self) -> String {
        let Matcher::Plain(tokens, _) = self else { return String::new() };
        let texts =
            tokens.iter().map_while(|it| if let Token::Text(it) = it { Some(*it) } else { None });
        let start = texts.collect::<String>().to_lowercase();
        let is_whole = tokens.iter().all(|it| matches!(it, Token::Text(_)));
        if is_whole { start } else { start[..start.rfind('/').unwrap_or(0)].into() }
    }

    /// How many bytes of `path` it takes. A mount may leave the segments below it.
    pub fn take(&self, path: &str, is_mount: bool) -> Option<usize> {
        match self {
            Matcher::Plain(tokens, Strictness { minds_case, minds_slash }) => {
                let rest = tokens.iter().try_fold(path, |rest, token| match *token {
                    Token::Text(text) => {
                        let (own, rest) = rest.split_at_checked(text.len())?;
                        (own == text || (!minds_case && own.eq_ignore_ascii_case(text)))
                            .then_some(rest)
                    }
                    Token::Parameter(_, Span::Segment, _) => {
                        Some(rest.find('/').unwrap_or(rest.len()))
                            .filter(|it| *it > 0)
                            .map(|it| &rest[it..])
                    }
                    Token::Parameter(_, Span::Segments, _) if rest.is_empty() => None,
                    _ => Some(""),
                })?;
                match rest {
                    "" => Some(path.len()),
                    "/" if !minds_slash || tokens.is_empty() => Some(path.len()),
                    _ => (is_mount && rest.starts_with('/')).then_some(path.len() - rest.len()),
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
