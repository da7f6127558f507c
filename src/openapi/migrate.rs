//! Brings a document of an earlier format up to the current one. Every read goes through here, so
//! no other code meets an earlier format.

use serde_json::{Value as Json, json};

use super::stamp::Names;
use super::{BaseKind, Stamp};
use crate::document::tree;

/// In the stamp of a document that was read in format 1.
const MIGRATED: &str = "migrated";

/// Format 1 did not record which values the server converts, and no migration can tell.
pub fn marks_coercions(document: &Json) -> bool {
    !is_migrated(document)
}

pub fn is_migrated(document: &Json) -> bool {
    document[Stamp::KEY][MIGRATED] == true
}

pub fn to_current_format(document: &mut Json) {
    let mut stamp = document[Stamp::FORMAT_1_KEY].clone();
    if stamp["format"] != 1 {
        return;
    }
    stamp["format"] = Stamp::FORMAT.into();
    stamp[MIGRATED] = true.into();
    if stamp["base"] == "corrected" {
        stamp["base"] = json!(BaseKind::Annotated);
    }
    // Format 1 recorded neither. Its plugins show in their routes.
    let origins = tree::operations(document).filter_map(|(.., it)| it["x-origin"].as_str());
    stamp["plugins"] = json!(Names::of(origins.filter(|it| !["core", "custom"].contains(it))));
    stamp["missing"] = json!(Names::any());
    tree::remove(document, Stamp::FORMAT_1_KEY);
    document[Stamp::KEY] = stamp;
}
