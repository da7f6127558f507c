//! What Medusa adds to `req`, and the types of `req` and `res`.

use super::Medusa;
use super::container::Container;
use super::release::Release;
use super::security::{KeyId, prefix};
use crate::api::{Evidence, Operation, Parameters, Property, SESSION_COOKIE, Schema};
use crate::diagnostic::Code;
use crate::http::Seen;
use crate::http::{Declared, Exchange, Findings, Phase, Route};
use crate::libraries::guard::Part;
use crate::typescript::{Evaluator, Loc, Prop, Value};

/// The keys under which those types hold their arguments.
const FIRST: &str = "~first";
const SECOND: &str = "~second";
const REPLY: &str = "~reply";

pub fn request_type<'a>(ev: &Evaluator<'a>, [first, second]: [Value<'a>; 2]) -> Value<'a> {
    ev.object(&[Prop::new(FIRST, first), Prop::new(SECOND, second)])
}

pub fn response_type<'a>(ev: &Evaluator<'a>, [reply, _]: [Value<'a>; 2]) -> Value<'a> {
    ev.object(&[Prop::new(REPLY, reply)])
}

pub fn declared<'a>(
    ev: &Evaluator<'a>,
    exchange: &Exchange<'a>,
    ty: Value<'a>,
    at: Loc<'a>,
) -> Declared<'a> {
    let argument = |key| ev.field(ty, key).filter(|it| exchange.says_something_of_request(ev, *it));
    let (body, query) = match exchange.method.takes_body() {
        true => ([FIRST, "body", "validatedBody"].into_iter().find_map(argument), argument(SECOND)),
        // With no body, core and most stores put the query first.
        false => (None, argument(SECOND).or_else(|| argument(FIRST))),
    };
    let reply = ev.field(ty, REPLY).filter(|it| exchange.says_something_of_reply(ev, *it));
    let [body, query, reply] = [body, query, reply].map(|ty| Some((ty?, at)));
    Declared { body, query, reply }
}

pub fn member<'a>(
    ev: &Evaluator<'a>,
    medusa: &'a Medusa<'a>,
    exchange: &'a Exchange<'a>,
    name: &str,
    at: Loc<'a>,
) -> Option<Value<'a>> {
    Some(match name {
        // No validator has set these, so the handler's reads are all that is known.
        "validatedBody" => {
            if exchange.phase.get() != Phase::Middleware {
                exchange.reads_unvalidated_body.update(|first| first.or(Some(at)));
            }
            exchange.body.read(ev, at)
        }
        "validatedQuery" => exchange.query.read(ev, at),
        "scope" => ev.native(Container::of_app(medusa)),
        "requestId" | "locale" => ev.or_undefined(Value::String),
        "auth_context" if exchange.has(Seen::LOGIN) || exchange.logs_in_by_key() => {
            auth_context(ev, exchange)
        }
        "auth_context" if exchange.lacks_login() => ev.surely_undefined(),
        "auth_context" => {
            exchange.note(Seen::OPTIONAL_LOGIN);
            ev.or_undefined(auth_context(ev, exchange))
        }
        "session" => ev.namespace(move |ev, name| {
            (name == "auth_context").then(|| match exchange.cookie(ev, SESSION_COOKIE, at) {
                Value::Undefined => Value::Undefined,
                _ => ev.or_undefined(auth_context(ev, exchange)),
            })
        }),
        "rawBody" => exchange.raw_body(ev),
        // Only a validator sets these, so their first member that is read throws.
        "queryConfig" | "remoteQueryConfig" | "listConfig" | "retrieveConfig"
            if exchange.is_fully_seen(ev) && exchange.validations(Part::Query).is_empty() =>
        {
            exchange.reads_unset.update(|first| first.or(Some((ev.alloc_str(name), at))));
            ev.surely_undefined()
        }
        // Other frameworks put the caller there.
        "auth" | "user" if exchange.is_fully_seen(ev) => Value::Undefined,
        "publishable_key_context" => ev.object(&[
            Prop::new("key", Value::String),
            Prop::new("sales_channel_ids", ev.array_of(Value::String)),
        ]),
        _ => return None,
    })
}

fn auth_context<'a>(ev: &Evaluator<'a>, exchange: &Exchange<'a>) -> Value<'a> {
    let [actor, kind, identity] = match exchange.logs_in_by_key() {
        true => [Value::Native(&KeyId), Value::Str("api-key"), Value::Str("")],
        false => [Value::String; 3],
    };
    ev.object(&[
        Prop::new("actor_id", actor),
        Prop::new("actor_type", kind),
        Prop::new("auth_identity_id", identity),
        Prop::new("app_metadata", ev.record(Value::UNKNOWN)),
    ])
}

/// Under `/store`, a middleware takes `locale` out of the query before anything else sees it.
pub fn add_locale(release: &Release, operation: &mut Operation) {
    if prefix(&operation.path) != "store" || !release.takes_locale() {
        return;
    }
    let enforced = Parameters { evidence: Evidence::Enforced, ..Parameters::default() };
    let fields = &mut operation.query.get_or_insert(enforced).fields;
    let description = Some("The language of translated content, such as `fr-FR`.".into());
    let schema = Schema { description, ..Schema::string() };
    fields.retain(|field| field.name != "locale");
    fields.push(Property { name: "locale".into(), required: false, schema });
}

pub fn check_validator<'a>(route: &Route<'a>, exchange: &Exchange<'a>, findings: &Findings) {
    if let Some(at) = exchange.reads_unvalidated_body.get()
        && exchange.validations(Part::Body).is_empty()
        && !exchange.has(Seen::BODY_READ)
    {
        let (method, pattern) = (route.method.name(), route.pattern);
        let message =
            format!("`{method} {pattern}` reads `validatedBody`, but no validator runs for it");
        let remedy = "Add `validateAndTransformBody` in `src/api/middlewares.ts`.";
        findings.warn(Code::MissingValidator, at, message, remedy);
    }
    if let Some((name, at)) = exchange.reads_unset.get()
        && !exchange.may_succeed()
    {
        let (method, pattern) = (route.method.name(), route.pattern);
        let message = format!("`{method} {pattern}` reads `{name}`, but no validator runs for it");
        let remedy = "Add `validateAndTransformQuery` in `src/api/middlewares.ts`.";
        findings.warn(Code::MissingValidator, at, message, remedy);
    }
}
