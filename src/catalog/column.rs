//! Every value that the records have at one dotted path.

use std::sync::OnceLock;

use indexmap::IndexSet;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use rustc_hash::FxBuildHasher;

use super::json::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum {
    Null,
    Bool(bool),
    Number(Number),
    /// By its place in the column's `texts`.
    Text(u32),
    /// Its items follow as cells of their own.
    List,
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The record's one value at this path.
    Alone,
    /// A field of an object in a list: `variants.sku`.
    UnderList,
    /// An item of the list that the path names: `tags`.
    Item,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub datum: Datum,
    pub row: u32,
    pub position: Position,
}

#[derive(Default)]
pub struct Column {
    /// In the order of the records. A record that lacks the field has none.
    pub cells: Vec<Cell>,
    /// Each distinct string once, so that a test on strings runs once for each.
    pub texts: IndexSet<Box<str>, FxBuildHasher>,
    /// Some record has it as a key of its own.
    pub is_top_level: bool,
    /// The rows that have a value, ascending and descending.
    pub orders: [OnceLock<Vec<u32>>; 2],
    folded: OnceLock<Folded>,
    instants: OnceLock<Vec<Option<Timestamp>>>,
}

/// All texts in lower case and end to end, which one scan can search.
struct Folded {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// No UTF-8 text has this byte, so no match spans two texts.
const SEPARATOR: u8 = 0xFF;

impl Column {
    pub fn intern(&mut self, text: &str) -> Datum {
        let place =
            self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0);
        Datum::Text(place as u32)
    }

    /// For each text, whether it holds the needle in any case.
    pub fn texts_containing(&self, needle: &str) -> Vec<bool> {
        let Folded { bytes, ends } = self.folded.get_or_init(|| {
            let mut bytes = Vec::with_capacity(self.texts.iter().map(|text| text.len() + 1).sum());
            let ends = self.texts.iter().map(|text| {
                bytes.extend(fold(text).as_bytes());
                bytes.push(SEPARATOR);
                bytes.len()
            });
            Folded { ends: ends.collect(), bytes }
        });
        let needle = fold(needle);
        let finder = memchr::memmem::Finder::new(&needle);
        let mut found = vec![false; ends.len()];
        let (mut start, mut text) = (0, 0);
        while let Some(offset) = finder.find(&bytes[start..]).filter(|_| start < bytes.len()) {
            while ends[text] <= start + offset {
                text += 1;
            }
            found[text] = true;
            start = ends[text];
        }
        found
    }

    /// For each text, the time that it names.
    pub fn instants(&self) -> &[Option<Timestamp>] {
        self.instants.get_or_init(|| self.texts.iter().map(|text| instant(text)).collect())
    }
}

/// Lower case, without the special form of a sigma that ends a word.
fn fold(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() { lower } else { lower.replace('ς', "σ") }
}

/// An ISO 8601 date, or date and time. Without an offset it is in UTC.
pub fn instant(text: &str) -> Option<Timestamp> {
    if !matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]) {
        return None;
    }
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}
