//! Hides credentials in what a store answers, by their field's name and by their look.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;
use serde_json::Value;

const MASKED: &str = "[masked]";

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(^|_)(tokens?|secrets?|passwords?|passwd|passphrase|password_hash|salt|jwt|authorization|cookie|credentials?
        |(api|secret|private|access|signing|publishable|encryption|license|webhook)_?keys?|(recovery|backup)_codes?
        |otp|otpauth_url|cv[cv]|card_number|iban|account_number|provider_metadata)$",
    )
});

/// Tokens of paging are no credentials, and the agent needs them.
static PAGING_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|_)(page|next|continuation|cursor)_token$"));

/// JWTs, the keys of Medusa and of payment providers, and tokens in links.
static SECRET_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]*
        |(?-u:\b)(?:sk|pk|rk|whsec)_(?:live_|test_)?[A-Za-z0-9]{20,}
        |(?-u:\b)[a-z]+_[A-Za-z0-9]+_secret_[A-Za-z0-9]{10,}
        |(?<name>[?&](?i-u:[a-z_-]*(?:token|secret|password|api_?key))=)[A-Za-z0-9._~%+/=-]+",
    )
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x){source}")).expect("the pattern is a constant")
}

/// Knows the credentials that this server was given, which are hidden wherever they turn up.
pub struct Mask {
    pub credentials: Vec<String>,
}

impl Mask {
    pub fn text(&self, text: &str) -> String {
        let text = self
            .credentials
            .iter()
            .fold(text.to_owned(), |text, secret| text.replace(secret, MASKED));
        SECRET_TEXT.replace_all(&text, format!("${{name}}{MASKED}")).into_owned()
    }

    pub fn json(&self, value: &mut Value) {
        self.within(value, "", false);
    }

    /// `owner` is the name of the field that holds the value.
    fn within(&self, value: &mut Value, owner: &str, is_secret: bool) {
        match value {
            Value::String(_) | Value::Number(_) if is_secret => *value = MASKED.into(),
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.within(item, owner, is_secret))
            }
            Value::Object(entries) => {
                let id = entries.get("id").and_then(Value::as_str);
                let is_payment = holds_provider_data(owner, id.unwrap_or_default());
                // The items of `api_keys` are records with a secret field, not secrets themselves.
                let is_secret = is_secret && !(id.is_some() && owner.contains("key"));
                for (key, mut value) in std::mem::take(entries) {
                    let name = key.to_snake_case();
                    let is_named = SECRET_NAME.is_match(&name) && !PAGING_NAME.is_match(&name);
                    let is_count = value.is_number() && name.ends_with('s');
                    self.within(
                        &mut value,
                        &name,
                        is_secret || (is_named && !is_count) || (is_payment && name == "data"),
                    );
                    entries.insert(self.text(&key), value);
                }
            }
            _ => {}
        }
    }
}

/// A payment provider keeps whatever it likes in the `data` of these.
fn holds_provider_data(owner: &str, id: &str) -> bool {
    let owners = ["payment", "payment_session", "payment_method", "account_holder"];
    owners.contains(&owner.trim_end_matches('s'))
        || ["pay_", "payses_", "acchld_"].iter().any(|it| id.starts_with(it))
}
