//! `HTTPException`, and what Hono answers to an error.

use better_any::tid;

use crate::http::web::Response;
use crate::typescript::{Call, Evaluator, Loc, Native, Value};

/// The class where it has no status.
struct Exception<'a> {
    status: Value<'a>,
    options: Value<'a>,
}
tid!(Exception<'a>);

pub fn class<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.native(Exception { status: Value::Undefined, options: Value::Undefined })
}

impl<'a> Exception<'a> {
    fn response(&self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        let text = || Value::Native(Response::text(ev, "text/plain", self.status, at));
        let given = ev.field(self.options, "res");
        let with_status =
            |case| ev.downcast::<Response>(case).map_or(case, |it| it.with_status(ev, self.status));
        given.map_or_else(text, |it| ev.map_cases(it, &with_status))
    }
}

impl<'a> Native<'a> for Exception<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let status = call.args.first().copied().unwrap_or(Value::Num(500.0));
        ev.native(Exception { status, options: ev.deep_copy(call.arg(1)) })
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "status" => Some(self.status),
            "message" => Some(ev.text_field(self.options, name).map_or(Value::String, Value::Str)),
            "name" => Some(Value::String),
            _ => None,
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        (name == "getResponse").then(|| self.response(ev, call.at))
    }

    fn class_name(&self) -> Option<&'static str> {
        Some("HTTPException")
    }

    fn error_name(&self) -> Option<&'static str> {
        Some("Error")
    }
}

pub fn usual_reply<'a>(ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> Value<'a> {
    let base = if let Value::Instance(it) = error { ev.instance_base(it) } else { None };
    match ev.downcast::<Exception>(base.unwrap_or(error)) {
        Some(exception) => exception.response(ev, at),
        None => Value::Native(Response::text(ev, "text/plain", Value::Num(500.0), at)),
    }
}
