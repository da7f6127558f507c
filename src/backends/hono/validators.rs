//! Hono's validators.

use crate::http::Exchange;
use crate::http::Seen;

use crate::http::web::{self, Response};
use crate::libraries::guard::{Guard, GuardKind, Part, Validator};
use crate::libraries::zod;
use crate::typescript::{Call, Evaluator, Loc, Prop, Value};

pub fn export<'a>(ev: &Evaluator<'a>, specifier: &str, name: &'a str) -> Option<Value<'a>> {
    Some(match (specifier, name) {
        ("@hono/zod-validator", "zValidator") | ("@hono/standard-validator", "sValidator") => {
            ev.function(|ev, made| validator(ev, *made))
        }
        ("hono/validator", "validator") => ev.function(|ev, made| own_validator(ev, *made)),

        _ => return None,
    })
}

/// The name under which `c.req.valid(target)` finds its data.
pub fn validated<'a>(ev: &Evaluator<'a>, target: &str) -> &'a str {
    ev.alloc_str(&format!("~valid {target}"))
}

struct Zod<'a> {
    schema: Value<'a>,
    name: &'a str,
}

impl<'a> Validator<'a> for Zod<'a> {
    fn schema(&self, _: &Evaluator<'a>, _: Value<'a>) -> Value<'a> {
        self.schema
    }

    fn request_members(&self, _: &Evaluator<'a>, _: Value<'a>, data: Value<'a>) -> Vec<Prop<'a>> {
        vec![Prop::new(self.name, data)]
    }
}

fn take_part<'a>(exchange: &Exchange<'a>, target: &str, at: Loc<'a>) -> Part {
    if target == "form" {
        exchange.takes_form(at);
    }
    match target {
        "json" | "form" => Part::Body,
        "query" => Part::Query,
        "header" => Part::Headers,
        "cookie" => Part::Cookies,
        _ => Part::Path,
    }
}

/// `validator(target, check)`, where `check` gives a reply or the valid data.
fn own_validator<'a>(ev: &Evaluator<'a>, made: Call<'a>) -> Value<'a> {
    let (check, at) = (made.arg(1), made.at);
    let Some(target) = ev.text(made.arg(0)) else { return Value::UNKNOWN };
    ev.function(move |ev, call| {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        let part = take_part(exchange, target, at);
        if part == Part::Body {
            exchange.note(Seen::BODY_READ);
        }
        let given = if part == Part::Path { exchange.params } else { exchange.read(ev, part, at) };
        let result = ev.awaited(ev.apply(check, &[given, call.arg(0)], at));
        if !web::send(ev, exchange, result, at) {
            return Value::Undefined;
        }
        let is_data = |case: &Value<'a>| ev.downcast::<Response>(*case).is_none();
        let data = ev.union(ev.cases(result).into_iter().filter(is_data));
        exchange.set_local(ev, validated(ev, target), data);
        ev.apply(call.arg(1), &[], at)
    })
}

/// `zValidator(target, schema, hook)`.
fn validator<'a>(ev: &Evaluator<'a>, made: Call<'a>) -> Value<'a> {
    let (schema, hook, at) = (made.arg(1), made.arg(2), made.at);
    let Some(target) = ev.text(made.arg(0)) else { return Value::UNKNOWN };
    let name = validated(ev, target);
    ev.function(move |ev, call| {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        let refuse = || {
            let outcome =
                |error| {
                    ev.cell(ev.object(&[
                        Prop::new("success", Value::Bool(false)),
                        Prop::new("error", error),
                    ]))
                };
            let is_left = hook.is_nullish()
                || web::send(
                    ev,
                    exchange,
                    ev.apply(hook, &[outcome(zod::error(ev)), call.arg(0)], at),
                    at,
                );
            if is_left {
                Value::Native(Response::json(ev, outcome(Value::PRESENT), Value::Num(400.0), at))
            } else {
                Value::Undefined
            }
        };
        let part = take_part(exchange, target, at);
        let guard =
            Guard::value(ev, GuardKind::Validator(part, ev.alloc(Zod { schema, name })), at);
        ev.fork(refuse, || ev.apply(guard, &[Value::UNKNOWN, Value::UNKNOWN, call.arg(1)], at))
    })
}
