//! The grammar of paths. Each framework's text becomes the same tokens, and those give the forms
//! that OpenAPI can write. A [`Route`](super::Route) holds one such form, spelled as in Express 5.

use itertools::Itertools;

use crate::typescript::UNKNOWN_PART;

/// What stands for a parameter in a sample.
pub const ANY_VALUE: &str = "x_1";
const MAX_OPTIONAL_PARTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Grammar {
    Express4,
    /// With what Express 4 has besides, as Express 5 itself would not start on that.
    Express5,
    Fastify,
    Hono,
    /// The matchers, rewrites and redirects of Next.js.
    Next,
    /// The source of a `RegExp`, without its anchors.
    Regex,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'t> {
    Text(&'t str),
    /// Its name, which may be empty, and the expression that its value must match.
    Parameter(&'t str, Span, Option<&'t str>),
    /// What lies between these two may be left out.
    Open,
    Close,
    /// A piece of a regular expression.
    Expression(&'t str),
    /// Known only at run time.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    Segment,
    Segments,
    /// It may be empty too.
    Anything,
}

/// Whether a parameter's name may hold this character.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Takes the start of `rest`, up to the first character that `ends` it.
fn take<'t>(rest: &mut &'t str, ends: impl FnMut(char) -> bool) -> &'t str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    taken
}

fn skip(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|it| *rest = it).is_some()
}

/// Takes a pair of brackets, and gives their inside.
fn enclosed<'t>(rest: &mut &'t str, [open, close]: [char; 2]) -> Option<&'t str> {
    *rest = rest.strip_prefix(open)?;
    let (mut depth, mut is_escaped) = (1, false);
    let inside = take(rest, |c| {
        depth += if is_escaped { 0 } else { i32::from(c == open) - i32::from(c == close) };
        is_escaped = !is_escaped && c == '\\';
        depth == 0
    });
    *rest = rest.get(1..).unwrap_or_default();
    Some(inside)
}

pub fn parse(mut text: &str, grammar: Grammar) -> Vec<Token<'_>> {
    use {Grammar::*, Token::*};
    let (mut tokens, rest) = (Vec::new(), &mut text);
    let name = |rest: &mut _| match grammar {
        Hono => take(rest, |c| "/{?".contains(c) || c == UNKNOWN_PART),
        Fastify => take(rest, |c| "/(-.?:".contains(c) || c == UNKNOWN_PART),
        Express5 if skip(rest, "\"") => (take(rest, |c| c == '"'), skip(rest, "\"")).0,
        _ => take(rest, |c| !is_word(c)),
    };
    while let Some(c) = rest.chars().next() {
        let (start, own) = (*rest, &rest[..c.len_utf8()]);
        *rest = &rest[own.len()..];
        let starts_segment = tokens.last().is_none_or(|it| *it == Text("/"));
        let token = match (c, grammar) {
            (UNKNOWN_PART, _) => Unknown,
            ('\\', Express4 | Regex) if rest.starts_with(is_word) => Expression(own),
            ('\\', _) => {
                let mut count = 0..;
                Text(take(rest, |_| count.next() > Some(0)))
            }
            (':', Hono) if !starts_segment => Text(own),
            (':', Fastify) if skip(rest, ":") => Text(own),
            (':', Express4 | Express5 | Fastify | Hono | Next)
                if rest.starts_with(|c| is_word(c) || c == '"') =>
            {
                let (name, brackets) =
                    (name(rest), if grammar == Hono { ['{', '}'] } else { ['(', ')'] });
                let rule = enclosed(rest, brackets);
                let rule = match grammar {
                    Fastify => rule.map(|it| it.trim_start_matches('^').trim_end_matches('$')),
                    _ => rule,
                };
                let is_starred = matches!(grammar, Express4 | Next) && skip(rest, "*");
                let is_repeated = is_starred || (grammar == Next && skip(rest, "+"));
                let parameter = match rule {
                    _ if grammar == Fastify => Parameter(name, Span::Segment, rule),
                    Some("*" | ".*") => Parameter(name, Span::Anything, None),
                    Some(".+") => Parameter(name, Span::Segments, None),
                    _ if is_repeated => Parameter(name, Span::Segments, rule),
                    _ => Parameter(name, Span::Segment, rule),
                };
                if skip(rest, "?") || (is_starred && grammar == Next) {
                    let before = tokens.pop_if(|it| matches!(it, Text("/" | ".")));
                    tokens.extend([Open].into_iter().chain(before).chain([parameter]));
                    Close
                } else {
                    parameter
                }
            }
            ('*', Express5) if rest.starts_with(is_word) => {
                Parameter(name(rest), Span::Segments, None)
            }
            ('*', Hono) if rest.starts_with('/') => Parameter("", Span::Segment, None),
            ('*', Express4 | Express5 | Fastify | Hono) => Parameter("", Span::Anything, None),
            ('{', Express5) => Open,
            ('}', Express5) => Close,
            ('{', Next) => Expression("(?:"),
            ('}', Next) => Expression(")"),
            ('(', Next | Regex) => {
                *rest = start;
                let inside = enclosed(rest, ['(', ')']).unwrap_or_default();
                let named = inside.strip_prefix("?<").and_then(|it| it.split_once('>'));
                match named.unwrap_or(("", inside)) {
                    (name, ".*") => Parameter(name, Span::Anything, None),
                    (name, ".+") => Parameter(name, Span::Segments, None),
                    (_, rule) if rule.starts_with('?') => {
                        Expression(&start[..start.len() - rest.len()])
                    }
                    (name, rule) => Parameter(name, Span::Segment, Some(rule)),
                }
            }
            ('.', Regex) if skip(rest, "*") => Parameter("", Span::Anything, None),
            ('.' | '*', Next | Regex) if (c, grammar) != ('.', Next) => Expression(own),
            ('?' | '+', Next) => Expression(own),
            (_, Express4 | Express5 | Regex) if "?+()[]{}|^".contains(c) => Expression(own),
            ('/', _) => Text(own),
            _ => {
                *rest = start;
                let mut count = 0..;
                Text(take(rest, |c| count.next() > Some(0) && !c.is_alphanumeric()))
            }
        };
        tokens.push(token);
    }
    tokens
}

/// Each way to take or leave the optional parts, the shortest first. None where OpenAPI cannot
/// write them.
pub fn forms<'t>(tokens: &[Token<'t>]) -> Option<Vec<Vec<Token<'t>>>> {
    let is_plain = !tokens.iter().any(|it| matches!(it, Token::Expression(_) | Token::Unknown));
    if !is_plain || tokens.iter().filter(|it| **it == Token::Open).count() > MAX_OPTIONAL_PARTS {
        return None;
    }
    let Some(end) = tokens.iter().position(|it| *it == Token::Close) else {
        return (!tokens.contains(&Token::Open)).then(|| vec![tokens.to_vec()]);
    };
    let start = tokens[..end].iter().rposition(|it| *it == Token::Open)?;
    let with = |inside| forms(&[&tokens[..start], inside, &tokens[end + 1..]].concat());
    Some([with(&[])?, with(&tokens[start + 1..end])?].concat())
}

/// The text of a form, with each parameter as `spell` has it.
pub fn written(
    form: &[Token],
    text: impl Fn(&str) -> String,
    mut spell: impl FnMut(&str) -> String,
) -> String {
    let each = form.iter().map(|token| match *token {
        Token::Text(own) => text(own),
        Token::Parameter(name, ..) => spell(name),
        Token::Expression(own) => own.into(),
        _ => String::new(),
    });
    Some(each.collect::<String>()).filter(|it| !it.is_empty()).unwrap_or("/".into())
}

/// A form as a route holds it. A parameter without a name is called `path`. Of several
/// with one name, the last keeps it, as it does in `req.params`.
pub fn spelled<'t>(form: &[Token<'t>]) -> String {
    let escaped = |text: &str| {
        text.chars()
            .map(|c| if ":*?+()[]{}|^\\".contains(c) { format!("\\{c}") } else { c.into() })
            .join("")
    };
    let name =
        |it: &Token<'t>| if let Token::Parameter(name, ..) = *it { Some(name) } else { None };
    let (mut later, mut unnamed) = (form.iter().filter_map(name).collect_vec(), 0);
    written(form, escaped, |name| {
        later.remove(0);
        unnamed += usize::from(name.is_empty());
        match (name, later.iter().filter(|it| **it == name).count()) {
            ("", _) if unnamed == 1 => ":path".into(),
            ("", _) => format!(":path{unnamed}"),
            (_, 0) if name.chars().all(is_word) => format!(":{name}"),
            (_, 0) => format!(":\"{name}\""),
            (_, namesakes) => format!(":\"{name}{}\"", namesakes + 1),
        }
    })
}

pub fn parameter_names(pattern: &str) -> impl Iterator<Item = &str> {
    let name = |it| if let Token::Parameter(name, ..) = it { Some(name) } else { None };
    parse(pattern, Grammar::Express5).into_iter().filter_map(name)
}

/// A path that the pattern matches.
pub fn sample(pattern: &str) -> String {
    written(&parse(pattern, Grammar::Express5), str::to_owned, |_| ANY_VALUE.into())
}

pub fn with_braces(pattern: &str) -> String {
    written(&parse(pattern, Grammar::Express5), str::to_owned, |name| format!("{{{name}}}"))
}
