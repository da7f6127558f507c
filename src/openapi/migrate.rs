//! Brings a document of an earlier format up to the current one. Every read goes through here, so
//! no other code meets an earlier format.

use serde_json::Value as Json;

use super::Stamp;

pub fn to_current_format(document: &mut Json) {
    let Some(root) = document.as_object_mut() else { return };
    let is_format_1 =
        |(key, stamp): (&String, &Json)| key == Stamp::FORMAT_1_KEY && stamp["format"] == 1;
    let Some(index) = root.iter().position(is_format_1) else { return };
    let mut stamp = root.shift_remove(Stamp::FORMAT_1_KEY).unwrap_or_default();
    stamp["format"] = Stamp::FORMAT.into();
    root.shift_remove(Stamp::KEY);
    root.shift_insert(index.min(root.len()), Stamp::KEY.into(), stamp);
}
