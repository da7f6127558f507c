//! `A extends B ? C : D`.

use std::cell::Cell;

use super::mapped::parameter_name;
use crate::typescript::eval::{Evaluator, Scope};
use crate::typescript::syntax::ConditionalType;
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn conditional_type(
        &self,
        conditional: &'a ConditionalType<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        let checked = self.ty(&conditional.check, scope);
        let Some(parameter) = parameter_name(&conditional.check, scope) else {
            return self.choose(conditional, checked, scope);
        };
        let choose = |case| {
            self.choose(conditional, case, self.with_type_arguments(scope, &[(parameter, case)]))
        };
        self.map_cases(checked, &|case| match self.force(case) {
            Value::Never => Value::Never,
            Value::Boolean => {
                self.union([true, false].map(|flag| choose(self.literal(Value::Bool(flag)))))
            }
            _ => choose(case),
        })
    }

    fn choose(
        &self,
        conditional: &'a ConditionalType<'a>,
        checked: Value<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        let inferred = conditional
            .infers
            .iter()
            .map(|name| (*name, self.alloc(Cell::new(None))))
            .collect::<Vec<_>>();
        let arguments: Vec<_> =
            inferred.iter().map(|(name, bound)| (*name, Value::Placeholder(bound))).collect();
        let inner = self.with_type_arguments(scope, &arguments);
        let verdict = self.is_assignable(checked, self.ty(&conditional.extends, inner));
        inferred.iter().for_each(|(_, bound)| bound.set(bound.get().or(Some(Value::Any))));
        match (verdict, self.force(checked)) {
            (Some(true), _) => self.resolve(self.ty(&conditional.then, inner)),
            (Some(false), _) => self.ty(&conditional.otherwise, scope),
            (None, open) if open.is_open() => open,
            (None, _) => self.gap(
                "this conditional type cannot be decided",
                "Write the type out.",
                scope.at(conditional.pos),
            ),
        }
    }
}
