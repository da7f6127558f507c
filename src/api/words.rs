//! Helpers for the prose of the model.

/// Whether a list of words with spaces between them has this one, in any case.
pub fn is_among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|it| *it == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
