//! The middlewares whose effect on a request we know: validators, logins and uploads.

use super::{Framework, Thing};
use crate::api::LoginWay;
use crate::typescript::{Call, Evaluator, Item, Loc, Value};

#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub kind: GuardKind<'a>,
    pub at: Loc<'a>,
}

#[derive(Clone, Copy)]
pub enum GuardKind<'a> {
    /// A schema, or a function of the additional data's schema that makes one.
    Body(Value<'a>),
    Query {
        schema: Value<'a>,
        config: Value<'a>,
    },
    Login {
        actors: &'a [&'a str],
        ways: &'a [LoginWay],
        is_required: bool,
    },
    /// Each field's name, and whether it takes several files.
    Upload(&'a [(&'a str, bool)]),
    Unless {
        pattern: Value<'a>,
        inner: Value<'a>,
    },
}

impl Guard<'_> {
    pub fn is_validator(&self) -> bool {
        matches!(self.kind, GuardKind::Body(_) | GuardKind::Query { .. })
    }
}

impl<'a> Framework<'a> {
    pub fn guard(&'a self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<&'a Guard<'a>> {
        let Thing::Guard(guard) = self.thing_of(ev, value)? else { return None };
        Some(guard)
    }

    pub(super) fn new_guard(
        &'a self,
        ev: &Evaluator<'a>,
        function: &str,
        call: &Call<'a>,
    ) -> Value<'a> {
        let (first, second) = (ev.frozen(call.arg(0)), ev.frozen(call.arg(1)));
        let kind = match function {
            "validateAndTransformBody" => GuardKind::Body(first),
            "validateAndTransformQuery" => GuardKind::Query { schema: first, config: second },
            "authenticate" => login(ev, call),
            "unlessPath" => GuardKind::Unless { pattern: first, inner: second },
            upload => GuardKind::Upload(files(ev, upload, first)),
        };
        self.wrap(Thing::Guard(ev.keep(Guard { kind, at: call.at })))
    }

    /// Runs it as a middleware: it notes itself on this path, and goes on.
    pub(super) fn call_guard(
        &'a self,
        ev: &Evaluator<'a>,
        guard: &'a Guard<'a>,
        call: &Call<'a>,
    ) -> Value<'a> {
        let go_on = || ev.apply(call.arg(2), &[], call.at);
        if let GuardKind::Unless { pattern, inner } = guard.kind {
            let path = ev.member(call.arg(0), "path", call.at);
            return match ev.truth(ev.invoke(
                pattern,
                "test",
                &Call::new(ev.keep_all(&[path]), call.at),
            )) {
                Some(true) => go_on(),
                Some(false) => ev.call(inner, call),
                None => ev.fork(go_on, || ev.call(inner, call)),
            };
        }
        if let Some(passed) = self.with(|exchange| exchange.passed) {
            let mut items = ev.iterate(passed.get()).to_vec();
            items.push(Item::one(self.wrap(Thing::Guard(guard))));
            ev.write(passed, ev.list(&items));
        }
        go_on()
    }
}

fn login<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> GuardKind<'a> {
    let texts = |value| {
        let all = ev.exact_values(value).unwrap_or_else(|| vec![value]);
        all.into_iter().map(|item| ev.text(item)).collect::<Option<Vec<_>>>()
    };
    let actors = texts(call.arg(0)).unwrap_or_else(|| vec!["*"]);
    let named = texts(call.arg(1)).unwrap_or_else(|| vec!["bearer", "session"]);
    let ways = named.into_iter().filter_map(|way| match way {
        "bearer" => Some(LoginWay::Bearer),
        "session" => Some(LoginWay::Session),
        "api-key" if actors == ["user"] => Some(LoginWay::SecretKey),
        _ => None,
    });
    let is_required = ev
        .field(call.arg(2), "allowUnauthenticated")
        .is_none_or(|flag| ev.truth(flag) == Some(false));
    let ways = ev.keep_all(&ways.collect::<Vec<_>>());
    GuardKind::Login { actors: ev.keep_all(&actors), ways, is_required }
}

fn files<'a>(ev: &Evaluator<'a>, method: &str, given: Value<'a>) -> &'a [(&'a str, bool)] {
    let names = match method {
        "upload.fields" => {
            ev.iterate(given).iter().filter_map(|item| ev.field(item.value, "name")).collect()
        }
        _ => vec![given],
    };
    let files =
        names.into_iter().filter_map(|name| Some((ev.text(name)?, method != "upload.single")));
    ev.keep_all(&files.collect::<Vec<_>>())
}
