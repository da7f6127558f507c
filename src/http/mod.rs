//! Takes a request through a route's middlewares and handler, and describes the operation.
//!
//! It knows no framework: a [`Backend`] gives it the routes, and answers for what is its own.

mod activity;
mod backend;
mod claims;
mod demands;
mod describe;
mod exchange;
mod faults;
mod findings;
mod headers;
pub mod input;
mod late;
mod locals;
mod logins;
pub mod matcher;
mod methods;
pub mod node;
mod passage;
pub mod pattern;
mod raw_body;
mod reply;
mod route;
mod run;
mod trial;
mod trials;
mod uploads;
pub mod web;
mod writes;

pub use activity::Use;
pub use backend::{Backend, Failure, Inputs, Listing};
pub use describe::{Reader, message_body};
pub use exchange::{Declared, Exchange, Phase, Seen};
pub use faults::Fault;
pub use findings::{Findings, Report};
pub use input::InputValue;
pub use route::{Described, Handler, Middlewares, Route};
pub use writes::is_writing_method;
