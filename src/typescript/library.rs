//! How a library tells the evaluator what its exports mean.

use std::cell::RefCell;

use super::describe::Describer;
use super::eval::{Call, Evaluator};
use super::files::Loc;
use super::value::Value;
use crate::api::Schema;

/// A value that only its library understands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle {
    /// The library's place in the list that the evaluator was given.
    pub library: u8,
    pub id: u32,
}

/// A library's own values, by their handles.
pub struct Things<T> {
    library: u8,
    all: RefCell<Vec<T>>,
}

impl<T: Copy> Things<T> {
    pub fn new(library: u8) -> Self {
        Things { library, all: RefCell::default() }
    }

    pub fn wrap<'a>(&self, thing: T) -> Value<'a> {
        let id = self.all.borrow().len() as u32;
        self.all.borrow_mut().push(thing);
        self.value(id)
    }

    pub fn value<'a>(&self, id: u32) -> Value<'a> {
        Value::Foreign(Handle { library: self.library, id })
    }

    pub fn get(&self, id: u32) -> T {
        self.all.borrow()[id as usize]
    }

    /// The thing that a value is as it stands, if it is this library's.
    pub fn of(&self, value: Value) -> Option<T> {
        match value {
            Value::Foreign(handle) if handle.library == self.library => Some(self.get(handle.id)),
            _ => None,
        }
    }
}

/// One name can be a value, a type and a namespace at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Value,
    Type,
    Namespace,
}

/// What the way that code uses a value shows about it.
#[derive(Clone, Copy)]
pub enum Observation<'a> {
    /// It is cast to, or passed as, this type.
    Typed(Value<'a>, Loc<'a>),
    /// It is converted to, or tested for, this type.
    UsedAs(Value<'a>),
    /// This stands in where it is missing.
    Default(Value<'a>),
    /// On this path it is there.
    Present,
}

#[allow(unused_variables)]
pub trait Library<'a> {
    /// Answers for an export before any file is read. `specifier` names a package.
    fn export(
        &self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>>;

    /// `None` reads the member of the [view](Library::view).
    fn member(&self, ev: &Evaluator<'a>, id: u32, name: &'a str, at: Loc<'a>) -> Option<Value<'a>>;

    fn set_member(&self, ev: &Evaluator<'a>, id: u32, name: &'a str, value: Value<'a>) {}

    fn call(&self, ev: &Evaluator<'a>, id: u32, call: &Call<'a>) -> Value<'a>;

    /// A method call. `None` calls the member.
    fn invoke(
        &self,
        ev: &Evaluator<'a>,
        id: u32,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>>;

    /// A method that the library lends to every value for now, whatever it is.
    fn lent_method(
        &self,
        ev: &Evaluator<'a>,
        receiver: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        None
    }

    /// Whether, for now, a member of `undefined` is `undefined` and no error.
    fn forgives_absence(&self) -> bool {
        false
    }

    /// The plain data that the value stands for. `None` for a thing that is no data.
    fn view(&self, ev: &Evaluator<'a>, id: u32) -> Option<Value<'a>>;

    /// The value as a union, where a test can tell its cases apart.
    fn alternatives(&self, ev: &Evaluator<'a>, id: u32) -> Option<Value<'a>>;

    /// The value as a list, when code iterates over it.
    fn iterate(&self, ev: &Evaluator<'a>, id: u32) -> Value<'a> {
        self.view(ev, id).unwrap_or(Value::UNKNOWN)
    }

    /// Whether a function that gets this value must be followed, whatever it costs.
    fn is_watched(&self, id: u32) -> bool {
        false
    }

    fn observe(&self, ev: &Evaluator<'a>, id: u32, observation: Observation<'a>) {}

    /// Tells that a function which we cannot see was given the value.
    fn escaped(&self, ev: &Evaluator<'a>, id: u32, at: Loc<'a>) {}

    /// Gives a type its arguments.
    fn instantiate(
        &self,
        ev: &Evaluator<'a>,
        id: u32,
        args: &[Value<'a>],
        at: Loc<'a>,
    ) -> Value<'a>;

    /// Tells that a top-level constant holds the value.
    fn bound(&self, id: u32, name: &'a str, at: Loc<'a>) {}

    /// What a request may hold here. `None` describes the view. `in_place` asks for the schema
    /// itself, and not for a reference to it.
    fn request_schema(
        &self,
        describer: &mut Describer<'_, 'a>,
        id: u32,
        in_place: bool,
    ) -> Option<Schema> {
        None
    }

    /// Whether a request may lack it. `None` asks the view.
    fn may_be_left_out(&self, ev: &Evaluator<'a>, id: u32) -> Option<bool> {
        None
    }
}
