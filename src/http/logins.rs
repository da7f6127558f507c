//! The ways to log in that many packages' middlewares share.

use std::borrow::Cow::Borrowed;

use crate::api::{Carrier, Scheme};
use crate::libraries::guard::{Guard, GuardKind};
use crate::typescript::{Call, Evaluator, Loc, Value};

pub static BEARER: Scheme = Scheme {
    carrier: Carrier::Bearer,
    name: Borrowed("bearer_token"),
    description: Borrowed("A token that the server checks."),
};
pub static BASIC: Scheme = Scheme {
    carrier: Carrier::Basic,
    name: Borrowed("basic_auth"),
    description: Borrowed("A user name and a password."),
};

/// Notes a login on the current path, and goes on by `next`.
pub fn pass<'a>(
    ev: &Evaluator<'a>,
    scheme: &'static Scheme,
    is_required: bool,
    next: Value<'a>,
    at: Loc<'a>,
) -> Value<'a> {
    let kind = GuardKind::Login { actors: &[], schemes: ev.alloc_slice(&[scheme]), is_required };
    let arguments = ev.alloc_slice(&[Value::UNKNOWN, Value::UNKNOWN, next]);
    ev.call(Guard::value(ev, kind, at), &Call::new(arguments, at))
}
