//! What a cast, an annotation or a declared signature adds to a value.

use std::cell::Cell;

use super::{Call, Derivation, Evaluator, Fate, Props, Scope};
use crate::typescript::files::Loc;
use crate::typescript::native::Observation;
use crate::typescript::syntax::{Function, Presence, Type, TypeRef};
use crate::typescript::value::*;

/// How deep into a value its unknown parts are looked for.
const DEPTH: usize = 3;

fn is_of_row(value: Value) -> bool {
    matches!(value, Value::Unknown(Some(Gap { kind: GapKind::Row, .. })))
}

impl<'a> Evaluator<'a> {
    pub(super) fn annotated(
        &self,
        value: Value<'a>,
        ty: &'a Type<'a>,
        scope: &'a Scope<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        match ty {
            Type::Any => value,
            Type::Ref(TypeRef { args: [_, ..], .. })
                if let Value::Function(it) = value
                    && scope.parent.is_none() =>
            {
                Value::Function(self.alloc(Closure {
                    declared: Some(self.alloc(self.lazy_type(ty, scope))),
                    ..*it
                }))
            }
            _ if self.lacks_type(value, DEPTH) => {
                self.typed_as(value, self.lazy_type(ty, scope), at)
            }
            _ => value,
        }
    }

    /// Whether a type could tell more than the value does. It works nothing out.
    fn lacks_type(&self, value: Value<'a>, depth: usize) -> bool {
        let inner = |value: Value<'a>| depth > 0 && self.lacks_type(value, depth - 1);
        match value {
            Value::Unknown(_) | Value::Any => true,
            Value::Native(_) => value.is_tracked(),
            Value::Promise(result) => self.lacks_type(*result, depth),
            Value::Union(cases) => cases.iter().any(|case| self.lacks_type(*case, depth)),
            Value::Cell(slot) => match slot.get() {
                Value::Object(object @ Object { exact: true, .. }) => {
                    object.props.iter().map(|prop| prop.value).chain(object.rest).any(inner)
                }
                Value::List(list) => self.items(list).iter().take(8).any(|item| inner(item.value)),
                _ => false,
            },
            _ => false,
        }
    }

    /// Keeps what the code shows of a value, and takes the rest from the type.
    pub fn typed_as(&self, value: Value<'a>, declared: Value<'a>, at: Loc<'a>) -> Value<'a> {
        self.fill(value, declared, at, DEPTH)
    }

    fn fill(&self, value: Value<'a>, declared: Value<'a>, at: Loc<'a>, depth: usize) -> Value<'a> {
        // A lazy value that `any` has made would keep a later type from it.
        if !self.lacks_type(value, depth) || (declared.is(Value::Any) && value.is_open()) {
            return value;
        }
        let deeper = |value, declared| self.fill(value, declared, at, depth.saturating_sub(1));
        match value {
            Value::Native(_) => self.observe(value, Observation::Typed(declared, at)),
            Value::Promise(result) => {
                return self.promise(self.fill(*result, self.awaited(declared), at, depth));
            }
            Value::Union(cases) => {
                return self.union(cases.iter().map(|case| self.fill(*case, declared, at, depth)));
            }
            // What another task made is not this one's to change for good.
            Value::Cell(slot) if !self.in_handler() && !std::ptr::eq(slot.task, self.task()) => {
                return self.fill(self.cell(slot.get()), declared, at, depth);
            }
            Value::Cell(slot) => match (slot.get(), self.plain(self.non_nullish(declared))) {
                (Value::Object(object), Value::Object(shape)) => {
                    let is_row =
                        object.props.iter().map(|it| it.value).chain(object.rest).any(is_of_row);
                    let shape = match is_row.then(|| self.as_row(Value::Object(shape))) {
                        Some(Value::Object(nullable)) => nullable,
                        _ => shape,
                    };
                    let mut props = Props::of(object);
                    for prop in object.props {
                        let wanted = self.prop(shape, prop.name).map(|it| self.read(it));
                        let value = wanted
                            .or(shape.rest)
                            .map_or(prop.value, |wanted| deeper(prop.value, wanted));
                        props.set(Prop { value, ..*prop });
                    }
                    match object.rest {
                        Some(rest) if rest.is_tracked() && object.props.is_empty() => {
                            self.observe(rest, Observation::Typed(declared, at))
                        }
                        Some(rest) if rest.is_tracked() => {
                            let mut others = Props::of(shape);
                            others.retain(|prop| self.prop(object, prop.name).is_none());
                            self.observe(rest, Observation::Typed(others.finish(self), at));
                        }
                        Some(rest) if rest.is_open() => {
                            let missing = shape
                                .props
                                .iter()
                                .filter(|it| self.prop(object, it.name).is_none());
                            missing.for_each(|prop| props.set(*prop));
                            props.rest = shape.rest.or(object.rest);
                        }
                        _ => {}
                    }
                    self.set_for_request(slot, props.finish_like(self, object));
                }
                (Value::List(list), wanted @ Value::List(List { is_tuple: false, .. })) => {
                    let element = self.element(wanted);
                    let items = self
                        .items(list)
                        .iter()
                        .map(|item| Item { value: deeper(item.value, element), ..*item });
                    self.set_for_request(slot, self.list(&items.collect::<Vec<_>>()));
                }
                _ => {}
            },
            _ => {
                return self.lazy_of(Derivation::Typed, [value, declared], move |ev| {
                    match ev.force(declared).is_open() {
                        true => value,
                        false if value.is_present_unknown() => ev.non_nullish(declared),
                        false if is_of_row(value) => ev.as_row(declared),
                        false => declared,
                    }
                });
            }
        }
        value
    }

    /// What a type calls optional comes from SQL as `null`.
    fn as_row(&self, declared: Value<'a>) -> Value<'a> {
        self.map_cases(declared, &|case| match self.plain(case) {
            Value::Object(shape) if shape.props.iter().any(|it| it.optional) => {
                let mut props = Props::of(shape);
                props
                    .iter_mut()
                    .filter(|it| it.optional)
                    .for_each(|it| it.value = self.or_null(it.value));
                props.finish(self)
            }
            _ => case,
        })
    }

    /// A value that code out of sight may have changed: its shape, with nothing sure in it.
    pub(super) fn widened_deeply(&self, value: Value<'a>) -> Value<'a> {
        match self.force(value) {
            Value::List(_) => {
                let element = self.element(value);
                self.cell(self.array_of(self.union([element.widened(), Value::UNKNOWN])))
            }
            Value::Object(object) => {
                let mut props = Props::default();
                props.exact = object.exact;
                for prop in object.props {
                    let value = prop.value;
                    props.set(Prop {
                        value: self.lazy(move |ev| ev.widened_deeply(value)),
                        ..*prop
                    });
                }
                props.rest = Some(Value::UNKNOWN);
                self.cell(props.finish(self))
            }
            Value::Collection(collection) => {
                let entries = self.heap_slot(self.array_of(Value::UNKNOWN));
                Value::Collection(self.alloc(Collection { entries, is_map: collection.is_map }))
            }
            Value::Undefined | Value::Null => Value::UNKNOWN,
            other => other.widened(),
        }
    }

    /// The types of a function's parameters, as its first signature declares them.
    pub fn parameter_types(&self, closure: &'a Closure<'a>) -> Vec<Value<'a>> {
        let function = &closure.signatures[0];
        let scope = self.generic_scope(function, closure.scope, &[], |_| Value::Any);
        function
            .params
            .iter()
            .map(|param| param.ty.as_ref().map_or(Value::Any, |ty| self.lazy_type(ty, scope)))
            .collect()
    }

    pub(super) fn generic_scope(
        &self,
        function: &'a Function<'a>,
        scope: &'a Scope<'a>,
        given: &[Value<'a>],
        missing: impl Fn(usize) -> Value<'a>,
    ) -> &'a Scope<'a> {
        if function.type_params.is_empty() {
            return scope;
        }
        let params = function.type_params.iter().enumerate();
        let arguments = params
            .map(|(at, param)| (param.name, given.get(at).copied().unwrap_or_else(|| missing(at))));
        self.with_type_arguments(scope, &arguments.collect::<Vec<_>>())
    }

    /// The result of a call by the signature alone.
    pub(in crate::typescript) fn call_declared(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
    ) -> Value<'a> {
        let fitting = self.fitting_overloads(closure, call);
        let is_sure = fitting.len() == 1;
        // What a callback gives shows only by a run of it.
        let needs_type = call.fate == Fate::Used && !self.is_trial();
        self.union(fitting.into_iter().map(|function| {
            let placeholder = |_| Value::Placeholder(self.alloc(Cell::new(None)));
            let scope = self.generic_scope(function, closure.scope, call.type_args, placeholder);
            let is_generic = function.type_params.len() > call.type_args.len();
            for (param, arg) in function.params.iter().zip(call.args) {
                let Some(ty) = param.ty.as_ref().filter(|_| param.presence != Presence::Many)
                else {
                    continue;
                };
                if is_generic && (needs_type || !arg.is_function()) {
                    self.is_assignable(*arg, self.ty(ty, scope));
                } else if !is_generic && is_sure {
                    self.annotated(*arg, ty, scope, call.at);
                }
            }
            for param in function.type_params {
                if let Some(Value::Placeholder(bound)) = scope.type_argument(param.name) {
                    bound.set(bound.get().or(Some(Value::UNKNOWN)));
                }
            }
            match &function.returns {
                Some(ty) => self.lazy_type(ty, scope),
                None if function.is_async => self.promise(Value::UNKNOWN),
                None => Value::UNKNOWN,
            }
        }))
    }

    /// The first overload whose first parameter is a list exactly where the argument is one. Where
    /// that cannot be told, the first of each kind.
    fn fitting_overloads(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
    ) -> Vec<&'a Function<'a>> {
        if let [only] = closure.signatures {
            return vec![only];
        }
        let kind = |value: Value<'a>| match self.plain(self.non_nullish(value)).widened() {
            plain @ (Value::List(_) | Value::String | Value::Object(_)) => {
                Some(std::mem::discriminant(&plain))
            }
            _ => None,
        };
        let wanted = |function: &'a Function<'a>| {
            let scope = self.generic_scope(function, closure.scope, &[], |_| Value::Any);
            kind(self.ty(function.params.first()?.ty.as_ref()?, scope))
        };
        let given = kind(call.arg(0));
        let required = |function: &Function| {
            function.params.iter().filter(|it| it.presence == Presence::One).count()
        };
        let possible =
            closure.signatures.iter().filter(|function| required(function) <= call.args.len());
        let mut fitting: Vec<_> = match given {
            Some(_) => possible
                .filter(|function| wanted(function).is_none_or(|it| Some(it) == given))
                .take(1)
                .collect(),
            None => {
                itertools::Itertools::unique_by(possible, |function| wanted(function)).collect()
            }
        };
        if fitting.is_empty() {
            fitting.extend(closure.signatures.last());
        }
        fitting
    }
}
