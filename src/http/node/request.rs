//! The members of `req`.

use better_any::tid;

use super::Response;
use crate::http::input::Input;
use crate::http::{Exchange, Phase, Seen};
use crate::libraries::zod;
use crate::typescript::{Call, Evaluator, Loc, Native, Object, Prop, Reach, Tracked, Value};

/// The other members that Node and Express give every request.
const NODES_OWN: [&str; 11] = [
    "app",
    "connection",
    "fresh",
    "host",
    "httpVersion",
    "ips",
    "route",
    "secure",
    "socket",
    "subdomains",
    "xhr",
];

/// The name among the request's locals of what code has put in place of the body.
const OTHER_BODY: &str = "~body";

fn is_copy_of_body(value: Value) -> bool {
    let is_spread = matches!(value, Value::Object(it) if it.rest.is_some_and(Value::is_tracked));
    is_spread || value.is_tracked() || zod::is_shared_data(value)
}

pub struct Request<'a>(pub &'a Exchange<'a>);
tid!(Request<'a>);

impl<'a> Request<'a> {
    fn part(&self, name: &str) -> Option<&'a Input<'a>> {
        match name {
            "body" => Some(self.0.body),
            "query" => Some(self.0.query),
            "headers" => Some(self.0.headers),
            _ => None,
        }
    }
}

impl<'a> Native<'a> for Request<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let exchange = self.0;
        if let Some(value) = exchange.assigned(name) {
            return Some(value);
        }
        let in_middleware = exchange.phase.get() == Phase::Middleware;
        if !in_middleware && matches!(name, "url" | "originalUrl") {
            exchange.query.note_whole_use();
        }
        // Middlewares choose by the path. In a handler it would turn a parameter into a constant.
        let located = |text| if in_middleware { Value::Str(text) } else { Value::String };
        let (mount, below) = exchange.path.split_at(exchange.mounted.get());
        Some(match name {
            "body" => {
                if !in_middleware {
                    exchange.note(Seen::BODY_READ);
                }
                let sent = || exchange.body.read(ev, at);
                let now = |it: Value<'a>| if it.is_nullish() { sent() } else { it };
                exchange.local(ev, OTHER_BODY).map_or_else(sent, |it| ev.map_cases(it, &now))
            }
            "query" => exchange.query.read(ev, at),
            "headers" => exchange.headers.read(ev, at),
            "cookies" | "signedCookies" => exchange.cookies.read(ev, at),
            "params" => exchange.params,
            "method" => exchange.read_method(),
            "originalUrl" => located(exchange.path),
            "baseUrl" => located(mount),
            "path" | "url" => located(if below.is_empty() { "/" } else { below }),
            "protocol" | "hostname" => Value::String,
            "ip" => ev.or_undefined(Value::String),
            // Fastify's are methods.
            "file" | "files"
                if let Some(own) = (exchange.local(ev, name))
                    .or_else(|| exchange.backend.request_member(ev, exchange, name, at))
                    .filter(|it| it.is_function()) =>
            {
                own
            }
            "res" if exchange.locals.get(name).is_none() => ev.native(Response::new(ev, exchange)),
            "file" => exchange.file(ev, at),
            "files" => exchange.files(ev, at),
            _ => {
                let own = || {
                    let usual = exchange.backend.request_member(ev, exchange, name, at);
                    exchange.backend.unset_member(ev, exchange, name, usual, at)
                };
                let known = exchange.local(ev, name).or_else(own);
                return known.or_else(|| {
                    (!NODES_OWN.contains(&name)).then(|| exchange.variable(ev, name, at))
                });
            }
        })
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        let exchange = self.0;
        if name == "body" && exchange.phase.get() == Phase::Middleware {
            exchange.note(Seen::BODY_ASSIGNED);
        }
        match (name, ev.force(value)) {
            // As with `JSON.parse(req.body.data)`, whose fields are none of the request's own.
            ("body", other) if exchange.has(Seen::FIELD_PARSED) && !is_copy_of_body(other) => {
                exchange.note(Seen::BODY_REPLACED);
                exchange.set_local(ev, OTHER_BODY, ev.surely_there(value));
            }
            (_, Value::Object(object @ Object { exact: true, .. }))
                if let Some(root) = self.part(name) =>
            {
                object.props.iter().for_each(|prop| root.replace(ev, prop.name, ev.read(prop)));
            }
            ("body", data) if zod::is_shared_data(data) => exchange.reassign(name, data),
            // As with `parse({ ...req.body, owner })`, where the caller is asked only for the others.
            ("body" | "query", data)
                if data.as_parsed().is_some()
                    && let Some(root) = self.part(name)
                    && let Some(Value::Object(asked)) = root.types.iter().next_back()
                    && let Value::Object(all) = ev.plain(data) =>
            {
                let supplied = all.props.iter().filter(|it| ev.prop(asked, it.name).is_none());
                supplied.for_each(|prop| root.replace(ev, prop.name, ev.read(prop)));
            }
            // A sanitiser takes the whole body, and reads no field.
            ("body", Value::Unknown(_)) if !exchange.body.members.is_empty() => {
                exchange.note(Seen::BODY_REPLACED);
            }
            _ if exchange.backend.keeps_request_member(name) => exchange.reassign(name, value),
            _ if exchange.assigned(name).is_some() => exchange.reassign(name, Value::UNKNOWN),
            _ => {
                // What the framework has there stays where this path is not taken.
                if exchange.locals.get(name).is_none()
                    && let Some(own) =
                        exchange.backend.request_member(ev, exchange, name, exchange.body.at.get())
                    && !own.is_nullish()
                {
                    return exchange.assigned.push(Prop::new(name, ev.union([own, value])));
                }
                exchange.locals.set(ev, name, value)
            }
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(match name {
            "get" | "header" => match ev.text(call.arg(0)) {
                Some(header) => self.0.headers.member(ev, header, call.at),
                None => self.0.headers.any_text(ev, call.at),
            },
            "on" if ev.text(call.arg(0)) == Some("data") => {
                ev.repeatedly(|| ev.apply(call.arg(1), &[self.item(ev)], call.at));
                Value::Native(self)
            }
            "on" | "once" | "addListener" | "setTimeout" => {
                ev.may_call_back(call);
                Value::Native(self)
            }
            "is" | "accepts" | "acceptsEncodings" | "acceptsLanguages" | "destroy" | "off"
            | "pause" | "pipe" | "range" | "removeListener" | "resume" | "setEncoding"
            | "unpipe" => Value::UNKNOWN,
            _ => return None,
        })
    }

    fn item(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.0.raw_body(ev)
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("object")
    }

    fn reach(&self) -> Reach {
        Reach::CREDENTIALS | Reach::LOCALS | Reach::FIELDS | Reach::INPUT
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.0)
    }
}
