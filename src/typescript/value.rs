//! What an expression or a type evaluates to. One kind of value serves both.

use std::cell::{Cell, OnceCell};
use std::mem::{Discriminant, discriminant};

use super::eval::{Evaluator, Module, Scope, Task};
use super::files::Loc;
use super::library::Record;
use super::native::Native;
use super::syntax::{self, Presence, Regex, TypeDecl};

#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// Could be anything. With a gap, the source says more than we could work out.
    Unknown(Option<&'a Gap<'a>>),
    /// Declared as `any` or `unknown`.
    Any,
    Never,
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Date,
    /// A buffer or a stream.
    Bytes,
    /// Something thrown, of which only the message is known.
    Error,
    Bool(bool),
    Num(f64),
    Str(&'a str),
    /// A constant that a type promises. Only these reach a schema as constants.
    Literal(&'a Value<'a>),
    Regex(&'a Regex<'a>),
    Object(&'a Object<'a>),
    List(&'a List<'a>),
    Union(&'a [Value<'a>]),
    Promise(&'a Value<'a>),
    Collection(&'a Collection<'a>),
    Function(&'a Closure<'a>),
    Class(&'a Class<'a>),
    Instance(&'a Instance<'a>),
    /// A built-in by its dotted name, such as `Object.keys`.
    Global(&'a str),
    Module(&'a ModuleRef<'a>),
    /// A type's name, before it gets its arguments.
    Declaration(&'a Declaration<'a>),
    /// What `infer` or a generic call is to work out.
    Placeholder(&'a Cell<Option<Value<'a>>>),
    /// An object or array that code may still change.
    Cell(&'a Slot<'a>),
    Lazy(&'a Thunk<'a>),
    Named(&'a Named<'a>),
    /// A library's own value.
    Native(&'a dyn Native<'a>),
}

/// Why a value is unknown, and where.
#[derive(Clone, Copy)]
pub struct Gap<'a> {
    pub kind: GapKind<'a>,
    pub cause: &'a str,
    pub remedy: &'static str,
    pub at: Option<Loc<'a>>,
}

#[derive(Clone, Copy)]
pub enum GapKind<'a> {
    /// It comes from a package whose code is not read.
    Package {
        name: &'a str,
        gets_request: bool,
    },
    /// It comes from an import that leads to no file.
    Missing(&'a str),
    /// It comes from one of JavaScript's own classes or functions.
    Runtime,
    /// It is a row of SQL, which has every column, and `null` for one that is empty.
    Row,
    /// Working it out would pass a limit.
    Limit,
    /// Code that is not followed has made it out of a function.
    Wrapper(&'a Wrapper<'a>),
    /// It comes from a package whose code is not read, and whose types may tell what it is.
    Declared(&'a Declared<'a>),
    /// Nothing is missed in the source, and a test has shown that the value is there.
    Present,
    Other,
}

pub struct Declared<'a> {
    /// The unknown that stands for the package.
    pub unread: Value<'a>,
    pub ty: Value<'a>,
}

pub struct Wrapper<'a> {
    pub inner: Value<'a>,
    /// The unknown function that has made it.
    pub maker: Value<'a>,
    /// A decorator leaves a method its declared type.
    pub keeps_type: bool,
}

impl<'a> Gap<'a> {
    pub fn new(cause: &'a str, remedy: &'static str, at: Option<Loc<'a>>) -> Self {
        Gap { kind: GapKind::Other, cause, remedy, at }
    }

    /// The specifier of the import whose code is not followed, if that is its cause.
    pub fn import(&self) -> Option<&'a str> {
        match self.kind {
            GapKind::Package { name, .. } | GapKind::Missing(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Object<'a> {
    pub props: &'a [Prop<'a>],
    /// The value of any other key.
    pub rest: Option<Value<'a>>,
    /// Written as a literal, so a key that is not listed is truly absent.
    pub exact: bool,
    /// A name under which to describe this very shape once.
    pub label: Option<&'a (&'a str, Loc<'a>)>,
    pub record: Option<&'a dyn Record<'a>>,
    /// Positions of the props, sorted by name. Only large objects get one.
    pub(super) index: OnceCell<&'a &'a [u32]>,
}

#[derive(Clone, Copy)]
pub struct Prop<'a> {
    pub name: &'a str,
    pub value: Value<'a>,
    pub optional: bool,
    /// The inside of its JSDoc comment.
    pub doc: Option<&'a str>,
}

impl<'a> Prop<'a> {
    pub fn new(name: &'a str, value: Value<'a>) -> Self {
        Prop { name, value, optional: false, doc: None }
    }

    pub fn optional(name: &'a str, value: Value<'a>) -> Self {
        Prop { optional: true, ..Prop::new(name, value) }
    }
}

pub struct List<'a> {
    /// A list whose items come first. It makes `push` cheap, and is folded in when read.
    pub(super) head: Cell<Option<&'a List<'a>>>,
    pub(super) items: Cell<&'a [Item<'a>]>,
    /// Declared as a tuple, so positions are promised.
    pub is_tuple: bool,
}

impl<'a> List<'a> {
    pub(super) fn all_items(&self) -> Vec<Item<'a>> {
        let links = std::iter::successors(Some(self), |link| link.head.get());
        let mut parts: Vec<_> = links.map(|link| link.items.get()).collect();
        parts.reverse();
        parts.concat()
    }
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub value: Value<'a>,
    pub presence: Presence,
}

impl<'a> Item<'a> {
    pub fn one(value: Value<'a>) -> Self {
        Item { value, presence: Presence::One }
    }

    pub fn many(value: Value<'a>) -> Self {
        Item { value, presence: Presence::Many }
    }
}

/// A `Set`, or a `Map` whose entries are pairs.
pub struct Collection<'a> {
    pub(super) entries: &'a Slot<'a>,
    pub(super) is_map: bool,
}

#[derive(Clone, Copy)]
pub struct Closure<'a> {
    pub(super) signatures: &'a [syntax::Function<'a>],
    pub(super) scope: &'a Scope<'a>,
    pub(super) this: Option<Value<'a>>,
    /// The type of the constant that holds it.
    pub declared: Option<&'a Value<'a>>,
    /// What `Object.assign` has put on it.
    pub(super) members: Option<&'a Object<'a>>,
}

impl<'a> Closure<'a> {
    pub fn at(&self) -> Loc<'a> {
        self.scope.at(self.signatures[0].pos)
    }

    pub fn doc(&self) -> Option<&'a str> {
        self.signatures[0].doc
    }

    /// How many parameters it names.
    pub fn arity(&self) -> usize {
        self.signatures[0].params.len()
    }

    /// That, where none of them has a default or takes the rest.
    pub(super) fn plain_arity(&self) -> Option<usize> {
        let function = &self.signatures[0];
        let is_plain = |it: &syntax::Param| {
            it.presence != Presence::Many && !matches!(it.pattern, syntax::Pattern::Default(_))
        };
        (function.body.is_some() && function.params.iter().all(is_plain)).then(|| self.arity())
    }

    /// Whether another function made it, as a wrapper does.
    pub fn is_nested(&self) -> bool {
        self.scope.parent.is_some()
    }
}

pub struct Class<'a> {
    pub(super) syntax: &'a syntax::Class<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) parent: Option<Value<'a>>,
    /// The members as its decorators have left them.
    pub(super) decorated: Cell<&'a [(&'a syntax::ClassMember<'a>, Value<'a>)]>,
}

pub struct Instance<'a> {
    pub(super) class: &'a Class<'a>,
    /// The fields that have been assigned, as an object.
    pub(super) state: &'a Slot<'a>,
    /// What `super(…)` gave, where the parent is a library's.
    pub(super) base: Cell<Option<Value<'a>>>,
    /// Code has made it with `new`. One that only a type promises may be missing.
    pub(super) is_constructed: Cell<bool>,
    /// The fields as its constructor leaves them, where a container built it.
    pub(super) injected: Option<Value<'a>>,
}

pub enum ModuleRef<'a> {
    /// Resolved only when a member is asked for.
    Imported {
        from: &'a Module<'a>,
        specifier: &'a str,
        at: Loc<'a>,
    },
    Namespace(&'a Module<'a>),
}

pub struct Declaration<'a> {
    /// Several where interfaces merge.
    pub(super) parts: &'a [(&'a str, TypeDecl<'a>)],
    pub(super) scope: &'a Scope<'a>,
}

/// A variable, or the content of a changeable object.
pub struct Slot<'a> {
    pub(super) value: Cell<Value<'a>>,
    /// The epoch in which it was created.
    pub(super) created: Cell<u32>,
    /// A handler has created it. Others are shared.
    pub(super) is_requests: bool,
    /// The task that created it.
    pub(super) task: &'a Task<'a>,
    /// Two paths' contents merge into one object or list, and not into a union.
    pub(super) is_heap: bool,
    /// It stands for several objects, of which code has picked one.
    pub(super) is_one_of_many: Cell<bool>,
    /// The epoch of the latest recording that has read it.
    pub(super) last_read: Cell<u32>,
    /// That of the latest round of a loop, or recording, in which code has gone by its content.
    pub(super) last_use: Cell<u32>,
}

impl<'a> Slot<'a> {
    /// Whether it was there before the request, so that other requests see it too.
    pub fn is_shared(&self) -> bool {
        self.epoch() == 0
    }

    /// That in which it was created, or 0 once it is shared.
    pub(super) fn epoch(&self) -> u32 {
        if self.is_requests && !self.task.is_shared.get() { self.created.get() } else { 0 }
    }

    #[inline]
    pub fn get(&'a self) -> Value<'a> {
        self.note_use();
        self.peek()
    }

    #[inline]
    pub(super) fn note_use(&self) {
        self.last_use.update(|last| last.max(self.task.reads.now.get()));
    }

    /// The content, for an observer that is told again when a call is recalled.
    pub fn glance(&self) -> Value<'a> {
        self.value.get()
    }

    /// The content, for work that only adds to it or replaces it.
    #[inline]
    pub(super) fn peek(&'a self) -> Value<'a> {
        if self.last_read.get() < self.task.reads.since.get() {
            self.task.reads.note(self);
        }
        self.value.get()
    }
}

pub struct Thunk<'a> {
    pub(super) state: Cell<ThunkState<'a>>,
    /// The task that pays for the work.
    pub(super) task: &'a Task<'a>,
    /// It is part of a request, and not of what requests share.
    pub(super) is_deferred: bool,
}

#[derive(Clone, Copy)]
pub(super) enum ThunkState<'a> {
    Pending(&'a dyn Fn(&Evaluator<'a>) -> Value<'a>),
    Running,
    Done(Value<'a>),
}

/// A declared type with its arguments.
pub struct Named<'a> {
    pub name: &'a str,
    pub at: Loc<'a>,
    pub args: &'a [Value<'a>],
    pub doc: Option<&'a str>,
    pub(super) body: Value<'a>,
}

/// Equal for the same constant or the same allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity<'a> {
    Plain(Discriminant<Value<'a>>, u64),
    Text(bool, &'a str),
}

/// Most names differ in their length or at an end, which spares a call of `memcmp`.
#[inline(always)]
pub fn is_same_text(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len() && a.last() == b.last() && (std::ptr::eq(a, b) || a == b)
}

pub fn address<T: ?Sized>(reference: &T) -> usize {
    std::ptr::from_ref(reference).cast::<u8>().addr()
}

impl<'a> Value<'a> {
    /// What only the running program knows.
    pub const UNKNOWN: Self = Value::Unknown(None);

    /// Unknown too, but neither null nor undefined.
    pub const PRESENT: Self =
        Value::Unknown(Some(&Gap { kind: GapKind::Present, cause: "", remedy: "", at: None }));

    pub fn is_present_unknown(self) -> bool {
        matches!(self, Value::Unknown(Some(Gap { kind: GapKind::Present, .. })))
    }

    /// A member, item or result of a value that is not known. It keeps the cause.
    pub fn unknown_part(self) -> Self {
        match self {
            Value::Unknown(Some(Gap { kind: GapKind::Wrapper(wrapper), .. })) => wrapper.maker,
            Value::Unknown(Some(Gap { kind: GapKind::Declared(it), .. })) => it.unread,
            Value::Unknown(Some(Gap { kind: GapKind::Present | GapKind::Row, .. })) => {
                Value::UNKNOWN
            }
            Value::Unknown(_) => self,
            _ => Value::UNKNOWN,
        }
    }

    /// Why it is unknown, where the source says more than we could work out.
    pub fn gap(self) -> Option<&'a Gap<'a>> {
        let Value::Unknown(gap) = self.unknown_part() else { return None };
        gap
    }

    #[inline]
    pub fn identity(self) -> Identity<'a> {
        use Value::*;
        let bits = match self {
            Str(text) | Global(text) => return Identity::Text(false, text),
            Literal(Str(text)) => return Identity::Text(true, text),
            Bool(flag) | Literal(&Bool(flag)) => u64::from(flag) + 1,
            Num(number) | Literal(&Num(number)) => number.to_bits(),

            _ => self.allocation() as u64,
        };
        Identity::Plain(discriminant(&self), bits)
    }

    fn allocation(self) -> usize {
        use Value::*;
        match self {
            Unknown(_) if self.is_present_unknown() => 1,
            Unknown(Some(gap)) => address(gap),
            Regex(it) => address(it),
            Object(it) => address(it),
            List(it) => address(it),
            Union(it) => address(it),
            Promise(it) => address(it),
            Collection(it) => address(it),
            Function(it) => address(it),
            Class(it) => address(it),
            Instance(it) => address(it),
            Module(it) => address(it),
            Declaration(it) => address(it),
            Placeholder(it) => address(it),
            Cell(it) => address(it),
            Lazy(it) => address(it),
            Named(it) => address(it),
            Value::Native(it) => address(it),
            _ => 0,
        }
    }

    #[inline(always)]
    pub fn is(self, other: Value<'a>) -> bool {
        use Value::*;
        match (self, other) {
            (Str(a), Str(b)) => is_same_text(a, b),
            (Cell(a), Cell(b)) => std::ptr::eq(a, b),
            (Object(a), Object(b)) => std::ptr::eq(a, b),
            (Union(a), Union(b)) => std::ptr::eq(a.as_ptr(), b.as_ptr()),
            (Lazy(a), Lazy(b)) => std::ptr::eq(a, b),
            (Value::Native(a), Value::Native(b)) => std::ptr::addr_eq(a, b),
            (Unknown(None), Unknown(None))
            | (Undefined, Undefined)
            | (Null, Null)
            | (String, String) => true,
            _ => discriminant(&self) == discriminant(&other) && self.identity() == other.identity(),
        }
    }

    /// Whether it is an object, a class or a function that every request has.
    pub(super) fn is_shared(self) -> bool {
        match self {
            Value::Cell(slot) | Value::Instance(&Instance { state: slot, .. }) => slot.is_shared(),
            Value::Function(it) => it.this.is_none() && it.scope.variables().all(Slot::is_shared),
            _ => matches!(self, Value::Class(_) | Value::Module(_) | Value::Global(_)),
        }
    }

    /// The cases of a union, or else the value alone. It works nothing out.
    pub fn members(&self) -> &[Value<'a>] {
        if let Value::Union(cases) = self { cases } else { std::slice::from_ref(self) }
    }

    pub fn is_nullish(self) -> bool {
        matches!(self, Value::Undefined | Value::Null)
    }

    /// JSON writes it as `null`.
    pub fn is_non_finite(self) -> bool {
        matches!(self, Value::Num(number) if !number.is_finite())
    }

    pub fn is_open(self) -> bool {
        matches!(self, Value::Unknown(_) | Value::Any)
    }

    /// The constant itself, where this is one or the type of one.
    pub fn constant(self) -> Option<Value<'a>> {
        match self {
            Value::Bool(_) | Value::Num(_) | Value::Str(_) => Some(self),
            Value::Literal(inner) => Some(*inner),
            _ => None,
        }
    }

    /// A constant's general type. Anything else stays.
    pub fn widened(self) -> Value<'a> {
        match self.constant() {
            Some(Value::Bool(_)) => Value::Boolean,
            Some(Value::Num(_)) if self.is_non_finite() => self,
            Some(Value::Num(_)) => Value::Number,
            Some(_) => Value::String,
            None => self,
        }
    }
}
