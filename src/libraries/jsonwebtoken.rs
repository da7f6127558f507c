//! `jsonwebtoken`, which signs and verifies tokens.

use crate::typescript::{Call, Evaluator, Library, Loc, Observation, Space, Value};

pub struct JsonWebToken;

impl<'a> Library<'a> for JsonWebToken {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        match name {
            _ if (specifier, space) != ("jsonwebtoken", Space::Value) => None,
            "default" => Some(ev.namespace(function)),
            _ => function(ev, name),
        }
    }
}

fn function<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "sign" => ev.function(|ev, call| match call.args.last() {
            Some(Value::Function(_)) => ev.call_unknown(Value::UNKNOWN, call),
            _ => Value::String,
        }),
        "verify" => ev.function(verify),
        "decode" => ev.function(|_, _| Value::UNKNOWN),
        _ => return None,
    })
}

fn verify<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let token = call.arg(0);
    ev.context().into_iter().for_each(|request| ev.observe(request, Observation::Verified));
    ev.observe(token, Observation::UsedAs(Value::String));
    if let Some(Value::Function(_)) = call.args.last() {
        return ev.call_unknown(Value::UNKNOWN, call);
    }
    // No constant of the source is a token that a caller has sent.
    if token.is_nullish() || token.constant().is_some() {
        ev.throw(Value::Error, call.at);
    }
    Value::PRESENT
}
