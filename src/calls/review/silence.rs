//! A comment on a call's line, or on a line of its own above it, silences its findings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Kind;
use crate::diagnostic::Place;
use crate::project;

const MARK: &str = "oas-extract-ignore";

/// The texts of the files that have a finding.
#[derive(Default)]
pub struct Comments(BTreeMap<PathBuf, String>);

impl Comments {
    pub fn silence(&mut self, kind: Kind, place: &Place) -> bool {
        let read = || project::read_text(&place.file).unwrap_or_default();
        let text = self.0.entry(place.file.clone()).or_insert_with(read);
        let line = |number: u32| text.lines().nth(number.checked_sub(1)? as usize);
        let is_comment =
            |it: &&str| ["//", "/*", "{/*"].iter().any(|mark| it.trim().starts_with(mark));
        let lines = line(place.line).into_iter().chain(line(place.line - 1).filter(is_comment));
        lines.filter_map(|it| it.split_once(MARK)).any(|(_, rest)| {
            let words = rest.split([' ', ',', ':']).filter(|it| !it.is_empty());
            let named: Vec<_> = words.map_while(Kind::parse).collect();
            named.is_empty() || named.contains(&kind)
        })
    }
}
