//! The one boundary for code that is not followed.
//!
//! A call is followed, is answered by a native or a stand-in, or escapes. Each escape is recorded
//! with what it could reach, and that record alone decides what can still be claimed of a request.

use std::cell::Ref;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::giving_up::Mutation;
use super::recall::Event;
use super::{Call, Evaluator};
use crate::typescript::files::{Loc, is_relative};
use crate::typescript::native::Observation;
use crate::typescript::value::*;

/// How far into an argument we look for a request or a callback, as in `{ cookies: { getAll } }`.
const DEPTH: usize = 3;

bitflags::bitflags! {
    /// What code that is not followed could get at. Without any of these, it has only data.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Reach: u8 {
        /// Headers or cookies, by which it may refuse a caller.
        const CREDENTIALS = 1;
        /// The members of the request, such as `req.user`.
        const LOCALS = 1 << 1;
        /// A request whose body and query it may add to.
        const FIELDS = 1 << 2;
        /// The whole body or query, which it may check.
        const INPUT = 1 << 3;
        /// The means to answer.
        const REPLY = 1 << 4;
        /// A missing value, which may stand for a credential that the caller has left out.
        const ABSENT = 1 << 5;
        /// Whatever a framework hands to any code that asks, as Next.js does its cookies.
        const AMBIENT = 1 << 6;
        /// It is the project's own code, so it may throw the project's errors.
        const OWN_ERRORS = 1 << 7;
    }
}

#[derive(Clone, Copy)]
pub struct Escape<'a> {
    /// The unknown value that stands for the code. Its gap tells why it is not followed.
    pub cause: Value<'a>,
    pub at: Loc<'a>,
    pub reach: Reach,
    /// It runs a function that is followed, and that gives the usual answer.
    pub is_wrapper: bool,
}

impl Escape<'_> {
    /// Whether its code is left unread only because of a limit.
    pub fn is_past_limit(&self) -> bool {
        matches!(self.cause.gap().map(|it| it.kind), Some(GapKind::Limit))
    }
}

type Given<'a> = SmallVec<[Value<'a>; 8]>;

impl<'a> Evaluator<'a> {
    /// Those of the running request so far.
    pub fn escapes(&self) -> Ref<'_, Vec<&'a Escape<'a>>> {
        self.request.escapes.borrow()
    }

    pub fn has_escaped(&self, reach: Reach) -> bool {
        self.escapes().iter().any(|it| it.reach.intersects(reach))
    }

    /// Records that code which is not followed gets these values, and can reach `more` besides.
    pub fn escape(&self, cause: Value<'a>, values: &[Value<'a>], more: Reach, at: Loc<'a>) {
        self.record_escape(Escape { cause, at, reach: more, is_wrapper: false }, &given(values));
    }

    fn record_escape(&self, escape: Escape<'a>, given: &[Value<'a>]) {
        let mut reach = given.iter().map(|it| reach_of(*it)).collect::<Reach>() | escape.reach;
        let kind = escape.cause.gap().map(|it| it.kind);
        if let Some(GapKind::Runtime) = kind {
            reach &= Reach::REPLY;
        }
        let is_missing = matches!(kind, Some(GapKind::Missing(_)));
        if reach.is_empty() && !is_missing && !given.iter().any(|it| it.is_tracked()) {
            return;
        }
        let escape = self.alloc(Escape { reach, cause: escape.cause.unknown_part(), ..escape });
        given.iter().for_each(|it| self.observe(*it, Observation::Escaped(escape)));
        self.keep_escape(escape);
    }

    pub fn keep_escape(&self, escape: &'a Escape<'a>) {
        let is_same = |it: &&Escape<'a>| {
            it.at == escape.at && it.reach == escape.reach && it.cause.is(escape.cause)
        };
        let mut all = self.request.escapes.borrow_mut();
        self.note_event(Event::Escaped(escape));
        self.spend_of_task(all.len() / 16);
        if self.in_handler() && !all.iter().any(is_same) {
            all.push(escape);
        }
    }

    /// What the code behind an unknown function can reach, whatever it is given.
    fn reach_of_code(&self, cause: Value<'a>, call: &Call<'a>) -> Reach {
        let has_data = || call.args.iter().any(|it| it.constant().is_none());
        match cause.gap().map(|it| it.kind) {
            Some(GapKind::Package { gets_request: true, .. }) => Reach::AMBIENT,
            Some(GapKind::Package { .. }) => Reach::empty(),
            Some(GapKind::Limit) => Reach::AMBIENT | Reach::OWN_ERRORS,
            // With no manifest to tell, one that is given nothing must find its data by itself.
            Some(GapKind::Missing(name)) if is_relative(name) || !has_data() => Reach::AMBIENT,
            // A framework's container gives services that may be the project's own.
            _ if self.framework_types.is_some() => Reach::OWN_ERRORS,
            _ => Reach::empty(),
        }
    }

    /// A function that we cannot see may change what it is given, call it, or throw.
    pub fn call_unknown(&self, callee: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let cause = callee.unknown_part();
        if cause.gap().is_some() {
            self.may_throw_anything();
            self.note_unread_decorator(cause, call);
            call.args.iter().for_each(|it| self.note_handed_out(*it));
        } else if call.this.is_none() {
            self.note_called(callee);
        }
        if let Value::Unknown(Some(Gap { kind: GapKind::Wrapper(wrapper), .. })) = callee
            && self.in_handler()
        {
            return self.call_wrapper(wrapper, call);
        }
        let replies =
            self.hand_over(cause, self.reach_of_code(cause, call), call, Mutation::Changes);
        let inner = call.args.iter().rfind(|it| it.is_function());
        match (replies, inner) {
            (Some(replies), _) => self.promise(replies),
            (_, Some(&inner)) if cause.gap().is_some() || !self.in_handler() => {
                self.wrapper(Wrapper { inner, maker: cause, keeps_type: false })
            }
            _ => self.declared_result(callee, call),
        }
    }

    pub(super) fn wrapper(&self, wrapper: Wrapper<'a>) -> Value<'a> {
        let unnamed = Gap::new("it is made at run time", "Describe the route in an overlay.", None);
        let gap = *wrapper.maker.gap().unwrap_or(&unnamed);
        Value::Unknown(Some(self.alloc(Gap { kind: GapKind::Wrapper(self.alloc(wrapper)), ..gap })))
    }

    /// A wrapper passes a request on to its function. It may call that with data too.
    fn call_wrapper(&self, wrapper: &Wrapper<'a>, call: &Call<'a>) -> Value<'a> {
        let (cause, at, mut given) = (wrapper.maker, call.at, given(call.args));
        let reach = self.reach_of_code(cause, call);
        if given.iter().any(|it| reach_of(*it).intersects(Reach::LOCALS | Reach::REPLY)) {
            let escape = Escape { cause, at, reach: reach | Reach::REPLY, is_wrapper: true };
            self.record_escape(escape, &given);
            return self.call(wrapper.inner, call);
        }

        given.push(self.maybe(|| self.awaited(self.call(wrapper.inner, call))));
        self.record_escape(Escape { cause, at, reach, is_wrapper: false }, &given);
        call.args.iter().for_each(|arg| self.may_have_changed(*arg, Mutation::Changes));
        match wrapper.inner {
            Value::Function(method) if wrapper.keeps_type => self.call_declared(method, call),
            _ => cause,
        }
    }

    /// Lets a call escape. Where its callbacks give replies, it is taken to pass those on.
    pub(super) fn hand_over(
        &self,
        cause: Value<'a>,
        mut reach: Reach,
        call: &Call<'a>,
        mutation: Mutation,
    ) -> Option<Value<'a>> {
        if let Some(package) = self.package_of(cause).filter(|_| call.this.is_none()) {
            self.note_unread_of(Some(package), "", call);
        }
        let mut given = given(call.args);
        given.extend(call.this.filter(|it| !reach_of(*it).is_empty()));
        self.leave_callbacks(cause, call);
        let mut replies = Value::Never;
        if self.in_handler() {
            let results = self.may_call_back(call);
            let is_reply =
                |it: &Value<'a>| reach_of(*it).contains(Reach::REPLY) && !it.is_tracked();
            let results = results.members();
            replies = self.union(results.iter().copied().filter(is_reply));
            // A callback that returns nothing says nothing.
            let told = results.iter().filter(|it| !matches!(it, Value::Undefined));
            reach |= told.map(|it| reach_of(*it) & !Reach::REPLY).collect::<Reach>();
            call.args.iter().for_each(|arg| self.may_have_changed(*arg, mutation));
        }
        let is_wrapper = !matches!(replies, Value::Never);
        reach.set(Reach::REPLY, is_wrapper || reach.contains(Reach::REPLY));
        self.record_escape(Escape { cause, at: call.at, reach, is_wrapper }, &given);
        is_wrapper.then_some(replies)
    }

    /// A function of the project is passed over, with the variables that it closes over.
    pub(super) fn pass_over(&self, closure: &Closure<'a>, call: &Call<'a>) {
        if self.cut_package_call() {
            return;
        }
        let (cause, own) =
            (self.too_complex(), closure.scope.variables().filter(|it| !it.is_shared()));
        let captured = own.map(|slot| reach_of(slot.get()) & !Reach::ABSENT).collect::<Reach>();
        self.escape(cause, call.args, captured | self.reach_of_code(cause, call), call.at);
    }

    /// Runs the functions among the arguments and their options, and gives what they return.
    pub fn may_call_back(&self, call: &Call<'a>) -> Value<'a> {
        let run = |callback| {
            self.repeatedly(|| match self.apply(callback, &[Value::UNKNOWN; 3], call.at) {
                Value::Promise(result) => *result,
                result => result,
            })
        };
        let callbacks = given(call.args).into_iter().filter(|it| matches!(it, Value::Function(_)));
        self.union(callbacks.map(run).collect::<Given>())
    }
}

impl Value<'_> {
    /// A function of the source, or what code that is not followed has made of one.
    pub fn is_function(self) -> bool {
        matches!(
            self,
            Value::Function(_) | Value::Unknown(Some(Gap { kind: GapKind::Wrapper(_), .. }))
        )
    }
}

fn reach_of(value: Value) -> Reach {
    match value {
        Value::Native(native) => native.reach(),
        Value::Undefined | Value::Null | Value::Str("") => Reach::ABSENT,
        _ => Reach::empty(),
    }
}

/// The values, and those in the objects and lists that the request has made. It works nothing out.
pub(super) fn given<'a>(values: &[Value<'a>]) -> Given<'a> {
    fn collect<'a>(value: Value<'a>, depth: usize, all: &mut Given<'a>, seen: &mut Seen) {
        match value {
            // Where it is only one of several cases, nothing is shown to be missing.
            Value::Union(cases) => {
                let is_absent = |it: &Value| reach_of(*it) == Reach::ABSENT;
                let kept = cases.iter().filter(|it| !is_absent(it) || cases.iter().all(is_absent));
                kept.for_each(|it| collect(*it, depth, all, seen))
            }
            Value::Cell(slot) if depth > 0 && !slot.is_shared() && is_new(slot, depth, seen) => {
                match slot.get() {
                    Value::Object(object @ Object { exact: true, .. }) => {
                        let inner = object.props.iter().map(|it| it.value).chain(object.rest);
                        inner.for_each(|it| collect(it, depth - 1, all, seen))
                    }
                    Value::List(list) => list
                        .items
                        .get()
                        .iter()
                        .for_each(|it| collect(it.value, depth - 1, all, seen)),
                    _ => {}
                }
            }
            Value::Native(_) | Value::Function(_) => all.push(value),
            _ => all.extend((reach_of(value) == Reach::ABSENT).then_some(value)),
        }
    }
    /// Many ways may lead to one object.
    fn is_new(slot: &Slot, depth: usize, seen: &mut Seen) -> bool {
        depth == DEPTH || seen.insert((address(slot), depth))
    }
    type Seen = FxHashSet<(usize, usize)>;
    let (mut all, mut seen) = (Given::new(), Seen::default());
    values.iter().for_each(|it| collect(*it, DEPTH, &mut all, &mut seen));
    all
}
