//! A body as the bytes or the text that came, which a webhook checks before it parses them.

use better_any::tid;

use super::input::Input;
use crate::typescript::{Call, Data, Evaluator, Loc, Native, Observation, Prop, Tracked, Value};

pub struct RawBody<'a>(pub &'a Input<'a>);
tid!(RawBody<'a>);

impl<'a> Native<'a> for RawBody<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        matches!(name, "length" | "byteLength").then_some(Value::Number)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        let this = Value::Native(self);
        match name {
            "toString" | "getReader" | "trim" => Some(this),
            "read" => Some(ev.promise(
                ev.object(&[Prop::new("done", Value::Boolean), Prop::new("value", this)]),
            )),
            _ => None,
        }
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for RawBody<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::UNKNOWN
    }

    fn iterate(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.array_of(Value::Native(self))
    }
}

impl<'a> Tracked<'a> for RawBody<'a> {
    fn observe(&'a self, _: &Evaluator<'a>, _: Observation<'a>) {}

    fn is_stream(&self) -> bool {
        true
    }

    fn as_json(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Option<Value<'a>> {
        Some(self.0.parsed(ev, at))
    }
}
