//! Drizzle, from the tables that the project's code defines.

mod columns;
mod database;
mod queries;
mod relations;
mod tables;
mod validators;

use semver::Version;

use self::columns::{Column, Engine, RAW_NUMERIC};
use self::database::{Connect, Database};
use self::tables::Table;
use crate::typescript::{Evaluator, Library, Loc, Space, Value};

/// With the version that the project has of a package.
pub struct Drizzle<'a>(pub &'a dyn Fn(&str) -> Option<Version>);

impl Drizzle<'_> {
    fn is_before(&self, package: &str, minor: u64) -> bool {
        self.0(package).is_some_and(|it| it.major == 0 && it.minor < minor)
    }
}

impl<'a> Library<'a> for Drizzle<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let part = specifier.strip_prefix("drizzle-")?;
        let engine = match part {
            "zod" | "orm/zod" => {
                let is_early = part == "zod" && self.is_before(specifier, 6);
                return validators::export(ev, name, is_early).filter(|_| space == Space::Value);
            }
            "orm/pg-core" => Some(Engine::Postgres),
            "orm/mysql-core" => Some(Engine::MySql),
            "orm/sqlite-core" => Some(Engine::Sqlite),
            _ if part == "orm" || part.starts_with("orm/") => None,
            _ => return None,
        };
        match (space, engine) {
            (Space::Value, Some(Engine::Sqlite))
                if name == "numeric" && self.is_before("drizzle-orm", 41) =>
            {
                columns::builder(ev, Engine::Sqlite, RAW_NUMERIC)
            }
            (Space::Value, Some(engine)) => {
                tables::export(ev, engine, name).or_else(|| columns::builder(ev, engine, name))
            }
            (Space::Value, None) => function(ev, name),
            _ => exported_type(ev, name),
        }
    }
}

fn function<'a>(ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
    Some(match name {
        "drizzle" => ev.native(Connect { schema: Value::UNKNOWN }),
        "relations" => ev.function(relations::define),
        "getTableColumns" | "getColumns" | "getViewSelectedFields" => ev.function(|ev, call| {
            ev.downcast::<Table>(call.arg(0)).map_or(Value::UNKNOWN, |it| ev.cell(it.selection(ev)))
        }),
        "aliasedTable" => ev.function(tables::alias),
        _ => return Column::function(ev, name),
    })
}

fn exported_type<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    let is_insert = name == "InferInsertModel";
    Some(match name {
        "InferSelectModel" | "InferInsertModel" | "InferModel" => {
            ev.generic_type(move |ev, [table, mode]| match ev.downcast::<Table>(table) {
                Some(table) if is_insert || ev.text(mode) == Some("insert") => {
                    table.insert_type(ev)
                }
                Some(table) => table.row,
                None => Value::UNKNOWN,
            })
        }
        // These take the driver's types first.
        "PgDatabase" | "PgTransaction" => {
            ev.generic_type(|ev, [_, schema]| ev.native(Database { schema }))
        }
        _ if name.ends_with("Database") || name.ends_with("Transaction") => {
            ev.generic_type(|ev, [schema, _]| ev.native(Database { schema }))
        }
        _ => return None,
    })
}
