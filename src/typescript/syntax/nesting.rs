//! Bounds how deep the parser would recurse, before it runs.

/// The most brackets that may be open at once.
pub const MAX_BRACKETS: usize = 500;
const BRACKET: usize = 200;
/// A sign or word that may open a nested construct, such as `!`, `=>` or `new`.
const PREFIX: usize = 20;
/// A sign that only lengthens a chain.
const LINK: usize = 1;
const MAX_WEIGHT: usize = MAX_BRACKETS * BRACKET;

/// A measure of the deepest nesting, or the offset at which it passes the limit.
///
/// It is no lexer: a quote in a regular expression hides the rest of that line.
pub fn weigh(text: &[u8]) -> Result<usize, usize> {
    // The weight at which each open bracket began, and whether it is a template's `${`.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let (mut weight, mut deepest, mut at, mut last) = (0, 0, 0, b';');
    let mut new_line = false;
    while let Some(&byte) = text.get(at) {
        at += 1;
        if byte <= b' ' {
            new_line |= byte == b'\n';
            continue;
        }
        let floor = open.last().map_or(0, |(start, _)| start + BRACKET);
        match byte {
            b'/' if matches!(text.get(at), Some(b'/' | b'*')) => {
                let rest = &text[at + 1..];
                let length = match text[at] {
                    b'/' => memchr::memchr(b'\n', rest),
                    _ => memchr::memchr_iter(b'/', rest)
                        .find(|&end| rest[..end].ends_with(b"*"))
                        .map(|end| end + 1),
                };
                at = length.map_or(text.len(), |length| at + 1 + length);
                continue;
            }
            b'"' | b'\'' => at = skip_string(text, at, byte),
            b'(' | b'[' | b'{' => {
                open.push((weight, false));
                weight += BRACKET;
            }
            b')' | b']' | b'}' | b'`' => {
                let closed = if byte == b'`' { Some((weight, true)) } else { open.pop() };
                let (start, in_template) = closed.unwrap_or_default();
                weight = start + LINK;
                if in_template {
                    let (end, interpolates) = skip_template(text, at);
                    at = end;
                    if interpolates {
                        open.push((weight, true));
                        weight += BRACKET;
                    }
                }
            }
            b',' | b';' => weight = floor,
            b'.' | b'|' | b'&' | b'+' => weight += if last == byte { 4 * LINK } else { LINK },
            _ if is_word(byte) => {
                let start = at - 1;
                at += text[at..].iter().take_while(|&&next| is_word(next)).count();
                let word = &text[start..at];
                if matches!(word, b"as" | b"in" | b"satisfies" | b"instanceof") {
                    weight += 4 * LINK;
                    (last, new_line, deepest) = (b'!', false, deepest.max(weight));
                    continue;
                }
                // Without semicolons, a word that opens a line after a value opens a statement.
                if new_line && (is_word(last) || b")]}\"'`>".contains(&last)) {
                    weight = floor;
                }
                if opens_construct(word) {
                    weight += PREFIX;
                    (last, new_line) = (b'!', false);
                    deepest = deepest.max(weight);
                    continue;
                }
            }
            b'>' if last == b'=' => {
                (last, new_line) = (b'=', false);
                continue;
            }
            b'>' => weight = weight.saturating_sub(BRACKET / 2).max(floor),
            b'<' => weight += BRACKET / 2,
            _ => weight += PREFIX,
        }
        (last, new_line) = (byte, false);
        deepest = deepest.max(weight);
        if deepest > MAX_WEIGHT {
            return Err(at.min(text.len()));
        }
    }
    if deepest > MAX_WEIGHT { Err(text.len()) } else { Ok(deepest) }
}

#[rustfmt::skip]
fn opens_construct(word: &[u8]) -> bool {
    matches!(word, b"new" | b"typeof" | b"keyof" | b"await" | b"void" | b"delete" | b"yield"
        | b"readonly" | b"unique" | b"infer" | b"else" | b"if" | b"do" | b"while" | b"for")
}

fn is_word(byte: u8) -> bool {
    // A table, as this is asked of nearly every byte of every file.
    const TABLE: [bool; 256] = {
        let (mut table, mut at) = ([true; 256], 0_u8);
        while at < 0x80 {
            table[at as usize] = at.is_ascii_alphanumeric() || at == b'_' || at == b'$';
            at += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn skip_string(text: &[u8], mut at: usize, quote: u8) -> usize {
    while let Some(&byte) = text.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == quote || byte == b'\n' {
            break;
        }
    }
    at
}

/// The offset after the closing backtick or the next `${`, and whether it was the latter.
fn skip_template(text: &[u8], mut at: usize) -> (usize, bool) {
    while let Some(&byte) = text.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        match byte {
            b'`' => break,
            b'$' if text.get(at) == Some(&b'{') => return (at + 1, true),
            _ => {}
        }
    }
    (at, false)
}
