//! Node's `assert`, and `invariant`, which throw where their first argument is false.

use crate::typescript::{Call, Evaluator, Library, Loc, Space, Value};

const PACKAGES: [&str; 4] = ["assert", "assert/strict", "invariant", "tiny-invariant"];

pub struct Assertions;

impl<'a> Library<'a> for Assertions {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_ours = PACKAGES.contains(&specifier.trim_start_matches("node:"));
        (is_ours && space == Space::Value).then(|| member(ev, name))?
    }
}

fn member<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    match name {
        "default" | "ok" | "strict" => Some(ev.function_with(assert, member)),
        "AssertionError" => None,
        // The others compare two values.
        _ => Some(ev.function(|ev, call| {
            ev.may_throw(error(ev, call.arg(2)), call.at);
            Value::Undefined
        })),
    }
}

fn assert<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    match ev.truth(call.arg(0)) {
        Some(true) => {}
        Some(false) => ev.throw(error(ev, call.arg(1)), call.at),
        None => ev.may_throw(error(ev, call.arg(1)), call.at),
    }
    Value::Undefined
}

/// An error in place of the message is thrown as it is.
fn error<'a>(ev: &Evaluator<'a>, message: Value<'a>) -> Value<'a> {
    match ev.force(message) {
        Value::Instance(_) | Value::Object(_) | Value::Native(_) => message,
        _ => Value::Error,
    }
}
