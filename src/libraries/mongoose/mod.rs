//! Mongoose: schemas, models, and the documents that queries give.

mod document;
mod given;
mod model;
mod paths;
mod projection;
mod schema;

use std::cell::OnceCell;

use better_any::tid;
use itertools::Itertools;

use self::model::Model;
use self::schema::Schema;
use crate::typescript::{Call, Evaluator, Library, Loc, Log, Native, Space, Value};

pub struct Mongoose<'a> {
    is_used: bool,
    registry: OnceCell<&'a Registry<'a>>,
}

impl Mongoose<'_> {
    pub fn new(is_used: bool) -> Self {
        Mongoose { is_used, registry: OnceCell::new() }
    }
}

impl<'a> Library<'a> for Mongoose<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        (specifier == "mongoose" && space == Space::Value && self.is_used).then_some(())?;
        let new =
            || Registry { models: Log::new(ev), plugins: Log::new(ev), settings: Log::new(ev) };
        self.registry.get_or_init(|| ev.alloc(new())).member(ev, name, at)
    }

    fn defining_words(&self) -> &'static [&'static str] {
        if self.is_used { &["mongoose"] } else { &[] }
    }
}

/// The package itself, or a connection. Only the start adds to it, so every route finds the same.
struct Registry<'a> {
    models: Log<'a, &'a Model<'a>>,
    plugins: Log<'a, Call<'a>>,
    settings: Log<'a, (&'a str, Value<'a>)>,
}
tid!(Registry<'a>);

impl<'a> Registry<'a> {
    fn named(&self, name: &str) -> Option<&'a Model<'a>> {
        self.models.iter().filter(|it| it.name == name).exactly_one().ok()
    }

    fn setting(&self, name: &str) -> Option<Value<'a>> {
        self.settings.iter().rfind(|(it, _)| *it == name).map(|(_, value)| value)
    }

    fn model(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let name = ev.text(call.arg(0))?;
        if call.args.len() == 1 {
            // The file that defines it may be run later.
            let find = move |_: &Evaluator<'a>| {
                self.named(name).map_or(Value::UNKNOWN, |it| Value::Native(it))
            };
            return Some(if self.named(name).is_some() { find(ev) } else { ev.lazy(find) });
        }
        let schema = match ev.force(call.arg(1)) {
            Value::Object(_) => Schema::new(ev, self, call.arg(1), Value::Undefined, call.at),
            other => other.downcast()?,
        };
        self.plugins.iter().for_each(|it| schema.plug_in(ev, &it));
        let model = ev.alloc(Model { name, schema });
        self.models.extend(ev.is_starting().then_some(model));
        Some(Value::Native(model))
    }
}

impl<'a> Native<'a> for Registry<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let this = Value::Native(self);
        Some(match name {
            "default" | "mongoose" => this,
            "createConnection" => ev.function(move |_, _| this),
            "Schema" => ev.function_with(
                |ev, call| Value::Native(Schema::new(ev, self, call.arg(0), call.arg(1), call.at)),
                |ev, name| {
                    if name == "Types" {
                        Some(paths::types(ev))
                    } else {
                        paths::type_named(ev, name)
                    }
                },
            ),
            "SchemaTypes" | "Types" => paths::types(ev),
            "ObjectId" | "Mixed" | "Decimal128" => paths::type_named(ev, name)?,
            "isValidObjectId" | "isObjectIdOrHexString" => ev.function(|_, _| Value::Boolean),
            "model" => ev.function(|ev, call| self.model(ev, call).unwrap_or(Value::UNKNOWN)),
            "models" => ev.namespace(|ev, name| {
                let unborn = (ev.is_starting() && !ev.in_handler()).then_some(Value::Undefined);
                self.named(name).map(|it| Value::Native(it)).or(unborn)
            }),
            "plugin" | "set" => ev.function(move |ev, call| {
                match ev.text(call.arg(0)) {
                    _ if !ev.is_starting() => {}
                    Some(key) => self.settings.push((key, call.arg(1))),
                    None => self.plugins.extend((name == "plugin").then_some(*call)),
                }
                this
            }),
            _ => ev.unread_package("mongoose", "", at),
        })
    }
}
