//! Tells the constants that the source names as secrets. A document no longer shows those names.

use heck::ToSnakeCase;

use crate::secrets::Secrecy;

/// Whether code that gives `text` this name keeps a secret in it. Such a name is also given to a
/// path, or to a word that is spelled like it, as in `API_KEY = "api_key"`.
pub fn is_kept_secret(name: &str, text: &str) -> bool {
    let names_one = || {
        text.to_snake_case().rsplit('_').next().is_some_and(|word| {
            name.to_snake_case().ends_with(&format!("_{word}")) || word.eq_ignore_ascii_case(name)
        })
    };
    !text.is_empty()
        && !text.starts_with('/')
        && Secrecy::of(name) >= Secrecy::Likely
        && !names_one()
}
