//! What `container.resolve` gives for a key.

use better_any::tid;

use super::data::{ModuleDefinition, Query, core_service};
use super::unset::KNOWS_MIDDLEWARES;
use super::{Medusa, is_medusas, workflows};
use crate::api::ActionKind;
use crate::http::{Exchange, Fault, Phase, Use, is_writing_method};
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
    let (exchange, receiver) = (Exchange::recording(ev)?, ev.force(receiver));
    let own = match receiver {
        Value::Instance(_) => exchange.own_services.iter().rfind(|(_, it)| it.is(receiver)),
        _ => None,
    };
    let shared = || exchange.services.iter().find(|(_, it)| ev.force(*it).is(receiver));
    let (module, _) = own.or_else(shared)?;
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

pub struct Container<'a> {
    medusa: &'a Medusa<'a>,
    /// False where only a type names it, so that it may be a module's own.
    is_apps: bool,
}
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
    pub fn of_app(medusa: &'a Medusa<'a>) -> Self {
        Container { medusa, is_apps: true }
    }

    pub fn declared(medusa: &'a Medusa<'a>) -> Self {
        Container { medusa, is_apps: false }
    }

    /// Whether the call has failed, as nothing registers the key.
    fn lacks(&self, ev: &Evaluator<'a>, key: &str, call: &Call<'a>) -> Option<bool> {
        let exchange = Exchange::open_to_fault(ev, call.at)?;
        let modules = &self.medusa.entities.modules;
        // A second argument may allow that. Each link is a module too, of a name that Medusa makes up.
        if !self.is_apps
            || call.args.len() > 1
            || key.ends_with("Link")
            || !exchange.is_fully_seen(ev)
        {
            return None;
        }
        let keys = modules.registered(ev).filter(|it| !it.contains(&key))?;
        if modules.additions(ev)?.registered.iter().any(|it| it.as_ref().is_none_or(|it| it == key))
            || exchange.assigned(KNOWS_MIDDLEWARES).is_none_or(|it| !it.is(Value::Bool(true)))
        {
            return None;
        }
        let is_unlisted = |it: &&ModuleDefinition<'a>| {
            let mut listed = keys.iter().filter_map(|key| modules.find(ev, key));
            !listed.any(|other| std::ptr::eq(other, *it))
        };
        let near = keys.iter().map(|it| (strsim::jaro_winkler(&stem(it), &stem(key)), it));
        let remedy = match near.max_by(|a, b| a.0.total_cmp(&b.0)) {
            _ if modules.find(ev, key).filter(is_unlisted).is_some() => {
                "Add its module to `modules` in `medusa-config`.".into()
            }
            Some((0.97.., near)) => format!("Resolve `{near}`, which is registered."),
            _ => "Resolve the key of a module that `medusa-config` lists.".into(),
        };
        let cause = format!("nothing registers the service `{key}`");
        Some(exchange.fail(ev, Fault::new(ev, &cause, &remedy, call.at)))
    }

    fn resolve(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        let exchange = request_with_data(ev, call.at)?;
        let entities = &self.medusa.entities;
        let by_key = |key| match key {
            "query" | "remoteQuery" => Some(ev.native(Query(entities))),
            "__pg_connection__" => Some(Connection::value(ev, Driver::Knex, Some(entities))),
            // These are asked for all the time, and give nothing that reaches a reply.
            "link" | "remoteLink" => Some(Value::UNKNOWN),
            "logger" => Some(Value::Global("console")),
            _ => entities.modules.own_service(ev, key).or_else(|| core_service(ev, entities, key)),
        };
        let key = ev.text(call.arg(0));
        if key.and_then(|key| self.lacks(ev, key, call)) == Some(true) {
            return Some(Value::Never);
        }
        let service = key.and_then(by_key);
        if let Some(resolved) = key.zip(service)
            && !matches!(resolved.0, "query" | "remoteQuery" | "__pg_connection__")
        {
            match resolved.1 {
                Value::Instance(_) => exchange.own_services.push(resolved),
                known if exchange.services.iter().any(|(_, it)| it.is(known)) => {}
                _ => exchange.services.push(resolved),
            }
        }
        service.or(call.type_args.first().copied())
    }
}

/// What `productModuleService` and `product` have in common.
fn stem(key: &str) -> String {
    let letters = key.to_lowercase().replace(['_', '-'], "");
    letters.trim_end_matches("service").trim_end_matches("module").into()
}
