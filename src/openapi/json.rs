//! Writes JSON for people: indented, with each short and shallow value on one line.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// As in `{"type": ["string", "null"]}`.
const LEVELS_IN_A_LINE: usize = 2;
const BYTES_IN_A_LINE: usize = 90;

/// The indent of an operation or a component, which are three levels deep.
const INDENT_OF_A_PART: usize = 6;

/// The printed text of what stands under three keys.
#[derive(Serialize, Deserialize)]
pub struct Part {
    keys: [String; 3],
    text: String,
}

/// By the address of the value that each replaces.
type Texts<'t> = FxHashMap<*const Json, &'t str>;

impl Part {
    pub fn of(document: &Json, keys @ [a, b, c]: [&str; 3]) -> serde_json::Result<Part> {
        let mut out = Vec::new();
        write(&document[a][b][c], Some(INDENT_OF_A_PART), &Texts::default(), &mut out)?;
        Ok(Part { keys: keys.map(String::from), text: String::from_utf8_lossy(&out).into_owned() })
    }
}

pub fn print(document: &Json) -> serde_json::Result<Vec<u8>> {
    print_into(Vec::new(), document, &Texts::default())
}

/// Reads what [`print`] has written, with the paths and the components on a core each.
pub fn parse_printed(text: &str) -> serde_json::Result<Json> {
    // Only a key of the top level has this indent.
    const KEY: &str = "\n  \"components\": ";
    let Some(at) = memchr::memmem::find(text.as_bytes(), KEY.as_bytes()) else {
        return serde_json::from_str(text);
    };
    let parse = |parts: [&str; 2]| serde_json::from_str::<serde_json::Map<_, _>>(&parts.concat());
    let (start, end) = rayon::join(
        || parse([text[..at].trim_end_matches(','), "}"]),
        || parse(["{", &text[at..]]),
    );
    Ok(Json::Object(start?.into_iter().chain(end?).collect()))
}

/// Prints the document as it would be with these parts. Their places must exist.
pub fn print_with(document: &mut Json, parts: &[Part]) -> serde_json::Result<Vec<u8>> {
    let mut texts = Texts::default();
    for Part { keys: [a, b, c], text } in parts {
        let place = &mut document[a][b][c];
        // What holds a short part may fit on one line, and what holds a long one must not.
        if text.contains('\n') {
            *place = json!([[[null]]]);
            texts.insert(place, text);
        } else {
            *place = serde_json::from_str(text)?;
        }
    }
    let room = texts.values().map(|it| it.len()).sum::<usize>() * 2;
    print_into(Vec::with_capacity(room), document, &texts)
}

/// Gives the document these parts as values. Their places must exist.
pub fn fill(document: &mut Json, parts: &[Part]) -> serde_json::Result<()> {
    let values: Vec<_> = parts.par_iter().map(|it| serde_json::from_str(&it.text)).collect();
    for (Part { keys: [a, b, c], .. }, value) in parts.iter().zip(values) {
        document[a][b][c] = value?;
    }
    Ok(())
}

fn print_into(mut out: Vec<u8>, document: &Json, texts: &Texts) -> serde_json::Result<Vec<u8>> {
    write(document, Some(0), texts, &mut out)?;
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
fn write(
    value: &Json,
    indent: Option<usize>,
    texts: &Texts,
    out: &mut Vec<u8>,
) -> serde_json::Result<()> {
    if indent == Some(INDENT_OF_A_PART)
        && let Some(text) = texts.get(&std::ptr::from_ref(value))
    {
        out.extend_from_slice(text.as_bytes());
        return Ok(());
    }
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
        write(member, indent.map(|width| width + 2), texts, out)?;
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
