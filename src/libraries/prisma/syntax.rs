//! The blocks and lines of a `.prisma` file.

use winnow::ascii::{multispace1, till_line_ending};
use winnow::combinator::{alt, delimited, fail, opt, preceded, repeat, terminated};
use winnow::token::{any, none_of, one_of, take_while};
use winnow::{Parser, Result};

/// Of brackets within an attribute.
const MAX_NESTING: usize = 16;

/// Such as `model User { … }`.
pub struct Block<'t> {
    pub keyword: &'t str,
    pub name: &'t str,
    pub lines: Vec<Line<'t>>,
}

pub struct Line<'t> {
    /// The `///` comments above and behind it.
    pub docs: Vec<&'t str>,
    pub tokens: Vec<Token<'t>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'t> {
    /// A name, or an attribute with its `@`.
    Word(&'t str),
    Text(&'t str),
    /// Brackets, with all that is in them.
    Group(&'t str),
    Sign(char),
}

impl<'t> Block<'t> {
    /// The text in a line such as `output = "../client"`.
    pub fn setting(&self, name: &str) -> Option<&'t str> {
        self.lines.iter().find_map(|line| match line.tokens[..] {
            [Token::Word(key), Token::Sign('='), Token::Text(text)] if key == name => Some(text),
            _ => None,
        })
    }
}

/// The error is the offset of the block that does not parse.
pub fn parse(text: &str) -> Result<Vec<Block<'_>>, usize> {
    let mut file = preceded(comments, repeat(0.., terminated(block, comments)));
    file.parse(text).map_err(|error| error.offset())
}

fn block<'t>(input: &mut &'t str) -> Result<Block<'t>> {
    let lines = delimited((comments, '{'), repeat(0.., line), (comments, '}'));
    let (keyword, _, name, lines) = (word, blanks, word, lines).parse_next(input)?;
    Ok(Block { keyword, name, lines })
}

fn line<'t>(input: &mut &'t str) -> Result<Line<'t>> {
    let tokens = repeat(1.., terminated(token, blanks));
    let (mut docs, tokens, last) = (comments, tokens, opt(comment)).parse_next(input)?;
    docs.extend(last.flatten());
    Ok(Line { docs, tokens })
}

fn token<'t>(input: &mut &'t str) -> Result<Token<'t>> {
    alt((
        word.map(Token::Word),
        text.map(Token::Text),
        (|input: &mut &'t str| group(input, MAX_NESTING)).map(Token::Group),
        one_of(['?', '=', ':', '!']).map(Token::Sign),
    ))
    .parse_next(input)
}

fn word<'t>(input: &mut &'t str) -> Result<&'t str> {
    take_while(1.., |it: char| it.is_alphanumeric() || "_-.@".contains(it)).parse_next(input)
}

fn text<'t>(input: &mut &'t str) -> Result<&'t str> {
    let character = alt((preceded('\\', any), none_of(['"', '\n'])));
    delimited('"', repeat::<_, _, (), _, _>(0.., character).take(), '"').parse_next(input)
}

fn group<'t>(input: &mut &'t str, depth: usize) -> Result<&'t str> {
    let Some(depth) = depth.checked_sub(1) else { return fail(input) };
    let inner = |input: &mut &'t str| group(input, depth);
    let other = none_of(['(', ')', '[', ']', '"']);
    let part = alt((text.void(), comment.void(), inner.void(), other.void()));
    let parts = repeat::<_, _, (), _, _>(0.., part);
    (one_of(['(', '[']), parts, one_of([')', ']'])).take().parse_next(input)
}

/// Skips comments and empty lines, and gives the documentation among them.
fn comments<'t>(input: &mut &'t str) -> Result<Vec<&'t str>> {
    let all: Vec<_> = repeat(0.., alt((multispace1.value(None), comment))).parse_next(input)?;
    Ok(all.into_iter().flatten().collect())
}

fn comment<'t>(input: &mut &'t str) -> Result<Option<&'t str>> {
    alt((
        preceded("///", till_line_ending).map(|doc: &'t str| Some(doc.trim())),
        preceded("//", till_line_ending).value(None),
        ("/*", winnow::token::take_until(0.., "*/"), "*/").value(None),
    ))
    .parse_next(input)
}

fn blanks(input: &mut &str) -> Result<()> {
    take_while(0.., [' ', '\t']).void().parse_next(input)
}
