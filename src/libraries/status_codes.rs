//! `http-status-codes` and `http-status`, which name each status by its reason phrase.

use std::sync::LazyLock;

use heck::ToShoutySnakeCase;
use rustc_hash::FxHashMap;
use ureq::http::StatusCode;

use crate::typescript::{Evaluator, Library, Loc, Space, Value};

/// Their names that are no reason phrase of today.
const OLDER_NAMES: [(&str, u16); 9] = [
    ("AMBIGUOUS", 300),
    ("I_AM_A_TEAPOT", 418),
    ("MISDIRECTED", 421),
    ("PAYLOAD_TOO_LARGE", 413),
    ("REQUESTED_RANGE_NOT_SATISFIABLE", 416),
    ("MOVED_TEMPORARILY", 302),
    ("REQUEST_TOO_LONG", 413),
    ("REQUEST_ENTITY_TOO_LARGE", 413),
    ("UNPROCESSABLE_ENTITY", 422),
];

static CODES: LazyLock<FxHashMap<String, u16>> = LazyLock::new(|| {
    let named = |code| {
        Some((StatusCode::from_u16(code).ok()?.canonical_reason()?.to_shouty_snake_case(), code))
    };
    (100..600).filter_map(named).chain(OLDER_NAMES.map(|(name, it)| (name.into(), it))).collect()
});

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

pub fn member<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    match name {
        "default" | "StatusCodes" | "status" => Some(ev.namespace(member)),
        "ReasonPhrases" => Some(ev.namespace(|_, _| Some(Value::String))),
        "getReasonPhrase" => Some(ev.function(|_, _| Value::String)),
        _ => CODES.get(name).map(|it| Value::Num((*it).into())),
    }
}
