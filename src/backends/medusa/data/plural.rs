//! Relates the plurals in Medusa's names to the singulars that they were made from.

/// A plural's ending, and the singular's.
const ENDINGS: &[(&str, &str)] = &[
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("ses", "sis"),
    ("zzes", "z"),
    ("ices", "ex"),
    ("ices", "ix"),
    ("a", "um"),
    ("a", "on"),
    ("i", "us"),
    ("men", "man"),
    ("ople", "rson"),
    ("ren", ""),
];

/// The words that `word` may be the plural of, itself first. Callers look for one that they know.
pub fn singulars(word: &str) -> impl Iterator<Item = String> {
    ENDINGS
        .iter()
        .filter_map(move |(plural, singular)| Some([word.strip_suffix(plural)?, singular].concat()))
}

pub fn is_plural_of(word: &str, singular: &str) -> bool {
    ENDINGS.iter().any(|(plural, ending)| {
        word.strip_suffix(plural).is_some_and(|stem| singular.strip_suffix(ending) == Some(stem))
    })
}

/// By the regular endings only.
pub fn plural(word: &str) -> String {
    let hisses = ["ss", "us", "x", "z", "ch", "sh"].iter().any(|ending| word.ends_with(ending));
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if hisses => format!("{word}es"),
        None => format!("{}s", word.trim_end_matches('s')),
    }
}
