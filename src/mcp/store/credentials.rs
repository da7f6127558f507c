//! The credentials that the environment gives, and which requests carry each.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::{HeaderName, HeaderValue};

use super::Target;
use crate::document::Backend;
use crate::openapi::security::PUBLISHABLE_KEY_HEADER;

const SECRET_KEY_VARIABLE: &str = "MEDUSA_SECRET_KEY";
const PUBLISHABLE_KEY_VARIABLE: &str = "MEDUSA_PUBLISHABLE_KEY";
const CUSTOMER_TOKEN_VARIABLE: &str = "MEDUSA_CUSTOMER_TOKEN";
const TOKEN_VARIABLE: &str = "API_TOKEN";
const HEADER_VARIABLE: &str = "API_HEADER";
/// They decide where a request goes, or how it is read.
const OWN_HEADERS: [&str; 6] =
    ["host", "connection", "content-length", "content-type", "transfer-encoding", "accept"];
/// A shorter part of a header is a word such as `Bearer`, or a setting among the cookies.
const MIN_SECRET_PART_BYTES: usize = 8;

pub enum Credentials {
    Medusa {
        secret_key: Option<String>,
        publishable_key: Option<String>,
        customer_token: Option<String>,
    },
    General {
        token: Option<String>,
        header: Option<(HeaderName, String)>,
    },
}

impl Credentials {
    pub fn from_environment(backend: Backend) -> Result<Credentials> {
        if backend.is_medusa() {
            return Ok(Credentials::Medusa {
                secret_key: variable(SECRET_KEY_VARIABLE)?,
                publishable_key: variable(PUBLISHABLE_KEY_VARIABLE)?,
                customer_token: variable(CUSTOMER_TOKEN_VARIABLE)?,
            });
        }
        let token = variable(TOKEN_VARIABLE)?;
        let token = token.map(|it| it.trim_start_matches("Bearer ").to_owned());
        let header = variable(HEADER_VARIABLE)?.as_deref().map(parse_header).transpose()?;
        ensure!(
            token.is_none() || header.as_ref().is_none_or(|(name, _)| name != "authorization"),
            "{TOKEN_VARIABLE} and {HEADER_VARIABLE} both set the Authorization header; keep one"
        );
        Ok(Credentials::General { token, header })
    }

    /// Where a login belongs, for one who has put it into the URL.
    pub fn advice(&self) -> String {
        match self {
            Credentials::Medusa { .. } => {
                format!("keys go in {SECRET_KEY_VARIABLE} and {PUBLISHABLE_KEY_VARIABLE}")
            }
            Credentials::General { .. } => {
                format!("a login goes in {TOKEN_VARIABLE} or {HEADER_VARIABLE}")
            }
        }
    }

    pub fn headers(&self, target: &Target) -> Vec<(&str, String)> {
        let bearer = |token: &String| ("authorization", format!("Bearer {token}"));
        let headers = match self {
            Credentials::Medusa { secret_key, .. } if target.is_admin() => [
                secret_key.as_ref().map(|key| ("authorization", format!("Basic {}", basic(key)))),
                None,
            ],
            Credentials::Medusa { publishable_key, customer_token, .. } => [
                publishable_key.clone().map(|key| (PUBLISHABLE_KEY_HEADER, key)),
                customer_token.as_ref().map(bearer),
            ],
            Credentials::General { token, header } => [
                token.as_ref().map(bearer),
                header.as_ref().map(|(name, value)| (name.as_str(), value.clone())),
            ],
        };
        headers.into_iter().flatten().collect()
    }

    /// Each form in which a server may repeat one of them.
    pub fn secrets(&self) -> Vec<String> {
        match self {
            Credentials::Medusa { secret_key, publishable_key, customer_token } => {
                let encoded = secret_key.as_deref().map(basic);
                let all = [&encoded, secret_key, publishable_key, customer_token];
                all.into_iter().flatten().cloned().collect()
            }
            Credentials::General { token, header } => {
                let of_header = header.iter().flat_map(|(_, value)| header_secrets(value));
                token.iter().cloned().chain(of_header).collect()
            }
        }
    }

    /// What to set, where a refusal may be due to a missing credential.
    pub fn missing(&self, target: &Target, status: u16) -> Option<String> {
        match self {
            Credentials::Medusa { secret_key, publishable_key, customer_token } => {
                let (given, variable) = match status {
                    401 if target.is_admin() => (secret_key, SECRET_KEY_VARIABLE),
                    401 => (customer_token, CUSTOMER_TOKEN_VARIABLE),
                    400 if target.is_under("/store") => (publishable_key, PUBLISHABLE_KEY_VARIABLE),
                    _ => return None,
                };
                given.is_none().then(|| variable.to_owned())
            }
            Credentials::General { token: None, header: None } if matches!(status, 401 | 403) => {
                Some(format!("{TOKEN_VARIABLE} or {HEADER_VARIABLE}"))
            }
            Credentials::General { .. } => None,
        }
    }
}

/// No error repeats the text, which may be all secret.
fn parse_header(text: &str) -> Result<(HeaderName, String)> {
    let header = text.split_once(':').and_then(|(name, value)| {
        let value = Some(value.trim()).filter(|it| !it.is_empty())?;
        Some((HeaderName::try_from(name.trim()).ok()?, value.to_owned()))
    });
    let (name, value) =
        header.with_context(|| format!("{HEADER_VARIABLE} must have the form `Name: value`"))?;
    ensure!(!OWN_HEADERS.contains(&name.as_str()), "{HEADER_VARIABLE} may not set {name}");
    Ok((name, value))
}

/// The value, and what a server parses out of it: a cookie, what follows a scheme, a Basic password.
fn header_secrets(value: &str) -> Vec<String> {
    let login = value.strip_prefix("Basic ").and_then(|it| BASE64_STANDARD.decode(it.trim()).ok());
    let login = String::from_utf8_lossy(&login.unwrap_or_default()).into_owned();
    let words = value.split([' ', ';']);
    let cookies = words.clone().filter_map(|it| Some(it.split_once('=')?.1.trim_matches('"')));
    let parts = words.chain(cookies).chain(login.split_once(':').map(|(_, password)| password));
    let forms =
        parts.flat_map(|it| [it.to_owned(), percent_decode_str(it).decode_utf8_lossy().into()]);
    let forms = forms.filter(|it| it.len() >= MIN_SECRET_PART_BYTES);
    std::iter::once(value.to_owned()).chain(forms).collect()
}

fn basic(key: &str) -> String {
    BASE64_STANDARD.encode(format!("{key}:"))
}

/// An empty variable is an unset one, as clients' settings leave them.
pub fn variable(name: &str) -> Result<Option<String>> {
    let value = std::env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned();
    ensure!(
        HeaderValue::from_str(&value).is_ok(),
        "{name} holds a character that HTTP does not allow"
    );
    Ok(Some(value).filter(|value| !value.is_empty()))
}
