//! Finds the integers that JavaScript would round as it parses the document.

use serde_json::{Value as Json, json};

use crate::document::tree;

const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// Pairs of the keys that lead to one, and its digits.
pub fn large(document: &Json) -> Json {
    find(document).into_iter().map(|it| json!(it)).collect()
}

fn find(node: &Json) -> Vec<(Vec<Json>, String)> {
    let integer = node.as_number().and_then(|it| it.as_i128());
    if let Some(integer) = integer.filter(|it| it.unsigned_abs() > MAX_SAFE_INTEGER) {
        return vec![(Vec::new(), integer.to_string())];
    }
    let mut found = Vec::new();
    let mut descend = |key: &dyn Fn() -> Json, child| {
        for (mut keys, digits) in find(child) {
            keys.insert(0, key());
            found.push((keys, digits));
        }
    };
    tree::entries(node).for_each(|(key, child)| descend(&|| json!(key), child));
    tree::items(node).iter().enumerate().for_each(|(at, child)| descend(&|| json!(at), child));
    found
}
