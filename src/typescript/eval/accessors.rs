//! The setters and getters of classes, where code does not simply read one by its name.

use super::{Evaluator, Props};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{ClassMember, ClassMemberKind};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    /// The class of an instance or a class itself, with whether its static members are meant.
    fn side_of(&self, holder: Value<'a>) -> Option<(&'a Class<'a>, bool)> {
        match if let Value::Cell(_) = holder { holder } else { self.force(holder) } {
            Value::Class(class) => Some((class, true)),
            Value::Instance(instance) => Some((instance.class, false)),
            _ => None,
        }
    }

    /// With the classes that declare them, nearest first.
    fn setters(
        &self,
        holder: Value<'a>,
    ) -> impl Iterator<Item = (&'a ClassMember<'a>, &'a Class<'a>)> {
        self.side_of(holder).into_iter().flat_map(move |(class, is_static)| {
            let all = self
                .lineage(class)
                .flat_map(|it| it.syntax.setters.iter().map(move |setter| (setter, it)));
            // A field hides a setter of the same name.
            let is_hidden = move |name| {
                let nearest = self.find_member(class, name, is_static);
                nearest.is_some_and(|(it, _)| matches!(it.kind, ClassMemberKind::Field { .. }))
            };
            all.filter(move |(it, _)| it.is_static == is_static && !is_hidden(it.name))
        })
    }

    pub(super) fn has_setter(&self, holder: Value<'a>, name: &str) -> bool {
        self.setters(holder).any(|(it, _)| it.name == name)
    }

    pub(super) fn run_setter(
        &self,
        holder: Value<'a>,
        name: &'a str,
        value: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let this = self.force(holder);
        let Some((setter, owner)) = self.setters(this).find(|(it, _)| it.name == name) else {
            return Value::Undefined;
        };
        // What is kept under its name would hide the getter.
        if self.field(self.assigned_fields(this), name).is_some() {
            self.changed(this, &|object| {
                let mut props = Props::of(object);
                props.remove(name);
                props
            });
        }
        self.apply(self.member_value(setter, owner, this, at), &[value], at)
    }

    /// Runs the setters that `Object.assign` meets.
    pub(in crate::typescript) fn run_setters(
        &self,
        holder: Value<'a>,
        sources: &[Value<'a>],
        at: Loc<'a>,
    ) {
        for (&ClassMember { name, .. }, _) in self.setters(holder) {
            let mut given = Props::literal();
            sources.iter().for_each(|source| self.spread_into(&mut given, *source));
            let set = |value| self.run_setter(holder, name, value, at);
            match given.get(name).copied() {
                Some(prop) if !prop.optional => set(prop.value),
                Some(prop) => self.maybe(|| set(prop.value)),
                None if given.rest.is_some() => self.maybe(|| set(Value::UNKNOWN)),
                None => continue,
            };
        }
    }

    /// A member by a key that is not known. Any getter may be meant, such as one that makes a server.
    pub(super) fn any_getter(&self, holder: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let Some((class, is_static)) = self.side_of(holder) else { return Value::UNKNOWN };
        let members = self.lineage(class).flat_map(|it| it.syntax.members);
        let getters = members.filter(|it| {
            it.is_static == is_static && matches!(it.kind, ClassMemberKind::Getter(_))
        });
        let read = getters.map(|it| self.maybe(|| self.member(holder, it.name, at)));
        self.union(read.chain([Value::UNKNOWN]).collect::<Vec<_>>())
    }
}
