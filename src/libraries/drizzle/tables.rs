//! Tables, and what stands in their place: aliases, views and subqueries.

use better_any::tid;
use heck::ToUpperCamelCase;

use super::columns::{self, Column, Engine};
use super::database::Database;
use crate::api::english::singular;
use crate::typescript::{Call, Evaluator, Loc, Native, Prop, Props, Value};

#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// Its name in SQL, or its alias. `None` where that is not known.
    pub name: Option<&'a str>,
    /// What its rows are called. A subquery's have no name.
    pub entity: Option<&'a str>,
    pub columns: &'a [(&'a str, Column<'a>)],
    /// It has no columns but these.
    pub is_complete: bool,
    /// One object for all whole rows, so that they share a component.
    pub row: Value<'a>,
}
tid!(Table<'a>);

impl<'a> Table<'a> {
    pub fn new(
        ev: &Evaluator<'a>,
        name: Option<&'a str>,
        columns: impl IntoIterator<Item = (&'a str, Column<'a>)>,
        is_complete: bool,
        label: Option<(&'a str, Loc<'a>)>,
    ) -> Self {
        let table = Some(name.unwrap_or_default());
        let columns: Vec<_> =
            columns.into_iter().map(|(key, it)| (key, Column { table, ..it })).collect();
        let mut row = Props::literal();
        columns.iter().for_each(|(key, column)| row.set(column.prop(ev, key)));
        (row.label, row.rest) = (label, (!is_complete).then_some(Value::UNKNOWN));
        let (entity, columns) = (label.map(|(it, _)| it), ev.alloc_slice(&columns));
        Table { name, entity, columns, is_complete, row: row.finish(ev) }
    }

    /// One of which nothing is known.
    pub fn unknown(ev: &Evaluator<'a>, name: Option<&'a str>) -> Self {
        Table::new(ev, name, [], false, None)
    }

    pub fn of(ev: &Evaluator<'a>, value: Value<'a>) -> &'a Self {
        ev.downcast(value).unwrap_or_else(|| ev.alloc(Table::unknown(ev, None)))
    }

    /// Its columns, as `select` takes them.
    pub fn selection(&self, ev: &Evaluator<'a>) -> Value<'a> {
        self.object(ev, |key, column| Some(Prop::new(key, ev.native(*column))))
    }

    pub fn insert_type(&self, ev: &Evaluator<'a>) -> Value<'a> {
        self.object(ev, |key, column| {
            let optional = column.is_nullable || column.has_default;
            (!column.is_generated).then(|| Prop { optional, ..column.prop(ev, key) })
        })
    }

    pub fn object(
        &self,
        ev: &Evaluator<'a>,
        prop: impl Fn(&'a str, &'a Column<'a>) -> Option<Prop<'a>>,
    ) -> Value<'a> {
        let mut props = Props::literal();
        self.columns.iter().filter_map(|(key, it)| prop(key, it)).for_each(|it| props.set(it));
        props.rest = (!self.is_complete).then_some(Value::UNKNOWN);
        props.finish(ev)
    }
}

impl<'a> Native<'a> for Table<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "$inferSelect" => Some(self.row),
            "$inferInsert" => Some(self.insert_type(ev)),
            _ => self.columns.iter().find(|(key, _)| *key == name).map(|(_, it)| Value::Native(it)),
        }
    }

    fn invoke(&'a self, _: &Evaluator<'a>, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        // A view that lists its columns is a table, whatever its query.
        matches!(name, "enableRLS" | "existing" | "as" | "with").then_some(Value::Native(self))
    }
}

pub fn export<'a>(ev: &Evaluator<'a>, engine: Engine, name: &'a str) -> Option<Value<'a>> {
    let short = ["pg", "mysql", "sqlite"].iter().find_map(|it| name.strip_prefix(it));
    Some(match short.unwrap_or(name) {
        "Table" | "table" => ev.function(move |ev, call| define(ev, engine, call)),
        // The prefix that it adds is no part of a joined row's keys.
        "TableCreator" => {
            ev.function(move |ev, _| ev.function(move |ev, call| define(ev, engine, call)))
        }
        "View" | "MaterializedView" | "view" | "materializedView" => {
            ev.function(move |ev, call| match call.args {
                [name] => named_query(ev, *name),
                _ => define(ev, engine, call),
            })
        }
        "Schema" => ev.function(move |ev, _| {
            ev.namespace(move |ev, name| match name {
                "enum" => Some(ev.function(columns::pg_enum)),
                _ => export(ev, engine, name),
            })
        }),
        "alias" => ev.function(alias),
        _ => return None,
    })
}

fn define<'a>(ev: &Evaluator<'a>, engine: Engine, call: &Call<'a>) -> Value<'a> {
    let builders = ev.namespace(move |ev, name| columns::builder(ev, engine, name));
    let given = match ev.force(call.arg(1)) {
        Value::Function(_) => ev.apply(call.arg(1), &[builders], call.at),
        _ => call.arg(1),
    };
    let name = ev.text(call.arg(0));
    let Value::Object(given) = ev.force(given) else { return ev.native(Table::unknown(ev, name)) };
    let column =
        |it: &Prop<'a>| (it.name, ev.downcast(it.value).copied().unwrap_or(Column::open()));
    let sure = given.props.iter().filter(|it| !it.optional);
    let is_complete =
        given.exact && given.rest.is_none() && sure.clone().count() == given.props.len();
    let entity = name.map(|it| singular(it).to_upper_camel_case()).filter(|it| !it.is_empty());
    let label = entity.map(|it| (ev.alloc_str(&it), call.at));
    ev.native(Table::new(ev, name, sure.map(column), is_complete, label))
}

pub fn alias<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let table = Table::of(ev, call.arg(0));
    let renamed = Table::new(ev, ev.text(call.arg(1)), table.columns.iter().copied(), true, None);
    ev.native(Table { name: renamed.name, columns: renamed.columns, ..*table })
}

/// `pgView(name)` or `db.$with(name)`, which gets its query through `as`.
pub fn named_query<'a>(ev: &Evaluator<'a>, name: Value<'a>) -> Value<'a> {
    let define = move |ev: &Evaluator<'a>, call: &Call<'a>| {
        let query = match ev.force(call.arg(0)) {
            Value::Function(_) => {
                ev.apply(call.arg(0), &[ev.native(Database { schema: Value::UNKNOWN })], call.at)
            }
            other => other,
        };
        ev.apply_method(query, "as", &[name], call.at)
    };
    ev.namespace(move |ev, method| (method == "as").then(|| ev.function(define)))
}
