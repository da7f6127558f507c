//! The handlers of errors: the project's, each of which may throw to the next, and then Fastify's own.

use better_any::tid;

use super::endpoint::Endpoint;
use super::hooks::Bound;
use super::serializer::Serializer;
use crate::libraries::zod;
use crate::stand_ins::fastify_reply::Reply;
use crate::typescript::{Call, Evaluator, Loc, Native, Prop, Props, Slot, Value};

/// It stands for the error of a validator, until the route is known.
pub const INVALID: &str = "~invalid";

/// The nearest first, each with whether the start has surely set it.
pub type Handlers<'a> = &'a [(Value<'a>, &'a Slot<'a>)];

/// What `setErrorHandler` has been given.
pub struct Handler<'a> {
    pub function: Value<'a>,
    pub is_there: &'a Slot<'a>,
}
tid!(Handler<'a>);

impl<'a> Native<'a> for Handler<'a> {}

impl<'a> Handler<'a> {
    pub fn value(ev: &Evaluator<'a>, function: Value<'a>) -> Value<'a> {
        let is_there = ev.path_slot(Value::Bool(false));
        ev.write(is_there, Value::Bool(true));
        ev.native(Handler { function, is_there })
    }
}

#[derive(Clone, Copy)]
struct Handling<'a> {
    this: Value<'a>,
    reply: Reply<'a>,
    serializer: &'a Serializer<'a>,
    /// The error with which a validator has refused the request.
    refusal: Option<Value<'a>>,
}

/// As `http` calls it, with `(error, req, res)`.
pub fn handler<'a>(
    ev: &Evaluator<'a>,
    endpoint: &'a Endpoint<'a>,
    serializer: &'a Serializer<'a>,
    hooks: &'a [Bound<'a>],
) -> Value<'a> {
    ev.function(move |ev, call| {
        let Some(reply) = Reply::of(call.arg(1), call.arg(2)) else { return Value::UNKNOWN };
        let refusal = call
            .arg(0)
            .is(Value::Global(INVALID))
            .then(|| endpoint.ask(ev, "validationError", &[zod::error(ev)]));
        let handling = Handling { this: Value::Native(endpoint.app), reply, serializer, refusal };
        for error in ev.cases(refusal.unwrap_or(call.arg(0))) {
            hooks.iter().for_each(|it| ev.survive(|| it.applied(ev, reply, error)));
            handling.hand_on(ev, endpoint.on_error.get(), error, call.at);
        }
        Value::Undefined
    })
}

impl<'a> Handling<'a> {
    /// Each handler runs on a path of its own, which ends with it.
    fn hand_on(self, ev: &Evaluator<'a>, handlers: Handlers<'a>, error: Value<'a>, at: Loc<'a>) {
        let Some((&(function, is_there), outer)) = handlers.split_first() else {
            return ev.maybe_and_end(|| self.answer(ev, error, at));
        };
        if !is_there.get().is(Value::Bool(true)) {
            self.hand_on(ev, outer, error, at);
        }
        let earlier = ev.uncaught().len();
        ev.maybe_and_end(|| {
            let args = ev.alloc_slice(&[error, self.reply.request, ev.native(self.reply)]);
            self.reply.answer_by(ev, function, &Call::new(args, at).on(self.this));
        });
        let thrown = ev.uncaught()[earlier..].to_vec();
        for (error, at) in thrown {
            ev.maybe_and_end(|| {
                let exchange = self.reply.exchange();
                ev.write(exchange.status, ev.union(exchange.statuses_at(ev, at)));
                ev.cases(error).into_iter().for_each(|it| self.hand_on(ev, outer, it, at));
            });
        }
    }

    fn status(&self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let own = |name| match ev.force(error) {
            Value::Instance(_) => Some(ev.member(error, name, at)).filter(|it| !it.is_open()),
            _ => ev.field(error, name),
        };
        // Only the status of an error counts.
        let or = |given: Option<Value<'a>>, other: Value<'a>| {
            ev.map_cases(given.unwrap_or(other), &|it| match ev.number(it) {
                Some(400.0..600.0) => it,
                Some(_) => other,
                None if it.is_nullish() => other,
                None => ev.union([it, other]),
            })
        };
        let usual = match self.refusal {
            Some(refusal) if refusal.is(error) => Value::Num(400.0),
            _ if ev.force(error).is_open() => Value::UNKNOWN,
            _ => or(Some(self.reply.exchange().status.get()), Value::Num(500.0)),
        };
        or(own("statusCode"), or(own("status"), usual))
    }

    /// Fastify's own handler.
    fn answer(&self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) {
        let (reply, statuses) = (self.reply, self.status(ev, error, at));
        if !ev.is_error(error) && !ev.force(error).is_open() {
            reply.set_status(ev, statuses, at);
            return reply.send(ev, error, at);
        }
        for status in ev.cases(statuses) {
            ev.write(reply.exchange().status, status);
            let message = ev.field(error, "message").filter(|it| ev.text(*it).is_some());
            let mut body = usual_body(message.unwrap_or(Value::String));
            // A schema can pick any member of the error.
            if self.serializer.has_schema(ev, status) {
                let usual = body.finish(ev);
                body = Props::literal();
                match ev.force(error) {
                    Value::Instance(_) => {
                        let mut own = Props::literal();
                        ev.spread_into(&mut own, error);
                        own.iter_mut().for_each(|it| body.set(*it));
                    }
                    Value::Error => {}
                    _ => body.add_rest(ev, Value::UNKNOWN),
                }
                body.set(Prop::new("name", Value::String));
                body.set(Prop::optional("stack", Value::String));
                ev.spread_into(&mut body, usual);
            }
            let json = self.serializer.serialized(ev, reply, body.finish(ev), at);
            reply.write(ev, "json", json, at);
        }
    }
}

pub fn usual_body(message: Value) -> Props {
    let mut props = Props::literal();
    props.set(Prop::new("statusCode", Value::Number));
    props.set(Prop::optional("code", Value::String));
    props.set(Prop::new("error", Value::String));
    props.set(Prop::new("message", message));
    props
}
