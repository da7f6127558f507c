//! The built-in objects and modules of JavaScript and Node.

mod arrays;
mod cuts;
mod files;
mod globals;
mod indirection;
mod numbers;
mod objects;
mod promises;
mod strings;
mod symbols;

pub(super) use self::indirection::Itself;
pub(super) use self::objects::INHERITED;
pub(super) use self::symbols::Symbol;
use super::eval::{Call, Evaluator};
use super::native::Observation;
use super::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn builtin_member(&self, receiver: Value<'a>, name: &'a str) -> Value<'a> {
        match (receiver, name) {
            (Value::Global(object), _) => self.global_member(object, name),
            (Value::Function(Closure { members: Some(members), .. }), _)
                if let Some(prop) = self.prop(members, name) =>
            {
                self.resolve(prop.value)
            }
            (Value::Function(it), "length") if let Some(count) = it.plain_arity() => {
                Value::Num(count as f64)
            }
            (Value::Str(text), "length") => Value::Num(text.encode_utf16().count() as f64),
            // A file's URL is taken for its path.
            (Value::Str(_), "href") => receiver,
            (Value::Str(path), "pathname") if self.is_starting() && path.starts_with('/') => {
                receiver
            }
            (Value::Collection(_), "size") | (_, "length") => Value::Number,
            (Value::Error, "message" | "name") | (Value::Bytes, "name" | "type") => Value::String,
            (Value::Bytes, "size" | "byteLength" | "lastModified") => Value::Number,
            (Value::Error, "stack") => self.or_undefined(Value::String),
            (Value::Regex(regex), "source") => Value::Str(regex.source),
            _ => Value::UNKNOWN,
        }
    }

    /// `None` where the value has no such method built in.
    pub(super) fn invoke_builtin(
        &self,
        receiver: Value<'a>,
        content: Value<'a>,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let own = match content.widened() {
            Value::List(_) if let Some(part) = self.cut_list(receiver, name, call) => Some(part),
            Value::List(list) => self.array_method(receiver, list, name, call),
            Value::Collection(collection) => self.collection_method(collection, name, call),
            Value::String => self.string_method(content, name, call),
            Value::Regex(regex) if matches!(name, "test" | "exec") => {
                self.observe(call.arg(0), Observation::Prefixed(regex.source));
                Some(match name {
                    "test" => self.regex_test(regex, call.arg(0)),
                    _ => self.or_null(self.array_of(self.or_undefined(Value::String))),
                })
            }
            Value::Global(object) => Some(self.call(self.global_member(object, name), call)),
            Value::Function(closure) => self.function_method(closure, name, call),
            Value::Promise(result) => self.promise_method(*result, name, call),
            Value::Object(_) | Value::Module(_)
                if !matches!(name, "toString" | "hasOwnProperty") =>
            {
                return None;
            }
            Value::Unknown(_) | Value::Any | Value::Bytes
                if name == "pipe" && call.arg(0).is_tracked() =>
            {
                Some(self.invoke(call.arg(0), "write", &Call::new(&[Value::Bytes], call.at)))
            }
            Value::Unknown(_) | Value::Any => {
                self.method_of_unknown(content.unknown_part(), name, call)
            }
            _ => None,
        };
        let result = own.or_else(|| result_by_name(name));
        // These are answered without their callbacks, which still run.
        if result.is_some()
            && self.in_handler()
            && matches!(name, "sort" | "toSorted" | "replace" | "replaceAll" | "finally")
        {
            self.may_call_back(call);
        }
        result
    }

    /// Methods that only arrays, strings or promises have show what the receiver is.
    fn method_of_unknown(
        &self,
        unknown: Value<'a>,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let takes_callback = matches!(call.arg(0), Value::Function(_) | Value::Global(_));
        match name {
            "map" | "flatMap" | "filter" | "forEach" | "reduce" | "sort" | "some" | "every"
            | "findIndex"
                if takes_callback =>
            {
                Some(self.invoke(self.array_of(unknown), name, call))
            }
            "then" | "finally" => self.promise_method(unknown, name, call),
            "split" => Some(self.array_of(Value::String)),
            "json" if call.args.is_empty() => Some(unknown),
            _ if unknown.gap().is_none() => {
                self.libraries.iter().find_map(|it| it.invoke_on_setting(self, name, call))
            }
            _ => None,
        }
    }

    fn promise_method(&self, result: Value<'a>, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let settled = match name {
            "then" => {
                let succeed = || self.apply(call.arg(0), &[self.awaited(result)], call.at);
                match call.args {
                    [_, recover] => {
                        self.fork(succeed, || self.apply(*recover, &[Value::Error], call.at))
                    }
                    _ => succeed(),
                }
            }
            "finally" if self.is_starting() && !self.in_handler() => {
                (self.apply(call.arg(0), &[], call.at), result).1
            }
            "finally" => result,
            _ => return None,
        };
        Some(self.promise(settled))
    }

    fn function_method(
        &self,
        closure: &'a Closure<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let args = match name {
            "bind" if call.args.len() == 1 => {
                return Some(Value::Function(
                    self.alloc(Closure { this: Some(call.arg(0)), ..*closure }),
                ));
            }
            "call" => call.args.get(1..).unwrap_or_default(),
            "apply" => self.alloc_slice(&self.exact_values(call.arg(1))?),
            _ => return None,
        };
        Some(self.call_with_this(Value::Function(closure), call.arg(0), &Call::new(args, call.at)))
    }
}

/// Methods of dates, numbers and strings whose name alone tells what they give.
fn result_by_name<'a>(name: &str) -> Option<Value<'a>> {
    match name {
        "toISOString" | "toString" | "toFixed" | "toPrecision" | "toLocaleString"
        | "toLocaleDateString" | "toLocaleTimeString" | "toDateString" | "toTimeString"
        | "toUTCString" | "toLowerCase" | "toUpperCase" | "toLocaleLowerCase"
        | "toLocaleUpperCase" | "trim" | "trimStart" | "trimEnd" | "padStart" | "padEnd"
        | "substring" | "substr" | "charAt" | "replace" | "replaceAll" | "join" => {
            Some(Value::String)
        }
        "getTime" | "getFullYear" | "getMonth" | "getDate" | "getDay" | "getHours"
        | "getMinutes" | "getSeconds" | "getUTCFullYear" | "getUTCMonth" | "getUTCDate"
        | "getUTCDay" | "getUTCHours" | "getTimezoneOffset" | "indexOf" | "lastIndexOf"
        | "localeCompare" | "charCodeAt" | "toNumber" => Some(Value::Number),
        "includes" | "startsWith" | "endsWith" | "hasOwnProperty" => Some(Value::Boolean),
        _ => None,
    }
}
