//! One request on its way through the middlewares and the handler, and what it shows.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use super::input::Input;
use super::locals::Locals;
use super::pattern::{parameter_names, sample};
use super::raw_body::RawBody;
use super::trial::{Subject, Trial};
use super::{Backend, Route, Use};
use crate::api::Method;
use crate::libraries::guard::{FileField, Guard, GuardKind, Part, Validator};
use crate::typescript::{
    Evaluator, Item, Loc, Log, Native, Observation, Presence, Prop, Slot, Tracked, Value, address,
};

pub const JSON: &str = "application/json";

pub const BYTES: &str = "application/octet-stream";

pub const SHOWN_HEADERS: [&str; 2] = ["Location", "Content-Disposition"];

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Middleware,
    Handler,
    /// The project's own handler of errors.
    Error,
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

impl<'a> Content<'a> {
    /// What is sent under a media type that the code has set, where it is no value of JSON.
    pub fn bytes_as(media_type: &'a str) -> Self {
        let content = match media_type {
            _ if media_type.ends_with("json") => Value::UNKNOWN,
            _ if media_type.starts_with("text/") || media_type.ends_with("xml") => Value::String,
            _ => Value::Bytes,
        };
        Content::Of(media_type, content)
    }
}

#[derive(Clone, Copy)]
pub struct Reply<'a> {
    pub status: Value<'a>,
    pub content: Content<'a>,
    /// Which of `SHOWN_HEADERS` it may have.
    pub headers: [bool; 2],

    pub at: Loc<'a>,
}

impl<'a> Reply<'a> {
    /// In a `catch`, a status that is not known is the error's, as in `error.status || 500`.
    pub fn is_error(&self, ev: &Evaluator<'a>) -> bool {
        let is_error = |status| ev.number(status).map_or(ev.is_catching(), |code| code >= 400.0);
        ev.cases(self.status).into_iter().all(is_error)
    }
}

/// A validator that the request has passed.
#[derive(Clone, Copy)]
pub struct Validation<'a> {
    pub part: Part,
    pub validator: &'a dyn Validator<'a>,
    pub schema: Value<'a>,
    /// What the schema gives out.
    pub data: Value<'a>,
    /// False where a condition that we cannot decide lets requests pass it by.
    pub is_sure: bool,
    /// The fields that earlier middlewares set, so that a caller need not.
    pub filled: &'a [&'a str],
    pub at: Loc<'a>,
}

pub struct Exchange<'a> {
    pub(super) backend: &'a dyn Backend<'a>,
    pub method: Method,
    pub audience: &'static str,
    pub params: Value<'a>,
    /// A path that the route's pattern matches.
    pub(super) path: &'a str,
    /// How much of it the running middleware's mount has taken.
    pub(super) mounted: Cell<usize>,
    pub phase: Cell<Phase>,
    pub body: &'a Input<'a>,
    pub query: &'a Input<'a>,
    pub(super) headers: &'a Input<'a>,
    pub(super) cookies: &'a Input<'a>,
    path_input: &'a Input<'a>,
    pub(super) trial: Option<&'a Trial<'a>>,
    pub declared: Cell<Declared<'a>>,
    /// The handler is wrapped, so a signature in this file may still be its own.
    pub(super) takes_types_from: Cell<Option<&'a str>>,
    /// What the framework and its validators have put on the request.
    pub(super) assigned: Log<'a, Prop<'a>>,
    pub(super) locals: Locals<'a>,
    /// A middleware has put something that we cannot follow in place of the body.
    pub(super) is_body_replaced: Cell<bool>,
    pub has_login: Cell<bool>,
    /// Code asks for a login that the framework does not demand.
    pub reads_optional_login: Cell<bool>,
    /// Code has a token or a signature checked.
    pub verifies: Cell<bool>,
    /// The handler's own code throws or answers with an error.
    pub(super) may_refuse: Cell<bool>,
    pub(super) may_succeed: Cell<bool>,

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
    pub reads_method: Cell<bool>,
    /// Where the handler asks for a validated body that no validator has made.
    pub reads_unvalidated_body: Cell<Option<Loc<'a>>>,
    /// A member of `req` that the handler reads, and that nothing has set.
    pub reads_unset: Cell<Option<(&'a str, Loc<'a>)>>,
    /// Code that we cannot see has had the request, or has set a configuration on it.
    pub(super) may_be_extended: Cell<bool>,
    /// A middleware is not known, so it may be a login.
    pub(super) has_unknown_middleware: Cell<bool>,
    /// A middleware looks at a credential, and sends some callers elsewhere.
    pub(super) redirects_callers: Cell<bool>,
    /// Code sets this status, whether or not it then ends the reply.
    pub(super) sets_401: Cell<bool>,
    /// The handler changes data.
    pub writes: Cell<bool>,
    pub(super) uses: Log<'a, &'a Cell<Use<'a>>>,
    /// The services that the handler has asked for, each with its module's key.
    pub services: Log<'a, (&'a str, Value<'a>)>,
}
tid!(Exchange<'a>);

impl<'a> Exchange<'a> {
    pub(super) fn new(
        ev: &Evaluator<'a>,
        backend: &'a dyn Backend<'a>,
        route: &Route<'a>,
        trial: Option<&'a Trial<'a>>,
    ) -> &'a Self {
        let parameter = |name| match route.list_parameter == Some(name) {
            true => Prop::new(name, ev.array_of(Value::String)),
            false if route.hidden_parameters.contains(&name) => Prop::optional(name, Value::String),
            false => Prop::new(name, Value::String),
        };
        let params = ev.object(&parameter_names(route.pattern).map(parameter).collect_vec());
        let root = |part| Input::root(ev, part, trial, route.handler.at);
        let exchange = ev.alloc(Exchange {
            backend,
            method: route.method,
            audience: route.audience,
            params,
            path_input: root(Part::Path),
            path: ev.alloc_str(&sample(route.pattern)),
            mounted: Cell::new(0),
            phase: Cell::new(Phase::Middleware),
            body: root(Part::Body),
            query: root(Part::Query),
            headers: root(Part::Headers),
            cookies: root(Part::Cookies),
            trial,
            declared: Cell::default(),
            takes_types_from: Cell::default(),
            assigned: Log::new(ev),
            locals: Locals::new(ev),
            is_body_replaced: Cell::default(),
            has_login: Cell::default(),
            reads_optional_login: Cell::default(),
            verifies: Cell::default(),
            may_refuse: Cell::default(),
            may_succeed: Cell::default(),
            validations: Log::new(ev),
            logins: Log::new(ev),
            upload: Cell::default(),
            passed: ev.path_slot(ev.list(&[])),
            passed_at_next: Log::new(ev),
            replies: Log::new(ev),
            errors: Log::new(ev),
            reads_body: Cell::default(),
            reads_method: Cell::default(),
            reads_unvalidated_body: Cell::default(),
            reads_unset: Cell::default(),
            may_be_extended: Cell::default(),
            has_unknown_middleware: Cell::default(),
            redirects_callers: Cell::default(),
            sets_401: Cell::default(),
            writes: Cell::default(),
            uses: Log::new(ev),
            services: Log::new(ev),
        });
        exchange.query.given.set(route.query_has_parameters.then_some(params));
        // A trial may never reach the code that sets one.
        trial
            .iter()
            .flat_map(|it| it.locals)
            .for_each(|name| exchange.locals.set(ev, name, Value::Undefined));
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

    pub(super) fn part(&self, part: Part) -> &'a Input<'a> {
        match part {
            Part::Body => self.body,
            Part::Query => self.query,
            Part::Headers => self.headers,
            Part::Cookies => self.cookies,
            Part::Path => self.path_input,
        }
    }

    /// A whole part, as code holds it.
    pub fn read(&self, ev: &Evaluator<'a>, part: Part, at: Loc<'a>) -> Value<'a> {
        self.part(part).read(ev, at)
    }

    pub fn read_method(&self) -> Value<'a> {
        self.reads_method.update(|reads| reads || self.phase.get() == Phase::Handler);
        Value::Str(self.method.name())
    }

    /// The body is read as a form, which may hold files.
    pub fn takes_form(&self, at: Loc<'a>) {
        self.reads_body.set(true);
        self.upload.set(Some((&[], at)));
    }

    /// What earlier code has left on the request. Code out of sight may have set it too.
    pub fn local(&self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        let local = self.locals.get(name)?;
        // A trial asks what the project's own code lets in, and no package logs a stranger in.
        let is_open = self.may_be_extended.get()
            && self.trial.is_none()
            && ev.cases(local).iter().any(|it| it.is_nullish());
        Some(if is_open && !name.starts_with('~') {
            ev.union([local, Value::UNKNOWN])
        } else {
            local
        })
    }

    pub fn set_local(&self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.locals.set(ev, name, value);
    }

    pub(super) fn parts(&self) -> [&'a Input<'a>; 4] {
        [self.body, self.query, self.headers, self.cookies]
    }

    /// Whether all that has been put on the request is known.
    pub fn is_fully_seen(&self) -> bool {
        self.phase.get() == Phase::Handler && !self.may_be_extended.get()
    }

    pub fn may_succeed(&self) -> bool {
        self.may_succeed.get()
    }

    /// A trial may take the login away.
    pub fn lacks_login(&self) -> bool {
        self.trial.is_some_and(|it| it.changes(Subject::Login))
    }

    /// A trial may log in with a key, which stands for no person.
    pub fn logs_in_by_key(&self) -> bool {
        self.trial.is_some_and(|it| it.changes(Subject::Person))
    }

    pub fn cookie(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        self.cookies.member(ev, name, at)
    }

    pub fn header(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        self.headers.member(ev, name, at)
    }

    /// The body as it came.
    pub fn raw_body(&self, ev: &Evaluator<'a>) -> Value<'a> {
        self.reads_body.set(true);
        ev.native(RawBody(self.body))
    }

    pub(super) fn reply(&self, ev: &Evaluator<'a>, reply: Reply<'a>) {
        self.note_reply(ev, reply);
        if !reply.is_error(ev) {
            self.note_success(ev);
        }
    }

    /// For a reply whose success has been noted, if it is one.
    pub(super) fn note_reply(&self, ev: &Evaluator<'a>, reply: Reply<'a>) {
        self.replies.push(reply);
        self.may_refuse.update(|may| may || reply.is_error(ev));
    }

    pub(super) fn note_success(&self, ev: &Evaluator<'a>) {
        if self.phase.get() == Phase::Handler {
            self.may_succeed.set(true);
            self.parts().iter().for_each(|part| part.note_success());
            if self.trial.is_some() {
                ev.end_task();
            }
        }
    }

    /// Whether it answers some callers with 401 or 403.
    pub(super) fn refuses_callers(&self, ev: &Evaluator<'a>) -> bool {
        let is_refusal = |reply: Reply<'a>| matches!(ev.number(reply.status), Some(401.0 | 403.0));
        self.replies.iter().any(is_refusal)
            || self.errors.iter().any(|(error, at)| self.backend.is_refusal(ev, error, at))
    }

    pub(super) fn has_gone_on(&self) -> bool {
        !self.passed_at_next.is_empty()
    }

    /// The request goes on to the next middleware.
    pub(super) fn go_on(&self) {
        self.passed_at_next.push(self.passed.get());
        self.locals.go_on();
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
    fn lacks_proof(&self) -> bool {
        let read = self.parts().into_iter().flat_map(|part| part.members.iter());
        let read = read.filter(|it| super::headers::may_prove(it.name)).collect_vec();
        let is_missing =
            |it: &&Input| matches!(it.part, Part::Headers | Part::Cookies) && it.is_absent();
        !read.is_empty() && read.iter().all(is_missing)
    }

    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        match observation {
            Observation::Escaped(_) => self.may_be_extended.set(true),
            Observation::UsedAs(Value::Bytes) => self.reads_body.set(true),
            Observation::Verified => self.verifies.set(true),
            Observation::Passed(guard)
                if let Some(&Guard { kind: GuardKind::Upload(files), at }) = guard.downcast() =>
            {
                self.upload.set(Some((files, at)));
            }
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
