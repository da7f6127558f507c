//! Middlewares that neither ask for a login nor change what a route takes or sends.

use crate::api::words::is_among;
use crate::typescript::{Evaluator, Library, Loc, Space, Value};

const PACKAGES: &str = "client-sessions compression connect-timeout cookie-parser cookie-session \
    cors express-mongo-sanitize express-session express-winston helmet hpp method-override morgan \
    nocache response-time serve-favicon serve-static xss-clean hono/compress hono/context-storage \
    hono/cors hono/etag hono/logger hono/powered-by hono/pretty-json hono/request-id \
    hono/secure-headers hono/timing hono/trailing-slash";

pub struct Harmless;

impl<'a> Library<'a> for Harmless {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_listed =
            is_among(PACKAGES, specifier) || (name == "serveStatic" && specifier.contains("hono"));
        (is_listed && space == Space::Value && !name.contains("Context")).then(|| factory(ev))
    }
}

/// A function whose middleware only goes on, as are those of its members: `bodyParser.json()`.
pub fn factory<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.function_with(|ev, _| middleware(ev), |ev, _| Some(factory(ev)))
}

pub fn middleware<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.function(|ev, call| {
        ev.apply(call.args.last().copied().unwrap_or(Value::UNKNOWN), &[], call.at)
    })
}
