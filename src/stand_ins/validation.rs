//! The helpers with which a validator's stand-in checks a request against a schema.

use better_any::tid;

use crate::http::Exchange;
use crate::http::input::InputValue;
use crate::libraries::guard::{Guard, GuardKind, Keeping, Part};
use crate::libraries::zod;
use crate::project::Project;
use crate::typescript::{
    Call, Evaluator, Item, Loc, Native, Observation, Presence, Prop, Reach, Value,
};

const KEPT: &str = "~kept";

pub fn export<'a>(ev: &Evaluator<'a>, project: &'a Project, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "z" => zod::shared(ev),
        "passes" => ev.function(move |ev, call| passes(ev, project, call)),
        "enforce" => ev.function(enforce),
        "proxy" => ev.function(|ev, call| {
            ev.native(Proxy { member: call.arg(0), body: call.arg(1), at: call.at })
        }),
        "isProxy" => ev.function(|ev, call| {
            ev.map_cases(call.arg(0), &|case| match ev.force(case) {
                open if open.is_open() => Value::Boolean,
                known => Value::Bool(known.downcast::<Proxy>().is_some()),
            })
        }),
        "isKnown" => ev.function(|ev, call| {
            let is_known = |case| match ev.force(case) {
                Value::Object(object) => object.exact,
                Value::String => false,
                other => !other.is_open() && other.as_data().is_none(),
            };
            Value::Bool(ev.cases(call.arg(0)).into_iter().all(is_known))
        }),
        "apart" => ev.function(|ev, call| ev.call_apart(call.arg(0), call.at)),
        "isEmpty" => ev.function(|ev, call| {
            let items = ev.iterate(call.arg(0));
            match items.iter().any(|it| it.presence == Presence::One) {
                false if !items.is_empty() => Value::Boolean,
                has_item => Value::Bool(!has_item),
            }
        }),
        "keep" => ev.function(|ev, call| {
            let all = ev.list(&[&kept(ev), ev.iterate(call.arg(0))].concat());
            Exchange::current(ev).into_iter().for_each(|it| it.set_local(ev, KEPT, all));
            Value::Undefined
        }),
        "kept" => ev.function(|ev, _| ev.list(&kept(ev))),
        _ => return super::classes::export(ev, name),
    })
}

/// Each way to here has a list of its own. Only what all of them hold is sure.
fn kept<'a>(ev: &Evaluator<'a>) -> Vec<Item<'a>> {
    let local = Exchange::current(ev).and_then(|it| it.local(ev, KEPT));
    let lists = ev.cases(local.unwrap_or(Value::Undefined));
    let sure = |list: Value<'a>| {
        let items = if list.is_nullish() { &[] } else { ev.iterate(list) };
        items.iter().filter(|it| it.presence == Presence::One)
    };
    let is_in_all =
        |item: &&Item<'a>| lists.iter().all(|list| sure(*list).any(|it| it.value.is(item.value)));
    lists.first().into_iter().flat_map(|list| sure(*list)).filter(is_in_all).copied().collect()
}

/// A builder, whose methods are too many to be made for each of its steps.
struct Proxy<'a> {
    member: Value<'a>,
    body: Value<'a>,
    at: Loc<'a>,
}
tid!(Proxy<'a>);

impl<'a> Native<'a> for Proxy<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        Some(ev.apply(self.member, &[Value::Str(name)], self.at))
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.call(self.body, call)
    }

    fn type_name(&self) -> Option<&'static str> {
        Some(if self.body.is_nullish() { "object" } else { "function" })
    }
}

fn passes<'a>(ev: &Evaluator<'a>, project: &Project, call: &Call<'a>) -> Value<'a> {
    let (schema, value, at) = (call.arg(0), call.arg(1), call.at);
    let Some(exchange) = Exchange::current(ev) else { return Value::Boolean };
    if ev.force(schema).is_open() {
        ev.escape(ev.force(schema), &[value], Reach::empty(), at);
        return Value::Boolean;
    }
    if zod::refuses_missing(ev, schema, value) {
        return Value::Bool(false);
    }
    // Code may check several parts at once, as `{ body, query, params }`.
    let mut parts = vec![(value, schema)];
    if let Value::Object(whole) = ev.force(value) {
        let shape = zod::shape_of(ev, schema);
        // From Express 5 the query is no own key of a request, so a copy of those may lack it.
        let is_lost = |it: &Prop| {
            it.optional
                && it.name == "query"
                && project.major_of("express").is_none_or(|it| it >= 5)
        };
        parts.extend(
            whole
                .props
                .iter()
                .filter(|it| !is_lost(it))
                .filter_map(|it| Some((it.value, ev.field(shape?, it.name)?))),
        );
    }
    for (part, schema) in parts {
        if ev.downcast::<InputValue>(part).is_some_and(|it| it.input.is_invalid()) {
            return Value::Bool(false);
        }
        if ev.force(part).is(exchange.params) {
            note(ev, Part::Path, Keeping { schema, name: None }, at);
        }
    }
    let is_in_place = ev.truth(call.arg(2)) == Some(true);
    let left = if is_in_place { schema } else { zod::left_as_sent(ev, schema) };
    ev.typed_as(value, zod::data_of(ev, left), at);
    Value::Boolean
}

fn enforce<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let name = ev.text(call.arg(0));
    let part = match name {
        Some("body") => Part::Body,
        Some("query") => Part::Query,
        Some("params") => Part::Path,
        Some("headers") => Part::Headers,
        _ => return Value::Undefined,
    };
    // Logins are found by what code reads of the headers, so those stay as they came.
    let name = name.filter(|_| part != Part::Headers);
    let mut schema = call.arg(1);
    // A request that has come to a route has all the parameters of its path.
    if let Some(exchange) =
        Exchange::current(ev).filter(|_| part == Part::Path && zod::shape_of(ev, schema).is_some())
    {
        schema = ev.apply_method(schema, "required", &[exchange.params], call.at);
    }
    note(ev, part, Keeping { schema, name }, call.at);
    Value::Undefined
}

fn note<'a>(ev: &Evaluator<'a>, part: Part, validator: Keeping<'a>, at: Loc<'a>) {
    let guard = Guard::value(ev, GuardKind::Validator(part, ev.alloc(validator)), at);
    ev.context().into_iter().for_each(|it| ev.observe(it, Observation::Passed(guard)));
}
