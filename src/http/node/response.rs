//! The methods of `res`.

use better_any::tid;

use crate::http::reply::{BYTES, Content, JSON, Reply, SHOWN_HEADERS};
use crate::http::{Exchange, Phase, Seen};
use crate::typescript::{
    Call, Evaluator, Loc, Native, Observation, Prop, Reach, Slot, Tracked, Value,
};

const SENDERS: [&str; 3] = ["json", "send", "end"];

/// The methods that change nothing of what is described, or nothing more.
const SILENT: [&str; 16] = [
    "appendHeader",
    "attachment",
    "clearCookie",
    "cookie",
    "destroy",
    "emit",
    "flush",
    "flushHeaders",
    "links",
    "location",
    "off",
    "removeHeader",
    "removeListener",
    "revalidate",
    "setPreviewData",
    "vary",
];

pub struct Response<'a> {
    pub exchange: &'a Exchange<'a>,
    status: &'a Slot<'a>,
    media_type: &'a Slot<'a>,
    is_sent: &'a Slot<'a>,
    /// Whether each of `SHOWN_HEADERS` is set.
    headers: [&'a Slot<'a>; 2],
    /// What code has put in place of each of `SENDERS`.
    replaced: [&'a Slot<'a>; 3],
}
tid!(Response<'a>);

impl<'a> Native<'a> for Response<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match name {
            "headersSent" | "writableEnded" => Some(self.is_sent.get()),
            "statusCode" if self.shows_status() => Some(self.status.get()),
            // A listener reads it once the reply has gone out.
            "statusCode" => Some(Value::Number),
            "locals" => Some(ev.native(Locals(self.exchange))),
            _ if let Some(own) = self.exchange.local(ev, &added(name)) => Some(own),
            _ => {
                let own = ev.native(Method(self, name));
                let current = |case: Value<'a>| if case.is_nullish() { own } else { case };
                Some(ev.map_cases(self.replacement(name)?.get(), &current))
            }
        }
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        let slot = if name == "statusCode" { Some(self.status) } else { self.replacement(name) };
        match slot {
            Some(slot) => ev.write(slot, value),
            None => self.exchange.set_local(ev, ev.alloc_str(&added(name)), value),
        }
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let is_replaced = self.replacement(method).is_some_and(|slot| !slot.get().is_nullish());
        (!is_replaced).then(|| self.run(ev, method, call))?
    }

    fn reach(&self) -> Reach {
        Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

/// The name among the request's locals of a member that code has put on `res`.
fn added(name: &str) -> String {
    format!("~res.{name}")
}

/// `res.locals`.
struct Locals<'a>(&'a Exchange<'a>);
tid!(Locals<'a>);

impl<'a> Native<'a> for Locals<'a> {
    fn has_state(&self) -> bool {
        true
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(self.0.variable(ev, ev.alloc_str(&format!("locals.{name}")), at))
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.0.set_local(ev, ev.alloc_str(&format!("locals.{name}")), value);
    }
}

/// One of Express's own methods, as a wrapper keeps it.
struct Method<'a>(&'a Response<'a>, &'a str);
tid!(Method<'a>);

impl<'a> Native<'a> for Method<'a> {
    fn has_state(&self) -> bool {
        true
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        self.0.run(ev, self.1, call).unwrap_or(Value::UNKNOWN)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let args = match name {
            "bind" => return Some(Value::Native(self)),
            "call" => call.args.get(1..)?,
            "apply" => {
                ev.alloc_slice(&ev.exact_values(call.arg(1)).unwrap_or(vec![Value::UNKNOWN]))
            }
            _ => return None,
        };
        Some(self.call(ev, &Call::new(args, call.at)))
    }
}

impl<'a> Response<'a> {
    /// Whether the current path has surely answered.
    pub fn is_sent(&self) -> bool {
        self.is_sent.get().is(Value::Bool(true))
    }

    /// Whether code has set a media type, and none that is JSON.
    pub fn has_other_type_than_json(&self, ev: &Evaluator<'a>) -> bool {
        let is_other = |it: Value<'a>| ev.text(it).is_some_and(|it| !it.ends_with("json"));
        ev.cases(self.media_type.get()).into_iter().any(is_other)
    }

    /// Whether code that reads the status now gets the one that has been set so far.
    fn shows_status(&self) -> bool {
        match self.exchange.phase.get() {
            Phase::Error => true,
            Phase::Handler => self.exchange.backend.presets_status() && !self.is_sent(),
            _ => false,
        }
    }

    fn replacement(&self, method: &str) -> Option<&'a Slot<'a>> {
        SENDERS.iter().position(|it| *it == method).map(|at| self.replaced[at])
    }

    /// Whether a reply would now be sent as it is written, with the usual status.
    pub fn is_untouched(&self) -> bool {
        self.status.get().is(Value::Num(200.0))
            && self.replaced.iter().all(|it| it.get().is_nullish())
    }

    /// What Express answers where no handler takes an error.
    pub fn send_error_page(&self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) {
        if error.is_nullish() && self.is_sent() {
            return;
        }
        let own = ["status", "statusCode"].into_iter().find_map(|name| match ev.force(error) {
            Value::Instance(_) => Some(ev.member(error, name, at)).filter(|it| !it.is_open()),
            _ => ev.field(error, name),
        });
        let usual = |set: Value<'a>| match ev.number(set) {
            _ if error.is_nullish() => Value::Num(404.0),
            Some(400.0..600.0) => set,
            Some(_) => Value::Num(500.0),
            None => ev.union([set, Value::Num(500.0)]),
        };
        ev.write(self.status, own.unwrap_or_else(|| ev.map_cases(self.status.get(), &usual)));
        self.end(ev, Content::Of("text/html", Value::String), at);
    }

    /// `None` for a method that is not Express's own.
    fn run(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        // A wrapper passes on all the parameters that it names.
        let given =
            call.args.iter().rposition(|it| !it.is(Value::Undefined)).map_or(0, |last| last + 1);
        let (first, at) = (call.arg(0), call.at);
        let bytes = Content::Of(BYTES, Value::Bytes);
        match method {
            "location" | "redirect" => self.note_header(ev, "Location"),
            "attachment" | "download" => self.note_header(ev, "Content-Disposition"),
            _ => {}
        }
        match (method, &call.args[..given]) {
            ("end", _) if self.is_sent() => {}
            ("status", _) => {
                if ev.number(first) == Some(401.0) {
                    self.exchange.note(Seen::STATUS_401);
                }
                ev.write(self.status, first)
            }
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
            ("end", [_, ..])
                if ev.plain(first).widened().is(Value::String)
                    && self.media_type.get().is_nullish() =>
            {
                self.end(ev, Content::Of("*/*", Value::String), at)
            }
            ("sendFile" | "download", _) => {
                // Its callback learns of a file that is missing, before anything is sent.
                if let Some(callback) = call.args.last().filter(|it| it.is_function()) {
                    ev.maybe(|| ev.apply(*callback, &[Value::Error], at));
                }
                if self.media_type.get().is_nullish() {
                    self.set_media_type(
                        ev,
                        ev.text(first)
                            .and_then(|it| it.rsplit(['/', '\\']).next())
                            .map_or(Value::String, Value::Str),
                    );
                }
                self.end(ev, bytes, at)
            }
            ("end", [_, ..]) => self.end(ev, bytes, at),
            ("render", _) => self.end(ev, Content::Of("text/html", Value::String), at),
            ("write", _) => self.write(ev, bytes, at),
            ("json" | "send" | "end", []) => self.end(ev, Content::Empty, at),
            ("sendStatus", _) => {
                ev.write(self.status, first);
                self.end(ev, Content::Of("text/plain", Value::String), at);
            }
            ("redirect", args) => {
                ev.write(
                    self.status,
                    if args.len() > 1 {
                        first
                    } else {
                        Value::Num(self.exchange.backend.redirect_status())
                    },
                );
                self.end(ev, Content::Empty, at);
            }
            // A listener sees the status that goes out in the end.
            ("on" | "once", _) if self.shows_status() => {
                let status = self.status.get();
                ev.write(self.status, Value::Number);
                ev.may_call_back(call);
                ev.write(self.status, status);
            }
            ("on" | "once" | "setTimeout", _) => _ = ev.may_call_back(call),
            ("format", _) => {
                ev.may_call_back(call);
                ev.write(self.status, Value::Num(406.0));
                self.end(ev, Content::Of("*/*", Value::UNKNOWN), at);
            }
            ("get" | "getHeader" | "getHeaders" | "hasHeader", _) => return Some(Value::UNKNOWN),
            _ if SILENT.contains(&method) => {}
            _ => return None,
        }
        Some(Value::Native(self))
    }
}

impl<'a> Tracked<'a> for Response<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        match observation {
            Observation::Escaped(escape) if !escape.is_wrapper => {
                self.write(ev, Content::Unseen, escape.at)
            }
            other => self.exchange.observe(ev, other),
        }
    }
}

impl<'a> Response<'a> {
    pub fn new(ev: &Evaluator<'a>, exchange: &'a Exchange<'a>) -> Self {
        Response {
            exchange,
            status: exchange.status,
            media_type: ev.path_slot(Value::Undefined),
            // A timer or a listener may have answered already.
            is_sent: ev.path_slot(Value::Boolean),
            headers: SHOWN_HEADERS.map(|_| ev.path_slot(Value::Bool(false))),
            replaced: SENDERS.map(|_| ev.path_slot(Value::Undefined)),
        }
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
        // As a literal, it stays known through a loop or a callback.
        ev.write(
            self.media_type,
            ev.map_cases(given, &|case| ev.literal(Value::Str(media_type(case)))),
        );
    }

    fn set_headers(&self, ev: &Evaluator<'a>, name: Value<'a>, value: Value<'a>) {
        let one = ev.text(name).map(|name| Prop::new(name, value));
        let all = if let Value::Object(all) = ev.force(name) { all.props } else { one.as_slice() };
        for header in all {
            self.note_header(ev, header.name);
            if header.name.eq_ignore_ascii_case("content-type") {
                self.set_media_type(ev, header.value);
            }
        }
    }

    fn note_header(&self, ev: &Evaluator<'a>, name: &str) {
        let position = SHOWN_HEADERS.iter().position(|it| it.eq_ignore_ascii_case(name));
        position.into_iter().for_each(|at| ev.write(self.headers[at], Value::Bool(true)));
    }

    fn send(&self, ev: &Evaluator<'a>, body: Value<'a>, at: Loc<'a>) {
        for case in ev.cases(ev.deep_copy(body)) {
            let content = match ev.plain(case).widened() {
                Value::Undefined | Value::Null => Content::Empty,
                Value::String => Content::Of(self.exchange.backend.text_type(), Value::String),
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
    pub fn reset(&self, ev: &Evaluator<'a>) {
        ev.write(self.is_sent, Value::Bool(true));
        ev.write(self.status, Value::Num(200.0));
        ev.write(self.media_type, Value::Undefined);
        self.headers.iter().for_each(|slot| ev.write(slot, Value::Bool(false)));
    }

    /// A media type that the code has set counts before the content's own.
    fn write(&self, ev: &Evaluator<'a>, content: Content<'a>, at: Loc<'a>) {
        let status = self.status.get();
        let headers = self.headers.map(|slot| !slot.get().is(Value::Bool(false)));
        for case in ev.cases(self.media_type.get()) {
            let content = match (content, ev.text(case)) {
                (Content::Of(JSON, value), Some(set)) if set.ends_with("json") => {
                    Content::Of(set, value)
                }
                (Content::Of(JSON, _) | Content::Empty, _) | (_, None) => content,
                (_, Some(set)) => Content::bytes_as(set),
            };
            self.exchange.reply(ev, Reply { status, content, headers, at });
        }
    }
}
