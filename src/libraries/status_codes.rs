//! `http-status-codes` and `http-status`, which name each status by its reason phrase.

use heck::ToShoutySnakeCase;
use ureq::http::StatusCode;

use crate::typescript::{Evaluator, Library, Loc, Space, Value};

/// Their names that are no reason phrase of today.
const OLDER_NAMES: [(&str, u16); 4] = [
    ("MOVED_TEMPORARILY", 302),
    ("REQUEST_TOO_LONG", 413),
    ("REQUEST_ENTITY_TOO_LARGE", 413),
    ("UNPROCESSABLE_ENTITY", 422),
];

pub struct StatusCodes;

impl<'a> Library<'a> for StatusCodes {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_ours =
            matches!(specifier, "http-status-codes" | "http-status") && space == Space::Value;
        is_ours.then(|| member(ev, name))?
    }
}

fn member<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    let is_named = |code: &u16| {
        let reason = StatusCode::from_u16(*code).ok().and_then(|it| it.canonical_reason());
        reason.is_some_and(|it| it.to_shouty_snake_case() == name)
    };
    let older = OLDER_NAMES.iter().find(|(older, _)| *older == name).map(|(_, code)| *code);
    match name {
        "default" | "StatusCodes" | "status" => Some(ev.namespace(member)),
        "ReasonPhrases" => Some(ev.namespace(|_, _| Some(Value::String))),
        "getReasonPhrase" => Some(ev.function(|_, _| Value::String)),
        _ => older.or_else(|| (100..600).find(is_named)).map(|it| Value::Num(it.into())),
    }
}
