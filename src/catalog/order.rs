//! Sorting and paging. A column is sorted once, and every later query walks that order.

use std::cell::RefCell;
use std::cmp::Ordering;

use anyhow::Result;
use feruca::{Collator, Locale, Tailoring};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::column::{Column, Datum};
use super::filter::Selection;
use super::table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Asc,
    Desc,
}

impl Table {
    /// The selected rows from `offset` on. Ties, and records that lack the field, keep the catalog's order.
    pub fn page(
        &self,
        selection: &Selection,
        sort: Option<(&str, Direction)>,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<u32>> {
        let is_selected = |row: &u32| selection.0[*row as usize];
        let Some((field, direction)) = sort else {
            return Ok((0..self.record_count() as u32)
                .filter(is_selected)
                .skip(offset)
                .take(limit)
                .collect());
        };
        let column = self.column(field)?;
        let order =
            column.orders[direction as usize].get_or_init(|| self.sorted(column, direction));
        Ok(order.iter().copied().filter(is_selected).skip(offset).take(limit).collect())
    }

    fn sorted(&self, column: &Column, direction: Direction) -> Vec<u32> {
        let ranks = text_ranks(column);
        let compare = |left: &Datum, right: &Datum| {
            let within_kind = match (*left, *right) {
                (Datum::Number(left), Datum::Number(right)) => left.compare(right),
                (Datum::Text(left), Datum::Text(right)) => {
                    ranks[left as usize].cmp(&ranks[right as usize])
                }
                (Datum::Bool(left), Datum::Bool(right)) => left.cmp(&right),
                _ => Ordering::Equal,
            };
            // A price of "on request" is neither the lowest nor the highest.
            kind(left).cmp(&kind(right)).then(if direction == Direction::Asc {
                within_kind
            } else {
                within_kind.reverse()
            })
        };
        // A record with several values stands where the first of them would.
        let by_row =
            column.cells.chunk_by(|left, right| left.row == right.row).filter_map(|cells| {
                let first = cells
                    .iter()
                    .map(|cell| cell.datum)
                    .filter(|datum| kind(datum).is_some())
                    .min_by(compare)?;
                Some((first, cells[0].row))
            });
        let mut by_row = by_row.collect_vec();
        by_row.par_sort_by(|left, right| compare(&left.0, &right.0));
        let present = by_row.into_iter().map(|(_, row)| row);
        let has_value = self.rows_with(column, |cell| kind(&cell.datum).is_some());
        present
            .chain((0..self.record_count() as u32).filter(|&row| !has_value[row as usize]))
            .collect()
    }
}

/// None for what has no order.
fn kind(datum: &Datum) -> Option<u8> {
    match datum {
        Datum::Number(_) => Some(0),
        Datum::Text(_) => Some(1),
        Datum::Bool(_) => Some(2),
        Datum::Null | Datum::List | Datum::Object => None,
    }
}

/// A number for each text that orders it: by time where all are dates, else as a dictionary does.
fn text_ranks(column: &Column) -> Vec<i128> {
    if let Some(times) =
        column.instants().iter().map(|time| Some(time.as_ref()?.as_nanosecond())).collect()
    {
        return times;
    }
    thread_local! {
        static COLLATOR: RefCell<Collator> = Collator::new(Tailoring::Cldr(Locale::Root), false, true).into();
    }
    let mut texts = column.texts.iter().map(|it| &**it).enumerate().collect_vec();
    texts.par_sort_by(|left, right| COLLATOR.with_borrow_mut(|it| it.collate(left.1, right.1)));
    let mut ranks = vec![0; texts.len()];
    for ((place, _), rank) in texts.into_iter().zip(0..) {
        ranks[place] = rank;
    }
    ranks
}
