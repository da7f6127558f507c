//! Parses the paths that code passes to a router into tokens.

use itertools::Itertools;

use crate::http::pattern::{Grammar, Span, Token, parse};
use crate::typescript::{Evaluator, Regex, Value};

pub type Path<'a> = &'a [Token<'a>];

pub const UNKNOWN: Path = &[Token::Unknown];
const SLASH: Token = Token::Text("/");

/// The functions and routers among some arguments, which may be in lists.
pub fn flattened<'a>(ev: &Evaluator<'a>, arguments: &[Value<'a>]) -> Vec<Value<'a>> {
    let each = |it: &Value<'a>| match ev.force(*it) {
        Value::List(_) => flattened(ev, &ev.iterate(*it).iter().map(|it| it.value).collect_vec()),
        // `require` gives what the file exports.
        module @ Value::Module(_) => vec![ev.default_of(module)],
        Value::Instance(instance)
            if let Some(base @ Value::Native(own)) = ev.instance_base(instance)
                && own.is_built_in_order() =>
        {
            vec![base]
        }
        _ => vec![ev.resolve(*it)],
    };
    arguments.iter().flat_map(each).collect()
}

/// The paths that an argument gives. None where it is no path.
pub fn paths_in<'a>(
    ev: &Evaluator<'a>,
    argument: Value<'a>,
    grammar: Grammar,
) -> Option<Vec<Path<'a>>> {
    let is_text = |it: &Value<'a>| matches!(ev.plain(*it).widened(), Value::String);
    let each = |given: Value<'a>| match ev.force(given) {
        Value::Regex(regex) => vec![of_regex(regex)],
        _ if !ev.cases(given).iter().any(is_text) => Vec::new(),
        _ => ev.likely_texts(given).into_iter().map(|it| parse(it, grammar)).collect(),
    };
    let all = flattened(ev, &[argument]).into_iter().flat_map(each);
    Some(all.map(|it| ev.alloc_slice(&it)).collect_vec()).filter(|it| !it.is_empty())
}

fn of_regex<'a>(Regex { source, .. }: &Regex<'a>) -> Vec<Token<'a>> {
    let (start, end) = (source.strip_prefix('^'), source.ends_with('$'));
    let inside = start.unwrap_or(source).trim_end_matches('$').trim_end_matches(r"\/?");
    let mut tokens = parse(inside, Grammar::Regex);
    if tokens.contains(&Token::Expression("|")) {
        tokens = [&[Token::Expression("(?:")], &tokens[..], &[Token::Expression(")")]].concat();
    }
    // Without an anchor, it is taken where it is meant to match: from the first slash.
    if start.is_none()
        && !matches!(
            tokens.first(),
            Some(&SLASH | Token::Parameter(_, Span::Segments | Span::Anything, _))
        )
    {
        tokens.insert(0, Token::Expression(".*"));
    }
    if !end && !matches!(tokens.last(), Some(Token::Parameter(..))) {
        tokens.push(Token::Expression(".*"));
    }
    tokens
}

fn without_slash<'t, 'a>(mut path: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [before @ .., SLASH] = path {
        path = before;
    }
    path
}

/// The root has no tokens.
pub fn joined<'a>(base: &[Token<'a>], path: &[Token<'a>], keeps_slash: bool) -> Vec<Token<'a>> {
    let path = if keeps_slash && path.len() > 1 { path } else { without_slash(path) };
    let lacks_slash =
        matches!(path.first(), Some(it @ (Token::Text(_) | Token::Parameter(..))) if *it != SLASH);
    let all = without_slash(base).iter().chain(lacks_slash.then_some(&SLASH)).chain(path);
    all.copied().dedup_by(|a, b| [*a, *b] == [SLASH; 2]).collect()
}
