//! One request on its way through the middlewares and the handler, and what it shows.

use std::cell::Cell;

use better_any::tid;
use itertools::Itertools;

use super::faults::Faults;
use super::input::{Input, Span};
use super::late::Late;
use super::locals::Locals;
use super::passage::Passage;
use super::pattern::{parameter_names, sample};
use super::raw_body::RawBody;
use super::reply::Reply;
use super::trial::{Extent, Subject, Trial};
use super::{Backend, Route, Use};
use crate::api::Method;
use crate::libraries::guard::{FileField, Guard, GuardKind, Keeping, Part, Validator};
use crate::libraries::zod;
use crate::typescript::{
    Escape, Evaluator, Item, Loc, Log, Native, Observation, Presence, Prop, Reach, Slot, Tracked,
    Usage, Value, address,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Middleware,
    Handler,
    /// The project's own handler of errors.
    Error,
}

bitflags::bitflags! {
    /// What a request has been seen to do on some path. What is not seen is in its escapes.
    #[derive(Clone, Copy, Default)]
    pub struct Seen: u32 {
        /// It has passed a login that every request must.
        const LOGIN = 1;
        /// Code asks for a login that the framework does not demand.
        const OPTIONAL_LOGIN = 1 << 1;
        /// Code has a token or a signature checked.
        const VERIFICATION = 1 << 2;
        /// Code sets this status, whether or not it then ends the reply.
        const STATUS_401 = 1 << 3;
        /// The handler's own code throws or answers with an error.
        const REFUSAL = 1 << 4;
        const SUCCESS = 1 << 5;
        const BODY_READ = 1 << 6;
        /// A middleware has put something else in place of the body.
        const BODY_REPLACED = 1 << 7;
        const METHOD_READ = 1 << 8;
        /// It changes data.
        const WRITE = 1 << 9;
        const JSON_READ = 1 << 10;
        /// Code parses the body as JSON by itself, where a parser has already had it.
        const BODY_REPARSED = 1 << 11;
        /// A middleware puts other content in place of the handler's.
        const REPLY_REPLACED = 1 << 12;
        /// It has come as far as the handler.
        const HANDLER = 1 << 13;
        /// The handler has been called, which a trial of the middlewares spares.
        const HANDLER_RUN = 1 << 14;
        /// A middleware may refuse it once the handler has run.
        const LATE_REFUSAL = 1 << 15;
        /// Code has replaced something that the framework or a validator puts on the request.
        const REASSIGNMENT = 1 << 16;
        /// Code parses a field of the body as JSON.
        const FIELD_PARSED = 1 << 17;
        /// Code searches for a user, who may be the caller.
        const USER_SOUGHT = 1 << 18;
        /// It answers 401 outside a `catch`, which might do so for any error.
        const PLAIN_401 = 1 << 19;
        /// A middleware assigns to the body, and so may supply one.
        const BODY_ASSIGNED = 1 << 20;
    }
}

/// What the type arguments of a handler say.
#[derive(Clone, Copy, Default)]
pub struct Declared<'a> {
    pub body: Option<(Value<'a>, Loc<'a>)>,
    pub query: Option<(Value<'a>, Loc<'a>)>,
    pub reply: Option<(Value<'a>, Loc<'a>)>,
}

/// A validator that the request has passed.
#[derive(Clone, Copy)]
pub struct Validation<'a> {
    pub part: Part,
    pub validator: &'a dyn Validator<'a>,
    pub schema: Value<'a>,
    /// What the schema gives out.
    pub data: Value<'a>,
    /// Code that is not followed has had the part before it, and may have added any field.
    pub may_be_filled: bool,
    /// False where a condition that we cannot decide lets requests pass it by.
    pub is_sure: bool,
    /// The fields that earlier middlewares set, so that a caller need not.
    pub filled: &'a [&'a str],
    pub at: Loc<'a>,
}

/// A middleware that may throw, or answer 401 or 403.
#[derive(Clone, Copy)]
pub struct Gate {
    pub position: usize,
    /// How many of its paths let the request go on.
    pub ways_on: usize,
    /// It looks at what earlier code has left on the request.
    pub reads_local: bool,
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
    /// How many middlewares it has passed.
    pub(super) position: &'a Cell<usize>,
    /// For each middleware of a first run, where a trial can go on from.
    pub(super) passages: Log<'a, Option<&'a Passage<'a>>>,
    /// How many middlewares a trial has left out.
    pub(super) passed_as_before: Cell<usize>,
    /// For a trial of the middlewares, those that turn it away on some path.
    pub(super) gates: Log<'a, Gate>,
    /// The positions of the first and the last middleware that ask for the framework's login.
    pub(super) login_readers: Span,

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
    pub(super) late: Late<'a>,
    pub(super) seen: Cell<Seen>,
    /// The code that was not followed, once the request has run.
    pub(super) escapes: Log<'a, (&'a Escape<'a>, Phase)>,

    pub(super) validations: Log<'a, Validation<'a>>,
    /// Each with whether every request passes it.
    pub(super) logins: Log<'a, (&'a Guard<'a>, bool)>,
    pub(super) upload: Cell<Option<(&'a [FileField<'a>], Loc<'a>)>>,
    /// The media types that the parsers in front of it take.
    pub parsers: Log<'a, &'a str>,
    /// The guards on the current path, as a list.
    passed: &'a Slot<'a>,
    /// That list as it was at each call of `next`.
    passed_at_next: Log<'a, Value<'a>>,

    pub(super) replies: Log<'a, Reply<'a>>,
    pub(super) errors: Log<'a, (Value<'a>, Loc<'a>)>,
    /// What `res.statusCode` holds on the current path.
    pub status: &'a Slot<'a>,
    /// What it held at the place of each error, which the handler of errors finds there.
    pub(super) statuses_at_errors: Log<'a, (Value<'a>, Loc<'a>)>,
    pub(super) faults: Faults<'a>,

    /// Where the handler asks for a validated body that no validator has made.
    pub reads_unvalidated_body: Cell<Option<Loc<'a>>>,
    /// The first member of the request that code reads, and that nothing in sight has set.
    pub(super) reads_unknown: Cell<Option<(&'a str, Loc<'a>)>>,
    /// A member of `req` that the handler reads, and that only a validator would have set.
    pub reads_unset: Cell<Option<(&'a str, Loc<'a>)>>,

    pub(super) uses: Log<'a, &'a Cell<Use<'a>>>,
    /// The services that the handler has asked for, each with its module's key.
    pub services: Log<'a, (&'a str, Value<'a>)>,
    /// Those that are made anew each time. They can be many, so they are kept apart.
    pub own_services: Log<'a, (&'a str, Value<'a>)>,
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
        let (params, path) = trial.map_or_else(
            || {
                let absent =
                    route.absent_parameters.iter().map(|it| Prop::new(it, Value::Undefined));
                let params =
                    parameter_names(route.pattern).map(parameter).chain(absent).collect_vec();
                (ev.object(&params), ev.alloc_str(&sample(route.pattern)))
            },
            |it| (it.first.params, it.first.path),
        );
        let position = ev.alloc(Cell::new(0));
        let root = |part| Input::root(ev, part, trial, position, route.handler.at);
        let exchange = ev.alloc(Exchange {
            backend,
            method: route.method,
            audience: route.audience,
            params,
            path_input: root(Part::Path),
            path,
            mounted: Cell::new(0),
            phase: Cell::new(Phase::Middleware),
            position,
            passages: Log::new(ev),
            passed_as_before: Cell::new(0),
            gates: Log::new(ev),
            login_readers: Span::default(),

            body: root(Part::Body),
            query: root(Part::Query),
            headers: root(Part::Headers),
            cookies: root(Part::Cookies),
            trial,
            declared: Cell::default(),
            takes_types_from: Cell::default(),
            assigned: Log::new(ev),
            locals: Locals::new(ev),
            late: Late::new(ev),
            seen: Cell::default(),
            escapes: Log::new(ev),
            validations: Log::new(ev),
            logins: Log::new(ev),
            upload: Cell::default(),
            parsers: Log::new(ev),
            passed: ev.path_slot(ev.list(&[])),
            passed_at_next: Log::new(ev),
            replies: Log::new(ev),
            errors: Log::new(ev),
            status: ev.path_slot(Value::Num(200.0)),
            statuses_at_errors: Log::new(ev),
            faults: Faults::new(ev, route.faults_take_effect),

            reads_unvalidated_body: Cell::default(),
            reads_unknown: Cell::default(),
            reads_unset: Cell::default(),

            uses: Log::new(ev),
            services: Log::new(ev),
            own_services: Log::new(ev),
        });
        exchange.query.given.set(route.query_has_parameters.then_some(params));
        // A trial may never reach the code that sets one.
        trial
            .iter()
            .flat_map(|it| it.first.locals.all())
            .for_each(|it| exchange.locals.set(ev, it.name, Value::Undefined));
        route.request_members.iter().for_each(|member| exchange.assigned.push(*member));
        exchange
    }

    /// `None` in shared work, which belongs to no request.
    pub fn current(ev: &Evaluator<'a>) -> Option<&'a Self> {
        ev.context()?.downcast()
    }

    pub fn note(&self, seen: Seen) {
        self.seen.update(|all| all | seen);
    }

    pub(super) fn forget(&self, seen: Seen) {
        self.seen.update(|all| all - seen);
    }

    /// Whether it has been seen to do any of these.
    pub fn has(&self, seen: Seen) -> bool {
        self.seen.get().intersects(seen)
    }

    pub fn assigned(&self, name: &str) -> Option<Value<'a>> {
        self.assigned.iter().rfind(|prop| prop.name == name).map(|prop| prop.value)
    }

    pub(super) fn reassign(&self, name: &'a str, value: Value<'a>) {
        self.note(Seen::REASSIGNMENT);
        self.assigned.push(Prop::new(name, value));
    }

    pub fn validations(&self, part: Part) -> Vec<Validation<'a>> {
        self.validations.iter().filter(|it| it.part == part).collect()
    }

    /// Notes a validator that it has passed, and gives what that gives out.
    pub(super) fn note_validation(
        &self,
        ev: &Evaluator<'a>,
        (part, validator): (Part, &'a dyn Validator<'a>),
        schema: Value<'a>,
        is_sure: bool,
        at: Loc<'a>,
    ) -> Value<'a> {
        let (root, data) = (self.part(part), zod::data_of(ev, schema));
        if !(part == Part::Body && self.has(Seen::BODY_REPLACED)) {
            let filled = ev.alloc_slice(&root.filled.iter().collect_vec());
            let may_be_filled = root.may_be_filled();
            self.validations.push(Validation {
                part,
                validator,
                schema,
                data,
                is_sure,
                filled,
                may_be_filled,
                at,
            });
        }
        data
    }

    /// The same for one that every request passes within the handler, and that leaves the part as it came.
    /// Its schema is not the whole story where code has read some other field.
    pub fn note_inner_validation(
        &self,
        ev: &Evaluator<'a>,
        part: Part,
        schema: Value<'a>,
        at: Loc<'a>,
    ) {
        let shape = zod::shape_of(ev, schema).unwrap_or(Value::Undefined);
        if self.part(part).members.iter().all(|it| ev.field(shape, it.name).is_some()) {
            self.note_validation(
                ev,
                (part, ev.alloc(Keeping { schema, name: None })),
                schema,
                true,
                at,
            );
        }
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
        if self.phase.get() == Phase::Handler {
            self.note(Seen::METHOD_READ);
        }
        Value::Str(self.method.name())
    }

    /// The body is read as a form, which may hold files.
    pub fn takes_form(&self, at: Loc<'a>) {
        self.note(Seen::BODY_READ);
        self.upload.set(Some((&[], at)));
    }

    /// What earlier code has left on the request. Code out of sight may have set it too.
    pub fn local(&self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        let local = self.locals.read(name, self.position.get())?;
        // No package logs in a caller who has sent no credential. The project's own code may.
        let may_set = |it: &&Escape| {
            it.reach.contains(Reach::LOCALS) && (it.is_past_limit() || !self.lacks_credentials())
        };
        let has_escaped = ev.escapes().iter().any(may_set);
        let is_open = has_escaped && ev.cases(local).iter().any(|it| it.is_nullish());
        Some(if is_open && !name.starts_with('~') {
            ev.union([local, Value::UNKNOWN])
        } else {
            local
        })
    }

    /// A local that code counts on. Where nothing in sight has set it, it may be anything.
    pub fn variable(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        self.local(ev, name).unwrap_or_else(|| {
            self.reads_unknown.update(|first| first.or(Some((name, at))));
            Value::UNKNOWN
        })
    }

    pub fn set_local(&self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.locals.set(ev, name, value);
    }

    pub(super) fn parts(&self) -> [&'a Input<'a>; 4] {
        [self.body, self.query, self.headers, self.cookies]
    }

    /// Whether all that has been put on the request is known.
    pub fn is_fully_seen(&self, ev: &Evaluator<'a>) -> bool {
        self.phase.get() == Phase::Handler && !ev.has_escaped(Reach::LOCALS)
    }

    /// The headers and cookies that code has read, and by which a caller could prove itself.
    pub(super) fn proofs(&self) -> impl Iterator<Item = &'a Input<'a>> {
        let read = self.headers.members.iter().chain(self.cookies.members.iter());
        read.filter(|it| it.may_prove())
    }

    /// Whether all that it could have proved itself with is missing.
    pub fn lacks_proof(&self) -> bool {
        let others = self.body.members.iter().chain(self.query.members.iter());
        others.count() == 0 && self.proofs().next().is_some() && self.proofs().all(Input::is_absent)
    }

    pub(super) fn lacks_credentials(&self) -> bool {
        self.trial.is_some_and(|it| it.changes_something() && it.is_of_login())
    }

    pub fn may_succeed(&self) -> bool {
        self.has(Seen::SUCCESS)
    }

    /// A trial may take the login away.
    pub fn lacks_login(&self) -> bool {
        self.login_readers.note(self.position.get());
        self.trial.is_some_and(|it| it.changes(Subject::Login))
    }

    /// A trial may log in with a key, which stands for no person.
    pub fn logs_in_by_key(&self) -> bool {
        self.trial.is_some_and(|it| it.changes(Subject::Person))
    }

    pub fn cookie(&self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        self.cookies.member(ev, name, at)
    }

    /// The body as it came.
    pub fn raw_body(&self, ev: &Evaluator<'a>) -> Value<'a> {
        self.body.note_whole_use();
        self.note(Seen::BODY_READ);
        ev.native(RawBody(self.body))
    }

    pub(super) fn has_gone_on(&self) -> bool {
        !self.passed_at_next.is_empty()
    }

    /// Notes whether the running middleware is a gate, by the replies and all the signs before it.
    pub(super) fn note_gate(&self, ev: &Evaluator<'a>, replies: usize, signs: usize) {
        if self.trial.is_none_or(|it| it.extent != Extent::Middlewares) {
            return;
        }
        let has_thrown = self.signs(ev) - self.replies.len() > signs - replies;
        let mut statuses = self.replies.iter().skip(replies).flat_map(|it| ev.cases(it.status));
        if has_thrown || statuses.any(|it| matches!(ev.number(it), Some(401.0 | 403.0))) {
            let (position, ways_on) = (self.position.get(), self.passed_at_next.len());
            let reads_local = self.locals.is_any_read_from(position);
            self.gates.push(Gate { position, ways_on, reads_local });
        }
    }

    /// An error goes to the handler of errors, and no `catch` sees it.
    pub fn pass_error(&'a self, ev: &Evaluator<'a>, error: Value<'a>, at: Loc<'a>) {
        self.errors.push((error, at));
        self.observe(ev, Observation::Thrown(at));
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
    pub fn declare(&self, ev: &Evaluator<'a>, ty: Value<'a>, at: Loc<'a>) {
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
    fn refuses(&self, ev: &Evaluator<'a>, value: Value<'a>, usage: Usage) -> bool {
        self.springs_trap(ev, value, usage)
    }

    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        match observation {
            Observation::Escaped(escape) => {
                if escape.reach.contains(Reach::FIELDS) {
                    [self.body, self.query].iter().for_each(|it| it.escape.set(Some(escape)));
                }
                if escape.reach.contains(Reach::LOCALS) {
                    self.locals.all().for_each(|it| ev.may_be_filled(it.value));
                }
            }

            Observation::Verified => self.note(Seen::VERIFICATION),
            Observation::Thrown(at) => self.statuses_at_errors.push((self.status.glance(), at)),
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
