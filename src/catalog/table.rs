//! The records of a catalog: their text to show them, and a column for each field to query them.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value};

use super::column::{Cell, Column, Datum, Position};
use super::json::Node;
use super::locate::{Located, is_object, locate};
use super::nearest;

const MAX_DEPTH: usize = 64;
const MAX_FIELDS: usize = 200_000;
const MAX_FIELD_BYTES: usize = 1_000;

pub struct Table {
    text: String,
    records: Vec<Range<usize>>,
    /// By dotted path.
    pub(super) columns: IndexMap<Box<str>, Column, FxBuildHasher>,
    /// Stands for every field of a catalog with no records.
    blank: Column,
    /// The keys of the object around the records.
    pub document_keys: Option<Vec<String>>,
}

impl Table {
    /// `is_lines` says that the source is known to be JSON Lines.
    pub fn parse(text: String, records_path: Option<&str>, is_lines: bool) -> Result<Table> {
        let Located { records, document_keys } = locate(&text, records_path, is_lines)?;
        let mut builder = Builder::default();
        let mut spans = Vec::with_capacity(records.len());
        for record in records {
            let start = record.get().as_ptr().addr() - text.as_ptr().addr();
            let place = || {
                format!(
                    "record {} (line {})",
                    spans.len() + 1,
                    text[..start].matches('\n').count() + 1
                )
            };
            ensure!(is_object(record), "{} is not an object", place());
            builder
                .add_children(Node::parse(record.get()).with_context(place)?, Position::Alone, 0)
                .with_context(place)?;
            builder.row += 1;
            spans.push(start..start + record.get().len());
        }
        let mut columns = builder.columns;
        columns.values_mut().for_each(|column| column.cells.shrink_to_fit());
        Ok(Table { text, records: spans, columns, blank: Column::default(), document_keys })
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    /// A misspelt field must not look like one that nothing matches.
    pub(super) fn column(&self, field: &str) -> Result<&Column> {
        match self.columns.get(field) {
            Some(column) => Ok(column),
            None if self.records.is_empty() => Ok(&self.blank),
            None => {
                let names = self.columns.keys().map(|name| &**name);
                bail!(
                    "no record has the field `{field}`; the nearest are: {}",
                    nearest(field, names)
                )
            }
        }
    }

    /// The records of these rows, whole or with only some fields.
    pub fn records(&self, rows: &[u32], fields: &[String]) -> Result<Vec<Value>> {
        fields.iter().try_for_each(|field| self.column(field).map(drop))?;
        let one = |&row: &u32| {
            let record =
                Node::parse(&self.text[self.records[row as usize].clone()])?.into_value()?;
            let picked =
                fields.iter().filter_map(|field| Some((field.clone(), pick(&record, field)?)));
            Ok(if fields.is_empty() { record } else { picked.collect::<Map<_, _>>().into() })
        };
        rows.iter().map(one).collect()
    }
}

/// The value at a dotted path. A path through a list gives a list.
fn pick(value: &Value, path: &str) -> Option<Value> {
    match value {
        Value::Array(items) => Some(items.iter().filter_map(|item| pick(item, path)).collect()),
        Value::Object(entries) => entries.get(path).cloned().or_else(|| {
            // A key may have dots of its own.
            path.match_indices('.')
                .find_map(|(at, _)| pick(entries.get(&path[..at])?, &path[at + 1..]))
        }),
        _ => None,
    }
}

#[derive(Default)]
struct Builder {
    columns: IndexMap<Box<str>, Column, FxBuildHasher>,
    row: u32,
    /// Of the value that is being added.
    path: String,
}

impl Builder {
    fn add(&mut self, json: &str, position: Position, depth: usize) -> Result<()> {
        ensure!(depth <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
        let place = match self.columns.get_index_of(self.path.as_str()) {
            Some(place) => place,
            None => {
                ensure!(
                    self.path.len() <= MAX_FIELD_BYTES,
                    "a field's path is longer than {MAX_FIELD_BYTES} bytes"
                );
                ensure!(
                    self.columns.len() < MAX_FIELDS,
                    "the records have more than {MAX_FIELDS} different fields"
                );
                self.columns.insert_full(self.path.as_str().into(), Column::default()).0
            }
        };
        let column = &mut self.columns[place];
        column.is_top_level |= depth == 1;
        let node = Node::parse(json)?;
        let datum = match &node {
            Node::Null => Datum::Null,
            Node::Bool(value) => Datum::Bool(*value),
            Node::Number(number) => Datum::Number(*number),
            Node::Text(text) => column.intern(text),
            Node::List(_) => Datum::List,
            Node::Object(_) => Datum::Object,
        };
        column.cells.push(Cell { datum, row: self.row, position });
        self.add_children(node, position, depth)
    }

    fn add_children(&mut self, node: Node, position: Position, depth: usize) -> Result<()> {
        match node {
            Node::List(items) => {
                items.iter().try_for_each(|item| self.add(item.get(), Position::Item, depth + 1))
            }
            Node::Object(entries) => {
                let position =
                    if position == Position::Alone { position } else { Position::UnderList };
                let parent = self.path.len();
                for (key, value) in entries {
                    self.path.push_str(if depth == 0 { "" } else { "." });
                    self.path.push_str(&key.0);
                    self.add(value.get(), position, depth + 1)?;
                    self.path.truncate(parent);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
