//! `DataTypes`, and what a column of each gives on each database.

use better_any::tid;

use crate::libraries::row::one_of;
use crate::libraries::selection::anything;
use crate::libraries::sql::Database;
use crate::typescript::{Call, Evaluator, Loc, Native, Value};

#[derive(Clone, Copy)]
pub struct DataType<'a> {
    name: &'a str,
    args: &'a [Value<'a>],
}
tid!(DataType<'a>);

impl<'a> Native<'a> for DataType<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.native(DataType { args: call.args, ..*self })
    }

    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        matches!(name, "UNSIGNED" | "ZEROFILL").then_some(Value::Native(self))
    }
}

pub fn data_type<'a>(ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
    name.chars()
        .all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
        .then(|| ev.native(DataType { name, args: &[] }))
}

/// `fn(…)`.
struct Expression {
    is_count: bool,
}
tid!(Expression);

impl Native<'_> for Expression {}

pub fn expression<'a>(ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
    (name == "fn").then(|| {
        ev.function(|ev, call| {
            ev.call_unknown(Value::UNKNOWN, call);
            let is_count = ev.text(call.arg(0)).is_some_and(|it| it.eq_ignore_ascii_case("count"));
            ev.native(Expression { is_count })
        })
    })
}

/// What a selected expression gives.
pub fn computed<'a>(
    ev: &Evaluator<'a>,
    expression: Value<'a>,
    database: Option<Database>,
) -> Value<'a> {
    match ev.downcast(expression) {
        Some(Expression { is_count: true }) => Database::decimal(ev, database),
        _ => anything(ev),
    }
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: &'a str,
    /// As an instance holds it, and without `null`.
    pub value: Value<'a>,
    pub is_nullable: bool,
    pub is_key: bool,
    /// A new row has it though it is not given.
    pub is_filled: bool,
    /// An option that is known only at run time decides whether it exists.
    pub is_unsure: bool,
    pub is_virtual: bool,
    pub is_decimal: bool,
    pub getter: Option<Value<'a>>,
    pub has_setter: bool,
}

impl<'a> Attribute<'a> {
    /// One that Sequelize adds by itself.
    pub fn automatic(name: &'a str, value: Value<'a>, is_nullable: bool) -> Self {
        Attribute {
            name,
            value,
            is_nullable,
            is_key: false,
            is_filled: !is_nullable,
            is_unsure: false,
            is_virtual: false,
            is_decimal: false,
            getter: None,
            has_setter: false,
        }
    }

    pub fn read(
        ev: &Evaluator<'a>,
        name: &'a str,
        written: Value<'a>,
        database: Option<Database>,
    ) -> Self {
        let ty = ev.downcast::<DataType>(ev.field(written, "type").unwrap_or(written));
        let (is_key, option) = (ev.is_set(written, "primaryKey"), |name| ev.field(written, name));
        let is_required = option("allowNull").is_some_and(|it| ev.truth(it) == Some(false));
        let value = ty.map_or(Value::PRESENT, |it| it.value(ev, option("values"), database));
        let is = |names: &[&str]| ty.is_some_and(|it| names.contains(&it.name));
        Attribute {
            is_key,
            is_filled: is_required || is_key || option("defaultValue").is_some(),
            is_virtual: is(&["VIRTUAL"]),
            is_decimal: is(&["DECIMAL", "NUMERIC", "BIGINT"]),
            getter: option("get"),
            has_setter: option("set").is_some(),
            ..Attribute::automatic(name, value, !is_required && !is_key)
        }
    }

    pub fn column(&self, ev: &Evaluator<'a>) -> Value<'a> {
        if self.is_nullable { ev.or_null(self.value) } else { self.value }
    }

    /// As the driver gives it, for `raw: true`.
    pub fn raw(&self, ev: &Evaluator<'a>, database: Option<Database>) -> Value<'a> {
        ev.map_cases(self.column(ev), &|case| match (case, database) {
            (Value::Boolean, _) => Database::boolean(ev, database),
            (Value::Date, Some(Database::Sqlite) | None) => Value::String,
            _ => case,
        })
    }
}

impl<'a> DataType<'a> {
    fn value(
        &self,
        ev: &Evaluator<'a>,
        values: Option<Value<'a>>,
        database: Option<Database>,
    ) -> Value<'a> {
        let first = self.args.first().copied().unwrap_or(Value::Undefined);
        match self.name {
            "STRING" | "CHAR" | "TEXT" | "CITEXT" | "UUID" | "DATEONLY" | "TIME" | "INET"
            | "CIDR" => Value::String,
            "INTEGER" | "SMALLINT" | "TINYINT" | "MEDIUMINT" | "FLOAT" | "REAL" | "DOUBLE" => {
                Value::Number
            }
            "BIGINT" | "DECIMAL" | "NUMERIC" => Database::decimal(ev, database),
            "BOOLEAN" => Value::Boolean,
            "DATE" => Value::Date,
            // SQLite keeps any text in it.
            "ENUM" if matches!(database, Some(Database::Sqlite) | None) => Value::String,
            "ENUM" => {
                let listed =
                    ev.text(first).map_or(first, |_| ev.list_of(self.args.iter().copied()));
                let listed = values.or(ev.field(first, "values")).unwrap_or(listed);
                one_of(ev, listed).unwrap_or(Value::String)
            }
            "ARRAY" => {
                let item = ev
                    .downcast::<DataType>(first)
                    .filter(|it| !matches!(it.name, "DECIMAL" | "NUMERIC"));
                ev.array_of(item.map_or(Value::UNKNOWN, |it| it.value(ev, values, database)))
            }
            _ => Value::PRESENT,
        }
    }
}
