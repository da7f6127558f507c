//! Reads the paths of a schema from its definition and options.

use better_any::tid;

use super::schema::Schema;
use crate::api::words::is_among;
use crate::libraries::row::{literal, one_of, props_of};
use crate::typescript::{Call, Evaluator, Loc, Native, Prop, Value};

const TYPES: &str = "String Number Boolean Date Buffer Mixed ObjectId Decimal128 Map Array UUID \
    BigInt Double Int32";

#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub name: &'a str,
    pub kind: Kind<'a>,
    pub is_required: bool,
    pub has_default: bool,
    /// `select: false`, or what may be that.
    pub is_hidden: Option<bool>,
    /// As written, such as `{ type: String, ref: "User" }`.
    pub options: Value<'a>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Plain(Value<'a>),
    Nested(&'a [Path<'a>]),
    Document(&'a Schema<'a>),
    Array(&'a Path<'a>),
    Map(&'a Path<'a>),
}

/// A member of `Schema.Types` or of `Types`.
struct Type<'a>(&'a str);
tid!(Type<'a>);

impl<'a> Native<'a> for Type<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let made = ev.call_unknown(Value::UNKNOWN, call);
        if self.0 == "ObjectId" { Value::String } else { made }
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        (name == "isValid").then(|| ev.function(|_, _| Value::Boolean))
    }
}

pub fn types<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.namespace(type_named)
}

pub fn type_named<'a>(ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
    is_among(TYPES, name).then(|| ev.native(Type(name)))
}

impl<'a> Path<'a> {
    pub fn is_reference(&self, ev: &Evaluator<'a>) -> bool {
        match self.kind {
            Kind::Array(item) => item.is_reference(ev),
            _ => ev.field(self.options, "ref").is_some(),
        }
    }

    fn automatic(ev: &Evaluator<'a>, name: &'a str, value: Value<'a>, is_required: bool) -> Self {
        let (kind, options) = (Kind::Plain(value), literal(ev, &[]));
        Path { name, kind, is_required, has_default: false, is_hidden: Some(false), options }
    }
}

pub fn of_schema<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> &'a [Path<'a>] {
    let reader = Reader { ev, type_key: ev.text(schema.option(ev, "typeKey")).unwrap_or("type") };
    let written = schema.definitions.iter().flat_map(|it| props_of(ev, it));
    let mut paths =
        reader.document(&written.copied().collect::<Vec<_>>(), schema.option(ev, "_id"));
    // An option that is not known may rename a path or drop it.
    let mut add = |default, option: Value<'a>, value, is_sure: bool| {
        let (name, is_on) = (ev.text(option).unwrap_or(default), is_on(ev, option));
        if is_on != Some(false) {
            paths.retain(|it| it.name != name);
            paths.push(Path::automatic(ev, name, value, is_sure && is_on.is_some()));
        }
    };
    let stamps = schema.option(ev, "timestamps");
    for name in ["createdAt", "updatedAt"].into_iter().filter(|_| ev.truth(stamps) != Some(false)) {
        let is_custom = ev.field(stamps, "currentTime").is_some();
        let option = if let Value::Object(_) = ev.force(stamps) {
            ev.member(stamps, name, schema.at)
        } else {
            stamps
        };
        add(name, option, if is_custom { Value::PRESENT } else { Value::Date }, true);
    }
    add("__v", schema.option(ev, "versionKey"), Value::Number, false);
    ev.alloc_slice(&paths)
}

/// For an option that is on unless it is turned off.
pub fn is_on<'a>(ev: &Evaluator<'a>, option: Value<'a>) -> Option<bool> {
    if let Value::Undefined = option { Some(true) } else { ev.truth(option) }
}

/// The leaves, under their dotted names.
pub fn flattened<'a>(
    ev: &Evaluator<'a>,
    paths: &'a [Path<'a>],
    prefix: &str,
) -> Vec<(&'a str, Path<'a>)> {
    let leaves = |path: &Path<'a>| match path.kind {
        Kind::Nested(inner) => flattened(ev, inner, &format!("{prefix}{}.", path.name)),
        _ => vec![(ev.alloc_str(&[prefix, path.name].concat()), *path)],
    };
    paths.iter().flat_map(leaves).collect()
}

struct Reader<'e, 'a> {
    ev: &'e Evaluator<'a>,
    type_key: &'a str,
}

impl<'a> Reader<'_, 'a> {
    fn document(&self, written: &[Prop<'a>], id: Value<'a>) -> Vec<Path<'a>> {
        let ev = self.ev;
        let own = written.iter().find(|it| it.name == "_id").map(|it| it.value);
        let has_id = if own.is_some() { Some(false) } else { is_on(ev, id) };
        let id = Path::automatic(ev, "_id", Value::String, has_id.is_some());
        (has_id != Some(false)).then_some(id).into_iter().chain(self.paths(written)).collect()
    }

    fn paths(&self, written: &[Prop<'a>]) -> Vec<Path<'a>> {
        let is_path =
            |it: &&Prop<'a>| !it.name.contains('.') && !matches!(it.value, Value::Bool(_));
        let path = |it: &Prop<'a>| {
            let path = self.path(it.name, self.ev.read(it));
            Path { is_required: path.is_required || it.name == "_id", ..path }
        };
        written.iter().filter(is_path).map(path).collect()
    }

    /// The type of `{ type: String }`, but not of `{ type: { type: String } }`.
    fn type_of(&self, written: Value<'a>) -> Option<Value<'a>> {
        let ty = self.ev.field(written, self.type_key)?;
        (self.type_key != "type" || self.ev.field(ty, "type").is_none()).then_some(ty)
    }

    fn path(&self, name: &'a str, written: Value<'a>) -> Path<'a> {
        let (ev, ty) = (self.ev, self.type_of(written));
        let options = if ty.is_some() { written } else { literal(ev, &[]) };
        let kind = ev.deeper(|| match (ty, props_of(ev, written)) {
            (None, inner @ [_, ..]) => Kind::Nested(ev.alloc_slice(&self.paths(inner))),
            _ => self.kind(ty.unwrap_or(written), options),
        });
        let required = ev.field(options, "required").map(|it| match ev.force(it) {
            Value::List(_) => ev.iterate(it).first().map_or(Value::Undefined, |it| it.value),
            other => other,
        });
        let default = props_of(ev, options).iter().find(|it| it.name == "default");
        let kind = kind.unwrap_or(Kind::Plain(Value::UNKNOWN));
        Path {
            name,
            kind,
            is_required: matches!(required, Some(Value::Bool(true) | Value::Str(_))),
            has_default: default.map_or(matches!(kind, Kind::Array(_)), |it| {
                !matches!(ev.force(it.value), Value::Undefined | Value::Function(_))
            }),
            is_hidden: ev.field(options, "select").map_or(Some(false), |it| Some(!ev.truth(it)?)),
            options,
        }
    }

    /// An item that is written as an object is a document, with an `_id`.
    fn item(&self, written: Value<'a>, outer: Value<'a>) -> &'a Path<'a> {
        let (ev, mut item) = (self.ev, self.path("", written));
        if let Kind::Nested(_) = item.kind {
            let id = ev.field(outer, "_id").unwrap_or(Value::Undefined);
            item.kind = Kind::Nested(ev.alloc_slice(&self.document(props_of(ev, written), id)));
        }
        if self.type_of(written).is_none() {
            item.options = outer;
        }
        ev.alloc(Path { is_required: true, ..item })
    }

    fn kind(&self, ty: Value<'a>, options: Value<'a>) -> Kind<'a> {
        let ev = self.ev;
        let name = match ev.force(ty) {
            Value::List(_) => return Kind::Array(self.item(ev.element(ty), options)),
            Value::Object(it) if !it.props.is_empty() => {
                return Kind::Plain(ev.record(Value::UNKNOWN));
            }
            Value::Global(name) | Value::Str(name) => name,
            other if let Some(schema) = other.downcast() => return Kind::Document(schema),
            other => other.downcast().map_or("", |Type(name)| name),
        };
        let allowed = ev.field(options, "enum").map(|it| ev.field(it, "values").unwrap_or(it));
        let limited = |any| allowed.and_then(|it| one_of(ev, it)).unwrap_or(any);
        Kind::Plain(match name.to_ascii_lowercase().as_str() {
            "string" => limited(Value::String),
            "number" | "int32" => Value::Number,
            "objectid" => Value::String,
            "boolean" => Value::Boolean,
            "date" => Value::Date,
            "decimal128" => ev.object(&[Prop::new("$numberDecimal", Value::String)]),
            "array" => return Kind::Array(self.item(Value::UNKNOWN, options)),
            "map" => {
                return Kind::Map(
                    self.item(ev.field(options, "of").unwrap_or(Value::UNKNOWN), options),
                );
            }
            _ => Value::UNKNOWN,
        })
    }
}
