//! Text helpers for summaries and descriptions.

use heck::ToSnakeCase;

/// Whether a list of words with spaces between them has this one, in any case.
pub fn is_among(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first().filter(|_| !word.contains(&b' ')) else { return false };
    let starts = memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list);
    starts.filter(|&at| at == 0 || list[at - 1] == b' ').any(|at| {
        list[at..].split_at_checked(word.len()).is_some_and(|(found, rest)| {
            rest.first().is_none_or(|it| *it == b' ') && found.eq_ignore_ascii_case(word)
        })
    })
}

/// What `heck` gives, which is slow for the usual name of ASCII letters.
pub fn snake_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let is_unusual = |it: &[u8; 2]| {
        it[1].is_ascii_uppercase() && it[0].is_ascii_alphanumeric() && !it[0].is_ascii_lowercase()
    };
    if !name.is_ascii() || bytes.array_windows().any(is_unusual) {
        return name.to_snake_case();
    }
    let (mut snake, mut before) = (String::with_capacity(name.len() + 4), b'_');
    for &byte in bytes {
        if byte.is_ascii_alphanumeric() {
            let starts_word = byte.is_ascii_uppercase() || !before.is_ascii_alphanumeric();
            snake.extend((starts_word && !snake.is_empty()).then_some('_'));
            snake.push(byte.to_ascii_lowercase().into());
        }
        before = byte;
    }
    snake
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_ways_agree_with_the_plain_ones() {
        const LIST: &str = "ab a Ba b1 aab";
        let (letters, mut rng) =
            ("aabbAB1_- é".chars().collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..8)).filter_map(|_| rng.choice(&letters)).collect();
            assert_eq!(snake_case(&text), text.to_snake_case(), "{text:?}");
            let is_listed = LIST.split(' ').any(|it| it.eq_ignore_ascii_case(&text));
            assert_eq!(is_among(LIST, &text), is_listed, "{text:?}");
        }
    }
}
