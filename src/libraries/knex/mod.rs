//! Knex and Objection: rows by the tables that the project's migrations make.

mod builder;
mod migrations;
mod objection;

use std::cell::OnceCell;

use better_any::tid;

use self::migrations::Tables;
use super::query::{Builder, Query};
use super::selection::entries;
use super::sql::{self, Database, Driver};
use crate::typescript::{Call, Evaluator, Library, Loc, Log, Native, Space, Value};

pub struct Knex<'a> {
    has_objection: bool,
    /// The only one that the project has a driver for.
    database: Option<Database>,
    tables: OnceCell<&'a Tables<'a>>,
    /// Those that the start makes.
    clients: OnceCell<&'a Log<'a, &'a Client<'a>>>,
}

impl<'a> Knex<'a> {
    pub fn new(has_objection: bool, database: Option<Database>) -> Self {
        Knex { has_objection, database, tables: OnceCell::new(), clients: OnceCell::new() }
    }

    fn clients(&self, ev: &Evaluator<'a>) -> &'a Log<'a, &'a Client<'a>> {
        self.clients.get_or_init(|| ev.alloc(Log::new(ev)))
    }

    fn connect(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let configs = ev.cases(ev.non_nullish(call.arg(0)));
        // A mapper may rename each column, and a parser change its type.
        let is_plain = configs
            .iter()
            .all(|it| entries(ev, *it).is_some() && ev.field(*it, "postProcessResponse").is_none())
            && ev.run_calls_of(ev.module(call.at.source.path), "setTypeParser").is_empty();
        let named = configs
            .iter()
            .map(|it| ev.text_field(*it, "client").map_or(self.database, Database::named));
        let database = itertools::Itertools::all_equal_value(&mut named.into_iter()).ok().flatten();
        let client = ev.alloc(Client { library: self, database, is_plain });
        self.clients(ev).extend(ev.is_starting().then_some(client));
        Value::Native(client)
    }
}

impl<'a> Library<'a> for Knex<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        match (specifier, name, space) {
            ("knex", "default" | "knex", Space::Value) => {
                let connect = move |ev: &Evaluator<'a>, call: &Call<'a>| self.connect(ev, call);
                Some(ev.function_with(connect, move |ev, name| {
                    (name == "knex").then(|| ev.function(connect))
                }))
            }
            ("objection", "Model", Space::Value) => Some(ev.native(objection::Base(self))),
            _ => None,
        }
    }

    fn defining_words(&self) -> &'static [&'static str] {
        if self.has_objection { &["knex"] } else { &[] }
    }
}

struct Client<'a> {
    library: &'a Knex<'a>,
    database: Option<Database>,
    /// Its rows are as the driver gives them.
    is_plain: bool,
}
tid!(Client<'a>);

impl<'a> Native<'a> for Client<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        Query::start(ev, self, "from", call)
    }

    fn member(&'a self, ev: &Evaluator<'a>, _: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(ev.unread_package("knex", "", at))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let this = Value::Native(self);
        match (name, ev.force(call.arg(0))) {
            ("transaction", work @ Value::Function(_)) => {
                Some(ev.promise(ev.awaited(ev.apply(work, &[this], call.at))))
            }
            ("transaction", _) => Some(ev.promise(this)),
            ("raw", _) if self.is_plain && self.database == Some(Database::Postgres) => {
                Some(ev.invoke(sql::Connection::value(ev, Driver::Knex, None), name, call))
            }
            _ => self.role(name).map(|_| Query::start(ev, self, name, call)),
        }
    }
}
