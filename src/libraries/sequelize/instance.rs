//! An instance of a model: its values, getters and methods, and its JSON form.

use super::attributes::Attribute;
use super::finders;
use super::model::{Model, Scoped};
use crate::api::words::capitalized;
use crate::libraries::row::{
    Holder, any_row, as_given, assign, call_on, copied, given_values, literal, props_of, prototype,
    row, rows,
};
use crate::libraries::sql::Database;
use crate::typescript::{Call, Evaluator, Loc, Object, Prop, Props, Reach, Value};

const HOLDER: Holder = Holder("dataValues");
/// Before a name, it asks for Sequelize's own method, as `super` does.
pub const BUILT_IN: &str = "#";

pub fn new<'a>(ev: &Evaluator<'a>, model: &'a Model<'a>, data: Value<'a>) -> Value<'a> {
    let members = model.prototype.get_or_init(|| {
        prototype(ev, move |ev, this, name, at| Instance { model, this }.member(ev, name, at))
    });
    HOLDER.instance(ev, *members, data)
}

fn stored<'a>(ev: &Evaluator<'a>, attribute: &Attribute<'a>, given: Value<'a>) -> Value<'a> {
    let column = attribute.column(ev);
    match attribute.value {
        _ if attribute.has_setter || attribute.is_virtual => Value::UNKNOWN,
        // These it converts as they are set.
        Value::Date | Value::Boolean => column,
        _ if attribute.is_decimal => ev.union([column, Value::String, Value::Number]),
        _ => ev.union([column, as_given(ev, column, given)]),
    }
}

/// PostgreSQL gives the stored row back. Elsewhere it has what was given, and the defaults.
pub fn created<'a>(
    ev: &Evaluator<'a>,
    model: &'a Model<'a>,
    given: Value<'a>,
    is_saved: bool,
) -> Value<'a> {
    ev.escape(Value::UNKNOWN, &[given], Reach::empty(), model.at);
    if model.is_unsure.get() {
        return any_row(ev);
    }
    let (given, is_returned) =
        (given_values(ev, given), is_saved && model.database() == Some(Database::Postgres));
    let field = |it: &Attribute<'a>| {
        let value =
            ev.prop(given, it.name).map(|it| it.value).or(given.rest).unwrap_or(Value::Undefined);
        let value =
            if is_returned && !it.is_virtual { it.column(ev) } else { stored(ev, it, value) };
        // A key that the database is to make is `null` until then.
        let value = if it.is_key && !is_saved { ev.or_null(value) } else { value };
        Prop {
            optional: it.is_unsure || !(is_returned || (is_saved && it.is_filled)),
            ..Prop::new(it.name, value)
        }
    };
    new(ev, model, row(ev, model.attributes(ev).iter().map(field)))
}

#[derive(Clone, Copy)]
struct Instance<'a> {
    model: &'a Model<'a>,
    this: Value<'a>,
}

impl<'a> Instance<'a> {
    fn attribute(self, ev: &Evaluator<'a>, name: &str) -> Option<&'a Attribute<'a>> {
        self.model.attributes(ev).iter().find(|it| it.name == name)
    }

    fn member(self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let (Instance { model, this }, data) = (self, HOLDER.data(ev, self.this));
        let own = || {
            ev.field(model.methods, name).or_else(|| ev.class_method(model.class?, this, name, at))
        };
        let is_association = || model.associations.iter().any(|it| it.name(ev).0 == name);
        match self.attribute(ev, name) {
            Some(Attribute { getter: Some(getter), .. }) => {
                Some(call_on(ev, *getter, this, &[], at))
            }
            None if let Some(own) = own() => Some(own),
            None if !is_association() => self
                .built_in(ev, name.trim_start_matches(BUILT_IN))
                .or_else(|| self.mixin(ev, name)),
            _ => Some(match ev.force(data) {
                Value::Object(it @ Object { rest: None, .. }) if ev.prop(it, name).is_none() => {
                    Value::Undefined
                }
                _ => ev.member(data, name, at),
            }),
        }
    }

    fn built_in(self, ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
        let Instance { model, this } = self;
        let entry = move |ev: &Evaluator<'a>, call: &Call<'a>| {
            ev.text(call.arg(0)).map_or(call.arg(0), |key| literal(ev, &[(key, call.arg(1))]))
        };
        Some(match name {
            "toJSON" => ev.function(move |ev, call| self.plain(ev, call.at)),
            "get" | "getDataValue" => ev.function(move |ev, call| match ev.text(call.arg(0)) {
                Some(key) if name == "get" && self.attribute(ev, key).is_some() => {
                    ev.member(this, key, call.at)
                }
                Some(key) => ev.member(self.values(ev).finish(ev), key, call.at),
                None if ev.is_set(call.arg(0), "plain") => self.plain(ev, call.at),
                None if call.args.is_empty() => ev.cell(self.computed(ev, call.at)),
                None => Value::UNKNOWN,
            }),
            "setDataValue" => ev.function(move |ev, call| {
                assign(ev, HOLDER.data(ev, this), entry(ev, call), call.at);
                Value::Undefined
            }),
            "set" => ev.function(move |ev, call| self.set(ev, entry(ev, call), call.at)),
            "update" => ev.function(move |ev, call| {
                model.note(ev, Some("update"), call);
                ev.promise(self.set(ev, call.arg(0), call.at))
            }),
            "save" => ev.function(move |ev, call| {
                // What it stores was assigned before, so it is judged as any other `save`.
                ev.note_unread(name, call);
                model.note(ev, None, call);
                self.may_be_reloaded(ev, call.at);
                ev.promise(this)
            }),
            "reload" => ev.function(move |ev, call| {
                model.note(ev, None, call);
                let fresh = finders::row(ev, Scoped { model, scopes: None }, call.arg(0));
                let mut props = Props::default();
                ev.spread_into(&mut props, ev.map_cases(fresh, &|it| HOLDER.data(ev, it)));
                // It selects what the first search did.
                let old = props_of(ev, HOLDER.data(ev, this));
                let is_kept = |name| old.iter().any(|it| it.name == name && !it.optional);
                for it in props.iter_mut().filter(|it| self.attribute(ev, it.name).is_some()) {
                    it.optional |= !is_kept(it.name);
                }
                assign(ev, HOLDER.data(ev, this), props.finish(ev), call.at);
                ev.promise(this)
            }),
            "destroy" | "increment" | "decrement" | "restore" => ev.function(move |ev, call| {
                model.note(ev, Some(if name == "destroy" { "delete" } else { "update" }), call);
                ev.promise(Value::UNKNOWN)
            }),
            _ => return None,
        })
    }

    /// A new row gets the database's values when it is saved.
    fn may_be_reloaded(self, ev: &Evaluator<'a>, at: Loc<'a>) {
        let assigned = props_of(ev, self.this).iter().filter_map(|it| self.attribute(ev, it.name));
        assign(
            ev,
            self.this,
            row(ev, assigned.map(|it| Prop::optional(it.name, it.column(ev)))),
            at,
        );
    }

    /// `getTags()`, `addTag(…)` and their like.
    fn mixin(self, ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
        let (verb, rest) = name.split_at(name.find(char::is_uppercase)?);
        let fits = |own: String| own == rest || (verb != "get" && own.starts_with(rest));
        let association =
            self.model.associations.iter().find(|it| fits(capitalized(it.name(ev).0)))?;
        Some(ev.function(move |ev, call| {
            let is_change = matches!(verb, "set" | "add" | "remove" | "create");
            association.target.model.note(ev, is_change.then_some("update"), call);
            let found = || finders::row(ev, association.target, call.arg(0));
            ev.promise(match verb {
                "get" if ev.field(call.arg(0), "scope").is_some() => Value::UNKNOWN,
                "get" if association.is_many() => rows(ev, found()),
                "get" => ev.or_null(found()),
                "count" => Value::Number,
                "has" => Value::Boolean,
                _ => Value::UNKNOWN,
            })
        }))
    }

    fn set(self, ev: &Evaluator<'a>, given: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let given = given_values(ev, given);
        let changed = self.model.attributes(ev).iter().filter_map(|it| {
            let value = ev.prop(given, it.name).map(|it| it.value).or(given.rest)?;
            Some(Prop::optional(it.name, stored(ev, it, value)))
        });
        assign(ev, HOLDER.data(ev, self.this), row(ev, changed), at);
        self.this
    }

    fn values(self, ev: &Evaluator<'a>) -> Props<'a> {
        HOLDER.fields(ev, self.this, |assigned| {
            let is_cleared = ev.cases(assigned.value).into_iter().filter(|it| it.is_nullish());
            let value = stored(ev, self.attribute(ev, assigned.name)?, assigned.value);
            Some(if assigned.value.is_nullish() {
                assigned.value
            } else {
                ev.union(is_cleared.chain([value]))
            })
        })
    }

    /// The values, as their getters give them.
    fn computed(self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        let mut props = self.values(ev);
        for it in self.model.attributes(ev) {
            if let (Some(getter), Some(field)) = (it.getter, props.get(it.name)) {
                field.value = call_on(ev, getter, self.this, &[], at);
            }
        }
        props.finish(ev)
    }

    /// What an included model does in its `toJSON` is passed over.
    fn plain(self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        copied(ev, self.computed(ev, at), &|it| ev.invoke(it, "#toJSON", &Call::new(&[], at)))
    }
}
