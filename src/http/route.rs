//! A route as a backend gives it: a method, a pattern, a chain of middlewares and a handler.

use better_any::tid;

use super::pattern::with_braces;
use crate::api::{Method, Origin, Security};
use crate::typescript::{Call, Closure, Evaluator, Loc, Native, Prop, Remark, Value};

const MAX_WRAPPERS: usize = 8;

#[derive(Clone)]
pub struct Route<'a> {
    pub method: Method,
    /// With parameters as Express 5 has them: `/store/brands/:id`.
    pub pattern: &'a str,
    /// What a caller puts before it, and the route's code does not see.
    pub prefix: &'a str,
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
    /// The parameter that takes several segments.
    pub catch_all: Option<&'a str>,
    /// The parameter that holds a list of segments.
    pub list_parameter: Option<&'a str>,
    /// The parameters of its mount that the handler does not get.
    pub hidden_parameters: Vec<&'a str>,
    /// The optional ones that this form of its path leaves out.
    pub absent_parameters: Vec<&'a str>,
    /// The parameters whose whole value must match an expression.
    pub parameter_rules: Vec<(&'a str, &'a str)>,
    /// `req.query` holds the parameters of the path too.
    pub query_has_parameters: bool,
    /// The handler gets any method or path, so only a run shows whether it serves this one.
    pub is_tentative: bool,
    /// What it says of itself, in the terms of an OpenAPI operation.
    pub definitions: Vec<Value<'a>>,
    /// It is registered for no method, so it has those that its code tells apart.
    pub takes_any_method: bool,
    /// A run does not go on past the faults of its code.
    pub faults_take_effect: bool,
}

impl<'a> Route<'a> {
    /// As the document has it.
    pub fn path(&self) -> String {
        let own = if self.pattern == "/" && !self.prefix.is_empty() { "" } else { self.pattern };
        self.prefix.to_owned() + &with_braces(own)
    }

    /// One of the project's own, with nothing around its handler.
    pub fn new(method: Method, pattern: &'a str, source: String, handler: Handler<'a>) -> Self {
        Route {
            method,
            pattern,
            handler,
            source,
            prefix: "",
            middlewares: Vec::new(),
            error_handler: None,
            request_members: Vec::new(),
            security: Security::default(),
            origin: Origin::Custom,
            audience: "",
            feature_flag: None,
            catch_all: None,
            list_parameter: None,
            query_has_parameters: false,
            is_tentative: false,
            takes_any_method: false,
            faults_take_effect: false,
            definitions: Vec::new(),
            hidden_parameters: Vec::new(),
            absent_parameters: Vec::new(),
            parameter_rules: Vec::new(),
        }
    }
}

/// A middleware that only holds what a route says of itself, as an operation of OpenAPI.
pub struct Described<'a>(pub Value<'a>);
tid!(Described<'a>);

impl<'a> Native<'a> for Described<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.apply(call.args.last().copied().unwrap_or(Value::UNKNOWN), &[], call.at)
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("function")
    }
}

/// Middlewares that were registered together.
#[derive(Clone)]
pub struct Middlewares<'a> {
    pub list: Value<'a>,
    /// How many bytes of the path their mount takes, which `req.path` then lacks.
    pub mounted: usize,
    /// False where a condition decides whether they are registered.
    pub is_sure: bool,
    pub at: Loc<'a>,
}

#[derive(Clone)]
pub struct Handler<'a> {
    pub value: Value<'a>,
    /// What may give its parameters their types, the most telling first.
    pub signatures: Vec<&'a Closure<'a>>,
    /// The comments on it, the nearest first.
    pub docs: Vec<&'a str>,
    /// Those on its registration, and on the functions within its wrappers.
    pub remarks: Vec<Remark<'a>>,
    /// Those on its mounts and its chain, of which only the tags count.
    pub around: Vec<Remark<'a>>,
    pub at: Loc<'a>,
}

impl<'a> Handler<'a> {
    /// A function that is registered or exported at `at`.
    pub fn of(ev: &Evaluator<'a>, value: Value<'a>, at: Loc<'a>) -> Self {
        let function = if let Value::Function(it) = ev.force(value) { Some(it) } else { None };
        let own = function.filter(|it| it.doc().is_some() || !it.is_nested());
        let docs = own.and_then(Closure::doc).into_iter().collect();
        // One that is written within its registration is no wrapper, whatever it closes over.
        let is_apart =
            |it: &&Closure| it.at().source.path != at.source.path || it.at().pos < at.pos;
        let inner = std::iter::successors(function, |it| Some(*it).filter(is_apart)?.wrapped());
        let places = inner.take(MAX_WRAPPERS).last().map(Closure::at);
        let mut remarks: Vec<_> = places.iter().flat_map(|it| it.remarks_above()).collect();
        remarks.extend(at.remarks_above());
        let around = places.iter().flat_map(|it| it.remarks_of_chain()).collect();
        // The comment above a registration belongs to a function that is written within it.
        let at = own.map(Closure::at).filter(|it| it.source.path != at.source.path).unwrap_or(at);
        Handler { value, signatures: function.into_iter().collect(), docs, remarks, around, at }
    }
}
