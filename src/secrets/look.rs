//! Tells whether a value looks like a secret.

/// Terms that hold a digit, and that prose sets beside the name of a secret.
const TECHNICAL_TERMS: &[&str] =
    &["base32", "base64", "sha1", "sha256", "sha512", "hmac", "oauth", "hs256", "rs256", "uuid"];

/// Whether its first word mixes letters with digits or symbols, as no word of a language does.
pub fn could_be_password(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let is_odd = |c: char| c.is_ascii_digit() || "=!@#$%&*+".contains(c);
    word.len() >= 6
        && word.contains(|c: char| c.is_ascii_alphabetic())
        && word.trim_end_matches('!').contains(is_odd)
        && !TECHNICAL_TERMS.iter().any(|term| word.starts_with(term))
}

/// Whether it is one word with all that rules for passwords ask for, as `Tulip2024!` is.
pub fn is_strong_password(text: &str) -> bool {
    let kinds: [fn(char) -> bool; 4] =
        [char::is_uppercase, char::is_lowercase, char::is_numeric, |c| "!@#$%&*".contains(c)];
    text.len() >= 8 && !text.contains([' ', '/']) && kinds.iter().all(|kind| text.contains(kind))
}

/// Whether it holds a long run of random letters and digits. Ids do too.
pub fn looks_generated(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| run.len() >= 20).any(|run| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        let has_word = run.split(|c: char| !c.is_ascii_lowercase()).any(|part| part.len() > 6);
        digits < run.len() && (digits >= 4 || digits > 0 && !has_word)
    })
}

/// Whether it only shows where a secret goes: `{token}`, `$TOKEN`, `YOUR_KEY`, `sk_xxxx`, `...`.
pub fn is_placeholder(text: &str) -> bool {
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    let lower = text.to_ascii_lowercase();
    !text.contains(char::is_alphanumeric)
        || text.starts_with(['{', '<', '[', ':'])
        || text.starts_with("${")
        || text.strip_prefix('$').is_some_and(is_variable)
        || text.contains('_') && is_variable(text)
        || ["your_", "your-"].iter().any(|it| lower.starts_with(it))
        || ["xxx", "***", "...", "…"].iter().any(|it| lower.ends_with(it)) && !looks_generated(text)
}
