//! Node's `AsyncLocalStorage`, within which many wrappers run a handler.

use crate::typescript::{Call, Evaluator, Library, Loc, Space, Value};

pub struct AsyncContext;

impl<'a> Library<'a> for AsyncContext {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let wanted = ("async_hooks", "AsyncLocalStorage", Space::Value);
        ((specifier.trim_start_matches("node:"), name, space) == wanted)
            .then(|| ev.function(|ev, _| ev.namespace(method)))
    }
}

fn method<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    Some(if name == "run" { ev.function(run) } else { Value::UNKNOWN })
}

fn run<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    // Whoever gets the store may change it.
    ev.call_unknown(Value::UNKNOWN, &Call::new(ev.alloc_slice(&[call.arg(0)]), call.at));
    ev.apply(call.arg(1), call.args.get(2..).unwrap_or_default(), call.at)
}
