//! `PrismaClientKnownRequestError`, whose `code` tells a missing row from a repeated key.

use better_any::tid;

use crate::typescript::{Call, Evaluator, Loc, Native, Value};

pub const CLASS: &str = "PrismaClientKnownRequestError";

/// The class, or an error with its code.
pub struct KnownError(pub &'static str);
tid!(KnownError);

impl<'a> Native<'a> for KnownError {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "code" => Some(Value::Str(self.0)),
            "name" => Some(Value::Str(CLASS)),
            "message" => Some(Value::String),
            "status" | "statusCode" => Some(Value::Undefined),
            _ => None,
        }
    }

    fn class_name(&self) -> Option<&'static str> {
        Some(CLASS)
    }
}

/// A row may be missing (P2025), a unique key repeated (P2002), or a foreign key broken (P2003).
pub fn may_fail<'a>(ev: &Evaluator<'a>, method: &str, call: &Call<'a>) {
    let errors: &[KnownError] = match method {
        "findUniqueOrThrow" | "findFirstOrThrow" => &[KnownError("P2025")],
        "update" => &[KnownError("P2025"), KnownError("P2002"), KnownError("P2003")],
        "delete" => &[KnownError("P2025"), KnownError("P2003")],
        "create" | "createMany" | "upsert" => &[KnownError("P2002"), KnownError("P2003")],
        _ => return,
    };
    ev.may_throw(ev.union(errors.iter().map(|it| Value::Native(it))), call.at);
}
