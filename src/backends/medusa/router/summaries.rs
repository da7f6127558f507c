//! Fixed summaries for the core routes whose path and code do not tell what they do.

use crate::api::Method::{self, Delete, Get, Post};

const SUMMARIES: &[(Method, &str, &str)] = &[
    (Get, "/health", "Check that the server is up"),
    (Get, "/auth/:actor_type/:auth_provider", "Log in with an auth provider"),
    (Post, "/auth/:actor_type/:auth_provider", "Log in with an auth provider"),
    (Get, "/auth/:actor_type/:auth_provider/callback", "Validate an auth provider's callback"),
    (Post, "/auth/:actor_type/:auth_provider/callback", "Validate an auth provider's callback"),
    (Post, "/auth/:actor_type/:auth_provider/register", "Register with an auth provider"),
    (Post, "/auth/:actor_type/:auth_provider/reset-password", "Request a password reset token"),
    (Post, "/auth/:actor_type/:auth_provider/update", "Update credentials, such as a password"),
    (Get, "/auth/:actor_type/providers", "List auth providers"),
    (Post, "/auth/session", "Start a cookie session"),
    (Delete, "/auth/session", "End the session to log out"),
    (Post, "/hooks/payment/:provider", "Receive a payment provider's webhook"),
    (Post, "/admin/price-lists/:id/products", "Remove products from a price list"),
    (Post, "/store/search", "Search the store's indexes"),
];

pub fn of_core(method: Method, pattern: &str) -> Option<&'static str> {
    SUMMARIES.iter().find(|it| (it.0, it.1) == (method, pattern)).map(|it| it.2)
}
