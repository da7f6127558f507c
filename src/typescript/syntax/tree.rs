//! The lowered tree. Every node is `Copy`, and borrows from the arena.

pub use swc_ecma_ast::{BinaryOp, UnaryOp};

/// A byte offset in a file.
pub type Pos = u32;

/// The name under which `module.exports = …` is bound.
pub const WHOLE_EXPORT: &str = "module.exports";
pub const ARGUMENTS: &str = "arguments";
/// The global object, by a name that no variable can hide.
pub const GLOBAL_OBJECT: &str = "#global";
/// The name of a setter whose own is worked out at run time.
pub const COMPUTED_NAME: &str = "[]";
/// The name of a type's call signature among its members.
pub const CALL_SIGNATURE: &str = "()";

/// The name of `declare global` among a file's augmentations.
pub const GLOBAL: &str = "global";

/// The name under which a block keeps the annotation of a variable among its types.
pub fn type_of_name(variable: &str) -> String {
    ["typeof ", variable].concat()
}

/// Entries sorted by name. A name may repeat.
#[derive(Clone, Copy)]
pub struct Table<'a, T>(pub &'a [(&'a str, T)]);

impl<'a, T> Table<'a, T> {
    pub fn position(&self, name: &str) -> Option<usize> {
        // Most names differ early, which a loop finds sooner than a call of `memcmp` does.
        let first = self.0.partition_point(|(key, _)| key.bytes().lt(name.bytes()));
        self.0.get(first).is_some_and(|(key, _)| *key == name).then_some(first)
    }

    pub fn get(&self, name: &str) -> Option<&'a T> {
        self.position(name).map(|index| &self.0[index].1)
    }

    pub fn all(&self, name: &str) -> &'a [(&'a str, T)] {
        let from = &self.0[self.position(name).unwrap_or(self.0.len())..];
        &from[..from.iter().take_while(|(key, _)| *key == name).count()]
    }
}

/// The top level of a file or of a `namespace`.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub bindings: Table<'a, Binding<'a>>,
    pub types: Table<'a, TypeDecl<'a>>,
    pub namespaces: Table<'a, Body<'a>>,
    pub imports: Table<'a, Import<'a>>,
    pub exports: Table<'a, Export<'a>>,
    /// The specifiers of `export *`.
    pub stars: &'a [&'a str],
    /// The comments on `export { … }` by the exported name, and on `export *` by its specifier.
    pub export_docs: Table<'a, &'a str>,
    /// Whatever is no declaration.
    pub statements: &'a [Stmt<'a>],
    pub statement_starts: &'a [Pos],
    /// The specifiers that run before it does, in order.
    pub loads: &'a [&'a str],
    /// Those of each `require` and `import()` in it.
    pub requires: &'a [&'a str],
    /// The bodies of `declare module "…"`, by specifier, and what is [`GLOBAL`].
    pub augmentations: Table<'a, Body<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Binding<'a> {
    pub init: Option<Expr<'a>>,
    pub ty: Option<&'a Type<'a>>,
    /// Indices of the top-level statements that change it.
    pub writers: &'a [u32],
    /// Some function changes it, so its first value proves little.
    pub volatile: bool,
    /// It has `declare`, so there is no such value at run time.
    pub ambient: bool,
    pub doc: Option<&'a str>,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub specifier: &'a str,
    /// `None` is the whole module.
    pub name: Option<&'a str>,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub enum Export<'a> {
    Local(&'a str),
    From(Import<'a>),
}

#[derive(Clone, Copy)]
pub struct TypeDecl<'a> {
    pub params: &'a [TypeParam<'a>],
    pub kind: TypeDeclKind<'a>,
    pub doc: Option<&'a str>,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub enum TypeDeclKind<'a> {
    Alias(Type<'a>),
    Interface {
        extends: &'a [Type<'a>],
        members: &'a [TypeMember<'a>],
    },
    /// The values of the binding of the same name.
    Enum,
    /// An instance of the binding of the same name.
    Class,
}

#[derive(Clone, Copy)]
pub enum Expr<'a> {
    /// Syntax whose value we do not follow.
    Opaque,
    Undefined,
    Null,
    Bool(bool),
    Num(f64),
    Str(&'a str),
    Regex(&'a Regex<'a>),
    Name(&'a str, Pos),
    Template(&'a [Expr<'a>]),
    Array(&'a [Argument<'a>]),
    Object(&'a [Entry<'a>]),
    /// Overloads, where there is no body.
    Function(&'a [Function<'a>]),
    Class(&'a Class<'a>),
    Element(&'a Element<'a>),
    Member(&'a Member<'a>),
    Call(&'a Call<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a [Expr<'a>; 2]),
    Conditional(&'a [Expr<'a>; 3]),
    Assign(&'a (Pattern<'a>, Expr<'a>)),
    Sequence(&'a [Expr<'a>]),
    Await(&'a Expr<'a>),
    Cast(&'a (Expr<'a>, Type<'a>)),
    AsConst(&'a Expr<'a>),
    NonNull(&'a Expr<'a>),
    Module(&'a str, Pos, Loading),
}

/// JSX.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    /// `Opaque` for a plain tag.
    pub component: Expr<'a>,
    /// An object of those that are no plain text of a plain tag.
    pub attributes: Expr<'a>,
    pub children: &'a [Expr<'a>],
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub enum Loading {
    /// `require("…")`.
    Whole,
    /// The same in a compiler's wrapper, which makes it look as an import does.
    Namespace,
    /// `import("…")`.
    Later,
}

#[derive(Clone, Copy)]
pub struct Regex<'a> {
    pub source: &'a str,
    pub flags: &'a str,
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub value: Expr<'a>,
    pub spread: bool,
}

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Value(Expr<'a>, Expr<'a>),
    Getter(Expr<'a>, &'a [Function<'a>]),
    Spread(Expr<'a>),
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub object: Expr<'a>,
    pub key: Expr<'a>,
    pub optional: bool,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Expr<'a>,
    pub args: &'a [Argument<'a>],
    pub type_args: &'a [Type<'a>],
    pub is_new: bool,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub type_params: &'a [TypeParam<'a>],
    pub params: &'a [Param<'a>],
    pub returns: Option<Type<'a>>,
    /// Its names begin with `this`, unless it is an arrow, and hold those of the parameters. They
    /// end with [`ARGUMENTS`] if it uses that.
    pub body: Option<Block<'a>>,
    /// A generator has no body. This is the plain function that does all its steps at once.
    pub steps: Option<&'a Function<'a>>,
    pub is_arrow: bool,
    pub is_async: bool,
    pub doc: Option<&'a str>,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub pattern: Pattern<'a>,
    pub ty: Option<Type<'a>>,
    pub presence: Presence,
    /// `constructor(private name)` also declares a field.
    pub is_field: bool,
    pub decorators: &'a [Expr<'a>],
}

/// How often an item stands in a list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    One,
    Optional,
    Many,
}

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub type_params: &'a [TypeParam<'a>],
    pub parent: Option<Expr<'a>>,
    pub parent_args: &'a [Type<'a>],
    pub constructor: Option<&'a [Function<'a>]>,
    pub members: &'a [ClassMember<'a>],
    /// Each as a method. They are kept apart, since a getter may have the same name.
    pub setters: &'a [ClassMember<'a>],
    /// The private fields that only its constructor sets.
    pub fixed_fields: &'a [&'a str],
    pub decorators: &'a [Expr<'a>],
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct ClassMember<'a> {
    pub name: &'a str,
    pub kind: ClassMemberKind<'a>,
    pub is_static: bool,
    pub is_public: bool,
    pub decorators: &'a [Expr<'a>],
    pub doc: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum ClassMemberKind<'a> {
    Field { ty: Option<Type<'a>>, init: Option<Expr<'a>>, optional: bool, readonly: bool },
    Method(&'a [Function<'a>]),
    Getter(&'a [Function<'a>]),
}

#[derive(Clone, Copy)]
pub enum Pattern<'a> {
    Skip,
    Name(&'a str),
    Member(&'a Member<'a>),
    Default(&'a (Pattern<'a>, Expr<'a>)),
    Object(&'a ObjectPattern<'a>),
    Array(&'a ArrayPattern<'a>),
}

#[derive(Clone, Copy)]
pub struct ObjectPattern<'a> {
    pub entries: &'a [(Expr<'a>, Pattern<'a>)],
    pub rest: Option<Pattern<'a>>,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct ArrayPattern<'a> {
    pub items: &'a [Pattern<'a>],
    pub rest: Option<Pattern<'a>>,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub names: &'a [&'a str],
    pub types: Table<'a, TypeDecl<'a>>,
    pub statements: &'a [Stmt<'a>],
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Let(&'a Let<'a>),
    Return(&'a Expr<'a>),
    Throw(&'a Expr<'a>, Pos),
    If(&'a (Expr<'a>, Stmt<'a>, Stmt<'a>)),
    Block(&'a Block<'a>),
    ForEach(&'a ForEach<'a>),
    Loop(&'a Loop<'a>),
    Switch(&'a Switch<'a>),
    Try(&'a Try<'a>),
    Break,
    Continue,
    /// What `break label` leaves. For `continue label`, that is the loop's body.
    Labelled(Label, &'a Stmt<'a>),
    Leave(Label),
}

pub type Label = u32;

#[derive(Clone, Copy)]
pub struct Let<'a> {
    pub pattern: Pattern<'a>,
    pub ty: Option<Type<'a>>,
    pub init: Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct ForEach<'a> {
    pub names: &'a [&'a str],
    pub pattern: Pattern<'a>,
    pub source: Expr<'a>,
    /// `for … in`.
    pub over_keys: bool,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub test: Expr<'a>,
    pub update: Expr<'a>,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy)]
pub struct Switch<'a> {
    pub value: Expr<'a>,
    pub names: &'a [&'a str],
    pub cases: &'a [(Option<Expr<'a>>, &'a [Stmt<'a>])],
}

#[derive(Clone, Copy)]
pub struct Try<'a> {
    pub body: Stmt<'a>,
    /// The error's pattern, whose names the block holds.
    pub catch: Option<(Pattern<'a>, Block<'a>)>,
    pub finally: Stmt<'a>,
}

#[derive(Clone, Copy)]
pub enum Type<'a> {
    Any,
    Never,
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    Bool(bool),
    Num(f64),
    Str(&'a str),
    Template(&'a [Type<'a>]),
    Ref(&'a TypeRef<'a>),
    /// `typeof name`.
    OfValue(&'a TypeRef<'a>),
    Object(&'a [TypeMember<'a>]),
    Array(&'a Type<'a>),
    Tuple(&'a [(Type<'a>, Presence)]),
    Union(&'a [Type<'a>]),
    Intersection(&'a [Type<'a>]),
    Function(&'a [Function<'a>]),
    Conditional(&'a ConditionalType<'a>),
    KeyOf(&'a Type<'a>),
    Index(&'a [Type<'a>; 2], Pos),
    Mapped(&'a MappedType<'a>),
}

#[derive(Clone, Copy)]
pub struct TypeRef<'a> {
    /// The specifier of `import("…").Name`.
    pub module: Option<&'a str>,
    pub path: &'a [&'a str],
    pub args: &'a [Type<'a>],
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct TypeMember<'a> {
    /// `None` is an index signature.
    pub key: Option<Expr<'a>>,
    pub ty: Type<'a>,
    pub optional: bool,
    pub doc: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub struct TypeParam<'a> {
    pub name: &'a str,
    pub default: Option<Type<'a>>,
}

#[derive(Clone, Copy)]
pub struct ConditionalType<'a> {
    pub check: Type<'a>,
    pub extends: Type<'a>,
    /// The names that `infer` brings in.
    pub infers: &'a [&'a str],
    pub then: Type<'a>,
    pub otherwise: Type<'a>,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub struct MappedType<'a> {
    pub name: &'a str,
    pub keys: Type<'a>,
    pub rename: Option<Type<'a>>,
    pub value: Type<'a>,
    /// `?` or `-?`.
    pub optional: Option<bool>,
}
