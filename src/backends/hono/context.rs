//! Hono's context `c`, and its request `c.req`.

use better_any::tid;

use crate::http::web::{self, Fields, Response};
use crate::http::{Exchange, Seen};
use crate::libraries::guard::Part;
use crate::typescript::{Call, Evaluator, Loc, Native, Reach, Tracked, Value};

/// Kept among the variables, under names that no code uses.
const STATUS: &str = "~status";
const MEDIA_TYPE: &str = "~content-type";

pub struct Context<'a>(pub &'a Exchange<'a>);
tid!(Context<'a>);

impl<'a> Context<'a> {
    /// The arguments after the content are a status and headers, or an object of both.
    fn reply(
        &self,
        ev: &Evaluator<'a>,
        call: &Call<'a>,
        make: impl Fn(Value<'a>) -> &'a Response<'a>,
    ) -> Value<'a> {
        let (status, headers) = match ev.force(call.arg(1)) {
            Value::Object(_) => (
                ev.member(call.arg(1), "status", call.at),
                ev.member(call.arg(1), "headers", call.at),
            ),
            _ => (call.arg(1), call.arg(2)),
        };
        let earlier = self.0.local(ev, STATUS).unwrap_or(Value::Undefined);
        make(ev.map_cases(status, &|it| if it.is_nullish() { earlier } else { it }))
            .with_headers(ev, headers)
    }
}

impl<'a> Native<'a> for Context<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "req" => Some(ev.native(Request(self.0))),
            "var" => Some(ev.namespace(move |ev, name| Some(self.0.late_variable(ev, name, at)))),
            "json" | "text" | "get" | "set" => {
                Some(ev.function(move |ev, call| ev.invoke(Value::Native(self), name, call)))
            }
            _ => None,
        }
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        let may_be = |is_it: fn(&Response<'a>) -> bool| {
            ev.cases(value).into_iter().any(|it| ev.downcast(it).is_none_or(is_it))
        };
        if name == "res" && may_be(Response::is_original) {
            if may_be(Response::has_content) {
                self.0.note(Seen::REPLY_REPLACED);
            }
            web::send(ev, self.0, value, self.0.body.at.get());
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (first, at) = (call.arg(0), call.at);
        let keep = |name, value| {
            self.0.set_local(ev, name, value);
            Value::Undefined
        };
        Some(match name {
            "json" => self.reply(ev, call, |status| Response::json(ev, first, status, at)),
            "text" => self.reply(ev, call, |status| Response::text(ev, "text/plain", status, at)),
            "html" | "render" => {
                self.reply(ev, call, |status| Response::text(ev, "text/html", status, at))
            }
            "body" | "newResponse" => self.reply(ev, call, |status| {
                let response = Response::of_body(ev, first, status, at);
                let set = self.0.local(ev, MEDIA_TYPE).filter(|it| !it.is_nullish());
                set.into_iter().for_each(|it| response.set_header(ev, "content-type", it));
                response
            }),
            "redirect" => Value::Native(Response::redirect(
                ev,
                call.args.get(1).copied().unwrap_or(Value::Num(302.0)),
                at,
            )),
            "notFound" => {
                Value::Native(Response::of_body(ev, Value::UNKNOWN, Value::Num(404.0), at))
            }
            "status" => keep(STATUS, first),
            "header" if ev.text(first)?.eq_ignore_ascii_case("content-type") => {
                keep(MEDIA_TYPE, call.arg(1))
            }
            "header" => Value::Undefined,
            "set" => keep(ev.text(first)?, call.arg(1)),
            "get" => ev.text(first).map_or(Value::UNKNOWN, |it| self.0.late_variable(ev, it, at)),
            _ => return None,
        })
    }

    fn reach(&self) -> Reach {
        Reach::CREDENTIALS | Reach::LOCALS | Reach::INPUT | Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.0)
    }
}

struct Request<'a>(&'a Exchange<'a>);
tid!(Request<'a>);

impl<'a> Native<'a> for Request<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let raw = ev.native(web::Request(self.0));
        match name {
            "raw" => Some(raw),
            "path" => Some(self.0.read_path()),
            "url" | "method" => Some(ev.member(raw, name, at)),
            _ => None,
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (exchange, at) = (self.0, call.at);
        let one_or_all = |all: Value<'a>| match call.args.first() {
            Some(key) => ev.index(all, *key, false, at),
            None => all,
        };
        Some(match name {
            // A middleware has the parameters of its own path.
            "param" => ev.map_cases(one_or_all(exchange.params), &|it| {
                if it.is_open() { ev.or_undefined(Value::String) } else { it }
            }),
            "query" => one_or_all(exchange.read(ev, Part::Query, at)),
            "header" => one_or_all(exchange.read(ev, Part::Headers, at)),
            "queries" if !call.args.is_empty() => {
                ev.or_undefined(ev.invoke(Fields::of(ev, exchange, Part::Query), "getAll", call))
            }
            "valid" => {
                let name = super::validators::validated(ev, ev.text(call.arg(0))?);
                exchange.assigned(name).or(exchange.local(ev, name))?
            }
            "parseBody" => {
                exchange.takes_form(at);
                ev.promise(exchange.read(ev, Part::Body, at))
            }
            "json" | "text" | "formData" | "arrayBuffer" | "blob" => {
                ev.invoke(ev.native(web::Request(exchange)), name, call)
            }
            _ => return None,
        })
    }

    fn reach(&self) -> Reach {
        Reach::CREDENTIALS | Reach::INPUT
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.0)
    }
}
