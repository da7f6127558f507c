//! Which kind of server a document describes.

use super::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Medusa,
    Express,
    Fastify,
    Hono,
    Nest,
    Next,
}

impl Document<'_> {
    /// A document that names no backend is Medusa's. One that names a backend of a later release is
    /// read as Hono's, which assumes least of a server.
    pub fn backend(self) -> Backend {
        match self.0["x-extraction"]["backend"].as_str() {
            None | Some("medusa") => Backend::Medusa,
            Some("express") => Backend::Express,
            Some("fastify") => Backend::Fastify,
            Some("nest") => Backend::Nest,
            Some("next") => Backend::Next,
            Some(_) => Backend::Hono,
        }
    }
}

impl Backend {
    pub fn is_medusa(self) -> bool {
        self == Backend::Medusa
    }

    /// Express's router ignores the case of a path, and its parser of queries may read brackets.
    pub fn is_on_express(self) -> bool {
        matches!(self, Backend::Medusa | Backend::Express | Backend::Nest)
    }
}
