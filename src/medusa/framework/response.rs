//! The methods of `res`.

use super::{Content, Framework, Reply};
use crate::typescript::{Call, Evaluator, Loc, Value};

const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";

impl<'a> Framework<'a> {
    pub(super) fn response_member(&self, name: &str) -> Value<'a> {
        match name {
            "headersSent" | "writableEnded" => Value::Boolean,
            "statusCode" => Value::Number,
            _ => Value::UNKNOWN,
        }
    }

    pub(super) fn set_status(&'a self, ev: &Evaluator<'a>, status: Value<'a>) {
        self.with(|exchange| exchange.status).into_iter().for_each(|slot| ev.write(slot, status));
    }

    /// Takes a media type, or a file's name or ending.
    fn set_media_type(&'a self, ev: &Evaluator<'a>, given: Value<'a>) {
        let media_type = ev.map_members(given, &|case| match ev.text(case) {
            Some(text) if text.contains('/') => {
                Value::Str(text.split(';').next().unwrap_or(text).trim())
            }
            Some(name) => Value::Str(
                mime_guess::from_ext(name.rsplit('.').next().unwrap_or(name))
                    .first_raw()
                    .unwrap_or(BYTES),
            ),
            None => Value::Str("*/*"),
        });
        self.with(|exchange| exchange.media_type)
            .into_iter()
            .for_each(|slot| ev.write(slot, media_type));
    }

    fn set_headers(&'a self, ev: &Evaluator<'a>, name: Value<'a>, value: Value<'a>) {
        let is_type = |name: &str| name.eq_ignore_ascii_case("content-type");
        let media_type = match ev.force(name) {
            Value::Object(headers) => {
                headers.props.iter().find(|prop| is_type(prop.name)).map(|prop| prop.value)
            }
            name => ev.text(name).is_some_and(is_type).then_some(value),
        };
        media_type.into_iter().for_each(|it| self.set_media_type(ev, it));
    }

    pub(super) fn respond(
        &'a self,
        ev: &Evaluator<'a>,
        response: Value<'a>,
        method: &str,
        call: &Call<'a>,
    ) -> Value<'a> {
        let (first, at) = (call.arg(0), call.at);
        match (method, call.args) {
            ("status", _) => self.set_status(ev, first),
            ("set" | "header" | "setHeader" | "append", _) => {
                self.set_headers(ev, first, call.arg(1))
            }
            ("type" | "contentType" | "attachment", [_]) => self.set_media_type(ev, first),
            ("writeHead", [status, .., headers] | [status @ headers]) => {
                self.set_status(ev, *status);
                self.set_headers(ev, *headers, Value::Undefined);
            }
            ("json" | "jsonp", [_, ..]) => {
                self.reply(ev, Content::Of(JSON, ev.frozen(first)), true, at)
            }
            ("send", [_, ..]) => self.send(ev, first, at),
            ("end", [_, ..]) | ("sendFile" | "download", _) => {
                self.reply(ev, Content::Of(BYTES, Value::Bytes), true, at)
            }
            ("write", _) => self.reply(ev, Content::Of(BYTES, Value::Bytes), false, at),
            ("json" | "send" | "end", []) => self.reply(ev, Content::Empty, true, at),
            ("sendStatus", _) => {
                self.set_status(ev, first);
                self.reply(ev, Content::Of("text/plain", Value::String), true, at);
            }
            ("redirect", args) => {
                self.set_status(ev, if args.len() > 1 { first } else { Value::Num(302.0) });
                self.reply(ev, Content::Empty, true, at);
            }
            _ => {}
        }
        response
    }

    fn send(&'a self, ev: &Evaluator<'a>, body: Value<'a>, at: Loc<'a>) {
        let cases = ev.members(ev.frozen(body));
        for (position, case) in cases.iter().enumerate() {
            let content = match ev.plain(*case).widened() {
                Value::Undefined | Value::Null => Content::Empty,
                Value::String => Content::Of("text/html", Value::String),
                Value::Bytes => Content::Of(BYTES, Value::Bytes),
                unknown if unknown.is_open() => Content::Of("*/*", unknown),
                _ => Content::Of(JSON, *case),
            };
            self.reply(ev, content, position + 1 == cases.len(), at);
        }
    }

    pub fn reply_out_of_sight(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) {
        self.reply(ev, Content::Unseen, false, at);
    }

    /// A media type that the code has set counts before the content's own.
    fn reply(&'a self, ev: &Evaluator<'a>, content: Content<'a>, is_last: bool, at: Loc<'a>) {
        let Some((status, media_type, [first_input, ..])) =
            self.with(|it| (it.status, it.media_type, it.roots))
        else {
            return;
        };
        for case in ev.members(media_type.get()) {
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
            let reply =
                Reply { status: status.get(), content, found: self.found_inputs(first_input), at };
            self.with(|exchange| exchange.replies.push(reply));
        }
        // Code that goes on after a reply, or a `catch` behind it, starts afresh.
        if is_last {
            ev.write(status, Value::Num(200.0));
            ev.write(media_type, Value::Undefined);
        }
    }
}
