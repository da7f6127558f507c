//! Medusa's ways to log in, and the login that a route has by its prefix.

use std::borrow::Cow::Borrowed;

use better_any::tid;

use super::release::Release;
use crate::api::{Carrier, Login, Operation, Origin, SESSION_COOKIE, Scheme, Security, Status};
use crate::diagnostic::Code;
use crate::http::Seen;
use crate::http::{Exchange, Findings};
use crate::typescript::{Data, Evaluator, Loc, Module, Native, Value};

pub static BEARER: Scheme = Scheme {
    carrier: Carrier::Bearer,
    name: Borrowed("jwt_token"),
    description: Borrowed("A token from an `/auth` route."),
};
pub static SESSION: Scheme = Scheme {
    carrier: Carrier::Cookie(Borrowed(SESSION_COOKIE)),
    name: Borrowed("cookie_auth"),
    description: Borrowed("The cookie that `POST /auth/session` sets."),
};
pub static SECRET_KEY: Scheme = Scheme {
    carrier: Carrier::Basic,
    name: Borrowed("secret_key"),
    description: Borrowed("A secret API key as the user name, with no password."),
};
static PUBLISHABLE_KEY: Scheme = Scheme {
    carrier: Carrier::Header(Borrowed("x-publishable-api-key")),
    name: Borrowed("publishable_key"),
    description: Borrowed("A publishable API key. It names the sales channels, and is no login."),
};
pub static SCHEMES: [&Scheme; 4] = [&BEARER, &SESSION, &SECRET_KEY, &PUBLISHABLE_KEY];

/// The `actor_id` of a caller who logs in with a secret key.
pub struct KeyId;
tid!(KeyId);

impl<'a> Native<'a> for KeyId {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for KeyId {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }
}

pub fn prefix(path: &str) -> String {
    path.split('/').nth(1).unwrap_or_default().to_lowercase()
}

/// `AUTHENTICATE = false` in the route's file lifts the login, but not the key.
pub fn by_prefix<'a>(
    ev: &Evaluator<'a>,
    release: &Release,
    pattern: &str,
    file: &'a Module<'a>,
) -> Security {
    let login = |required, actor: &str, schemes: &[&Scheme]| {
        let flag = ev.export(file, "AUTHENTICATE");
        let is_lifted = flag.is_some_and(|flag| ev.truth(flag) == Some(false));
        let schemes = schemes.iter().copied().cloned().collect();
        (!is_lifted).then(|| Login { required, actors: vec![actor.into()], schemes })
    };
    let (keys, login) = match &*prefix(pattern) {
        "admin" => (None, login(true, "user", &[&BEARER, &SESSION, &SECRET_KEY])),
        "store" => (Some(PUBLISHABLE_KEY.clone()), login(false, "customer", &[&BEARER, &SESSION])),
        "rbac" if release.guards_rbac() => (None, login(true, "user", &[&BEARER, &SESSION])),
        _ => (None, None),
    };
    Security { keys: keys.into_iter().collect(), login, ..Security::default() }
}

/// Whether a search among an entity's records is for the user who has a secret key's id. There is none.
pub fn seeks_key_as_user<'a>(ev: &Evaluator<'a>, entity: &str, filter: Value<'a>) -> bool {
    let is_user = ["user", "users"].iter().any(|it| it.eq_ignore_ascii_case(entity));
    Exchange::current(ev).filter(|_| is_user).is_some_and(|exchange| {
        exchange.note(Seen::USER_SOUGHT);
        exchange.logs_in_by_key() && has_key_id(ev, filter)
    })
}

/// For an id, a list of ids, or a filter on `id` in any of the forms that queries take.
fn has_key_id<'a>(ev: &Evaluator<'a>, filter: Value<'a>) -> bool {
    let has_it = |inner| ev.deeper(|| has_key_id(ev, inner)) == Some(true);
    match ev.force(filter) {
        Value::Object(object) => object.props.iter().any(|it| {
            matches!(it.name, "id" | "idOrFilter" | "filters" | "variables")
                && !it.optional
                && has_it(it.value)
        }),
        Value::List(_) => {
            matches!(ev.exact_values(filter).as_deref(), Some(&[only]) if has_it(only))
        }
        other => other.downcast::<KeyId>().is_some(),
    }
}

pub fn check_login(operation: &Operation, exchange: &Exchange, at: Loc, findings: &Findings) {
    let headers = operation.headers.iter().flat_map(|it| &it.fields);
    let checks_by_itself = exchange.has(Seen::VERIFICATION)
        || headers.into_iter().any(|it| it.required)
        || [401, 403].iter().any(|code| operation.responses.contains_key(&Status::Code(*code)));
    if prefix(&operation.path) == "admin"
        && operation.origin != Origin::Core
        && !operation.security.needs_login()
        && !checks_by_itself
    {
        let message = format!("`{} {}` needs no login", operation.method.name(), operation.path);
        let remedy = "Remove `AUTHENTICATE = false`, or move the route out of `/admin`.";
        findings.warn(Code::OpenAdminRoute, at, message, remedy);
    }
}
