//! An operation's id and tag, from its method and path alone.

use heck::{ToLowerCamelCase, ToTitleCase, ToUpperCamelCase};
use sha2::{Digest, Sha256};

use crate::api::Status;
use crate::document::paths::{is_prefix, parameter_name, pattern, segments};

pub fn sha256(bytes: &[u8]) -> String {
    let digits = Sha256::digest(bytes).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

pub fn short_hash(text: &str) -> String {
    sha256(text.as_bytes())[..6].to_owned()
}

/// `get_store_giftCards_ById`. No two patterns share an id, so no route's id depends on another's.
pub fn operation_id(method: &str, path: &str) -> String {
    let mut id = method.to_ascii_lowercase();
    let mut is_reversible = true;
    for segment in segments(path) {
        id.push('_');
        if let Some(name) = parameter_name(segment) {
            id.push_str("By");
            id.push_str(&name.to_upper_camel_case());
        } else {
            let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
            let opens_with_letter = |word: &str| word.starts_with(|c: char| c.is_ascii_lowercase());
            is_reversible &= segment.chars().all(is_plain)
                && !segment.starts_with('-')
                && segment.split('-').skip(1).all(opens_with_letter);
            id.extend(segment.to_lower_camel_case().chars().filter(char::is_ascii_alphanumeric));
        }
    }
    if is_reversible { id } else { format!("{id}__{}", short_hash(&pattern(path))) }
}

/// The audience and the resource: `Admin Products`. A prefix such as `/api/v1` tells no routes apart,
/// so `/api/v1/users/invite` has the tag `Users`.
pub fn tag(path: &str) -> String {
    let is_fixed = |segment: &&str| parameter_name(segment).is_none();
    let words: Vec<_> = if segments(path).take(2).any(is_prefix) {
        let telling: Vec<_> = segments(path).filter(is_fixed).filter(|it| !is_prefix(it)).collect();
        let has_audience = segments(path).next() == telling.first().copied()
            || matches!(telling.first(), Some(&"admin" | &"store"));
        telling.into_iter().take(if has_audience { 2 } else { 1 }).collect()
    } else {
        segments(path).take(2).filter(is_fixed).collect()
    };
    match words.join(" ").to_title_case() {
        nothing if nothing.is_empty() => "Root".into(),
        tag => tag,
    }
}

/// `Not Found`.
pub fn reason(status: Status) -> &'static str {
    let Status::Code(code) = status else { return "Any other reply" };
    let known = ureq::http::StatusCode::from_u16(code).ok();
    known.and_then(|it| it.canonical_reason()).unwrap_or("Reply")
}

/// A name as generators compare it, which drop its case and its underscores.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        let mut letters = name.to_ascii_lowercase();
        letters.retain(|it| it.is_ascii_alphanumeric());
        return letters;
    }
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
