//! The web's style of handler, which gets a `Request` and returns a `Response`.

mod request;
mod response;

pub use self::request::{Fields, Request};
pub use self::response::{Response, class as response_class, send};
use crate::typescript::{Evaluator, Library, Loc, Space, Value};

/// The global classes.
pub struct Web;

impl<'a> Library<'a> for Web {
    fn export(
        &'a self,
        _: &Evaluator<'a>,
        _: &str,
        _: &'a str,
        _: Space,
        _: Loc<'a>,
    ) -> Option<Value<'a>> {
        None
    }

    fn global(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        match name {
            "Response" => Some(response_class(ev, 302.0)),
            "Headers" => Some(ev.function(request::headers)),
            "Request" => Some(ev.native(request::Class)),
            "URL" => Some(ev.function(request::url)),
            _ => None,
        }
    }
}
