//! Node's style of handler, which gets `(req, res, next)`.

mod request;
mod response;

use better_any::tid;

use super::Exchange;
use crate::typescript::{Call, Evaluator, Native, Tracked, Value};

pub fn arguments<'a>(ev: &Evaluator<'a>, exchange: &'a Exchange<'a>) -> [Value<'a>; 3] {
    [
        ev.native(request::Request(exchange)),
        ev.native(response::Response::new(ev, exchange)),
        ev.native(Next(exchange)),
    ]
}

struct Next<'a>(&'a Exchange<'a>);
tid!(Next<'a>);

impl<'a> Native<'a> for Next<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let error = call.arg(0);
        // `next(error)` goes to the error handler, and only a bare call goes on.
        if ev.truth(error) != Some(false) && ev.text(error).is_none() {
            self.0.errors.push((error, call.at));
        } else {
            self.0.go_on();
        }
        Value::Undefined
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.0)
    }
}
