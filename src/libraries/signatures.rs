//! What signs and verifies: `jsonwebtoken`, and Stripe's check of a webhook.

use crate::typescript::{Call, Evaluator, Library, Loc, Observation, Space, Value};

pub struct Signatures;

impl<'a> Library<'a> for Signatures {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        match name {
            "jwtVerify" if specifier == "jose" => {
                Some(ev.function(|ev, call| ev.promise(verify(ev, call))))
            }
            _ if (specifier, space) != ("jsonwebtoken", Space::Value) => None,
            "default" => Some(ev.namespace(function)),
            _ => function(ev, name),
        }
    }

    fn on_unread_call(&self, ev: &Evaluator<'a>, method: &str, call: &Call<'a>) {
        if matches!(method, "constructEvent" | "constructEventAsync") && call.args.len() >= 3 {
            check(ev, call.arg(1), call.at);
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

pub fn verify<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let has_callback = matches!(call.args.last(), Some(Value::Function(_)));
    // A callback gets the error, which is then not thrown.
    check(ev, if has_callback { Value::UNKNOWN } else { call.arg(0) }, call.at);
    if has_callback { ev.call_unknown(Value::UNKNOWN, call) } else { Value::PRESENT }
}

fn check<'a>(ev: &Evaluator<'a>, proof: Value<'a>, at: Loc<'a>) {
    ev.context().into_iter().for_each(|request| ev.observe(request, Observation::Verified));
    ev.observe(proof, Observation::UsedAs(Value::String));
    // No constant of the source is a proof that a caller has sent.
    let is_missing = ev.context().and_then(Value::as_tracked).is_some_and(|it| it.lacks_proof());
    if is_missing || proof.is_nullish() || proof.constant().is_some() {
        ev.throw(Value::Error, at);
    }
}
