//! `next-auth` 4 and 5. A session is there only with its cookie, so a trial shows who needs one.

use crate::http::Exchange;
use crate::http::web::{self, Response};
use crate::typescript::{Call, Evaluator, Loc, Value};

const COOKIE_4: &str = "next-auth.session-token";
const COOKIE_5: &str = "authjs.session-token";

pub fn export<'a>(ev: &Evaluator<'a>, specifier: &str, name: &str) -> Option<Value<'a>> {
    Some(match (specifier, name) {
        (_, "getServerSession" | "unstable_getServerSession" | "getSession") => {
            ev.function(|ev, call| ev.promise(session(ev, COOKIE_4, call.at)))
        }
        (_, "getToken") => ev.function(|ev, call| ev.promise(token(ev, call.at))),
        ("next-auth/middleware", "default" | "withAuth") => ev.function(with_auth),
        ("next-auth", "default") => ev.function(next_auth),
        _ => return None,
    })
}

fn session<'a>(ev: &Evaluator<'a>, cookie: &'a str, at: Loc<'a>) -> Value<'a> {
    match Exchange::current(ev).map(|it| it.cookie(ev, cookie, at)) {
        Some(Value::Undefined) => Value::Null,
        _ => ev.or_null(Value::PRESENT),
    }
}

/// It is taken from the cookie, or else from `Authorization`.
fn token<'a>(ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
    let header = Exchange::current(ev).map(|it| it.header(ev, "authorization", at));
    match (session(ev, COOKIE_4, at), header) {
        (Value::Null, Some(Value::Undefined)) => Value::Null,
        _ => ev.or_null(Value::PRESENT),
    }
}

/// In version 4 this is the handler of its own routes, and in 5 an object of functions.
fn next_auth<'a>(ev: &Evaluator<'a>, made: &Call<'a>) -> Value<'a> {
    let own_routes = ev.gap(
        "next-auth answers it",
        "Leave it out with `exclude`, or describe it in an overlay.",
        made.at,
    );
    let answer = move |ev: &Evaluator<'a>, call: &Call<'a>| match Exchange::current(ev)
        .map(Exchange::read_method)
    {
        None | Some(Value::Str("GET" | "POST")) => ev.call_unknown(own_routes, call),
        _ => Value::Undefined,
    };
    // It may be given the request at once: `NextAuth(req, res, options)`.
    if made.arg(0).is_tracked() {
        return answer(ev, made);
    }
    ev.function_with(answer, move |ev, name| {
        Some(if name == "auth" { ev.function(auth) } else { own_routes })
    })
}

/// It gives the session, or wraps a handler, whose request then has it.
fn auth<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let inner @ Value::Function(_) = ev.force(call.arg(0)) else {
        return ev.promise(session(ev, COOKIE_5, call.at));
    };
    ev.function(move |ev, call| {
        Exchange::current(ev)
            .into_iter()
            .for_each(|it| it.set_local(ev, "auth", session(ev, COOKIE_5, call.at)));
        ev.call(inner, call)
    })
}

/// The middleware of version 4, which sends a stranger to the page for signing in.
fn with_auth<'a>(ev: &Evaluator<'a>, made: &Call<'a>) -> Value<'a> {
    let inner = made.args.iter().copied().find(|it| matches!(ev.force(*it), Value::Function(_)));
    let decides =
        made.args.iter().find_map(|it| ev.field(ev.field(*it, "callbacks")?, "authorized"));
    let check = move |ev: &Evaluator<'a>, call: &Call<'a>| {
        let token = session(ev, COOKIE_4, call.at);
        let given = [("token", token), ("req", call.arg(0))]
            .map(|(name, it)| crate::typescript::Prop::new(name, it));
        let verdict =
            decides.map_or(token, |it| ev.awaited(ev.apply(it, &[ev.object(&given)], call.at)));
        let refuse = || Value::Native(Response::redirect(ev, Value::Num(307.0), call.at));
        let admit = || inner.map_or(Value::Undefined, |it| ev.awaited(ev.call(it, call)));
        match ev.truth(verdict) {
            Some(true) => admit(),
            Some(false) => refuse(),
            None => ev.fork(refuse, admit),
        }
    };
    if made.arg(0).downcast::<web::Request>().is_some() {
        check(ev, made)
    } else {
        ev.function(check)
    }
}
