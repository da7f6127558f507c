//! `Response`, which is a reply once a handler returns it.

use std::cell::Cell;

use better_any::tid;

use super::request::Elsewhere;
use crate::http::reply::{BYTES, Content, JSON, Reply, SHOWN_HEADERS};
use crate::http::{Exchange, Phase};
use crate::typescript::{Call, Evaluator, Loc, Native, Reach, Value};

const CLASS: &str = "Response";

pub struct Response<'a> {
    /// None where it only lets the request go on, as `NextResponse.next()` does.
    reply: Cell<Option<Reply<'a>>>,
}
tid!(Response<'a>);

impl<'a> Response<'a> {
    pub fn json(ev: &Evaluator<'a>, data: Value<'a>, status: Value<'a>, at: Loc<'a>) -> &'a Self {
        Self::new(ev, Content::Of(JSON, ev.deep_copy(data)), status, at)
    }

    pub fn text(
        ev: &Evaluator<'a>,
        media_type: &'a str,
        status: Value<'a>,
        at: Loc<'a>,
    ) -> &'a Self {
        Self::new(ev, Content::Of(media_type, Value::String), status, at)
    }

    pub fn redirect(ev: &Evaluator<'a>, status: Value<'a>, at: Loc<'a>) -> &'a Self {
        let response = Self::new(ev, Content::Empty, status, at);
        response.set_header(ev, "Location", Value::String);
        response
    }

    /// Of a text, bytes, a stream or nothing.
    pub fn of_body(
        ev: &Evaluator<'a>,
        body: Value<'a>,
        status: Value<'a>,
        at: Loc<'a>,
    ) -> &'a Self {
        let content = match ev.plain(body).widened() {
            Value::Undefined | Value::Null => Content::Empty,
            // With a media type of JSON, this is what the text stands for.
            Value::String => {
                Content::Of("text/plain", ev.take_stringified(at).unwrap_or(Value::UNKNOWN))
            }
            Value::Bytes => Content::Of(BYTES, Value::Bytes),
            _ => Content::Of("*/*", Value::UNKNOWN),
        };
        Self::new(ev, content, status, at)
    }

    fn new(ev: &Evaluator<'a>, content: Content<'a>, status: Value<'a>, at: Loc<'a>) -> &'a Self {
        let status =
            ev.map_cases(status, &|it| if it.is_nullish() { Value::Num(200.0) } else { it });
        let reply = Reply { status, content, headers: [false; 2], at };
        // Here, since the paths have met by the time that it is returned.
        if let Some(exchange) = Exchange::current(ev).filter(|_| !reply.is_error(ev)) {
            exchange.note_success(ev);
        }
        ev.alloc(Response { reply: Some(reply).into() })
    }

    /// Whether code has made its content or has given it none, so that it is no copy of another reply.
    pub fn is_original(&self) -> bool {
        self.reply.get().is_some_and(|it| {
            matches!(it.content, Content::Empty | Content::Of(JSON | "text/plain" | "text/html", _))
        })
    }

    pub fn has_content(&self) -> bool {
        self.reply.get().is_some_and(|it| !matches!(it.content, Content::Empty))
    }

    /// A copy with another status.
    pub fn with_status(&self, ev: &Evaluator<'a>, status: Value<'a>) -> Value<'a> {
        ev.native(Response { reply: self.reply.get().map(|it| Reply { status, ..it }).into() })
    }

    /// Takes an object of headers.
    pub fn with_headers(&'a self, ev: &Evaluator<'a>, headers: Value<'a>) -> Value<'a> {
        match ev.force(headers) {
            Value::Object(all) => {
                all.props.iter().for_each(|it| self.set_header(ev, it.name, it.value))
            }
            Value::Undefined => {}
            _ if self.reply.get().is_some_and(|it| matches!(it.content, Content::Of(JSON, _))) => {}
            _ => self.set_header(ev, "content-type", Value::UNKNOWN),
        }
        Value::Native(self)
    }

    pub fn set_header(&self, ev: &Evaluator<'a>, name: &str, value: Value<'a>) {
        let Some(mut reply) = self.reply.get() else { return };
        if let Some(position) = SHOWN_HEADERS.iter().position(|it| it.eq_ignore_ascii_case(name)) {
            reply.headers[position] = true;
        }
        if let (Content::Of(_, sent), true) =
            (reply.content, name.eq_ignore_ascii_case("content-type"))
        {
            let media_type =
                ev.text(value).and_then(|it| it.split(';').next()).map_or("*/*", str::trim);
            reply.content =
                Content::Of(media_type, if sent.is(Value::Bytes) { Value::UNKNOWN } else { sent });
        }
        self.reply.set(Some(reply));
    }

    /// As it goes out, with the body that its media type makes of its content.
    fn finished(&self) -> Option<Reply<'a>> {
        let reply = self.reply.get()?;
        let content = match reply.content {
            Content::Of(set, _) if set.ends_with("json") => reply.content,
            Content::Of("*/*", _) => Content::Of("*/*", Value::UNKNOWN),
            Content::Of(set, _) => Content::bytes_as(set),
            other => other,
        };
        Some(Reply { content, ..reply })
    }
}

impl<'a> Native<'a> for Response<'a> {
    fn has_state(&self) -> bool {
        true
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        let set = move |ev: &Evaluator<'a>, call: &Call<'a>| {
            self.set_header(ev, ev.text(call.arg(0)).unwrap_or_default(), call.arg(1));
            Value::Undefined
        };
        match name {
            "status" => Some(self.reply.get()?.status),
            "headers" => {
                Some(ev.namespace(move |ev, it| {
                    matches!(it, "set" | "append").then(|| ev.function(set))
                }))
            }
            "cookies" => Some(ev.namespace(|ev, _| Some(ev.function(|_, _| Value::UNKNOWN)))),
            _ => None,
        }
    }

    fn class_name(&self) -> Option<&'static str> {
        Some(CLASS)
    }

    fn reach(&self) -> Reach {
        Reach::REPLY
    }
}

/// `Response`, or a class that adds to it and differs in the status of `redirect`.
pub fn class<'a>(ev: &Evaluator<'a>, redirect_status: f64) -> Value<'a> {
    ev.native(Class { redirect_status })
}

struct Class {
    redirect_status: f64,
}
tid!(Class);

/// The `status` and `headers` of a second argument.
fn options<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> [Value<'a>; 2] {
    let read = |name| {
        ev.map_cases(call.arg(1), &|case| match ev.force(case) {
            Value::Undefined => Value::Undefined,
            _ => ev.member(case, name, call.at),
        })
    };
    ["status", "headers"].map(read)
}

impl<'a> Native<'a> for Class {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let [status, headers] = options(ev, call);
        Response::of_body(ev, call.arg(0), status, call.at).with_headers(ev, headers)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(match name {
            "json" => {
                let [status, headers] = options(ev, call);
                Response::json(ev, call.arg(0), status, call.at).with_headers(ev, headers)
            }
            "redirect" => {
                let given = if ev.number(call.arg(1)).is_some() {
                    call.arg(1)
                } else {
                    options(ev, call)[0]
                };

                let status =
                    if given.is_nullish() { Value::Num(self.redirect_status) } else { given };
                Value::Native(Response::redirect(ev, status, call.at))
            }
            // Another route answers, of which nothing is known here.
            "rewrite" if let Some(Elsewhere) = ev.downcast(call.arg(0)) => {
                ev.escape(Value::UNKNOWN, &[], Reach::REPLY, call.at);
                Value::Native(Response::new(ev, Content::Unseen, Value::UNKNOWN, call.at))
            }
            "next" | "rewrite" => ev.native(Response { reply: None.into() }),
            _ => return None,
        })
    }

    fn class_name(&self) -> Option<&'static str> {
        Some(CLASS)
    }
}

/// Notes the replies among what a function has returned. True where some case is none.
pub fn send<'a>(
    ev: &Evaluator<'a>,
    exchange: &Exchange<'a>,
    returned: Value<'a>,
    at: Loc<'a>,
) -> bool {
    if ev.has_ended() {
        return false;
    }
    let mut may_go_on = false;
    for case in ev.cases(ev.awaited(returned)) {
        let base = if let Value::Instance(it) = case { ev.instance_base(it) } else { None };
        match ev.downcast::<Response>(base.unwrap_or(case)).and_then(Response::finished) {
            Some(reply) => exchange.note_reply(ev, reply),
            None if matches!(case, Value::Never) => {}
            None if ev.force(case).is_nullish() => may_go_on = true,
            // What a middleware returns is not known, so it may be a reply or none.
            None if exchange.phase.get() == Phase::Middleware => {
                if case.gap().is_some() {
                    ev.escape(case, &[], Reach::REPLY, at);
                }
                may_go_on = true
            }
            None => {
                ev.escape(case, &[], Reach::REPLY, at);
                let reply = Reply {
                    status: Value::UNKNOWN,
                    content: Content::Unseen,
                    headers: [false; 2],
                    at,
                };
                exchange.reply(ev, reply);
            }
        }
    }
    may_go_on
}
