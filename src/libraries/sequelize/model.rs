//! A Sequelize model: its definition in start-up code, and its static methods.

use std::cell::{Cell, OnceCell};

use better_any::tid;

use super::associations::{Association, ForeignKey};
use super::attributes::Attribute;
use super::{Connection, finders, instance, setting};
use crate::libraries::row::{assign, literal, pair, props_of, row, rows};
use crate::libraries::sql::Database;
use crate::typescript::{Access, Call, Evaluator, Item, Loc, Log, Native, Prop, Value};

pub struct Model<'a> {
    pub name: Cell<&'a str>,
    pub class: Option<Value<'a>>,
    connection: Cell<Option<&'a Connection<'a>>>,
    written: Cell<Value<'a>>,
    pub options: Cell<Value<'a>>,
    statics: Value<'a>,
    /// What code has put on `Model.prototype`.
    pub methods: Value<'a>,
    pub associations: Log<'a, &'a Association<'a>>,
    pub foreign_keys: Log<'a, ForeignKey<'a>>,
    scopes: Log<'a, (&'a str, Value<'a>)>,
    /// A hook, or a statement that is not run, may change its rows.
    pub is_unsure: Cell<bool>,
    attributes: OnceCell<&'a [Attribute<'a>]>,
    pub prototype: OnceCell<Value<'a>>,
    pub at: Loc<'a>,
}

/// The hooks that get a search's options or its rows.
fn is_of_search(hook: &str) -> bool {
    hook.starts_with("afterFind") || hook.starts_with("beforeFind")
}

impl<'a> Model<'a> {
    pub fn new(ev: &Evaluator<'a>, class: Option<Value<'a>>, at: Loc<'a>) -> &'a Self {
        ev.alloc(Model {
            name: Cell::new(""),
            class,
            connection: Cell::new(None),
            written: Cell::new(Value::UNKNOWN),
            options: Cell::new(Value::UNKNOWN),
            statics: literal(ev, &[]),
            methods: literal(ev, &[]),
            associations: Log::new(ev),
            foreign_keys: Log::new(ev),
            scopes: Log::new(ev),
            is_unsure: Cell::new(true),
            attributes: OnceCell::new(),
            prototype: OnceCell::new(),
            at,
        })
    }

    pub fn init(
        &'a self,
        ev: &Evaluator<'a>,
        connection: &'a Connection<'a>,
        name: Value<'a>,
        written: Value<'a>,
        options: Value<'a>,
    ) {
        self.name.set(ev.text(name).unwrap_or_default());
        self.connection.set(Some(connection));
        self.written.set(written);
        self.options.set(options);
        let hooks = ev.field(options, "hooks").map_or(&[][..], |it| props_of(ev, it));
        let is_known = ev.is_starting() && !props_of(ev, written).is_empty();
        self.is_unsure.set(!is_known || hooks.iter().any(|it| is_of_search(it.name)));
        connection.models.extend(ev.is_starting().then_some(self));
    }

    pub fn value(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.class.unwrap_or_else(|| ev.native(Scoped { model: self, scopes: None }))
    }

    /// The model that another value stands for.
    pub fn resolve(&self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<Scoped<'a>> {
        let base = self.connection.get().and_then(|it| it.library.base.get());
        base.map_or_else(|| ev.downcast(value).copied(), |it| it.scoped(ev, value))
    }

    pub fn database(&self) -> Option<Database> {
        self.connection.get()?.database
    }

    /// The connection's default for a query's option.
    pub fn query_option(&self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        self.connection.get().map_or(Value::UNKNOWN, |it| it.option(ev, ["query", name], self.at))
    }

    fn option(&self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        match (setting(ev, self.options.get(), name, self.at), self.connection.get()) {
            (Value::Undefined, Some(connection)) => {
                connection.option(ev, ["define", name], self.at)
            }
            (own, _) => own,
        }
    }

    /// The options of the scope of this name.
    pub fn scope(&self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        match self.scopes.iter().rfind(|(it, _)| *it == name) {
            Some((_, added)) => added,
            None if name == "defaultScope" => setting(ev, self.options.get(), name, self.at),
            None => ev.field(self.option(ev, "scopes"), name).unwrap_or(Value::UNKNOWN),
        }
    }

    pub fn primary_key(&self, ev: &Evaluator<'a>) -> Option<&'a str> {
        let written = props_of(ev, self.written.get());
        let own = written.iter().find(|it| ev.is_set(it.value, "primaryKey"));
        (!written.is_empty()).then(|| own.map_or("id", |it| it.name))
    }

    /// They are worked out once, when the start has added all that it will.
    pub fn attributes(&self, ev: &Evaluator<'a>) -> &'a [Attribute<'a>] {
        self.attributes.get_or_init(|| ev.shared(|| ev.alloc_slice(&self.read_attributes(ev))))
    }

    fn own_attributes(&self, ev: &Evaluator<'a>) -> Vec<Attribute<'a>> {
        let read = |it: &Prop<'a>| Attribute {
            is_unsure: it.optional,
            ..Attribute::read(ev, it.name, it.value, self.database())
        };
        let mut all: Vec<_> = props_of(ev, self.written.get()).iter().map(read).collect();
        if all.iter().all(|it| !it.is_key && it.name != "id") {
            // A table that joins two others loses it.
            let models = self.connection.get().into_iter().flat_map(|it| it.models.iter());
            let through = models
                .flat_map(|it| it.associations.iter())
                .filter_map(|it| ev.field(it.options, "through"));
            let is_unsure = through.map(|it| ev.field(it, "model").unwrap_or(it)).any(|it| {
                self.resolve(ev, it)
                    .map_or(ev.text(it) == Some(self.name.get()), |it| std::ptr::eq(it.model, self))
            });
            all.insert(
                0,
                Attribute {
                    is_key: true,
                    is_unsure,
                    ..Attribute::automatic("id", Value::Number, false)
                },
            );
        }
        all
    }

    fn read_attributes(&self, ev: &Evaluator<'a>) -> Vec<Attribute<'a>> {
        let mut all = self.own_attributes(ev);
        let mut add = |new: Attribute<'a>| {
            if all.iter().all(|it| it.name != new.name) {
                all.push(new);
            }
        };
        let is_on =
            |option| if let Value::Undefined = option { Some(true) } else { ev.truth(option) };
        let (stamped, paranoid) =
            (is_on(self.option(ev, "timestamps")), ev.truth(self.option(ev, "paranoid")));
        for (default, applies) in
            [("createdAt", Some(true)), ("updatedAt", Some(true)), ("deletedAt", paranoid)]
        {
            let option = self.option(ev, default);
            let conditions = [stamped, applies, is_on(option)];
            if !conditions.contains(&Some(false)) {
                let stamp = Attribute::automatic(
                    ev.text(option).unwrap_or(default),
                    Value::Date,
                    default == "deletedAt",
                );
                add(Attribute { is_unsure: conditions.contains(&None), ..stamp });
            }
        }
        for ForeignKey { name, to, options } in self.foreign_keys.iter() {
            let other = ev.text_field(options, "targetKey").or(ev.text_field(options, "sourceKey"));
            let key = to
                .own_attributes(ev)
                .into_iter()
                .find(|it| other.map_or(it.is_key, |name| it.name == name));
            add(Attribute::automatic(name, key.map_or(Value::PRESENT, |it| it.value), true));
        }
        all
    }

    pub fn note(&self, ev: &Evaluator<'a>, verb: Option<&'a str>, call: &Call<'a>) {
        ev.note_access(
            Access { verb, entity: Some(self.name.get()).filter(|it| !it.is_empty()) },
            call,
        );
    }

    /// A method by which the start defines it.
    fn define(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let key = ev.text(call.arg(0));
        match name {
            "init" => {
                let (options, connection) = (call.arg(1), ev.field(call.arg(1), "sequelize")?);
                let own = || Some(Value::Str(ev.class_name(self.class?)?));
                let name = ev.field(options, "modelName").or_else(own).unwrap_or(Value::UNKNOWN);
                self.init(ev, ev.downcast(connection)?, name, call.arg(0), options);
            }
            "addScope" => self.scopes.push((key?, call.arg(1))),
            "addHook" => self.is_unsure.update(|was| was || key.is_none_or(is_of_search)),
            "belongsTo" | "belongsToMany" | "hasOne" | "hasMany" => {
                return Association::define(ev, self, name, call);
            }
            _ => {
                self.is_unsure.update(|was| was || is_of_search(name) || name == "removeAttribute")
            }
        }
        Some(self.value(ev))
    }
}

/// A model, with the scopes that stand in place of its default one.
#[derive(Clone, Copy)]
pub struct Scoped<'a> {
    pub model: &'a Model<'a>,
    pub scopes: Option<&'a [Value<'a>]>,
}
tid!(Scoped<'a>);

impl<'a> Scoped<'a> {
    fn run(self, ev: &Evaluator<'a>, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let (model, first) = (self.model, call.arg(0));
        let found = |options| finders::row(ev, self, options);
        let made = |given| instance::created(ev, model, given, true);
        let count = || match ev.truth(setting(ev, first, "group", call.at)) {
            Some(false) => Value::Number,
            Some(true) => rows(ev, Value::PRESENT),
            // Options that are not known mostly hold a filter.
            None => ev.union([Value::Number, rows(ev, Value::PRESENT)]),
        };
        Some(match name {
            "findAll" => rows(ev, found(first)),
            "findOne" => ev.or_null(found(first)),
            "findByPk" => ev.or_null(found(call.arg(1))),
            "findAndCountAll" => {
                row(ev, [Prop::new("count", count()), Prop::new("rows", rows(ev, found(first)))])
            }
            "count" => count(),
            "create" => made(first),
            "bulkCreate" => rows(ev, instance::created(ev, model, ev.element(first), false)),
            "findOrCreate" => {
                pair(ev, ev.union([found(first), made(Value::UNKNOWN)]), Value::Boolean)
            }
            "update"
                if matches!(setting(ev, call.arg(1), "returning", call.at), Value::Undefined)
                    && ev.field(call.arg(1), "individualHooks").is_none() =>
            {
                ev.tuple(&[Item::one(Value::Number)])
            }
            "destroy" if ev.field(first, "truncate").is_none() => Value::Number,
            _ => return None,
        })
    }
}

impl<'a> Native<'a> for Scoped<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if ev.is_starting() {
            Value::UNKNOWN
        } else {
            instance::created(ev, self.model, call.arg(0), false)
        }
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        assign(ev, self.model.statics, literal(ev, &[(name, value)]), self.model.at);
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let model = self.model;
        let query = |verb: Option<&'a str>| {
            ev.function(move |ev, call| {
                model.note(ev, verb, call);
                let result = (!ev.is_starting()).then(|| self.run(ev, name, call)).flatten();
                ev.promise(result.unwrap_or(Value::UNKNOWN))
            })
        };
        let defines =
            ["init", "add", "belongsTo", "hasOne", "hasMany", "before", "after", "removeAttribute"];
        Some(match name {
            _ if let Some(own) = ev.field(model.statics, name) => own,
            "name" => {
                Some(model.name.get()).filter(|it| !it.is_empty()).map_or(Value::String, Value::Str)
            }
            "prototype" => model.methods,
            "sequelize" => Value::Native(model.connection.get()?),
            "build" => ev.function(|ev, call| self.call(ev, call)),
            "scope" | "unscoped" => {
                ev.function(move |ev, call| ev.native(Scoped { model, scopes: Some(call.args) }))
            }
            "findAll" | "findOne" | "findByPk" | "findAndCountAll" | "count" | "max" | "min"
            | "sum" => query(None),
            "create" | "bulkCreate" | "findOrCreate" => query(Some("create")),
            "update" | "increment" | "decrement" | "restore" => query(Some("update")),
            "upsert" => query(Some("upsert")),
            "destroy" | "truncate" => query(Some("delete")),
            _ if ev.is_starting() && defines.iter().any(|it| name.starts_with(it)) => {
                ev.function(move |ev, call| model.define(ev, name, call).unwrap_or(Value::UNKNOWN))
            }
            _ => ev.unread_package("sequelize", "", at),
        })
    }
}
