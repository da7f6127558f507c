//! The workflows, service methods and entities that a handler uses, under their names in the source.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    /// In the order of first use.
    pub actions: Vec<Action>,
    /// The fields of a successful reply that hold a list. A reply that is a list has the name "".
    pub lists: Vec<String>,
    /// A successful reply is, or may hold, a single record.
    pub sends_record: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ActionKind {
    Workflow,
    /// A method of a module's service.
    Service,
    /// A read of the entity of this name.
    Query,
    /// A call that changes data, in code that is not followed.
    Unread,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    pub kind: ActionKind,
    pub name: String,
    /// The key of a service's module.
    pub module: Option<String>,
    /// The entity that a query or a generated method reads or writes.
    pub entity: Option<String>,
    /// The first paragraph of its comment, as plain text.
    pub description: Option<String>,
    /// The handler's own file makes the call, and not a workflow, a service or a helper.
    pub is_direct: bool,
    /// The framework's own code makes the call.
    pub is_in_framework: bool,
    pub writes: bool,
    /// The framework defines it, and not the project or a plugin.
    pub is_frameworks: bool,
}

impl Activity {
    /// What the handler is for: its own calls that change data, or else those of its helpers.
    pub fn changes(&self) -> Vec<&Action> {
        let writing = || self.actions.iter().filter(|it| it.writes);
        let has_direct = writing().any(|it| it.is_direct);
        writing().filter(|it| it.is_direct == has_direct).collect()
    }
}
