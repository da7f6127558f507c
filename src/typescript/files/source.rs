//! A parsed file, and positions in it.

use std::path::Path;

use crate::diagnostic::{Place, SourceError};
use crate::typescript::syntax::{Body, ParseError, Pos};

pub struct Source<'a> {
    pub path: &'a str,
    /// The installed package that holds it.
    pub package: Option<&'a str>,
    /// It is compiled code of a package that is read for its schemas.
    pub(in crate::typescript) is_for_schemas: bool,
    pub(in crate::typescript) body: Result<Body<'a>, ParseError<'a>>,
    pub(super) text: &'a str,
    pub(super) line_starts: &'a [Pos],
}

/// A position in a parsed file.
#[derive(Clone, Copy)]
pub struct Loc<'a> {
    pub source: &'a Source<'a>,
    pub pos: Pos,
}

/// A [`Loc`] as a key: the address of its file, and its position.
pub type Spot = (usize, Pos);

impl PartialEq for Loc<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.pos == other.pos && std::ptr::addr_eq(self.source, other.source)
    }
}

impl Loc<'_> {
    pub fn spot(self) -> Spot {
        (std::ptr::from_ref(self.source).addr(), self.pos)
    }

    pub fn place(self) -> Place {
        let Source { path, text, line_starts, .. } = self.source;
        let line = line_starts.partition_point(|&start| start <= self.pos);
        let start = line.checked_sub(1).map_or(0, |index| line_starts[index]);
        let before = text.get(start as usize..self.pos as usize).unwrap_or_default();
        Place {
            file: path.into(),
            line: line as u32 + 1,
            column: before.chars().count() as u32 + 1,
        }
    }
}

impl<'a> Source<'a> {
    pub fn folder(&self) -> &'a Path {
        Path::new(self.path).parent().unwrap_or(Path::new(""))
    }

    pub fn start(&'a self) -> Loc<'a> {
        Loc { source: self, pos: 0 }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), text.as_bytes()).is_some()
    }

    /// Where a text first stands.
    pub fn find(&'a self, text: &str) -> Option<Loc<'a>> {
        self.text.find(text).map(|at| Loc { source: self, pos: at as Pos })
    }

    /// Why the file could not be read or parsed.
    pub fn error(&'a self) -> Option<SourceError> {
        let ParseError { message, pos } = self.body.err()?;
        Some(SourceError { place: Loc { source: self, pos }.place(), message: message.to_owned() })
    }
}

/// Our stand-ins pass for files of their packages, below a folder that no disk has.
pub const STAND_IN_FOLDER: &str = "/oas-extract/node_modules/";
const STAND_IN_FILE: &str = "/stand-in.ts";

pub fn stand_in_path(specifier: &str) -> String {
    [STAND_IN_FOLDER, specifier, STAND_IN_FILE].concat()
}

pub fn stand_in_specifier(path: &str) -> Option<&str> {
    path.strip_prefix(STAND_IN_FOLDER)?.strip_suffix(STAND_IN_FILE)
}
