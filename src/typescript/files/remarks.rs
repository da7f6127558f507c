//! The comments of a file that are asked for by their place, and not kept in its tree.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Loc, Source};
use crate::typescript::sentences::is_code;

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
            at += rest.find('\n')? + 1;
        }
    })
}

impl<'a> Source<'a> {
    /// Those between its top-level statements.
    pub fn remarks(&self) -> impl Iterator<Item = Remark<'a>> {
        at_margin(self.text).map(|(remark, _)| remark)
    }
}

impl<'a> Loc<'a> {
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
