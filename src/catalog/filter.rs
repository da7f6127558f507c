//! The filter grammar: `eq`, `min`, `max`, `has` and `contains`, joined by AND.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value};

use super::column::{Cell, Column, Datum, Position, instant};
use super::json::Number;
use super::table::Table;
use crate::document::tree::{self, one_or_many};

const KEYS: [&str; 5] = ["eq", "min", "max", "has", "contains"];
/// Each costs a pass over a column.
const MAX_CONDITIONS: usize = 200;

/// For each record, whether it matches.
pub struct Selection(pub(super) Vec<bool>);

impl Selection {
    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&matches| matches).count()
    }

    fn narrow(&mut self, matching: &[bool]) {
        self.0.iter_mut().zip(matching).for_each(|(kept, matches)| *kept &= matches);
    }
}

impl Table {
    pub fn select(&self, filter: &Map<String, Value>) -> Result<Selection> {
        validate(filter)?;
        let part = |key: &str| filter.get(key).and_then(Value::as_object).into_iter().flatten();
        let mut selection = Selection(vec![true; self.record_count()]);
        for (field, wanted) in part("eq") {
            selection.narrow(
                &self.equal(self.column(field)?, wanted).with_context(|| format!("eq.{field}"))?,
            );
        }
        for field in part("min").chain(part("max")).map(|(field, _)| field).unique() {
            let bound = |key: &str| filter.get(key).and_then(|bounds| bounds.get(field));
            selection.narrow(&self.between(field, bound("min"), bound("max"))?);
        }
        for (field, wanted) in part("has") {
            let column = self.column(field)?;
            let wanted = one_or_many(wanted);
            if wanted.is_empty() {
                selection.narrow(&self.rows_with(column, |cell| {
                    cell.datum == Datum::List || cell.position != Position::Alone
                }));
            }
            for wanted in wanted {
                let wanted = datum(column, wanted).with_context(|| format!("has.{field}"))?;
                selection.narrow(&self.rows_holding(column, wanted, Position::Alone));
            }
        }
        for (field, needle) in part("contains") {
            selection.narrow(&self.containing(field, needle)?);
        }
        Ok(selection)
    }

    /// The rows whose key is this text, or a number or boolean that is spelled so.
    pub fn rows_with_key(&self, field: &str, key: &str) -> Result<Vec<u32>> {
        let column = self.column(field).context("the key field is set by --key (CATALOG_KEY)")?;
        let text = column.texts.get_index_of(key).map(|place| Datum::Text(place as u32));
        let number = Number::parse(key).filter(|&number| {
            serde_json::to_string(&Value::from(number)).is_ok_and(|it| it == key)
        });
        let wanted = [text, number.map(Datum::Number), key.parse().ok().map(Datum::Bool)]
            .into_iter()
            .flatten()
            .collect_vec();
        let cells = column
            .cells
            .iter()
            .filter(|cell| wanted.contains(&cell.datum) && cell.position != Position::Item);
        Ok(cells.map(|cell| cell.row).dedup().collect())
    }

    pub(super) fn rows_with(&self, column: &Column, test: impl Fn(&Cell) -> bool) -> Vec<bool> {
        let mut rows = vec![false; self.record_count()];
        mark(&mut rows, column, test);
        rows
    }

    /// The rows that have this very value, in any position but one.
    fn rows_holding(&self, column: &Column, wanted: Option<Datum>, except: Position) -> Vec<bool> {
        match wanted {
            // The usual case, spelled so that it compiles to a loop with no branch.
            Some(Datum::Text(wanted)) => self.rows_with(column, |cell| {
                matches!(cell.datum, Datum::Text(text) if text == wanted)
                    & (cell.position != except)
            }),
            _ => {
                self.rows_with(column, |cell| Some(cell.datum) == wanted && cell.position != except)
            }
        }
    }

    fn equal(&self, column: &Column, wanted: &Value) -> Result<Vec<bool>> {
        let mut rows = self.rows_holding(column, datum(column, wanted)?, Position::Item);
        if wanted.is_null() {
            let present = self.rows_with(column, |_| true);
            rows.iter_mut().zip(present).for_each(|(matches, is_present)| *matches |= !is_present);
        }
        Ok(rows)
    }

    /// One and the same value must lie within both bounds.
    fn between(&self, field: &str, min: Option<&Value>, max: Option<&Value>) -> Result<Vec<bool>> {
        let column = self.column(field)?;
        if min.into_iter().chain(max).all(Value::is_number) {
            let (min, max) = (min.and_then(Number::of), max.and_then(Number::of));
            let within = |number: Number| {
                min.is_none_or(|min| number.compare(min) != Ordering::Less)
                    && max.is_none_or(|max| number.compare(max) != Ordering::Greater)
            };
            return Ok(self.rows_with(
                column,
                |cell| matches!(cell.datum, Datum::Number(number) if within(number)),
            ));
        }
        let min = min.map_or(Ok(Timestamp::MIN), |bound| date_bound("min", field, bound))?;
        let max = max.map_or(Ok(Timestamp::MAX), |bound| date_bound("max", field, bound))?;
        let within = column
            .instants()
            .iter()
            .map(|time| time.is_some_and(|time| (min..=max).contains(&time)))
            .collect_vec();
        Ok(self.rows_with(
            column,
            |cell| matches!(cell.datum, Datum::Text(text) if within[text as usize]),
        ))
    }

    fn containing(&self, field: &str, needle: &Value) -> Result<Vec<bool>> {
        ensure!(!needle.is_array() && !needle.is_object(), "contains.{field} must be a string");
        let needle = tree::text(needle);
        let is_any = field == "*";
        let columns =
            if is_any { self.columns.values().collect() } else { vec![self.column(field)?] };
        let mut rows = vec![false; self.record_count()];
        for column in columns {
            let found = column.texts_containing(&needle);
            if found.contains(&true) {
                mark(&mut rows, column, |cell| {
                    matches!(cell.datum, Datum::Text(text) if found[text as usize])
                        && !(is_any && cell.position == Position::Item)
                });
            }
        }
        Ok(rows)
    }
}

fn mark(rows: &mut [bool], column: &Column, test: impl Fn(&Cell) -> bool) {
    column.cells.iter().for_each(|cell| rows[cell.row as usize] |= test(cell));
}

fn validate(filter: &Map<String, Value>) -> Result<()> {
    let mut count = 0;
    for (key, conditions) in filter {
        ensure!(
            KEYS.contains(&key.as_str()),
            "unknown filter key `{key}`; the valid keys are {}. A field goes inside one: {{\"eq\": {{\"{key}\": …}}}}",
            KEYS.join(", ")
        );
        ensure!(
            conditions.is_object() || conditions.is_null(),
            "`{key}` must be an object of fields and values"
        );
        let values = conditions.as_object().into_iter().flat_map(Map::values);
        count += values.map(|value| value.as_array().map_or(1, Vec::len)).sum::<usize>();
    }
    ensure!(count <= MAX_CONDITIONS, "the filter has more than {MAX_CONDITIONS} conditions");
    Ok(())
}

/// None for a string that the column lacks.
fn datum(column: &Column, value: &Value) -> Result<Option<Datum>> {
    Ok(match value {
        Value::Null => Some(Datum::Null),
        Value::Bool(value) => Some(Datum::Bool(*value)),
        Value::Number(_) => Number::of(value).map(Datum::Number),
        Value::String(text) => {
            column.texts.get_index_of(text.as_str()).map(|place| Datum::Text(place as u32))
        }
        _ => bail!(
            "expected a string, number, boolean or null; use `has` for lists, and dotted paths for objects"
        ),
    })
}

/// A day as the upper bound lasts until its end.
fn date_bound(key: &str, field: &str, bound: &Value) -> Result<Timestamp> {
    let text = bound.as_str().unwrap_or_default();
    let start = instant(text).with_context(|| {
        format!("{key}.{field} is {bound}, but a field's bounds must be numbers, or ISO dates such as \"2025-01-31\"")
    })?;
    let rest_of_day = SignedDuration::from_hours(24) - SignedDuration::from_nanos(1);
    let is_whole_day = key == "max" && text.len() == "2025-01-31".len();
    Ok(if is_whole_day { start.checked_add(rest_of_day).unwrap_or(Timestamp::MAX) } else { start })
}
