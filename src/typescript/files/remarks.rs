//! Looks up a file's comments by position. These are not stored in the lowered tree.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use memchr::memmem::Finder;

use super::{Loc, Source};
use crate::typescript::sentences::is_code;
use crate::typescript::syntax::{Comment, trailing};

/// A block comment, or a run of line comments.
#[derive(Clone, Copy)]
pub struct Remark<'a> {
    /// The inside of a block, or the lines with their `//`.
    pub text: &'a str,
    pub is_doc: bool,
}

impl<'a> Remark<'a> {
    /// As the inside of a block. Commented-out code says nothing, nor do the comments within it.
    pub fn inside(&self) -> Cow<'a, str> {
        if self.is_doc || !self.text.starts_with("//") {
            return self.text.into();
        }
        let lines = || self.text.lines().map(|line| line.trim().trim_start_matches('/').trim());
        let is_statement = |line: &str| line.starts_with("export ") && is_code(line);
        if lines().any(is_statement) { "".into() } else { lines().join("\n").into() }
    }
}

/// The comments that start a line at the margin, each with the place where it ends.
fn at_margin(text: &str) -> impl Iterator<Item = (Remark<'_>, usize)> {
    static NEXT: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n/"));
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            if let Some(open) = rest.strip_prefix("/*") {
                let inside = &open[..open.find("*/")?];
                at += inside.len() + 4;
                let doc = inside.strip_prefix('*');
                return Some((Remark { text: doc.unwrap_or(inside), is_doc: doc.is_some() }, at));
            }
            let lines = rest.split_inclusive('\n').take_while(|line| line.starts_with("//"));
            let length: usize = lines.map(str::len).sum();
            if length > 0 {
                at += length;
                let text = rest[..length].trim_end();
                return Some((Remark { text, is_doc: false }, at - (length - text.len())));
            }
            at += NEXT.find(rest.as_bytes())? + 1;
        }
    })
}

impl<'a> Source<'a> {
    /// Those between its top-level statements.
    pub fn remarks(&self) -> impl Iterator<Item = Remark<'a>> {
        at_margin(self.text).map(|(remark, _)| remark)
    }
}

/// The comments right above the line that `before` ends in, or at its start.
fn above(before: &str) -> Vec<Remark<'_>> {
    let start = before.rfind('\n').map_or(0, |it| it + 1);
    let lines = before[..start].split_inclusive('\n').rev();
    let run: usize = lines.take_while(|it| it.trim_start().starts_with("//")).map(str::len).sum();
    let plain =
        (run > 0).then(|| Remark { text: before[start - run..start].trim(), is_doc: false });
    let end = before[start..].find("*/").map_or(start - run, |it| start + it + 2);
    let block = trailing(&before[..end]).next().and_then(|it| match it {
        Comment::Doc(text) => Some(Remark { text, is_doc: true }),
        Comment::Plain(text) => before[..end]
            .trim_end_matches([' ', '\r', '\n'])
            .ends_with("*/")
            .then_some(Remark { text, is_doc: false }),
    });
    block.into_iter().chain(plain).collect()
}

impl<'a> Loc<'a> {
    fn before(self) -> &'a str {
        self.source.text.get(..self.pos as usize).unwrap_or_default()
    }

    /// The comments on what starts in this line, at any depth. A function that another returns has none.
    pub fn remarks_above(self) -> Vec<Remark<'a>> {
        let line = self.before().rsplit('\n').next().unwrap_or_default();
        if line.contains("=>") { Vec::new() } else { above(self.before()) }
    }

    /// The comments on the statement, where this line goes on with a chain of calls or their arguments.
    pub fn remarks_of_chain(self) -> Vec<Remark<'a>> {
        let depth = |line: &str| line.len() - line.trim_start().len();
        let goes_on = |line: &str| {
            line.trim_start().starts_with(['.', ')', '}', '/', '*']) || line.trim().is_empty()
        };
        let (mut rest, own) = self.before().rsplit_once('\n').unwrap_or_default();
        if !own.trim_start().starts_with(['.', ')', '}']) && !rest.trim_end().ends_with('(') {
            return Vec::new();
        }
        while let Some((before, line)) = rest.rsplit_once('\n') {
            if depth(line) <= depth(own) && !goes_on(line) {
                return above(&rest[..=before.len()]);
            }
            rest = before;
        }
        Vec::new()
    }

    /// The comment on the top-level statement that starts on this line. After an empty line, only
    /// JSDoc still belongs to it.
    pub fn remark(self) -> Option<Remark<'a>> {
        let before = self.source.text.get(..self.pos as usize)?;
        let (remark, end) = at_margin(before).last()?;
        let (gap, start) = before[end..].rsplit_once('\n').unwrap_or(("", &before[end..]));
        let is_next = gap.trim().is_empty() && (remark.is_doc || !gap.contains('\n'));
        (is_next && !start.contains(';')).then_some(remark)
    }
}
