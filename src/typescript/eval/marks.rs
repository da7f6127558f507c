//! What a start puts on a function for its loader, as in `routes.autoPrefix = "/boats"`.

use super::Evaluator;
use crate::typescript::syntax::{Argument, Call, Expr, Member};
use crate::typescript::value::*;

/// The code of a function, a name and its value.
pub(super) type Mark<'a> = (usize, &'a str, Value<'a>);

impl<'a> Evaluator<'a> {
    /// The key `Symbol.for("a")` is noted as `Symbol(a)`.
    pub(super) fn note_mark(&self, function: &Closure<'a>, key: &Expr<'a>, value: Value<'a>) {
        let name = match *key {
            Expr::Str(name) => name,
            Expr::Call(&Call {
                callee: Expr::Member(Member { object: Expr::Name("Symbol", _), .. }),
                args: [Argument { value: Expr::Str(name), .. }],
                ..
            }) => self.alloc_str(&format!("Symbol({name})")),
            _ => return,
        };
        self.program.marks.borrow_mut().push((function.code(), name, value));
    }

    /// What has been put on a function, or what a module exports, under this name.
    pub fn mark_of(&self, holder: Value<'a>, name: &'a str) -> Option<Value<'a>> {
        match self.force(holder) {
            Value::Function(function) => {
                let marks = self.program.marks.borrow();
                let assigned = marks.iter().rfind(|it| (it.0, it.1) == (function.code(), name));
                assigned.map(|it| it.2).or_else(|| Some(self.prop(function.members?, name)?.value))
            }
            Value::Module(module) => Some(self.found_value(self.module_member(module, name)?)),
            other => self.field(other, name),
        }
    }
}
