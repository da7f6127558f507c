//! Prose that is kept from an earlier document has already been through the overlays. This makes sure
//! that applying them again gives the same result as the first time.

use serde_json::Value as Json;

use super::{KEYS, SAMPLES};
use crate::document::tree::{self, items};

/// Whether an overlay's target is prose, which the first pass may have removed. What only a filter
/// names does not count: it may pick a route that is to be hidden.
pub fn is_in_target(target: &str) -> bool {
    let path = target.split('?').next().unwrap_or_default();
    path.split(['.', '[', ']', '\'', '"']).any(|step| KEYS.contains(&step))
}

/// Gives core's code samples, and the place of prose among its siblings, as `earlier` has them.
pub fn settle(node: &mut Json, earlier: &Json) {
    for (item, earlier) in node.as_array_mut().into_iter().flatten().zip(items(earlier)) {
        settle(item, earlier);
    }
    let (Json::Object(now), Json::Object(then)) = (node, earlier) else { return };
    let is_core = now.get("x-origin").is_some_and(|it| it == "core");
    for (key, value) in now.iter_mut() {
        match (value, then.get(key)) {
            (Json::Array(samples), Some(Json::Array(kept))) if is_core && key == SAMPLES => {
                let overlaid = std::mem::replace(samples, kept.clone());
                tree::add_new(samples, &overlaid);
            }
            (value, Some(earlier)) => settle(value, earlier),
            _ => {}
        }
    }
    let is_structure = |key: &&String| !KEYS.contains(&key.as_str());
    let has_same_keys = now.len() == then.len() && then.keys().all(|key| now.contains_key(key));
    if has_same_keys && now.keys().filter(is_structure).eq(then.keys().filter(is_structure)) {
        *now = then.keys().filter_map(|key| now.swap_remove_entry(key)).collect();
    }
}
