//! What `next/server`, `next/headers` and `next/navigation` do in a handler.

use crate::http::Exchange;
use crate::http::web::{self, Fields, Response};
use crate::libraries::guard::Part;
use crate::typescript::{Call, Evaluator, Prop, Value};

/// Where the errors of `next/navigation` hold the status of their answer.
const STATUS: &str = "~status";

pub fn export<'a>(ev: &Evaluator<'a>, specifier: &str, name: &'a str) -> Option<Value<'a>> {
    let fields = |part| {
        ev.function(move |ev, _| {
            Exchange::current(ev).map_or(Value::UNKNOWN, |it| Fields::of(ev, it, part))
        })
    };
    // These throw, and Next.js answers for them.
    let leave = |status| {
        ev.function(move |ev, call| {
            ev.throw(
                ev.object(&[
                    Prop::new("digest", Value::String),
                    Prop::new(STATUS, Value::Num(status)),
                ]),
                call.at,
            );
            Value::Never
        })
    };
    Some(match (specifier.trim_end_matches(".js"), name) {
        ("next/server", "NextResponse") => web::response_class(ev, 307.0),
        ("next/headers", "headers") => fields(Part::Headers),
        ("next/headers", "cookies") => fields(Part::Cookies),
        ("next/navigation", "redirect") => leave(307.0),
        ("next/navigation", "permanentRedirect") => leave(308.0),
        ("next/navigation", "unauthorized") => leave(401.0),
        ("next/navigation", "forbidden") => leave(403.0),
        ("next/navigation", "notFound") => leave(404.0),
        _ => return None,
    })
}

/// Whatever status an error claims, the reply is a 500.
pub fn answer_error<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let status = ev.field(call.arg(0), STATUS).and_then(|it| ev.number(it)).unwrap_or(500.0);
    let reply = match status < 400.0 {
        true => Response::redirect(ev, Value::Num(status), call.at),
        false => Response::of_body(ev, Value::Null, Value::Num(status), call.at),
    };
    Exchange::current(ev)
        .into_iter()
        .for_each(|it| _ = web::send(ev, it, Value::Native(reply), call.at));
    Value::Undefined
}
