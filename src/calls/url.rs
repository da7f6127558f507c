//! Takes apart a URL of which only some parts are known.

use super::call::{Base, Field, Object, Sent, Shape};

/// Any text.
pub const HOLE: char = '\0';
/// On both sides of the name of a setting, which is any text too.
pub const SETTING: char = '\u{1}';
/// Before a parameter that is only sometimes there.
pub const SOMETIMES: char = '\u{2}';
const LOOPBACK: [&str; 4] = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"];

pub struct Url {
    pub base: Base,
    pub path: String,
    pub query: Object,
}

pub fn is_absolute(text: &str) -> bool {
    ["http://", "https://", "//"].iter().any(|it| text.starts_with(it))
}

/// The part of a text that stands before all that is not known.
pub fn known_start(text: &str) -> &str {
    text.split([HOLE, SETTING]).next().unwrap_or_default()
}

/// A path as people read it.
pub fn shown(path: &str) -> String {
    path.replace(HOLE, "{…}")
}

impl Url {
    pub fn parse(text: &str) -> Url {
        let (base, rest) = split_base(text);
        let rest = rest.split(SETTING).step_by(2).collect::<Vec<_>>().join(&HOLE.to_string());
        let rest = rest.split('#').next().unwrap_or_default();
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut query = parameters(query);
        query.is_open |= path.ends_with(HOLE) && !path.ends_with(&format!("/{HOLE}"));
        Url { base, path: path.into(), query }
    }
}

fn split_base(text: &str) -> (Base, &str) {
    if let Some((name, rest)) = text.strip_prefix(SETTING).and_then(|it| it.split_once(SETTING)) {
        return (if name.is_empty() { Base::Page } else { Base::Setting(name.into()) }, rest);
    }
    match text.split_once("//").filter(|(scheme, _)| !scheme.contains(['/', '?'])) {
        Some((scheme, rest)) if is_absolute(text) || scheme.ends_with(':') => {
            let (host, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
            let base = match known_start(host) {
                "" if host.starts_with(SETTING) && host.ends_with(SETTING) => {
                    Base::Setting(host.into())
                }
                "" if !host.contains('.') => Base::Unknown,
                name if LOOPBACK.iter().any(|it| name.starts_with(it)) => {
                    Base::Loopback(host.into())
                }
                _ => Base::Remote(host.into()),
            };
            (base, path)
        }
        _ if text.starts_with('/') => (Base::Page, text),
        _ if text.starts_with("data:") || text.starts_with("blob:") => {
            (Base::Remote(String::new()), "")
        }
        _ if text.starts_with(HOLE) => (Base::Unknown, text.trim_start_matches(HOLE)),
        // It is relative to a page that we do not know.
        _ => (Base::Unknown, text),
    }
}

fn parameters(query: &str) -> Object {
    let mut all = Object::default();
    for pair in query.split(['&', '?']).filter(|it| !it.is_empty()) {
        let sent = if pair.starts_with(SOMETIMES) { Sent::Sometimes } else { Sent::Always };
        let pair = pair.trim_start_matches(SOMETIMES);
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        // What follows a whole value may be more parameters.
        all.is_open |= name.contains(HOLE) || (value.len() > 1 && value.ends_with(HOLE));
        if !name.contains(HOLE) {
            let constant = (!value.contains([HOLE, '%', '+'])).then(|| value.into());
            let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into();
            all.fields.push(Field { name, shape: Shape::Text(constant), sent });
        }
    }
    all
}
