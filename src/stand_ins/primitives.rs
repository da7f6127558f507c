//! What a stand-in imports from `oas-extract`. `oas-extract.d.ts` says what each means.

use itertools::Itertools;

use super::fastify_reply::Reply;
use crate::http::matcher::Matcher;
use crate::http::pattern::Grammar;
use crate::http::{Exchange, InputValue, Seen};
use crate::libraries::guard::Part;
use crate::libraries::observers::observer;
use crate::project::Project;
use crate::typescript::{Call, Evaluator, Loc, Native, Observation, Value};

pub fn export<'a>(
    ev: &Evaluator<'a>,
    project: &'a Project,
    package: &'a str,
    name: &str,
    at: Loc<'a>,
) -> Option<Value<'a>> {
    Some(match name {
        "some" => ev.function(|ev, call| {
            call.type_args.first().map_or(Value::UNKNOWN, |it| ev.resolve(*it))
        }),
        "something" => ev.function(|_, _| Value::PRESENT),
        "maybe" => ev.function(|_, _| Value::Boolean),
        "surely" => ev.function(|_, call| Value::Bool(call.arg(0).is(Value::Bool(true)))),
        "ExplicitError" => Value::Native(&ExplicitError),
        "harmless" => observer(ev, ""),
        "matches" => ev.function(matches),
        "unread" => ev.unread_package(package, "", at),
        "majorOf" => ev.function(move |ev, call| {
            let major = ev.text(call.arg(0)).and_then(|it| project.major_of(it));
            major.map_or(Value::Number, |it| Value::Num(it as f64))
        }),
        "header" => ev.function(|ev, call| read(ev, Part::Headers, call)),
        "cookies" => ev.function(|ev, call| whole(ev, Part::Cookies, call)),
        "isCookieHeader" => ev.function(is_cookie_header),
        "cookie" => ev.function(|ev, call| read(ev, Part::Cookies, call)),
        "isGenuine" => ev.function(is_genuine),
        "writes" => ev.function(|ev, _| {
            Exchange::current(ev).into_iter().for_each(|it| it.note(Seen::WRITE));
            Value::Undefined
        }),
        "parses" => ev.function(|ev, call| {
            let media_type = ev.text(call.arg(0)).filter(|it| it.contains('/')).unwrap_or("*/*");
            Exchange::current(ev).into_iter().for_each(|it| it.parsers.push(media_type));
            Value::Undefined
        }),
        "addedType" => ev.function(move |ev, call| {
            let names = ev.text(call.arg(0)).zip(ev.text(call.arg(1)));
            let added =
                names.and_then(|(interface, name)| ev.added_member(package, interface, name));
            added.unwrap_or(Value::Undefined)
        }),
        "isError" => ev.function(|ev, call| {
            let truth = |it| if ev.is_error(it) { Some(true) } else { ev.truth(it) };
            ev.map_cases(call.arg(0), &|it| truth(it).map_or(Value::Boolean, Value::Bool))
        }),
        "contentOf" => ev.function(|ev, call| ev.default_of(ev.resolve(call.arg(0)))),
        "markOf" => ev.function(|ev, call| {
            let name = ev.text(call.arg(1)).unwrap_or_default();
            ev.mark_of(call.arg(0), name).unwrap_or(Value::Undefined)
        }),
        "readsForm" => ev.function(|ev, call| {
            Exchange::current(ev).into_iter().for_each(|it| it.takes_form(call.at));
            Value::Undefined
        }),
        "fastifyReply" => ev.function(|ev, call| {
            Reply::of(call.arg(0), ev.force(call.arg(1))).map_or(Value::UNKNOWN, |it| ev.native(it))
        }),
        "declared" => ev.function(move |ev, call| {
            let from = ev.alloc_str(&project.root.join("package.json").to_string_lossy());
            ev.declared_export(
                ev.unread_package(package, "", at),
                from,
                ev.text(call.arg(0)).unwrap_or_default(),
                at,
            )
        }),
        _ => return super::validation::export(ev, project, name),
    })
}

/// The base of errors that only code in sight throws.
struct ExplicitError;
better_any::tid!(ExplicitError);

impl<'a> Native<'a> for ExplicitError {
    fn call(&'a self, _: &Evaluator<'a>, _: &Call<'a>) -> Value<'a> {
        Value::Error
    }

    fn class_name(&self) -> Option<&'static str> {
        Some("ExplicitError")
    }
}

fn whole<'a>(ev: &Evaluator<'a>, part: Part, call: &Call<'a>) -> Value<'a> {
    Exchange::current(ev).map_or(Value::UNKNOWN, |it| it.read(ev, part, call.at))
}

fn read<'a>(ev: &Evaluator<'a>, part: Part, call: &Call<'a>) -> Value<'a> {
    ev.index(whole(ev, part, call), call.arg(0), false, call.at)
}

fn is_cookie_header<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let mut cases = ev.cases(call.arg(0));
    // A constant stands in where the header is missing.
    cases.retain(|it| !it.is_nullish() && it.constant().is_none());
    let header = cases.into_iter().exactly_one().ok().and_then(Value::downcast::<InputValue>);
    let header = header.map(|it| it.input).filter(|it| it.is_cookie_header());
    Value::Bool(header.inspect(|it| it.is_split.set(true)).is_some())
}

fn matches<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let matcher = match ev.force(call.arg(0)) {
        Value::Regex(regex) => Matcher::of_regex(regex),
        other => ev.text(other).and_then(|it| Matcher::of_text(it, Grammar::Next)),
    };
    matcher
        .zip(ev.text(call.arg(1)))
        .map_or(Value::Boolean, |(it, path)| Value::Bool(it.take(path, false).is_some()))
}

fn is_genuine<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let (proof, exchange) = (call.arg(0), Exchange::current(ev));
    exchange.into_iter().for_each(|it| it.note(Seen::VERIFICATION));
    ev.observe(proof, Observation::UsedAs(Value::String));
    // No constant of the source is a proof that a caller has sent.
    let is_missing = proof.is_nullish()
        || proof.constant().is_some()
        || exchange.is_some_and(Exchange::lacks_proof);
    if is_missing { Value::Bool(false) } else { Value::Boolean }
}
