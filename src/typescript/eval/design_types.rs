//! The classes that `emitDecoratorMetadata` writes for the types of decorated code.

use itertools::Itertools;

use super::{Evaluator, Scope};
use crate::typescript::files::Loc;
use crate::typescript::library::Space;
use crate::typescript::syntax::{ClassMemberKind, Function, Type, TypeRef};
use crate::typescript::value::*;

const OBJECT: &str = "Object";

/// A parameter of a constructor or a method.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    /// The class that stands for its type at run time.
    pub class: Value<'a>,
    pub ty: Value<'a>,
}

impl<'a> Evaluator<'a> {
    /// What the compiler notes under `design:type` and `design:paramtypes`.
    pub(super) fn emitted_metadata(
        &self,
        key: &str,
        target: Value<'a>,
        member: Option<&'a str>,
    ) -> Option<Value<'a>> {
        match key {
            "design:paramtypes" => {
                let classes = self.parameters_of(target, member).into_iter().map(|it| it.class);
                Some(self.list_of(classes))
            }
            "design:type" => Some(self.field_class(target, member?).unwrap_or(Value::UNKNOWN)),
            "design:returntype" => Some(Value::UNKNOWN),
            _ => None,
        }
    }

    /// Those of a class's constructor, or of this method.
    pub fn parameters_of(&self, class: Value<'a>, method: Option<&'a str>) -> Vec<Parameter<'a>> {
        let Some((function, scope)) = self.signature_in(class, method) else { return Vec::new() };
        let each = |ty: Option<&'a Type<'a>>| Parameter {
            class: ty.map_or(Value::Global(OBJECT), |it| {
                self.lazy_in(self.new_type_task(), move |ev| ev.design_class(it, scope))
            }),
            ty: ty.map_or(Value::Any, |it| self.lazy_type(it, scope)),
        };
        function.params.iter().map(|it| each(it.ty.as_ref())).collect()
    }

    fn signature_in(
        &self,
        class: Value<'a>,
        method: Option<&'a str>,
    ) -> Option<(&'a Function<'a>, &'a Scope<'a>)> {
        let class = self.class_of(class)?;
        let Some(name) = method else {
            return self
                .lineage(class)
                .find_map(|it| Some((it.syntax.constructor?.first()?, it.scope)));
        };
        let (member, owner) = self.find_member(class, name, false)?;
        let ClassMemberKind::Method(all) = member.kind else { return None };
        Some((all.first()?, owner.scope))
    }

    /// The methods of a class's instances, its own first, each with its place.
    pub fn methods_of(&self, class: Value<'a>) -> Vec<(&'a str, Loc<'a>)> {
        let own = |class: &'a Class<'a>| {
            class.syntax.members.iter().filter(|it| !it.is_static).filter_map(|it| match it.kind {
                ClassMemberKind::Method(all) => Some((it.name, class.scope.at(all.first()?.pos))),
                _ => None,
            })
        };
        self.classes_of(class).into_iter().flat_map(own).unique_by(|it| it.0).collect()
    }

    /// The class that stands for the type of a field.
    pub fn field_class(&self, class: Value<'a>, name: &str) -> Option<Value<'a>> {
        let (member, owner) = self.find_member(self.class_of(class)?, name, false)?;
        let ClassMemberKind::Field { ty, .. } = &member.kind else { return None };
        Some(ty.as_ref().map_or(Value::Global(OBJECT), |it| self.design_class(it, owner.scope)))
    }

    fn design_class(&self, ty: &'a Type<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match ty {
            Type::Union(cases) => {
                let is_strict =
                    self.sources.compilation(scope.module.source.folder()).has_strict_nulls;
                let kept = cases
                    .iter()
                    .filter(|it| is_strict || !matches!(it, Type::Null | Type::Undefined));
                let classes = kept.map(|it| self.design_class(it, scope)).collect_vec();
                classes
                    .into_iter()
                    .reduce(|a, b| if a.is(b) { a } else { Value::Global(OBJECT) })
                    .unwrap_or(Value::Undefined)
            }
            Type::Ref(reference) if let Some(class) = self.named_class(reference, scope) => class,
            Type::Null | Type::Undefined | Type::Never => Value::Undefined,
            Type::Array(_) | Type::Tuple(_) => Value::Global("Array"),
            Type::Any | Type::Object(_) | Type::Intersection(_) | Type::Mapped(_) => {
                Value::Global(OBJECT)
            }
            _ => {
                let name = |case| match self.force(case).widened() {
                    Value::String => "String",
                    Value::Number => "Number",
                    Value::Boolean => "Boolean",
                    Value::List(_) => "Array",
                    Value::Function(_) => "Function",
                    _ => OBJECT,
                };
                let cases = self.cases(self.ty(ty, scope)).into_iter();
                Value::Global(cases.map(name).all_equal_value().unwrap_or(OBJECT))
            }
        }
    }

    /// Where a type's name is that of a class too, or may be, as one of a package.
    fn named_class(&self, reference: &'a TypeRef<'a>, scope: &'a Scope<'a>) -> Option<Value<'a>> {
        let ([first, rest @ ..], None) = (reference.path, reference.module) else { return None };
        if scope.type_argument(first).is_some() {
            return Some(Value::Global(OBJECT));
        }
        let top =
            || Some(self.found_value(self.find_top_level(scope.module, first, Space::Value)?));
        let at = scope.at(reference.pos);
        let global = || Some(self.global(first, at)).filter(|it| matches!(it, Value::Global(_)));
        let holder = scope.variable(first).map(Slot::get).or_else(top).or_else(global)?;
        let named = self.force(rest.iter().fold(holder, |it, name| self.member(it, name, at)));
        matches!(named, Value::Class(_) | Value::Native(_) | Value::Global(_) | Value::Unknown(_))
            .then_some(named)
    }
}
