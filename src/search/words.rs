//! Turns prose, paths and identifiers into the same words and stems.

use frostem::{Algorithm, Stemmer};

use crate::api::words::is_among;

pub const FILLERS: &str = "a about also am an and any are as at be been but by can could did do does existing for from \
    had has have he her his how i if in into is it its just let like need now of off on one onto or our out please \
    she should so some still that the their them there these they this those to up us use using via want was we \
    were what when where which who whose why will with would you your id ids endpoint route";
const AUDIENCES: &str = "admin storefront";
const DETERMINERS: &str = "a an the this that these those my our it them some someone another";
const PREDICATES: &str =
    "wants needs asks says has had is was did got paid sent bought lost forgot";
const MODALS: &str = "can cannot could should would will may must";
const CONTEXT_OPENERS: &str = "of to from for in into on onto at under";
const CONDITION_OPENERS: &str = "by with whose where that using via without since";
/// The stemmer would confuse these with "custom" and "authorize".
const UNSTEMMED: &str = "customer author";

/// The words of a text in lower case, with `camelCase`, `kebab-case` and `snake_case` taken apart.
pub fn split(text: &str) -> Vec<String> {
    let text = if text.contains(['\'', '’']) {
        &text.replace("'s", "").replace("’s", "")
    } else {
        text
    };
    if text.is_ascii() {
        let is_one_word = |a: &u8, b: &u8| {
            a.is_ascii_alphanumeric()
                && b.is_ascii_alphanumeric()
                && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        };
        let words =
            text.as_bytes().chunk_by(is_one_word).filter(|it| it[0].is_ascii_alphanumeric());
        return words.filter_map(|it| String::from_utf8(it.to_ascii_lowercase()).ok()).collect();
    }
    let mut spaced = String::with_capacity(text.len());
    let mut after_lowercase = false;
    for letter in text.chars() {
        if after_lowercase && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lowercase = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// One stem for each word of the text.
pub fn stems(text: &str) -> Vec<String> {
    let stemmer = Stemmer::new(Algorithm::English);
    let stem = |word: &String| match word.strip_suffix('s').unwrap_or(word) {
        // The mark keeps it apart from a stem that is spelled alike.
        whole if is_among(UNSTEMMED, whole) => format!("{whole}_"),
        _ => stemmer.stem(word).into_owned(),
    };
    split(text).iter().map(stem).collect()
}

pub fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending))
}

/// A word that says nothing about which operation is meant.
pub fn is_filler(word: &str) -> bool {
    is_among(FILLERS, word) || word.chars().all(|letter| letter.is_ascii_digit())
}

/// It may stand before the verb: "*admin* edit a template".
pub fn is_preamble(word: &str) -> bool {
    is_filler(word) || is_among(AUDIENCES, word)
}

/// The word before this one is likely a verb: "fire *an* employee".
pub fn starts_object(word: &str) -> bool {
    is_among(DETERMINERS, word)
}

/// The word before this one is likely who acts: "the buyer *wants* a refund".
pub fn follows_subject(word: &str) -> bool {
    is_among(PREDICATES, word) || is_modal(word) || word.ends_with("ed")
}

pub fn is_modal(word: &str) -> bool {
    is_among(MODALS, word)
}

/// What follows is where the thing belongs: "the payments *of* an order".
pub fn starts_context(word: &str) -> bool {
    is_among(CONTEXT_OPENERS, word)
}

/// What follows narrows the thing down: "orders *with* a discount".
pub fn starts_condition(word: &str) -> bool {
    is_among(CONDITION_OPENERS, word)
}

/// The known word that a slip of the fingers made this one from.
pub fn correct<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = match word.len() {
        0..=3 => return None,
        4..=7 => 1,
        _ => 2,
    };
    let sorted = |word: &str| itertools::sorted(word.chars()).collect::<String>();
    known
        .filter(|candidate| candidate.len() > 2 && candidate.len().abs_diff(word.len()) <= allowed)
        .filter(|candidate| candidate.chars().next() == word.chars().next())
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        // One other letter in a short word is mostly another word: "last" and "list".
        .filter(|(_, candidate)| {
            word.len() > 5 || candidate.len() > word.len() || sorted(candidate) == sorted(word)
        })
        .min()
        .map(|(_, candidate)| candidate)
}
