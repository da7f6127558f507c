//! The validators that `@hono/zod-openapi` makes of a route's definition.

use std::cell::Cell;

use super::validators::{Maker, validator};
use crate::typescript::{Call, Evaluator, Loc, Value};

/// Apps may mount each other in a ring.
const MAX_MOUNTS: usize = 16;
const TARGETS: [(&str, &str); 4] =
    [("query", "query"), ("params", "param"), ("headers", "header"), ("cookies", "cookie")];

pub fn validators<'a>(
    ev: &Evaluator<'a>,
    route: Value<'a>,
    hook: Value<'a>,
    at: Loc<'a>,
) -> Vec<Value<'a>> {
    let Some(request) = ev.field(route, "request") else { return Vec::new() };
    let parts = TARGETS.iter().filter_map(|&(key, target)| Some((target, ev.field(request, key)?)));
    let make = |(target, schema)| {
        let args = ev.alloc_slice(&[Value::Str(target), schema, hook]);
        validator(ev, Maker::Zod, &Call::new(args, at))
    };
    parts.chain(body(ev, request)).map(make).collect()
}

/// A request has one media type, so JSON speaks for a route that takes a form too.
fn body<'a>(ev: &Evaluator<'a>, request: Value<'a>) -> Option<(&'static str, Value<'a>)> {
    let content = ev.field(ev.field(request, "body")?, "content")?;
    let Value::Object(content) = ev.force(content) else { return None };
    let schema = |is_wanted: fn(&str) -> bool| {
        let media = content.props.iter().find(|it| is_wanted(it.name))?;
        // A schema that is written as JSON only documents.
        ev.field(media.value, "schema").filter(|it| !matches!(ev.force(*it), Value::Object(_)))
    };
    let json = schema(|it| it.starts_with("application/") && it.contains("json"));
    let is_form = |it: &str| it.starts_with("multipart/form-data") || it.contains("urlencoded");
    json.map(|it| ("json", it)).or_else(|| Some(("form", schema(is_form)?)))
}

/// An app's `defaultHook`, which answers the requests that a definition refuses.
pub struct DefaultHook<'a> {
    pub own: Option<Value<'a>>,
    /// That of the app that mounts this one.
    pub outer: Cell<Option<&'a DefaultHook<'a>>>,
}

impl<'a> DefaultHook<'a> {
    /// Only newer versions ask the outer apps, so their hooks may not run.
    pub fn as_function(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.own.unwrap_or_else(|| {
            ev.function(move |ev, call| {
                let outer = std::iter::successors(self.outer.get(), |it| it.outer.get());
                let Some(hook) = outer.take(MAX_MOUNTS).find_map(|it| it.own) else {
                    return Value::Undefined;
                };
                ev.fork(|| ev.call(hook, call), || Value::Undefined)
            })
        })
    }
}
