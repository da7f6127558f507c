//! The hooks that a request meets, in their callback and their async form.

use better_any::tid;

use super::scope::Scope;
use crate::http::Exchange;
use crate::stand_ins::fastify_reply::Reply;
use crate::typescript::{Call, Data, Evaluator, Loc, Log, Native, Reach, Tracked, Value};

/// What `addHook` has been given.
pub struct Hook<'a> {
    pub scope: &'a Scope<'a>,
    pub name: &'a str,
    pub function: Value<'a>,
}
tid!(Hook<'a>);

impl<'a> Native<'a> for Hook<'a> {}

/// A hook of one route.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub function: Value<'a>,
    pub this: Value<'a>,
    /// False where a condition decides whether it is added.
    pub is_sure: bool,
    pub at: Loc<'a>,
}

impl<'a> Bound<'a> {
    /// Calls it, and gives what it returns unless it answers through `done`, its last argument.
    fn call(&self, ev: &Evaluator<'a>, args: &[Value<'a>]) -> Option<Value<'a>> {
        let call = Call::new(ev.alloc_slice(args), self.at);
        let result = ev.call_with_this(self.function, self.this, &call);
        let takes_done = match ev.force(self.function) {
            Value::Function(it) => it.arity() >= args.len(),
            other => other.is_opaque(),
        };
        let is_promise = ev.cases(result).iter().any(|it| matches!(it, Value::Promise(_)));
        (!ev.has_ended() && (is_promise || !takes_done)).then(|| ev.awaited(result))
    }

    /// As `http` calls it, with `(req, res, next)`.
    pub fn as_middleware(self, ev: &Evaluator<'a>, takes_payload: bool) -> Value<'a> {
        ev.function(move |ev, call| {
            let (request, next) = (call.arg(0), call.arg(2));
            let Some(reply) = Reply::of(request, call.arg(1)) else { return Value::UNKNOWN };
            // Where it is not added, the request goes on as it is.
            if !self.is_sure {
                ev.apply(next, &[], self.at);
            }
            let done = ev.native(Done(next));
            let args = match takes_payload {
                true => &[request, ev.native(reply), Value::UNKNOWN, done][..],
                false => &[request, ev.native(reply), done],
            };
            if self.call(ev, args).is_some() && !reply.is_sent() {
                ev.apply(next, &[], self.at);
            }
            Value::Undefined
        })
    }

    /// What a hook of the reply makes of a payload.
    pub fn applied(&self, ev: &Evaluator<'a>, reply: Reply<'a>, payload: Value<'a>) -> Value<'a> {
        let passed = ev.alloc(Log::new(ev));
        let done = ev.function(move |ev, call| {
            passed.push(call.arg(1));
            let error = ev.filter(call.arg(0), |it| ev.truth(it) != Some(false));
            if let Some(exchange) = Exchange::current(ev).filter(|_| !error.is(Value::Never)) {
                exchange.pass_error(ev, error, call.at);
            }
            Value::Undefined
        });
        let run = || {
            let returned = self.call(ev, &[reply.request, ev.native(reply), payload, done]);
            let all = ev.union(passed.iter().chain(returned));
            ev.map_cases(all, &|it| if it.is(Value::Undefined) { payload } else { it })
        };
        match if self.is_sure { run() } else { ev.fork(run, || payload) } {
            // Code out of sight calls `done`.
            Value::Never => Value::UNKNOWN,
            result => result,
        }
    }
}

/// Whether one of these hooks of `onSend` may give other content than it gets.
pub fn replace_content<'a>(ev: &Evaluator<'a>, hooks: &[Bound<'a>], reply: Reply<'a>) -> bool {
    let text = ev.native(Serialized);
    hooks.iter().any(|it| !it.applied(ev, reply, text).is(text))
}

/// The text that is about to be sent.
struct Serialized;
tid!(Serialized);

impl<'a> Native<'a> for Serialized {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Serialized {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }
}

/// A hook's `done`, around `next`. After an error, nothing of the hook goes on.
struct Done<'a>(Value<'a>);
tid!(Done<'a>);

impl<'a> Native<'a> for Done<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let cases = ev.cases(call.arg(0));
        ev.call(self.0, call);
        if cases.iter().all(|it| ev.is_error(*it) || ev.truth(*it) == Some(true)) {
            return ev.end_path();
        }
        Value::Undefined
    }

    fn never_throws(&self) -> bool {
        true
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("function")
    }

    fn reach(&self) -> Reach {
        Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        self.0.as_tracked()
    }
}
