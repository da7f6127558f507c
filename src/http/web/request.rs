//! `Request`, with its URL, its headers and its form.

use better_any::tid;

use crate::api::words::is_among;
use crate::http::Seen;
use crate::http::input::Input;
use crate::http::{Exchange, Phase};
use crate::libraries::guard::Part;
use crate::typescript::{
    Call, Data, Evaluator, Loc, Native, Observation, Prop, Reach, Tracked, Value,
};

/// Those that the standard, Next.js or Cloudflare give a request.
const OTHER_MEMBERS: &str = "bodyUsed cache cf constructor credentials destination duplex geo \
    integrity ip keepalive mode redirect referrer referrerPolicy signal";

pub struct Request<'a>(pub &'a Exchange<'a>);
tid!(Request<'a>);

impl<'a> Native<'a> for Request<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let exchange = self.0;
        Some(match name {
            "method" => exchange.read_method(),
            "url" => ev.native(Href(exchange)),
            "nextUrl" => ev.native(Url(exchange)),
            "headers" => Fields::of(ev, exchange, Part::Headers),
            "cookies" => Fields::of(ev, exchange, Part::Cookies),
            "body" => exchange.raw_body(ev),
            _ if is_among(OTHER_MEMBERS, name) => exchange.local(ev, name)?,
            _ => exchange.variable(ev, name, at),
        })
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.0.set_local(ev, name, value);
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let exchange = self.0;
        let content = match name {
            "clone" => return Some(Value::Native(self)),
            "json" => {
                exchange.note(Seen::BODY_READ | Seen::JSON_READ);
                let body = exchange.body.read(ev, call.at);
                // Text that is no JSON.
                ev.may_throw(Value::Error, call.at);
                call.type_args.first().map_or(body, |ty| ev.typed_as(body, *ty, call.at))
            }
            "formData" => {
                exchange.takes_form(call.at);
                Fields::of(ev, exchange, Part::Body)
            }
            "text" | "arrayBuffer" | "blob" | "bytes" => exchange.raw_body(ev),
            _ => return None,
        };
        Some(ev.promise(content))
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("object")
    }

    fn reach(&self) -> Reach {
        Reach::CREDENTIALS | Reach::LOCALS | Reach::INPUT
    }

    fn class_name(&self) -> Option<&'static str> {
        Some("Request")
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.0)
    }
}

/// The class, for `instanceof`. What a new request holds is not followed.
pub struct Class;
tid!(Class);

impl Native<'_> for Class {
    fn class_name(&self) -> Option<&'static str> {
        Some("Request")
    }
}

/// `new URL(…)`.
pub fn url<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let given = ev.resolve(call.arg(0));
    match (given.downcast::<Href>(), given.downcast::<Url>()) {
        (Some(&Href(exchange)), _) | (_, Some(&Url(exchange))) => {
            exchange.query.excuse_whole_use();
            ev.native(Url(exchange))
        }
        _ => match (ev.text(given), ev.downcast::<Href>(call.arg(1))) {
            (Some(path), Some(Href(exchange)))
                if path.starts_with('/') && path != exchange.path =>
            {
                ev.native(Elsewhere)
            }
            _ => ev.call(Value::Global("URL"), call),
        },
    }
}

/// The URL of another path of the same server.
pub struct Elsewhere;
tid!(Elsewhere);

impl<'a> Native<'a> for Elsewhere {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Elsewhere {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.prelude_type("ParsedUrl")
    }
}

/// `new Headers(…)`. A copy of the request's own stands for those.
pub fn headers<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    match ev.downcast::<Fields>(call.arg(0)) {
        Some(_) => call.arg(0),
        None => Value::UNKNOWN,
    }
}

/// The request's URL as a text.
struct Href<'a>(&'a Exchange<'a>);
tid!(Href<'a>);

impl<'a> Href<'a> {
    /// Code may find any parameter in it.
    fn text(&self) -> Value<'a> {
        self.0.query.note_whole_use();
        Value::String
    }
}

impl<'a> Native<'a> for Href<'a> {
    fn note_handed(&self) {
        self.0.query.note_whole_use();
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Href<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        self.text()
    }
}

struct Url<'a>(&'a Exchange<'a>);
tid!(Url<'a>);

impl<'a> Native<'a> for Url<'a> {
    fn note_handed(&self) {
        self.0.query.note_whole_use();
    }

    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        Some(match name {
            "searchParams" => Fields::of(ev, self.0, Part::Query),
            "href" => ev.native(Href(self.0)),
            "pathname" => self.0.read_path(),
            "origin" | "host" | "hostname" | "protocol" | "port" => Value::String,
            "search" => Href(self.0).text(),
            _ => return None,
        })
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, _: &Call<'a>) -> Option<Value<'a>> {
        (name == "toString").then(|| ev.native(Href(self.0)))
    }
}

/// `URLSearchParams`, `Headers`, `FormData` or a jar of cookies.
pub struct Fields<'a>(&'a Input<'a>);
tid!(Fields<'a>);

impl<'a> Fields<'a> {
    pub fn of(ev: &Evaluator<'a>, exchange: &'a Exchange<'a>, part: Part) -> Value<'a> {
        ev.native(Fields(exchange.part(part)))
    }
}

impl<'a> Native<'a> for Fields<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, method: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if ev.text(call.arg(0)).is_none() {
            self.0.note_whole_use();
        }
        let field = || match ev.text(call.arg(0)) {
            Some(name) => self.0.member(ev, name, call.at),
            None if self.0.part == Part::Body => Value::UNKNOWN,
            None => self.0.any_text(ev, call.at),
        };
        Some(match (method, self.0.part) {
            ("get", Part::Cookies) => ev.map_cases(field(), &|case| match case {
                Value::Undefined => case,
                _ => ev
                    .cell(ev.object(&[Prop::new("name", Value::String), Prop::new("value", case)])),
            }),
            ("get", _) => {
                ev.map_cases(field(), &|case| if case.is_nullish() { Value::Null } else { case })
            }
            ("getAll", Part::Query | Part::Body) => match field() {
                Value::Undefined => ev.cell(ev.list(&[])),
                present => ev.list(ev.iterate(ev.non_nullish(present))),
            },
            ("has", _) if field().is(Value::Undefined) => Value::Bool(false),
            ("has", _) => Value::Boolean,
            ("entries", _) => Value::Native(self),
            ("forEach", Part::Query) => ev.repeatedly(|| {
                ev.apply(call.arg(0), &[Value::String, ev.native(AnyKey(self))], call.at)
            }),
            ("delete" | "sort", _) => Value::Undefined,
            ("toString", Part::Query) => Value::String,
            ("set" | "append", _) => {
                self.0.filled.push(ev.text(call.arg(0))?);
                Value::Undefined
            }
            _ => return None,
        })
    }

    fn item(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.0.note_whole_use();
        match self.0.part {
            Part::Query => ev.list_of([ev.native(AnyKey(self)), Value::String]),
            _ => Value::UNKNOWN,
        }
    }

    fn note_handed(&self) {
        self.0.note_whole_use();
    }

    fn reach(&self) -> Reach {
        if self.0.may_prove() { Reach::CREDENTIALS } else { Reach::INPUT }
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

/// Each key of a query in turn.
struct AnyKey<'a>(&'a Fields<'a>);
tid!(AnyKey<'a>);

impl<'a> Native<'a> for AnyKey<'a> {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self.0)
    }
}

impl<'a> Data<'a> for AnyKey<'a> {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::String
    }
}

impl<'a> Tracked<'a> for Fields<'a> {
    fn observe(&'a self, _: &Evaluator<'a>, _: Observation<'a>) {}

    fn as_object(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Option<Value<'a>> {
        Some(self.0.read(ev, at))
    }
}

impl<'a> Exchange<'a> {
    /// Middlewares choose by the path. In a handler it would turn a parameter into a constant.
    pub fn read_path(&self) -> Value<'a> {
        if self.phase.get() == Phase::Middleware { Value::Str(self.path) } else { Value::String }
    }
}
