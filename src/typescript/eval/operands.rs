//! A glance at what a function works on, which costs far less than following it.

use super::narrowing::is_reference;
use super::{Evaluator, Scope};
use crate::typescript::syntax::{Expr, Stmt};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    /// Whether one of its own statements calls a method of such a value, or passes one on.
    pub fn works_on(&self, function: &Closure<'a>, is_meant: fn(Value<'a>) -> bool) -> bool {
        let statements =
            function.signatures.iter().flat_map(|it| it.body).flat_map(|it| it.statements);
        self.shared(|| statements.clone().any(|it| self.has_operand(it, function.scope, is_meant)))
    }

    fn has_operand(
        &self,
        statement: &'a Stmt<'a>,
        scope: &'a Scope<'a>,
        is_meant: fn(Value<'a>) -> bool,
    ) -> bool {
        let within = |it| self.has_operand(it, scope, is_meant);
        match *statement {
            Stmt::Block(block) => block.statements.iter().any(within),
            Stmt::If((_, then, otherwise)) => within(then) || within(otherwise),
            Stmt::Try(attempt) => within(&attempt.body),
            Stmt::Expr(expr) | Stmt::Return(expr) => {
                let (Expr::Call(call) | Expr::Await(&Expr::Call(call))) = *expr else {
                    return false;
                };
                let receiver =
                    if let Expr::Member(it) = call.callee { Some(&it.object) } else { None };
                let mut operands = call.args.iter().map(|it| &it.value).chain(receiver);
                operands.any(|it| is_reference(it) && is_meant(self.resolve(self.expr(it, scope))))
            }
            _ => false,
        }
    }
}
