//! Recognises a middleware that adds a configured prefix to each request that lacks it.
//!
//! The routes that are mounted at that prefix then also answer without it, whatever its value is.

use std::cell::Cell;

use crate::backends::routers::{Coverage, Router, Target};
use crate::typescript::{Evaluator, Loc, Prop, Value};

const PATH: &str = "/any";

/// Whether the middleware that `router` has got last adds `prefix` to a request's path.
pub fn is_added<'a>(
    ev: &Evaluator<'a>,
    router: &Router<'a>,
    prefix: Value<'a>,
    at: Loc<'a>,
) -> bool {
    let last = router
        .layers
        .iter()
        .next_back()
        .filter(|it| it.coverage == Coverage::Below && it.path.is_empty());
    let (Some(Target::Functions(&[middleware])), None, &[default]) =
        (last.map(|it| it.target), ev.text(prefix), &ev.likely_texts(prefix)[..])
    else {
        return false;
    };
    let request = ev.cell(ev.object(&[Prop::new("url", Value::Str(PATH))]));
    let is_added = ev.alloc(Cell::new(false));
    let next = ev.function(move |ev, _| {
        let urls = ev.likely_texts(ev.member(request, "url", at));
        is_added.update(|it| it || urls.iter().any(|it| it.strip_prefix(default) == Some(PATH)));
        Value::Undefined
    });
    // Its path is ended, so that nothing of it lasts.
    ev.isolated(|| {
        ev.maybe(|| {
            ev.apply(middleware, &[request, Value::UNKNOWN, next], at);
            ev.throw(Value::Error, at);
            Value::Never
        })
    });
    is_added.get()
}
