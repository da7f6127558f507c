//! Fastify's reply, on top of `res`. It is native so that each reply keeps the place of its call.

use better_any::tid;

use crate::api::words::is_among;
use crate::http::node::Response;
use crate::http::{Exchange, Phase, web};
use crate::typescript::{Call, Evaluator, Loc, Native, Reach, Tracked, Value};

/// A member of the request: the function of a reply and a name that gives what a plugin has added.
pub const DECORATORS: &str = "~reply";
/// Another: the function of a reply and a payload that gives the JSON to be sent.
pub const SERIALIZER: &str = "~serializer";
/// Another: the function of a reply that tells whether hooks may replace what has been serialized.
pub const REPLACER: &str = "~replacer";
/// A local: code may answer through Node's own response.
const IS_RAW: &str = "~raw";

/// The methods that change nothing of what is described.
const SILENT: &str =
    "clearCookie cookie removeHeader removeTrailer setCookie trailer writeEarlyHints";

/// On a path that has answered, the status is `never`. So only the other paths' statuses outlast a join.
#[derive(Clone, Copy)]
pub struct Reply<'a> {
    pub request: Value<'a>,
    response: &'a Response<'a>,
}
tid!(Reply<'a>);

impl<'a> Reply<'a> {
    pub fn of(request: Value<'a>, response: Value<'a>) -> Option<Self> {
        Some(Reply { request, response: response.downcast()? })
    }

    pub fn exchange(&self) -> &'a Exchange<'a> {
        self.response.exchange
    }

    fn pass_on(&self, ev: &Evaluator<'a>, method: &'a str, args: &[Value<'a>], at: Loc<'a>) {
        self.response.invoke(ev, method, &Call::new(ev.alloc_slice(args), at));
    }

    pub fn is_sent(&self) -> bool {
        self.exchange().status.get().is(Value::Never) || self.response.is_sent()
    }

    pub fn set_status(&self, ev: &Evaluator<'a>, status: Value<'a>, at: Loc<'a>) {
        if !self.is_sent() {
            self.pass_on(ev, "status", &[status], at);
        }
    }

    /// A hook that has answered stops the request, whatever it does next.
    fn finish(&self, ev: &Evaluator<'a>) {
        self.response.reset(ev);
        // A loop would widen the status that it started with.
        if !ev.is_repeated() {
            ev.write(self.exchange().status, Value::Never);
        }
        if self.exchange().phase.get() == Phase::Middleware {
            ev.end_path();
        }
    }

    /// Calls a handler, and sends what it returns.
    pub fn answer_by(self, ev: &Evaluator<'a>, handler: Value<'a>, call: &Call<'a>) {
        let (exchange, at, earlier) = (self.exchange(), call.at, ev.escapes().len());
        if exchange.local(ev, IS_RAW).is_some() {
            exchange.set_local(ev, IS_RAW, Value::Undefined);
        }
        let send = move |ev: &Evaluator<'a>, result: Value<'a>| {
            let is_raw = exchange.local(ev, IS_RAW).is_some_and(|it| ev.truth(it) != Some(false));
            let has_escaped =
                ev.escapes().iter().skip(earlier).any(|it| it.reach.contains(Reach::REPLY));
            self.send_result(ev, result, is_raw || has_escaped, at)
        };
        ev.call_by_returns(handler, call, ev.alloc(send));
    }

    /// Only an async handler answers by returning nothing.
    fn send_result(
        &self,
        ev: &Evaluator<'a>,
        result: Value<'a>,
        may_have_answered: bool,
        at: Loc<'a>,
    ) {
        let payload = ev.map_cases(result, &|case| {
            let is_answer = matches!(case, Value::Promise(_)) && !may_have_answered;
            ev.filter(ev.awaited(case), |it| {
                it.downcast::<Reply>().is_none() && (is_answer || !it.is(Value::Undefined))
            })
        });
        if !payload.is(Value::Never) {
            self.send(ev, payload, at);
        }
    }

    pub fn send(&self, ev: &Evaluator<'a>, payload: Value<'a>, at: Loc<'a>) {
        if self.is_sent() || ev.has_ended() {
            return;
        }
        let exchange = self.exchange();
        let is_raw = |it: Value<'a>| match ev.plain(it).widened() {
            Value::Undefined | Value::String | Value::Bytes => true,
            other => other.is_open() && self.response.has_other_type_than_json(ev),
        };
        // A `Response`, such as that of `fetch`, brings its own status.
        let is_whole =
            |it: &Value<'a>| it.downcast::<web::Response>().is_some() || ev.is_fetch_response(*it);
        let (whole, others): (Vec<_>, Vec<_>) = ev.cases(payload).into_iter().partition(is_whole);
        let payload = if whole.is_empty() { payload } else { ev.union(others) };
        let whole = ev.union(whole);
        let errors = ev.filter(payload, |it| ev.is_error(it));
        let raw = ev.filter(payload, is_raw);
        let data = match (errors, raw) {
            (Value::Never, Value::Never) => payload,
            _ => ev.filter(payload, |it| !ev.is_error(it) && !is_raw(it)),
        };
        let apart = |value: Value<'a>, work: &dyn Fn()| {
            if !value.is(Value::Never) {
                ev.maybe_and_end(work);
            }
        };
        apart(errors, &|| match exchange.phase.get() {
            Phase::Error => ev.throw(errors, at),
            _ => exchange.pass_error(ev, errors, at),
        });
        apart(whole, &|| _ = web::send(ev, exchange, whole, at));
        apart(raw, &|| self.write(ev, "send", raw, at));
        for status in ev.cases(exchange.status.get()) {
            apart(data, &|| {
                ev.write(exchange.status, status);
                let args = [ev.native(*self), data];
                let json = exchange.assigned(SERIALIZER).map_or(data, |it| ev.apply(it, &args, at));
                // What is not known may be a text or a stream too.
                let may_be_raw = ev.plain(data).is_open()
                    && !data.is_tracked()
                    && exchange.declared.get().reply.is_none();
                self.write(ev, if may_be_raw { "send" } else { "json" }, json, at);
            });
        }
        self.finish(ev);
    }

    /// Sends content that has been serialized, by a method of `res`.
    pub fn write(&self, ev: &Evaluator<'a>, method: &'a str, content: Value<'a>, at: Loc<'a>) {
        let replacer = self.exchange().assigned(REPLACER);
        let is_replaced = replacer
            .is_some_and(|it| ev.truth(ev.apply(it, &[ev.native(*self)], at)) != Some(false));
        if !ev.has_ended() {
            self.pass_on(ev, method, &[if is_replaced { Value::UNKNOWN } else { content }], at);
        }
    }

    /// Fastify 4 takes the status first, and 5 takes it last.
    fn redirect(&self, ev: &Evaluator<'a>, call: &Call<'a>) {
        let is_first = ev.plain(call.arg(0)).widened().is(Value::Number);
        let usual =
            |set: Value<'a>| if set.is(Value::Num(200.0)) { Value::Num(302.0) } else { set };
        let status = match call.arg(usize::from(!is_first)) {
            Value::Undefined => ev.map_cases(self.exchange().status.get(), &usual),
            given => given,
        };
        self.answer(ev, "redirect", &[status, Value::String], call.at);
    }

    fn answer(&self, ev: &Evaluator<'a>, method: &'a str, args: &[Value<'a>], at: Loc<'a>) {
        if !self.is_sent() {
            self.pass_on(ev, method, args, at);
            self.finish(ev);
        }
    }

    fn decorator(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let find = self.exchange().assigned(DECORATORS)?;
        Some(ev.apply(find, &[ev.native(*self), Value::Str(name)], at))
            .filter(|it| !it.is(Value::Never))
    }
}

impl<'a> Native<'a> for Reply<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            "raw" => {
                self.exchange().set_local(ev, IS_RAW, Value::Bool(true));
                Value::Native(self.response)
            }
            "request" => self.request,
            "sent" if self.is_sent() => Value::Bool(true),
            "sent" => Value::Boolean,
            "elapsedTime" => Value::Number,
            "log" | "server" | "routeOptions" => ev.member(self.request, name, at),
            // As in `promise.then(reply.send)`.
            "send" | "code" | "status" => {
                ev.function(move |ev, call| self.invoke(ev, name, call).unwrap_or(Value::UNKNOWN))
            }
            _ => {
                return self.response.member(ev, name, at).or_else(|| self.decorator(ev, name, at));
            }
        })
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.response.set_member(ev, name, value);
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let at = call.at;
        match name {
            "code" | "status" => self.set_status(ev, call.arg(0), at),
            "header" | "headers" => self.pass_on(ev, "header", call.args, at),
            "type" => self.pass_on(ev, name, call.args, at),
            "send" => self.send(ev, call.arg(0), at),
            "redirect" => self.redirect(ev, call),
            "callNotFound" => {
                // A handler of the project's may answer otherwise.
                ev.escape(Value::UNKNOWN, &[], Reach::REPLY, at);
                self.set_status(ev, Value::Num(404.0), at);
                self.answer(ev, "send", &[Value::UNKNOWN], at)
            }
            "hijack" => self.exchange().set_local(ev, IS_RAW, Value::Bool(true)),
            "getHeader" | "getHeaders" | "hasHeader" => return Some(Value::UNKNOWN),
            "getResponseTime" => return Some(Value::Number),
            _ if is_among(SILENT, name) => {}
            _ if self.decorator(ev, name, at).is_some() => return None,
            // Those of `@fastify/static`.
            "sendFile" | "download" => self.answer(ev, name, &[call.arg(0)], at),
            _ => return None,
        }
        Some(Value::Native(self))
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("object")
    }

    fn reach(&self) -> Reach {
        Reach::REPLY
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.response)
    }
}
