//! The kinds of database. Their drivers return the same column type in different forms.

use itertools::Itertools;

use crate::typescript::{Evaluator, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Database {
    Postgres,
    Mysql,
    Sqlite,
}

impl Database {
    /// By the name of a dialect or a driver, or by an address.
    pub fn named(name: &str) -> Option<Self> {
        match name.split(':').next()? {
            "pg" | "postgres" | "postgresql" => Some(Database::Postgres),
            "mysql" | "mysql2" => Some(Database::Mysql),
            "sqlite" | "sqlite3" | "better-sqlite3" => Some(Database::Sqlite),
            _ => None,
        }
    }

    /// The only one that a project has a driver for.
    pub fn by_drivers(depends_on: &dyn Fn(&str) -> bool) -> Option<Self> {
        let drivers = [
            "pg",
            "mysql",
            "mysql2",
            "sqlite3",
            "better-sqlite3",
            "mariadb",
            "tedious",
            "mssql",
            "oracledb",
        ];
        drivers
            .into_iter()
            .filter(|it| depends_on(it))
            .map(Database::named)
            .unique()
            .exactly_one()
            .ok()?
    }

    /// A `numeric` or a `bigint`, as a count is.
    pub fn decimal<'a>(ev: &Evaluator<'a>, database: Option<Self>) -> Value<'a> {
        match database {
            Some(Database::Postgres) => Value::String,
            Some(Database::Sqlite) => Value::Number,
            // MySQL's drivers differ, and have options for it.
            _ => ev.union([Value::Number, Value::String]),
        }
    }

    /// Where no library converts it.
    pub fn boolean<'a>(ev: &Evaluator<'a>, database: Option<Self>) -> Value<'a> {
        match database {
            Some(Database::Postgres) => Value::Boolean,
            Some(_) => Value::Number,
            None => ev.union([Value::Boolean, Value::Number]),
        }
    }
}
