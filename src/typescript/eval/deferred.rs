//! Work of a request that runs only if its result is needed.
//!
//! A framework's workflow has dozens of steps, and a reply depends on one or two of them.

use std::cell::Cell;

use super::{Evaluator, Scope};
use crate::typescript::syntax::Expr;
use crate::typescript::value::*;

impl Value<'_> {
    /// Whether it is the result of [deferred](Evaluator::deferred) work, done or not.
    pub fn is_deferred(self) -> bool {
        matches!(self, Value::Lazy(thunk) if thunk.is_deferred)
    }

    pub(super) fn is_pending(self) -> bool {
        matches!(self, Value::Lazy(it) if it.is_deferred && matches!(it.state.get(), ThunkState::Pending(_)))
    }
}

impl<'a> Evaluator<'a> {
    /// What the work throws, and what it changes of the request, is lost. Its members are deferred too.
    pub fn deferred(&self, work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a) -> Value<'a> {
        let (context, proxy) = (self.context(), self.proxy());
        let resumed = move |ev: &Evaluator<'a>| {
            let result = ev.on_data(|| {
                ev.in_context(context, || ev.with_proxy(proxy, || ev.resolve(work(ev))))
            });
            ev.backdate(result);
            if matches!(result, Value::Never) { Value::UNKNOWN } else { result }
        };
        let state = Cell::new(ThunkState::Pending(self.alloc(resumed)));
        Value::Lazy(self.alloc(Thunk { state, task: self.task(), is_deferred: true }))
    }

    /// Every path has the result, though only one has asked for it so far.
    fn backdate(&self, value: Value<'a>) {
        self.deeper(|| match value {
            Value::Cell(slot) if slot.epoch() > 1 => {
                slot.created.set(1);
                self.backdate(slot.get());
            }
            Value::Object(object) if object.label.is_none() => {
                object.props.iter().for_each(|prop| self.backdate(prop.value))
            }
            Value::List(list) => self.items(list).iter().for_each(|item| self.backdate(item.value)),
            Value::Union(cases) => cases.iter().for_each(|case| self.backdate(*case)),
            _ => {}
        });
    }

    /// Whether an expression is a step of a composer whose steps are deferred. It then changes
    /// nothing in the composer's scope, so not even its imports need be read before its result is.
    pub(super) fn is_deferrable(&self, mut expr: &Expr<'a>, scope: &'a Scope<'a>) -> bool {
        if !matches!(expr, Expr::Call(_)) || !self.proxy().is_some_and(|proxy| proxy.defers()) {
            return false;
        }
        loop {
            expr = match expr {
                Expr::Call(call) => &call.callee,
                Expr::Member(member) => &member.object,
                Expr::Name(name, _) => return scope.variable(name).is_none(),
                _ => return false,
            };
        }
    }
}
