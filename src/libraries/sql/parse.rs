//! Parses a statement, or as much of its start as names its columns.

use std::cell::RefCell;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use sqlparser::dialect::{Dialect, PostgreSqlDialect, SQLiteDialect};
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
    let tokens = tokens(
        &PostgreSqlDialect {},
        &if has_marks { without_marks(text) } else { text.to_owned() },
    );
    let read = |tokens: &[TokenWithSpan]| {
        let mut parser =
            Parser::new(&PostgreSqlDialect {}).with_tokens_with_locations(tokens.into());
        Schema::new(tables).statement(parser.parse_statements().ok()?.first()?)
    };
    // What follows the list of columns may change each type, by a union or an outer join.
    let names = || {
        let mut relation = read(before(&tokens, Keyword::FROM)?)?;
        relation.columns.iter_mut().for_each(|(_, column)| *column = Column::OPEN);
        Some(relation)
    };
    with_stack(tokens.len(), || is_whole.then(|| read(&tokens)).flatten().or_else(names))
}

pub fn with_stack<T>(tokens: usize, work: impl FnOnce() -> T) -> T {
    let stack = MOST_STACK.min((tokens + 8) * STACK_PER_TOKEN);
    stacker::maybe_grow(stack, stack, work)
}

/// SQLite matches names in any case, and spells each as its alias or its table does.
pub fn rows_of_sqlite(text: &str, is_whole: bool, tables: Lookup) -> Option<Relation> {
    let (mut tokens, spellings) = (tokens(&SQLiteDialect {}, text), RefCell::new(Vec::new()));
    let mut is_alias = false;
    for token in &mut tokens {
        if let Token::Word(word) = &mut token.token {
            spellings.borrow_mut().push((if is_alias { 0 } else { 2 }, word.value.clone()));
            word.value.make_ascii_lowercase();
        }
        is_alias = matches!(&token.token, Token::Word(it) if it.keyword == Keyword::AS);
    }
    let folded = |table: &str| {
        let mut columns = tables(table)?;
        spellings.borrow_mut().extend(columns.iter().map(|it| (1, it.0.clone())));
        columns.iter_mut().for_each(|it| it.0.make_ascii_lowercase());
        Some(columns)
    };
    // No join can follow `WHERE`.
    let known = if is_whole { &tokens[..] } else { before(&tokens, Keyword::WHERE)? };
    let mut relation = with_stack(tokens.len(), || {
        let mut parser = Parser::new(&SQLiteDialect {}).with_tokens_with_locations(known.into());
        Schema::of_sqlite(&folded).statement(parser.parse_statements().ok()?.first()?)
    })?;
    let spellings = spellings.into_inner();
    for (name, _) in &mut relation.columns {
        *name = spellings.iter().filter(|it| it.1.eq_ignore_ascii_case(name)).min()?.1.clone();
    }
    Some(relation)
}

pub fn may_be_several(text: &str) -> bool {
    let rest = || {
        tokens(&PostgreSqlDialect {}, text)
            .into_iter()
            .skip_while(|it| it.token != Token::SemiColon)
    };
    text.trim_end().trim_end_matches(';').contains(';')
        && rest().any(|it| matches!(it.token, Token::Word(_)))
}

/// Up to the first fault, such as a quote that an interpolation is to close.
pub fn tokens(dialect: &dyn Dialect, text: &str) -> Vec<TokenWithSpan> {
    let mut tokens = Vec::new();
    _ = Tokenizer::new(dialect, text).tokenize_with_location_into_buf(&mut tokens);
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

/// The tokens before the outermost use of a keyword.
fn before(tokens: &[TokenWithSpan], keyword: Keyword) -> Option<&[TokenWithSpan]> {
    let mut depth = 0;
    let end = tokens.iter().position(|it| {
        depth += i32::from(it.token == Token::LParen) - i32::from(it.token == Token::RParen);
        depth == 0 && matches!(&it.token, Token::Word(word) if word.keyword == keyword)
    })?;
    Some(&tokens[..end])
}
