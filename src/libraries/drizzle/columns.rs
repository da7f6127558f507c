//! Columns and SQL expressions, and what the driver gives for each.

use better_any::tid;

use crate::libraries::selection::anything;
use crate::libraries::sql::{self, SqlType};
use crate::typescript::{Call, Evaluator, Native, Prop, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Postgres,
    MySql,
    Sqlite,
}

/// A column, its builder, or an expression.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    /// What it holds where it is not null.
    pub value: Value<'a>,
    /// The same before `$type`, and of one item where it is an array.
    pub stored: Value<'a>,
    pub dimensions: u8,
    /// The function that built it, such as `varchar`.
    pub kind: &'a str,
    pub length: Option<f64>,
    pub is_nullable: bool,
    pub has_default: bool,
    /// It takes no value from an insert.
    pub is_generated: bool,
    pub is_foreign_key: bool,
    /// The name under which its table is joined. An expression has none.
    pub table: Option<&'a str>,
    /// How a template of `sql` starts.
    pub leading_text: Option<&'a str>,
}
tid!(Column<'a>);

const OPERATORS: &[&str] = &[
    "arrayContained",
    "arrayContains",
    "arrayOverlaps",
    "asc",
    "between",
    "desc",
    "eq",
    "exists",
    "gt",
    "gte",
    "ilike",
    "inArray",
    "isNotNull",
    "isNull",
    "like",
    "lt",
    "lte",
    "ne",
    "not",
    "notBetween",
    "notExists",
    "notIlike",
    "notInArray",
    "notLike",
];

impl<'a> Column<'a> {
    pub fn of(value: Value<'a>) -> Self {
        Column {
            value,
            stored: value,
            dimensions: 0,
            kind: "",
            length: None,
            is_nullable: true,
            has_default: false,
            is_generated: false,
            is_foreign_key: false,
            table: None,
            leading_text: None,
        }
    }

    pub fn open() -> Self {
        Column { has_default: true, ..Column::of(Value::PRESENT) }
    }

    pub fn count() -> Self {
        Column { is_nullable: false, ..Column::of(Value::Number) }
    }

    pub fn read(&self, ev: &Evaluator<'a>) -> Value<'a> {
        if self.is_nullable { ev.or_null(self.value) } else { self.value }
    }

    pub fn prop(&self, ev: &Evaluator<'a>, name: &'a str) -> Prop<'a> {
        Prop::new(name, self.read(ev))
    }

    /// One of the functions that make an expression.
    pub fn function(ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
        let open = |ev: &Evaluator<'a>, _: &Call<'a>| ev.native(Column::open());
        Some(match name {
            "count" | "countDistinct" => ev.function(|ev, _| ev.native(Column::count())),
            "sum" | "sumDistinct" | "avg" | "avgDistinct" => {
                ev.function(|ev, _| ev.native(Column::of(Value::String)))
            }
            "min" | "max" => ev.function(|ev, call| {
                let column = ev.downcast::<Column>(call.arg(0)).filter(|it| it.table.is_some());
                ev.native(column.map_or(Column::open(), |it| Column::of(it.value)))
            }),
            // Its type argument converts nothing: `sql<number>` of a count is a string.
            "sql" => ev.function_with(
                |ev, call| {
                    let leading_text = ev.text(ev.member(call.arg(0), "0", call.at));
                    ev.native(Column {
                        leading_text,
                        ..Column::written(ev, call).unwrap_or(Column::open())
                    })
                },
                move |ev, _| Some(ev.function(open)),
            ),
            "and" | "or" => ev.function(move |ev, call| ev.or_undefined(open(ev, call))),
            _ if OPERATORS.contains(&name) => ev.function(open),
            _ => return None,
        })
    }

    /// A template of `sql`, where its text shows a type that every driver gives alike.
    fn written(ev: &Evaluator<'a>, call: &Call<'a>) -> Option<Self> {
        let texts = ev.exact_values(call.arg(0))?.into_iter().map(|it| ev.text(it));
        let text = texts.collect::<Option<Vec<_>>>()?.join(" $1 ").to_lowercase();
        // Most templates are conditions, which are not worth a parse.
        let sql::Column { ty, is_nullable } =
            (text.contains("::") || text.contains("cast")).then(|| sql::column_of(&text))??;
        let value = match ty? {
            SqlType::Integer | SqlType::Float => Value::Number,
            SqlType::Text => Value::String,
            _ => return None,
        };
        Some(Column { is_nullable, ..Column::of(value) })
    }

    /// `$type` converts nothing, so it counts only where it narrows what is stored.
    fn narrowed(&self, ev: &Evaluator<'a>, ty: Value<'a>) -> Value<'a> {
        let before = self.value;
        ev.lazy(move |ev| {
            let kind = |value| std::mem::discriminant(&ev.force(value).widened());
            let stored: Vec<_> = ev.cases(before).into_iter().map(kind).collect();
            let is_narrower = ev.cases(before).iter().any(|it| it.is_open())
                || ev.cases(ev.non_nullish(ty)).into_iter().all(|it| stored.contains(&kind(it)));
            if is_narrower && !ev.force(ty).is_open() { ty } else { before }
        })
    }

    fn decoded_by(ev: &Evaluator<'a>, decoder: Value<'a>, call: &Call<'a>) -> Value<'a> {
        match ev.force(decoder) {
            Value::Global("Number") => Value::Number,
            Value::Global(_) | Value::Function(_) => ev.apply(decoder, &[Value::PRESENT], call.at),
            other => other.downcast::<Column>().map_or(Value::PRESENT, |it| it.value),
        }
    }
}

impl<'a> Native<'a> for Column<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let mut column = *self;
        match name {
            "notNull" => column.is_nullable = false,
            "primaryKey" => {
                column.is_nullable = false;
                column.has_default |= self.kind == SQLITE_INTEGER;
            }
            "default" | "defaultNow" | "defaultRandom" | "$default" | "$defaultFn"
            | "$onUpdate" | "$onUpdateFn" | "autoincrement" | "onUpdateNow" => {
                column.has_default = true
            }
            "generatedAlwaysAs" => column.is_generated = true,
            "generatedAlwaysAsIdentity" => {
                (column.is_generated, column.is_nullable) = (true, false)
            }
            "generatedByDefaultAsIdentity" => {
                (column.has_default, column.is_nullable) = (true, false)
            }
            "references" => column.is_foreign_key = true,
            "array" => {
                column.value = ev.array_of(self.value);
                column.dimensions = self.dimensions.saturating_add(1);
            }
            "$type" => column.value = self.narrowed(ev, *call.type_args.first()?),
            "mapWith" => column.value = Column::decoded_by(ev, call.arg(0), call),
            "unique" | "as" => {}
            _ => return None,
        }
        Some(ev.native(column))
    }
}

/// It has 64 bits, and as a primary key it fills itself.
pub const SQLITE_INTEGER: &str = "sqlite integer";
/// SQLite turns a text of digits into a number, which early versions of Drizzle do not turn back.
pub const RAW_NUMERIC: &str = "raw numeric";

/// A function such as `text` or `timestamp`.
pub fn builder<'a>(ev: &Evaluator<'a>, engine: Engine, name: &'a str) -> Option<Value<'a>> {
    Some(match name {
        "customType" => ev.function(|ev, call| {
            let decoder = ev.field(call.arg(0), "fromDriver");
            let value = decoder.map_or(anything(ev), |it| Column::decoded_by(ev, it, call));
            ev.function(move |ev, _| ev.native(Column::of(value)))
        }),
        "mysqlEnum" => ev.function(|ev, call| {
            ev.native(Column::of(
                call.args.last().map_or(Value::String, |it| one_of(ev, *it, call)),
            ))
        }),
        "pgEnum" => ev.function(pg_enum),
        _ => {
            stored(ev, engine, name, Some(""))?;
            ev.function(move |ev, call| ev.native(build(ev, engine, name, call)))
        }
    })
}

pub fn pg_enum<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let (members, value) = (call.arg(1), one_of(ev, call.arg(1), call));
    ev.function_with(
        move |ev, _| ev.native(Column::of(value)),
        move |ev, name| {
            (name == "enumValues").then(|| match ev.force(members) {
                Value::List(_) => ev.tuple(ev.iterate(members)),
                _ => ev.list_of(ev.cases(value)),
            })
        },
    )
}

/// Any of the strings in a list or a TypeScript enum.
fn one_of<'a>(ev: &Evaluator<'a>, members: Value<'a>, call: &Call<'a>) -> Value<'a> {
    let list = match ev.force(members) {
        Value::Object(_) => ev.apply(Value::Global("Object.values"), &[members], call.at),
        _ => members,
    };
    let texts = ev.cases(ev.element(list)).into_iter().map(|it| ev.text(it));
    match texts.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) {
        Some(texts) => ev.union(texts.into_iter().map(|it| ev.literal(Value::Str(it)))),
        None => Value::String,
    }
}

fn build<'a>(ev: &Evaluator<'a>, engine: Engine, name: &'a str, call: &Call<'a>) -> Column<'a> {
    let options = match ev.force(call.arg(0)).widened() {
        Value::String => call.arg(1),
        _ => call.args.last().copied().unwrap_or(Value::Undefined),
    };
    let mode = match ev.field(options, "mode") {
        Some(mode) => ev.text(mode),
        None => crate::libraries::selection::entries(ev, options).map(|_| ""),
    };
    let value = match (stored(ev, engine, name, mode), ev.field(options, "enum")) {
        (Some(Value::String), Some(members)) => one_of(ev, members, call),
        (value, _) => value.unwrap_or(Value::PRESENT),
    };
    let is_serial = name.ends_with("serial");
    let is_sqlites = engine == Engine::Sqlite && matches!(name, "integer" | "int");
    Column {
        kind: if is_sqlites { SQLITE_INTEGER } else { name },
        length: ev.field(options, "length").and_then(|it| ev.number(it)),
        is_nullable: !is_serial,
        has_default: is_serial,
        ..Column::of(value)
    }
}

/// `None` for a name that is no column's, and for a mode that is not known.
fn stored<'a>(
    ev: &Evaluator<'a>,
    engine: Engine,
    name: &str,
    mode: Option<&str>,
) -> Option<Value<'a>> {
    let is_sqlite = engine == Engine::Sqlite;
    Some(match (name, mode?) {
        ("json" | "jsonb", _) | ("text" | "blob", "json") => anything(ev),
        // JSON cannot write a BigInt.
        (_, "bigint") | ("blob" | "bytea" | "point" | "line" | "geometry", _) => Value::PRESENT,
        ("boolean", _) | ("integer" | "int", "boolean") => Value::Boolean,
        ("integer" | "int", "timestamp" | "timestamp_ms") if is_sqlite => Value::Date,
        ("timestamp" | "datetime" | "date", "string") => Value::String,
        ("date", "") if engine == Engine::Postgres => Value::String,
        ("timestamp" | "datetime" | "date", _) => Value::Date,
        ("bigint", "string") => Value::String,
        (RAW_NUMERIC, _) => ev.union([Value::String, Value::Number]),
        ("numeric" | "decimal", "number") => Value::Number,
        (
            "integer" | "int" | "tinyint" | "smallint" | "mediumint" | "bigint" | "serial"
            | "smallserial" | "bigserial" | "real" | "float" | "double" | "doublePrecision"
            | "year",
            _,
        ) => Value::Number,
        (
            "text" | "tinytext" | "mediumtext" | "longtext" | "varchar" | "char" | "uuid"
            | "numeric" | "decimal" | "time" | "interval" | "inet" | "cidr" | "macaddr"
            | "macaddr8" | "bit" | "sparsevec" | "binary" | "varbinary",
            _,
        ) => Value::String,
        ("vector" | "halfvec", _) => ev.array_of(Value::Number),
        _ => return None,
    })
}
