//! Runs the `up` of each migration, in the order of their names, and keeps the tables that they leave.

use std::cell::Cell;

use better_any::tid;

use crate::libraries::row::one_of;
use crate::libraries::sql::Database;
use crate::typescript::{Call, Evaluator, Loc, Log, Native, Prop, Value};

struct Column<'a> {
    name: Cell<&'a str>,
    /// The method that adds it, such as `bigInteger`.
    kind: &'a str,
    values: Value<'a>,
    is_nullable: Cell<bool>,
}
tid!(Column<'a>);

struct Table<'a> {
    name: Cell<&'a str>,
    columns: Log<'a, &'a Column<'a>>,
    /// Something that is not followed may have changed it.
    is_unsure: Cell<bool>,
}
tid!(Table<'a>);

/// It stands for `knex` and for `knex.schema` in a migration.
pub struct Tables<'a>(Log<'a, &'a Table<'a>>);
tid!(Tables<'a>);

impl<'a> Tables<'a> {
    pub fn migrate(ev: &Evaluator<'a>) -> &'a Self {
        let tables = ev.alloc(Tables(Log::new(ev)));
        let is_migration = |path: &&String| {
            path.rsplit(['/', '\\']).nth(1) == Some("migrations") && !path.ends_with(".d.ts")
        };
        for path in ev.listing(ev.working_folder, "s").iter().filter(is_migration) {
            let source = ev.source(path);
            if source.error().is_none()
                && let Some(up) = ev.export(ev.module(path), "up")
            {
                ev.shared(|| ev.apply(up, &[Value::Native(tables)], source.start()));
            }
        }
        tables
    }

    fn named(&self, name: &str) -> Option<&'a Table<'a>> {
        self.0.iter().rfind(|it| it.name.get() == name)
    }

    pub fn columns(
        &self,
        ev: &Evaluator<'a>,
        table: &str,
        database: Option<Database>,
    ) -> Option<&'a [Prop<'a>]> {
        let columns = self.named(table).filter(|it| !it.is_unsure.get())?.columns.iter();
        Some(ev.alloc_slice(
            &columns.map(|it| Prop::new(it.name.get(), it.value(ev, database))).collect::<Vec<_>>(),
        ))
    }

    /// Of each table that a statement may name. One that only fills tables changes none.
    fn doubt(&self, text: Option<&str>) {
        let text = text.map(str::to_ascii_lowercase);
        let may_alter = |table: &Table| {
            text.as_ref().is_none_or(|it| {
                it.contains("alter table") && it.contains(&table.name.get().to_ascii_lowercase())
            })
        };
        self.0.iter().filter(|it| may_alter(it)).for_each(|it| it.is_unsure.set(true));
    }
}

impl<'a> Native<'a> for Tables<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        (name == "schema").then_some(Value::Native(self))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let text = ev.text(call.arg(0));
        match (name, text) {
            ("then" | "catch", _) => {
                return Some(ev.invoke(ev.promise(Value::UNKNOWN), name, call));
            }
            ("transaction", _) => _ = ev.apply(call.arg(0), &[Value::Native(self)], call.at),
            ("createTable" | "createTableIfNotExists", Some(own)) => {
                let table = ev.alloc(Table {
                    name: Cell::new(own),
                    columns: Log::new(ev),
                    is_unsure: Cell::new(false),
                });
                self.0.push(table);
                table.build(ev, call);
            }
            ("table" | "alterTable", Some(own)) => {
                self.named(own).into_iter().for_each(|it| it.build(ev, call))
            }
            ("dropTable" | "dropTableIfExists", Some(own)) => {
                self.0.retain(|it| it.name.get() != own)
            }
            ("renameTable", Some(own)) => {
                self.named(own)?.name.set(ev.text(call.arg(1)).unwrap_or_default())
            }
            ("raw" | "table" | "alterTable", _) => self.doubt(text),
            _ => return None,
        }
        Some(Value::Native(self))
    }
}

impl<'a> Table<'a> {
    fn build(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) {
        self.is_unsure.update(|was| was || !matches!(ev.force(call.arg(1)), Value::Function(_)));
        ev.apply(call.arg(1), &[Value::Native(self)], call.at);
    }

    fn add(
        &self,
        ev: &Evaluator<'a>,
        name: &'a str,
        kind: &'a str,
        values: Value<'a>,
        is_nullable: bool,
    ) -> Value<'a> {
        let column = ev.alloc(Column {
            name: Cell::new(name),
            kind,
            values,
            is_nullable: Cell::new(is_nullable),
        });
        self.columns.retain(|it| it.name.get() != name);
        self.columns.push(column);
        Value::Native(column)
    }

    fn change(&self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let name = ev.text(call.arg(0));
        let column = || self.columns.iter().find(|it| Some(it.name.get()) == name);
        match method {
            "increments" | "bigIncrements" => {
                return Some(self.add(ev, name.unwrap_or("id"), method, Value::Undefined, false));
            }
            "timestamps" => {
                let is_on = |at, key| ev.truth(ev.field(call.arg(0), key).unwrap_or(call.arg(at)));
                let names = if is_on(2, "useCamelCase")? {
                    ["createdAt", "updatedAt"]
                } else {
                    ["created_at", "updated_at"]
                };
                let is_nullable = is_on(1, "defaultToNow") != Some(true);
                names.iter().for_each(|it| {
                    _ = self.add(ev, it, "timestamp", Value::Undefined, is_nullable)
                });
            }
            "dropColumn" | "dropColumns" => {
                let names = call.args.iter().map(|it| ev.text(*it)).collect::<Option<Vec<_>>>()?;
                self.columns.retain(|it| !names.contains(&it.name.get()));
            }
            "renameColumn" => column()?.name.set(ev.text(call.arg(1))?),
            "setNullable" | "dropNullable" => column()?.is_nullable.set(method == "setNullable"),
            "index" | "unique" | "primary" | "foreign" | "comment" | "check" | "engine"
            | "charset" | "collate" | "dropIndex" | "dropUnique" | "dropPrimary"
            | "dropForeign" | "dropChecks" => {}
            _ => return Some(self.add(ev, name?, method, call.arg(1), true)),
        }
        Some(Value::UNKNOWN)
    }
}

impl<'a> Native<'a> for Table<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let result = self.change(ev, name, call);
        self.is_unsure.update(|was| was || result.is_none());
        result
    }
}

impl<'a> Native<'a> for Column<'a> {
    fn invoke(&'a self, _: &Evaluator<'a>, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        if matches!(name, "notNullable" | "notNull" | "primary" | "nullable") {
            self.is_nullable.set(name == "nullable");
        }
        Some(Value::Native(self))
    }
}

impl<'a> Column<'a> {
    fn value(&self, ev: &Evaluator<'a>, database: Option<Database>) -> Value<'a> {
        let value = match self.kind {
            "string" | "text" | "uuid" | "varchar" | "time" => Value::String,
            "increments" | "integer" | "smallint" | "tinyint" | "float" | "double" => Value::Number,
            "decimal" | "bigInteger" | "bigint" | "bigIncrements" => {
                Database::decimal(ev, database)
            }
            "boolean" => Database::boolean(ev, database),
            "enu" | "enum" => one_of(ev, self.values).unwrap_or(Value::String),
            // SQLite keeps what it was given: a text, or a `Date` as a number.
            "date" | "datetime" | "dateTime" | "timestamp" => match database {
                Some(Database::Postgres) => Value::Date,
                _ => ev.union([Value::String, Value::Number]),
            },
            _ => Value::PRESENT,
        };
        if self.is_nullable.get() { ev.or_null(value) } else { value }
    }
}
