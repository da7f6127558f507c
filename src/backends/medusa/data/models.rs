//! Data models: their columns, their relations, and the rows that they give.

use std::cell::OnceCell;

use better_any::tid;
use heck::{ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;

use crate::backends::medusa::installed::SCOPE;
use crate::typescript::{Call, Evaluator, Loc, Native, Object, Prop, Props, Value};

#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub kind: ColumnKind<'a>,
    pub is_nullable: bool,
    /// It is not stored, and is there only when asked for by name.
    pub is_computed: bool,
    pub has_default: bool,
    /// The function of `model` that made it.
    pub builder: &'a str,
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
    /// `None` for a link, whose columns are not all known.
    pub table: Option<&'a str>,
    /// An object of columns.
    pub schema: Value<'a>,
    pub at: Loc<'a>,
    row: OnceCell<&'a Object<'a>>,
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

tid!(Model<'a>);
tid!(Column<'a>);

impl<'a> Native<'a> for Model<'a> {
    /// Indexes, checks and cascades leave the fields as they are.
    fn invoke(&'a self, _: &Evaluator<'a>, _: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        Some(Value::Native(self))
    }
}

impl<'a> Native<'a> for Column<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, method: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        Some(match method {
            "nullable" => ev.native(Column { is_nullable: true, ..*self }),
            "default" => ev.native(Column { has_default: true, ..*self }),
            "computed" => ev.native(Column { is_computed: true, ..*self }),
            _ => Value::Native(self),
        })
    }
}

/// `model`, with `define` and a function for each kind of column.
pub fn model_builders<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.namespace(|ev, name| {
        Some(match name {
            "define" => ev.function(define_model),
            builder => ev.function(move |ev, call| column(ev, builder, call)),
        })
    })
}

pub fn new_model<'a>(
    ev: &Evaluator<'a>,
    name: &str,
    table: Option<&'a str>,
    schema: Value<'a>,
    at: Loc<'a>,
) -> Value<'a> {
    let key = ev.alloc_str(&name.to_snake_case());
    ev.native(Model { key, table, schema, at, row: OnceCell::new(), entity_type: OnceCell::new() })
}

fn define_model<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let named = |key| ev.text_field(call.arg(0), key);
    let name = ev.text(call.arg(0)).or_else(|| named("name")).or_else(|| named("tableName"));
    // A table's name may start with its schema's.
    name.map_or(Value::UNKNOWN, |name| {
        let table = named("tableName").unwrap_or(name).split('.').map(str::to_snake_case).join(".");
        new_model(
            ev,
            name.rsplit('.').next().unwrap_or(name),
            Some(ev.alloc_str(&table)),
            call.arg(1),
            call.at,
        )
    })
}

/// The models in an object of them.
pub fn models_in<'a>(ev: &Evaluator<'a>, models: Value<'a>) -> Vec<&'a Model<'a>> {
    let Value::Object(models) = ev.force(models) else { return Vec::new() };
    models.props.iter().filter_map(|prop| Model::of(ev, prop.value)).collect()
}

pub fn new_column<'a>(ev: &Evaluator<'a>, kind: ColumnKind<'a>, is_nullable: bool) -> Value<'a> {
    ev.native(Column { kind, is_nullable, is_computed: false, has_default: false, builder: "" })
}

fn column<'a>(ev: &Evaluator<'a>, builder: &'a str, call: &Call<'a>) -> Value<'a> {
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
    ev.native(Column { kind, is_nullable: false, is_computed: false, has_default: false, builder })
}

impl<'a> Model<'a> {
    pub fn of(ev: &Evaluator<'a>, value: Value<'a>) -> Option<&'a Self> {
        ev.downcast(value)
    }

    /// The package of one of core's models, without its scope.
    pub fn module(&self) -> Option<&'a str> {
        self.at.source.package?.strip_prefix(SCOPE)
    }

    /// The names of its columns and relations.
    pub fn names(&self, ev: &Evaluator<'a>) -> impl Iterator<Item = &'a str> {
        self.columns(ev).into_iter().map(|(name, _)| name)
    }

    /// Whether a new record must be given a value for it.
    pub fn needs(&self, ev: &Evaluator<'a>, name: &str) -> bool {
        self.column(ev, name).is_some_and(|it| {
            let is_filled = it.is_nullable
                || it.has_default
                || it.is_computed
                || matches!(it.builder, "id" | "autoincrement");
            !is_filled && !matches!(it.kind, ColumnKind::Relation { .. })
        })
    }

    pub fn is_foreign_key(&self, ev: &Evaluator<'a>, name: &str) -> bool {
        name.ends_with("_id") && ev.field(self.schema, name).is_none()
    }

    /// Whether a type has enough of its columns to be meant for it.
    pub fn resembles(&self, ev: &Evaluator<'a>, ty: &'a Object<'a>) -> bool {
        let shared = self.row(ev).props.iter().filter(|it| ev.prop(ty, it.name).is_some()).count();
        3 * shared >= self.row(ev).props.len().min(ty.props.len())
    }

    pub fn column(&self, ev: &Evaluator<'a>, name: &str) -> Option<&'a Column<'a>> {
        ev.downcast(ev.field(self.schema, name)?)
    }

    pub fn relation(&self, ev: &Evaluator<'a>, name: &str) -> Option<Relation<'a>> {
        let column = self.column(ev, name)?;
        let ColumnKind::Relation { target, is_list, key_options } = column.kind else {
            return None;
        };
        let is_nullable = !is_list && (column.is_nullable || key_options.is_none());
        let target = Model::of(ev, target);
        Some(Relation { target, is_list, may_be_list: false, is_nullable, is_link: false })
    }

    /// Every stored column, with those that Medusa adds.
    pub fn row(&self, ev: &Evaluator<'a>) -> &'a Object<'a> {
        self.row.get_or_init(|| ev.shared(|| self.build_row(ev)))
    }

    fn build_row(&self, ev: &Evaluator<'a>) -> &'a Object<'a> {
        let mut props = Props::default();
        for (name, column) in self.columns(ev) {
            let Some(column) = column.filter(|column| !column.is_computed) else {
                column.is_none().then(|| props.set(Prop::optional(name, Value::UNKNOWN)));
                continue;
            };
            // The key of an empty `hasOne` is left out, and core takes the salt from each API key.
            let optional = match column.kind {
                ColumnKind::Relation { key_options: Some(options), .. } => {
                    column.is_nullable && ev.field(options, "foreignKey").is_some()
                }
                _ => (self.key, name) == ("api_key", "salt"),
            };
            let mut add = |name, value| {
                let value = if column.is_nullable { ev.or_null(value) } else { value };
                props.set(Prop { optional, ..Prop::new(name, value) })
            };
            match column.kind {
                ColumnKind::Plain(value) => add(name, value),
                // A table of settings keeps texts and numbers in its `value`.
                ColumnKind::Json if name.ends_with("value") => add(name, Value::Any),
                // Core's validators take only an object here.
                ColumnKind::Json if name == "metadata" && self.module().is_some() => {
                    add(name, ev.record(Value::Any))
                }
                // An order's shipping method keeps its option's text here.
                ColumnKind::Json if name == "description" => {
                    add(name, ev.union([Value::String, ev.record(Value::Any)]))
                }
                // Its type says object, but stores keep lists in it just as often.
                ColumnKind::Json => {
                    add(name, ev.union([ev.record(Value::Any), ev.array_of(Value::Any)]))
                }
                ColumnKind::BigNumber => {
                    add(name, Value::Number);
                    add(ev.alloc_str(&format!("raw_{name}")), ev.record(Value::Any));
                }
                ColumnKind::Relation { key_options: Some(options), .. } => {
                    let chosen = ev.text_field(options, "foreignKeyName");
                    add(
                        chosen.unwrap_or_else(|| {
                            ev.alloc_str(&format!("{}_id", name.to_snake_case()))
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
        props.into_object(ev)
    }

    /// A column is `None` where it could not be evaluated.
    fn columns(&self, ev: &Evaluator<'a>) -> Vec<(&'a str, Option<&'a Column<'a>>)> {
        let Value::Object(schema) = ev.force(self.schema) else { return Vec::new() };
        schema.props.iter().map(|prop| (prop.name, self.column(ev, prop.name))).collect()
    }

    fn build_entity_type(&self, ev: &Evaluator<'a>) -> Value<'a> {
        let mut props = Props::of(self.row(ev));
        for (name, column) in self.columns(ev) {
            if let Some(&Column {
                kind: ColumnKind::Relation { target, is_list, .. },
                is_nullable,
                ..
            }) = column
            {
                let other = ev.lazy(move |ev| entity_type(ev, target));
                let other = if is_list { ev.array_of(other) } else { other };
                props
                    .set(Prop::optional(name, if is_nullable { ev.or_null(other) } else { other }));
            }
        }
        props.label =
            Some((ev.alloc_str(&format!("{}Entity", self.key.to_upper_camel_case())), self.at));
        props.finish(ev)
    }
}

/// `InferTypeOf<typeof Model>`: a row, and the relations that may be loaded with it.
pub fn entity_type<'a>(ev: &Evaluator<'a>, model: Value<'a>) -> Value<'a> {
    let Some(model) = Model::of(ev, model) else { return ev.force(model) };
    *model.entity_type.get_or_init(|| ev.shared(|| model.build_entity_type(ev)))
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
