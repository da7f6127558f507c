//! Takes one request through a route's middlewares and its handler.

use super::Reader;
use crate::diagnostic::Code;
use crate::medusa::framework::{Content, Declared, Exchange, Guard, GuardKind, Part, Phase, Reply};
use crate::medusa::packages::{MEDUSA, is_medusas};
use crate::medusa::router::{Handler, Route};
use crate::typescript::{Closure, Loc, Presence, Prop, Value};

/// A validator's schema, as Medusa applies it.
#[derive(Clone, Copy)]
pub struct Validator<'a> {
    pub schema: Value<'a>,
    pub config: Value<'a>,
    /// False where a condition that we cannot decide lets requests pass it by.
    pub is_sure: bool,
    /// The fields that earlier middlewares set, so that a caller need not.
    pub filled: &'a [&'a str],
    pub at: Loc<'a>,
}

/// The guards that a request passes, by kind.
#[derive(Default)]
pub struct Guards<'a> {
    pub bodies: Vec<Validator<'a>>,
    pub queries: Vec<Validator<'a>>,
    pub logins: Vec<(&'a Guard<'a>, bool)>,
    pub upload: Option<(&'a [(&'a str, bool)], Loc<'a>)>,
}

/// Medusa's own middlewares only prepare filters, but for those that wrap others.
fn may_guard(function: &Closure) -> bool {
    let source = function.at().source;
    !is_medusas(source)
        || source.path.ends_with("unless-path.js")
        || source.mentions("validateAndTransform")
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn run(
        &self,
        route: &Route<'_, 'a>,
        needs_login: bool,
    ) -> Option<(Exchange<'a>, Guards<'a>)> {
        let (ev, framework, handler) = (self.ev, self.framework, &route.handler);
        framework.begin(ev, handler.method, route.pattern, &route.sample, handler.at());
        let arguments = framework.with(|exchange| exchange.arguments)?;
        let mut guards = Guards::default();
        let thrown = ev.as_handler(|| {
            for &(entry, mounted) in &route.before {
                framework.with(|exchange| exchange.path.1 = mounted);
                for item in ev.iterate(entry.middlewares) {
                    self.run_middleware(item.value, &arguments, entry.file);
                    for (guard, is_sure) in framework.take_guards(ev) {
                        self.pass(
                            guard,
                            is_sure && entry.is_sure && item.presence == Presence::One,
                            route,
                            &mut guards,
                        );
                    }
                }
            }
            let is_required = |(guard, is_sure): &(&Guard, bool)| {
                *is_sure && matches!(guard.kind, GuardKind::Login { is_required: true, .. })
            };
            self.enter_handler(handler, needs_login || guards.logins.iter().any(is_required));
            ev.refuel();
            // What a middleware stores, such as a count of requests, is not the route's doing.
            ev.take_unread_calls();
            ev.apply(handler.value, &arguments, handler.at());
            let writes =
                ev.take_unread_calls().iter().any(|call| super::writes::is_write(ev, call));
            framework.with(|exchange| exchange.writes |= writes);
            if ev.is_exhausted() {
                ev.refuel();
                self.findings.unknown(
                    Code::Unresolved,
                    "part of this handler",
                    ev.too_complex(),
                    handler.at(),
                );
                framework.reply_out_of_sight(ev, handler.at());
            }
        });
        framework.with(|exchange| exchange.errors.extend(thrown));
        Some((framework.end()?, guards))
    }

    fn run_middleware(&self, middleware: Value<'a>, arguments: &[Value<'a>], file: Loc<'a>) {
        let ev = self.ev;
        match ev.force(middleware) {
            Value::Function(function) if !may_guard(function) => {}
            Value::Unknown(Some(gap)) if gap.is_of_unread_package() => {}
            unknown @ Value::Unknown(Some(_)) => {
                self.findings.unknown(Code::UnknownMiddleware, "a middleware", unknown, file)
            }
            guard @ Value::Foreign(_) => _ = ev.apply(guard, arguments, file),
            // The request goes on in any case, so that the handler is described.
            other => _ = ev.perhaps(|| ev.apply(other, arguments, file)),
        }
    }

    fn pass(
        &self,
        guard: &'a Guard<'a>,
        is_sure: bool,
        route: &Route<'_, 'a>,
        guards: &mut Guards<'a>,
    ) {
        let (ev, zod, at) = (self.ev, self.framework.zod, guard.at);
        let state =
            self.framework.with(|exchange| (exchange.filled.clone(), exchange.is_body_replaced));
        let (filled, is_body_replaced) = state.unwrap_or_default();
        let validator = |part, schema, config| {
            let filled: Vec<_> = filled.iter().filter(|it| it.0 == part).map(|it| it.1).collect();
            let schema = if is_sure { ev.apart(|| zod.made_strict(ev, schema)) } else { schema };
            (
                Validator { schema, config, is_sure, filled: ev.keep_all(&filled), at },
                zod.data(ev, schema),
            )
        };
        let assigned = match guard.kind {
            GuardKind::Body(mut schema) => {
                if let Value::Function(_) = ev.force(schema) {
                    let additional =
                        |shape| zod.nullish_object(ev, "@medusajs/framework/zod", shape, at);
                    schema = ev.apart(|| {
                        ev.apply(
                            schema,
                            &[route.additional_data.map_or(Value::Undefined, additional)],
                            at,
                        )
                    });
                }
                let (validator, data) = validator(Part::Body, schema, Value::Undefined);
                guards.bodies.extend((!is_body_replaced).then_some(validator));
                vec![Prop::new("validatedBody", data)]
            }
            GuardKind::Query { schema, config } => {
                let (validator, data) = validator(Part::Query, schema, config);
                guards.queries.push(validator);
                self.framework.validated_query(ev, data, config)
            }
            GuardKind::Login { is_required, .. } => {
                if is_required && !is_sure {
                    let message = "which requests need this login is known only at run time, so it is shown as optional";
                    let remedy = "Choose its routes by matcher or by a fixed list, or correct `security` in an overlay.";
                    self.findings.warn(Code::UnknownMiddleware, at, message.into(), remedy);
                }
                return guards.logins.push((guard, is_sure));
            }
            GuardKind::Upload(files) => return guards.upload = Some((files, at)),
            GuardKind::Unless { .. } => return,
        };
        // Of a schema that is not known, the handler's own reads tell more.
        let known = assigned.into_iter().filter(|prop| !prop.value.is_open());
        self.framework.with(|exchange| exchange.assigned.extend(known));
    }

    fn enter_handler(&self, handler: &Handler<'_, 'a>, has_login: bool) {
        let (ev, framework, at) = (self.ev, self.framework, handler.at());
        for signature in self.signatures(handler) {
            ev.parameter_types(signature)
                .into_iter()
                .take(2)
                .for_each(|ty| framework.declare(ev, ty, at));
        }
        let is_wrapped = matches!(handler.value, Value::Function(function) if function.is_nested());
        // What a middleware sends is the route's only where it refuses the request.
        let refuses = |reply: &Reply<'a>| {
            !matches!(reply.content, Content::Unseen) && matches!(reply.status, Value::Num(400.0..))
        };
        framework.with(|exchange| {
            let Declared { body, reply, .. } = exchange.declared;
            let knows_body = body.is_some()
                || !handler.method.takes_body()
                || exchange.assigned.iter().any(|it| it.name == "validatedBody");
            let is_outline = at.source.package == Some(MEDUSA) || (reply.is_some() && knows_body);
            exchange.phase = if is_outline { Phase::Outline } else { Phase::Handler };
            exchange.has_login = has_login;
            exchange.writes = false;
            exchange.takes_types_from = is_wrapped.then_some(at.source.path);
            exchange.replies.retain(refuses);
        });
    }

    /// The handler's annotation, the declaration beside its compiled code, and its own signature.
    fn signatures(&self, handler: &Handler<'_, 'a>) -> Vec<&'a Closure<'a>> {
        let ev = self.ev;
        let annotated = handler.site.and_then(|site| ev.declared_type(site));
        let beside =
            handler.site.and_then(|site| ev.export(ev.counterpart(site.module)?, site.name()));
        let functions = annotated.into_iter().chain(beside).chain([handler.value]);
        functions
            .filter_map(|value| {
                if let Value::Function(function) = ev.force(value) { Some(function) } else { None }
            })
            .collect()
    }
}
