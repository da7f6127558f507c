//! A method of a controller, with all that its decorators and the app put around it.

use crate::typescript::{Evaluator, Item, Loc, Value};

pub struct Endpoint<'a> {
    pub class: Value<'a>,
    pub controller: Value<'a>,
    pub name: &'a str,
    /// The function, which holds the metadata of the method's decorators.
    pub method: Value<'a>,
    pub adapter: Value<'a>,
    pub arguments: &'a [Argument<'a>],
    /// The outermost first.
    pub interceptors: &'a [Item<'a>],
    /// That of a reply for which the code sets none.
    pub status: Value<'a>,
    pub at: Loc<'a>,
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    /// A function of `data` and the context that gives its value.
    pub read: Value<'a>,
    pub data: Value<'a>,
    /// Such as `body`, as a pipe is told.
    pub kind: Option<&'a str>,
    /// The class of its declared type.
    pub metatype: Value<'a>,
    /// What its decorator has for pipes to check it with.
    pub schema: Value<'a>,
    pub pipes: &'a [Item<'a>],
    /// With it, the method sends the reply by itself.
    pub takes_over: bool,
}

impl<'a> Endpoint<'a> {
    /// What a decorator of the method has noted.
    pub fn noted(&self, ev: &Evaluator<'a>, key: &'a str) -> Option<Value<'a>> {
        ev.metadata(key, self.method, None)
    }
}
