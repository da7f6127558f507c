//! Runs the ways that a test allows.

use std::cell::Cell;

use super::forks::Way;
use super::operators::decided;
use super::{Evaluator, Scope};
use crate::typescript::native::Observation;
use crate::typescript::syntax::{BinaryOp, Expr, UnaryOp};
use crate::typescript::value::*;

/// One way of a branch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arm {
    Code,
    /// It does nothing, or gives a constant, so it need not know the test's outcome.
    Empty,
}

impl Arm {
    pub fn of(expr: &Expr) -> Self {
        match expr {
            Expr::Undefined | Expr::Null | Expr::Bool(_) | Expr::Num(_) | Expr::Str(_) => {
                Arm::Empty
            }
            Expr::Array([]) | Expr::Object([]) => Arm::Empty,
            _ => Arm::Code,
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Runs the ways that a test allows, each knowing the outcome. `second` is of `otherwise`.
    pub(super) fn branch(
        &self,
        second: Arm,
        test: &'a Expr<'a>,
        scope: &'a Scope<'a>,
        then: impl FnOnce() -> Value<'a>,
        otherwise: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        match self.test(test, scope) {
            _ if self.has_ended() => Value::Never,
            Some(true) => then(),
            Some(false) => otherwise(),
            None => {
                let (has_ended, has_written, start) =
                    (Cell::new(false), Cell::new(false), self.logged_writes());
                let first = || {
                    let way = self.assuming(Arm::Code, test, true, scope, then);
                    has_ended.set(self.has_ended());
                    has_written.set(self.logged_writes() > start + way.narrowings);
                    way
                };
                self.fork_by_test(first, || {
                    self.request.is_demanding.set(has_ended.get());
                    // What an empty way knows counts only where the other has made a difference.
                    let arm = if has_ended.get() || has_written.get() { Arm::Code } else { second };
                    self.assuming(arm, test, false, scope, otherwise)
                })
            }
        }
    }

    /// The truth of a condition, which may be sure where its value is not.
    pub(super) fn test(&self, test: &'a Expr<'a>, scope: &'a Scope<'a>) -> Option<bool> {
        self.deeper(|| match *test {
            Expr::Unary(UnaryOp::Bang, inner) => self.test(inner, scope).map(|truth| !truth),
            Expr::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), [first, second]) => {
                let rest = || decided(self.test(second, scope));
                self.truth(match op {
                    BinaryOp::LogicalAnd => {
                        self.branch(Arm::Empty, first, scope, rest, || Value::Bool(false))
                    }
                    _ => self.branch(Arm::Code, first, scope, || Value::Bool(true), rest),
                })
            }
            _ => self.truth(self.expr(test, scope)),
        })?
    }

    pub(super) fn assuming(
        &self,
        arm: Arm,
        test: &'a Expr<'a>,
        holds: bool,
        scope: &'a Scope<'a>,
        work: impl FnOnce() -> Value<'a>,
    ) -> Way<'a> {
        let (known, written) = (self.request.facts.borrow().len(), self.logged_writes());
        // Even for an empty way, the test tells how an input is used.
        if arm == Arm::Code || (!self.is_trial() && self.names_input(test, scope)) {
            self.assume(test, holds, scope);
        }
        self.request.is_demanding.set(false);
        let narrowings = self.logged_writes() - written;
        let result = work();
        self.observe(result, Observation::Chosen);
        self.request.facts.borrow_mut().truncate(known);
        Way { result, narrowings }
    }

    /// Whether a test is about a variable that may lead to a part of the request.
    fn names_input(&self, test: &'a Expr<'a>, scope: &'a Scope<'a>) -> bool {
        let names = |inner| self.names_input(inner, scope);
        match *test {
            Expr::Name(name, _) => {
                scope.variable(name).is_some_and(|it| may_hold_input(it.get(), 2))
            }
            Expr::Member(member) => names(&member.object),
            Expr::Unary(_, inner) | Expr::NonNull(inner) | Expr::Cast((inner, _)) => names(inner),
            Expr::Binary(_, [left, right]) => names(right) || names(left),
            Expr::Call(call) => names(&call.callee) || call.args.iter().any(|it| names(&it.value)),
            _ => false,
        }
    }
}

/// It looks into so many levels of the request's own objects.
pub(super) fn may_hold_input(value: Value, depth: usize) -> bool {
    match value {
        Value::Native(it) => it.as_tracked().is_some() || !it.reach().is_empty(),
        Value::Union(cases) => cases.iter().any(|it| may_hold_input(*it, depth)),
        Value::Cell(slot) | Value::Instance(&Instance { state: slot, .. }) if !slot.is_shared() => {
            match slot.get() {
                _ if depth == 0 => true,
                Value::Object(it) => {
                    let mut values = it.props.iter().map(|it| it.value).chain(it.rest);
                    values.any(|it| may_hold_input(it, depth - 1))
                }
                _ => false,
            }
        }
        _ => false,
    }
}
