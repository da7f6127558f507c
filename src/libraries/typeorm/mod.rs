//! TypeORM: entities by their decorators, and what repositories give of them.

mod builder;
mod entity;
mod repository;

use std::cell::OnceCell;

use better_any::tid;

use self::entity::{Entities, Entity};
use self::repository::Repository;
use crate::libraries::sql::Database;
use crate::typescript::{Call, Evaluator, Library, Loc, Native, Space, Value};

pub struct TypeOrm<'a> {
    /// The only one that the project has a driver for.
    database: Option<Database>,
    entities: OnceCell<&'a Entities<'a>>,
}

impl TypeOrm<'_> {
    pub fn new(database: Option<Database>) -> Self {
        TypeOrm { database, entities: OnceCell::new() }
    }
}

impl<'a> Library<'a> for TypeOrm<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        (specifier == "typeorm").then_some(())?;
        let entities = *self.entities.get_or_init(|| ev.alloc(Entities::new(ev)));
        let source = ev.alloc(Source { entities, database: self.database });
        Some(match (name, space) {
            ("DataSource" | "EntityManager" | "Connection", Space::Type) => {
                ev.generic_type(move |_, _| Value::Native(source))
            }
            ("Repository", Space::Type) => {
                ev.generic_type(move |ev, [class, _]| source.repository(ev, class))
            }
            ("DataSource", Space::Value) => ev.function(move |ev, call| {
                let database =
                    ev.text_field(call.arg(0), "type").map_or(self.database, Database::named);
                ev.native(Source { entities, database })
            }),
            ("getRepository", Space::Value) => {
                ev.function(move |ev, call| source.repository(ev, call.arg(0)))
            }
            ("EntitySchema", Space::Value) => ev.function(|ev, call| {
                Entity::of_schema(ev, call.arg(0), call.at)
                    .map_or(Value::UNKNOWN, |it| ev.native(it))
            }),
            ("BaseEntity", Space::Value) => ev.native(BaseEntity(source)),
            (_, Space::Value) => entities.decorator(ev, name)?,
            _ => return None,
        })
    }
}

/// A data source or its manager.
struct Source<'a> {
    entities: &'a Entities<'a>,
    database: Option<Database>,
}
tid!(Source<'a>);

impl<'a> Source<'a> {
    fn repository(&'a self, ev: &Evaluator<'a>, class: Value<'a>) -> Value<'a> {
        self.entities
            .of(ev, class)
            .map_or(Value::UNKNOWN, |entity| ev.native(Repository { source: self, entity }))
    }
}

impl<'a> Native<'a> for Source<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            "manager" => Value::Native(self),
            _ => ev.unread_package("typeorm", "", at),
        })
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let this = Value::Native(self);
        match name {
            "getRepository" => Some(self.repository(ev, call.arg(0))),
            "initialize" => Some(ev.promise(this)),
            "transaction" => {
                Some(ev.promise(ev.awaited(ev.apply(*call.args.last()?, &[this], call.at))))
            }
            // The manager has each method of a repository, with the entity first.
            _ => {
                let class = match ev.force(call.arg(0)) {
                    Value::Object(_) => ev.member(call.arg(0), "constructor", call.at),
                    other => other,
                };
                let entity = self.entities.of(ev, class)?;
                let mut rest = *call;
                rest.args = &call.args[usize::from(matches!(
                    ev.force(call.arg(0)),
                    Value::Class(_) | Value::Native(_)
                ))..];
                ev.alloc(Repository { source: self, entity }).invoke(ev, name, &rest)
            }
        }
    }
}

/// A class that extends it is its own repository.
struct BaseEntity<'a>(&'a Source<'a>);
tid!(BaseEntity<'a>);

impl<'a> Native<'a> for BaseEntity<'a> {
    fn static_member(
        &'a self,
        ev: &Evaluator<'a>,
        class: Value<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        Some(ev.function(move |ev, call| ev.invoke(self.0.repository(ev, class), name, call)))
    }
}
