//! Takes a request through guards, interceptors and pipes to a method, and an error through filters.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use super::context::Context;
use super::endpoint::{Argument, Endpoint};
use super::injector::Injector;
use super::{reply, stand_in};
use crate::http::Exchange;
use crate::libraries::guard::Part;
use crate::libraries::rxjs::{emitted, observable};
use crate::typescript::{Call, Evaluator, Item, Loc, Native, Presence, Prop, Value};

const STEPS: &str = "@nestjs/core/steps";

/// Does `work` with an enhancer, and also goes on `without` one that a condition may leave out.
fn with<'a>(
    ev: &Evaluator<'a>,
    enhancer: Item<'a>,
    work: impl FnOnce(Value<'a>) -> Value<'a>,
    without: impl FnOnce() -> Value<'a>,
) -> Value<'a> {
    let instance = ev.resolve(enhancer.value);
    if enhancer.presence == Presence::One {
        work(instance)
    } else {
        ev.fork(|| work(instance), without)
    }
}

/// A guard as a middleware.
pub fn guard<'a>(ev: &Evaluator<'a>, endpoint: &'a Endpoint<'a>, guard: Item<'a>) -> Value<'a> {
    ev.function(move |ev, call| {
        let (context, at) = (Context::new(ev, endpoint.adapter, Some(endpoint), call), endpoint.at);
        let ask =
            |it| emitted(ev, ev.apply_method(it, "canActivate", &[Value::Native(context)], at));
        let verdict = with(ev, guard, ask, || Value::Bool(true));
        ev.apply(stand_in(ev, STEPS, "admit"), &[verdict, call.arg(2)], at)
    })
}

/// All that follows the guards, as a handler.
pub struct Action<'a>(pub &'a Endpoint<'a>);
tid!(Action<'a>);

impl<'a> Native<'a> for Action<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let Action(endpoint) = *self;
        let context = Context::new(ev, endpoint.adapter, Some(endpoint), call);
        reply::prepare(ev, endpoint, context.response);
        let result = endpoint.intercepted(ev, context, endpoint.interceptors);
        if !ev.has_ended() && !endpoint.arguments.iter().any(|it| it.takes_over) {
            // An interceptor's `map` may give a promise, which only the last step waits for.
            reply::finish(ev, endpoint, context.response, ev.awaited(result));
        }
        for (part, schema) in context.checks.iter().unique_by(|it| it.1.identity()) {
            Exchange::current(ev)
                .inspect(|it| it.note_inner_validation(ev, part, schema, endpoint.at));
        }
        Value::Undefined
    }
}

impl<'a> Endpoint<'a> {
    fn intercepted(
        &'a self,
        ev: &Evaluator<'a>,
        context: &'a Context<'a>,
        interceptors: &'a [Item<'a>],
    ) -> Value<'a> {
        let Some((first, rest)) = interceptors.split_first() else { return self.run(ev, context) };
        let has_run = ev.alloc(Cell::new(false));
        let inner = move |ev: &Evaluator<'a>| {
            has_run.set(true);
            self.intercepted(ev, context, rest)
        };
        let next =
            ev.object(&[Prop::new("handle", ev.function(move |ev, _| observable(ev, inner)))]);
        let intercept = |it| {
            let result = emitted(
                ev,
                ev.apply_method(it, "intercept", &[Value::Native(context), next], self.at),
            );
            // One that is not followed runs the method too, and may send anything in its place.
            if !has_run.get() && !ev.has_ended() && ev.force(result).is_open() {
                inner(ev);
            }
            result
        };
        with(ev, *first, intercept, || inner(ev))
    }

    fn run(&self, ev: &Evaluator<'a>, context: &'a Context<'a>) -> Value<'a> {
        let mut args = self.arguments.iter().map(|it| self.piped(ev, context, it)).collect_vec();
        if ev.has_ended() {
            return Value::Never;
        }
        // With the request, a function is followed in full, as any other handler is.
        args.push(context.request);
        let result = emitted(ev, ev.apply_method(self.controller, self.name, &args, self.at));
        let declared = self.noted(ev, "~reply").filter(|_| ev.force(result).is_open());
        declared.map_or(result, |it| ev.typed_as(result, reply::declared(ev, it), self.at))
    }

    fn piped(
        &self,
        ev: &Evaluator<'a>,
        context: &'a Context<'a>,
        argument: &Argument<'a>,
    ) -> Value<'a> {
        let first = ev.apply(argument.read, &[argument.data, Value::Native(context)], self.at);
        let first = ev.awaited(first);
        argument.pipes.iter().fold(first, |value, pipe| {
            let is_sure = pipe.presence == Presence::One && value.is(first);
            let args = [value, argument.metadata(ev, is_sure.then_some(context))];
            with(
                ev,
                *pipe,
                |it| ev.awaited(ev.apply_method(it, "transform", &args, self.at)),
                || value,
            )
        })
    }
}

impl<'a> Argument<'a> {
    /// What a pipe is told. With a context, it can note there what it enforces.
    fn metadata(&self, ev: &Evaluator<'a>, context: Option<&'a Context<'a>>) -> Value<'a> {
        let part = match self.kind {
            Some("body") => Some(Part::Body),
            Some("query") => Some(Part::Query),
            Some("param") => Some(Part::Path),
            _ => None,
        };
        let enforce = context.zip(part).map_or(Value::Undefined, |(context, part)| {
            ev.function(move |ev, call| {
                context.checks.extend(Exchange::current(ev).map(|_| (part, call.arg(0))));
                Value::Undefined
            })
        });
        let kind = self.kind.map_or(Value::Undefined, Value::Str);
        let all = [
            ("type", kind),
            ("metatype", self.metatype),
            ("data", self.data),
            ("schema", self.schema),
            ("lastPipe", self.pipes.last().map_or(Value::Undefined, |it| it.value)),
            ("enforce", enforce),
        ];
        ev.object(&all.map(|(name, it)| Prop::new(name, it)))
    }
}

/// A handler of errors.
pub struct Filters<'a> {
    pub injector: &'a Injector<'a>,
    pub adapter: Value<'a>,
    /// The global ones first.
    pub all: &'a [Item<'a>],
    pub global: usize,
}
tid!(Filters<'a>);

impl<'a> Filters<'a> {
    /// The last one that takes an error answers.
    fn answer(
        &self,
        ev: &Evaluator<'a>,
        all: &[Item<'a>],
        args: [Value<'a>; 2],
        at: Loc<'a>,
    ) -> Value<'a> {
        let Some((last, rest)) = all.split_last() else {
            return ev.apply(
                stand_in(ev, STEPS, "answerError"),
                &[args[0], args[1], self.adapter],
                at,
            );
        };
        let pass = || self.answer(ev, rest, args, at);
        let offer = |filter| {
            let catch = || ev.apply_method(filter, "catch", &args, at);
            match ev.truth(ev.apply(stand_in(ev, STEPS, "catches"), &[filter, args[0]], at)) {
                Some(true) => catch(),
                Some(false) => pass(),
                None => ev.fork(catch, pass),
            }
        };
        with(ev, *last, offer, pass)
    }
}

impl<'a> Native<'a> for Filters<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let host = Value::Native(Context::new(ev, self.adapter, None, call));
        let error = call.arg(0);
        let is_early = matches!(error, Value::Instance(_))
            && self.injector.early_errors.iter().any(|it| it.is(error));
        self.answer(
            ev,
            if is_early { &self.all[..self.global] } else { self.all },
            [error, host],
            call.at,
        )
    }
}
