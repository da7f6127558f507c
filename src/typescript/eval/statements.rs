//! Runs statements.

use super::branches::Arm;
use super::expressions::position;
use super::paths::Jump;
use super::{Evaluator, Scope};
use crate::typescript::syntax::{
    Block, Expr, ForEach, Let, Loop, Pattern, Presence, Stmt, Switch, Try,
};
use crate::typescript::value::*;

/// In a handler, a longer list of objects is followed as one item.
const ITEMS_IN_HANDLER: usize = 3;
/// Lists that stand in the source, such as a middleware's public paths, decide which way code goes.
const TABLE_ROWS_IN_HANDLER: usize = 24;
const FIXED_ITEMS_IN_HANDLER: usize = 256;
/// Each item that may be missing, such as the key of an optional field, is a fork.
const UNSURE_ITEMS_IN_HANDLER: usize = 10;

impl<'a> Evaluator<'a> {
    pub(super) fn enter(&self, block: &'a Block<'a>, scope: &'a Scope<'a>) -> &'a Scope<'a> {
        self.with_types(self.with_variables(scope, block.names), block.types)
    }

    pub(super) fn run(&self, statements: &'a [Stmt<'a>], scope: &'a Scope<'a>) -> Value<'a> {
        self.run_then(statements, scope, &|| Value::Undefined)
    }

    /// Runs statements, and then `last` on the paths that come to their end.
    pub(super) fn run_then(
        &self,
        statements: &'a [Stmt<'a>],
        scope: &'a Scope<'a>,
        last: &dyn Fn() -> Value<'a>,
    ) -> Value<'a> {
        let known = self.request.facts.borrow().len();
        let mut rest = statements;
        let result = loop {
            let Some((statement, after)) = rest.split_first() else { break last() };
            rest = after;
            match statement {
                Stmt::Let(Let { pattern: pattern @ Pattern::Object(_), init, ty: None })
                    if self.in_handler()
                        && !self.has_ended()
                        && !self.is_deferrable(init, scope) =>
                {
                    let value = self.expr(init, scope);
                    if let Some(outcomes) = self.outcomes_in(value) {
                        break self.on_each_case(outcomes, &|outcome| {
                            self.assign(pattern, outcome, scope);
                            self.run_then(after, scope, last)
                        });
                    }
                    self.declare(pattern, value, scope);
                    if after.first().is_some_and(|it| self.run_check(pattern, value, it, scope)) {
                        rest = &after[1..];
                    }
                }
                _ => _ = self.stmt(statement, scope),
            }
            self.assume_passed(statement, scope);
        };
        self.request.facts.borrow_mut().truncate(known);
        result
    }

    pub(super) fn stmt(&self, statement: &'a Stmt<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if !self.has_ended() {
            self.deeper(|| self.step(statement, scope));
        }
        Value::Undefined
    }

    fn step(&self, statement: &'a Stmt<'a>, scope: &'a Scope<'a>) {
        match *statement {
            Stmt::Empty => {}
            Stmt::Expr(expr) if self.is_deferrable(expr, scope) => {}
            Stmt::Let(Let { pattern, init, .. }) if self.is_deferrable(init, scope) => {
                self.declare(pattern, self.deferred(move |ev| ev.expr(init, scope)), scope);
            }
            Stmt::Expr(expr) => self.effect(expr, scope),
            Stmt::Let(variable) => {
                let value = self.expr(&variable.init, scope);
                let at = scope.at(position(&variable.init));
                let value =
                    variable.ty.as_ref().map_or(value, |ty| self.annotated(value, ty, scope, at));
                self.declare(&variable.pattern, value, scope);
            }
            Stmt::Return(expr) => _ = self.jump(Jump::Return, self.returned(expr, scope)),
            Stmt::Throw(expr, pos) => self.throw(self.expr(expr, scope), scope.at(pos)),
            Stmt::Break => _ = self.jump(Jump::Break, Value::Undefined),
            Stmt::Continue => _ = self.jump(Jump::Continue, Value::Undefined),
            Stmt::Leave(label) => _ = self.jump(Jump::Leave(label), Value::Undefined),
            Stmt::Labelled(label, body) => {
                _ = self.until(Jump::Leave(label), || self.stmt(body, scope))
            }
            Stmt::If((test, then, otherwise)) => {
                let second = if let Stmt::Empty = otherwise { Arm::Empty } else { Arm::Code };
                self.branch(
                    second,
                    test,
                    scope,
                    || self.stmt(then, scope),
                    || self.stmt(otherwise, scope),
                );
            }
            Stmt::Block(block) => _ = self.run(block.statements, self.enter(block, scope)),
            Stmt::ForEach(source) => _ = self.until(Jump::Break, || self.for_each(source, scope)),
            Stmt::Loop(source) => _ = self.until(Jump::Break, || self.repeat(source, scope)),
            Stmt::Switch(source) => _ = self.until(Jump::Break, || self.switch(source, scope)),
            Stmt::Try(source) => self.try_statement(source, scope),
        }
    }

    /// Runs `work` on each item and its position, or once on all of them together.
    pub fn for_items(
        &self,
        items: &[Item<'a>],
        mut work: impl FnMut(Value<'a>, Value<'a>) -> Value<'a>,
    ) -> Vec<Item<'a>> {
        let is_fixed = |item: &Item<'a>| match item.value {
            Value::Str(_) | Value::String | Value::Regex(_) | Value::Function(_) => true,
            Value::Cell(slot) => slot.is_shared() && items.len() <= TABLE_ROWS_IN_HANDLER,
            other => other.is_opaque(),
        };
        let unsure = || items.iter().filter(|it| it.presence != Presence::One).count();
        let are_fixed = || {
            items.len() <= FIXED_ITEMS_IN_HANDLER
                && unsure() <= UNSURE_ITEMS_IN_HANDLER
                && items.iter().all(is_fixed)
        };
        let is_short = match self.request.walks_fields.get() {
            true => items.iter().all(|item| item.presence != Presence::Many),
            false => items.len() <= ITEMS_IN_HANDLER && unsure() == 0,
        };
        if self.in_handler() && !is_short && !are_fixed() {
            let any = self.union(items.iter().map(|item| item.value));
            return vec![Item::many(self.repeatedly(|| work(any, Value::Number)))];
        }
        let mut is_counted = true;
        let each = items.iter().enumerate().map(|(position, item)| {
            is_counted &= item.presence == Presence::One;
            let position = if is_counted { Value::Num(position as f64) } else { Value::Number };
            let value = match item.presence {
                _ if self.has_ended() => Value::Never,
                Presence::One => work(item.value, position),
                Presence::Optional => self.maybe(|| work(item.value, position)),
                Presence::Many => self.repeatedly(|| work(item.value, position)),
            };
            Item { value, ..*item }
        });
        each.collect()
    }

    fn for_each(&self, source: &'a ForEach<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let over = self.expr(&source.source, scope);
        let over = if source.over_keys { self.keys(over) } else { over };
        self.for_items(self.iterate(over), |item, _| {
            let scope = self.with_variables(scope, source.names);
            self.declare(&source.pattern, item, scope);
            self.until(Jump::Continue, || self.stmt(&source.body, scope))
        });
        Value::Undefined
    }

    fn repeat(&self, source: &'a Loop<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let round = || {
            self.until(Jump::Continue, || self.stmt(&source.body, scope));
            self.expr(&source.update, scope)
        };
        let is_counted =
            !self.in_handler() && !matches!(source.test, crate::typescript::syntax::Expr::Bool(_));
        loop {
            match self.truth(self.expr(&source.test, scope)) {
                Some(false) => return Value::Undefined,
                _ if self.has_ended() => return Value::Undefined,
                Some(true) if is_counted && self.spend(1) => round(),
                _ => {
                    self.widen_counter(&source.update, scope);
                    return self.repeatedly(|| {
                        round();
                        self.expr(&source.test, scope)
                    });
                }
            };
        }
    }

    /// The first round then stands for the later ones too.
    fn widen_counter(&self, update: &'a Expr<'a>, scope: &'a Scope<'a>) {
        let (Expr::Binary(_, [step, _]) | step) = update;
        if let Expr::Assign((Pattern::Name(name), Expr::Binary(_, [_, Expr::Num(_)]))) = step
            && let Some(slot) = scope.variable(name)
            && let first @ Value::Num(_) = slot.get()
        {
            self.write(slot, self.union([first, Value::Number]));
        }
    }

    fn switch(&self, source: &'a Switch<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let value = self.resolve(self.expr(&source.value, scope));
        let scope = self.with_variables(scope, source.names);
        // A case runs on into those after it, until one breaks.
        let run_from = |first: usize| {
            for (_, statements) in source.cases[first..].iter().take_while(|_| !self.has_ended()) {
                self.run(statements, scope);
            }
            self.jump(Jump::Break, Value::Undefined);
            Value::Undefined
        };
        for (position, (test, _)) in source.cases.iter().enumerate() {
            match test.as_ref().map(|test| self.equal(value, self.expr(test, scope), true)) {
                Some(Some(true)) => return run_from(position),
                Some(None) => _ = self.maybe(|| run_from(position)),
                Some(Some(false)) | None => {}
            }
        }
        source.cases.iter().position(|(test, _)| test.is_none()).map_or(Value::Undefined, run_from)
    }

    /// Whether a block does nothing but call a native that catches for itself, as `await next()`.
    fn cannot_throw(&self, body: &'a Stmt<'a>, scope: &'a Scope<'a>) -> bool {
        let Stmt::Block(Block { statements: [Stmt::Expr(only) | Stmt::Return(only)], .. }) = body
        else {
            return false;
        };
        let (Expr::Await(Expr::Call(call)) | Expr::Call(call)) = only else { return false };
        let Expr::Name(name, _) = call.callee else { return false };
        call.args.is_empty()
            && scope
                .variable(name)
                .is_some_and(|it| matches!(it.get(), Value::Native(it) if it.never_throws()))
    }

    fn try_statement(&self, source: &'a Try<'a>, scope: &'a Scope<'a>) {
        let body = || self.stmt(&source.body, scope);
        let guarded = || match &source.catch {
            None => body(),
            Some(_) if self.cannot_throw(&source.body, scope) => body(),
            Some((pattern, block)) => self.attempt(body, |error| {
                let scope = self.enter(block, scope);
                self.declare(pattern, error, scope);
                self.run(block.statements, scope)
            }),
        };
        match &source.finally {
            Stmt::Empty => _ = guarded(),
            last => self.with_finally(
                guarded,
                self.alloc(move |ev: &Evaluator<'a>| _ = ev.stmt(last, scope)),
            ),
        }
    }
}
