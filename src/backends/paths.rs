//! The paths of Express 4, Express 5 and Hono, as plain patterns.

use std::sync::LazyLock;

use regex::Regex;

/// A path with nothing optional or special in it.
#[derive(Clone)]
pub struct Plain {
    pub pattern: String,
    /// The parameter that takes several segments.
    pub catch_all: Option<String>,
    /// An expression narrows one of its parameters.
    pub is_narrowed: bool,
}

/// Each form of a path with optional parts. None where OpenAPI cannot write it.
pub fn plain_forms(path: &str) -> Option<Vec<Plain>> {
    const MAX_FORMS: usize = 16;
    static RULE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(/:\w+)(?:\((?:[^()]|\([^()]*\))*\)|\{[^/*:.](?:[^{}]|\{[^{}]*\})*\}|\{\.[^:{}][^{}]*\})").expect("it is valid")
    });
    static OPTIONAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{([^{}]*)\}|(/:\w+)\?").expect("it is valid"));
    let bare = RULE.replace_all(path, "$1");
    let (mut open, mut forms) = (vec![bare.to_string()], Vec::new());
    while let Some(form) = open.pop() {
        match OPTIONAL.is_match(&form) {
            _ if forms.len() + open.len() > MAX_FORMS => return None,
            true => open.extend(["$1$2", ""].map(|it| OPTIONAL.replace(&form, it).into_owned())),
            false => forms.push(plain(&form, bare != path)?),
        }
    }
    Some(forms)
}

fn plain(path: &str, is_narrowed: bool) -> Option<Plain> {
    let (mut pattern, mut catch_all) = (String::new(), None);
    for segment in path.split('/').filter(|it| !it.is_empty()) {
        let segment = match segment.strip_prefix('*') {
            Some(name) => format!(
                ":{}",
                catch_all.insert(if name.is_empty() { "path" } else { name }.to_owned())
            ),
            None => segment.to_owned(),
        };
        if segment.chars().skip(1).any(|it| it == ':')
            || segment.contains(['*', '?', '+', '(', '[', '{'])
        {
            return None;
        }
        pattern = format!("{pattern}/{segment}");
    }
    Some(Plain {
        pattern: if pattern.is_empty() { "/".into() } else { pattern },
        catch_all,
        is_narrowed,
    })
}

impl Plain {
    /// As a [`Matcher`](crate::http::matcher::Matcher) of Express 4 takes it.
    pub fn with_star(&self) -> String {
        let star = |name| self.pattern.replace(&format!(":{name}"), "*");
        self.catch_all.as_ref().map_or_else(|| self.pattern.clone(), star)
    }
}
