//! Hands each `return` of a handler on by itself, while its path still has its own status.

use super::{Call, Evaluator, Reach, Scope};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{Expr, Function};
use crate::typescript::value::*;

#[derive(Clone, Copy)]
pub(super) struct Returns<'a> {
    take: &'a dyn Fn(&Evaluator<'a>, Value<'a>),
    /// The function whose returns are taken, and how many calls are running with it.
    function: Option<&'a Function<'a>>,
    depth: usize,
    /// Whether that function is async, or one that returns its result.
    is_async: bool,
    /// The call whose result it is about to return.
    tail: Option<Loc<'a>>,
}

impl<'a> Evaluator<'a> {
    /// Calls a function, and gives each result to `take`. So do the functions that get the reply,
    /// and whose result it returns as it is.
    pub fn call_by_returns(
        &self,
        callee: Value<'a>,
        call: &Call<'a>,
        take: &'a dyn Fn(&Evaluator<'a>, Value<'a>),
    ) {
        let depth = self.request.call_stack.borrow().len();
        let own = Returns { take, function: None, depth, is_async: false, tail: Some(call.at) };
        let outer = self.request.returns.replace(Some(own));
        let rest = self.call(callee, call);
        self.request.returns.set(outer);
        if !self.has_ended() {
            take(self, rest);
        }
    }

    /// A function starts. Gives what is to be put back at its end.
    #[inline]
    pub(super) fn enter_returns(
        &self,
        function: &'a Function<'a>,
        call: &Call<'a>,
    ) -> Option<Returns<'a>> {
        let outer = self.request.returns.get()?;
        let depth = self.request.call_stack.borrow().len();
        let is_reply = |it: &Value| matches!(it, Value::Native(it) if it.reach() == Reach::REPLY);
        let is_tail = outer.tail == Some(call.at) && outer.depth + 1 == depth;
        (is_tail && call.args.iter().any(is_reply)).then_some(())?;
        let is_async = outer.is_async || function.is_async;
        let own = Returns { function: Some(function), depth, is_async, tail: None, ..outer };
        self.request.returns.replace(Some(own))
    }

    /// The value of a `return`. Where that is taken, its path ends.
    #[inline]
    pub(super) fn returned(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match self.request.returns.get() {
            Some(returns) if returns.depth == self.request.call_stack.borrow().len() => {
                self.take_return(returns, expr, scope)
            }
            _ => self.expr(expr, scope),
        }
    }

    fn take_return(
        &self,
        returns: Returns<'a>,
        expr: &'a Expr<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        let tail = match expr {
            Expr::Await(Expr::Call(call)) | Expr::Call(call) if is_name(&call.callee) => {
                Some(scope.at(call.pos))
            }
            _ => None,
        };
        self.request.returns.set(Some(Returns { tail, ..returns }));
        let mut result = self.expr(expr, scope);
        self.request.returns.set(Some(returns));
        if self.has_ended() {
            return Value::Never;
        }
        if let Some(Function { returns: Some(ty), is_async, pos, .. }) = returns.function {
            let own = if *is_async { self.promise(self.awaited(result)) } else { result };
            result = self.annotated(own, ty, scope, scope.at(*pos));
        }
        let result = if returns.is_async { self.promise(self.awaited(result)) } else { result };
        (returns.take)(self, result);
        self.end_path()
    }
}

/// In a chain of calls, an earlier one may have the same place as the last.
fn is_name(callee: &Expr) -> bool {
    match callee {
        Expr::Member(member) => is_name(&member.object),
        other => matches!(other, Expr::Name(..)),
    }
}
