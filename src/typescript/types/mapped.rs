//! `keyof`, indexed access and mapped types.

use crate::typescript::eval::{Evaluator, Props, Scope};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{MappedType, Presence, Type};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(super) fn key_of(&self, value: Value<'a>) -> Value<'a> {
        match self.data(value) {
            Value::Object(object) => {
                let named = object.props.iter().map(|prop| self.literal(Value::Str(prop.name)));
                let others = object
                    .rest
                    .map(|rest| if let Value::Unknown(_) = rest { rest } else { Value::String });
                self.union(named.chain(others))
            }
            union @ Value::Union(_) => {
                let mut each =
                    self.cases(union).into_iter().map(|case| self.cases(self.key_of(case)));
                let mut shared = each.next().unwrap_or_default();
                for keys in each {
                    let keys: rustc_hash::FxHashSet<_> =
                        keys.into_iter().map(Value::identity).collect();
                    shared.retain(|key| keys.contains(&key.identity()));
                }
                self.union(shared)
            }
            Value::List(_) => Value::Number,
            Value::Any => Value::String,
            unknown @ Value::Unknown(_) => unknown,
            _ => Value::Never,
        }
    }

    pub(super) fn indexed_type(&self, object: Value<'a>, key: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let read = |case: Value<'a>, key: Value<'a>| {
            let name = self.key_text(key);
            if let (Value::Native(_) | Value::Instance(_), Some(name)) = (self.force(case), name) {
                return self.member(case, name, at);
            }
            match (self.data(case), name) {
                (open, _) if open.is_open() => open,
                _ if key.is_open() => key,
                (Value::Object(object), _) => {
                    match (name.and_then(|name| self.prop(object, name)), object.rest) {
                        (Some(prop), _) if prop.optional => self.or_undefined(prop.value),
                        (Some(prop), _) => prop.value,
                        (None, Some(rest)) => rest,
                        (None, None) => {
                            let cause = format!("the type has no member `{}`", name.unwrap_or("…"));
                            self.gap(&cause, "Correct the key.", at)
                        }
                    }
                }
                (list @ Value::List(List { is_tuple: false, .. }), _)
                | (list @ Value::List(_), None)
                    if name != Some("length") =>
                {
                    self.element(list)
                }
                (Value::Undefined | Value::Null, _) => Value::Never,
                (other, _) => self.index(other, key, false, at),
            }
        };
        let (cases, keys) = (self.cases(object), self.cases(key));
        if !self.spend(cases.len() * keys.len()) {
            return self.too_complex();
        }
        self.union(itertools::iproduct!(cases, keys).map(|(case, key)| read(case, self.plain(key))))
    }

    pub(super) fn mapped_type(
        &self,
        mapped: &'a MappedType<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        // Over `keyof T`, it applies to each case of `T`, and leaves what is no object.
        if let Type::KeyOf(source) = mapped.keys {
            let parameter = parameter_name(source, scope);
            return self.map_cases(self.ty(source, scope), &|case| {
                let scope = parameter
                    .map_or(scope, |name| self.with_type_arguments(scope, &[(name, case)]));
                match self.data(case) {
                    object @ Value::Object(source) => {
                        self.map_keys(mapped, self.key_of(object), Some(source), scope)
                    }
                    Value::List(list) => self.map_items(mapped, list, scope),
                    _ => case,
                }
            });
        }
        let source = match mapped.value {
            Type::Index([object, _], _) if parameter_name(object, scope).is_some() => {
                self.data(self.ty(object, scope))
            }
            _ => Value::Never,
        };
        let source = if let Value::Object(source) = source { Some(source) } else { None };
        self.map_keys(mapped, self.ty(&mapped.keys, scope), source, scope)
    }

    fn mapped_value(&self, mapped: &'a MappedType<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        self.lazy(move |ev| match (ev.ty(&mapped.value, scope), mapped.optional) {
            (value, Some(false)) => ev.defined(value),
            (value, _) => value,
        })
    }

    /// `source` lends its optional marks and comments.
    fn map_keys(
        &self,
        mapped: &'a MappedType<'a>,
        keys: Value<'a>,
        source: Option<&'a Object<'a>>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        let mut props = Props::default();
        for key in self.cases(self.plain(keys)) {
            let scope = self.with_type_arguments(scope, &[(mapped.name, key)]);
            let value = self.mapped_value(mapped, scope);
            let original =
                source.zip(self.key_text(key)).and_then(|(source, name)| self.prop(source, name));
            let optional = mapped.optional.unwrap_or(original.is_some_and(|prop| prop.optional));
            for name in mapped
                .rename
                .as_ref()
                .map_or_else(|| vec![key], |rename| self.cases(self.ty(rename, scope)))
            {
                match (self.key_text(name), self.force(name)) {
                    (Some(name), _) => props.set(Prop {
                        name,
                        value,
                        optional,
                        doc: original.and_then(|prop| prop.doc),
                    }),
                    (None, unknown @ Value::Unknown(_)) => props.add_rest(self, unknown),
                    (None, _) => props.add_rest(self, value),
                }
            }
        }
        props.finish(self)
    }

    fn map_items(
        &self,
        mapped: &'a MappedType<'a>,
        list: &'a List<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        let items = self.items(list).iter().enumerate().map(|(position, item)| {
            let key = if list.is_tuple {
                self.literal(Value::Num(position as f64))
            } else {
                Value::Number
            };
            let value =
                self.mapped_value(mapped, self.with_type_arguments(scope, &[(mapped.name, key)]));
            let least =
                if mapped.optional == Some(true) { Presence::Optional } else { Presence::One };
            Item { value, presence: item.presence.max(least) }
        });
        self.linked_list(None, &items.collect::<Vec<_>>(), list.is_tuple)
    }
}

/// The name of the type parameter that a type is, with nothing around it.
pub(super) fn parameter_name<'a>(ty: &Type<'a>, scope: &'a Scope<'a>) -> Option<&'a str> {
    match ty {
        Type::Ref(reference) if reference.module.is_none() => match reference.path {
            [name] => scope.type_argument(name).map(|_| *name),
            _ => None,
        },
        _ => None,
    }
}
