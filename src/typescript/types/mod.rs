//! Evaluates types.

mod ambient;
mod assignable;
mod conditional;
mod fixed;
mod globals;
mod intersection;
mod mapped;
mod of_values;
mod references;

use super::eval::{Evaluator, Props, Scope};
use super::syntax::{Presence, Type, TypeMember};
use super::value::*;

/// A template type with more cases is only a string.
const MAX_TEMPLATE_CASES: usize = 10_000;

impl<'a> Evaluator<'a> {
    pub(super) fn lazy_type(&self, ty: &'a Type<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match ty {
            Type::Any
            | Type::Null
            | Type::Undefined
            | Type::Boolean
            | Type::Number
            | Type::String => self.ty(ty, scope),
            _ if self.in_handler()
                && let Some(fixed) = self.fixed_type(ty, scope) =>
            {
                fixed
            }
            _ => self.lazy(move |ev| ev.ty(ty, scope)),
        }
    }

    pub(super) fn ty(&self, ty: &'a Type<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        self.nested(|| match *ty {
            Type::Any => Value::Any,
            Type::Never | Type::Symbol => Value::Never,
            Type::Undefined => Value::Undefined,
            Type::Null => Value::Null,
            Type::Boolean => Value::Boolean,
            Type::Number => Value::Number,
            Type::String => Value::String,
            Type::Bool(flag) => self.literal(Value::Bool(flag)),
            Type::Num(number) => self.literal(Value::Num(number)),
            Type::Str(text) => self.literal(Value::Str(text)),
            Type::Template(parts) => self.template_type(parts, scope),
            Type::Ref(reference) => self.reference(reference, scope),
            Type::OfValue(reference) => self.type_of(reference, scope),
            Type::Object(members) => {
                let mut props = Props::default();
                self.add_members(&mut props, members, scope);
                props.finish(self)
            }
            Type::Array(element) => self.array_of(self.lazy_type(element, scope)),
            Type::Tuple(items) => self.tuple_type(items, scope),
            Type::Union(members) => self.union(members.iter().map(|member| self.ty(member, scope))),
            Type::Intersection(parts) => {
                self.intersection(parts.iter().map(|part| self.ty(part, scope)).collect())
            }
            Type::Function(signatures) => Value::Function(self.alloc(Closure {
                signatures,
                scope,
                this: None,
                declared: None,
                members: None,
            })),
            Type::Conditional(conditional) => self.conditional_type(conditional, scope),
            Type::KeyOf(object) => self.key_of(self.ty(object, scope)),
            Type::Index([object, key], pos) => {
                self.indexed_type(self.ty(object, scope), self.ty(key, scope), scope.at(pos))
            }
            Type::Mapped(mapped) => self.mapped_type(mapped, scope),
        })
    }

    fn add_members(
        &self,
        props: &mut Props<'a>,
        members: &'a [TypeMember<'a>],
        scope: &'a Scope<'a>,
    ) {
        for member in members {
            let value = self.lazy_type(&member.ty, scope);
            match member.key.as_ref().map(|key| self.key_text(self.expr(key, scope))) {
                None => props.add_rest(self, value),
                Some(None) => {}
                Some(Some(name)) => {
                    let doc = member.doc.or_else(|| props.get(name)?.doc);
                    props.set(Prop { name, value, optional: member.optional, doc });
                }
            }
        }
    }

    fn tuple_type(&self, items: &'a [(Type<'a>, Presence)], scope: &'a Scope<'a>) -> Value<'a> {
        let mut all = Vec::new();
        for (ty, presence) in items {
            match presence {
                Presence::Many => all.extend(self.iterate(self.ty(ty, scope))),
                _ => all.push(Item { value: self.lazy_type(ty, scope), presence: *presence }),
            }
        }
        self.tuple(&all)
    }

    fn template_type(&self, parts: &'a [Type<'a>], scope: &'a Scope<'a>) -> Value<'a> {
        let mut texts = vec![String::new()];
        for part in parts {
            let cases = self.cases(self.ty(part, scope));
            if cases.iter().any(|case| matches!(case, Value::Placeholder(_))) {
                return Value::UNKNOWN;
            }
            let endings: Option<Vec<_>> =
                cases.into_iter().map(|case| self.key_text(self.plain(case))).collect();
            match endings {
                Some(endings) if texts.len() * endings.len() <= MAX_TEMPLATE_CASES => {
                    texts = texts
                        .iter()
                        .flat_map(|text| endings.iter().map(move |end| [text, *end].concat()))
                        .collect();
                }
                _ => return Value::String,
            }
            if !self.spend(texts.iter().map(String::len).sum::<usize>() / 16) {
                return Value::String;
            }
        }
        self.union(texts.iter().map(|text| self.literal(Value::Str(self.alloc_str(text)))))
    }
}
