//! Parses a statement, or as much of its start as names its columns.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::Column;
use super::relations::{BOUND_NAME, Lookup, Relation, Schema};

/// Room for the parser's 50 levels, and for the longest chain of operators that a text can hold.
const MOST_STACK: usize = 32 << 20;
/// A short statement needs no new stack. Unoptimised frames are far larger.
const STACK_PER_TOKEN: usize = if cfg!(debug_assertions) { 256 << 10 } else { 32 << 10 };

/// With `has_marks`, bindings are Knex's `?` and `??`.
pub fn rows_of(text: &str, is_whole: bool, has_marks: bool, tables: Lookup) -> Option<Relation> {
    let tokens = tokens(&if has_marks { without_marks(text) } else { text.to_owned() });
    let read = |tokens: &[TokenWithSpan]| {
        let mut parser =
            Parser::new(&PostgreSqlDialect {}).with_tokens_with_locations(tokens.into());
        Schema::new(tables).statement(parser.parse_statements().ok()?.first()?)
    };
    // What follows the list of columns may change each type, by a union or an outer join.
    let names = || {
        let mut relation = read(before_from(&tokens)?)?;
        relation.columns.iter_mut().for_each(|(_, column)| *column = Column::OPEN);
        Some(relation)
    };
    let stack = MOST_STACK.min((tokens.len() + 8) * STACK_PER_TOKEN);
    stacker::maybe_grow(stack, stack, || is_whole.then(|| read(&tokens)).flatten().or_else(names))
}

pub fn may_be_several(text: &str) -> bool {
    let rest = || tokens(text).into_iter().skip_while(|it| it.token != Token::SemiColon);
    text.contains(';') && rest().any(|it| matches!(it.token, Token::Word(_)))
}

/// Up to the first fault, such as a quote that an interpolation is to close.
fn tokens(text: &str) -> Vec<TokenWithSpan> {
    let mut tokens = Vec::new();
    _ = Tokenizer::new(&PostgreSqlDialect {}, text).tokenize_with_location_into_buf(&mut tokens);
    tokens.retain(|it| !matches!(it.token, Token::Whitespace(_)));
    tokens
}

fn without_marks(text: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\\?|\?\??").unwrap());
    let replacement = |mark: &Captures| match &mark[0] {
        "?" => "$1".to_owned(),
        "??" => format!("\"{BOUND_NAME}\""),
        _ => "?".to_owned(),
    };
    MARK.replace_all(text, replacement).into_owned()
}

/// The tokens before the outermost `FROM`.
fn before_from(tokens: &[TokenWithSpan]) -> Option<&[TokenWithSpan]> {
    let mut depth = 0;
    let end = tokens.iter().position(|it| {
        depth += i32::from(it.token == Token::LParen) - i32::from(it.token == Token::RParen);
        depth == 0 && matches!(&it.token, Token::Word(word) if word.keyword == Keyword::FROM)
    })?;
    Some(&tokens[..end])
}
