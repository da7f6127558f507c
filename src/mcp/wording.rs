//! The words by which tools and errors name a backend and its parts.

use crate::document::Backend;

pub struct Wording {
    /// What answers a call, as in "the store would refuse it".
    pub server: &'static str,
    pub find_tool: &'static str,
    pub describe_tool: &'static str,
    /// What `list` takes.
    pub listable: &'static str,
}

const MEDUSA: Wording = Wording {
    server: "store",
    find_tool: "find_commerce_api",
    describe_tool: "describe_commerce_api",
    listable: "\"custom\", a path such as /admin/orders, a tag or a plugin's name",
};

const GENERAL: Wording = Wording {
    server: "server",
    find_tool: "find_api",
    describe_tool: "describe_api",
    listable: "\"/\" for all routes, a path such as /api/users, or a tag",
};

impl Wording {
    pub fn of(backend: Backend) -> &'static Wording {
        if backend.is_medusa() { &MEDUSA } else { &GENERAL }
    }
}
