//! `http-errors`, whose errors carry a status.

use crate::typescript::{Evaluator, Library, Loc, Prop, Space, Value};

/// Marks its errors.
const IS_HTTP_ERROR: &str = "expose";

const CLASSES: &[(&str, f64)] = &[
    ("BadRequest", 400.0),
    ("Unauthorized", 401.0),
    ("PaymentRequired", 402.0),
    ("Forbidden", 403.0),
    ("NotFound", 404.0),
    ("MethodNotAllowed", 405.0),
    ("NotAcceptable", 406.0),
    ("Conflict", 409.0),
    ("Gone", 410.0),
    ("PreconditionFailed", 412.0),
    ("PayloadTooLarge", 413.0),
    ("UnsupportedMediaType", 415.0),
    ("UnprocessableEntity", 422.0),
    ("TooManyRequests", 429.0),
    ("InternalServerError", 500.0),
    ("NotImplemented", 501.0),
    ("BadGateway", 502.0),
    ("ServiceUnavailable", 503.0),
    ("GatewayTimeout", 504.0),
];

pub struct HttpErrors;

impl<'a> Library<'a> for HttpErrors {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        match name {
            _ if (specifier, space) != ("http-errors", Space::Value) => None,
            "default" => Some(ev.function_with(
                |ev, call| match ev.plain(call.arg(0)).widened() {
                    Value::String | Value::Error | Value::Undefined => error(ev, Value::Num(500.0)),
                    _ => error(ev, call.arg(0)),
                },
                class,
            )),
            _ => class(ev, name),
        }
    }
}

fn class<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    let named = CLASSES.iter().find(|(class, _)| *class == name).map(|(_, status)| *status);
    let status = named.or_else(|| name.parse().ok())?;
    Some(ev.function(move |ev, _| error(ev, Value::Num(status))))
}

fn error<'a>(ev: &Evaluator<'a>, status: Value<'a>) -> Value<'a> {
    let [name, message] = ["name", "message"].map(|it| Prop::new(it, Value::String));
    let [code, short] = ["statusCode", "status"].map(|it| Prop::new(it, status));
    ev.object(&[name, message, code, short, Prop::new(IS_HTTP_ERROR, Value::Boolean)])
}

/// The status of what `isHttpError` takes for one of its errors.
pub fn status_of<'a>(ev: &Evaluator<'a>, error: Value<'a>) -> Option<Value<'a>> {
    ev.field(error, IS_HTTP_ERROR).and(ev.field(error, "statusCode"))
}
