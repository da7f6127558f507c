//! `MedusaError`, and what Medusa's error handler answers.

use itertools::Itertools;

use crate::api::{Property, Schema};
use crate::http::{Failure, message_body};
use crate::typescript::{Call, Describer, Evaluator, Loc, Prop, Value};

pub fn class<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.function_with(
        |ev, call| error(ev, call.arg(0), ev.text(call.arg(1)).map_or(Value::String, Value::Str)),
        |ev, name| match name {
            "Types" | "Codes" => Some(types(ev)),
            "isMedusaError" => Some(ev.function(|_, _| Value::Boolean)),
            _ => None,
        },
    )
}

pub fn types<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.namespace(|ev, name| Some(Value::Str(ev.alloc_str(&name.to_lowercase()))))
}

pub fn error<'a>(ev: &Evaluator<'a>, kind: Value<'a>, message: Value<'a>) -> Value<'a> {
    let (name, message) = (Prop::new("name", Value::String), Prop::new("message", message));
    ev.object(&[Prop::new("type", kind), name, message, Prop::optional("code", Value::String)])
}

/// One that we take Medusa's services to throw, whatever the request holds, has its type as a type.
pub fn is_assumed<'a>(ev: &Evaluator<'a>, error: Value<'a>) -> bool {
    matches!(ev.field(error, "type"), Some(Value::Literal(_)))
}

/// `errorHandler()`, to which a project's own may hand an error.
pub fn default_handler<'a>(ev: &Evaluator<'a>, _: &Call<'a>) -> Value<'a> {
    ev.function(|ev, call| {
        ev.may_throw(call.arg(0), call.at);
        Value::Undefined
    })
}

/// On some path, a record is not found.
pub fn may_not_find<'a>(ev: &Evaluator<'a>, at: Loc<'a>) {
    may_throw(ev, "not_found", at);
}

/// Core's workflows and services refuse a write to a record that is missing, or in the wrong state.
pub fn may_refuse_write<'a>(ev: &Evaluator<'a>, at: Loc<'a>) {
    may_not_find(ev, at);
    may_throw(ev, "invalid_data", at);
}

/// The steps of core that fail in another way, and the workflows that run them.
pub fn may_fail_as_flow<'a>(ev: &Evaluator<'a>, name: &str, at: Loc<'a>) {
    match name {
        "authorizePaymentSessionStep" | "completeCartWorkflow" | "processPaymentWorkflow" => {
            may_throw(ev, "payment_authorization_error", at)
        }
        "createCustomerAccountWorkflow" => may_throw(ev, "duplicate_error", at),
        _ => {}
    }
}

pub fn may_throw<'a>(ev: &Evaluator<'a>, kind: &'a str, at: Loc<'a>) {
    ev.may_throw(error(ev, ev.literal(Value::Str(kind)), Value::String), at);
}

pub fn replies<'a>(describer: &mut Describer<'_, 'a>, failure: Failure<'a>) -> Vec<(u16, Schema)> {
    let statuses = match failure {
        Failure::NoLogin => return vec![(401, message_body(describer))],
        Failure::Invalid => vec![400],
        Failure::Thrown(error, at) => statuses(describer.ev, error, at),
    };
    let field = |(name, required): (&str, bool)| Property {
        name: name.into(),
        required,
        schema: Schema::string(),
    };
    let fields = [("type", true), ("message", true), ("code", false)];
    let body = describer.define("MedusaError", || Schema::object(fields.map(field).into()));
    statuses.into_iter().map(|status| (status, body.clone())).collect()
}

/// The status for each case of what is thrown.
pub fn statuses<'a>(ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> Vec<u16> {
    let is_known = |case: &Value<'a>| {
        matches!(ev.force(*case), Value::Object(_) | Value::Instance(_) | Value::Error)
    };
    let errors = ev.cases(error).into_iter().filter(is_known);
    let status = |kind| match ev.text(kind) {
        Some("invalid_data" | "not_allowed") => 400,
        Some("unauthorized") => 401,
        Some("forbidden") => 403,
        Some("not_found") => 404,
        Some("conflict") => 409,
        Some("duplicate_error" | "payment_authorization_error") => 422,
        _ => 500,
    };
    // As `isHttpError` tells one of `http-errors`.
    let own_status = |case| {
        ev.member(case, "expose", at)
            .widened()
            .is(Value::Boolean)
            .then(|| ev.member(case, "statusCode", at))
    };
    let of_case = |case| match own_status(case) {
        Some(own) => {
            ev.cases(own).into_iter().filter_map(|it| Some(ev.number(it)? as u16)).collect()
        }
        None => ev.cases(ev.member(case, "type", at)).into_iter().map(status).collect_vec(),
    };
    errors.flat_map(of_case).unique().collect()
}
