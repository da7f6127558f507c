//! The builders of `select`, `insert`, `update` and `delete`, and the rows that they give.

use better_any::tid;
use itertools::Itertools;

use super::columns::Column;
use super::tables::Table;
use crate::libraries::selection::{anything, entries};
use crate::typescript::{Access, Call, Evaluator, Native, Prop, Props, Value};

/// These leave the shape of the rows as it is.
const CLAUSES: &[&str] = &[
    "$dynamic",
    "$withCache",
    "for",
    "groupBy",
    "having",
    "ignore",
    "limit",
    "offset",
    "onDuplicateKeyUpdate",
    "orderBy",
    "overridingSystemValue",
    "prepare",
    "where",
];

#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// `undefined` selects all columns. `None` for a change that returns no rows.
    fields: Option<Value<'a>>,
    sources: &'a [Source<'a>],
    is_change: bool,
    /// It inserts one row, or throws.
    gives_one: bool,
}
tid!(Query<'a>);

#[derive(Clone, Copy)]
struct Source<'a> {
    table: &'a Table<'a>,
    /// An outer join may find no row of it.
    may_be_missing: bool,
}

impl<'a> Query<'a> {
    pub fn select(fields: Value<'a>) -> Self {
        Query { fields: Some(fields), sources: &[], is_change: false, gives_one: false }
    }

    pub fn change(ev: &Evaluator<'a>, table: &'a Table<'a>) -> Self {
        let sources = ev.alloc_slice(&[Source { table, may_be_missing: false }]);
        Query { fields: None, sources, is_change: true, gives_one: false }
    }

    fn joined(&self, ev: &Evaluator<'a>, kind: &str, call: &Call<'a>) -> Self {
        let table = Table::of(ev, call.arg(0));
        ev.note_access(Access { verb: None, entity: table.entity }, call);
        let earlier = self.sources.iter().map(|it| Source {
            may_be_missing: it.may_be_missing || matches!(kind, "right" | "full"),
            ..*it
        });
        let added = Source { table, may_be_missing: matches!(kind, "left" | "full") };
        Query { sources: ev.alloc_slice(&earlier.chain([added]).collect_vec()), ..*self }
    }

    /// A table that is not seen to be joined may be joined in any way.
    fn may_miss(&self, table: &str) -> bool {
        self.sources
            .iter()
            .find(|it| it.table.name == Some(table))
            .is_none_or(|it| it.may_be_missing)
    }

    /// A selected value as a column of the result. `None` for a group of columns.
    fn column(&self, ev: &Evaluator<'a>, field: Value<'a>) -> Option<Column<'a>> {
        match ev.force(field) {
            Value::Promise(Value::Number) => Some(Column::count()),
            other => other.downcast::<Column>().map(|it| Column {
                is_nullable: it.is_nullable || it.table.is_some_and(|it| self.may_miss(it)),
                ..*it
            }),
        }
    }

    fn object(
        &self,
        ev: &Evaluator<'a>,
        fields: Value<'a>,
        value: &dyn Fn(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Value::Object(fields) = ev.force(fields) else { return anything(ev) };
        let mut props = Props::literal();
        for field in fields.props {
            let of_case =
                |case: Value<'a>| if case.is_nullish() { Value::Undefined } else { value(case) };
            props.set(Prop { value: ev.nested(|| ev.map_cases(field.value, &of_case)), ..*field });
        }
        props.rest = (!fields.exact || fields.rest.is_some()).then_some(Value::UNKNOWN);
        ev.cell(props.finish(ev))
    }

    fn field(&self, ev: &Evaluator<'a>, field: Value<'a>) -> Value<'a> {
        match self.column(ev, field) {
            Some(column) => column.read(ev),
            None => self.object(ev, field, &|it| self.field(ev, it)),
        }
    }

    /// At the top of a row, a group of one table's columns is null where the join finds nothing.
    fn top_field(&self, ev: &Evaluator<'a>, field: Value<'a>) -> Value<'a> {
        if let Some(table) = ev.downcast::<Table>(field) {
            let row = ev.cell(table.row);
            return if table.name.is_none_or(|it| self.may_miss(it)) {
                ev.or_null(row)
            } else {
                row
            };
        }
        let Value::Object(group) = ev.force(field) else { return self.field(ev, field) };
        let columns = group.props.iter().map(|it| ev.downcast::<Column>(it.value)).collect_vec();
        let is_known = entries(ev, field).is_some() && columns.iter().all(Option::is_some);
        match columns.iter().flatten().filter_map(|it| it.table).all_equal_value() {
            _ if !is_known => ev.or_null(self.field(ev, field)),
            Ok(table) if self.may_miss(table) => ev.or_null(self.object(ev, field, &|it| {
                ev.downcast::<Column>(it).map_or(Value::UNKNOWN, |it| it.read(ev))
            })),
            _ => self.field(ev, field),
        }
    }

    fn row(&self, ev: &Evaluator<'a>, fields: Value<'a>) -> Value<'a> {
        ev.map_cases(fields, &|fields| match (fields, self.sources) {
            (Value::Undefined, [only]) => ev.cell(only.table.row),
            (Value::Undefined, _) if self.is_change => Value::PRESENT,
            (Value::Undefined, all) => {
                let mut props = Props::literal();
                for Source { table, .. } in all {
                    match table.name {
                        Some(name) => {
                            props.set(Prop::new(name, self.top_field(ev, Value::Native(*table))))
                        }
                        None => props.rest = Some(Value::UNKNOWN),
                    }
                }
                ev.cell(props.finish(ev))
            }
            _ => ev.non_nullish(self.object(ev, fields, &|it| self.top_field(ev, it))),
        })
    }

    fn result(&self, ev: &Evaluator<'a>) -> Value<'a> {
        // Without `returning`, each driver reports a change in its own way.
        let Some(fields) = self.fields else { return Value::UNKNOWN };
        let row = self.row(ev, fields);
        ev.cell(if self.gives_one { ev.list_of([row]) } else { ev.array_of(row) })
    }

    fn subquery(&self, ev: &Evaluator<'a>, name: Option<&'a str>) -> Table<'a> {
        let fields = match (self.fields, self.sources) {
            (Some(Value::Undefined), [only]) => Some(only.table.selection(ev)),
            (Some(Value::Undefined), _) => None,
            (fields, _) => fields,
        };
        match fields.and_then(|it| entries(ev, it)).filter(|all| all.iter().all(|it| !it.optional))
        {
            Some(fields) => {
                let column =
                    |it: &Prop<'a>| (it.name, self.column(ev, it.value).unwrap_or(Column::open()));
                Table::new(ev, name, fields.iter().map(column), true, None)
            }
            None => Table::unknown(ev, name),
        }
    }
}

impl<'a> Native<'a> for Query<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let first = call.arg(0);
        Some(match name {
            _ if CLAUSES.contains(&name) => Value::Native(self),
            "set" => {
                let entity = self.sources.first().and_then(|it| it.table.entity);
                ev.note_access(Access { verb: Some("update"), entity }, call);
                Value::Native(self)
            }
            "from" => ev.native(self.joined(ev, "inner", call)),
            _ if let Some((kind, _)) = name.split_once("Join") => {
                ev.native(self.joined(ev, kind, call))
            }
            "values" if !call.args.is_empty() => {
                ev.native(Query { gives_one: matches!(ev.plain(first), Value::Object(_)), ..*self })
            }
            "onConflictDoUpdate"
                if entries(ev, first).is_some_and(|all| {
                    all.iter().all(|it| matches!(it.name, "target" | "set"))
                }) =>
            {
                Value::Native(self)
            }
            "onConflictDoNothing" | "onConflictDoUpdate" | "select" => {
                ev.native(Query { gives_one: false, ..*self })
            }
            "returning" => ev.native(Query { fields: Some(first), ..*self }),
            "as" => ev.native(self.subquery(ev, ev.text(first))),
            _ => return run(ev, name, call, || self.result(ev)),
        })
    }

    fn awaited(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        Some(self.result(ev))
    }
}

/// The methods that run a query. SQLite's give a promise or not by the driver, and `await` takes both.
pub fn run<'a>(
    ev: &Evaluator<'a>,
    method: &'a str,
    call: &Call<'a>,
    result: impl Fn() -> Value<'a>,
) -> Option<Value<'a>> {
    Some(match method {
        "execute" => ev.promise(result()),
        "all" | "sync" => result(),
        "get" => match result() {
            rows if matches!(ev.force(rows), Value::List(_)) => ev.member(rows, "0", call.at),
            other => other,
        },
        "then" | "finally" => ev.invoke(ev.promise(result()), method, call),
        "catch" => {
            let recover = || ev.awaited(ev.apply(call.arg(0), &[Value::Error], call.at));
            ev.promise(ev.fork(&result, recover))
        }
        _ => return None,
    })
}
