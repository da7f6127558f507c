//! `express-rate-limit`, whose middleware refuses some requests.

use crate::typescript::{Call, Evaluator, Library, Loc, Space, Value};

pub struct RateLimit;

impl<'a> Library<'a> for RateLimit {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        ((specifier, space) == ("express-rate-limit", Space::Value)
            && matches!(name, "default" | "rateLimit"))
        .then(|| ev.function(limiter))
    }
}

fn limiter<'a>(ev: &Evaluator<'a>, made: &Call<'a>) -> Value<'a> {
    let (options, at) = (made.arg(0), made.at);
    ev.function(move |ev, call| {
        let (request, response, next) = (call.arg(0), call.arg(1), call.arg(2));
        let invoke = |name, arg| ev.invoke(response, name, &Call::new(ev.alloc_slice(&[arg]), at));
        let refuse = || match ev.field(options, "handler") {
            Some(handler) => ev.apply(handler, &[request, response, next, Value::UNKNOWN], at),
            None => {
                invoke("status", ev.field(options, "statusCode").unwrap_or(Value::Num(429.0)));
                invoke(
                    "send",
                    match ev.field(options, "message") {
                        Some(message @ Value::Function(_)) => {
                            ev.awaited(ev.apply(message, &[request, response], at))
                        }
                        message => message.unwrap_or(Value::String),
                    },
                )
            }
        };
        ev.fork(refuse, || ev.apply(next, &[], at))
    })
}
