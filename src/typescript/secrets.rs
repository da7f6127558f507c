//! Tells constants that may be secrets from those that a caller needs to know.

use heck::ToSnakeCase;

/// A field whose name ends in one of these holds a secret.
const SECRET_FIELDS: &[&str] = &[
    "secret",
    "password",
    "passwd",
    "passphrase",
    "token",
    "api_key",
    "apikey",
    "private_key",
    "secret_key",
    "access_key",
    "signing_key",
    "admin_key",
    "auth_key",
    "master_key",
    "webhook_key",
    "signature",
    "credential",
    "credentials",
    "authorization",
];
/// So does one whose last word is one of these.
const SECRET_WORDS: &[&str] = &["pass", "passcode", "pwd", "pin", "otp"];
const SECRET_PREFIXES: &[&str] = &[
    "sk_",
    "sk-",
    "rk_",
    "whsec",
    "ghp_",
    "github_pat_",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "eyJ",
    "-----BEGIN",
    "Bearer ",
];

pub fn is_secret_field(field: &str) -> bool {
    let field = field.to_snake_case();
    field.starts_with("secret_")
        || SECRET_FIELDS.iter().any(|ending| field.ends_with(ending))
        || field.rsplit('_').next().is_some_and(|word| SECRET_WORDS.contains(&word))
}

/// Whether code that gives `text` this name keeps a secret in it. Such a name is also given to a
/// path, or to a word that is spelled like it, as in `API_KEY = "api_key"`.
pub fn is_kept_secret(name: &str, text: &str) -> bool {
    // This is asked of every text in every file, and most names fail on their last letters.
    let ends_like = |ending: &&str| {
        name.as_bytes()
            .rchunks(3)
            .next()
            .is_some_and(|last| last.eq_ignore_ascii_case(&ending.as_bytes()[ending.len() - 3..]))
    };
    let may_be = SECRET_FIELDS.iter().chain(SECRET_WORDS).any(ends_like)
        || name.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("secret"));
    let names_one = || {
        text.to_snake_case().rsplit('_').next().is_some_and(|word| {
            name.to_snake_case().ends_with(&format!("_{word}")) || word.eq_ignore_ascii_case(name)
        })
    };
    may_be && is_secret_field(name) && !text.is_empty() && !text.starts_with('/') && !names_one()
}

pub fn looks_secret(field: &str, text: &str) -> bool {
    if text.is_empty() {
        return false;
    }
    let is_random = |word: &str| {
        word.len() >= 20
            && word.bytes().any(|it| it.is_ascii_digit())
            && word.bytes().any(|it| it.is_ascii_alphabetic())
    };
    let has_login = text
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next())
        .is_some_and(|host| host.contains('@'));
    is_secret_field(field)
        || SECRET_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
        || has_login
}
