//! The abstract interpreter: lazy at the top level of a file, and on every path at once inside a
//! function.

mod annotations;
mod barrels;
mod budget;
mod calls;
mod classes;
mod expressions;
mod imports;
mod lists;
mod members;
mod modules;
mod narrowing;
mod objects;
mod operators;
mod paths;
mod patterns;
mod scope;
mod statements;
mod tables;
mod unions;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

pub use self::calls::{Call, UnreadCall};
pub use self::modules::{Found, Module, Site};
pub use self::objects::Props;
pub(super) use self::operators::{agreed, decided};
pub use self::scope::Scope;
use super::files::{Loc, Source, Sources};
use super::library::{Handle, Library, Space};
use super::value::*;
use crate::diagnostic::SourceError;

/// A module's address, and a name in it.
type ExportKey<'a> = (usize, &'a str, Space);

pub struct Evaluator<'a> {
    pub(super) arena: &'a Bump,
    pub sources: &'a Sources<'a>,
    libraries: Vec<&'a dyn Library<'a>>,
    /// What `process.cwd()` gives.
    pub(super) working_folder: &'a str,
    modules: RefCell<FxHashMap<&'a str, &'a Module<'a>>>,
    exports: RefCell<FxHashMap<ExportKey<'a>, Option<Found<'a>>>>,
    barrels: RefCell<FxHashMap<(usize, Space), Rc<barrels::Barrel<'a>>>>,
    pub(super) instantiated: RefCell<FxHashMap<(usize, Vec<Identity<'a>>), Value<'a>>>,
    /// What each merged intersection was made of.
    pub(super) merged_parts: RefCell<FxHashMap<Identity<'a>, &'a [Value<'a>]>>,
    pub(super) prelude: OnceCell<&'a Module<'a>>,
    pub(super) regexes: RefCell<FxHashMap<(&'a str, &'a str), Option<fancy_regex::Regex>>>,
    paths: paths::Paths<'a>,
    budget: budget::Budget,
    /// The first of the project's files that was needed and does not parse.
    broken: Cell<Option<&'a Source<'a>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        arena: &'a Bump,
        sources: &'a Sources<'a>,
        libraries: Vec<&'a dyn Library<'a>>,
        working_folder: &str,
    ) -> Self {
        Evaluator {
            arena,
            sources,
            libraries,
            working_folder: arena.alloc_str(working_folder),
            modules: RefCell::default(),
            exports: RefCell::default(),
            barrels: RefCell::default(),
            instantiated: RefCell::default(),
            merged_parts: RefCell::default(),
            prelude: OnceCell::new(),
            regexes: RefCell::default(),
            paths: paths::Paths::default(),
            budget: budget::Budget::default(),
            broken: Cell::new(None),
        }
    }

    /// Fails where a file that the evaluation needed does not parse.
    pub fn check(&self) -> Result<(), SourceError> {
        self.broken.get().and_then(Source::error).map_or(Ok(()), Err)
    }

    /// Keeps a value for the rest of the run. It is never dropped, so it must own nothing.
    pub fn keep<T>(&self, value: T) -> &'a T {
        self.spend_memory(size_of::<T>());
        self.arena.alloc(value)
    }

    pub fn keep_all<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.spend(values.len() / 4);
        self.spend_memory(size_of_val(values));
        self.arena.alloc_slice_copy(values)
    }

    pub fn keep_text(&self, text: &str) -> &'a str {
        self.spend_memory(text.len());
        self.arena.alloc_str(text)
    }

    pub(super) fn library(&self, handle: Handle) -> &'a dyn Library<'a> {
        self.libraries[usize::from(handle.library)]
    }

    pub fn gap(&self, cause: &str, remedy: &'static str, at: Loc<'a>) -> Value<'a> {
        Value::Unknown(Some(self.keep(Gap { cause: self.keep_text(cause), remedy, at: Some(at) })))
    }

    /// A value that is worked out when first needed, apart from whatever is running then.
    pub fn lazy(&self, work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a) -> Value<'a> {
        Value::Lazy(self.keep(Thunk { state: Cell::new(ThunkState::Pending(self.keep(work))) }))
    }

    /// Works out what is lazy. A name or a cell stays.
    #[inline]
    pub fn resolve(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Lazy(thunk) => self.run_thunk(thunk),
            Value::Placeholder(bound) => bound.get().unwrap_or(value),
            _ => value,
        }
    }

    fn run_thunk(&self, thunk: &'a Thunk<'a>) -> Value<'a> {
        match thunk.state.get() {
            ThunkState::Done(value) => value,
            ThunkState::Running => self.circular(),
            ThunkState::Pending(work) => {
                thunk.state.set(ThunkState::Running);
                let value = self.apart(|| self.nested(|| self.resolve(work(self))));
                thunk.state.set(ThunkState::Done(value));
                value
            }
        }
    }

    pub(super) fn circular(&self) -> Value<'a> {
        let remedy = "Break the cycle, or give it a plain type.";
        Value::Unknown(Some(self.keep(Gap { cause: "it is defined by itself", remedy, at: None })))
    }

    /// The content behind names, cells and laziness.
    #[inline]
    pub fn force(&self, value: Value<'a>) -> Value<'a> {
        match self.resolve(value) {
            Value::Cell(slot) => slot.get(),
            Value::Named(named) => self.force_named(named),
            other => other,
        }
    }

    fn force_named(&self, mut named: &'a Named<'a>) -> Value<'a> {
        for _ in 0..budget::MAX_DEPTH {
            match self.resolve(named.body) {
                Value::Named(next) => named = next,
                other => return self.force(other),
            }
        }
        self.circular()
    }

    /// As [`force`](Self::force), and a library's data as plain data.
    pub fn plain(&self, value: Value<'a>) -> Value<'a> {
        match self.force(value) {
            Value::Foreign(handle) => match self.library(handle).view(self, handle.id) {
                Some(view) => self.nested(|| self.plain(view)),
                None => Value::Foreign(handle),
            },
            other => other,
        }
    }

    /// The one string that a value is.
    pub fn text(&self, value: Value<'a>) -> Option<&'a str> {
        match self.force(value).constant()? {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(&self, value: Value<'a>) -> Option<f64> {
        match self.force(value).constant()? {
            Value::Num(number) => Some(number),
            _ => None,
        }
    }

    pub fn literal(&self, constant: Value<'a>) -> Value<'a> {
        match constant {
            Value::Bool(_) | Value::Num(_) | Value::Str(_) => Value::Literal(self.keep(constant)),
            other => other,
        }
    }

    pub fn promise(&self, value: Value<'a>) -> Value<'a> {
        Value::Promise(self.keep(value))
    }

    pub fn awaited(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Promise(inner) => self.nested(|| self.awaited(*inner)),
            Value::Union(members) => self.union(members.iter().map(|member| self.awaited(*member))),
            Value::Lazy(_) | Value::Named(_) => self.lazy(move |ev| match ev.force(value) {
                Value::Promise(inner) => ev.awaited(*inner),
                Value::Union(all) if all.iter().any(|it| matches!(it, Value::Promise(_))) => {
                    ev.awaited(Value::Union(all))
                }
                _ => value,
            }),
            other => other,
        }
    }
}
