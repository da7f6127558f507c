//! `reflect-metadata`, in which decorators note things on classes and their members.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::scope::Names;
use super::{Call, Evaluator, Scope, decided};
use crate::typescript::builtins::Symbol;
use crate::typescript::value::*;

/// The key under which a class or a member has a decorator that is not followed.
const UNREAD: &str = "~unread";

/// A class, its prototype or a function, by the addresses of its code and its scope.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Owner<'a> {
    code: usize,
    scope: usize,
    is_prototype: bool,
    member: Option<&'a str>,
}

#[derive(Default)]
pub struct Metadata<'a>(RefCell<FxHashMap<Owner<'a>, Vec<(Value<'a>, Value<'a>)>>>);

/// A class is the same one whatever its type arguments are.
fn defining_scope<'a>(scope: &'a Scope<'a>) -> usize {
    let is_class_own = |it: &&Scope| {
        it.parent.is_some()
            && matches!(it.names, Names::TypeArguments(_) | Names::Variables(["super"], _))
    };
    scope.chain().find(|it| !is_class_own(it)).map_or(0, address)
}

impl<'a> Evaluator<'a> {
    /// A target and those that it inherits from, nearest first.
    fn owners(&self, target: Value<'a>, member: Option<&'a str>) -> Vec<Owner<'a>> {
        let owner = |code, scope, is_prototype| Owner {
            code,
            scope: defining_scope(scope),
            is_prototype,
            member,
        };
        let all = |class, is_prototype| {
            self.lineage(class)
                .map(|it| owner(address(it.syntax), it.scope, is_prototype))
                .collect()
        };
        match self.force(target) {
            Value::Class(class) => all(class, false),
            Value::Instance(instance) => all(instance.class, true),
            Value::Function(function) => vec![owner(function.code(), function.scope, false)],
            Value::Unknown(Some(Gap { kind: GapKind::Wrapper(it), .. })) => {
                self.owners(it.inner, member)
            }
            _ => Vec::new(),
        }
    }

    /// Whether two keys or tokens are surely the same.
    pub fn is_same_key(&self, a: Value<'a>, b: Value<'a>) -> bool {
        match [a, b].map(|it| self.force(it)).map(|it| it.constant().unwrap_or(it)) {
            [Value::Class(a), Value::Class(b)] => {
                std::ptr::eq(a.syntax, b.syntax)
                    && defining_scope(a.scope) == defining_scope(b.scope)
            }
            [a, b]
                if let [Some(Symbol(Some(a))), Some(Symbol(Some(b)))] =
                    [a, b].map(Value::downcast) =>
            {
                a == b
            }
            [a, b] => a.is(b) && (!a.is_open() || a.gap().is_some()) && !a.is(Value::String),
        }
    }

    fn entries_of(&self, owners: &[Owner<'a>]) -> Vec<(Value<'a>, Value<'a>)> {
        let all = self.metadata.0.borrow();
        owners.iter().filter_map(|it| all.get(it)).flat_map(|it| it.iter().rev()).copied().collect()
    }

    fn find_metadata(&self, owners: &[Owner<'a>], key: Value<'a>) -> Option<Value<'a>> {
        let mut entries = self.entries_of(owners).into_iter();
        entries.find(|(own, _)| self.is_same_key(*own, key)).map(|(_, value)| value)
    }

    /// What a decorator has noted under a key, on a target or on one that it inherits from.
    pub fn metadata(
        &self,
        key: &'a str,
        target: Value<'a>,
        member: Option<&'a str>,
    ) -> Option<Value<'a>> {
        self.find_metadata(&self.owners(target, member), Value::Str(key))
    }

    fn define_metadata(
        &self,
        key: Value<'a>,
        value: Value<'a>,
        target: Value<'a>,
        member: Option<&'a str>,
    ) {
        // Other requests would see it, or not, by the order in which they are read.
        if let Some(owner) = self.owners(target, member).first().filter(|_| !self.in_handler()) {
            self.metadata
                .0
                .borrow_mut()
                .entry(*owner)
                .or_default()
                .push((self.resolve(key), value));
        }
    }

    /// Notes a call that is not followed, where it has the form of a decorator's.
    pub(super) fn note_unread_decorator(&self, cause: Value<'a>, call: &Call<'a>) {
        let key = match (call.arg(0), call.arg(2)) {
            (Value::Class(_) | Value::Instance(_), position @ Value::Num(_)) => position,
            (Value::Class(_), _) if call.args.len() == 1 => Value::Str(UNREAD),
            (Value::Instance(_), _) if call.args.len() > 1 => Value::Str(UNREAD),
            _ => return,
        };
        self.define_metadata(key, cause, call.arg(0), self.text(call.arg(1)));
    }

    /// What stands for a decorator that is not followed, of a class, a member or a parameter.
    pub fn unread_decorator(
        &self,
        target: Value<'a>,
        member: Option<&'a str>,
        parameter: Option<usize>,
    ) -> Option<Value<'a>> {
        let key = parameter.map_or(Value::Str(UNREAD), |it| Value::Num(it as f64));
        self.find_metadata(&self.owners(target, member), key)
    }

    /// The functions that the package adds to `Reflect`.
    pub(in crate::typescript) fn metadata_function(
        &self,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let (key, value) = (call.arg(0), call.arg(1));
        Some(match name {
            "defineMetadata" => {
                self.define_metadata(key, value, call.arg(2), self.text(call.arg(3)));
                Value::Undefined
            }
            "metadata" => self.function(move |ev, call| {
                ev.define_metadata(key, value, call.arg(0), ev.text(call.arg(1)));
                Value::Undefined
            }),
            "getMetadata" | "getOwnMetadata" => self.read_metadata(name.contains("Own"), call),
            "hasMetadata" | "hasOwnMetadata" => {
                let found = self.read_metadata(name.contains("Own"), call);
                decided((!found.is_open()).then(|| !found.is(Value::Undefined)))
            }
            _ => return None,
        })
    }

    fn read_metadata(&self, is_own: bool, call: &Call<'a>) -> Value<'a> {
        let (key, member) = (self.force(call.arg(0)), self.text(call.arg(2)));
        let is_known = (key.constant().is_some()
            || key.is_opaque()
            || matches!(key, Value::Class(_) | Value::Function(_)))
            && (member.is_some() || call.arg(2).is_nullish());
        self.map_cases(call.arg(1), &|target| {
            let mut owners = self.owners(target, member);
            owners.truncate(if is_own { 1 } else { usize::MAX });
            let emitted = || self.emitted_metadata(self.text(key)?, target, member);
            let absent =
                if is_known && !owners.is_empty() { Value::Undefined } else { Value::UNKNOWN };
            self.find_metadata(&owners, key).or_else(emitted).unwrap_or(absent)
        })
    }
}
