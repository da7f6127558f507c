//! What `container.resolve` gives for a key.

use better_any::tid;

use super::Medusa;
use super::data::{Query, core_service};
use crate::http::{Exchange, Phase};
use crate::libraries::sql::{Connection, Driver};
use crate::typescript::{Call, Evaluator, Native, Value};

pub struct Container<'a>(pub &'a Medusa<'a>);
tid!(Container<'a>);

impl<'a> Native<'a> for Container<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "resolve" => Some(self.resolve(ev, call).unwrap_or(Value::UNKNOWN)),
            "createScope" => Some(Value::Native(self)),
            _ => None,
        }
    }
}

impl<'a> Container<'a> {
    fn resolve(&self, ev: &Evaluator<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        Exchange::current(ev).filter(|it| it.phase.get() == Phase::Handler)?;
        let entities = &self.0.entities;
        let by_key = |key| match key {
            "query" | "remoteQuery" => Some(ev.native(Query(&self.0.entities))),
            "__pg_connection__" => Some(Connection::value(ev, Driver::Knex, Some(entities))),
            // These are asked for all the time, and give nothing that reaches a reply.
            "logger" | "link" | "remoteLink" => Some(Value::UNKNOWN),
            _ => entities.modules.own_service(ev, key).or_else(|| core_service(ev, entities, key)),
        };
        ev.text(call.arg(0)).and_then(by_key).or(call.type_args.first().copied())
    }
}
