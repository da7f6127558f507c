//! `new Promise`.

use better_any::tid;

use crate::typescript::eval::{Call, Evaluator};
use crate::typescript::log::Log;
use crate::typescript::native::{Native, Observation, Tracked};
use crate::typescript::value::*;

/// `resolve` or `reject`, with what it has been given.
struct Settle<'a>(Log<'a, Value<'a>>);
tid!(Settle<'a>);

impl<'a> Native<'a> for Settle<'a> {
    fn has_state(&self) -> bool {
        true
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        self.0.push(ev.awaited(call.arg(0)));
        Value::Undefined
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Tracked<'a> for Settle<'a> {
    fn observe(&'a self, _: &Evaluator<'a>, observation: Observation<'a>) {
        if let Observation::Escaped(_) = observation {
            self.0.push(Value::UNKNOWN);
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn new_promise(&self, call: &Call<'a>) -> Value<'a> {
        let [resolve, reject] = [(); 2].map(|()| self.alloc(Settle(Log::new(self))));
        self.apply(call.arg(0), &[Value::Native(resolve), Value::Native(reject)], call.at);
        for error in reject.0.iter().filter(|it| !it.is_open()) {
            self.may_throw(error, call.at);
        }
        // Where nothing calls it in our sight, it was kept for later.
        let result =
            if resolve.0.is_empty() { Value::UNKNOWN } else { self.union(resolve.0.iter()) };
        self.promise(
            call.type_args.first().map_or(result, |ty| self.typed_as(result, *ty, call.at)),
        )
    }
}
