//! What the response schema of a status leaves of a payload.

use std::cell::Cell;

use itertools::Itertools;

use super::endpoint::Endpoint;
use super::errors::usual_body;
use crate::http::{Exchange, Phase};
use crate::libraries::zod;
use crate::stand_ins::fastify_reply::Reply;
use crate::typescript::{Evaluator, Loc, Object, Prop, Props, Value};

/// Below this, the schema alone describes a payload.
const MAX_DEPTH: usize = 6;

pub struct Serializer<'a> {
    /// The data of each schema, under a key such as `200`, `4xx` or `default`.
    shapes: &'a [Prop<'a>],
    /// Fastify's own writes `null` as an empty object, where zod refuses it.
    converts: bool,
}

impl<'a> Serializer<'a> {
    pub fn new(ev: &Evaluator<'a>, endpoint: &'a Endpoint<'a>) -> &'a Self {
        let unread = |cause| {
            let gap = ev.gap(cause, "Describe the reply in an overlay.", endpoint.at);
            vec![Prop::new("default", gap)]
        };
        let shape = |&Prop { name, value, .. }: &Prop<'a>| {
            let data =
                move |ev: &Evaluator<'a>| zod::data_of(ev, endpoint.ask(ev, "shape", &[value]));
            Prop::new(name, ev.lazy(data))
        };
        // What is spread into the options or the schema may hold one too.
        let within = |holder: Value<'a>, name| match ev.force(holder) {
            Value::Object(own) => ev.field(holder, name).or(own.rest).unwrap_or(Value::Undefined),
            Value::Undefined => Value::Undefined,
            _ => Value::UNKNOWN,
        };
        let shapes = match ev.force(within(within(endpoint.options, "schema"), "response")) {
            _ if !endpoint.app.scope.settings("setReplySerializer").is_empty() => {
                unread("the project's own serializer writes it")
            }
            Value::Undefined => Vec::new(),
            Value::Object(Object { props, rest, .. }) => {
                let others = rest.map(|_| unread("its response schema is not known"));
                props.iter().map(shape).chain(others.into_iter().flatten()).collect()
            }
            _ => unread("its response schema is not known"),
        };
        let compiler = endpoint.setting(ev, "serializerCompiler", "setSerializerCompiler");
        ev.alloc(Serializer { shapes: ev.alloc_slice(&shapes), converts: compiler.is_nullish() })
    }

    /// `None` stands for a status without a schema.
    fn shapes_of(&self, ev: &Evaluator<'a>, status: Value<'a>) -> Vec<Option<Value<'a>>> {
        let find = |key: &str| self.shapes.iter().find(|it| it.name.eq_ignore_ascii_case(key));
        match ev.number(status).map(|it| it as u16) {
            Some(code) => {
                let keys = [code.to_string(), format!("{}xx", code / 100), "default".into()];
                vec![keys.iter().find_map(|it| find(it)).map(|it| it.value)]
            }
            None => {
                // Where an error is being handled, the status is taken for that error's.
                let is_error = ev.is_catching()
                    || Exchange::current(ev).is_some_and(|it| it.phase.get() == Phase::Error);
                let all = self.shapes.iter().filter(|it| !(is_error && it.name.starts_with('2')));
                let all = all.map(|it| Some(it.value));
                all.chain(find("default").is_none().then_some(None)).collect()
            }
        }
    }

    pub fn has_schema(&self, ev: &Evaluator<'a>, status: Value<'a>) -> bool {
        ev.number(status).is_some() && self.shapes_of(ev, status).iter().any(Option::is_some)
    }

    /// The JSON for the reply's current status. A payload that lacks a required field gives a 500.
    pub fn serialized(
        &self,
        ev: &Evaluator<'a>,
        reply: Reply<'a>,
        payload: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let status = reply.exchange().status;
        let shapes = ev.cases(status.get()).into_iter().flat_map(|it| self.shapes_of(ev, it));
        let shapes = shapes.collect_vec();
        let filter = Filter { ev, converts: self.converts, fails: Cell::new(false) };
        let each = shapes.iter().map(|it| it.map_or(payload, |it| filter.kept(payload, it, 0)));
        let json = ev.union(each.collect_vec());
        // A field with a default looks required too, and most schemas of a success have some.
        let may_fail = !self.converts || ev.number(status.get()) >= Some(400.0);
        if filter.fails.get() && may_fail && shapes.len() == 1 {
            ev.maybe_and_end(|| {
                ev.write(status, Value::Num(500.0));
                let mut body = usual_body(Value::String);
                body.set(Prop::optional("error", Value::String));
                reply.write(ev, "json", body.finish(ev), at);
            });
        }
        json
    }
}

struct Filter<'e, 'a> {
    ev: &'e Evaluator<'a>,
    converts: bool,
    /// A field that is required is surely missing.
    fails: Cell<bool>,
}

impl<'a> Filter<'_, 'a> {
    /// The shape, with what the payload shows beyond it. Where that is nothing, it keeps its name.
    fn kept(&self, sent: Value<'a>, shape: Value<'a>, depth: usize) -> Value<'a> {
        let ev = self.ev;
        let shape = ev.resolve(shape);
        let wanted = ev.cases(shape).into_iter().filter(|it| !it.is_nullish()).exactly_one();
        let Some(wanted) = wanted.ok().filter(|_| depth < MAX_DEPTH && ev.spend(1)) else {
            return shape;
        };
        let cases = ev.cases(sent).into_iter().map(|it| ev.plain(it)).collect_vec();
        let present = cases.iter().copied().filter(|it| !it.is_nullish()).collect_vec();
        let all = |is_it: fn(&Value) -> bool| !present.is_empty() && present.iter().all(is_it);
        let is_nullable = ev.cases(shape).iter().any(|it| it.is(Value::Null));
        let narrowed = match ev.plain(wanted) {
            Value::Any => return ev.defined(sent),
            Value::String
                if self.converts && all(|it| matches!(it, Value::Literal(Value::Str(_)))) =>
            {
                // Fastify's own writes `null` as an empty text.
                if present.len() < cases.len() && !is_nullable { wanted } else { ev.union(present) }
            }
            // A text is written as it is, whatever the format says.
            Value::Date
                if self.converts && present.iter().any(|it| it.widened().is(Value::String)) =>
            {
                Value::String
            }
            list @ Value::List(own) if !own.is_tuple && all(|it| matches!(it, Value::List(_))) => {
                let items = ev.union(present.iter().map(|it| ev.element(*it)).collect_vec());
                let element = ev.element(list);
                match self.kept(items, element, depth + 1) {
                    kept if kept.is(ev.resolve(element)) || kept.is(Value::Never) => wanted,
                    kept => ev.array_of(kept),
                }
            }
            Value::Object(own) => {
                let object = self.object(&present, own, depth).unwrap_or(wanted);
                let has_null = cases.iter().any(|it| it.is(Value::Null));
                match has_null && self.converts && !is_nullable {
                    true => ev.union([object, ev.object(&[])]),
                    false => object,
                }
            }
            _ => wanted,
        };
        match narrowed {
            same if same.is(wanted) => shape,
            _ => ev.union([narrowed, ev.filter(shape, Value::is_nullish)]),
        }
    }

    /// `None` where the payloads show nothing beyond the shape.
    fn object(&self, sent: &[Value<'a>], shape: &'a Object<'a>, depth: usize) -> Option<Value<'a>> {
        let ev = self.ev;
        let plain = |it: &Value<'a>| match *it {
            Value::Object(it) if !ev.has_prototype(it) && ev.prop(it, "toJSON").is_none() => {
                Some(it)
            }
            _ => None,
        };
        let sent =
            sent.iter().map(plain).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let (mut props, mut has_changed) = (Props::default(), false);
        for prop in shape.props {
            let member = |it: &&'a Object<'a>| match ev.prop(it, prop.name) {
                Some(own) => ev.read(own),
                None if it.exact && it.rest.is_none() => Value::Undefined,
                None => Value::UNKNOWN,
            };
            let given = ev.union(sent.iter().map(member).collect_vec());
            let is_optional = ev.cases(prop.value).iter().any(|it| it.is(Value::Undefined));
            let is_absent = ev.force(given).is(Value::Undefined);
            let is_any = ev.plain(ev.defined(prop.value)).is_open();
            self.fails.update(|it| it || (is_absent && !is_optional && !is_any));
            let may_be_absent =
                ev.cases(given).into_iter().map(|it| ev.plain(it)).any(|it| {
                    it.is(Value::Undefined) || it.is_open() || matches!(it, Value::Union(_))
                });
            let value = match self.kept(given, prop.value, depth + 1) {
                _ if is_absent => prop.value,
                kept if is_any && may_be_absent => ev.or_undefined(kept),
                kept if is_optional && !may_be_absent => ev.defined(kept),
                kept => kept,
            };
            has_changed |= !ev.resolve(value).is(ev.resolve(prop.value));
            props.set(Prop { value, ..*prop });
        }
        props.rest = shape.rest;
        if let (Some(Value::Any), [only]) = (shape.rest, &sent[..]) {
            let others = only.props.iter().filter(|it| ev.prop(shape, it.name).is_none());
            others.for_each(|it| props.set(*it));
            has_changed = true;
        }
        has_changed.then(|| props.finish(ev))
    }
}
