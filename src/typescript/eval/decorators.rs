//! Runs a class's decorators, in the standard's form or in that of `experimentalDecorators`.

use super::{Evaluator, Props, Reach};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{ClassMember, ClassMemberKind, Expr, Function};
use crate::typescript::value::*;

struct Decorating<'e, 'a> {
    ev: &'e Evaluator<'a>,
    class: &'a Class<'a>,
    is_legacy: bool,
    at: Loc<'a>,
}

impl<'a> Evaluator<'a> {
    /// The class as its decorators leave it.
    pub(super) fn decorate(&self, class: &'a Class<'a>) -> Value<'a> {
        let (syntax, at) = (class.syntax, class.scope.at(class.syntax.pos));
        let has_some = |it: &&ClassMember| {
            !it.decorators.is_empty() || signature(it).is_some_and(has_decorated)
        };
        let members: Vec<_> = syntax.members.iter().filter(has_some).collect();
        let constructor = syntax.constructor.map(|it| &it[0]).filter(|it| has_decorated(it));
        if members.is_empty() && constructor.is_none() && syntax.decorators.is_empty() {
            return Value::Class(class);
        }
        let is_legacy = self.libraries.iter().any(|it| it.needs_legacy_decorators())
            || at.source.package.is_some()
            || self.sources.compilation(at.source.folder()).has_legacy_decorators;
        let decorating = Decorating { ev: self, class, is_legacy, at };
        let replaced = members.into_iter().filter_map(|it| Some((it, decorating.member(it)?)));
        class.decorated.set(self.alloc_slice(&replaced.collect::<Vec<_>>()));
        let own = Value::Class(class);
        constructor.into_iter().for_each(|it| decorating.parameters(it, own, Value::Undefined));
        decorating.decorators(syntax.decorators).fold(own, |class, decorator| {
            let args = [class, decorating.context("class", Value::String, false)];
            // One that is not followed has escaped, and the class keeps what it declares.
            match self.apply(decorator, &args[..2 - usize::from(is_legacy)], at) {
                replacement @ Value::Class(_) => replacement,
                _ => class,
            }
        })
    }

    /// What reading a member gives, where a decorator has replaced it.
    pub(super) fn decorated_member(
        &self,
        member: &'a ClassMember<'a>,
        owner: &'a Class<'a>,
        this: Value<'a>,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let (_, value) = owner.decorated.get().iter().find(|(it, _)| std::ptr::eq(*it, member))?;
        let bound = self.bound(*value, this);
        Some(if let ClassMemberKind::Getter(_) = member.kind {
            self.apply(bound, &[], at)
        } else {
            bound
        })
    }

    fn bound(&self, function: Value<'a>, this: Value<'a>) -> Value<'a> {
        match function {
            Value::Function(it) => {
                Value::Function(self.alloc(Closure { this: it.this.or(Some(this)), ..*it }))
            }
            Value::Unknown(Some(Gap { kind: GapKind::Wrapper(it), .. })) => {
                self.wrapper(Wrapper { inner: self.bound(it.inner, this), ..**it })
            }
            other => other,
        }
    }
}

fn signature<'a>(member: &ClassMember<'a>) -> Option<&'a Function<'a>> {
    match member.kind {
        ClassMemberKind::Method(all) | ClassMemberKind::Getter(all) => all.first(),
        ClassMemberKind::Field { .. } => None,
    }
}

fn has_decorated(function: &Function) -> bool {
    function.params.iter().any(|it| !it.decorators.is_empty())
}

impl<'a> Decorating<'_, 'a> {
    /// They are evaluated from the top, and applied from the bottom.
    fn decorators(&self, all: &'a [Expr<'a>]) -> impl Iterator<Item = Value<'a>> {
        all.iter()
            .map(|it| self.ev.expr(it, self.class.scope))
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
    }

    fn literal(&self, props: &[(&'a str, Value<'a>)]) -> Value<'a> {
        let mut literal = Props::literal();
        props.iter().for_each(|(name, value)| literal.set(Prop::new(name, *value)));
        self.ev.cell(literal.finish(self.ev))
    }

    fn context(&self, kind: &'a str, name: Value<'a>, is_static: bool) -> Value<'a> {
        // An initializer may rebind or replace what it decorates, which is not followed.
        let later = self.ev.function(|ev, call| {
            ev.escape(Value::UNKNOWN, call.args, Reach::empty(), call.at);
            Value::Undefined
        });
        let metadata = self.ev.record(Value::UNKNOWN);
        self.literal(&[
            ("kind", Value::Str(kind)),
            ("name", name),
            ("static", Value::Bool(is_static)),
            ("metadata", metadata),
            ("addInitializer", later),
        ])
    }

    fn parameters(&self, function: &'a Function<'a>, target: Value<'a>, key: Value<'a>) {
        for (position, param) in function.params.iter().enumerate().rev() {
            for decorator in self.decorators(param.decorators) {
                self.ev.apply(decorator, &[target, key, Value::Num(position as f64)], self.at);
            }
        }
    }

    /// What stands in a member's place afterwards, if that is something else.
    fn member(&self, member: &'a ClassMember<'a>) -> Option<Value<'a>> {
        let (ev, key, scope) = (self.ev, Value::Str(member.name), self.class.scope);
        let target = match member.is_static {
            true => Value::Class(self.class),
            false => Value::Instance(ev.instance(self.class)),
        };
        signature(member).into_iter().for_each(|it| self.parameters(it, target, key));
        let (kind, place, signatures) = match member.kind {
            ClassMemberKind::Method(all) => ("method", "value", all),
            ClassMemberKind::Getter(all) => ("getter", "get", all),
            ClassMemberKind::Field { .. } => return self.field(member, target),
        };
        let first = Value::Function(ev.alloc(Closure {
            signatures,
            scope,
            this: None,
            declared: None,
            members: None,
        }));
        let last = self.decorators(member.decorators).fold(first, |inner, decorator| {
            let descriptor = self.literal(&[(place, inner)]);
            let args = match self.is_legacy {
                true => &[target, key, descriptor][..],
                false => &[inner, self.context(kind, key, member.is_static)],
            };
            match ev.resolve(ev.apply(decorator, args, self.at)) {
                unknown if unknown.is_open() => {
                    ev.wrapper(Wrapper { inner, maker: unknown.unknown_part(), keeps_type: true })
                }
                Value::Undefined => ev.member(descriptor, place, self.at),
                given if self.is_legacy => ev.field(given, place).unwrap_or(Value::UNKNOWN),
                given => given,
            }
        });
        (!last.is(first)).then_some(last)
    }

    /// A field's decorator may give a function that makes another value of its first.
    fn field(&self, member: &'a ClassMember<'a>, target: Value<'a>) -> Option<Value<'a>> {
        let key = Value::Str(member.name);
        let args = match self.is_legacy {
            true => [target, key],
            false => [Value::Undefined, self.context("field", key, member.is_static)],
        };
        let results =
            self.decorators(member.decorators).map(|it| self.ev.apply(it, &args, self.at));
        let replacing = results.filter(|it| matches!(it, Value::Function(_) | Value::Cell(_)));
        (replacing.count() > 0).then_some(Value::UNKNOWN)
    }
}
