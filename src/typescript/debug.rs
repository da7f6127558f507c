//! Prints a value much as TypeScript prints a type. It evaluates nothing, so what is still lazy
//! shows as `…`.

use std::fmt::{self, Debug, Formatter};

use super::syntax::Presence;
use super::value::*;

/// Values may hold themselves.
const MAX_DEPTH: usize = 6;

impl Debug for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&text(*self, MAX_DEPTH))
    }
}

fn text(value: Value, depth: usize) -> String {
    let Some(depth) = depth.checked_sub(1) else { return "…".into() };
    let inner = |value| text(value, depth);
    let joined = |parts: Vec<String>, separator| parts.join(separator);
    match value {
        Value::Unknown(None) => "unknown".into(),
        Value::Unknown(Some(gap)) => format!("unknown({})", gap.cause),
        Value::Any => "any".into(),
        Value::Never => "never".into(),
        Value::Undefined => "undefined".into(),
        Value::Null => "null".into(),
        Value::Boolean => "boolean".into(),
        Value::Number => "number".into(),
        Value::String => "string".into(),
        Value::Date => "Date".into(),
        Value::Bytes => "Buffer".into(),
        Value::Error => "Error".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Num(number) => number.to_string(),
        Value::Str(text) => format!("{text:?}"),
        Value::Literal(constant) => format!("{constant:?} as const"),
        Value::Regex(regex) => format!("/{}/{}", regex.source, regex.flags),
        Value::Object(object) => {
            let prop = |it: &Prop| {
                format!(
                    "{}{}: {}",
                    it.name,
                    if it.optional { "?" } else { "" },
                    text(it.value, depth)
                )
            };
            let rest = object.rest.map(|rest| format!("[key]: {}", inner(rest)));
            format!("{{{}}}", joined(object.props.iter().map(prop).chain(rest).collect(), ", "))
        }
        Value::List(list) => {
            let item = |it: &Item| match it.presence {
                Presence::One => text(it.value, depth),
                Presence::Optional => format!("({})?", text(it.value, depth)),
                Presence::Many => format!("...({})[]", text(it.value, depth)),
            };
            format!("[{}]", joined(list.all_items().iter().map(item).collect(), ", "))
        }
        Value::Union(cases) => joined(cases.iter().map(|case| inner(*case)).collect(), " | "),
        Value::Promise(result) => format!("Promise<{}>", inner(*result)),
        Value::Collection(it) => {
            format!("{}{}", if it.is_map { "Map" } else { "Set" }, inner(it.entries.get()))
        }
        Value::Function(_) => "function".into(),
        Value::Class(_) => "class".into(),
        Value::Instance(instance) => format!("instance {}", inner(instance.state.get())),
        Value::Global(name) => name.into(),
        Value::Module(_) => "module".into(),
        Value::Declaration(declaration) => format!("type {}", declaration.parts[0].0),
        Value::Placeholder(bound) => bound.get().map_or("infer".into(), inner),
        Value::Cell(slot) => text(slot.get(), depth + 1),
        Value::Lazy(thunk) => match thunk.state.get() {
            ThunkState::Done(value) => text(value, depth + 1),
            _ => "…".into(),
        },
        Value::Named(named) => named.name.into(),
        Value::Native(_) => "native".into(),
    }
}
