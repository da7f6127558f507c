//! Passes over the work by which a server opens its database when it is first needed.

use super::narrowing::leaves;
use super::{Evaluator, Scope};
use crate::typescript::syntax::{Expr, Stmt, UnaryOp};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    /// Whether this is `if (!db) { … }` for a top-level connection, in a function that has nothing of
    /// the request. Its migrations would use up the steps of every route.
    pub(super) fn skips_setup(
        &self,
        test: &'a Expr<'a>,
        then: &Stmt,
        scope: &'a Scope<'a>,
    ) -> bool {
        let Expr::Unary(UnaryOp::Bang, name @ Expr::Name(variable, _)) = test else { return false };
        if !self.in_handler() || leaves(then) || scope.variable(variable).is_some() {
            return false;
        }
        let value = self.non_nullish(self.expr(name, scope));
        let is_connection =
            |it: &Value<'a>| matches!(self.force(*it), Value::Native(it) if it.is_told_by_type());
        !matches!(value, Value::Never)
            && self.cases(value).iter().all(is_connection)
            && scope.variables().all(|it| !matches!(it.get(), Value::Native(_) | Value::Cell(_)))
    }
}
