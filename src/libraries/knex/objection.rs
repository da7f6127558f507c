//! Objection's models, whose queries are Knex's with a few methods more.

use better_any::tid;
use itertools::Itertools;

use super::{Client, Knex};
use crate::libraries::query::{Builder, Query, Role, Step};
use crate::libraries::row::{any_row, of_class, props_of, row, rows};
use crate::typescript::{Access, Call, Evaluator, Native, Prop, Value};

const FILTERS: &str = "allowGraph findByIds modifyGraph skipUndefined";
const SHAPES: &str = "findById findOne throwIfNotFound withGraphFetched page resultSize patch patchAndFetchById \
    updateAndFetchById insertAndFetch deleteById";
/// A model that has one of these may send anything.
const HOOKS: [&str; 4] = ["$parseDatabaseJson", "$afterFind", "$afterGet", "$toJson"];

/// `Model`.
pub struct Base<'a>(pub &'a Knex<'a>);
tid!(Base<'a>);

impl<'a> Native<'a> for Base<'a> {
    fn static_member(
        &'a self,
        ev: &Evaluator<'a>,
        class: Value<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        match name {
            "columnNameMappers" | "afterFind" | "jsonSchema" | "jsonAttributes" => {
                Some(Value::Undefined)
            }
            "query" => Some(ev.function(move |ev, call| {
                let Ok(client) = self.0.clients(ev).iter().exactly_one() else {
                    return Value::UNKNOWN;
                };
                let table = ev.alloc_slice(&[ev.member(class, "tableName", call.at)]);
                Query::start(
                    ev,
                    ev.alloc(Model { client, class }),
                    "from",
                    &Call::new(table, call.at),
                )
            })),
            _ => None,
        }
    }

    /// `super.$formatJson(json)`.
    fn invoke(&'a self, _: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        (name == "$formatJson").then(|| call.arg(0))
    }
}

struct Model<'a> {
    client: &'a Client<'a>,
    class: Value<'a>,
}

impl<'a> Model<'a> {
    fn row(&self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Value<'a> {
        let (class, at) = (self.class, steps[0].call.at);
        let has_static = |name| !matches!(ev.member(class, name, at), Value::Undefined);
        let method = |name| ev.class_method(class, Value::UNKNOWN, name, at);
        if !self.client.is_plain
            || HOOKS.iter().any(|it| method(it).is_some())
            || ["columnNameMappers", "afterFind", "jsonAttributes"].into_iter().any(has_static)
        {
            return any_row(ev);
        }
        let mut props = self.client.row(ev, steps);
        // What its schema calls an object or a list is parsed from the column's text.
        let declared = ev.field(ev.member(class, "jsonSchema", at), "properties");
        for it in declared.map_or(&[][..], |it| props_of(ev, it)) {
            let is_scalar =
                ev.text_field(it.value, "type").is_some_and(|it| !matches!(it, "object" | "array"));
            props
                .get(it.name)
                .filter(|_| !is_scalar)
                .into_iter()
                .for_each(|it| it.value = Value::UNKNOWN);
        }
        if steps.iter().any(|it| it.name == "withGraphFetched") {
            props.add_rest(ev, Value::UNKNOWN);
        }
        of_class(ev, class, props)
    }
}

impl<'a> Builder<'a> for Model<'a> {
    fn role(&'a self, name: &str) -> Option<Role> {
        Role::among(name, [FILTERS, SHAPES, "execute"]).or_else(|| self.client.role(name))
    }

    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>> {
        let step = |name: &str| steps.iter().find(|it| it.name == name);
        let has = |names: &[&str]| names.iter().any(|it| step(it).is_some());
        let one = || self.row(ev, steps);
        let found = || if has(&["throwIfNotFound"]) { one() } else { ev.or_undefined(one()) };
        Some(match () {
            _ if let Some(insert) = step("insertAndFetch") => match ev.force(insert.call.arg(0)) {
                Value::List(_) => rows(ev, one()),
                _ => one(),
            },
            _ if has(&["patchAndFetchById", "updateAndFetchById"]) => found(),
            _ if has(&["insert", "returning", "pluck", "truncate"]) => return None,
            _ if self.access(ev, steps).verb.is_some() || has(&["resultSize"]) => Value::Number,
            _ if has(&["page"]) => {
                row(ev, [Prop::new("results", rows(ev, one())), Prop::new("total", Value::Number)])
            }
            _ if has(&["findById", "findOne", "first"]) => found(),
            _ => rows(ev, one()),
        })
    }

    fn access(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a> {
        let verbs =
            [("patch", "update"), ("update", "update"), ("insert", "create"), ("delete", "delete")];
        let own =
            verbs.into_iter().find(|(stem, _)| steps.iter().any(|it| it.name.starts_with(stem)));
        let access = self.client.access(ev, steps);
        Access { verb: own.map(|it| it.1).or(access.verb), ..access }
    }
}
