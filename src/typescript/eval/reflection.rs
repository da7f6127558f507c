//! What a library learns of a class at run time, and the classes that it makes of others.

use std::cell::Cell;

use itertools::Itertools;

use super::{Call, Evaluator, Props};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{self, ClassMember, ClassMemberKind, Pattern};
use crate::typescript::value::*;

/// A field, a method or an accessor of a class's instances.
pub struct Member<'a> {
    pub name: &'a str,
    pub is_field: bool,
    pub doc: Option<&'a str>,
    /// What it holds after `new` with no arguments.
    pub initial: Value<'a>,
}

/// The fields that a class takes from another.
pub struct Borrowed<'a, 'k> {
    pub class: Value<'a>,
    pub keeps: &'k dyn Fn(&'a str) -> bool,
    pub is_optional: bool,
}

impl<'a> Evaluator<'a> {
    /// A class and its ancestors, nearest first.
    pub fn classes_of(&self, value: Value<'a>) -> Vec<&'a Class<'a>> {
        self.class_of(value).into_iter().flat_map(|it| self.lineage(it)).collect()
    }

    /// Where a method is declared, or else its class.
    pub fn method_place(&self, class: Value<'a>, name: &str) -> Option<Loc<'a>> {
        let (member, owner) = self.find_member(self.class_of(class)?, name, false)?;
        let own = if let ClassMemberKind::Method([it, ..]) = member.kind { Some(it) } else { None };
        Some(owner.scope.at(own.map_or(owner.syntax.pos, |it| it.pos)))
    }

    /// Those of the farthest ancestor come first.
    pub fn members_of(&self, class: &'a Class<'a>) -> Vec<Member<'a>> {
        let lineage = self.lineage(class).collect_vec();
        let declared = lineage
            .iter()
            .rev()
            .flat_map(|it| it.syntax.members.iter().chain(it.syntax.setters))
            .filter(|it| !it.is_static && !it.name.starts_with('#'));
        let assigned = self.assigned_by_constructor(class);
        let names = declared.map(|it| it.name).chain(assigned.iter().map(|it| it.name));
        let member = |name| {
            let nearest = self.find_member(class, name, false).map(|(it, _)| it);
            let assigned = assigned.iter().find(|it| it.name == name);
            Member {
                name,
                is_field: nearest.map_or(assigned.is_some(), is_field),
                doc: nearest.and_then(|it| it.doc),
                initial: match assigned {
                    Some(it) if !it.optional => it.value,
                    Some(it) => self.union([it.value, self.initializer(class, name)]),
                    None => self.initializer(class, name),
                },
            }
        };
        names.unique().map(member).collect()
    }

    fn assigned_by_constructor(&self, class: &'a Class<'a>) -> &'a [Prop<'a>] {
        if self.lineage(class).all(|it| it.syntax.constructor.is_none()) {
            return &[];
        }
        let call = Call::new(&[], class.scope.at(class.syntax.pos));
        let built = || self.deep_copy(self.assigned_fields(self.construct(class, &call)));
        if let Value::Object(state) = self.on_data(built) { state.props } else { &[] }
    }

    fn initializer(&self, class: &'a Class<'a>, name: &str) -> Value<'a> {
        let mut may_be_reset = false;
        for owner in self.lineage(class) {
            let own = owner.syntax.members.iter().find(|it| it.name == name && !it.is_static);
            match own.map(|it| &it.kind) {
                Some(ClassMemberKind::Field { init: Some(init), .. }) => {
                    let scope = self.with_variables(owner.scope, &["this"]);
                    let this = Value::Instance(self.instance(class));
                    self.declare(&Pattern::Name("this"), this, scope);
                    let value = self.deep_copy(self.expr(init, scope));
                    return if may_be_reset { self.or_undefined(value) } else { value };
                }
                Some(_) => {
                    let folder = owner.scope.module.source.folder();
                    may_be_reset |= self.sources.compilation(folder).defines_fields;
                }
                None => {}
            }
        }
        Value::Undefined
    }

    /// A class with some fields of others, and none of their methods or metadata.
    pub fn class_of_fields(&self, sources: &[Borrowed<'a, '_>]) -> Value<'a> {
        let mut lineages = Vec::new();
        let mut parent = None;
        for source in sources {
            let Some(class) = self.class_of(source.class) else {
                return self.force(source.class).unknown_part();
            };
            parent = parent.or(self.class_root(class).filter(|it| it.is_open()));
            lineages.extend(self.lineage(class).map(|it| (it, source)));
        }
        // Each field needs the scope in which it is written, so each class has its own copy.
        for (class, source) in lineages.into_iter().rev() {
            let own = class.syntax.members.iter();
            let kept = own.filter(|it| is_field(it) && !it.is_static && (source.keeps)(it.name));
            let mut members = kept.copied().collect_vec();
            for member in &mut members {
                if let ClassMemberKind::Field { optional, .. } = &mut member.kind {
                    *optional |= source.is_optional;
                }
            }
            let syntax = self.alloc(syntax::Class {
                type_params: &[],
                constructor: None,
                members: self.alloc_slice(&members),
                setters: &[],
                fixed_fields: &[],
                ..*class.syntax
            });
            let copy = Class { syntax, scope: class.scope, parent, decorated: Cell::new(&[]) };
            parent = Some(Value::Class(self.alloc(copy)));
        }
        parent.unwrap_or(Value::UNKNOWN)
    }

    /// The keys of an instance or an object, whatever its `toJSON` gives.
    pub fn own_fields(&self, value: Value<'a>) -> Props<'a> {
        if let Value::Instance(instance) = self.force(value) {
            return self.instance_fields(instance);
        }
        let mut props = Props::literal();
        self.spread_into(&mut props, value);
        props
    }

    /// A declared type that stands for what a library makes of another.
    pub fn derived_type(
        &self,
        like: &'a Named<'a>,
        class: Option<Value<'a>>,
        body: impl Fn(&Evaluator<'a>, Value<'a>) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        let own =
            class.and_then(|it| Some((self.class_name(it)?, *self.declarations(it).first()?)));
        let (name, at) = own.unwrap_or((like.name, like.at));
        let work =
            move |ev: &Evaluator<'a>| ev.on_data(|| ev.deep_copy(body(ev, ev.resolve(like.body))));
        let body = self.lazy_in(self.new_type_task(), work);
        let doc = like.doc.filter(|_| own.is_none());
        Value::Named(self.alloc(Named { name, at, body, doc, args: like.args }))
    }
}

fn is_field(member: &ClassMember) -> bool {
    matches!(member.kind, ClassMemberKind::Field { .. })
}
