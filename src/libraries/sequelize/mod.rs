//! Sequelize: models, their associations, and the rows that finders give.

mod associations;
mod attributes;
mod finders;
mod instance;
mod model;

use std::cell::OnceCell;

use better_any::tid;

use self::model::{Model, Scoped};
use crate::libraries::sql::Database;
use crate::typescript::{Call, Evaluator, Library, Loc, Log, Native, Space, Value};

pub struct Sequelize<'a> {
    is_used: bool,
    /// The only one that the project has a driver for.
    database: Option<Database>,
    base: OnceCell<&'a Base<'a>>,
}

impl<'a> Sequelize<'a> {
    pub fn new(is_used: bool, database: Option<Database>) -> Self {
        Sequelize { is_used, database, base: OnceCell::new() }
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        match name {
            "default" | "Sequelize" => ev.function_with(
                |ev, call| ev.native(Connection::new(ev, self, call)),
                move |ev, name| Some(self.member(ev, name, at)),
            ),
            "DataTypes" => ev.namespace(attributes::data_type),
            "Model" => Value::Native(*self.base.get_or_init(|| ev.alloc(Base(Log::new(ev))))),
            _ => attributes::data_type(ev, name)
                .or_else(|| attributes::expression(ev, name))
                .unwrap_or_else(|| ev.unread_package("sequelize", "", at)),
        }
    }
}

impl<'a> Library<'a> for Sequelize<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        (specifier == "sequelize" && space == Space::Value && self.is_used)
            .then(|| self.member(ev, name, at))
    }

    fn defining_words(&self) -> &'static [&'static str] {
        if self.is_used { &["equelize", ".belongsTo", ".hasMany", ".hasOne"] } else { &[] }
    }
}

struct Connection<'a> {
    library: &'a Sequelize<'a>,
    database: Option<Database>,
    options: Value<'a>,
    models: Log<'a, &'a Model<'a>>,
}
tid!(Connection<'a>);

impl<'a> Connection<'a> {
    fn new(ev: &Evaluator<'a>, library: &'a Sequelize<'a>, call: &Call<'a>) -> Self {
        let is_text =
            |it: &Value<'a>| matches!(ev.plain(ev.non_nullish(*it)).widened(), Value::String);
        let options = call.args.last().copied().filter(|it| call.args.len() != 3 && !is_text(it));
        let options = options.unwrap_or(Value::Undefined);
        let named = ev
            .text_field(options, "dialect")
            .or(ev.text(call.arg(0)).filter(|it| it.contains(':')));
        let database = named.map_or(library.database, Database::named);
        Connection { library, database, options, models: Log::new(ev) }
    }

    fn option(&self, ev: &Evaluator<'a>, path: [&'a str; 2], at: Loc<'a>) -> Value<'a> {
        path.into_iter().fold(self.options, |it, key| setting(ev, it, key, at))
    }

    fn named(&self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        self.models.iter().rfind(|it| it.name.get() == name).map(|it| it.value(ev))
    }
}

/// A key of options that may be missing themselves.
fn setting<'a>(ev: &Evaluator<'a>, options: Value<'a>, key: &'a str, at: Loc<'a>) -> Value<'a> {
    ev.map_cases(options, &|it| {
        if it.is_nullish() { Value::Undefined } else { ev.member(it, key, at) }
    })
}

impl<'a> Native<'a> for Connection<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            "define" => ev.function(|ev, call| {
                let model = Model::new(ev, None, call.at);
                model.init(ev, self, call.arg(0), call.arg(1), call.arg(2));
                model.value(ev)
            }),
            "models" => {
                let all = self.models.iter().map(|it| (it.name.get(), it.value(ev)));
                let all = crate::libraries::row::literal(ev, &all.collect::<Vec<_>>());
                // More may be defined later.
                if ev.is_starting() && self.models.is_empty() {
                    ev.namespace(|ev, name| self.named(ev, name))
                } else {
                    all
                }
            }
            "model" => ev.function(|ev, call| {
                ev.text(call.arg(0)).and_then(|it| self.named(ev, it)).unwrap_or(Value::UNKNOWN)
            }),
            "transaction" => ev.function(|ev, call| {
                let work =
                    call.args.last().filter(|it| matches!(ev.force(**it), Value::Function(_)));
                let result = work.map(|it| ev.awaited(ev.apply(*it, &[Value::PRESENT], call.at)));
                ev.promise(result.unwrap_or(Value::PRESENT))
            }),
            _ => self.library.member(ev, name, at),
        })
    }
}

/// `Model`, with the classes that extend it.
struct Base<'a>(Log<'a, &'a Model<'a>>);
tid!(Base<'a>);

impl<'a> Base<'a> {
    fn model_of(&self, ev: &Evaluator<'a>, class: Value<'a>) -> Option<&'a Model<'a>> {
        let known = self.0.iter().find(|it| it.class.is_some_and(|it| it.is(class)));
        // Only the start defines one, so that every route finds the same.
        known.or_else(|| {
            let at = *ev.declarations(class).first().filter(|_| ev.is_starting())?;
            self.0.push(Model::new(ev, Some(class), at));
            self.0.iter().next_back()
        })
    }

    /// The model that `include` or an association names.
    fn scoped(&self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<Scoped<'a>> {
        match ev.force(ev.default_of(value)) {
            class @ Value::Class(_) => {
                Some(Scoped { model: self.model_of(ev, class)?, scopes: None })
            }
            other => other.downcast().copied(),
        }
    }
}

impl<'a> Native<'a> for Base<'a> {
    fn static_member(
        &'a self,
        ev: &Evaluator<'a>,
        class: Value<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let model = self.model_of(ev, class)?;
        ev.alloc(Scoped { model, scopes: None }).member(ev, name, model.at)
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let scoped = call.this.and_then(|it| self.scoped(ev, it));
        scoped.map_or(Value::UNKNOWN, |it| ev.alloc(it).call(ev, call))
    }

    /// `super.init(…)` or `super.toJSON()`.
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let method = match call.this? {
            class @ Value::Class(_) => self.static_member(ev, class, name)?,
            this => ev.member(this, ev.alloc_str(&[instance::BUILT_IN, name].concat()), call.at),
        };
        Some(ev.call(method, call))
    }
}
