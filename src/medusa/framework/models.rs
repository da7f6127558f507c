//! Data models: their columns, their relations, and the rows that they give.

use std::cell::OnceCell;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::{Framework, Thing};
use crate::typescript::{Call, Evaluator, Loc, Prop, Props, Value};

#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub kind: ColumnKind<'a>,
    pub is_nullable: bool,
    /// It is not stored, and is there only when asked for by name.
    pub is_computed: bool,
}

#[derive(Clone, Copy)]
pub enum ColumnKind<'a> {
    Plain(Value<'a>),
    Json,
    /// A number with a `raw_` twin.
    BigNumber,
    /// `target` gives a model. The options name the foreign key, where this side has it.
    Relation {
        target: Value<'a>,
        is_list: bool,
        key_options: Option<Value<'a>>,
    },
}

pub struct Model<'a> {
    /// In snake case, as a query names it.
    pub key: &'a str,
    /// An object of columns.
    pub schema: Value<'a>,
    pub at: Loc<'a>,
    row: OnceCell<Value<'a>>,
    entity_type: OnceCell<Value<'a>>,
}

#[derive(Clone, Copy)]
pub struct Relation<'a> {
    pub target: Option<&'a Model<'a>>,
    pub is_list: bool,
    /// It is a list where several records match, and else the one record.
    pub may_be_list: bool,
    /// The record on the other side may be missing.
    pub is_nullable: bool,
    /// It goes through a link, which may give nothing at all.
    pub is_link: bool,
}

impl<'a> Framework<'a> {
    pub(super) fn new_model(
        &'a self,
        ev: &Evaluator<'a>,
        name: &str,
        schema: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let key = ev.keep_text(&name.to_snake_case());
        self.wrap(Thing::Model(ev.keep(Model {
            key,
            schema,
            at,
            row: OnceCell::new(),
            entity_type: OnceCell::new(),
        })))
    }

    pub(super) fn define_model(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let named = |key| ev.text_field(call.arg(0), key);
        let name = ev.text(call.arg(0)).or_else(|| named("name")).or_else(|| named("tableName"));
        // A table's name may start with its schema's.
        name.map_or(Value::UNKNOWN, |name| {
            self.new_model(ev, name.rsplit('.').next().unwrap_or(name), call.arg(1), call.at)
        })
    }

    pub(super) fn model(&'a self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<&'a Model<'a>> {
        let Thing::Model(model) = self.thing_of(ev, value)? else { return None };
        Some(model)
    }

    pub(super) fn new_column(
        &'a self,
        ev: &Evaluator<'a>,
        kind: ColumnKind<'a>,
        is_nullable: bool,
    ) -> Value<'a> {
        self.wrap(Thing::Column(ev.keep(Column { kind, is_nullable, is_computed: false })))
    }

    pub(super) fn column(
        &'a self,
        ev: &Evaluator<'a>,
        builder: &str,
        call: &Call<'a>,
    ) -> Value<'a> {
        let (first, options, at) = (call.arg(0), call.arg(1), call.at);
        let relation = |is_list, has_key: bool| {
            let target = ev.lazy(move |ev| ev.apply(first, &[], at));
            ColumnKind::Relation { target, is_list, key_options: has_key.then_some(options) }
        };
        let kind = match builder {
            "id" | "text" => ColumnKind::Plain(Value::String),
            "number" | "float" | "autoincrement" => ColumnKind::Plain(Value::Number),
            "boolean" => ColumnKind::Plain(Value::Boolean),
            "dateTime" => ColumnKind::Plain(Value::Date),
            "array" => ColumnKind::Plain(ev.array_of(Value::String)),
            "json" => ColumnKind::Json,
            "enum" => ColumnKind::Plain(ev.lazy(move |ev| choices(ev, first, at))),
            "bigNumber" => ColumnKind::BigNumber,
            "hasMany" | "manyToMany" => relation(true, false),
            "belongsTo" => relation(false, true),
            "hasOne" => relation(false, ev.is_set(options, "foreignKey")),
            _ => ColumnKind::Plain(Value::UNKNOWN),
        };
        self.new_column(ev, kind, false)
    }

    /// `None` where the method changes nothing that a reply shows.
    pub(super) fn modified(
        &'a self,
        ev: &Evaluator<'a>,
        column: &Column<'a>,
        method: &str,
    ) -> Option<Value<'a>> {
        let changed = match method {
            "nullable" => Column { is_nullable: true, ..*column },
            "computed" => Column { is_computed: true, ..*column },
            _ => return None,
        };
        Some(self.wrap(Thing::Column(ev.keep(changed))))
    }

    pub(super) fn column_named(
        &'a self,
        ev: &Evaluator<'a>,
        model: &Model<'a>,
        name: &str,
    ) -> Option<&'a Column<'a>> {
        let Thing::Column(column) = self.thing_of(ev, ev.field(model.schema, name)?)? else {
            return None;
        };
        Some(column)
    }

    pub(super) fn own_relation(
        &'a self,
        ev: &Evaluator<'a>,
        model: &Model<'a>,
        name: &str,
    ) -> Option<Relation<'a>> {
        let column = self.column_named(ev, model, name)?;
        let ColumnKind::Relation { target, is_list, key_options } = column.kind else {
            return None;
        };
        let is_nullable = !is_list && (column.is_nullable || key_options.is_none());
        let target = self.model(ev, target);
        Some(Relation { target, is_list, may_be_list: false, is_nullable, is_link: false })
    }

    /// Every stored column, with those that Medusa adds.
    pub(super) fn row(&'a self, ev: &Evaluator<'a>, model: &'a Model<'a>) -> Value<'a> {
        if let Some(row) = model.row.get() {
            return *row;
        }
        let mut props = Props::default();
        for (name, column) in self.columns(ev, model) {
            let Some(column) = column.filter(|column| !column.is_computed) else {
                column.is_none().then(|| props.set(Prop::optional(name, Value::UNKNOWN)));
                continue;
            };
            // The key of an empty `hasOne` is left out, and core takes the salt from each API key.
            let optional = match column.kind {
                ColumnKind::Relation { key_options: Some(options), .. } => {
                    column.is_nullable && ev.field(options, "foreignKey").is_some()
                }
                _ => (model.key, name) == ("api_key", "salt"),
            };
            let mut add = |name, value| {
                let value = if column.is_nullable { ev.or_null(value) } else { value };
                props.set(Prop { optional, ..Prop::new(name, value) })
            };
            match column.kind {
                ColumnKind::Plain(value) => add(name, value),
                // A table of settings keeps texts and numbers in its `value`.
                ColumnKind::Json if name.ends_with("value") => add(name, Value::Any),
                // Its type says object, but stores keep lists in it just as often.
                ColumnKind::Json => {
                    add(name, ev.union([ev.record(Value::Any), ev.array_of(Value::Any)]))
                }
                ColumnKind::BigNumber => {
                    add(name, Value::Number);
                    add(ev.keep_text(&format!("raw_{name}")), ev.record(Value::Any));
                }
                ColumnKind::Relation { key_options: Some(options), .. } => {
                    let chosen = ev.text_field(options, "foreignKeyName");
                    add(
                        chosen.unwrap_or_else(|| {
                            ev.keep_text(&format!("{}_id", name.to_snake_case()))
                        }),
                        Value::String,
                    );
                }
                ColumnKind::Relation { .. } => {}
            }
        }
        props.set(Prop::new("created_at", Value::Date));
        props.set(Prop::new("updated_at", Value::Date));
        props.set(Prop::new("deleted_at", ev.or_null(Value::Date)));
        props.label = Some((ev.keep_text(&model.key.to_upper_camel_case()), model.at));
        *model.row.get_or_init(|| props.finish(ev))
    }

    /// A column is `None` where it could not be evaluated.
    fn columns(
        &'a self,
        ev: &Evaluator<'a>,
        model: &Model<'a>,
    ) -> Vec<(&'a str, Option<&'a Column<'a>>)> {
        let Value::Object(schema) = ev.force(model.schema) else { return Vec::new() };
        schema
            .props
            .iter()
            .map(|prop| (prop.name, self.column_named(ev, model, prop.name)))
            .collect()
    }

    /// `InferTypeOf<typeof Model>`: a row, and the relations that may be loaded with it.
    pub(super) fn entity_type(&'a self, ev: &Evaluator<'a>, model: Value<'a>) -> Value<'a> {
        let Some(model) = self.model(ev, model) else { return ev.force(model) };
        let Value::Object(row) = self.row(ev, model) else { return Value::UNKNOWN };
        let mut props = Props::of(row);
        for (name, column) in self.columns(ev, model) {
            if let Some(&Column {
                kind: ColumnKind::Relation { target, is_list, .. },
                is_nullable,
                ..
            }) = column
            {
                let other = ev.lazy(move |ev| self.entity_type(ev, target));
                let other = if is_list { ev.array_of(other) } else { other };
                props
                    .set(Prop::optional(name, if is_nullable { ev.or_null(other) } else { other }));
            }
        }
        props.label = row.label.map(|(name, at)| (ev.keep_text(&format!("{name}Entity")), at));
        *model.entity_type.get_or_init(|| props.finish(ev))
    }
}

/// The values of a list or an enum. Where some are not known, any text.
fn choices<'a>(ev: &Evaluator<'a>, given: Value<'a>, at: Loc<'a>) -> Value<'a> {
    let list = match ev.force(given) {
        Value::List(_) => given,
        _ => ev.apply(Value::Global("Object.values"), &[given], at),
    };
    let choice =
        |value| ev.force(value).constant().map_or(Value::String, |constant| ev.literal(constant));
    ev.union(ev.iterate(list).iter().map(|item| choice(item.value)))
}
