//! Node's style of handler, which gets `(req, res, next)`.

mod request;
mod response;

use better_any::tid;

pub use self::request::Request;
pub use self::response::Response;
use super::{Exchange, Phase};
use crate::typescript::{Call, Evaluator, Native, Observation, Reach, Tracked, Value};

pub fn arguments<'a>(ev: &Evaluator<'a>, exchange: &'a Exchange<'a>) -> [Value<'a>; 3] {
    let response = ev.alloc(Response::new(ev, exchange));
    [ev.native(Request(exchange)), Value::Native(response), ev.native(Next(exchange, response))]
}

/// Whether no middleware has chosen a status for later replies, or has wrapped their sending.
pub fn is_untouched([_, response, _]: [Value; 3]) -> bool {
    response.downcast().is_some_and(Response::is_untouched)
}

struct Next<'a>(&'a Exchange<'a>, &'a Response<'a>);
tid!(Next<'a>);

impl<'a> Native<'a> for Next<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (Next(exchange, response), error) = (self, call.arg(0));
        // `next(error)` goes to the error handler, and only a bare call goes on.
        let is_error =
            ev.truth(error) != Some(false) && !matches!(ev.text(error), Some("route" | "router"));
        match exchange.phase.get() {
            Phase::Error => response.send_error_page(ev, error, call.at),
            _ if is_error => exchange.pass_error(ev, error, call.at),
            // Some later route or the framework answers.
            Phase::Handler if exchange.trial.is_none() && !response.is_sent() => {
                ev.escape(Value::UNKNOWN, &[], Reach::REPLY, call.at)
            }
            _ => {}
        }
        if !is_error || ev.cases(error).iter().any(|it| it.is_nullish() || it.is_open()) {
            // What a package gives may well be the error that turns a stranger away.
            if exchange.lacks_credentials() && exchange.phase.get() == Phase::Middleware {
                let unread = error.members().iter().filter(|it| it.gap().is_some());
                unread.for_each(|it| ev.escape(*it, &[], Reach::CREDENTIALS, call.at));
            }
            exchange.go_on();
            exchange.late.note_next(ev);
        }
        Value::Undefined
    }

    /// What the later handlers throw goes to the handler of errors.
    fn never_throws(&self) -> bool {
        true
    }

    fn reach(&self) -> Reach {
        Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Tracked<'a> for Next<'a> {
    fn observe(&'a self, _: &Evaluator<'a>, observation: Observation<'a>) {
        if let Observation::Escaped(_) = observation {
            self.0.go_on();
        }
    }
}
