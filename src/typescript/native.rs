//! Values whose behaviour is written in Rust: a zod schema, `req`, a workflow.
//!
//! Each is a type that implements the few methods of [`Native`] that it needs. For a plain function
//! or a group of names, [`Evaluator::function`] and [`Evaluator::namespace`] take a closure.

use better_any::{Tid, TidExt, tid};

use super::describe::Describer;
use super::eval::{Call, Escape, Evaluator, Reach};
use super::files::Loc;
use super::value::Value;
use crate::api::Schema;

/// `better_any::tid!` gives a type the supertrait, by which [`Value::downcast`] knows it.
#[allow(unused_variables)]
pub trait Native<'a>: Tid<'a> {
    /// `None` reads the member of its [data](Data::view).
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        None
    }

    /// A static member of a class that extends this one.
    fn static_member(
        &'a self,
        ev: &Evaluator<'a>,
        class: Value<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        None
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {}

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.call_unknown(Value::UNKNOWN, call)
    }

    /// A method call. `None` calls the method of its data, or else its member.
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        None
    }

    /// What iterating over it gives, where it is no data.
    fn item(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        Value::UNKNOWN
    }

    /// What `await` makes of it, where it has a `then`.
    fn awaited(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        None
    }

    /// Gives a generic type its arguments.
    fn instantiate(&'a self, ev: &Evaluator<'a>, args: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        Value::UNKNOWN
    }

    /// What a top-level constant of this name holds in its place. It may be shared, so it must not
    /// change itself.
    fn named(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        None
    }

    /// The name that a library's class shares with its instances, for `instanceof`.
    fn class_name(&self) -> Option<&'static str> {
        None
    }

    /// Whether it is one of a library's errors, or their class.
    fn is_error(&self) -> bool {
        self.class_name().is_some_and(|it| it.ends_with("Error") || it.ends_with("Exception"))
    }

    /// The `name` that an error inherits from this class.
    fn error_name(&self) -> Option<&'static str> {
        None
    }

    /// Whether the statements of its file make it what it is, as they do a router.
    fn is_built_in_order(&self) -> bool {
        false
    }

    /// What `typeof` gives.
    fn type_name(&self) -> Option<&'static str> {
        None
    }

    /// Whether code can change it, so that one cannot stand for another that was made alike.
    fn has_state(&self) -> bool {
        false
    }

    /// Whether it does all that the other does, as two clients of one database do.
    fn is_twin_of(&self, other: Value<'a>) -> bool {
        false
    }

    fn never_throws(&self) -> bool {
        false
    }

    /// Code passes it to a function, or puts it into an object, a list or a text.
    fn note_handed(&self) {}

    /// What code can get at once it holds this value.
    fn reach(&self) -> Reach {
        Reach::empty()
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        None
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        None
    }
}

/// A native value that stands for plain data, and knows more about it.
#[allow(unused_variables)]
pub trait Data<'a> {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a>;

    /// The value as a union, where a test can tell its cases apart.
    fn cases(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        None
    }

    fn truth(&self) -> Option<bool> {
        None
    }

    /// The value as a list, when code iterates over it.
    fn iterate(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.view(ev)
    }

    fn as_parsed(&'a self) -> Option<&'a dyn Parsed<'a>> {
        None
    }
}

/// Data that a validator gave out. A request shows what the validator takes in.
pub trait Parsed<'a> {
    /// The schema, or a reference to it where it has a name.
    fn input(&'a self, describer: &mut Describer<'_, 'a>) -> Schema;

    fn input_in_place(&'a self, describer: &mut Describer<'_, 'a>) -> Schema;

    fn may_be_left_out(&'a self, ev: &Evaluator<'a>) -> bool;
}

/// A native value whose uses matter, as those of a request do. A function that gets one is
/// followed whatever it costs.
pub trait Tracked<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>);

    /// Asked of the running request. It throws where this very value cannot be used so.
    fn refuses(&self, _: &Evaluator<'a>, _: Value<'a>, _: Usage) -> bool {
        false
    }

    /// A member by a key that is not known, where that tells something.
    fn any_member(&self, _: &Evaluator<'a>, _: Loc<'a>) -> Option<Value<'a>> {
        None
    }

    /// Whether it stands for a value that no schema takes.
    fn is_invalid(&self) -> bool {
        false
    }

    fn stranger(&self) -> Option<Stranger> {
        None
    }

    /// Whether it is a body as it came, or a chunk of that.
    fn is_stream(&self) -> bool {
        false
    }

    /// What `Object.fromEntries` makes of it.
    fn as_object(&'a self, _: &Evaluator<'a>, _: Loc<'a>) -> Option<Value<'a>> {
        None
    }

    /// What `JSON.parse` makes of it, where it is a text that stands for data.
    fn as_json(&'a self, _: &Evaluator<'a>, _: Loc<'a>) -> Option<Value<'a>> {
        None
    }
}

/// What code takes a value for, in a way that throws where it is none.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Object,
    List,
}

/// A value in a trial, which is there but is nothing that the code tests for.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stranger {
    /// It is only truthy.
    Truthy,
    /// It equals no constant.
    Value,
    /// Nor is it of any type.
    Type,
}

/// What the way that code uses a value shows about it.
#[derive(Clone, Copy)]
pub enum Observation<'a> {
    /// It is cast to, or passed as, this type.
    Typed(Value<'a>, Loc<'a>),
    /// It is converted to, or tested for, this type.
    UsedAs(Value<'a>),
    /// What takes it also converts other types to its own.
    Coerced,
    /// This is its default in a pattern.
    Default(Value<'a>),
    /// This stands in for it behind `||` or `??`, and may be of any other type.
    Fallback(Value<'a>),
    /// A loop's counter is used as its key.
    Counted,
    /// A test asks whether it is there.
    Present,
    /// A test or `?.` keeps `null` from the code that uses it.
    Nullable,
    /// A test tells `null` from `undefined`.
    Distinguished,
    /// Where that test fails, the path has ended.
    Demanded,
    /// A test asks for its type.
    TypeTested,
    /// From here on, this path knows whether it is a list.
    List(bool),
    /// It is what one way of a test gives.
    Chosen,
    /// A test asks whether it is this constant.
    Compared(Value<'a>),
    /// A test asks whether it is in a list of so many items.
    LookedUp(usize),
    /// The request has a token or a signature checked.
    Verified,
    /// A test asks whether it starts with this text.
    Prefixed(&'a str),
    /// Code that is not followed was given it.
    Escaped(&'a Escape<'a>),
    /// The request throws here, and nothing catches that.
    Thrown(Loc<'a>),
    /// On this path it has passed this native middleware.
    Passed(Value<'a>),
}

type Body<'a> = &'a dyn Fn(&Evaluator<'a>, &Call<'a>) -> Value<'a>;
type Members<'a> = &'a dyn Fn(&Evaluator<'a>, &'a str) -> Option<Value<'a>>;

struct Function<'a> {
    body: Option<Body<'a>>,
    members: Option<Members<'a>>,
}
tid!(Function<'a>);

impl<'a> Native<'a> for Function<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        self.members?(ev, name)
    }

    fn type_name(&self) -> Option<&'static str> {
        self.body.map(|_| "function")
    }

    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        self.body.map_or_else(|| ev.call_unknown(Value::UNKNOWN, call), |body| body(ev, call))
    }
}

struct GenericType<'a>(&'a dyn Fn(&Evaluator<'a>, [Value<'a>; 2]) -> Value<'a>);
tid!(GenericType<'a>);

impl<'a> Native<'a> for GenericType<'a> {
    fn instantiate(&'a self, ev: &Evaluator<'a>, args: &[Value<'a>], _: Loc<'a>) -> Value<'a> {
        self.0(ev, [0, 1].map(|at| args.get(at).copied().unwrap_or(Value::Any)))
    }
}

impl<'a> Value<'a> {
    /// The native value that this is as it stands, if it is a `T`.
    pub fn downcast<T: Native<'a>>(self) -> Option<&'a T> {
        let Value::Native(native) = self else { return None };
        native.downcast_ref()
    }

    pub fn as_data(self) -> Option<&'a dyn Data<'a>> {
        let Value::Native(native) = self else { return None };
        native.as_data()
    }

    pub fn as_parsed(self) -> Option<&'a dyn Parsed<'a>> {
        self.as_data()?.as_parsed()
    }

    pub fn as_tracked(self) -> Option<&'a dyn Tracked<'a>> {
        let Value::Native(native) = self else { return None };
        native.as_tracked()
    }

    #[inline]
    pub(super) fn note_handed(self) {
        match self {
            Value::Native(native) => native.note_handed(),
            Value::Union(cases) => cases.iter().for_each(|it| it.note_handed()),
            _ => {}
        }
    }

    pub fn is_tracked(self) -> bool {
        self.as_tracked().is_some()
    }

    /// Whether it is a whole request, or the means to answer one.
    pub(super) fn is_request(self) -> bool {
        matches!(self, Value::Native(it) if it.reach().intersects(Reach::LOCALS | Reach::REPLY))
    }

    /// Whether it is a native value that is no data, such as a schema or a middleware.
    pub fn is_opaque(self) -> bool {
        matches!(self, Value::Native(native) if native.as_data().is_none())
    }
}

impl<'a> Evaluator<'a> {
    pub fn native(&self, native: impl Native<'a>) -> Value<'a> {
        Value::Native(self.alloc(native))
    }

    /// As [`Value::downcast`], behind names and laziness.
    pub fn downcast<T: Native<'a>>(&self, value: Value<'a>) -> Option<&'a T> {
        self.force(value).downcast()
    }

    pub fn function(
        &self,
        body: impl Fn(&Evaluator<'a>, &Call<'a>) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        self.native(Function { body: Some(self.alloc(body)), members: None })
    }

    /// An object whose members are made when they are read.
    pub fn namespace(
        &self,
        members: impl Fn(&Evaluator<'a>, &'a str) -> Option<Value<'a>> + Copy + 'a,
    ) -> Value<'a> {
        self.native(Function { body: None, members: Some(self.alloc(members)) })
    }

    /// A function or a class that has members of its own.
    pub fn function_with(
        &self,
        body: impl Fn(&Evaluator<'a>, &Call<'a>) -> Value<'a> + Copy + 'a,
        members: impl Fn(&Evaluator<'a>, &'a str) -> Option<Value<'a>> + Copy + 'a,
    ) -> Value<'a> {
        self.native(Function { body: Some(self.alloc(body)), members: Some(self.alloc(members)) })
    }

    /// A type of up to two arguments. One that is left out is `any`.
    pub fn generic_type(
        &self,
        body: impl Fn(&Evaluator<'a>, [Value<'a>; 2]) -> Value<'a> + Copy + 'a,
    ) -> Value<'a> {
        self.native(GenericType(self.alloc(body)))
    }
}
