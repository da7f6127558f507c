//! The methods of `res`.

use better_any::tid;

use crate::http::Exchange;
use crate::http::exchange::{Content, JSON, Reply};
use crate::typescript::{Call, Evaluator, Loc, Native, Observation, Slot, Tracked, Value};

const BYTES: &str = "application/octet-stream";

pub struct Response<'a> {
    exchange: &'a Exchange<'a>,
    status: &'a Slot<'a>,
    media_type: &'a Slot<'a>,
}
tid!(Response<'a>);

impl<'a> Native<'a> for Response<'a> {
    fn member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "headersSent" | "writableEnded" => Some(Value::Boolean),
            "statusCode" => Some(Value::Number),
            _ => None,
        }
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        if name == "statusCode" {
            ev.write(self.status, value);
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (first, at) = (call.arg(0), call.at);
        let bytes = Content::Of(BYTES, Value::Bytes);
        match (method, call.args) {
            ("status", _) => ev.write(self.status, first),
            ("set" | "header" | "setHeader" | "append", _) => {
                self.set_headers(ev, first, call.arg(1))
            }
            ("type" | "contentType" | "attachment", [_]) => self.set_media_type(ev, first),
            ("writeHead", [status, .., headers] | [status @ headers]) => {
                ev.write(self.status, *status);
                self.set_headers(ev, *headers, Value::Undefined);
            }
            ("json" | "jsonp", [_, ..]) => self.end(ev, Content::Of(JSON, ev.deep_copy(first)), at),
            ("send", [_, ..]) => self.send(ev, first, at),
            ("end", [_, ..]) | ("sendFile" | "download", _) => self.end(ev, bytes, at),
            ("write", _) => self.write(ev, bytes, at),
            ("json" | "send" | "end", []) => self.end(ev, Content::Empty, at),
            ("sendStatus", _) => {
                ev.write(self.status, first);
                self.end(ev, Content::Of("text/plain", Value::String), at);
            }
            ("redirect", args) => {
                ev.write(self.status, if args.len() > 1 { first } else { Value::Num(302.0) });
                self.end(ev, Content::Empty, at);
            }
            _ => {}
        }
        Some(Value::Native(self))
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Tracked<'a> for Response<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        match observation {
            Observation::Escaped(at) => self.write(ev, Content::Unseen, at),
            other => self.exchange.observe(ev, other),
        }
    }
}

impl<'a> Response<'a> {
    pub fn new(ev: &Evaluator<'a>, exchange: &'a Exchange<'a>) -> Self {
        let (status, media_type) =
            (ev.path_slot(Value::Num(200.0)), ev.path_slot(Value::Undefined));
        Response { exchange, status, media_type }
    }

    /// Takes a media type, or a file's name or ending.
    fn set_media_type(&self, ev: &Evaluator<'a>, given: Value<'a>) {
        let media_type = |case| match ev.text(case) {
            Some(text) if text.contains('/') => text.split(';').next().unwrap_or(text).trim(),
            Some(name) => {
                let ending = name.rsplit('.').next().unwrap_or(name);
                mime_guess::from_ext(ending).first_raw().unwrap_or(BYTES)
            }
            None => "*/*",
        };
        ev.write(self.media_type, ev.map_cases(given, &|case| Value::Str(media_type(case))));
    }

    fn set_headers(&self, ev: &Evaluator<'a>, name: Value<'a>, value: Value<'a>) {
        let is_type = |name: &str| name.eq_ignore_ascii_case("content-type");
        let media_type = match ev.force(name) {
            Value::Object(all) => all.props.iter().find(|it| is_type(it.name)).map(|it| it.value),
            name => ev.text(name).is_some_and(is_type).then_some(value),
        };
        media_type.into_iter().for_each(|it| self.set_media_type(ev, it));
    }

    fn send(&self, ev: &Evaluator<'a>, body: Value<'a>, at: Loc<'a>) {
        for case in ev.cases(ev.deep_copy(body)) {
            let content = match ev.plain(case).widened() {
                Value::Undefined | Value::Null => Content::Empty,
                Value::String => Content::Of("text/html", Value::String),
                Value::Bytes => Content::Of(BYTES, Value::Bytes),
                unknown if unknown.is_open() => Content::Of("*/*", unknown),
                _ => Content::Of(JSON, case),
            };
            self.write(ev, content, at);
        }
        self.reset(ev);
    }

    fn end(&self, ev: &Evaluator<'a>, content: Content<'a>, at: Loc<'a>) {
        self.write(ev, content, at);
        self.reset(ev);
    }

    /// Code that goes on after a reply, or a `catch` behind it, starts afresh.
    fn reset(&self, ev: &Evaluator<'a>) {
        ev.write(self.status, Value::Num(200.0));
        ev.write(self.media_type, Value::Undefined);
    }

    /// A media type that the code has set counts before the content's own.
    fn write(&self, ev: &Evaluator<'a>, content: Content<'a>, at: Loc<'a>) {
        let (status, found) = (self.status.get(), self.exchange.found_inputs(ev));
        for case in ev.cases(self.media_type.get()) {
            let content = match (content, ev.text(case)) {
                (Content::Of(JSON, value), Some(set)) if set.ends_with("json") => {
                    Content::Of(set, value)
                }
                (Content::Of(JSON, _) | Content::Empty, _) | (_, None) => content,
                (_, Some(set)) if set.ends_with("json") => Content::Of(set, Value::UNKNOWN),
                (_, Some(set)) if set.starts_with("text/") || set.ends_with("xml") => {
                    Content::Of(set, Value::String)
                }
                (_, Some(set)) => Content::Of(set, Value::Bytes),
            };
            self.exchange.replies.push(Reply { status, content, found, at });
        }
    }
}
