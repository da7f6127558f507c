//! The middlewares that Medusa offers, and `defineMiddlewares`.

use itertools::Itertools;

use super::data::Entities;
use super::errors::may_throw;
use super::security::{BEARER, SECRET_KEY, SESSION};
use crate::api::{Parameters, Selection};
use crate::libraries::guard::{Guard, GuardKind, Part, Validator};
use crate::libraries::zod;
use crate::typescript::{Call, Describer, Evaluator, Loc, Prop, Props, Value};

/// Marks what `defineMiddlewares` gave.
pub const IS_DEFINED: &str = "~defined";
/// The member of `req` that holds the shape of a route's `additional_data`.
pub const ADDITIONAL_DATA: &str = "additionalDataValidator";

pub fn define<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let mut props = match ev.force(call.arg(0)) {
        Value::Object(config) => Props::of(config),
        _ => {
            let mut props = Props::literal();
            props.set(Prop::new("routes", call.arg(0)));
            props
        }
    };
    props.set(Prop::new(IS_DEFINED, Value::Bool(true)));
    props.finish(ev)
}

pub fn authenticate<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let texts = |value| {
        let all = ev.exact_values(value).unwrap_or_else(|| vec![value]);
        all.into_iter().map(|item| ev.text(item)).collect::<Option<Vec<_>>>()
    };
    let actors = texts(call.arg(0)).unwrap_or_else(|| vec!["*"]);
    let named = texts(call.arg(1)).unwrap_or_else(|| vec!["bearer", "session"]);
    let schemes = named.into_iter().filter_map(|way| match way {
        "bearer" => Some(&BEARER),
        "session" => Some(&SESSION),
        "api-key" if actors == ["user"] => Some(&SECRET_KEY),
        _ => None,
    });
    let is_required = ev
        .field(call.arg(2), "allowUnauthenticated")
        .is_none_or(|flag| ev.truth(flag) == Some(false));
    let (schemes, actors) = (ev.alloc_slice(&schemes.collect_vec()), ev.alloc_slice(&actors));
    Guard::value(ev, GuardKind::Login { actors, schemes, is_required }, call.at)
}

/// `unlessPath(pattern, middleware)`.
pub fn unless_path<'a>(ev: &Evaluator<'a>, made: &Call<'a>) -> Value<'a> {
    let (pattern, inner) = (made.arg(0), made.arg(1));
    ev.function(move |ev, call| {
        let go_on = || ev.apply(call.arg(2), &[], call.at);
        let path = ev.alloc_slice(&[ev.member(call.arg(0), "path", call.at)]);
        match ev.truth(ev.invoke(pattern, "test", &Call::new(path, call.at))) {
            Some(true) => go_on(),
            Some(false) => ev.call(inner, call),
            None => ev.fork(go_on, || ev.call(inner, call)),
        }
    })
}

/// What the `policies` of an entry do, in releases before `authorize`.
pub fn check_policies<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    may_throw(ev, "forbidden", call.at);
    Value::Undefined
}

/// Medusa wraps each handler, to answer with the problems that middlewares have put in `req.errors`.
pub fn check_errors<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let errors = ev.member(call.arg(0), "errors", call.at);
    if !ev.iterate(errors).is_empty() {
        let body = ev.object(&[Prop::new("errors", errors), Prop::new("message", Value::String)]);
        ev.maybe(|| {
            answer(ev, call, 400.0, "json", body);
            Value::Never
        });
    }
    ev.apply(call.arg(2), &[], call.at)
}

/// `res.status(status)[method](body)`, in a middleware or handler that is written here.
pub fn answer<'a>(
    ev: &Evaluator<'a>,
    call: &Call<'a>,
    status: f64,
    method: &'a str,
    body: Value<'a>,
) {
    let invoke =
        |name, arg| ev.invoke(call.arg(1), name, &Call::new(ev.alloc_slice(&[arg]), call.at));
    invoke("status", Value::Num(status));
    invoke(method, body);
}

pub fn validate_body<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let validator = ev.alloc(BodyValidator { schema: call.arg(0), at: call.at });
    Guard::value(ev, GuardKind::Validator(Part::Body, validator), call.at)
}

pub fn validate_query<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let validator = ev.alloc(QueryValidator {
        entities,
        at: call.at,
        schema: call.arg(0),
        config: ev.deep_copy(call.arg(1)),
    });
    Guard::value(ev, GuardKind::Validator(Part::Query, validator), call.at)
}

struct BodyValidator<'a> {
    /// A schema, or a function of the additional data's schema that makes one.
    schema: Value<'a>,
    at: Loc<'a>,
}

impl<'a> Validator<'a> for BodyValidator<'a> {
    fn schema(&self, ev: &Evaluator<'a>, request: Value<'a>) -> Value<'a> {
        let Value::Function(_) = ev.force(self.schema) else { return self.schema };
        let shape = ev.member(request, ADDITIONAL_DATA, self.at);
        ev.isolated(|| {
            let additional = match shape {
                Value::Undefined => shape,
                _ => zod::nullish_object(ev, "@medusajs/framework/zod", shape, self.at),
            };
            ev.apply(self.schema, &[additional], self.at)
        })
    }

    fn enforced(&self, ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
        zod::made_strict(ev, schema)
    }

    fn request_members(&self, _: &Evaluator<'a>, _: Value<'a>, data: Value<'a>) -> Vec<Prop<'a>> {
        vec![Prop::new("validatedBody", data)]
    }
}

struct QueryValidator<'a> {
    entities: &'a Entities<'a>,
    at: Loc<'a>,
    schema: Value<'a>,
    config: Value<'a>,
}

impl<'a> Validator<'a> for QueryValidator<'a> {
    fn schema(&self, _: &Evaluator<'a>, _: Value<'a>) -> Value<'a> {
        self.schema
    }

    fn enforced(&self, ev: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
        zod::made_strict(ev, schema)
    }

    fn request_members(
        &self,
        ev: &Evaluator<'a>,
        request: Value<'a>,
        data: Value<'a>,
    ) -> Vec<Prop<'a>> {
        self.entities.query_members(ev, request, data, self.config, self.at)
    }

    fn annotate(&self, describer: &Describer<'_, 'a>, query: &mut Parameters) {
        let ev = describer.ev;
        let setting = |name| ev.field(self.config, name);
        let size = setting("defaultLimit").and_then(|it| describer.json(it));
        if let (Some(limit), Some(size)) =
            (query.fields.iter_mut().find(|it| it.name == "limit"), size)
        {
            limit.schema.default.get_or_insert(Box::new(size));
        }
        let listed = |name| {
            let names = ev.exact_values(setting(name)?)?.into_iter();
            names.map(|it| ev.text(it).map(String::from)).collect::<Option<Vec<_>>>()
        };
        let [defaults, allowed] = ["defaults", "allowed"].map(|it| listed(it).unwrap_or_default());
        query.selection = Selection { defaults, allowed };
    }
}
