//! Finds secrets within a text: keys of a known form, logins, and values after a name such as `token=`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::{Secrecy, could_be_password, is_placeholder, looks_generated};

pub const MASK: &str = "[masked]";

/// No secret with the mark that gives it away is shorter: `pwd=a`.
const MIN_BYTES: usize = 5;
const MAX_NAME_BYTES: usize = 64;
/// A value is judged by this much of it, which keeps a text of many candidates linear.
const JUDGED_BYTES: usize = 256;
/// A value under a name such as `key` must be this long to count.
const MIN_KEY_BYTES: usize = 16;
/// What documentation writes in quotes after a secret's name, and the options of `fetch`.
const HARMLESS_VALUES: &[&str] = &["string", "include", "omit", "same-origin"];

/// One pass finds every candidate. Each group ends at ASCII, so its bounds are a `str`'s too.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u)
        (?<key>
            -----BEGIN[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*-----(?s:.*?)(?:-----END[A-Z0-9\ ]*-----|\z)
          # The hashes of passwords: bcrypt's, those of `crypt` and Argon2, Django's and Werkzeug's.
          | \$2[abxy]?\$\d\d\$[\w./]{22,}
          | (?:\$(?:argon2(?:id|i|d)|scrypt|pbkdf2[\w-]*|apr1|[1567yP])|\b(?:pbkdf2|scrypt)[\w:]*)\$[\w$./+=,-]{20,}
          | eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*
          | \b(?:
                (?:sk|pk|rk)_(?:live|test)_[[:alnum:]]{6,}
              | (?:sk|pk|rk|whsec|gh[pousr]|shp(?:at|ss|ca)|npm)_[[:alnum:]]{20,}
              | (?:pi|seti|cs|src)_\w+_secret_[[:alnum:]]{10,}
              | (?:github_pat_|glpat-|xox[abprs]-|xkeysib-|sk-(?:proj|ant)-|AIza)[\w-]{16,}
              | sk-[[:alnum:]]{20,}
              | SG\.[\w-]{16,}\.[\w-]{16,}
              | A[KS]IA[A-Z0-9]{16}
            )
        )
        | (?:hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot)(?<hook>[\w/:-]{16,})
        # A password may hold a slash, but a port and a path are none.
        | ://(?<login>[^\s/?\#"'`]+|[^\s/?\#"'`:@]*:\d*[^\d\s/?\#"'`@][^\s"'`@]*)@
        | \s(?:-u|--user)\ ["']?(?<user>[^\s"':]+:[^\s"']+)
        | \b(?:[Bb]earer|Basic)\ (?<scheme>[\w.~+/=-]{6,})
        | (?i:key|secret|token)\ [`"']?(?<mentioned>[\w.+/=-]{19,}[\w=])
        | (?<name>(?i:key|secret|token|pass|pwd|sig|credential|jwt|authorization|cookie|sess|sid)[\w-]*)
          (?:\\?["'`])?(?<link>\ *[:=]\ *|%3[Dd]|\ is\ )
    "#;
    Regex::new(pattern).expect("the pattern is a constant")
});

/// The text with [`MASK`] in place of each secret. It is borrowed where it has none.
pub fn mask(text: &str) -> Cow<'_, str> {
    if text.len() < MIN_BYTES || !CANDIDATE.is_match(text.as_bytes()) {
        return text.into();
    }
    let (mut masked, mut done) = (String::new(), 0);
    let mut next = 0;
    while let Some(found) = CANDIDATE.captures_at(text.as_bytes(), next) {
        let Some(span) = secret(text, &found) else {
            // The word after `Bearer` or `key` may be a candidate of another kind.
            let word = found.name("scheme").or(found.name("mentioned"));
            next = word.map_or(found.get_match().end(), |word| word.start());
            continue;
        };
        masked.extend([&text[done..span.start], MASK]);
        (done, next) = (span.end, span.end.max(found.get_match().end()));
    }
    if done == 0 { text.into() } else { (masked + &text[done..]).into() }
}

fn secret(text: &str, found: &Captures) -> Option<Range<usize>> {
    let group = |name, is_secret: fn(&str) -> bool| {
        let span = found.name(name)?.range();
        is_secret(text.get(span.clone())?).then_some(span)
    };
    if let (Some(name), Some(link)) = (found.name("name"), found.name("link")) {
        return named_value(text, name.range(), link.range());
    }
    group("key", |it| it.starts_with("-----") || !is_placeholder(it))
        .or_else(|| group("hook", |it| could_be_password(it) && !is_placeholder(it)))
        .or_else(|| group("login", is_login))
        .or_else(|| group("user", is_login))
        .or_else(|| group("scheme", is_credential))
        .or_else(|| group("mentioned", |it| looks_generated(&it.replace('-', "")) && !is_id(it)))
}

/// What stands before the `@` of a URL, where that is more than a user's name.
fn is_login(text: &str) -> bool {
    match text.split_once(':') {
        Some((user, "")) | Some((user, "x-oauth-basic")) => is_login(user),
        Some((_, password)) => !is_placeholder(password),
        None => could_be_password(text) && !is_placeholder(text),
    }
}

/// What follows `Bearer` or `Basic`, where that is no word, as in "Basic authentication".
fn is_credential(text: &str) -> bool {
    let capitals = text.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
    let is_mixed = capitals >= 3 && text.contains(|c: char| c.is_ascii_lowercase());
    let is_size = text.starts_with(|c: char| c.is_ascii_digit()) && text.len() < MIN_KEY_BYTES;
    (is_mixed || could_be_password(text) && !is_size) && !is_placeholder(text)
}

/// Such as `apk_01J…`, which names a key and is none.
fn is_id(text: &str) -> bool {
    text.split_once("_01").is_some_and(|(_, rest)| rest.len() == 24)
}

/// The value in `token=…`, `"password": "…"` or `x-api-key: …`, where it is a secret.
fn named_value(text: &str, name: Range<usize>, link: Range<usize>) -> Option<Range<usize>> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let word_start = |end: usize| {
        end - text.as_bytes()[..end]
            .iter()
            .rev()
            .take(MAX_NAME_BYTES)
            .take_while(is_in_name)
            .count()
    };
    let mut start = word_start(name.start);
    let before = &text[..start];
    let is_in_url = before.ends_with(['?', '&', '#']) || before.ends_with("&amp;");
    // `API key` and `connect.sid` are one name each.
    let word = &text[start..name.end];
    if before.ends_with(' ') && word.eq_ignore_ascii_case("key")
        || before.ends_with('.') && word == "sid"
    {
        start = word_start(start - 1);
    }
    let secrecy = Secrecy::of(&text[start..name.end]);
    if secrecy == Secrecy::None {
        return None;
    }

    let rest = &text[link.end..];
    let quote = ["\"", "'", "\\\""].into_iter().find(|quote| rest.starts_with(quote));
    let opening = quote.map_or(usize::from(rest.starts_with('`')), str::len);
    let rest = &rest[opening..];
    let ends = if is_in_url { "&#;,\"'`<>)\\" } else { ";,\"'`<>)\\" };
    let length_within = |rest: &str| {
        let end = match quote {
            Some(quote) => rest.find(quote),
            None => rest.find(|c: char| c.is_whitespace() || ends.contains(c)),
        };
        end.unwrap_or(rest.len())
    };
    let value = &rest[..length_within(&rest[..rest.floor_char_boundary(JUDGED_BYTES)])];
    // After a bare colon comes prose as often as a value.
    let is_data = quote.is_some() || text[link.clone()].starts_with(['=', '%']);
    let is_secret = match secrecy {
        // A scheme's credential is a candidate of its own.
        _ if value.starts_with("Bearer") || value.starts_with("Basic") => false,
        Secrecy::Certain if is_data => !HARMLESS_VALUES.contains(&value),
        Secrecy::Certain => could_be_password(value),
        _ => {
            could_be_password(value) && value.len() >= MIN_KEY_BYTES && !value.contains(['/', '.'])
        }
    };
    let start = link.end + opening;
    (is_secret && !is_placeholder(value) && !is_id(value))
        .then(|| start..start + length_within(rest))
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn masking_any_text_twice_changes_nothing_more() {
        let pieces = [
            "token", "api_key", "key", "=", ": ", "\"", "\\\"", "é", "…", " ", "&", "://", "@",
            "a1b2c3", "Bearer ", ":", "\n", " is ", "`",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut masked = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..rng.usize(1..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let once = mask(&text);
            masked += usize::from(once != text);
            assert_eq!(mask(&once), once, "{text:?}");
        }
        assert!(masked > 50, "{masked}");
    }
}
