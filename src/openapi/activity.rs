//! `x-activity`: what a handler is seen to run, read and change.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::api::{Action, ActionKind, Operation, Origin};

/// The most names that are listed of each kind. Those nearest to the handler come first.
const MAX_NAMES: usize = 12;

pub fn write(operation: &Operation) -> Option<Json> {
    let is_core = operation.origin == Origin::Core;
    let all = operation.activity.actions.iter().sorted_by_key(|it| !it.is_direct);
    // What Medusa does within its own workflows is the same in every store.
    let own = all.filter(|it| it.is_direct || !(is_core || it.is_in_framework)).collect_vec();
    let names = |name: fn(&Action) -> Option<String>| {
        own.iter().copied().filter_map(name).unique().take(MAX_NAMES).collect_vec()
    };
    let mut parts = vec![("workflows", names(workflow))];
    if !is_core {
        parts.extend([
            ("methods", names(method)),
            ("reads", names(|it| it.entity.clone().filter(|_| !it.writes))),
            ("changes", names(|it| it.entity.clone().filter(|_| it.writes))),
        ]);
    }
    parts.retain(|(_, names)| !names.is_empty());
    (!parts.is_empty()).then(|| parts.into_iter().collect())
}

fn workflow(action: &Action) -> Option<String> {
    (action.kind == ActionKind::Workflow).then(|| action.name.clone())
}

fn method(action: &Action) -> Option<String> {
    (action.kind == ActionKind::Service)
        .then(|| action.module.iter().chain([&action.name]).join("."))
}
