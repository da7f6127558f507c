//! The error that `parse` throws. It is not plain data, as its JSON form differs between versions.

use better_any::tid;

use crate::typescript::{Call, Evaluator, Loc, Native, Prop, Value};

pub const CLASS: &str = "ZodError";

pub struct ZodError;
tid!(ZodError);

pub fn issues<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    let path = ev.array_of(ev.union([Value::String, Value::Number]));
    let [code, message] = ["code", "message"].map(|it| Prop::new(it, Value::String));
    ev.array_of(ev.object(&[code, message, Prop::new("path", path)]))
}

impl<'a> Native<'a> for ZodError {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "issues" => Some(issues(ev)),
            "name" => Some(Value::Str(CLASS)),
            "message" => Some(Value::String),
            "status" | "statusCode" | "code" => Some(Value::Undefined),
            _ => None,
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let texts = ev.array_of(Value::String);
        let parts = [Prop::new("formErrors", texts), Prop::new("fieldErrors", ev.record(texts))];
        (name == "flatten" && call.args.is_empty()).then(|| ev.object(&parts))
    }

    fn class_name(&self) -> Option<&'static str> {
        Some(CLASS)
    }
}
