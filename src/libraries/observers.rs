//! Loggers, tracers and counters. They look at what they are given, and change or refuse nothing.

use better_any::tid;

use crate::api::words::is_among;
use crate::typescript::{Call, Data, Evaluator, Library, Loc, Native, Space, Value};

const PACKAGES: &str = "@opentelemetry/api bunyan consola dd-trace debug log4js loglevel next-axiom \
    pino posthog-node prom-client signale tslog winston winston-daily-rotate-file";
const SCOPES: [&str; 2] = ["@sentry/", "@axiomhq/"];

/// They run their last argument, and give its result.
const RUNNERS: &str = "continueTrace finally startActiveSpan startNewTrace startSpan startSpanManual then trace with \
    withActiveSpan withIsolationScope withMonitor withScope";

pub struct Observers;

impl<'a> Library<'a> for Observers {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_listed =
            is_among(PACKAGES, specifier) || SCOPES.iter().any(|it| specifier.starts_with(it));
        (is_listed && space == Space::Value).then(|| observer(ev, name))
    }
}

/// Each of its members and results is one too.
pub fn observer<'a>(ev: &Evaluator<'a>, name: &'a str) -> Value<'a> {
    ev.native(Observer(name))
}

struct Observer<'a>(&'a str);
tid!(Observer<'a>);

impl<'a> Native<'a> for Observer<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        Some(observer(ev, name))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(ev.call(observer(ev, name), call))
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        match (call.args.iter().rfind(|it| ev.force(**it).is_function()), call.args) {
            (Some(work), _) if is_among(RUNNERS, self.0) => {
                ev.apply(*work, &[observer(ev, "")], call.at)
            }
            // What a package's function has made is called with a request, as a middleware.
            (_, [request, .., next @ Value::Native(native)])
                if self.0.is_empty()
                    && request.is_tracked()
                    && native.type_name() == Some("function") =>
            {
                ev.apply(*next, &[], call.at)
            }
            // It puts its own work around the function, as `withSentry(handler)` does.
            (Some(inner), _) => *inner,
            _ => observer(ev, ""),
        }
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

/// A result, such as the id of an event, may be sent.
impl<'a> Data<'a> for Observer<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::UNKNOWN
    }
}
