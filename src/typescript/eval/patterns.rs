//! Destructuring and assignment.

use super::modules::Found;
use super::{Evaluator, Props, Scope};
use crate::typescript::library::Space;
use crate::typescript::native::{Observation, Usage};
use crate::typescript::syntax::{ArrayPattern, Expr, ObjectPattern, Pattern, Presence};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn assign(&self, pattern: &'a Pattern<'a>, value: Value<'a>, scope: &'a Scope<'a>) {
        self.unpack(pattern, value, scope, false);
    }

    /// Gives new variables their first values, which no other path can have seen.
    pub(super) fn declare(&self, pattern: &'a Pattern<'a>, value: Value<'a>, scope: &'a Scope<'a>) {
        self.unpack(pattern, value, scope, true);
    }

    pub(super) fn assign_name(&self, name: &'a str, value: Value<'a>, scope: &'a Scope<'a>) {
        let top_level = || match self.find_top_level(scope.module, name, Space::Value)? {
            Found::Site(site) => {
                let was_empty =
                    matches!(site.binding().init, None | Some(Expr::Undefined | Expr::Null));
                let is_plain =
                    matches!(value.widened(), Value::Number | Value::Boolean | Value::String);
                self.request
                    .has_filled_variable
                    .update(|has| has || was_empty && !is_plain && !value.is_nullish());
                self.site_slot(site)
            }
            Found::Value(_) => None,
        };
        if let Some(slot) = scope.variable(name).or_else(top_level) {
            self.note_assignment(slot);
            self.write(slot, value);
        }
    }

    fn unpack(
        &self,
        pattern: &'a Pattern<'a>,
        value: Value<'a>,
        scope: &'a Scope<'a>,
        is_new: bool,
    ) {
        if self.has_ended() {
            return;
        }
        match *pattern {
            Pattern::Skip => {}
            Pattern::Name(name) if is_new => {
                scope.variable(name).into_iter().for_each(|slot| slot.value.set(value))
            }
            Pattern::Name(name) => self.assign_name(name, value, scope),
            Pattern::Member(member) => self.assign_member(member, value, scope),
            Pattern::Default((inner, default)) => {
                let given = self.defined(value);
                let is_sure = given.is(self.resolve(value))
                    && !self.few_cases(given).iter().any(|case| case.is_open());
                let value = match is_sure {
                    true => value,
                    false => {
                        let default = self.expr(default, scope);
                        if let Some(input) = value.as_tracked() {
                            input.observe(self, Observation::Default(default));
                        }
                        self.union([self.surely_there(given), default])
                    }
                };
                self.deeper(|| self.unpack(inner, value, scope, is_new));
            }
            Pattern::Object(object) => {
                _ = self.deeper(|| self.unpack_object(object, value, scope, is_new));
            }
            Pattern::Array(array) => {
                _ = self.deeper(|| self.unpack_array(array, value, scope, is_new));
            }
        }
    }

    fn unpack_object(
        &self,
        pattern: &'a ObjectPattern<'a>,
        value: Value<'a>,
        scope: &'a Scope<'a>,
        is_new: bool,
    ) {
        self.fails_on(value, scope.at(pattern.pos));
        let mut taken = Vec::new();
        for (key, inner) in pattern.entries {
            let key = self.expr(key, scope);
            taken.extend(pattern.rest.and_then(|_| self.key_text(key)));
            let member = self.index(value, key, false, scope.at(pattern.pos));
            match inner {
                // The default is for the code's own object, and says nothing of where its value came from.
                Pattern::Default((inner, default))
                    if member.is_tracked()
                        && self.key_text(key).is_some_and(|it| self.field(value, it).is_some()) =>
                {
                    self.observe(member, Observation::Present);
                    self.unpack(
                        inner,
                        self.union([self.defined(member), self.expr(default, scope)]),
                        scope,
                        is_new,
                    );
                }
                _ => self.unpack(inner, member, scope, is_new),
            }
        }
        if let Some(rest) = &pattern.rest {
            let mut props = Props::literal();
            self.spread_into(&mut props, value);
            taken.into_iter().for_each(|name| props.remove(name));
            self.unpack(rest, self.cell(props.finish(self)), scope, is_new);
        }
    }

    fn unpack_array(
        &self,
        pattern: &'a ArrayPattern<'a>,
        value: Value<'a>,
        scope: &'a Scope<'a>,
        is_new: bool,
    ) {
        self.is_misused(value, Usage::List);
        let cases = self.few_cases(self.non_nullish(value));
        let lists: Vec<_> = cases.into_iter().map(|case| self.iterate(case)).collect();
        for (position, inner) in pattern.items.iter().enumerate() {
            let item = self.union(lists.iter().map(|items| self.item_at(items, position)));
            self.unpack(
                inner,
                if matches!(item, Value::Never) { Value::UNKNOWN } else { item },
                scope,
                is_new,
            );
        }
        if let Some(rest) = &pattern.rest {
            let items = self.iterate(value);
            let sure = items
                .iter()
                .take(pattern.items.len())
                .take_while(|item| item.presence == Presence::One);
            self.unpack(rest, self.cell(self.list(&items[sure.count()..])), scope, is_new);
        }
    }
}
