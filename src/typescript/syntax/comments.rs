//! Finds the comments before a node on demand, so that the parser need not collect them all.

/// No real line comment is longer, and a minified file is one endless line.
const MAX_LINE: usize = 1000;

pub enum Comment<'a> {
    /// The inside of `/** … */`.
    Doc(&'a str),
    /// The inside of `// …` or `/* … */`.
    Plain(&'a str),
}

/// The comments that `text` ends with, the last one first.
pub fn trailing(mut text: &str) -> impl Iterator<Item = Comment<'_>> {
    std::iter::from_fn(move || {
        let (before, comment) = line_comment(text.trim_end()).or_else(|| block(text.trim_end()))?;
        text = before;
        Some(comment)
    })
}

/// Only a comment that has its line to itself, or follows a block comment, can be told from the
/// `//` in a string.
fn line_comment(text: &str) -> Option<(&str, Comment<'_>)> {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_LINE))..];
    let line = tail.rsplit('\n').next()?;
    let (start, _) = line.match_indices("//").find(|(start, _)| {
        let before = line[..*start].trim();
        before.is_empty() || before.ends_with("*/")
    })?;
    Some((&text[..text.len() - line.len() + start], Comment::Plain(&line[start + 2..])))
}

fn block(text: &str) -> Option<(&str, Comment<'_>)> {
    let open = text.strip_suffix("*/")?;
    let floor = open.rfind("*/").map_or(0, |end| end + 2);
    // The opener starts a line or follows a separator, unlike the `/**` of a glob in a string.
    let opens = |start: &usize| {
        open[floor..*start].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '{')
    };
    let last =
        |opener| open[floor..].rmatch_indices(opener).map(|(start, _)| floor + start).find(opens);
    match last("/**") {
        Some(start) => Some((&open[..start], Comment::Doc(&open[start + 3..]))),
        None => last("/*").map(|start| (&open[..start], Comment::Plain(&open[start + 2..]))),
    }
}
