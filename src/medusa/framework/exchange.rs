//! One request on its way through the middlewares and the handler, and what it shows.

use super::{Framework, Guard, InputId, Part, Thing};
use crate::api::Method;
use crate::medusa::pattern::parameter_names;
use crate::typescript::{Call, Evaluator, Loc, Presence, Prop, Slot, Value};

/// The keys under which the types of `req` and `res` hold their arguments.
pub const FIRST: &str = "~first";
pub const SECOND: &str = "~second";
pub const REPLY: &str = "~reply";

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Middleware,
    Handler,
    /// A handler whose types tell what it takes and sends. It runs for its statuses, and gets
    /// nothing from queries or core, which spares reading most of Medusa.
    Outline,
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
    Of(&'a str, Value<'a>),
}

pub struct Reply<'a> {
    pub status: Value<'a>,
    pub content: Content<'a>,
    /// The inputs that this path has tested and found.
    pub found: Vec<InputId>,
    pub at: Loc<'a>,
}

pub struct Exchange<'a> {
    pub phase: Phase,
    pub(super) method: Method,
    pub params: Value<'a>,
    /// The path, and how much of it the running middleware's mount has taken.
    pub path: (&'a str, usize),
    /// `req`, `res` and `next`.
    pub arguments: [Value<'a>; 3],
    /// The body, the query and the headers. Later inputs belong to this exchange too.
    pub roots: [InputId; 3],
    pub declared: Declared<'a>,
    /// The handler is wrapped, so a signature in this file may still be its own.
    pub takes_types_from: Option<&'a str>,
    /// What middlewares have put on the request, such as `validatedBody`.
    pub assigned: Vec<Prop<'a>>,
    /// The fields of the body and the query that middlewares have set so far.
    pub filled: Vec<(Part, &'a str)>,
    /// A middleware has put something that we cannot follow in place of the body.
    pub is_body_replaced: bool,
    pub has_login: bool,

    pub replies: Vec<Reply<'a>>,
    pub errors: Vec<(Value<'a>, Loc<'a>)>,
    pub reads_body: bool,
    /// The handler changes data.
    pub writes: bool,
    pub reads_unfilled_body: Option<Loc<'a>>,
    /// The guards that had been passed at each call of `next`.
    onward: Vec<Value<'a>>,

    pub(super) passed: &'a Slot<'a>,
    pub(super) status: &'a Slot<'a>,
    pub(super) media_type: &'a Slot<'a>,
}

impl<'a> Framework<'a> {
    pub fn begin(
        &'a self,
        ev: &Evaluator<'a>,
        method: Method,
        pattern: &str,
        path: &str,
        at: Loc<'a>,
    ) {
        let names = parameter_names(pattern);
        let params: Vec<_> =
            names.map(|name| Prop::new(ev.keep_text(name), Value::String)).collect();
        let exchange = Exchange {
            phase: Phase::Middleware,
            method,
            params: ev.object(&params),
            path: (ev.keep_text(path), 0),
            arguments: [Thing::Request, Thing::Response, Thing::Next].map(|thing| self.wrap(thing)),
            roots: [Part::Body, Part::Query, Part::Headers]
                .map(|part| self.new_input(ev, part, None, "", at)),
            declared: Declared::default(),
            takes_types_from: None,
            assigned: Vec::new(),
            filled: Vec::new(),
            is_body_replaced: false,
            has_login: false,
            replies: Vec::new(),
            errors: Vec::new(),
            reads_body: false,
            writes: false,
            reads_unfilled_body: None,
            onward: Vec::new(),
            passed: ev.fact(ev.list(&[])),
            status: ev.fact(Value::Num(200.0)),
            media_type: ev.fact(Value::Undefined),
        };
        self.exchange.replace(Some(exchange));
    }

    pub fn end(&self) -> Option<Exchange<'a>> {
        self.exchange.take()
    }

    /// `work` must not evaluate anything. `None` outside an exchange.
    pub fn with<T>(&self, work: impl FnOnce(&mut Exchange<'a>) -> T) -> Option<T> {
        self.exchange.borrow_mut().as_mut().map(work)
    }

    pub(super) fn phase(&self) -> Option<Phase> {
        self.with(|exchange| exchange.phase)
    }

    pub(super) fn next(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let error = call.arg(0);
        // `next(error)` goes to the error handler, and only a bare call goes on.
        let fails = ev.truth(error) != Some(false) && ev.text(error).is_none();
        self.with(|exchange| match fails {
            true => exchange.errors.push((error, call.at)),
            false => exchange.onward.push(exchange.passed.get()),
        });
        Value::Undefined
    }

    /// The guards passed since this was last asked, each with whether every way on passed it.
    pub fn take_guards(&'a self, ev: &Evaluator<'a>) -> Vec<(&'a Guard<'a>, bool)> {
        let (mut ways, passed) =
            match self.with(|exchange| (std::mem::take(&mut exchange.onward), exchange.passed)) {
                Some(state) => state,
                None => return Vec::new(),
            };
        if ways.is_empty() {
            ways.push(passed.get());
        }
        ev.write(passed, ev.list(&[]));
        let guards = ev
            .iterate(ev.union(ways))
            .iter()
            .filter_map(|item| Some((self.guard(ev, item.value)?, item.presence == Presence::One)));
        itertools::Itertools::unique_by(guards, |(guard, _)| std::ptr::from_ref(*guard)).collect()
    }

    pub(super) fn observe_signature(&'a self, ev: &Evaluator<'a>, ty: Value<'a>, at: Loc<'a>) {
        if self.with(|exchange| exchange.takes_types_from) == Some(Some(at.source.path)) {
            self.declare(ev, ty, at);
        }
    }

    /// Takes the arguments of a type of `req` or `res`, for the parts that have none yet.
    pub fn declare(&'a self, ev: &Evaluator<'a>, ty: Value<'a>, at: Loc<'a>) {
        let Some((method, params)) = self.with(|exchange| (exchange.method, exchange.params))
        else {
            return;
        };
        let argument = |key| {
            ev.field(ty, key)
                .filter(|argument| says_something(ev, *argument, params))
                .map(|it| (it, at))
        };
        let (first, second) = (argument(FIRST), argument(SECOND));
        let first = first.or_else(|| {
            argument("body").or_else(|| argument("validatedBody")).filter(|_| method.takes_body())
        });
        let (body, query) =
            if method.takes_body() { (first, second) } else { (None, second.or(first)) };
        let reply = ev
            .field(ty, REPLY)
            .filter(|it| says_something(ev, *it, Value::Undefined))
            .map(|it| (it, at));
        self.with(|Exchange { declared, .. }| {
            *declared = Declared {
                body: declared.body.or(body),
                query: declared.query.or(query),
                reply: declared.reply.or(reply),
            };
        });
    }
}

/// False for `any`, `{}`, `Record<string, unknown>` and a type of nothing but path parameters.
fn says_something<'a>(ev: &Evaluator<'a>, ty: Value<'a>, params: Value<'a>) -> bool {
    match ev.plain(ty) {
        Value::Any | Value::Never | Value::Undefined | Value::Null | Value::Unknown(None) => false,
        Value::Object(object) => {
            object.props.iter().any(|prop| ev.field(params, prop.name).is_none())
                || object
                    .rest
                    .is_some_and(|rest| !matches!(ev.plain(rest), Value::Any | Value::Never))
        }
        _ => true,
    }
}
