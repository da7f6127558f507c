//! The fields and tables that links add, however the links were defined.

use std::cell::{Cell, RefCell};

use heck::ToSnakeCase;
use rustc_hash::FxHashMap;

use super::Entities;
use super::models::{ColumnKind, Model, Relation, new_column, new_model};
use super::plural::{is_plural_of, plural};
use crate::backends::medusa::installed::is_medusas;
use crate::typescript::{Evaluator, Loc, Prop, Value};

/// A field that a link adds to an entity.
#[derive(Clone, Copy)]
pub struct Join<'a> {
    pub name: &'a str,
    /// The field may also be the plural of `name`.
    pub is_pluralised: bool,
    pub is_list: bool,
    pub may_be_list: bool,
    pub target: Target<'a>,
    /// It holds only for core's own entity of that name.
    pub is_cores: bool,
}

impl<'a> Join<'a> {
    pub fn new(name: &'a str, is_list: bool, target: Target<'a>) -> Self {
        Join { name, is_pluralised: false, is_list, may_be_list: false, target, is_cores: false }
    }
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Model(Value<'a>),
    /// A dotted path through other fields of the entity.
    Path(&'a str),
}

#[derive(Default)]
pub struct Links<'a> {
    pub has_own: Cell<bool>,
    pub has_core: Cell<bool>,
    /// By the key of the entity that gets the field.
    joins: RefCell<FxHashMap<String, Vec<Join<'a>>>>,
    /// The links' own tables, by entry point.
    tables: RefCell<FxHashMap<&'a str, Value<'a>>>,
}

impl<'a> Entities<'a> {
    pub(super) fn join(&self, entity: &str, join: Join<'a>) {
        self.links.joins.borrow_mut().entry(entity.to_snake_case()).or_default().push(join);
    }

    /// Each side is an alias, a foreign key and a model.
    pub(super) fn link_table(
        &'a self,
        ev: &Evaluator<'a>,
        name: &'a str,
        sides: &[(&'a str, &'a str, Value<'a>)],
        extra: Option<Value<'a>>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let plain = |value, is_nullable| new_column(ev, ColumnKind::Plain(value), is_nullable);
        let mut columns = vec![Prop::new("id", plain(Value::String, false))];
        for &(alias, key, target) in sides {
            columns.push(Prop::new(key, plain(Value::String, false)));
            columns.push(Prop::new(
                alias,
                new_column(
                    ev,
                    ColumnKind::Relation { target, is_list: false, key_options: None },
                    true,
                ),
            ));
        }
        if let Some(Value::Object(extra)) = extra.map(|it| ev.force(it)) {
            columns.extend(extra.props.iter().map(|prop| {
                let value = match ev.text_field(prop.value, "type") {
                    Some("integer") => Value::Number,
                    Some("string" | "text") => Value::String,
                    Some("boolean") => Value::Boolean,
                    _ => Value::UNKNOWN,
                };
                Prop::new(prop.name, plain(value, ev.is_set(prop.value, "nullable")))
            }));
        }
        let table = new_model(ev, name, None, ev.object(&columns), at);
        self.links.tables.borrow_mut().insert(name, table);
        table
    }

    pub(super) fn own_link_table(
        &'a self,
        ev: &Evaluator<'a>,
        entry_point: &str,
    ) -> Option<&'a Model<'a>> {
        self.read_own_links(ev);
        let table = *self.links.tables.borrow().get(entry_point)?;
        Model::of(ev, table).filter(|model| !is_medusas(model.at.source))
    }

    pub(super) fn core_link_table(
        &'a self,
        ev: &Evaluator<'a>,
        entry_point: &str,
    ) -> Option<&'a Model<'a>> {
        self.read_core_links(ev);
        let table = *self.links.tables.borrow().get(entry_point)?;
        Model::of(ev, table)
    }

    /// The fields that links give a model, but for those that lead to the links' own tables.
    pub(super) fn link_names(&'a self, ev: &Evaluator<'a>, model: &'a Model<'a>) -> Vec<&'a str> {
        self.read_own_links(ev);
        let is_cores = model.module().is_some();
        if is_cores {
            self.read_core_links(ev);
        }
        let joins = self.links.joins.borrow().get(model.key).cloned().unwrap_or_default();
        let name =
            |it: &Join<'a>| if it.is_pluralised { ev.alloc_str(&plural(it.name)) } else { it.name };
        joins
            .iter()
            .filter(|it| is_cores || !it.is_cores)
            .map(name)
            .filter(|name| !name.ends_with("_link") && !name.ends_with("_links"))
            .collect()
    }

    /// A relation of a model's own, or one that a link gives it.
    pub(super) fn relation(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        name: &str,
    ) -> Option<Relation<'a>> {
        model.relation(ev, name).or_else(|| ev.shared(|| self.linked(ev, model, name)))
    }

    fn linked(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        name: &str,
    ) -> Option<Relation<'a>> {
        let find = |with_cores: bool| {
            let joins = self.links.joins.borrow();
            let is_named = |join: &&Join| {
                join.name == name || (join.is_pluralised && is_plural_of(name, join.name))
            };
            joins
                .get(model.key)?
                .iter()
                .filter(|it| it.is_cores == with_cores)
                .find(is_named)
                .copied()
        };
        self.read_own_links(ev);
        let join = find(false).or_else(|| {
            is_medusas(model.at.source).then(|| self.read_core_links(ev))?;
            find(true)
        })?;
        let mut relation = Relation {
            target: Some(model),
            is_list: join.is_list,
            may_be_list: join.may_be_list,
            is_nullable: true,
            is_link: true,
        };
        match join.target {
            Target::Model(target) => relation.target = Model::of(ev, target),
            Target::Path(path) => {
                for step in path.split('.') {
                    let next = ev.deeper(|| self.relation(ev, relation.target?, step))??;
                    (relation.target, relation.is_list) =
                        (next.target, relation.is_list || next.is_list);
                }
            }
        }
        Some(relation)
    }
}
