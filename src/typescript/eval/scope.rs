//! The names that a piece of code can see.

use itertools::Itertools;

use super::{Evaluator, Module};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{Pos, Table, TypeDecl};
use crate::typescript::value::*;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// `None` at the top level, whose names the module holds.
    pub(in crate::typescript) parent: Option<&'a Scope<'a>>,
    pub(in crate::typescript) module: &'a Module<'a>,
    pub(super) names: Names<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Names<'a> {
    Variables(&'a [&'a str], &'a [Slot<'a>]),
    Types(Table<'a, TypeDecl<'a>>),
    TypeArguments(&'a [(&'a str, Value<'a>)]),
}

impl<'a> Scope<'a> {
    pub(super) fn top(module: &'a Module<'a>) -> Self {
        Scope { parent: None, module, names: Names::TypeArguments(&[]) }
    }

    pub fn at(&self, pos: Pos) -> Loc<'a> {
        Loc { source: self.module.source, pos }
    }

    pub(super) fn is_within(&'a self, outer: &Scope<'a>) -> bool {
        self.chain().any(|it| std::ptr::eq(it, outer))
    }

    pub(super) fn chain(&'a self) -> impl Iterator<Item = &'a Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    pub(in crate::typescript) fn variable(&'a self, name: &str) -> Option<&'a Slot<'a>> {
        self.chain().find_map(|scope| match scope.names {
            Names::Variables(names, slots) => {
                names.iter().position(|it| is_same_text(it, name)).map(|at| &slots[at])
            }
            _ => None,
        })
    }

    pub(in crate::typescript) fn variables(&'a self) -> impl Iterator<Item = &'a Slot<'a>> {
        self.chain().flat_map(|scope| match scope.names {
            Names::Variables(_, slots) => slots,
            _ => &[],
        })
    }

    pub(super) fn holds_request(&'a self) -> bool {
        self.variables().any(|slot| slot.value.get().is_request())
    }

    pub(in crate::typescript) fn type_argument(&'a self, name: &str) -> Option<Value<'a>> {
        self.chain().find_map(|scope| match scope.names {
            Names::TypeArguments(all) => {
                all.iter().find(|(it, _)| *it == name).map(|(_, value)| *value)
            }
            _ => None,
        })
    }

    pub(in crate::typescript) fn local_type(&'a self, name: &str) -> Option<Declaration<'a>> {
        self.chain().find_map(|scope| match scope.names {
            Names::Types(types) => {
                types.position(name).map(|_| Declaration { parts: types.all(name), scope })
            }
            _ => None,
        })
    }
}

impl<'a> Closure<'a> {
    /// The one function that was handed to the wrapper that made this one.
    pub fn wrapped(&self) -> Option<&'a Closure<'a>> {
        let is_local = |it: &Closure<'a>| it.is_nested() && self.scope.is_within(it.scope);
        let functions = || {
            self.scope
                .variables()
                .filter_map(|it| if let Value::Function(it) = it.get() { Some(it) } else { None })
        };
        let is_named = functions().any(|it| std::ptr::eq(it, self));
        functions().filter(|it| !is_named && it.arity() > 0 && !is_local(it)).exactly_one().ok()
    }
}

impl<'a> Evaluator<'a> {
    fn extend(&self, parent: &'a Scope<'a>, names: Names<'a>) -> &'a Scope<'a> {
        self.alloc(Scope { parent: Some(parent), module: parent.module, names })
    }

    pub(super) fn with_variables(
        &self,
        parent: &'a Scope<'a>,
        names: &'a [&'a str],
    ) -> &'a Scope<'a> {
        if names.is_empty() && parent.parent.is_some() {
            return parent;
        }
        let slots =
            self.arena.alloc_slice_fill_with(names.len(), |_| self.new_slot(Value::UNKNOWN, false));
        self.extend(parent, Names::Variables(names, slots))
    }

    pub(super) fn with_types(
        &self,
        parent: &'a Scope<'a>,
        types: Table<'a, TypeDecl<'a>>,
    ) -> &'a Scope<'a> {
        if types.0.is_empty() { parent } else { self.extend(parent, Names::Types(types)) }
    }

    pub(in crate::typescript) fn with_type_arguments(
        &self,
        parent: &'a Scope<'a>,
        arguments: &[(&'a str, Value<'a>)],
    ) -> &'a Scope<'a> {
        match arguments {
            [] => parent,
            _ => self.extend(parent, Names::TypeArguments(self.alloc_slice(arguments))),
        }
    }
}
