//! Raw SQL through `pg`, Knex or MikroORM: the rows that a statement gives.

mod columns;
mod database;
mod definitions;
mod expressions;
mod parse;
mod relations;
mod sqlite;

use better_any::tid;

pub use self::columns::{Columns, aliased};
pub use self::database::Database;
pub use self::expressions::{Column, SqlType};
use self::relations::Relation;
pub use self::sqlite::Sqlite;
use crate::typescript::{
    Call, Evaluator, Gap, GapKind, Library, Loc, Native, Prop, Props, Space, Value,
};

fn unknown_row<'a>() -> Value<'a> {
    Value::Unknown(Some(&Gap { kind: GapKind::Row, cause: "", remedy: "", at: None }))
}

/// The tables of a database, as far as models tell them.
pub trait Tables<'a> {
    fn columns(&'a self, ev: &Evaluator<'a>, table: &str) -> Option<Vec<(String, Column)>>;

    /// The environment variable that usually holds the database's address.
    fn variable(&self) -> &'static str;
}

/// What an expression gives by itself, as by a cast.
pub fn column_of(expression: &str) -> Option<Column> {
    let text = format!("SELECT {expression} AS value");
    Some(parse::rows_of(&text, true, false, &|_| None)?.columns.first()?.1)
}

/// For a project whose tables are not known.
pub struct NoTables;

impl<'a> Tables<'a> for NoTables {
    fn columns(&'a self, _: &Evaluator<'a>, _: &str) -> Option<Vec<(String, Column)>> {
        None
    }

    fn variable(&self) -> &'static str {
        "DATABASE_URL"
    }
}

/// The packages that run SQL, for a project with these tables.
pub struct Sql<'a>(pub &'a dyn Tables<'a>);

impl<'a> Library<'a> for Sql<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let of_type = |driver, tables| {
            Some(ev.generic_type(move |ev, _| Connection::value(ev, driver, tables)))
        };
        match (specifier, name, space) {
            ("pg", "default", Space::Value) => Some(ev.namespace(move |ev, it| self.pg(ev, it))),
            ("pg", _, Space::Value) => self.pg(ev, name),
            // A type does not tell which database it is.
            ("pg", "Pool" | "PoolClient" | "Client", Space::Type) => of_type(Driver::Pg, None),
            ("knex", "Knex", Space::Type) => of_type(Driver::Knex, None),
            (_, "EntityManager" | "SqlEntityManager", Space::Type)
                if specifier.contains("mikro-orm/") =>
            {
                of_type(Driver::MikroOrm, Some(self.0))
            }
            _ => None,
        }
    }
}

impl<'a> Sql<'a> {
    fn pg(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        let connect = move |ev: &Evaluator<'a>, call: &Call<'a>| {
            // A parser of its own changes what the columns give.
            if !ev.run_calls_of(ev.module(call.at.source.path), "setTypeParser").is_empty() {
                return Value::UNKNOWN;
            }
            let address = ev.field(call.arg(0), "connectionString").unwrap_or(call.arg(0));
            let is_projects = ev.setting_name(address) == Some(self.0.variable());
            Connection::value(ev, Driver::Pg, is_projects.then_some(self.0))
        };
        matches!(name, "Pool" | "Client").then(|| ev.function(connect))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Pg,
    Knex,
    MikroOrm,
    /// The Knex within MikroORM, which may leave dates as PostgreSQL writes them.
    MikroOrmsKnex,
}

pub struct Connection<'a> {
    driver: Driver,
    tables: Option<&'a dyn Tables<'a>>,
}
tid!(Connection<'a>);

impl<'a> Native<'a> for Connection<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        use Driver::*;
        let this = Value::Native(self);
        let callback = call.args.iter().find(|it| matches!(ev.force(**it), Value::Function(_)));
        Some(ev.promise(match (self.driver, name, callback) {
            (Knex | MikroOrmsKnex, "transaction", Some(work))
            | (MikroOrm, "transactional", Some(work)) => {
                ev.awaited(ev.apply(*work, &[this], call.at))
            }
            (Pg, "connect", None) | (Knex | MikroOrmsKnex, "transaction", None) => this,
            (MikroOrm, "fork" | "getConnection", _) => return Some(this),
            (MikroOrm, "getKnex", _) => return Some(Self::value(ev, MikroOrmsKnex, self.tables)),
            (Pg, "query", None) | (Knex | MikroOrmsKnex, "raw", _) | (MikroOrm, "execute", _) => {
                ev.note_unread(name, call);
                self.result(ev, call)
            }
            _ => return None,
        }))
    }
}

impl<'a> Connection<'a> {
    pub fn value(
        ev: &Evaluator<'a>,
        driver: Driver,
        tables: Option<&'a dyn Tables<'a>>,
    ) -> Value<'a> {
        ev.native(Connection { driver, tables })
    }

    fn result(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let given = call.arg(0);
        let is_plain = ["rowMode", "types"].iter().all(|key| ev.field(given, key).is_none());
        let text = ev.field(given, "text").filter(|_| is_plain).unwrap_or(given);
        let row = ev.map_cases(text, &|case| self.row(ev, ev.text(case), call.leading_text));
        let rows = ev.cell(ev.array_of(row));
        let result = match (self.driver, call.arg(2)) {
            // Several statements give a list of results.
            _ if ev.text(text).is_some_and(parse::may_be_several) => Value::UNKNOWN,
            (Driver::MikroOrm, Value::Undefined | Value::Str("all")) => rows,
            (Driver::MikroOrm, Value::Str("get")) => ev.or_undefined(row),
            (Driver::MikroOrm, _) => Value::UNKNOWN,
            _ => {
                let mut props = Props::literal();
                props.set(Prop::new("rowCount", ev.or_null(Value::Number)));
                props.set(Prop::new("rows", rows));
                props.add_rest(ev, Value::UNKNOWN);
                ev.cell(props.finish(ev))
            }
        };
        match (self.driver, call.type_args) {
            (Driver::Pg, [row_type, ..]) => _ = ev.typed_as(rows, ev.array_of(*row_type), call.at),
            (_, [declared, ..]) => return ev.typed_as(result, *declared, call.at),
            _ => {}
        }
        result
    }

    /// Of a statement that is known whole, or else of one whose start is.
    fn row(&self, ev: &Evaluator<'a>, whole: Option<&str>, start: Option<&str>) -> Value<'a> {
        let tables = |name: &str| self.tables?.columns(ev, name);
        let relation = whole.or(start).filter(|text| ev.spend(text.len() / 16)).and_then(|text| {
            parse::rows_of(text, whole.is_some(), self.driver != Driver::Pg, &tables)
        });
        let Some(Relation { columns, is_complete }) = relation else { return unknown_row() };
        let mut props = Props::literal();
        for (name, column) in columns {
            props.set(Prop::new(ev.alloc_str(&name), self.sent(ev, column)));
        }
        if !is_complete {
            props.add_rest(ev, Value::UNKNOWN);
        }
        ev.cell(props.finish(ev))
    }

    /// What the driver makes of a column.
    fn sent(&self, ev: &Evaluator<'a>, column: Column) -> Value<'a> {
        let value = match column.ty {
            None => return Value::UNKNOWN,
            Some(SqlType::Text | SqlType::Decimal) => Value::String,
            Some(SqlType::Integer | SqlType::Float) => Value::Number,
            Some(SqlType::Boolean) => Value::Boolean,
            Some(SqlType::Timestamp) if matches!(self.driver, Driver::Pg | Driver::Knex) => {
                Value::Date
            }
            Some(SqlType::Timestamp) => ev.union([Value::Date, Value::String]),
        };
        if column.is_nullable { ev.or_null(value) } else { value }
    }
}
