//! What a module's container hands to the constructor of its service.

use better_any::tid;
use heck::ToLowerCamelCase;

use super::Entities;
use super::models::{Model, models_in};
use crate::libraries::sql::{Connection, Driver};
use crate::typescript::{Call, Evaluator, Native, Prop, Props, Value};

/// The constructor's argument, for a module with an object of models.
pub fn dependencies<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    models: Value<'a>,
) -> Value<'a> {
    ev.namespace(move |ev, key| match key {
        "__pg_connection__" => Some(Connection::value(ev, Driver::Knex, Some(entities))),
        "manager" => Some(Connection::value(ev, Driver::MikroOrm, Some(entities))),
        "baseRepository" => Some(repository(ev, entities, Value::UNKNOWN)),
        _ => {
            let name = key.strip_suffix("Repository")?;
            let mut models = models_in(ev, models).into_iter();
            let model = models.find(|model| model.key.to_lower_camel_case() == name)?;
            // A module's own repositories take the place of the generated ones.
            let mut folders = model.at.source.folder().ancestors().take(2);
            (!folders.any(|it| ev.exists(&it.join("repositories").to_string_lossy())))
                .then(|| repository(ev, entities, Value::Native(model)))
        }
    })
}

struct Repository<'a> {
    entities: &'a Entities<'a>,
    /// A model, or the type of its records.
    of: Value<'a>,
}
tid!(Repository<'a>);

pub fn repository<'a>(ev: &Evaluator<'a>, entities: &'a Entities<'a>, of: Value<'a>) -> Value<'a> {
    ev.native(Repository { entities, of })
}

impl<'a> Native<'a> for Repository<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let manager = || Connection::value(ev, Driver::MikroOrm, Some(self.entities));
        let found = || self.list(ev, loads_every_column(ev, call.arg(0)));
        Some(ev.promise(match name {
            "getActiveManager" | "getFreshManager" => return Some(manager()),
            "transaction" => ev.awaited(ev.apply(call.arg(0), &[manager()], call.at)),
            "find" => found(),
            "findAndCount" => ev.list_of([found(), Value::Number]),
            _ => return None,
        }))
    }
}

impl<'a> Repository<'a> {
    /// These are MikroORM's objects and no entity's records: a relation that is not loaded is there
    /// as its key, so each stays open.
    fn list(&self, ev: &Evaluator<'a>, is_whole: bool) -> Value<'a> {
        let row = match (Model::of(ev, self.of), ev.plain(self.of)) {
            (Some(model), _) => model.row(ev),
            (None, Value::Object(declared)) => declared,
            _ => return ev.cell(ev.array_of(Value::UNKNOWN)),
        };
        let mut props = Props::default();
        for prop in row.props {
            let value = if prop.optional { Value::UNKNOWN } else { prop.value };
            let optional = prop.optional || !is_whole || prop.name.ends_with("_id");
            props.set(Prop { value, optional, ..*prop });
        }
        ev.cell(ev.array_of(ev.cell(props.finish(ev))))
    }
}

/// Whether the argument of `find` surely has no `options.fields` or `options.exclude`.
fn loads_every_column<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> bool {
    let lacks = |holder: Value<'a>, name| match ev.force(holder) {
        Value::Object(object) => {
            object.exact && object.rest.is_none() && ev.prop(object, name).is_none()
        }
        other => other.is_nullish(),
    };
    match ev.field(given, "options") {
        Some(options) => lacks(options, "fields") && lacks(options, "exclude"),
        None => lacks(given, "options"),
    }
}
