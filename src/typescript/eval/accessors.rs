//! The setters and getters of classes, where code does not simply read one by its name.

use super::{Evaluator, Props};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{COMPUTED_NAME, ClassMember, ClassMemberKind};
use crate::typescript::value::*;

/// Where an assignment looks for setters: a class, and whether its static members are meant.
pub(super) type Side<'a> = (&'a Class<'a>, bool);

impl<'a> Evaluator<'a> {
    /// That of an instance, or of a class itself.
    pub(super) fn side_of(&self, holder: Value<'a>) -> Option<Side<'a>> {
        match if let Value::Cell(_) = holder { holder } else { self.force(holder) } {
            Value::Class(class) => Some((class, true)),
            Value::Instance(instance) => Some((instance.class, false)),
            _ => None,
        }
    }

    /// With the classes that declare them, nearest first.
    fn setters(
        &self,
        (class, is_static): Side<'a>,
    ) -> impl Iterator<Item = (&'a ClassMember<'a>, &'a Class<'a>)> {
        let all = self
            .lineage(class)
            .flat_map(|it| it.syntax.setters.iter().map(move |setter| (setter, it)));
        // A field hides a setter of the same name.
        let is_hidden = move |name| {
            let nearest = self.find_member(class, name, is_static);
            nearest.is_some_and(|(it, _)| matches!(it.kind, ClassMemberKind::Field { .. }))
        };
        all.filter(move |(it, _)| it.is_static == is_static && !is_hidden(it.name))
    }

    pub(super) fn has_setters(&self, side: Option<Side<'a>>) -> bool {
        side.is_some_and(|it| self.setters(it).next().is_some())
    }

    /// Runs the setter that an assignment to `name` meets, or else `store`. `None` may be any name.
    pub(super) fn set_or_store(
        &self,
        (this, side): (Value<'a>, Option<Side<'a>>),
        name: Option<&'a str>,
        value: Value<'a>,
        at: Loc<'a>,
        store: &dyn Fn(),
    ) {
        let setters = side.into_iter().flat_map(|it| self.setters(it));
        let may_be_meant = |own| own == COMPUTED_NAME || name.is_none_or(|it| it == own);
        let meant: Vec<_> = setters.filter(|(it, _)| may_be_meant(it.name)).collect();
        self.run_any_setter(&meant, name, store, &|setter, owner| {
            let this = self.force(this);
            // What is kept under its name would hide the getter.
            if self.field(self.assigned_fields(this), setter.name).is_some() {
                self.changed(this, &|object| {
                    let mut props = Props::of(object);
                    props.remove(setter.name);
                    props
                });
            }
            self.apply(self.member_value(setter, owner, this, at), &[value], at)
        });
    }

    fn run_any_setter(
        &self,
        setters: &[(&'a ClassMember<'a>, &'a Class<'a>)],
        name: Option<&str>,
        store: &dyn Fn(),
        run: &dyn Fn(&'a ClassMember<'a>, &'a Class<'a>) -> Value<'a>,
    ) -> Value<'a> {
        match setters {
            [] => store(),
            [(setter, owner), ..] if name == Some(setter.name) => _ = run(setter, owner),
            [(setter, owner), others @ ..] => {
                self.fork(|| run(setter, owner), || self.run_any_setter(others, name, store, run));
            }
        }
        Value::Undefined
    }

    /// Runs the setters that `Object.assign` meets.
    pub(in crate::typescript) fn run_setters(
        &self,
        holder: Value<'a>,
        sources: &[Value<'a>],
        at: Loc<'a>,
    ) {
        let side = self.side_of(holder);
        if !self.has_setters(side) {
            return;
        }
        let mut given = Props::literal();
        sources.iter().for_each(|source| self.spread_into(&mut given, *source));
        let set = |name, value| {
            self.set_or_store((holder, side), name, value, at, &|| {});
            Value::Undefined
        };
        if given.rest.is_some() {
            set(None, Value::UNKNOWN);
        }
        for &mut Prop { name, value, optional, .. } in given.iter_mut() {
            _ = if optional {
                self.maybe(|| set(Some(name), value))
            } else {
                set(Some(name), value)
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
