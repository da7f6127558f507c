//! Mistakes in a route's own code by which no request can succeed.
//!
//! The usual run only notes that it has met one, and goes on as the author meant it to, so that the
//! request is still described. Such a route runs once more, with each fault taking its real effect.

use std::cell::Cell;

use super::reply::Content;
use super::{Backend, Exchange, Findings, Phase, Route, run};
use crate::api::Origin;
use crate::diagnostic::Code;
use crate::typescript::{Evaluator, Loc, Log, Usage, Value};

#[derive(Clone, Copy)]
pub struct Fault<'a> {
    pub cause: &'a str,
    pub remedy: &'a str,
    pub at: Loc<'a>,
    /// It is mended once, for all the places where it shows.
    pub has_one_mend: bool,
}

impl<'a> Fault<'a> {
    pub fn new(ev: &Evaluator<'a>, cause: &str, remedy: &str, at: Loc<'a>) -> Self {
        Fault { cause: ev.alloc_str(cause), remedy: ev.alloc_str(remedy), at, has_one_mend: false }
    }

    pub(super) fn warn(self, findings: &Findings) {
        let warn = if self.has_one_mend { Findings::warn_once } else { Findings::warn };
        let message = format!("no request can succeed: {}", self.cause);
        warn(findings, Code::AlwaysFails, self.at, message, self.remedy);
    }
}

/// How surely a fault that was met is what ends the request, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blame {
    /// Code has read a value that is missing.
    Read,
    /// It threw in a `catch`, so something else had failed before.
    Recovery,
    Thrown,
}

pub(super) struct Faults<'a> {
    take_effect: bool,
    is_suspect: Cell<bool>,
    /// The usual run lacks a value too, so its failing shows no other cause.
    always_lacks: Cell<bool>,
    met: Log<'a, (Blame, Fault<'a>)>,
    /// Values that throw where they are used so.
    traps: Log<'a, (Value<'a>, Usage, Fault<'a>)>,
}

impl<'a> Faults<'a> {
    pub fn new(ev: &Evaluator<'a>, take_effect: bool) -> Self {
        Faults {
            take_effect,
            is_suspect: Cell::new(false),
            always_lacks: Cell::new(false),
            met: Log::new(ev),
            traps: Log::new(ev),
        }
    }
}

impl<'a> Exchange<'a> {
    /// The request, where a fault at this place would count.
    pub fn open_to_fault(ev: &Evaluator<'a>, at: Loc<'a>) -> Option<&'a Self> {
        Exchange::current(ev).filter(|it| {
            it.trial.is_none() && it.phase.get() == Phase::Handler && !it.backend.owns(at.source)
        })
    }

    /// Code throws here. Gives whether the path has ended.
    pub fn fail(&self, ev: &Evaluator<'a>, fault: Fault<'a>) -> bool {
        self.faults.is_suspect.set(true);
        let throws = self.faults.take_effect && !ev.may_run_unawaited(fault.at);
        if throws {
            let blame = if ev.is_catching() { Blame::Recovery } else { Blame::Thrown };
            self.faults.met.push((blame, fault));
            ev.throw(Value::Error, fault.at);
        }
        throws
    }

    /// What code gets for a value that nothing sets. `usual` stands for it in the usual run.
    pub fn unset(
        &self,
        ev: &Evaluator<'a>,
        fault: Fault<'a>,
        usual: Option<Value<'a>>,
    ) -> Option<Value<'a>> {
        self.faults.is_suspect.set(true);
        self.faults.always_lacks.update(|it| it || usual.is_some_and(Value::is_nullish));
        if !self.faults.take_effect {
            return usual;
        }
        // Its address tells it from any other `undefined`, of which we are less sure.
        let missing = ev.lazy(|_| Value::Undefined);
        self.faults.met.push((Blame::Read, fault));
        self.trap(ev, missing, Usage::Object, fault);
        Some(missing)
    }

    /// This very value throws where it is used so.
    pub fn trap(&self, ev: &Evaluator<'a>, value: Value<'a>, usage: Usage, fault: Fault<'a>) {
        ev.follow_every_call();
        self.faults.traps.push((value, usage, fault));
    }

    pub(super) fn springs_trap(&self, ev: &Evaluator<'a>, value: Value<'a>, usage: Usage) -> bool {
        let trap = self.faults.traps.iter().find(|it| it.0.is(value) && it.1 == usage);
        trap.is_some_and(|(.., fault)| self.fail(ev, fault))
    }

    /// No path succeeds, and no code out of sight could answer.
    fn is_hopeless(&self, ev: &Evaluator<'a>) -> bool {
        !self.may_succeed()
            && !self.answers(ev, |status| status < 400)
            && !self.replies.iter().any(|it| matches!(it.content, Content::Unseen))
            && self.has_no_other_reply().is_ok()
    }
}

/// The fault by which a route always fails, with the run that shows it.
pub(super) fn fatal<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
    usual: &Exchange<'a>,
) -> Option<(Fault<'a>, &'a Exchange<'a>)> {
    if !usual.faults.is_suspect.get()
        || route.origin == Origin::Core
        || (usual.is_hopeless(ev) && !usual.faults.always_lacks.get())
    {
        return None;
    }
    let route = Route { faults_take_effect: true, ..route.clone() };
    let real = run::run(ev, backend, &route);
    // Of several, the earlier ones were got past.
    let (_, fault) = real.faults.met.iter().max_by_key(|(blame, _)| *blame)?;
    real.is_hopeless(ev).then_some((fault, real))
}
