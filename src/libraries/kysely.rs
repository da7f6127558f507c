//! Kysely: rows by the type of its tables, and by what a query selects.

use better_any::tid;
use heck::ToLowerCamelCase;

use super::query::{Builder, Query, Role, Step};
use super::row::{props_of, row, rows};
use super::selection::anything;
use super::sql::{Columns, Database, aliased};
use crate::api::words::is_among;
use crate::typescript::{
    Access, Call, Evaluator, Library, Loc, Native, Presence, Prop, Space, Value,
};

const STARTS: &str = "selectFrom insertInto updateTable deleteFrom";
const FILTERS: &str = "$castTo $narrowType $assertType $notNull columns distinct distinctOn expression forUpdate \
    groupBy having havingRef limit offset onConflict onDuplicateKeyUpdate orderBy skipLocked where whereRef";
const SHAPES: &str = "selectFrom insertInto updateTable deleteFrom select selectAll returning returningAll \
    innerJoin leftJoin rightJoin fullJoin crossJoin innerJoinLateral leftJoinLateral values set";
const RUNS: &str = "execute executeTakeFirst executeTakeFirstOrThrow";

/// With the only database that the project has a driver for.
pub struct Kysely(pub Option<Database>);

impl<'a> Library<'a> for Kysely {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let client = move |ev: &Evaluator<'a>, tables, is_camel| {
            ev.native(Client { tables, database: self.0, is_camel })
        };
        Some(match (specifier, name, space) {
            ("kysely", "Kysely", Space::Value) => ev.function(move |ev, call| {
                let plugins = ev.field(call.arg(0), "plugins").map_or(&[][..], |it| ev.iterate(it));
                // Any other plugin may change the rows.
                match plugins.iter().all(|it| ev.downcast::<CamelCase>(it.value).is_some()) {
                    true => client(
                        ev,
                        call.type_args.first().copied().unwrap_or(Value::UNKNOWN),
                        Some(!plugins.is_empty()),
                    ),
                    false => Value::UNKNOWN,
                }
            }),
            ("kysely", "CamelCasePlugin", Space::Value) => {
                ev.function(|ev, _| ev.native(CamelCase))
            }
            ("kysely", "Kysely" | "Transaction" | "ExpressionBuilder", Space::Type) => {
                ev.generic_type(move |ev, [tables, _]| client(ev, tables, None))
            }
            (
                "kysely",
                "ColumnType" | "Generated" | "GeneratedAlways" | "JSONColumnType" | "Selectable",
                Space::Type,
            ) => ev.generic_type(|_, [selected, _]| selected),
            ("kysely/helpers/postgres", "jsonArrayFrom" | "jsonObjectFrom", Space::Value) => ev
                .function(move |ev, call| {
                    let one = within_json(ev, call.arg(0), call.at).unwrap_or(Value::PRESENT);
                    ev.native(Expression {
                        alias: None,
                        value: if name == "jsonArrayFrom" {
                            rows(ev, one)
                        } else {
                            ev.or_null(one)
                        },
                    })
                }),
            _ => return None,
        })
    }
}

struct CamelCase;
tid!(CamelCase);

impl Native<'_> for CamelCase {}

/// JSON has numbers for `bigint` and `numeric`, and its own form of dates.
fn within_json<'a>(ev: &Evaluator<'a>, query: Value<'a>, at: Loc<'a>) -> Option<Value<'a>> {
    let loosen = |case| match ev.force(case) {
        Value::String => ev.union([Value::String, Value::Number]),
        Value::Date => Value::String,
        _ => case,
    };
    let plain = ev.element(ev.awaited(ev.downcast::<Query>(query)?.invoke(
        ev,
        "execute",
        &Call::new(&[], at),
    )?));
    let fields =
        props_of(ev, plain).iter().map(|it| Prop { value: ev.map_cases(it.value, &loosen), ..*it });
    Some(row(ev, fields))
}

struct Expression<'a> {
    alias: Option<&'a str>,
    value: Value<'a>,
}
tid!(Expression<'a>);

impl<'a> Native<'a> for Expression<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "as" => Some(ev.native(Expression { alias: ev.text(call.arg(0)), ..*self })),
            "distinct" | "filterWhere" | "$castTo" | "$notNull" => Some(Value::Native(self)),
            _ => None,
        }
    }
}

/// The database, a transaction, or the builder of expressions that a callback gets.
struct Client<'a> {
    tables: Value<'a>,
    database: Option<Database>,
    /// A type does not tell.
    is_camel: Option<bool>,
}
tid!(Client<'a>);

impl<'a> Native<'a> for Client<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let giving = |ev: &Evaluator<'a>, value| {
            ev.function(move |ev, _| ev.native(Expression { alias: None, value }))
        };
        Some(match name {
            _ if is_among(STARTS, name) => {
                ev.function(move |ev, call| Query::start(ev, self, name, call))
            }
            "transaction" => ev.function(move |ev, _| {
                let execute = ev.function(move |ev, call| {
                    ev.promise(ev.awaited(ev.apply(call.arg(0), &[Value::Native(self)], call.at)))
                });
                ev.object(&[Prop::new("execute", execute)])
            }),
            // Their type arguments convert nothing.
            "fn" => ev.namespace(move |ev, name| match name {
                "count" | "countAll" => Some(giving(ev, Database::decimal(ev, self.database))),
                "sum" | "avg" | "min" | "max" => Some(giving(ev, anything(ev))),
                _ => None,
            }),
            _ => ev.unread_package("kysely", "", at),
        })
    }
}

impl<'a> Client<'a> {
    fn select(
        &'a self,
        ev: &Evaluator<'a>,
        columns: &mut Columns<'a>,
        given: Value<'a>,
        at: Loc<'a>,
    ) {
        match (ev.text(given), ev.force(given)) {
            (Some(text), _) => columns.select(ev, text),
            (_, Value::Function(_)) => {
                self.select(ev, columns, ev.apply(given, &[Value::Native(self)], at), at)
            }
            (_, Value::List(list)) => {
                for it in ev.items(list) {
                    self.select(
                        ev,
                        columns,
                        if it.presence == Presence::One { it.value } else { Value::UNKNOWN },
                        at,
                    );
                }
            }
            (_, other) if let Some(&Expression { alias: Some(name), value }) = other.downcast() => {
                columns.row.set(Prop::new(name, value))
            }
            _ => columns.row.add_rest(ev, Value::UNKNOWN),
        }
    }

    fn row(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Value<'a> {
        let mut columns = Columns::default();
        let find = |name: &str| {
            Some(props_of(ev, ev.field(self.tables, name)?)).filter(|it| !it.is_empty())
        };
        for Step { name, call } in
            steps.iter().filter(|it| is_among(STARTS, it.name) || it.name.contains("Join"))
        {
            columns.add_table(name, ev.text(call.arg(0)), find);
        }
        for Step { name, call } in steps {
            match *name {
                "select" | "returning" => self.select(ev, &mut columns, call.arg(0), call.at),
                "selectAll" | "returningAll" if call.args.is_empty() => columns.select(ev, "*"),
                "selectAll" | "returningAll" => {
                    columns.select_as(ev, &format!("{}.*", ev.text(call.arg(0)).unwrap_or("?")), "")
                }
                _ => {}
            }
        }
        for it in columns.row.iter_mut().filter(|it| it.name.contains('_')) {
            match self.is_camel {
                Some(true) => it.name = ev.alloc_str(&it.name.to_lower_camel_case()),
                // A table's type has the names that come out, but an alias may not.
                None => {
                    it.optional |= props_of(ev, self.tables)
                        .iter()
                        .all(|table| ev.field(table.value, it.name).is_none())
                }
                Some(false) => {}
            }
        }
        ev.cell(columns.row.finish(ev))
    }
}

impl<'a> Builder<'a> for Client<'a> {
    fn role(&'a self, name: &str) -> Option<Role> {
        match name {
            "$call" => Some(Role::Lends),
            "$if" => Some(Role::LendsIf),
            _ => Role::among(name, [FILTERS, SHAPES, RUNS]),
        }
    }

    fn is_immutable(&self) -> bool {
        true
    }

    fn runs_when_awaited(&self) -> bool {
        false
    }

    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>> {
        // Without `returning`, a change gives counts as `BigInt`s.
        (steps[0].name == "selectFrom" || steps.iter().any(|it| it.name.starts_with("returning")))
            .then_some(())?;
        let one = self.row(ev, steps);
        Some(match steps.last()?.name {
            "execute" => rows(ev, one),
            "executeTakeFirst" => ev.or_undefined(one),
            _ => one,
        })
    }

    fn access(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a> {
        let verb =
            ["insert", "update", "delete"].into_iter().find(|it| steps[0].name.starts_with(it));
        Access { verb, entity: ev.text(steps[0].call.arg(0)).map(|it| aliased(it).0) }
    }
}
