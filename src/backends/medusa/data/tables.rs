//! The tables that Medusa makes of models, as raw SQL sees them.

use itertools::Itertools;

use super::Entities;
use super::models::{ColumnKind, Model};
use crate::libraries::sql::{Column, SqlType, Tables};
use crate::typescript::{Evaluator, Prop, Value};

impl<'a> Tables<'a> for Entities<'a> {
    fn columns(&'a self, ev: &Evaluator<'a>, table: &str) -> Option<Vec<(String, Column)>> {
        let is_stored_there = |model: &&Model| model.table == Some(table);
        let model = ev.shared(|| {
            let own = self.own_entities(ev).values().copied().filter(is_stored_there);
            own.at_most_one().ok()?.or_else(|| self.core_entity(ev, table).filter(is_stored_there))
        })?;
        // What could not be evaluated may be a relation, and no column.
        let known =
            model.row(ev).props.iter().filter(|prop| !prop.optional || !prop.value.is_open());
        Some(known.map(|prop| (prop.name.to_owned(), column(ev, model, prop))).collect())
    }

    fn variable(&self) -> &'static str {
        "DATABASE_URL"
    }
}

fn column<'a>(ev: &Evaluator<'a>, model: &Model<'a>, prop: &Prop<'a>) -> Column {
    let declared = model.column(ev, prop.name);
    let builder = declared.map_or("", |it| it.builder);
    // Core's migrations are written by hand. They allow more nulls than its models do, and make some
    // counters `bigint`.
    let is_cores = model.module().is_some();
    let of_case = |case: Value<'a>| match ev.force(case) {
        Value::String | Value::Literal(Value::Str(_)) => Some(SqlType::Text),
        Value::Number if builder == "autoincrement" && is_cores => None,
        Value::Number if builder == "float" => Some(SqlType::Float),
        Value::Number => Some(SqlType::Integer),
        Value::Boolean => Some(SqlType::Boolean),
        Value::Date => Some(SqlType::Timestamp),
        _ => None,
    };
    let ty = match declared.map(|it| it.kind) {
        Some(ColumnKind::BigNumber) => Some(SqlType::Decimal),
        _ => {
            let cases = ev.cases(ev.non_nullish(prop.value));
            cases.into_iter().map(of_case).all_equal_value().ok().flatten()
        }
    };
    let is_nullable = ev.cases(prop.value).iter().any(|case| case.is_nullish());
    Column { ty, is_nullable: is_nullable || (is_cores && prop.name != "id") }
}
