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
