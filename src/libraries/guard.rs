//! The middlewares whose effect on a request we know: validators, logins and uploads.

use better_any::tid;

use crate::api::{Parameters, Scheme};
use crate::typescript::{Call, Describer, Evaluator, Loc, Native, Observation, Prop, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Body,
    Query,
    Headers,
    Cookies,
    Path,
}

#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub kind: GuardKind<'a>,
    pub at: Loc<'a>,
}
tid!(Guard<'a>);

#[derive(Clone, Copy)]
pub enum GuardKind<'a> {
    Validator(Part, &'a dyn Validator<'a>),
    Login { actors: &'a [&'a str], schemes: &'a [&'static Scheme], is_required: bool },
    Upload(&'a [FileField<'a>]),
}

#[derive(Clone, Copy)]
pub struct FileField<'a> {
    pub name: &'a str,
    pub is_list: bool,
    /// `req.files` holds it under its name.
    pub is_keyed: bool,
}

pub trait Validator<'a> {
    /// The zod schema that it was given, for this request.
    fn schema(&self, ev: &Evaluator<'a>, request: Value<'a>) -> Value<'a>;

    /// That schema as it is enforced.
    fn enforced(&self, _: &Evaluator<'a>, schema: Value<'a>) -> Value<'a> {
        schema
    }

    /// The members that it puts on the request. `data` is what its schema gives out.
    fn request_members(
        &self,
        ev: &Evaluator<'a>,
        request: Value<'a>,
        data: Value<'a>,
    ) -> Vec<Prop<'a>>;

    /// Adds what it knows of a query's parameters beyond their schema.
    fn annotate(&self, _: &Describer<'_, 'a>, _: &mut Parameters) {}
}

/// A validator with one schema, whose data the request then has under `name`.
pub struct Keeping<'a> {
    pub schema: Value<'a>,
    pub name: Option<&'a str>,
}

impl<'a> Validator<'a> for Keeping<'a> {
    fn schema(&self, _: &Evaluator<'a>, _: Value<'a>) -> Value<'a> {
        self.schema
    }

    fn request_members(&self, _: &Evaluator<'a>, _: Value<'a>, data: Value<'a>) -> Vec<Prop<'a>> {
        self.name.map(|name| Prop::new(name, data)).into_iter().collect()
    }
}

impl<'a> Guard<'a> {
    pub fn value(ev: &Evaluator<'a>, kind: GuardKind<'a>, at: Loc<'a>) -> Value<'a> {
        ev.native(Guard { kind, at })
    }

    pub fn is_validator(&self) -> bool {
        matches!(self.kind, GuardKind::Validator(..))
    }
}

impl<'a> Native<'a> for Guard<'a> {
    /// As a middleware, it notes itself on this path and goes on.
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        if let Some(exchange) = ev.context() {
            ev.observe(exchange, Observation::Passed(Value::Native(self)));
        }
        let go_on = |args: &[Value<'a>]| ev.apply(call.arg(2), ev.alloc_slice(args), call.at);
        match (self.kind, call.arg(2)) {
            // Code that gives multer a callback does so to hear of a file that it refuses.
            (GuardKind::Upload(_), Value::Function(_)) => {
                ev.fork(|| go_on(&[]), || go_on(&[Value::Error]))
            }
            _ => go_on(&[]),
        }
    }
}
