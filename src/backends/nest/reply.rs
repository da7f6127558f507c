//! Sends what a method returns.

use better_any::tid;

use super::endpoint::Endpoint;
use crate::typescript::{Call, Evaluator, Loc, Native, Value};

/// NestJS's `StreamableFile` with its options, or that class.
struct File<'a>(Value<'a>);
tid!(File<'a>);

impl<'a> Native<'a> for File<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.native(File(call.arg(1)))
    }

    fn invoke(&'a self, _: &Evaluator<'a>, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        name.starts_with("setError").then_some(Value::Native(self))
    }

    fn instantiate(&'a self, _: &Evaluator<'a>, _: &[Value<'a>], _: Loc<'a>) -> Value<'a> {
        Value::Native(self)
    }

    fn class_name(&self) -> Option<&'static str> {
        Some("StreamableFile")
    }
}

pub fn primitive<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    match name {
        "StreamableFile" => Some(ev.native(File(Value::Undefined))),
        "send" => Some(ev.function(send)),
        _ => None,
    }
}

pub fn is_fastify<'a>(ev: &Evaluator<'a>, adapter: Value<'a>, at: Loc<'a>) -> bool {
    ev.truth(ev.member(adapter, "isFastify", at)) == Some(true)
}

/// Gets the adapter, the response and the body. On Express, numbers and booleans go out as text.
fn send<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let (response, body, at) = (call.arg(1), call.arg(2), call.at);
    let is_replaced = !ev.iterate(ev.member(call.arg(0), "replacers", at)).is_empty();
    let body = if is_replaced { Value::UNKNOWN } else { body };
    let is_express = !is_fastify(ev, call.arg(0), at);
    let sendable = |case: Value<'a>| match ev.force(case) {
        file if let Some(File(options)) = file.downcast() => {
            for (option, header) in
                [("type", "Content-Type"), ("disposition", "Content-Disposition")]
            {
                let given = ev.field(*options, option);
                given.map(|it| ev.apply_method(response, "header", &[Value::Str(header), it], at));
            }
            Value::Bytes
        }
        // Express makes JSON of it, as of any other object.
        Value::Bytes if is_express => ev.record(Value::UNKNOWN),
        _ if is_express && matches!(ev.plain(case).widened(), Value::Number | Value::Boolean) => {
            Value::String
        }
        _ => case,
    };
    ev.apply_method(response, "send", &[ev.map_cases(body, &sendable)], at)
}

/// Sets the status and the headers that a method starts with.
pub fn prepare<'a>(ev: &Evaluator<'a>, endpoint: &Endpoint<'a>, response: Value<'a>) {
    let at = endpoint.at;
    ev.apply_method(response, "status", &[endpoint.status], at);
    for header in endpoint.noted(ev, "__headers__").into_iter().flat_map(|it| ev.iterate(it)) {
        ev.apply_method(
            response,
            "header",
            &["name", "value"].map(|it| ev.member(header.value, it, at)),
            at,
        );
    }
}

pub fn finish<'a>(
    ev: &Evaluator<'a>,
    endpoint: &Endpoint<'a>,
    response: Value<'a>,
    result: Value<'a>,
) {
    if ev.member(response, "headersSent", endpoint.at).is(Value::Bool(true)) {
        return;
    }
    // `@Redirect`, `@Render` and `@Sse` each note a function that answers in another way.
    let answer = endpoint.noted(ev, "~answer").unwrap_or_else(|| ev.function(send));
    ev.apply(answer, &[endpoint.adapter, response, result], endpoint.at);
}

/// The type that a class, or a list of one, stands for in `@ApiResponse`.
pub fn declared<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> Value<'a> {
    match ev.force(given) {
        Value::Class(class) => Value::Instance(ev.instance(class)),
        Value::List(_) => ev.array_of(declared(ev, ev.element(given))),
        _ => Value::UNKNOWN,
    }
}
