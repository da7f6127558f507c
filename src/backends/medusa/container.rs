//! What `container.resolve` gives for a key.

use better_any::tid;

use super::data::{Query, core_service};
use super::{Medusa, is_medusas, workflows};
use crate::api::ActionKind;
use crate::http::{Exchange, Phase, Use, is_writing_method};
use crate::libraries::sql::{Connection, Driver};
use crate::typescript::{Call, Evaluator, Loc, Native, Reach, Value};

/// The request, unless one of core's middlewares runs: what those load reaches no reply.
pub fn request_with_data<'a>(ev: &Evaluator<'a>, at: Loc<'a>) -> Option<&'a Exchange<'a>> {
    Exchange::current(ev).filter(|it| it.phase.get() == Phase::Handler || !is_medusas(at.source))
}

/// Runs a method of a service that the handler has resolved, and notes the call.
pub fn call_service<'a>(
    ev: &Evaluator<'a>,
    medusa: &'a Medusa<'a>,
    receiver: Value<'a>,
    name: &'a str,
    call: &Call<'a>,
    work: &dyn Fn() -> Value<'a>,
) -> Option<Value<'a>> {
    let (services, receiver) = (&Exchange::recording(ev)?.services, ev.force(receiver));
    let (module, _) = services.iter().find(|(_, it)| ev.force(*it).is(receiver))?;
    if (module, name) == ("workflows", "run") {
        workflows::record_by_id(ev, medusa, call);
        return None;
    }
    let used = Use {
        module: Some(module),
        doc: ev.method_doc(receiver, name),
        writes: is_writing_method(name),
        ..Use::new(ActionKind::Service, name, call.at)
    };
    Some(Exchange::record(ev, used, work))
}

pub struct Container<'a>(pub &'a Medusa<'a>);
tid!(Container<'a>);

impl<'a> Native<'a> for Container<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "resolve" => Some(self.resolve(ev, call).unwrap_or(Value::UNKNOWN)),
            "createScope" => Some(Value::Native(self)),
            _ => {
                ev.escape(Value::UNKNOWN, &[], Reach::LOCALS, call.at);
                None
            }
        }
    }
}

impl<'a> Container<'a> {
    fn resolve(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let exchange = request_with_data(ev, call.at)?;
        let entities = &self.0.entities;
        let by_key = |key| match key {
            "query" | "remoteQuery" => Some(ev.native(Query(&self.0.entities))),
            "__pg_connection__" => Some(Connection::value(ev, Driver::Knex, Some(entities))),
            // These are asked for all the time, and give nothing that reaches a reply.
            "link" | "remoteLink" => Some(Value::UNKNOWN),
            "logger" => Some(Value::Global("console")),
            _ => entities.modules.own_service(ev, key).or_else(|| core_service(ev, entities, key)),
        };
        let key = ev.text(call.arg(0));
        let service = key.and_then(by_key);
        if let Some(resolved) = key.zip(service)
            && !matches!(resolved.0, "query" | "remoteQuery" | "__pg_connection__")
        {
            exchange.services.push(resolved);
        }
        // `productService` is a habit from Medusa 1. No key of core's ends so.
        if service.is_none()
            && key.is_some_and(|it| it.ends_with("Service"))
            && call.args.len() == 1
            && exchange.is_fully_seen(ev)
            && entities.modules.are_all_known(ev)
        {
            ev.throw(Value::Error, call.at);
            return Some(Value::Never);
        }
        service.or(call.type_args.first().copied())
    }
}
