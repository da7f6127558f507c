//! What a package's `.d.ts` says of the values that its unread code gives.
//!
//! Such a value stays unknown to all that code does with it. It only carries a lazy type along, which
//! is worked out if it reaches a reply. So no package's types are fetched or read for anything else.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Call, Evaluator, Scope};
use crate::typescript::files::{Loc, Spot};
use crate::typescript::library::Space;
use crate::typescript::syntax::Expr;
use crate::typescript::value::*;

/// How code gets from a value to a part of it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Step<'a> {
    Await,
    Member(&'a str, Spot),
    /// With its arguments and type arguments.
    Call(Spot, SmallVec<[Identity<'a>; 2]>),
    /// A test has shown whether a field of it is set.
    Test(Spot, bool),
}

/// Each is made once, so that every route and trial has the same value. By the address of its whole.
pub type DeclaredParts<'a> = RefCell<FxHashMap<(usize, Step<'a>), Value<'a>>>;

impl<'a> Value<'a> {
    pub(super) fn declared(self) -> Option<&'a Declared<'a>> {
        match self {
            Value::Unknown(Some(Gap { kind: GapKind::Declared(it), .. })) => Some(it),
            _ => None,
        }
    }
}

impl<'a> Evaluator<'a> {
    fn with_type(
        &self,
        unread: Value<'a>,
        ty: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        let Some(gap) = unread.gap() else { return unread };
        // A large package's types must not use up the steps of the route that sends one.
        let ty = self.lazy_in(self.new_task(), ty);
        let kind = GapKind::Declared(self.alloc(Declared { unread, ty }));
        Value::Unknown(Some(self.alloc(Gap { kind, ..*gap })))
    }

    /// An export of the package that `unread` stands for, as the file `from` finds it.
    pub fn declared_export(
        &self,
        unread: Value<'a>,
        from: &'a str,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        let package = unread.gap().map(|it| it.kind).filter(|_| self.framework_types.is_none());
        let Some(GapKind::Package { name: specifier, .. }) = package else { return unread };
        self.with_type(unread, move |ev| {
            let file =
                ev.locate(from, specifier, Space::Type, at).ok().filter(|it| it.ends_with("ts"));
            file.and_then(|it| ev.export(ev.module(it), name)).unwrap_or(Value::UNKNOWN)
        })
    }

    /// A part of an unknown value, with the type that `follow` makes of that value's.
    pub(super) fn declared_part(
        &self,
        whole: Value<'a>,
        step: Step<'a>,
        follow: impl Fn(&Evaluator<'a>, Value<'a>) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        let Some(declared @ &Declared { unread, ty }) = whole.declared() else {
            return whole.unknown_part();
        };
        let part = move |ev: &Self| match ev.force(ty).is_open() {
            true => Value::UNKNOWN,
            false => follow(ev, ty),
        };
        let mut known = self.declared_parts.borrow_mut();
        let entry = known.entry((address(declared), step));
        *entry.or_insert_with(|| self.free_of_charge(|| self.with_type(unread, part)))
    }

    pub(super) fn declared_result(&self, callee: Value<'a>, call: &Call<'a>) -> Value<'a> {
        if callee.declared().is_none() {
            return callee.unknown_part();
        }
        // The request is over by the time that the type is needed, so only constants are kept.
        let args = self.arena.alloc_slice_fill_iter(
            call.args.iter().map(|it| it.constant().unwrap_or(Value::UNKNOWN)),
        );
        let call = Call { args, items: None, this: None, ..*call };
        let given = args.iter().chain(call.type_args).map(|it| it.identity()).collect();
        let step = Step::Call(call.at.spot(), given);
        self.declared_part(callee, step, move |ev, ty| ev.call(ty, &call))
    }

    /// A package's function that has used up its steps still gives what its import declares.
    pub(super) fn declared_past_limit(
        &self,
        callee: &Expr<'a>,
        scope: &'a Scope<'a>,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let Expr::Name(name, _) = *callee else { return None };
        let import =
            scope.module.body.imports.get(name).filter(|_| scope.variable(name).is_none())?;
        let package = self.unread_package(import.specifier, "", call.at);
        let function = self.declared_export(package, call.at.source.path, import.name?, call.at);
        let ty = self.declared_result(function, call).declared()?.ty;
        Some(self.with_type(self.too_complex(), move |_| ty))
    }

    /// As a reply holds it.
    pub(super) fn as_declared(&self, declared: &'a Declared<'a>) -> Value<'a> {
        self.lazy(move |ev| {
            let is_data = |case| {
                let plain = ev.force(case);
                !plain.is_open()
                    && !matches!(
                        plain,
                        Value::Promise(_)
                            | Value::Function(_)
                            | Value::Class(_)
                            | Value::Module(_)
                            | Value::Native(_)
                            | Value::Never
                    )
            };
            let cases = ev.cases(declared.ty);
            if !cases.is_empty() && cases.into_iter().all(is_data) {
                declared.ty
            } else {
                declared.unread
            }
        })
    }
}
