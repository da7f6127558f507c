//! Counts, statistics and the inferred schema.

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Either::{Left, Right};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::column::{Cell, Column, Datum, Position};
use super::filter::Selection;
use super::json::Number;
use super::table::Table;

/// A field with more distinct values is free text, of which samples say nothing.
const MAX_CATEGORIES: usize = 40;
const SAMPLES: usize = 8;
const NULL_GROUP: &str = "(null)";

#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    /// Where it first came up, which settles ties.
    first: (u32, usize),
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.first = if self.count == 0 { other.first } else { self.first.min(other.first) };
        self.count += other.count;
    }
}

impl Table {
    /// Each value of a field with its count, the most common first. A list counts as its items.
    pub fn count_by(
        &self,
        field: &str,
        selection: &Selection,
    ) -> Result<Vec<(Cow<'_, str>, usize)>> {
        let column = self.column(field)?;
        let is_selected = |row: usize| selection.0[row];
        let present = self.rows_with(column, |_| true);
        let missing = (0..self.record_count()).filter(|&row| is_selected(row) && !present[row]);
        let missing = missing.map(|row| Cell {
            datum: Datum::Null,
            row: row as u32,
            position: Position::Alone,
        });
        Ok(tally(
            column,
            column
                .cells
                .iter()
                .copied()
                .filter(|cell| is_selected(cell.row as usize))
                .chain(missing),
        ))
    }

    /// The count, minimum, maximum, mean and median of a field's numbers.
    pub fn numeric_summary(&self, field: &str) -> Result<Value> {
        let mut numbers = numbers(self.column(field)?.cells.iter()).collect_vec();
        let Some((min, max)) = extremes(numbers.iter().copied()) else {
            return Ok(json!({ "field": field, "count": 0 }));
        };
        let count = numbers.len();
        let mean = numbers.iter().map(|number| number.as_f64()).sum::<f64>() / count as f64;
        let (lower, &mut upper, _) =
            numbers.select_nth_unstable_by(count / 2, |left, right| left.compare(*right));
        let median = match extremes(lower.iter().copied()) {
            Some((_, below)) if count % 2 == 0 => midpoint(below, upper),
            _ => upper,
        };
        let [min, max, median] = [min, max, median].map(Value::from);
        Ok(
            json!({ "field": field, "count": count, "min": min, "max": max, "mean": rounded(mean, 2), "median": median }),
        )
    }

    /// The top-level fields and the nested ones, those that most records have first.
    pub fn fields(&self) -> (Vec<Value>, Vec<Value>) {
        let described = self.columns.iter().map(|(name, it)| (name, it, self.describe(name, it)));
        let sorted = described.sorted_by_cached_key(|(name, _, field)| {
            (Reverse(field["coverage"].as_f64().map(f64::to_bits)), name.to_lowercase())
        });
        sorted.partition_map(
            |(_, it, field)| if it.is_top_level { Left(field) } else { Right(field) },
        )
    }

    fn describe(&self, name: &str, column: &Column) -> Value {
        let cells = || column.cells.iter().filter(|cell| cell.position != Position::Item);
        let mut types: IndexMap<&str, usize> = IndexMap::new();
        for (count, name) in cells().map(|cell| type_name(cell.datum)).dedup_with_count() {
            *types.entry(name).or_default() += count;
        }
        let usual = types
            .iter()
            .filter(|(name, _)| **name != "null")
            .min_by_key(|(_, count)| Reverse(**count));
        let present =
            cells().filter(|cell| cell.datum != Datum::Null).map(|cell| cell.row).dedup().count();
        let mut field = json!({
            "name": name,
            "type": usual.map_or("null", |(name, _)| name),
            "coverage": rounded(present as f64 / self.record_count() as f64, 3),
            "types": types,
        });
        if let Some((min, max)) = extremes(numbers(cells())) {
            (field["min"], field["max"]) = (min.into(), max.into());
        }
        if column.texts.len() <= MAX_CATEGORIES {
            let words =
                cells().filter(|cell| matches!(cell.datum, Datum::Text(_) | Datum::Bool(_)));
            let samples = tally(column, words.copied());
            if !samples.is_empty() {
                field["sample_values"] =
                    samples.into_iter().take(SAMPLES).map(|(value, _)| value).collect();
            }
        }
        field
    }
}

/// Values that are spelled alike, such as 1 and "1", share a group.
fn tally(column: &Column, cells: impl Iterator<Item = Cell>) -> Vec<(Cow<'_, str>, usize)> {
    let mut texts = vec![Tally::default(); column.texts.len()];
    let mut others: FxHashMap<(u8, u64), (Cell, Tally)> = FxHashMap::default();
    for (at, cell) in cells.enumerate() {
        let one = Tally { count: 1, first: (cell.row, at) };
        let key = match cell.datum {
            Datum::Text(text) => {
                texts[text as usize].add(one);
                continue;
            }
            Datum::List => continue,
            Datum::Null => (0, u64::from(cell.position == Position::Item)),
            Datum::Bool(value) => (1, value.into()),
            Datum::Number(Number::Integer(number)) => (2, number.cast_unsigned()),
            Datum::Number(Number::Large(number)) => (3, number),
            Datum::Number(Number::Fraction(number)) => (4, number.to_bits()),
            Datum::Object => (5, 0),
        };
        others.entry(key).or_insert((cell, Tally::default())).1.add(one);
    }
    let mut groups = Vec::new();
    for (cell, tally) in others.into_values() {
        let label: Cow<str> = match cell.datum {
            Datum::Bool(value) => value.to_string().into(),
            Datum::Number(number) => Value::from(number).to_string().into(),
            Datum::Null if cell.position == Position::Item => "null".into(),
            Datum::Null => NULL_GROUP.into(),
            _ => "(object)".into(),
        };
        match column.texts.get_index_of(&*label) {
            Some(text) => texts[text].add(tally),
            None => groups.push((label, tally)),
        }
    }
    groups.extend(
        column
            .texts
            .iter()
            .map(|text| Cow::from(&**text))
            .zip(texts)
            .filter(|(_, tally)| tally.count > 0),
    );
    groups.sort_unstable_by_key(|(_, tally)| (Reverse(tally.count), tally.first));
    groups.into_iter().map(|(label, tally)| (label, tally.count)).collect()
}

fn numbers<'a>(cells: impl Iterator<Item = &'a Cell>) -> impl Iterator<Item = Number> {
    cells
        .filter_map(|cell| if let Datum::Number(number) = cell.datum { Some(number) } else { None })
}

fn extremes(numbers: impl Iterator<Item = Number>) -> Option<(Number, Number)> {
    numbers.minmax_by(|left, right| left.compare(*right)).into_option()
}

/// Exact between whole numbers, where the midpoint is whole too.
fn midpoint(low: Number, high: Number) -> Number {
    let are_whole = !matches!(low, Number::Fraction(_)) && !matches!(high, Number::Fraction(_));
    let sum = are_whole.then(|| low.whole() + high.whole()).filter(|sum| sum % 2 == 0);
    let exact = sum.and_then(|sum| Number::parse(&(sum / 2).to_string()));
    exact.unwrap_or_else(|| Number::from_f64(low.as_f64().midpoint(high.as_f64())))
}

/// To so many decimals, with a true half going away from zero.
fn rounded(number: f64, decimals: usize) -> Value {
    let nudged = if number < 0.0 { number.next_down() } else { number.next_up() };
    let is_exact_half = (number * 16.0).fract() == 0.0 && number.fract() != 0.0;
    let text = format!("{:.decimals$}", if is_exact_half { nudged } else { number });
    Number::parse(&text).map_or(Value::Null, Value::from)
}

fn type_name(datum: Datum) -> &'static str {
    match datum {
        Datum::Null => "null",
        Datum::Bool(_) => "boolean",
        Datum::Number(_) => "number",
        Datum::Text(_) => "string",
        Datum::List => "array",
        Datum::Object => "object",
    }
}
