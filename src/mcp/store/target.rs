//! A path that can lead nowhere but to where it reads.

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::document::paths::parameter_name;

const MAX_BYTES: usize = 8_000;
const MAX_SEGMENTS: usize = 32;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Debug)]
pub struct Target {
    /// Percent-encoded in one way only, so that what is checked is what the store reads.
    path: String,
    /// What stood after a `?`, decoded.
    pub query: Vec<(String, String)>,
}

impl Target {
    pub fn parse(text: &str) -> Result<Target> {
        ensure!(text.len() <= MAX_BYTES, "the path is longer than {MAX_BYTES} bytes");
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let rest =
            path.strip_prefix('/').context("the path must start with `/` and name no host")?;
        let mut path = String::new();
        for (count, segment) in rest.strip_suffix('/').unwrap_or(rest).split('/').enumerate() {
            ensure!(count < MAX_SEGMENTS, "the path has more than {MAX_SEGMENTS} segments");
            ensure!(!segment.is_empty() || rest.is_empty(), "the path has an empty segment");
            ensure!(
                parameter_name(segment).is_none() && !segment.starts_with(':'),
                "put a real value in place of {segment} in the path"
            );
            let decoded =
                percent_decode_str(segment).decode_utf8().context("the path is not UTF-8")?;
            // A proxy in front of the store may decode a slash, and then resolve the dots.
            let has_dots = decoded.split(['/', '\\', ';']).any(|part| part == "." || part == "..");
            ensure!(!has_dots, "the path may have no `.` or `..` segment");
            ensure!(!decoded.contains(char::is_control), "the path may have no control character");
            path.push('/');
            path.extend(utf8_percent_encode(&decoded, RESERVED));
        }
        Ok(Target {
            path,
            query: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// To Hono, `/notes/` is another route than `/notes`.
    pub fn end_like(&mut self, template: &str) {
        if template.ends_with('/') && !self.path.ends_with('/') {
            self.path.push('/');
        }
    }

    pub fn is_admin(&self) -> bool {
        self.is_under("/admin")
    }

    /// Whether the path is this one or lies below it. `*` and `{name}` stand for any one segment.
    pub fn is_under(&self, prefix: &str) -> bool {
        let mut own = self.path.split('/');
        prefix.trim_end_matches('/').split('/').all(|wanted| {
            own.next().is_some_and(|own| {
                wanted == "*"
                    || parameter_name(wanted).is_some()
                    || wanted.eq_ignore_ascii_case(own)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn an_accepted_path_means_the_same_to_a_url_parser() {
        let pieces = [
            "/", "/", "admin", "a", ".", "..", "%2e", "%2F", "%5c", "\\", "@", "#", "%", "%25",
            " ", "é", "\t",
        ];
        let base = url::Url::parse("http://127.0.0.1:1").unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let Ok(target) = Target::parse(&format!("/{text}")) else { continue };
            accepted += 1;
            let url = base.join(target.path()).unwrap();
            assert_eq!(
                (url.origin(), url.path(), url.fragment()),
                (base.origin(), target.path(), None),
                "{text}"
            );
            assert_eq!(Target::parse(target.path()).unwrap().path(), target.path(), "{text}");
        }
        assert!(accepted > 5_000);
    }
}
