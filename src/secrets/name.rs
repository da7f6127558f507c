//! Tells whether a field's name suggests a secret.

use std::borrow::Cow;

use crate::api::words::{is_among, snake_case};

/// How likely a name is to be given to a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    None,
    /// Mostly something else: `sort_key`, `sea_salt`, `cookie`.
    Possible,
    /// In code mostly a secret, but in a shop's data also goods: `pin`, `season_pass`.
    Likely,
    Certain,
}

/// These count even as the end of a longer word, as in `accesstoken`.
const ENDINGS: &[&str] = &[
    "secret",
    "password",
    "passwd",
    "passphrase",
    "token",
    "credential",
    "apikey",
    "privatekey",
    "passwordhash",
    "sessionid",
    "sessid",
];
const LAST_WORDS: &[&str] =
    &["jwt", "authorization", "otp", "totp", "pwd", "passcode", "cvc", "cvv", "iban", "mnemonic"];
const LAST_PAIRS: &[(&str, &str)] = &[
    ("recovery", "code"),
    ("backup", "code"),
    ("access", "code"),
    ("invite", "code"),
    ("mfa", "code"),
    ("otp", "code"),
    ("reset", "code"),
    ("verification", "code"),
    ("connect", "sid"),
    ("otpauth", "url"),
    ("card", "number"),
    ("card", "pin"),
    ("account", "number"),
    ("provider", "metadata"),
    ("password", "salt"),
    ("set", "cookie"),
    ("session", "cookie"),
];
/// What makes a `key` or a `pass` a credential.
const PURPOSES: &str = "access admin api auth client consumer decryption encryption hashed hmac license \
    master merchant private publishable secret server shared signing ssh webhook";
/// What else makes a `pass` one.
const LOGINS: &str =
    "account database db email ftp imap login mail proxy redis root sftp smtp user";
/// Words after a name that only say which one it is, as in `api_key_live`.
const VARIANTS: &str = "base64 confirm confirmation dev development encrypted live new old \
    pem primary prod production sandbox secondary staging test v value";
/// Words after a name that say in which form it is kept. They make a `key` a likely credential.
const FORMS: &str =
    "bcrypt cipher ciphertext crypt digest enc hash hashed hashes plain plaintext raw";
/// What makes a session one of a login. Payments, chats and conferences have sessions too.
const SESSION_OWNERS: &str = "active admin auth current express login user";
const HOLDERS: &str = "allowlist array list lookup map set store table whitelist";
/// Tokens of paging are no credentials, and a caller needs them.
const PAGING: &[&str] = &["page", "next", "continuation", "cursor"];

impl Secrecy {
    pub fn of(name: &str) -> Secrecy {
        if !has_hint(name) {
            return Secrecy::None;
        }
        let is_snake_case = name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
        let name: Cow<str> = if is_snake_case && !name.starts_with('_') {
            name.into()
        } else {
            snake_case(name).into()
        };
        let mut words = name
            .rsplit('_')
            .map(|word| (word, word.trim_end_matches(|c: char| c.is_ascii_digit())))
            .skip_while(|(word, stem)| {
                stem.is_empty()
                    || is_among(VARIANTS, word)
                    || is_among(VARIANTS, stem)
                    || is_among(FORMS, stem)
            })
            .map(|(_, stem)| stem);
        let (last, before) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let last = last.strip_suffix('s').filter(|_| last != "pass").unwrap_or(last);
        match last {
            "token" if PAGING.contains(&before) => Secrecy::None,
            "pass" if before.is_empty() || is_among(LOGINS, before) => Secrecy::Certain,
            "key" | "pass" if is_among(PURPOSES, before) => Secrecy::Certain,
            "id" if before == "session"
                && words.next().is_none_or(|it| is_among(SESSION_OWNERS, it)) =>
            {
                Secrecy::Certain
            }
            _ if ENDINGS.iter().any(|ending| last.ends_with(ending))
                || LAST_WORDS.contains(&last)
                || LAST_PAIRS.contains(&(before, last)) =>
            {
                Secrecy::Certain
            }
            "key" if name.rsplit('_').next().is_some_and(|it| is_among(FORMS, it)) => {
                Secrecy::Likely
            }
            "pass" | "pin" | "sid" | "signature" | "sig" => Secrecy::Likely,
            _ if name.starts_with("secret_") => Secrecy::Likely,
            "key" | "salt" | "cookie" => Secrecy::Possible,
            _ => Secrecy::None,
        }
    }

    /// The same for what a list or a table holds, such as `API_KEYS` or `tokenByUser`.
    pub fn of_members(name: &str) -> Secrecy {
        if !has_hint(name) {
            return Secrecy::None;
        }
        let name = snake_case(name);
        let held = name.split_once("_by_").or(name.split_once("_to_"));
        let held = held.or(name.rsplit_once('_').filter(|(_, last)| is_among(HOLDERS, last)));
        let held = held.map(|(held, _)| held).or(is_plural(&name).then_some(&name));
        held.map_or(Secrecy::None, Secrecy::of)
    }

    /// The same for a number, which under a plural such as `max_tokens` is a count.
    pub fn of_number(name: &str) -> Secrecy {
        if is_plural(name) { Secrecy::None } else { Secrecy::of(name) }
    }
}

fn is_plural(name: &str) -> bool {
    name.ends_with('s') && !name.ends_with("ss")
}

/// Every name in every source file is asked about, and nearly all fail here without an allocation.
fn has_hint(name: &str) -> bool {
    const HINTS: &[u8] =
        b"sec pas tok key ede jwt aut otp pwd cvc cvv iba mne cod num pin ada sal coo sig sid ssi";
    // By two letters, a bit for each third. A sign that passes for a letter costs only time.
    static THIRDS: [[u32; 32]; 32] = {
        let (mut table, mut rest) = ([[0; 32]; 32], HINTS);
        while let [a, b, c, more @ ..] = rest {
            table[*a as usize % 32][*b as usize % 32] |= 1 << (*c % 32);
            rest = if let [_, more @ ..] = more { more } else { more };
        }
        table
    };
    let is_hint =
        |&[a, b, c]: &[u8; 3]| THIRDS[a as usize % 32][b as usize % 32] >> (c % 32) & 1 == 1;
    name.as_bytes().array_windows().any(is_hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_listed_name_is_lost_to_the_quick_test() {
        let words = ENDINGS.iter().chain(LAST_WORDS).map(|word| word.to_string());
        for name in words.chain(LAST_PAIRS.iter().map(|(first, last)| format!("{first}_{last}"))) {
            assert_eq!(Secrecy::of(&name.to_uppercase()), Secrecy::Certain, "{name}");
        }
    }
}
