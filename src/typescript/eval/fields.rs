//! The parts of a class that must be worked out in their turn, and not each time that they are read.

use super::{Evaluator, Scope};
use crate::typescript::syntax::{ClassMember, ClassMemberKind, Expr, Pattern};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    /// What a name holds now, where it may hold something else later.
    pub(super) fn changing_value(
        &self,
        expr: &'a Expr<'a>,
        scope: &'a Scope<'a>,
    ) -> Option<Value<'a>> {
        let Expr::Name(name, _) = expr else { return None };
        let is_assigned =
            || scope.module.body.bindings.get(name).is_some_and(|it| !it.writers.is_empty());
        let now =
            (scope.variable(name).is_some() || is_assigned()).then(|| self.expr(expr, scope))?;
        matches!(now, Value::Class(_)).then_some(now)
    }

    /// The start keeps a singleton so. Any other value may have been assigned on only some paths.
    pub(super) fn set_static(&self, class: &'a Class<'a>, name: &'a str, value: Value<'a>) {
        let is_made = matches!(value, Value::Instance(_) | Value::Native(_));
        if self.is_starting() && !self.in_handler() {
            self.program
                .fields
                .borrow_mut()
                .insert((address(class), name), if is_made { value } else { Value::UNKNOWN });
        }
    }

    pub(super) fn assigned_static(&self, class: &'a Class<'a>, name: &'a str) -> Option<Value<'a>> {
        self.is_starting()
            .then(|| self.program.fields.borrow().get(&(address(class), name)).copied())?
    }

    /// No request has changed a field yet, and a router in it is the same one at each read.
    pub(super) fn field_at_start(
        &self,
        member: &'a ClassMember<'a>,
        scope: &'a Scope<'a>,
        this: Value<'a>,
    ) -> Option<Value<'a>> {
        let ClassMemberKind::Field { init: Some(init), .. } = &member.kind else { return None };
        let is_made =
            matches!(init, Expr::Call(_) | Expr::Str(_) | Expr::Template(_) | Expr::Array(_));
        let owner = match this {
            _ if !is_made || !self.is_starting() || self.in_handler() => return None,
            Value::Instance(it) if self.field(it.state.get(), member.name).is_none() => address(it),
            Value::Class(it) => address(it),
            _ => return None,
        };
        let (known, key) = (&self.program.fields, (owner, member.name));
        if let Some(value) = known.borrow().get(&key) {
            return Some(*value).filter(|it| !it.is_open());
        }
        known.borrow_mut().insert(key, Value::UNKNOWN);
        let scope = self.with_variables(scope, &["this"]);
        self.declare(&Pattern::Name("this"), this, scope);
        let value = self.expr(init, scope);
        known.borrow_mut().insert(key, value);
        Some(value).filter(|it| !it.is_open())
    }
}
