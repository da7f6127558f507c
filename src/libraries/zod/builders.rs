//! The functions of `z`.

use better_any::tid;

use super::checks::Check;
use super::node::into_value;
use super::node::{Edition, Kind, Node, Others};
use super::output::data_of;
use crate::typescript::{Call, Evaluator, Loc, Native, Value};

/// `z`, or a dotted name within it such as `coerce.number`.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub edition: Edition,
    pub path: &'a str,
}
tid!(Builder<'a>);

impl<'a> Builder<'a> {
    pub fn within(self, ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
        let path = match (self.path, name) {
            ("", "z" | "default") => "",
            ("", "NEVER") => return Value::Never,
            ("", _) => name,
            (path, _) => ev.alloc_str(&[path, name].join(".")),
        };
        ev.native(Builder { path, ..self })
    }
}

impl<'a> Native<'a> for Builder<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        Some(self.within(ev, name))
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        build(ev, self.edition, self.path, call)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        self.path.is_empty().then(|| build(ev, self.edition, name, call))
    }

    fn class_name(&self) -> Option<&'static str> {
        self.path.ends_with(super::error::CLASS).then_some(super::error::CLASS)
    }

    fn instantiate(&'a self, ev: &Evaluator<'a>, args: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        match (self.path, args) {
            ("infer" | "input" | "output" | "TypeOf", &[schema]) => data_of(ev, schema),
            _ => ev.gap("only zod's types are known of this schema", "Use the schema itself.", at),
        }
    }
}

fn build<'a>(ev: &Evaluator<'a>, edition: Edition, name: &'a str, call: &Call<'a>) -> Value<'a> {
    let (first, second) = (call.arg(0), call.arg(1));
    let make = |kind| into_value(ev, Node::new(kind, edition, call.at));
    let object = |others| Kind::Object {
        shape: if first.is_nullish() { ev.object(&[]) } else { ev.deep_copy(first) },
        others,
    };
    let (mut checks, mut members) = (Vec::new(), None);
    let kind = match name {
        "string" => Kind::Plain(Value::String),
        "number" | "float32" | "float64" | "bigint" => Kind::Plain(Value::Number),
        "boolean" => Kind::Plain(Value::Boolean),
        "date" => Kind::Plain(Value::Date),
        "null" => Kind::Plain(Value::Null),
        "undefined" | "void" => Kind::Plain(Value::Undefined),
        "never" | "nan" | "symbol" | "function" => Kind::Plain(Value::Never),
        "instanceof" if matches!(ev.force(first), Value::Global("File" | "Blob")) => Kind::Plain(Value::Bytes),
"any" | "unknown" | "json" | "custom" | "instanceof" | "map" | "set" => {
            Kind::Plain(Value::Any)
        }
        "file" => Kind::Plain(Value::Bytes),
        "int" | "int32" | "uint32" => {
            checks.push(Check::Integer);
            checks.extend(Check::range_of(name));
            Kind::Plain(Value::Number)
        }
        "coerce.string" => Kind::Coerced(Value::String),
        "coerce.number" | "coerce.bigint" => Kind::Coerced(Value::Number),
        "coerce.boolean" => Kind::Coerced(Value::Boolean),
        "coerce.date" => Kind::Coerced(Value::Date),
        "stringbool" => {
            Kind::Pipe(make(Kind::Plain(Value::String)), make(Kind::Plain(Value::Boolean)))
        }
        "templateLiteral" => Kind::Plain(Value::String),
        "literal" if matches!(ev.force(first), Value::List(_)) => Kind::Values(first),
        "literal" => Kind::Values(ev.list_of([first])),
        "enum" | "nativeEnum" => Kind::Values(match ev.force(first) {
            Value::Object(_) | Value::Module(_) => {
                members = Some(ev.deep_copy(first));
                enum_values(ev, first, call)
            }
            _ => ev.deep_copy(first),
        }),
        "array" => Kind::Array(first),
        "tuple" => Kind::Tuple(first, Node::of(ev, second).is_some().then_some(second)),
        "record" | "partialRecord" | "looseRecord"
            if Node::of(ev, second).is_some() || second.is_open() =>
        {
            Kind::Record {
                key: first,
                value: second,
                partial: name == "partialRecord" || edition == Edition::V3,
                loose: name == "looseRecord",
            }
        }
        "record" => Kind::Record {
            key: make(Kind::Plain(Value::String)),
            value: first,
            partial: true,
            loose: false,
        },
        "object" => object(Others::Strip),
        "strictObject" => object(Others::Refuse),
        "looseObject" => object(Others::Keep),
        "union" | "xor" => Kind::Union(ev.deep_copy(first)),
        "discriminatedUnion" => Kind::Union(ev.deep_copy(second)),
        "intersection" => Kind::Intersection(first, second),
        "lazy" => {
            let at = call.at;
            Kind::Through(ev.lazy(move |ev| ev.apply(first, &[], at)))
        }
        "preprocess" => Kind::Preprocess { function: first, inner: second },
        "transform" => Kind::Transform { inner: make(Kind::Plain(Value::Any)), function: first },
        "pipe" | "codec" => Kind::Pipe(first, second),
        "optional" | "nullable" | "nullish" | "nonoptional" | "readonly" | "keyof" | "parse" | "safeParse" | "parseAsync" | "safeParseAsync"
// `zod/mini` has these only as functions.
| "extend" | "safeExtend" | "pick" | "omit" | "partial" | "required" | "catchall" | "_default" | "prefault" | "catch" => {
            return ev.invoke(
                first, name.trim_start_matches('_'), &Call::new(call.args.get(1..).unwrap_or_default(), call.at),
            );
        }
        "refine" | "superRefine" | "check" | "describe" | "meta" => return Value::Undefined,
"prettifyError" => return Value::String,
        "treeifyError" | "flattenError" | "formatError" | "toJSONSchema" => {
            return ev.record(Value::UNKNOWN);
        }
        _ if let Some(check) = Check::of_function(ev, edition, name, call) => {
            return check.map_or(Value::Undefined, |check| ev.native(check));
        }
        _ => match Check::of_method(ev, edition, name.trim_start_matches("iso."), call) {
            Some(format) => {
                checks.extend(format);
                Kind::Plain(Value::String)
            }
            None => Kind::Plain(ev.gap(
                &format!("`z.{name}` is not known"),
                "Please report it.",
                call.at,
            )),
        },
    };
    let description = call
        .args
        .last()
        .filter(|_| edition == Edition::V3 && !(name.ends_with("bject") && call.args.len() == 1));
    let description = description.and_then(|options| ev.text_field(*options, "description"));
    into_value(
        ev,
        Node {
            checks: ev.alloc_slice(&checks),
            members,
            description,
            ..Node::new(kind, edition, call.at)
        },
    )
}

/// A compiled numeric enum also maps its numbers back to names, which are no values of it.
fn enum_values<'a>(ev: &Evaluator<'a>, object: Value<'a>, call: &Call<'a>) -> Value<'a> {
    let values = ev.apply(Value::Global("Object.values"), &[object], call.at);
    let is_name =
        |value| ev.text(value).and_then(|name| ev.number(ev.field(object, name)?)).is_some();
    ev.list(
        &ev.iterate(values).iter().copied().filter(|item| !is_name(item.value)).collect::<Vec<_>>(),
    )
}
