//! The ways to log in that `Authorization` has a standard form for.

use std::borrow::Cow::Borrowed;

use crate::api::{Carrier, Scheme};

pub static BEARER: Scheme = Scheme {
    carrier: Carrier::Bearer,
    name: Borrowed("bearer_token"),
    description: Borrowed("A token that the server checks."),
};
pub static BASIC: Scheme = Scheme {
    carrier: Carrier::Basic,
    name: Borrowed("basic_auth"),
    description: Borrowed("A user name and a password."),
};
