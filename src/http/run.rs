//! Takes one request through a route's middlewares and its handler.

use itertools::Itertools;

use super::exchange::{Content, Reply, Validation};
use super::{Backend, Exchange, Findings, Phase, Route, node, writes};
use crate::diagnostic::Code;
use crate::libraries::guard::{Guard, GuardKind, Part};
use crate::libraries::zod;
use crate::typescript::{Evaluator, GapKind, Loc, Observation, Presence, Value};

struct Run<'r, 'a> {
    ev: &'r Evaluator<'a>,
    route: &'r Route<'a>,
    findings: &'r Findings,
    exchange: &'a Exchange<'a>,
    arguments: [Value<'a>; 3],
}

pub fn run<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
    findings: &Findings,
) -> &'a Exchange<'a> {
    let exchange = Exchange::new(ev, backend, route);
    let run = Run { ev, route, findings, exchange, arguments: node::arguments(ev, exchange) };
    let thrown = ev.as_handler(Value::Native(exchange), || {
        run.middlewares();
        run.enter_handler();
        run.handler();
    });
    thrown.into_iter().for_each(|error| exchange.errors.push(error));
    exchange
}

impl<'a> Run<'_, 'a> {
    fn middlewares(&self) {
        for group in &self.route.middlewares {
            self.exchange.mounted.set(group.mounted);
            for item in self.ev.iterate(group.list) {
                self.middleware(item.value, group.at);
                for (guard, is_sure) in self.exchange.take_guards(self.ev) {
                    self.pass(guard, is_sure && group.is_sure && item.presence == Presence::One);
                }
            }
        }
    }

    fn middleware(&self, middleware: Value<'a>, at: Loc<'a>) {
        let ev = self.ev;
        match ev.force(middleware) {
            Value::Function(function) if !self.exchange.backend.may_guard(function) => {}
            Value::Unknown(Some(gap)) if gap.kind == GapKind::UnreadPackage => {}
            unknown @ Value::Unknown(Some(_)) => {
                self.findings.unknown(Code::UnknownMiddleware, "a middleware", unknown, at)
            }
            guard @ Value::Native(_) => _ = ev.apply(guard, &self.arguments, at),
            // The request goes on in any case, so that the handler is described.
            other => _ = ev.maybe(|| ev.apply(other, &self.arguments, at)),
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
                let root = if part == Part::Body { exchange.body } else { exchange.query };
                let filled = ev.alloc_slice(&root.filled.iter().collect_vec());
                if !(part == Part::Body && exchange.is_body_replaced.get()) {
                    exchange.validations.push(Validation {
                        part,
                        validator,
                        schema,
                        is_sure,
                        filled,
                        at,
                    });
                }
                // Of a schema that is not known, the handler's own reads tell more.
                let members =
                    validator.request_members(ev, self.arguments[0], zod::data_of(ev, schema));
                let known = members.into_iter().filter(|member| !member.value.is_open());
                known.for_each(|member| exchange.assigned.push(member));
            }
            GuardKind::Login { is_required, .. } => {
                if is_required && !is_sure {
                    let message = "which requests need this login is known only at run time, so it is shown as optional";
                    let remedy = "Choose its routes by matcher or by a fixed list, or correct `security` in an overlay.";
                    self.findings.warn(Code::UnknownMiddleware, at, message.into(), remedy);
                }
                exchange.has_login.update(|has| has || (is_required && is_sure));
                exchange.logins.push((guard, is_sure));
            }
            GuardKind::Upload(files) => exchange.upload.set(Some((files, at))),
        }
    }

    fn enter_handler(&self) {
        let (ev, exchange, handler) = (self.ev, self.exchange, &self.route.handler);
        for signature in &handler.signatures {
            for ty in ev.parameter_types(signature).into_iter().take(2) {
                exchange.declare(ev, ty, handler.at);
            }
        }
        let is_wrapped = matches!(handler.value, Value::Function(function) if function.is_nested());
        exchange.takes_types_from.set(is_wrapped.then_some(handler.at.source.path));
        exchange.phase.set(Phase::Handler);
        let has_default_login = self.route.security.login.as_ref().is_some_and(|it| it.required);
        exchange.has_login.update(|has| has || has_default_login);
        // What a middleware sends is the route's only where it refuses the request.
        exchange.replies.retain(|reply: &Reply<'a>| {
            !matches!(reply.content, Content::Unseen) && matches!(reply.status, Value::Num(400.0..))
        });
        // Nor is what it stores, such as a count of requests.
        ev.take_unread_calls();
        exchange.writes.set(false);
    }

    fn handler(&self) {
        let (ev, handler) = (self.ev, &self.route.handler);
        ev.start_task();
        ev.apply(handler.value, &self.arguments, handler.at);
        if ev.is_exhausted() {
            ev.start_task();
            self.findings.unknown(
                Code::Unresolved,
                "part of this handler",
                ev.too_complex(),
                handler.at,
            );
            ev.observe(self.arguments[1], Observation::Escaped(handler.at));
        }
        let writes = ev.take_unread_calls().iter().any(|call| writes::is_write(ev, call));
        self.exchange.writes.update(|known| known || writes);
    }
}
