//! Hides credentials in what a store answers, and keeps the mask from being written back.

use heck::ToSnakeCase;
use serde_json::{Map, Value};

use crate::secrets::{self, MASK, Secrecy, could_be_password, looks_generated};

/// The fields that name the `value` beside them, as in a list of settings or headers.
const LABELS: [&str; 4] = ["key", "name", "field", "header"];

/// Knows the credentials that this server was given, which are hidden wherever they turn up.
pub struct Mask {
    pub credentials: Vec<String>,
}

impl Mask {
    pub fn text(&self, text: &str) -> String {
        let text = self
            .credentials
            .iter()
            .fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
        secrets::mask(&text).into_owned()
    }

    pub fn json(&self, value: &mut Value) {
        self.within(value, "", false);
    }

    /// `owner` is the name of the field that holds the value.
    fn within(&self, value: &mut Value, owner: &str, is_secret: bool) {
        match value {
            Value::String(text) if text.is_empty() => {}
            Value::String(_) | Value::Number(_) if is_secret => *value = MASK.into(),
            Value::String(text) => *text = self.string(text, owner),
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.within(item, owner, is_secret))
            }
            Value::Object(entries) => {
                let id = entries.get("id").and_then(Value::as_str);
                let is_payment = holds_provider_data(owner, id.unwrap_or_default());
                // The items of `api_keys` are records with a secret field, not secrets themselves.
                let is_secret = is_secret && !(id.is_some() && owner.contains("key"));
                let named: Vec<_> = entries
                    .keys()
                    .map(|key| {
                        is_secret_field(key, entries) || is_credential_of(owner, key, entries)
                    })
                    .collect();
                for ((key, mut value), is_named) in std::mem::take(entries).into_iter().zip(named) {
                    let name = key.to_snake_case();
                    let is_secret = is_secret || is_named || (is_payment && name == "data");
                    self.within(&mut value, &name, is_secret);
                    entries.insert(self.text(&key), value);
                }
            }
            _ => {}
        }
    }

    /// JSON within a string is masked as JSON, and keeps its spelling where it holds no secret.
    fn string(&self, text: &str, owner: &str) -> String {
        let may_be_json = text.trim_start().starts_with(['{', '[']);
        let Some(Ok(inner)) = may_be_json.then(|| serde_json::from_str::<Value>(text)) else {
            return self.text(text);
        };
        let mut masked = inner.clone();
        self.within(&mut masked, owner, false);
        if masked == inner { self.text(text) } else { masked.to_string() }
    }
}

fn is_secret_field(key: &str, record: &Map<String, Value>) -> bool {
    let is_secret = |name: &str| match &record[key] {
        Value::Number(_) => Secrecy::of_number(name) == Secrecy::Certain,
        Value::String(text) => match Secrecy::of(name) {
            Secrecy::Certain => true,
            Secrecy::Likely => could_be_password(text),
            Secrecy::Possible => match name.to_snake_case().rsplit('_').next() {
                Some("salt") => is_hash_salt(text, record),
                Some("cookie" | "cookies") => could_be_password(text),
                // A store has keys of files, rows and requests.
                _ => false,
            },
            Secrecy::None => false,
        },
        _ => Secrecy::of(name) == Secrecy::Certain,
    };
    let is_label = |name: &str| LABELS.iter().any(|label| label.eq_ignore_ascii_case(name));
    let mut labels =
        record.iter().filter(|(name, _)| is_label(name)).filter_map(|it| it.1.as_str());
    is_secret(key) || key.eq_ignore_ascii_case("value") && labels.any(is_secret)
}

/// A field with an ordinary name, which its record shows to be a credential.
fn is_credential_of(owner: &str, key: &str, record: &Map<String, Value>) -> bool {
    let text = |key: &str| record.get(key).and_then(Value::as_str).unwrap_or_default();
    match key {
        "hash" => is_hash_salt(text("salt"), record),
        "session_key" | "sessionKey" => could_be_password(text(key)),
        "id" => {
            ["session", "sessions"].contains(&owner)
                && record.keys().any(|it| it.starts_with("expire"))
                && looks_generated(&text(key).replace('-', ""))
        }
        _ => false,
    }
}

/// Food has salt too. That of a hash is random, or stands beside what it protects.
fn is_hash_salt(text: &str, record: &Map<String, Value>) -> bool {
    let is_amount = text.len() < 12 && text.starts_with(|c: char| c.is_ascii_digit());
    let is_protected = |name: &String| name == "hash" || Secrecy::of(name) == Secrecy::Certain;
    looks_generated(text)
        || could_be_password(text) && !is_amount && record.keys().any(is_protected)
}

/// A payment provider keeps whatever it likes in the `data` of these.
fn holds_provider_data(owner: &str, id: &str) -> bool {
    let owners = ["payment", "payment_session", "payment_method", "account_holder"];
    owners.contains(&owner.trim_end_matches('s'))
        || ["pay_", "payses_", "acchld_"].iter().any(|it| id.starts_with(it))
}

/// The place of the first mask in a value that is itself at `place`, such as `body.metadata.token`.
pub fn find_mask(value: &Value, place: &str) -> Option<String> {
    let has_mask =
        |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().contains(MASK);
    match value {
        Value::String(text) => has_mask(text).then(|| place.to_owned()),
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(at, it)| find_mask(it, &format!("{place}.{at}")))
        }
        Value::Object(entries) => entries.iter().find_map(|(key, value)| {
            let place = format!("{place}.{key}");
            if has_mask(key) { Some(place) } else { find_mask(value, &place) }
        }),
        _ => None,
    }
}
