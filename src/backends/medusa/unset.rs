//! The members of `req` that a handler reads, and that nothing sets.

use super::Medusa;
use crate::api::words::is_among;
use crate::http::{Exchange, Fault};
use crate::typescript::{Evaluator, Loc, Value};

/// The member of `req` that tells whether every middleware that may run for it is known.
pub const KNOWS_MIDDLEWARES: &str = "~knows-middlewares";
/// And whether a `bodyParser` setting may keep its raw body.
pub const KEEPS_RAW_BODY: &str = "~keeps-raw-body";

/// What code that we do not run may put on a request: Node, Express, Medusa and the usual loggers.
const SET_OUT_OF_SIGHT: &str = "aborted accepts acceptsCharsets allowed allowedProperties app client closed \
    complete connection constructor destroyed emit errored fresh get hasOwnProperty header headersDistinct host \
    httpVersion httpVersionMajor httpVersionMinor id includes ips is log allLogs next on once originalMethod param \
    pipe range rateLimit rawHeaders rawTrailers read res route secret secure sessionID sessionOptions sessionStore \
    signal socket stale statusCode statusMessage subdomains then timedout clearTimeout toString trailers upgrade xhr \
    filterableFields publishableApiKeyScopes reset_password_entity_id restrictedFields storeRelationsLimit policies";
/// Medusa's middlewares name the rest so, as `pricingContext` and `storeSearchConfig`.
const MEDUSAS_ENDINGS: [&str; 3] = ["context", "Context", "Config"];

/// Whether no middleware that we do not run is known to set it.
fn is_projects_own(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && !name.starts_with("readable")
        && !is_among(SET_OUT_OF_SIGHT, name)
        && !MEDUSAS_ENDINGS.iter().any(|it| name.ends_with(it))
}

/// What a handler gets for a member that no middleware in sight has set.
pub fn member<'a>(
    ev: &Evaluator<'a>,
    medusa: &Medusa<'a>,
    exchange: &Exchange<'a>,
    name: &str,
    usual: Option<Value<'a>>,
    at: Loc<'a>,
) -> Option<Value<'a>> {
    let is_set = |flag| exchange.assigned(flag).is_some_and(|it| it.is(Value::Bool(true)));
    let remedy = match (name, usual) {
        ("rawBody", _) if !is_set(KEEPS_RAW_BODY) => {
            "Add `bodyParser: { preserveRawBody: true }` for this route in `src/api/middlewares.ts`."
        }
        ("auth" | "user", _) => {
            "Medusa puts the caller in `req.auth_context`, whose `actor_id` is the caller's id."
        }
        (_, Some(Value::Undefined)) if name.ends_with("Config") => {
            "Add `validateAndTransformQuery` in `src/api/middlewares.ts`."
        }
        // A plugin by itself does not show the middlewares of the stores that load it.
        (_, None) if is_projects_own(name) && medusa.entities.modules.is_whole() => {
            "Register the middleware that sets it in `src/api/middlewares.ts`."
        }
        _ => return usual,
    };
    // A parser's `verify` gets the request too.
    let is_proved = Exchange::open_to_fault(ev, at).is_some()
        && exchange.is_fully_seen(ev)
        && exchange.parsers.is_empty()
        && is_set(KNOWS_MIDDLEWARES);
    if !is_proved {
        return usual;
    }
    let fault = Fault::new(ev, &format!("nothing sets `req.{name}`"), remedy, at);
    exchange.unset(ev, Fault { has_one_mend: usual.is_none(), ..fault }, usual)
}
