//! Prepared statements of SQLite, through better-sqlite3 or Cloudflare's D1.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use better_any::tid;
use rustc_hash::FxHashMap;

use super::definitions::Definitions;
use super::relations::Relation;
use super::{Column, SqlType, parse, unknown_row};
use crate::libraries::row::{literal, row, rows};
use crate::typescript::{
    Access, Call, Evaluator, Library, Loc, Native, Prop, Props, Slot, Space, Value,
};

#[derive(Default)]
pub struct Sqlite<'a> {
    /// The project runs on Cloudflare, which hands it its databases.
    has_bindings: bool,
    definitions: OnceCell<Arc<Definitions>>,
    /// By a statement or its start, since many routes and trials run the same.
    known: RefCell<FxHashMap<(bool, String), Option<Value<'a>>>>,
}

impl<'a> Sqlite<'a> {
    pub fn new(has_bindings: bool) -> Self {
        Sqlite { has_bindings, ..Sqlite::default() }
    }

    fn row(&self, ev: &Evaluator<'a>, whole: Option<&str>, start: Option<&str>) -> Value<'a> {
        let Some(text) = whole.or(start).filter(|it| ev.spend(it.len() / 16)) else {
            return unknown_row();
        };
        let read = || {
            let definitions = self
                .definitions
                .get_or_init(|| Definitions::shared(ev.texts_with(Definitions::START)));
            let Relation { columns, is_complete } =
                parse::rows_of_sqlite(text, whole.is_some(), &|it| definitions.columns(it))?;
            let mut props = Props::literal();
            columns.into_iter().for_each(|(name, column)| {
                props.set(Prop::new(ev.alloc_str(&name), sent(ev, column)))
            });
            props.rest = (!is_complete).then(unknown_row);
            Some(props.finish(ev))
        };
        let known = *self
            .known
            .borrow_mut()
            .entry((whole.is_some(), text.to_owned()))
            .or_insert_with(|| ev.shared(read));
        known.map_or_else(unknown_row, |it| ev.cell(it))
    }
}

fn sent<'a>(ev: &Evaluator<'a>, column: Column) -> Value<'a> {
    let value = match column.ty {
        None => return unknown_row(),
        Some(SqlType::Text) => Value::String,
        Some(SqlType::Timestamp) => ev.union([Value::String, Value::Number]),
        Some(_) => Value::Number,
    };
    if column.is_nullable { ev.or_null(value) } else { value }
}

impl<'a> Library<'a> for Sqlite<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let database =
            move |ev: &Evaluator<'a>| ev.native(Connection { library: self, is_d1: false });
        let ty = move |ev: &Evaluator<'a>| ev.generic_type(move |ev, _| database(ev));
        match (specifier, name, space) {
            ("better-sqlite3", "default", Space::Value) => {
                Some(ev.function(move |ev, _| database(ev)))
            }
            ("better-sqlite3", "default", Space::Namespace) => {
                Some(ev.namespace(move |ev, name| (name == "Database").then(|| ty(ev))))
            }
            ("better-sqlite3", "Database", Space::Type) => Some(ty(ev)),
            _ => None,
        }
    }

    fn invoke_on_setting(
        &'a self,
        ev: &Evaluator<'a>,
        method: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        (self.has_bindings && method == "prepare")
            .then(|| ev.alloc(Connection { library: self, is_d1: true }).invoke(ev, method, call))?
    }
}

struct Connection<'a> {
    library: &'a Sqlite<'a>,
    is_d1: bool,
}
tid!(Connection<'a>);

impl<'a> Native<'a> for Connection<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, _: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(ev.unread_package("better-sqlite3", "", at))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let work = call.arg(0);
        match name {
            "prepare" => {
                ev.note_unread(name, call);
                Some(ev.native(Prepared {
                    connection: self,
                    call: *call,
                    is_changed: ev.path_slot(Value::Bool(false)),
                }))
            }
            // `immediate` and its like run it too.
            "transaction" => {
                Some(ev.function_with(move |ev, call| ev.call(work, call), move |_, _| Some(work)))
            }
            _ => None,
        }
    }
}

struct Prepared<'a> {
    connection: &'a Connection<'a>,
    call: Call<'a>,
    /// A method such as `pluck` or `raw` has changed the form of its rows.
    is_changed: &'a Slot<'a>,
}
tid!(Prepared<'a>);

impl<'a> Prepared<'a> {
    fn row(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if ev.truth(self.is_changed.get()) != Some(false) {
            return Value::UNKNOWN;
        }
        let (library, start) = (self.connection.library, self.call.leading_text);
        let one = ev.map_cases(self.call.arg(0), &|it| library.row(ev, ev.text(it), start));
        let declared =
            if self.connection.is_d1 { call.type_args.first() } else { self.call.type_args.get(1) };
        declared.map_or(one, |it| ev.typed_as(one, *it, call.at))
    }
}

impl<'a> Native<'a> for Prepared<'a> {
    fn has_state(&self) -> bool {
        true
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        // One that was prepared at the top level is the request's work when it runs.
        ev.note_unread("prepare", &self.call);
        ev.note_access(Access { verb: None, entity: None }, call);
        let one = || self.row(ev, call);
        Some(match (self.connection.is_d1, name) {
            (_, "bind") => Value::Native(self),
            (false, "all" | "iterate") => rows(ev, one()),
            (false, "get") => ev.or_undefined(one()),
            (false, "run") => {
                literal(ev, &[("changes", Value::Number), ("lastInsertRowid", Value::Number)])
            }
            (true, "first") => ev.promise(ev.or_null(match call.args {
                [] => one(),
                [column, ..] => ev.member(one(), ev.text(*column)?, call.at),
            })),
            (true, "all" | "run") => {
                let meta = row(
                    ev,
                    ["changes", "last_row_id", "duration"].map(|it| Prop::new(it, Value::Number)),
                );
                ev.promise(literal(
                    ev,
                    &[("results", rows(ev, one())), ("success", Value::Boolean), ("meta", meta)],
                ))
            }
            _ => {
                ev.write(self.is_changed, Value::Bool(true));
                return None;
            }
        })
    }
}
