//! `db`, and a transaction.

use better_any::tid;

use super::columns::Column;
use super::queries::Query;
use super::relations::Finder;
use super::tables::{Table, named_query};
use crate::typescript::{Access, Call, Evaluator, Loc, Native, Value};

/// The function `drizzle`.
pub struct Connect<'a> {
    /// Its type argument.
    pub schema: Value<'a>,
}
tid!(Connect<'a>);

impl<'a> Native<'a> for Connect<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let given = call.args.last().and_then(|options| ev.field(*options, "schema"));
        ev.native(Database { schema: given.unwrap_or(self.schema) })
    }

    fn instantiate(&'a self, ev: &Evaluator<'a>, args: &[Value<'a>], _: Loc<'a>) -> Value<'a> {
        ev.native(Connect { schema: args.first().copied().unwrap_or(self.schema) })
    }
}

pub struct Database<'a> {
    /// The module or object with the tables and relations that `db.query` knows.
    pub schema: Value<'a>,
}
tid!(Database<'a>);

impl<'a> Native<'a> for Database<'a> {
    fn is_twin_of(&self, other: Value<'a>) -> bool {
        other.downcast::<Database>().is_some_and(|it| it.schema.is(self.schema))
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let schema = self.schema;
        (name == "query").then(|| {
            ev.namespace(move |ev, key| {
                Some(ev.native(Finder { schema, table: ev.downcast(ev.member(schema, key, at))? }))
            })
        })
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(match name {
            "select" | "selectDistinct" => ev.native(Query::select(call.arg(0))),
            "selectDistinctOn" => ev.native(Query::select(call.arg(1))),
            "insert" | "update" | "delete" => {
                let table = Table::of(ev, call.arg(0));
                // An update is noted with its values.
                if name != "update" {
                    let verb = if name == "insert" { "create" } else { name };
                    ev.note_access(Access { verb: Some(verb), entity: table.entity }, call);
                }
                ev.native(Query::change(ev, table))
            }
            "$count" => {
                ev.note_access(
                    Access { verb: None, entity: Table::of(ev, call.arg(0)).entity },
                    call,
                );
                ev.promise(Value::Number)
            }
            "execute" | "run" | "all" | "get" => {
                let mut statement = *call;
                statement.leading_text =
                    ev.downcast::<Column>(call.arg(0)).and_then(|it| it.leading_text);
                ev.note_unread("execute", &statement);
                Value::UNKNOWN
            }
            "$with" => named_query(ev, call.arg(0)),
            "with" => Value::Native(self),
            "transaction" => ev.apply(call.arg(0), &[Value::Native(self)], call.at),
            "batch" => ev.apply(Value::Global("Promise.all"), &[call.arg(0)], call.at),
            "rollback" => {
                ev.throw(Value::Error, call.at);
                Value::Never
            }
            _ => return None,
        })
    }
}
