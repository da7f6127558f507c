//! `passport` and `express-jwt`.

use std::cell::Cell;

use crate::api::{SESSION_COOKIE, Scheme};
use crate::http::Exchange;
use crate::http::logins::{BASIC, BEARER, pass};
use crate::libraries::harmless;
use crate::typescript::{Call, Evaluator, Prop, Value};

/// What stands for `ExtractJwt.fromAuthHeaderAsBearerToken()`.
const FROM_BEARER: &str = "~bearer";

#[derive(Default)]
pub struct Logins {
    /// Some strategy of `passport-jwt` takes its token from elsewhere, such as a cookie.
    has_other_token: Cell<bool>,
}

impl Logins {
    pub fn export<'a>(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &str,
    ) -> Option<Value<'a>> {
        match (specifier, name) {
            ("express-jwt", "default" | "expressjwt") => Some(ev.function(jwt)),
            ("passport", "default") => Some(ev.namespace(|ev, name| passport(ev, self, name))),
            ("passport", _) => passport(ev, self, name),
            ("passport-jwt", _) => self.passport_jwt(ev, name),
            _ => None,
        }
    }

    fn passport_jwt<'a>(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        Some(match name {
            "default" | "ExtractJwt" => ev.namespace(|ev, name| self.passport_jwt(ev, name)),
            "fromAuthHeaderAsBearerToken" => ev.function(|_, _| Value::Str(FROM_BEARER)),
            "Strategy" => ev.function(|ev, call| {
                let source = ev.text_field(call.arg(0), "jwtFromRequest");
                self.has_other_token.update(|has| has || source != Some(FROM_BEARER));
                Value::PRESENT
            }),
            _ => Value::UNKNOWN,
        })
    }
}

fn jwt<'a>(ev: &Evaluator<'a>, made: &Call<'a>) -> Value<'a> {
    let is_optional =
        ev.field(made.arg(0), "credentialsRequired").is_some_and(|it| ev.truth(it) != Some(true));
    let at = made.at;
    let check = move |ev: &Evaluator<'a>, call: &Call<'a>| {
        let [name, code, message] = [
            ("name", Value::Str("UnauthorizedError")),
            ("code", Value::String),
            ("message", Value::String),
        ];
        let fields = [name, code, message, ("status", Value::Num(401.0))];
        // A wrong token is refused even where none is needed.
        let refuse = || {
            ev.apply(call.arg(2), &[ev.object(&fields.map(|(name, it)| Prop::new(name, it)))], at)
        };
        ev.fork(refuse, || pass(ev, &BEARER, !is_optional, call.arg(2), at))
    };
    // `.unless(…)` spares some paths, so the login is sure for none.
    let unless = move |ev: &Evaluator<'a>, _: &Call<'a>| {
        ev.function(move |ev, call| ev.fork(|| check(ev, call), || ev.apply(call.arg(2), &[], at)))
    };
    ev.function_with(check, move |ev, name| (name == "unless").then(|| ev.function(unless)))
}

fn passport<'a>(ev: &Evaluator<'a>, logins: &'a Logins, name: &str) -> Option<Value<'a>> {
    match name {
        "initialize" => Some(harmless::factory(ev)),
        "session" => Some(ev.function(|ev, _| ev.function(restore_user))),
        "authenticate" => Some(ev.function(|ev, call| authenticate(ev, logins, call))),
        _ => None,
    }
}

fn restore_user<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    if let Some(exchange) = Exchange::current(ev) {
        let is_new = exchange.cookie(ev, SESSION_COOKIE, call.at).is(Value::Undefined);
        let (user, is_there) = if is_new {
            (Value::Undefined, Value::Bool(false))
        } else {
            (Value::UNKNOWN, Value::Boolean)
        };
        exchange.set_local(ev, "user", user);
        exchange.set_local(ev, "isAuthenticated", ev.function(move |_, _| is_there));
    }
    ev.apply(call.arg(2), &[], call.at)
}

fn authenticate<'a>(ev: &Evaluator<'a>, logins: &'a Logins, made: &Call<'a>) -> Value<'a> {
    let scheme: Option<&'static Scheme> = match ev.text(made.arg(0)) {
        Some(name) if name.contains("jwt") || name.contains("bearer") => Some(&BEARER),
        Some("basic") => Some(&BASIC),
        // The credentials are in the body.
        Some("local") => None,
        _ => {
            return ev.gap(
                "passport's strategy is not read",
                "Describe the login in an overlay.",
                made.at,
            );
        }
    };
    let (callback, at) =
        (made.args.iter().copied().find(|it| matches!(it, Value::Function(_))), made.at);
    ev.function(move |ev, call| {
        let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
        // Only now are all strategies set up. With no scheme, the 401 leaves the login unknown.
        let scheme = scheme.filter(|it| **it != BEARER || !logins.has_other_token.get());
        if let Some(callback) = callback {
            // The project's own code decides, so a trial without the header shows the login.
            let header =
                scheme.map(|_| crate::http::web::header(ev, exchange, "authorization", at));
            let user = if header.is_some_and(|it| it.is(Value::Undefined)) {
                Value::Bool(false)
            } else {
                Value::UNKNOWN
            };
            return ev.apply(callback, &[Value::UNKNOWN, user, Value::UNKNOWN], at);
        }
        let refuse = || ev.invoke(call.arg(1), "sendStatus", &Call::new(&[Value::Num(401.0)], at));
        ev.fork(refuse, || {
            exchange.set_local(ev, "user", Value::PRESENT);
            match scheme {
                Some(scheme) => pass(ev, scheme, true, call.arg(2), at),
                None => ev.apply(call.arg(2), &[], at),
            }
        })
    })
}
