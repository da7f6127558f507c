//! Hono's validators.

use crate::http::web::{self, Response};
use crate::http::{Described, Exchange, Seen};
use crate::libraries::guard::{Guard, GuardKind, Keeping, Part};
use crate::libraries::zod;
use crate::typescript::{Call, Evaluator, Loc, Prop, Props, Value};

pub fn export<'a>(ev: &Evaluator<'a>, specifier: &str, name: &'a str) -> Option<Value<'a>> {
    let of = |maker| ev.function(move |ev, made| validator(ev, maker, made));
    Some(match (specifier, name) {
        ("@hono/zod-validator", "zValidator") => of(Maker::Zod),
        ("@hono/standard-validator", "sValidator")
        | ("hono-openapi" | "hono-openapi/zod" | "hono-openapi/valibot", "validator") => {
            of(match specifier {
                "hono-openapi/zod" => Maker::Zod,
                "hono-openapi/valibot" => Maker::Valibot,
                _ => Maker::Standard,
            })
        }
        ("@hono/valibot-validator", "vValidator") => of(Maker::Valibot),
        ("hono-openapi", "describeRoute") => {
            ev.function(|ev, made| ev.native(Described(ev.deep_copy(made.arg(0)))))
        }
        ("hono/validator", "validator") => ev.function(|ev, made| own_validator(ev, *made)),

        _ => return None,
    })
}

/// The name under which `c.req.valid(target)` finds its data.
pub fn validated<'a>(ev: &Evaluator<'a>, target: &str) -> &'a str {
    ev.alloc_str(&format!("~valid {target}"))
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

/// The package of a validator, which decides what a refusal holds.
#[derive(Clone, Copy)]
pub enum Maker {
    Zod,
    Standard,
    Valibot,
}

impl Maker {
    /// What its hook gets, or else what it sends.
    fn failure<'a>(self, ev: &Evaluator<'a>, is_sent: bool) -> Value<'a> {
        let issues = || {
            let mut issue = Props::default();
            issue.set(Prop::new("message", Value::String));
            issue.rest = Some(Value::Any);
            ev.array_of(issue.finish(ev))
        };
        let mut props = vec![Prop::new("success", Value::Bool(false))];
        match self {
            Maker::Zod if is_sent => props.push(Prop::new("error", Value::PRESENT)),
            Maker::Zod => props.push(Prop::new("error", zod::error(ev))),
            Maker::Standard => {
                props.extend([Prop::new("error", issues()), Prop::optional("data", Value::UNKNOWN)])
            }
            Maker::Valibot => props.extend([
                Prop::new("typed", Value::Boolean),
                Prop::optional("output", Value::UNKNOWN),
                Prop::new("issues", issues()),
            ]),
        }
        ev.cell(ev.object(&props))
    }
}

/// `zValidator(target, schema, hook)` and its like.
pub fn validator<'a>(ev: &Evaluator<'a>, maker: Maker, made: &Call<'a>) -> Value<'a> {
    let (schema, hook, at) = (made.arg(1), made.arg(2), made.at);
    let Some(target) = ev.text(made.arg(0)) else { return Value::UNKNOWN };
    let name = Some(validated(ev, target));
    ev.function(move |ev, call| {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        let refuse = || {
            let hooked = || ev.apply(hook, &[maker.failure(ev, false), call.arg(0)], at);
            if hook.is_nullish() || web::send(ev, exchange, hooked(), at) {
                Value::Native(Response::json(ev, maker.failure(ev, true), Value::Num(400.0), at))
            } else {
                Value::Undefined
            }
        };
        let part = take_part(exchange, target, at);
        let guard =
            Guard::value(ev, GuardKind::Validator(part, ev.alloc(Keeping { schema, name })), at);
        ev.fork(refuse, || ev.apply(guard, &[Value::UNKNOWN, Value::UNKNOWN, call.arg(1)], at))
    })
}
