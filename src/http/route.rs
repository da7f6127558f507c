//! A route as a backend gives it: a method, a pattern, a chain of middlewares and a handler.

use crate::api::{Method, Origin, Security};
use crate::typescript::{Closure, Loc, Prop, Value};

pub struct Route<'a> {
    pub method: Method,
    /// With parameters as Express has them: `/store/brands/:id`.
    pub pattern: &'a str,
    pub middlewares: Vec<Middlewares<'a>>,
    pub handler: Handler<'a>,
    /// The project's own, which gets every error in place of the framework's.
    pub error_handler: Option<Value<'a>>,
    /// The members that the framework puts on the request before any middleware runs.
    pub request_members: Vec<Prop<'a>>,
    /// What the framework demands by itself. Guards among the middlewares add to it.
    pub security: Security,
    pub origin: Origin,
    /// Whom it is for, as a word for names. What an entity shows is gathered for each audience.
    pub audience: &'static str,
    /// The route's file, relative to its project or plugin, with `/` between folders.
    pub source: String,
    /// It is served only while this flag is on. The key is empty where it is not known.
    pub feature_flag: Option<&'a str>,
}

/// Middlewares that were registered together.
pub struct Middlewares<'a> {
    pub list: Value<'a>,
    /// How many bytes of the path their mount takes, which `req.path` then lacks.
    pub mounted: usize,
    /// False where a condition decides whether they are registered.
    pub is_sure: bool,
    pub at: Loc<'a>,
}

pub struct Handler<'a> {
    pub value: Value<'a>,
    /// What may give its parameters their types, the most telling first.
    pub signatures: Vec<&'a Closure<'a>>,
    /// The comments on it, the nearest first.
    pub docs: Vec<&'a str>,
    pub at: Loc<'a>,
}
