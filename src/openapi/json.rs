//! Writes JSON for people: indented, with each short and shallow value on one line.

use serde_json::Value as Json;

/// As in `{"type": ["string", "null"]}`.
const LEVELS_IN_A_LINE: usize = 2;
const BYTES_IN_A_LINE: usize = 90;

pub fn print(document: &Json) -> serde_json::Result<Vec<u8>> {
    let mut out = Vec::new();
    write(document, Some(0), &mut out)?;
    out.push(b'\n');
    Ok(out)
}

/// About how long a value is on one line. None where it is too deep or too long for that.
fn length(value: &Json, levels: usize) -> Option<usize> {
    let add = |sum: usize, (key, item): (usize, &Json)| {
        Some(sum + key + 2 + length(item, levels.checked_sub(1)?)?)
            .filter(|it| *it <= BYTES_IN_A_LINE)
    };
    match value {
        Json::Array(items) => items.iter().map(|it| (0, it)).try_fold(0, add),
        Json::Object(entries) => {
            entries.iter().map(|(key, it)| (key.len() + 4, it)).try_fold(0, add)
        }
        Json::String(text) => Some(text.len() + 2),
        _ => Some(4),
    }
}

/// With no `indent`, it stays on the line.
fn write(value: &Json, indent: Option<usize>, out: &mut Vec<u8>) -> serde_json::Result<()> {
    let (brackets, members): (_, &mut dyn Iterator<Item = _>) = match value {
        Json::Array(items) => (b"[]", &mut items.iter().map(|it| (None, it))),
        Json::Object(entries) => (b"{}", &mut entries.iter().map(|(key, it)| (Some(key), it))),
        Json::String(text) => return write_text(text, out),
        scalar => return serde_json::to_writer(out, scalar),
    };
    let indent = indent.filter(|_| length(value, LEVELS_IN_A_LINE).is_none());
    let new_line = |out: &mut Vec<u8>, width: usize| {
        out.push(b'\n');
        out.resize(out.len() + width, b' ');
    };
    out.push(brackets[0]);
    for (position, (key, member)) in members.enumerate() {
        match (position, indent) {
            (0, None) => {}
            (_, None) => out.extend(b", "),
            (_, Some(width)) => {
                out.extend((position > 0).then_some(b','));
                new_line(out, width + 2);
            }
        }
        if let Some(key) = key {
            write_text(key, out)?;
            out.extend(b": ");
        }
        write(member, indent.map(|width| width + 2), out)?;
    }
    indent.into_iter().for_each(|width| new_line(out, width));
    out.push(brackets[1]);
    Ok(())
}

fn write_text(text: &str, out: &mut Vec<u8>) -> serde_json::Result<()> {
    // With no early exit, many bytes are tested at once.
    if text.bytes().fold(false, |any, it| any | (it < b' ') | (it == b'"') | (it == b'\\')) {
        return serde_json::to_writer(out, text);
    }
    out.reserve(text.len() + 2);
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
    Ok(())
}
