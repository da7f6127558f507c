//! One request on its way through the middlewares and the handler, and what it shows.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use super::input::Input;
use super::pattern::{parameter_names, sample};
use super::{Backend, Route};
use crate::api::Method;
use crate::libraries::guard::{FileField, Guard, Part, Validator};
use crate::typescript::{
    Evaluator, Item, Loc, Log, Native, Observation, Presence, Prop, Slot, Tracked, Value, address,
};

pub const JSON: &str = "application/json";

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Middleware,
    Handler,
}

/// What the type arguments of a handler say.
#[derive(Clone, Copy, Default)]
pub struct Declared<'a> {
    pub body: Option<(Value<'a>, Loc<'a>)>,
    pub query: Option<(Value<'a>, Loc<'a>)>,
    pub reply: Option<(Value<'a>, Loc<'a>)>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Empty,
    /// Something may be sent, by code that we cannot see.
    Unseen,
    /// A media type and a value.
    Of(&'a str, Value<'a>),
}

#[derive(Clone, Copy)]
pub struct Reply<'a> {
    pub status: Value<'a>,
    pub content: Content<'a>,
    /// The inputs that this path has tested and found.
    pub found: &'a [&'a Input<'a>],
    pub at: Loc<'a>,
}

/// A validator that the request has passed.
#[derive(Clone, Copy)]
pub struct Validation<'a> {
    pub part: Part,
    pub validator: &'a dyn Validator<'a>,
    pub schema: Value<'a>,
    /// False where a condition that we cannot decide lets requests pass it by.
    pub is_sure: bool,
    /// The fields that earlier middlewares set, so that a caller need not.
    pub filled: &'a [&'a str],
    pub at: Loc<'a>,
}

pub struct Exchange<'a> {
    pub(super) backend: &'a dyn Backend<'a>,
    pub method: Method,
    pub(super) params: Value<'a>,
    /// A path that the route's pattern matches.
    pub(super) path: &'a str,
    /// How much of it the running middleware's mount has taken.
    pub(super) mounted: Cell<usize>,
    pub phase: Cell<Phase>,
    pub body: &'a Input<'a>,
    pub query: &'a Input<'a>,
    pub(super) headers: &'a Input<'a>,
    pub declared: Cell<Declared<'a>>,
    /// The handler is wrapped, so a signature in this file may still be its own.
    pub(super) takes_types_from: Cell<Option<&'a str>>,
    /// What the framework and the middlewares have put on the request.
    pub(super) assigned: Log<'a, Prop<'a>>,
    /// A middleware has put something that we cannot follow in place of the body.
    pub(super) is_body_replaced: Cell<bool>,
    pub has_login: Cell<bool>,

    pub(super) validations: Log<'a, Validation<'a>>,
    /// Each with whether every request passes it.
    pub(super) logins: Log<'a, (&'a Guard<'a>, bool)>,
    pub(super) upload: Cell<Option<(&'a [FileField<'a>], Loc<'a>)>>,
    /// The guards on the current path, as a list.
    passed: &'a Slot<'a>,
    /// That list as it was at each call of `next`.
    passed_at_next: Log<'a, Value<'a>>,

    pub(super) replies: Log<'a, Reply<'a>>,
    pub(super) errors: Log<'a, (Value<'a>, Loc<'a>)>,
    pub reads_body: Cell<bool>,
    /// Where the handler asks for a validated body that no validator has made.
    pub reads_unvalidated_body: Cell<Option<Loc<'a>>>,
    /// The handler changes data.
    pub writes: Cell<bool>,
}
tid!(Exchange<'a>);

impl<'a> Exchange<'a> {
    pub(super) fn new(
        ev: &Evaluator<'a>,
        backend: &'a dyn Backend<'a>,
        route: &Route<'a>,
    ) -> &'a Self {
        let params = parameter_names(route.pattern).map(|name| Prop::new(name, Value::String));
        let root = |part| Input::root(ev, part, route.handler.at);
        let exchange = ev.alloc(Exchange {
            backend,
            method: route.method,
            params: ev.object(&params.collect_vec()),
            path: ev.alloc_str(&sample(route.pattern)),
            mounted: Cell::new(0),
            phase: Cell::new(Phase::Middleware),
            body: root(Part::Body),
            query: root(Part::Query),
            headers: root(Part::Headers),
            declared: Cell::default(),
            takes_types_from: Cell::default(),
            assigned: Log::new(ev),
            is_body_replaced: Cell::default(),
            has_login: Cell::default(),
            validations: Log::new(ev),
            logins: Log::new(ev),
            upload: Cell::default(),
            passed: ev.path_slot(ev.list(&[])),
            passed_at_next: Log::new(ev),
            replies: Log::new(ev),
            errors: Log::new(ev),
            reads_body: Cell::default(),
            reads_unvalidated_body: Cell::default(),
            writes: Cell::default(),
        });
        route.request_members.iter().for_each(|member| exchange.assigned.push(*member));
        exchange
    }

    /// `None` in shared work, which belongs to no request.
    pub fn current(ev: &Evaluator<'a>) -> Option<&'a Self> {
        ev.context()?.downcast()
    }

    pub fn assigned(&self, name: &str) -> Option<Value<'a>> {
        self.assigned.iter().rfind(|prop| prop.name == name).map(|prop| prop.value)
    }

    pub fn validations(&self, part: Part) -> Vec<Validation<'a>> {
        self.validations.iter().filter(|it| it.part == part).collect()
    }

    /// The inputs that the current path has tested and found.
    pub(super) fn found_inputs(&self, ev: &Evaluator<'a>) -> &'a [&'a Input<'a>] {
        let mut found = Vec::new();
        [self.body, self.query, self.headers].iter().for_each(|it| it.collect_found(&mut found));
        ev.alloc_slice(&found)
    }

    /// The request goes on to the next middleware.
    pub(super) fn go_on(&self) {
        self.passed_at_next.push(self.passed.get());
    }

    /// The guards passed since this was last asked, each with whether every way on passed it.
    pub(super) fn take_guards(&self, ev: &Evaluator<'a>) -> Vec<(&'a Guard<'a>, bool)> {
        let mut ways = self.passed_at_next.take();
        if ways.is_empty() {
            ways.push(self.passed.get());
        }
        ev.write(self.passed, ev.list(&[]));
        let guard =
            |it: &Item<'a>| Some((it.value.downcast::<Guard>()?, it.presence == Presence::One));
        let guards = ev.iterate(ev.union(ways)).iter().filter_map(guard);
        guards.unique_by(|(guard, _)| address(*guard)).collect()
    }

    /// Takes the arguments of a type of `req` or `res`, for the parts that have none yet.
    pub(super) fn declare(&self, ev: &Evaluator<'a>, ty: Value<'a>, at: Loc<'a>) {
        let (old, new) = (self.declared.get(), self.backend.declared(ev, self, ty, at));
        let body = old.body.or(new.body);
        self.body.declared.set(body.map(|(ty, _)| ty));
        self.declared.set(Declared {
            body,
            query: old.query.or(new.query),
            reply: old.reply.or(new.reply),
        });
    }

    /// False for a request's type of nothing but path parameters, and for any vacuous type.
    pub fn says_something_of_request(&self, ev: &Evaluator<'a>, ty: Value<'a>) -> bool {
        says_something(ev, ty, self.params)
    }

    pub fn says_something_of_reply(&self, ev: &Evaluator<'a>, ty: Value<'a>) -> bool {
        says_something(ev, ty, Value::Undefined)
    }
}

/// False for `any`, `{}`, `Record<string, unknown>` and a type of nothing but the `known` keys.
fn says_something<'a>(ev: &Evaluator<'a>, ty: Value<'a>, known: Value<'a>) -> bool {
    match ev.plain(ty) {
        Value::Any | Value::Never | Value::Undefined | Value::Null | Value::Unknown(None) => false,
        Value::Object(object) => {
            object.props.iter().any(|prop| ev.field(known, prop.name).is_none())
                || object.rest.is_some_and(|it| !matches!(ev.plain(it), Value::Any | Value::Never))
        }
        _ => true,
    }
}

impl<'a> Native<'a> for Exchange<'a> {
    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

/// `req` and `res` hand it what they observe, and guards tell it that they ran.
impl<'a> Tracked<'a> for Exchange<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        match observation {
            Observation::Passed(guard) => {
                let passed = [ev.iterate(self.passed.get()), &[Item::one(guard)]].concat();
                ev.write(self.passed, ev.list(&passed));
            }
            Observation::Typed(ty, at) if self.takes_types_from.get() == Some(at.source.path) => {
                self.declare(ev, ty, at);
            }
            _ => {}
        }
    }
}
