//! Turns what a stand-in gives to `send` into plain requests.

use itertools::Itertools;

use super::text::{self, Encoded};
use crate::api::Method;
use crate::calls::call::{Base, Field, Object, Request, Sent, Shape};
use crate::calls::url::{self, HOLE, SOMETIMES, Url};
use crate::typescript::{Evaluator, Presence, Prop, Value};

const MAX_DEPTH: usize = 5;

/// `clients/oas-extract.d.ts` says what the options mean.
pub fn requests<'a>(ev: &Evaluator<'a>, options: Value<'a>) -> Vec<Request> {
    let option = |name| ev.field(options, name).unwrap_or(Value::Undefined);
    let is_sdks = ev.is_set(options, "isSdks");
    let is_given = |it: &Value<'a>| !ev.force(*it).is_nullish() && !ev.force(*it).is_open();
    let is_altered =
        ev.iterate(option("hooks")).iter().any(|it| ev.cases(it.value).iter().any(is_given));
    let methods = text::choices(ev, option("method")).into_iter().map(Method::parse).unique();
    let json =
        if names_other_type(ev, option("headers")) { Value::UNKNOWN } else { option("json") };
    let (query, body) = (query(ev, option("query")), body(ev, json, option("body")));
    let request = |(url, method): (&Url, _)| Request {
        method,
        base: url.base.clone(),
        path: url.path.clone(),
        query: Object {
            fields: [&url.query.fields[..], &query.fields].concat(),
            is_open: url.query.is_open || query.is_open,
        },
        body: body.clone(),
        is_sdks,
        is_altered,
    };
    let urls = urls(ev, option("base"), option("url"), is_sdks);
    urls.iter().cartesian_product(methods.collect_vec()).map(request).collect()
}

fn urls<'a>(ev: &Evaluator<'a>, base: Value<'a>, path: Value<'a>, is_sdks: bool) -> Vec<Url> {
    let bases = if base.is_nullish() { vec![""] } else { text::choices(ev, base) };
    let join = |(base, path): (&str, &str)| match () {
        _ if is_sdks => Url {
            base: Url::parse(base).base,
            ..Url::parse(&format!("/{}", path.trim_start_matches('/')))
        },
        _ if base.is_empty() || url::is_absolute(path) => Url::parse(path),
        _ if path.is_empty() || path.starts_with([HOLE, '/', '?']) => {
            Url::parse(&[base.trim_end_matches('/'), path].concat())
        }
        _ if url::known_start(path).is_empty() => Url::parse(path),
        _ => Url::parse(&[base, "/", path].concat()),
    };
    let all = bases.into_iter().cartesian_product(text::choices(ev, path)).map(join).collect_vec();
    // `process.env.API_URL || "/api"` is taken at its default, which tells more of the path.
    let is_prefixed = |url: &Url| {
        let is_shorter = |it: &Url| it.base != Base::Page && it.path.len() < url.path.len();
        url.base == Base::Page && all.iter().any(is_shorter)
    };
    let best = all.iter().find(|it| is_prefixed(it)).or(all.iter().min_by_key(|it| &it.base));
    let best = best.map(|it| it.base.clone());
    all.into_iter().filter(|it| Some(&it.base) == best.as_ref()).collect()
}

fn query<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> Object {
    match shape(ev, given, 0) {
        _ if given.is_nullish() => Object::default(),
        Shape::Object(object) => object,
        _ => {
            Url::parse(&format!(
                "/?{}",
                text::choices(ev, given).iter().exactly_one().unwrap_or(&"\0")
            ))
            .query
        }
    }
}

fn names_other_type<'a>(ev: &Evaluator<'a>, headers: Value<'a>) -> bool {
    let given = ["content-type", "Content-Type"].map(|it| ev.field(headers, it));
    given.into_iter().flatten().any(|it| !ev.text(it).is_some_and(|it| it.contains("json")))
}

/// A client encodes `json`, and sends `raw` as it is.
fn body<'a>(ev: &Evaluator<'a>, json: Value<'a>, raw: Value<'a>) -> Shape {
    match ev.downcast::<Encoded>(raw) {
        _ if !json.is_nullish() && raw.is_nullish() => shape(ev, json, 0),
        _ if !json.is_nullish() => Shape::Unknown,
        Some(Encoded(value)) => shape(ev, *value, 0),
        None if raw.is_nullish() => Shape::Object(Object::default()),
        None => Shape::Unknown,
    }
}

fn shape<'a>(ev: &Evaluator<'a>, value: Value<'a>, depth: usize) -> Shape {
    let of_case = |case| match ev.plain(case) {
        _ if depth > MAX_DEPTH => Shape::Unknown,
        _ if ev.downcast::<Encoded>(case).is_some() && depth == 0 => Shape::Encoded,
        plain if let Some(text) = ev.text(plain) => Shape::Text(Some(text.into())),
        plain if let Some(number) = ev.number(plain) => Shape::Number(Some(number)),
        Value::String => Shape::Text(None),
        Value::Number => Shape::Number(None),
        Value::List(list) => {
            let sure = ev.items(list).iter().filter(|it| it.presence == Presence::One);
            Shape::List(sure.map(|it| shape(ev, it.value, depth + 1)).collect())
        }
        // A type does not list all that its values hold.
        Value::Object(it) if it.exact && ev.prop(it, "toJSON").is_none() => {
            let is_open = it.rest.is_some();
            let fields = it.props.iter().map(|it| field(ev, it, is_open, depth + 1));
            Shape::Object(Object { fields: fields.collect(), is_open })
        }
        plain if plain.widened().is(Value::Boolean) => Shape::Boolean,
        _ => Shape::Unknown,
    };
    match ev.cases(value).into_iter().map(of_case).dedup().exactly_one() {
        Ok(only) => only,
        Err(all) => Shape::Either(all.collect()),
    }
}

fn field<'a>(ev: &Evaluator<'a>, prop: &Prop<'a>, is_among_others: bool, depth: usize) -> Field {
    let cases = ev.cases(prop.value).into_iter().map(|it| ev.plain(it)).collect_vec();
    let is_there = |it: &Value| it.is_present_unknown() || !(it.is_open() || it.is_nullish());
    let sent = match () {
        // Beside a spread of what is not known, a type may have put the field there.
        _ if is_among_others => Sent::Unseen,
        _ if cases.iter().all(|it| it.is_nullish() || it.is_function()) => Sent::Unseen,
        _ if cases.iter().all(is_there) && !prop.optional => Sent::Always,
        _ => Sent::Sometimes,
    };
    Field { name: prop.name.into(), shape: shape(ev, prop.value, depth), sent }
}

/// What `URLSearchParams` makes of an object.
pub fn query_text<'a>(ev: &Evaluator<'a>, entries: Value<'a>) -> Value<'a> {
    let Object { fields, is_open } = match shape(ev, entries, 0) {
        Shape::Object(object) => object,
        _ => Object::OPEN,
    };
    let pair = |Field { name, shape, sent }| {
        let mark = if sent == Sent::Always { String::new() } else { SOMETIMES.into() };
        match shape {
            Shape::Text(Some(text)) if !text.contains(['&', '?', '#']) => {
                format!("{mark}{name}={text}")
            }
            _ => format!("{mark}{name}={HOLE}"),
        }
    };
    let pairs = fields.into_iter().filter(|it| it.sent != Sent::Unseen).map(pair);
    text::of(ev, [pairs.chain(is_open.then(|| HOLE.into())).join("&")])
}
