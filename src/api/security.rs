//! Who may call an operation.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Place;

/// The cookie of `express-session`.
pub const SESSION_COOKIE: &str = "connect.sid";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Security {
    /// Every one of these is needed, with or without a login.
    pub keys: Vec<Scheme>,
    pub login: Option<Login>,
    /// The middlewares that ask for the login. Empty where only the framework's default does.
    pub places: Vec<Place>,
    /// Why it is not known whether a login is needed.
    pub doubt: Option<String>,
}

impl Security {
    pub fn needs_login(&self) -> bool {
        self.login.as_ref().is_some_and(|login| login.required)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Login {
    /// A caller without a login is refused. Otherwise the login is optional.
    pub required: bool,
    /// `user`, `customer`, and so on. `*` is any actor type.
    pub actors: Vec<String>,
    /// Any one of these will do. Never empty.
    pub schemes: Vec<Scheme>,
}

/// A way to send a credential.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scheme {
    pub carrier: Carrier,
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Carrier {
    /// `Authorization: Bearer …`.
    Bearer,
    Cookie(Cow<'static, str>),
    /// `Authorization: Basic …`.
    Basic,
    Header(Cow<'static, str>),
}
