//! The abstract interpreter. It runs code on values that stand for many real ones.
//!
//! The unit of work is a *task*: one top-level name, one declared type, or one handler. The top
//! level of a file is lazy, so a name is evaluated when first needed, once, and exactly where it
//! can be: a list of middlewares is followed item by item. A name that needs itself is unknown.
//!
//! A handler runs on every path at once (`paths.rs`), and its data is summarised:
//!
//! ```ts
//! const reply = { count: 0 }              // {count: 0}
//! for (const row of req.body.rows) {      // the body runs until nothing new can happen
//!   reply.count += 1                      // {count: number}
//!   if (row.late) reply.late = true       // {count: number, late?: true}
//! }
//! res.json(reply)
//! ```
//!
//! `budget.rs` makes every task end, `isolation.rs` keeps tasks from changing each other, and `recall`
//! spares a call that was made before.

mod accessors;
mod annotations;
mod barrels;
mod branches;
mod budget;
mod calls;
mod cases;
mod classes;
mod cost;
mod declared;
mod decorators;
mod deferred;
mod definitions;
mod design_types;
mod disk;
mod escapes;
mod expressions;
mod fields;
mod forks;
mod giving_up;
mod idle;
mod imports;
mod instance_of;
mod isolation;
mod joins;
mod json;
mod lists;
mod loops;
mod marks;
mod members;
mod metadata;
mod misuse;
mod modules;
mod narrowing;
mod objects;
mod operands;
mod operators;
mod outcomes;
mod outline;
mod package_calls;
mod paths;
mod patterns;
mod probation;
mod program;
mod prototypes;
mod recall;
mod recursion;
mod reflection;
mod reruns;
mod returns;
mod retyped;
mod scope;
mod settings;
mod shared_state;
mod statements;
mod summaries;
mod tables;
mod texts;
mod unions;
mod unread_calls;
mod watcher;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::budget::Task;
pub use self::calls::{Call, Fate};
pub use self::design_types::Parameter;
pub use self::escapes::{Escape, Reach};
pub(super) use self::giving_up::Mutation;
pub use self::isolation::Proxy;
pub(super) use self::json::JsonCopy;
pub use self::modules::{Found, Module, Site};
pub use self::objects::Props;
pub(super) use self::operators::{Filled, agreed, decided};
pub use self::prototypes::PROTOTYPE;
pub use self::reflection::Borrowed;
pub use self::scope::Scope;
pub use self::texts::UNKNOWN_PART;
pub use self::unread_calls::{Access, UnreadCall};
pub use self::watcher::Watcher;
use super::files::{Loc, Probe, Source, Sources, Spot};
use super::library::{FrameworkTypes, Library, Space};
use super::value::*;

/// A module's address, and a name in it.
type ExportKey<'a> = (usize, &'a str, Space);

/// The addresses of a module and of a name in its code, and that name's length.
type NameKey = (usize, usize, usize);

/// The place of an import, the address of its specifier, and a name that is read of that module.
type MemberKey<'a> = (Spot, usize, &'a str);

/// A type's declaration, the scope and task that name it, and its arguments.
type InstanceKey<'a> = (usize, Option<(usize, usize)>, Vec<Identity<'a>>);

/// What a lazy value makes of others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Derivation {
    Awaited,
    Typed,
}

pub struct Evaluator<'a> {
    pub(super) arena: &'a Bump,
    pub sources: &'a dyn Sources,
    pub(super) libraries: Vec<&'a dyn Library<'a>>,
    pub(super) framework_types: Option<&'a dyn FrameworkTypes<'a>>,
    pub(super) watcher: Option<&'a dyn Watcher<'a>>,
    /// What `process.cwd()` gives.
    pub working_folder: &'a str,
    probes: RefCell<FxHashSet<Probe<&'a str>>>,
    modules: RefCell<FxHashMap<&'a str, &'a Module<'a>>>,
    exports: RefCell<FxHashMap<ExportKey<'a>, Option<Found<'a>>>>,
    top_level_names: RefCell<FxHashMap<NameKey, Option<Found<'a>>>>,
    module_members: RefCell<FxHashMap<MemberKey<'a>, Found<'a>>>,
    barrels: RefCell<FxHashMap<(usize, Space), Rc<barrels::Barrel<'a>>>>,
    pub(super) instantiated: RefCell<FxHashMap<InstanceKey<'a>, Value<'a>>>,
    /// By the address of a type's syntax. `None` for one that depends on its call.
    pub(super) fixed_types: RefCell<FxHashMap<usize, Option<Value<'a>>>>,
    /// See [`lazy_of`](Self::lazy_of).
    derived: RefCell<FxHashMap<(Derivation, [Identity<'a>; 2]), Value<'a>>>,
    /// What each merged intersection was made of.
    pub(super) merged_parts: RefCell<FxHashMap<Identity<'a>, &'a [Value<'a>]>>,
    pub(super) global_blocks: OnceCell<&'a [&'a Module<'a>]>,
    pub(super) prelude: OnceCell<&'a Module<'a>>,
    /// What the start has put at `BigInt.prototype.toJSON`.
    pub(super) big_int_to_json: Cell<Option<Value<'a>>>,
    /// By the address of a task.
    pub(super) global_objects: RefCell<FxHashMap<usize, Value<'a>>>,
    plain_unions: unions::PlainUnions<'a>,
    declared_parts: declared::DeclaredParts<'a>,
    settings: RefCell<settings::Settings<'a>>,
    shared_state: shared_state::SharedState<'a>,
    reruns: reruns::Reruns<'a>,
    summaries: summaries::Summaries<'a>,
    idle: idle::IdleFunctions<'a>,
    memory: recall::Memory<'a>,
    metadata: metadata::Metadata<'a>,
    program: program::Program<'a>,
    paths: paths::Paths<'a>,
    request: isolation::RequestState<'a>,
    budget: budget::Budget<'a>,
    /// The first of the project's files that was needed and does not parse.
    broken: Cell<Option<&'a Source<'a>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        arena: &'a Bump,
        sources: &'a dyn Sources,
        libraries: Vec<&'a dyn Library<'a>>,
        working_folder: &str,
    ) -> Self {
        Evaluator {
            arena,
            sources,
            libraries,
            working_folder: arena.alloc_str(working_folder),
            probes: RefCell::default(),
            modules: RefCell::default(),
            exports: RefCell::default(),
            top_level_names: RefCell::default(),
            module_members: RefCell::default(),
            barrels: RefCell::default(),
            program: program::Program::default(),
            instantiated: RefCell::default(),
            fixed_types: RefCell::default(),
            derived: RefCell::default(),
            merged_parts: RefCell::default(),
            global_blocks: OnceCell::new(),
            prelude: OnceCell::new(),
            big_int_to_json: Cell::default(),
            global_objects: RefCell::default(),
            plain_unions: RefCell::default(),
            declared_parts: RefCell::default(),
            settings: RefCell::default(),
            shared_state: shared_state::SharedState::default(),
            reruns: reruns::Reruns::default(),
            summaries: summaries::Summaries::default(),
            idle: idle::IdleFunctions::default(),
            memory: recall::Memory::default(),
            metadata: metadata::Metadata::default(),
            paths: paths::Paths::default(),
            request: isolation::RequestState::default(),
            framework_types: None,
            watcher: None,
            budget: budget::Budget::new(arena),
            broken: Cell::new(None),
        }
    }

    pub fn with_framework_types(self, framework_types: Option<&'a dyn FrameworkTypes<'a>>) -> Self {
        Evaluator { framework_types, ..self }
    }

    /// Fails where a file that the evaluation needed does not parse, or memory has run out.
    pub fn check(&self) -> anyhow::Result<()> {
        if let Some(error) = self.broken.get().and_then(Source::error) {
            return Err(error.into());
        }
        let limit = budget::MAX_MEGABYTES;
        anyhow::ensure!(
            !self.is_out_of_memory(),
            "the project's values pass the limit of {limit} MB"
        );
        Ok(())
    }

    /// Keeps a value for the rest of the run. It is never dropped, so it must own nothing.
    pub fn alloc<T>(&self, value: T) -> &'a T {
        self.spend_memory(size_of::<T>());
        self.arena.alloc(value)
    }

    pub fn alloc_slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.spend(values.len() / 4);
        self.spend_memory(size_of_val(values));
        self.arena.alloc_slice_copy(values)
    }

    /// As [`alloc`](Self::alloc), for each of several.
    pub fn alloc_each<T>(&self, values: impl Iterator<Item = T>) -> &'a [T] {
        self.arena.alloc_slice_fill_iter(values.collect::<Vec<_>>())
    }

    pub fn alloc_str(&self, text: &str) -> &'a str {
        self.spend_memory(text.len());
        self.arena.alloc_str(text)
    }

    pub(super) fn alloc_joined(&self, texts: &[&str]) -> &'a str {
        let length = texts.iter().map(|it| it.len()).sum();
        self.spend_memory(length);
        let mut joined = bumpalo::collections::String::with_capacity_in(length, self.arena);
        texts.iter().for_each(|it| joined.push_str(it));
        joined.into_bump_str()
    }

    pub fn gap(&self, cause: &str, remedy: &'static str, at: Loc<'a>) -> Value<'a> {
        Value::Unknown(Some(self.alloc(Gap::new(self.alloc_str(cause), remedy, Some(at)))))
    }

    /// A value that is worked out when first needed, isolated from whatever is running then.
    pub fn lazy(&self, work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a) -> Value<'a> {
        self.lazy_in(self.task(), work)
    }

    /// As [`lazy`](Self::lazy), for what a container builds once and all requests share.
    pub fn lazy_state(&self, work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a) -> Value<'a> {
        let task = self.new_task();
        task.makes_state.set(true);
        // Where every path throws, we have more likely missed one.
        self.lazy_in(task, move |ev| {
            Some(work(ev)).filter(|_| !ev.has_ended()).unwrap_or(Value::UNKNOWN)
        })
    }

    /// As [`lazy`](Self::lazy), and one value for the same sources, so that calls on it can be recalled.
    fn lazy_of(
        &self,
        how: Derivation,
        sources: [Value<'a>; 2],
        work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        if !self.in_handler() || sources.iter().any(|it| it.is_deferred() || self.is_own_lazy(*it))
        {
            return self.lazy(work);
        }
        let key = (how, sources.map(Value::identity));
        *self
            .derived
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| self.lazy_in(self.new_type_task(), work))
    }

    /// Whether the running task has put it off, so that it may depend on that task's variables.
    fn is_own_lazy(&self, value: Value<'a>) -> bool {
        matches!(value, Value::Lazy(thunk) if std::ptr::eq(thunk.task, self.task()))
    }

    pub(super) fn lazy_in(
        &self,
        task: &'a Task<'a>,
        work: impl Fn(&Evaluator<'a>) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        Value::Lazy(self.alloc(Thunk {
            state: Cell::new(ThunkState::Pending(self.alloc(work))),
            task,
            is_deferred: false,
        }))
    }

    /// Works out what is lazy. A name or a cell stays.
    #[inline(always)]
    pub fn resolve(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Lazy(thunk) => self.thunk_value(thunk),
            Value::Placeholder(bound) => bound.get().unwrap_or(value),
            _ => value,
        }
    }

    #[inline(never)]
    fn thunk_value(&self, thunk: &'a Thunk<'a>) -> Value<'a> {
        match thunk.state.get() {
            ThunkState::Done(value) => value,
            ThunkState::Running => self.circular(),
            ThunkState::Pending(work) => {
                thunk.state.set(ThunkState::Running);
                let value =
                    self.as_part_of(thunk.task, || self.nested(|| self.resolve(work(self))));
                thunk.state.set(ThunkState::Done(value));
                value
            }
        }
    }

    pub(super) fn circular(&self) -> Value<'a> {
        let remedy = "Break the cycle, or give it a plain type.";
        Value::Unknown(Some(self.alloc(Gap::new("it is defined by itself", remedy, None))))
    }

    /// The content behind names, cells and laziness.
    #[inline(always)]
    pub fn force(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Cell(slot) => slot.get(),
            Value::Lazy(_) | Value::Placeholder(_) | Value::Named(_) => self.force_indirect(value),
            _ => value,
        }
    }

    #[inline(never)]
    fn force_indirect(&self, value: Value<'a>) -> Value<'a> {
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
        let content = self.force(value);
        content.as_data().map_or(content, |data| self.nested(|| self.plain(data.view(self))))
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
            Value::Bool(_) | Value::Num(_) | Value::Str(_) => Value::Literal(self.alloc(constant)),
            other => other,
        }
    }

    pub fn promise(&self, value: Value<'a>) -> Value<'a> {
        Value::Promise(self.alloc(value))
    }

    pub fn awaited(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Promise(inner) => self.nested(|| self.awaited(*inner)),
            _ if value.declared().is_some() => {
                self.declared_part(value, declared::Step::Await, Self::awaited)
            }
            Value::Native(native) => native.awaited(self).unwrap_or(value),
            Value::Union(members) => self.union(members.iter().map(|member| self.awaited(*member))),
            Value::Lazy(_) | Value::Named(_) => {
                self.lazy_of(Derivation::Awaited, [value; 2], move |ev| match ev.force(value) {
                    Value::Promise(inner) => ev.awaited(*inner),
                    Value::Union(all) if all.iter().any(|it| matches!(it, Value::Promise(_))) => {
                        ev.awaited(Value::Union(all))
                    }
                    _ => value,
                })
            }
            other => other,
        }
    }
}
