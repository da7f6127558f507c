//! Takes one request through a route's middlewares and its handler.

use itertools::Itertools;

use super::reply::{Content, Reply};
use super::trial::{Change, Extent, Trial};
use super::{Backend, Exchange, Phase, Route, Seen, node};
use crate::libraries::guard::{Guard, GuardKind, Part};
use crate::typescript::{Evaluator, Loc, Presence, Prop, Props, Reach, Value, address};

struct Run<'r, 'a> {
    ev: &'r Evaluator<'a>,
    route: &'r Route<'a>,
    exchange: &'a Exchange<'a>,
    arguments: [Value<'a>; 3],
}

pub fn run<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
) -> &'a Exchange<'a> {
    ev.with_settled_state(|| Run::new(ev, Exchange::new(ev, backend, route, None), route).whole())
}

/// Runs a request with this change, as far as its trial goes.
pub fn tried<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
    trial: &'a Trial<'a>,
) -> &'a Exchange<'a> {
    let exchange = Run::new(ev, Exchange::new(ev, backend, route, Some(trial)), route).whole();
    // A trial that succeeds ends its task.
    ev.start_task();
    exchange
}

impl<'r, 'a> Run<'r, 'a> {
    fn new(ev: &'r Evaluator<'a>, exchange: &'a Exchange<'a>, route: &'r Route<'a>) -> Self {
        Run { ev, route, exchange, arguments: node::arguments(ev, exchange) }
    }

    fn whole(&self) -> &'a Exchange<'a> {
        let (ev, exchange, route) = (self.ev, self.exchange, self.route);
        let is_brief = exchange.trial.is_some_and(|it| it.is_brief());
        self.as_request(|| {
            if is_brief {
                ev.start_trial(exchange.trial.is_some_and(Trial::is_of_login));
            }
            // From the start, so that a success also shows that the route misses no value of its own.
            if is_brief
                && exchange
                    .trial
                    .is_some_and(|it| matches!(it.change, Change::Nothing | Change::Absent))
            {
                ev.surely_undefined();
            }
            if self.middlewares() {
                self.enter_handler();
                if exchange.trial.is_none_or(|it| it.extent != Extent::Middlewares) {
                    self.handler();
                }
            }
            // A trial of the middlewares asks for a refusal that is seen.
            let is_whole = exchange.trial.is_none_or(|it| it.extent == Extent::Whole);
            if is_whole && ev.has_escaped(Reach::OWN_ERRORS) {
                exchange.errors.push((Value::UNKNOWN, route.handler.at));
            }
        });
        let is_needed = match exchange.trial {
            // Without a success, a tentative route is no operation.
            None => !ev.is_restart_due() && (!route.is_tentative || exchange.may_succeed()),
            // The route's usual answer may be one that the handler of errors gives.
            Some(trial) => !is_brief || trial.first.redirects_only(ev),
        };
        route.error_handler.filter(|_| is_needed).into_iter().for_each(|it| self.handle_errors(it));
        exchange
    }

    /// Moves the escapes so far to the exchange, which outlives the request.
    fn keep_escapes(&self, from: usize) {
        let (escapes, phase) = (self.ev.escapes(), self.exchange.phase.get());
        self.exchange
            .escapes
            .extend(escapes[from.min(escapes.len())..].iter().map(|it| (*it, phase)));
    }

    /// A spent budget is an escape that can reach everything.
    fn check_budget(&self, at: Loc<'a>) {
        if self.ev.is_exhausted() {
            self.ev.start_task();
            self.ev.escape(self.ev.too_complex(), &self.arguments, Reach::all(), at);
        }
    }

    fn as_request(&self, work: impl FnOnce()) {
        let earlier = self.exchange.escapes.len();
        let thrown = self.ev.as_handler(Value::Native(self.exchange), || {
            work();
            self.keep_escapes(self.exchange.escapes.len() - earlier);
        });
        thrown.into_iter().for_each(|error| self.exchange.errors.push(error));
    }

    /// The errors that the project's handler passes to the framework's are left.
    fn handle_errors(&self, handler: Value<'a>) {
        let (ev, exchange, at) = (self.ev, self.exchange, self.route.handler.at);
        ev.start_task();
        let mut errors = exchange.errors.take();
        if !exchange.validations.is_empty() || !self.route.security.keys.is_empty() {
            errors.extend(exchange.backend.validation_error(ev).map(|it| (it, at)));
        }
        exchange.phase.set(Phase::Error);
        let errors = errors
            .into_iter()
            .flat_map(|(error, at)| ev.cases(error).into_iter().map(move |it| (it, at)));
        let outline = |error: Value<'a>| match ev.force(error) {
            Value::Object(fields) => fields.props.iter().map(|it| ev.outline(it.value)).collect(),
            Value::Instance(instance) => vec![address(instance) as u64],
            Value::Native(native) => vec![
                ev.outline(ev.member(error, "status", at)),
                ev.outline(ev.member(error, "code", at)),
                native.class_name().map_or(0, str::len) as u64,
            ],
            other => vec![ev.outline(other)],
        };
        let runs = errors.flat_map(|(error, at)| {
            exchange.statuses_at(ev, at).into_iter().map(move |status| (error, status, at))
        });
        let runs = runs.unique_by(|(error, status, _)| (outline(*error), status.identity()));
        for (error, status, at) in runs.collect_vec() {
            let [request, response, next] = node::arguments(ev, exchange);
            self.as_request(|| {
                ev.write(exchange.status, status);
                ev.apply(handler, &[error, request, response, next], at);
            });
        }
    }

    /// False where they settle a trial.
    fn middlewares(&self) -> bool {
        let (ev, exchange) = (self.ev, self.exchange);
        exchange.resume(ev, self.arguments);
        let mut has_gone_on = true;
        for group in &self.route.middlewares {
            exchange.mounted.set(group.mounted);
            for item in ev.iterate(group.list) {
                if exchange.position.get() >= exchange.passed_as_before.get() {
                    let is_sure = group.is_sure && item.presence == Presence::One;
                    let (replies, before) = (exchange.replies.len(), exchange.signs(ev));
                    ev.start_task();
                    exchange.noting_writes(ev, || self.middleware(item.value, is_sure, group.at));
                    if ev.is_restart_due() {
                        return false;
                    }
                    self.check_budget(group.at);
                    if exchange.signs(ev) != before {
                        exchange.note_gate(ev, replies, before);
                        has_gone_on &= !is_sure || exchange.has_gone_on();
                    }
                    if exchange.trial.is_some() && !has_gone_on {
                        return false;
                    }
                    exchange.locals.settle(ev);
                    for (guard, is_passed) in exchange.take_guards(ev) {
                        self.pass(guard, is_passed && is_sure);
                    }
                }
                if exchange.trial.is_none() {
                    let passage = has_gone_on.then(|| exchange.passage(ev, self.arguments));
                    exchange.passages.push(passage.flatten());
                }
                exchange.position.update(|it| it + 1);
                if exchange.goes_on_as_before(ev, self.arguments) {
                    exchange.note(Seen::SUCCESS);
                    return false;
                }
            }
        }
        true
    }

    fn middleware(&self, middleware: Value<'a>, is_sure: bool, at: Loc<'a>) {
        let ev = self.ev;
        let content = ev.force(middleware);
        match content {
            Value::Function(function) if !self.exchange.backend.may_guard(function) => {}
            guard if guard.downcast::<Guard>().is_some() => {
                _ = ev.apply(guard, &self.arguments, at)
            }
            // The request goes on in any case, so that the handler is described.
            other if is_sure => ev.survive(|| ev.apply(other, &self.arguments, at)),
            other => {
                ev.maybe(|| ev.apply(other, &self.arguments, at));
                // Where it is left out, the request goes on without what it sets.
                self.exchange.locals.go_on();
            }
        }
    }

    fn pass(&self, guard: &'a Guard<'a>, is_sure: bool) {
        let (ev, exchange, at) = (self.ev, self.exchange, guard.at);
        match guard.kind {
            GuardKind::Validator(part, validator) => {
                let mut schema = validator.schema(ev, self.arguments[0]);
                if is_sure {
                    schema = ev.isolated(|| validator.enforced(ev, schema));
                }
                let data = exchange.note_validation(ev, (part, validator), schema, is_sure, at);
                // Of a schema that is not known, the handler's own reads tell more.
                let members =
                    validator.request_members(ev, self.arguments[0], self.as_tried(part, data));
                let known = members.into_iter().filter(|member| !member.value.is_open());
                known.for_each(|member| exchange.assigned.push(member));
            }
            GuardKind::Login { is_required, .. } => {
                if is_required && is_sure {
                    exchange.note(Seen::LOGIN);
                }
                exchange.logins.push((guard, is_sure));
            }
            GuardKind::Upload(_) => {}
        }
    }

    /// A validator's data without the fields that the trial leaves out.
    fn as_tried(&self, part: Part, data: Value<'a>) -> Value<'a> {
        let Some(trial) = self.exchange.trial else { return data };
        let Value::Object(object) = self.ev.plain(data) else { return data };
        let mut props = Props::of(object);
        for prop in props.iter_mut().filter(|it| trial.lacks_validated(part, it.name)) {
            *prop = Prop::new(prop.name, self.ev.surely_undefined());
        }
        props.finish(self.ev)
    }

    fn enter_handler(&self) {
        let (ev, exchange, handler) = (self.ev, self.exchange, &self.route.handler);
        for signature in &handler.signatures {
            for ty in
                ev.parameter_types(signature).into_iter().take(2).chain(signature.declared.copied())
            {
                exchange.declare(ev, ty, handler.at);
            }
        }
        let is_wrapped = matches!(handler.value, Value::Function(function) if function.is_nested());
        exchange.takes_types_from.set(is_wrapped.then_some(handler.at.source.path));
        self.keep_escapes(0);
        exchange.phase.set(Phase::Handler);
        exchange.note(Seen::HANDLER);
        let has_default_login = self.route.security.login.as_ref().is_some_and(|it| it.required);
        if has_default_login {
            exchange.note(Seen::LOGIN);
        }
        // What may have been sent out of sight is among the escapes, and is not the handler's answer.
        exchange.replies.retain(|reply: &Reply<'a>| !matches!(reply.content, Content::Unseen));
    }

    fn handler(&self) {
        let (ev, handler) = (self.ev, &self.route.handler);
        ev.start_task();
        let earlier = ev.uncaught().len();
        self.exchange.forget(Seen::REFUSAL);
        self.exchange.note(Seen::HANDLER_RUN);
        ev.apply(handler.value, &self.arguments, handler.at);
        let is_own = |&(error, _): &(Value<'a>, Loc)| !self.exchange.backend.is_assumed(ev, error);
        let thrown = ev.uncaught()[earlier..].to_vec();
        if thrown.iter().any(is_own) {
            self.exchange.note(Seen::REFUSAL);
        }
        if ev.is_restart_due()
            || self.exchange.trial.is_some_and(|it| it.is_brief()) && self.exchange.may_succeed()
        {
            return;
        }
        self.check_budget(handler.at);
        ev.start_task();
        self.exchange.note_unread_calls(ev, &[]);
    }
}
