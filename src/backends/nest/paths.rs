//! Where a route is served: its global prefix, its version, and the parts of its own path.

use itertools::Itertools;

use super::modules::choices;
use crate::backends::paths::flattened;
use crate::http::matcher::Matcher;
use crate::http::pattern::Grammar;
use crate::typescript::{Evaluator, Loc, UNKNOWN_PART, Value};

/// By the numbers of `RequestMethod`.
const METHODS: [&str; 9] =
    ["GET", "POST", "PUT", "DELETE", "PATCH", "ALL", "OPTIONS", "HEAD", "SEARCH"];
pub const ANY_METHOD: &str = "ALL";
/// What the stand-in has for `VERSION_NEUTRAL`.
const NEUTRAL: &str = "~neutral";

/// A path with a method, as exclusions and middlewares name routes.
#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub path: &'a str,
    pub method: &'a str,
}

pub struct Addressing<'a> {
    prefixes: Vec<&'a str>,
    /// The routes that have no prefix.
    pub excluded: Vec<Selector<'a>>,
    /// What stands before a version in a path. `None` where paths have no versions.
    version_prefix: Option<&'a str>,
    /// A header chooses between the versions of a path.
    pub has_hidden_versions: bool,
    pub default_version: Option<Value<'a>>,
}

pub fn method_of<'a>(ev: &Evaluator<'a>, number: Option<Value<'a>>) -> &'a str {
    let known = number.and_then(|it| METHODS.get(ev.number(it)? as usize));
    known.copied().unwrap_or(ANY_METHOD)
}

/// Those of a text or a list of texts.
pub fn texts<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> Vec<&'a str> {
    flattened(ev, &[given]).into_iter().flat_map(|it| ev.likely_texts(it)).collect()
}

/// With one slash before each part. NestJS still takes `(.*)` for a wildcard.
pub fn joined<'a>(ev: &Evaluator<'a>, parts: &[&str]) -> &'a str {
    let parts = parts.iter().map(|it| it.trim_matches('/')).filter(|it| !it.is_empty());
    let path =
        parts.map(|it| if it.starts_with("{/") { it.into() } else { format!("/{it}") }).join("");
    ev.alloc_str(&path.replace("(.*)", "*"))
}

impl<'a> Selector<'a> {
    /// Those of a text, or of `{ path, method }`.
    pub fn all_of(ev: &Evaluator<'a>, given: Value<'a>) -> Vec<Self> {
        let method = method_of(ev, ev.field(given, "method"));
        let paths = texts(ev, ev.field(given, "path").unwrap_or(given));
        paths.into_iter().map(|it| Selector { path: joined(ev, &[it]), method }).collect()
    }

    pub fn is_known(&self) -> bool {
        !self.path.contains(UNKNOWN_PART)
    }

    pub fn covers(&self, method: &str, path: &str) -> bool {
        let matcher = || Matcher::of_text(self.path, Grammar::Express5);
        [ANY_METHOD, method].contains(&self.method)
            && self.is_known()
            && matcher().is_some_and(|it| it.take(path, false).is_some())
    }
}

impl<'a> Addressing<'a> {
    /// From the arguments of `setGlobalPrefix` and `enableVersioning`, each `Never` without that call.
    pub fn new(
        ev: &Evaluator<'a>,
        prefix: Value<'a>,
        options: Value<'a>,
        versioning: Value<'a>,
        at: Loc<'a>,
    ) -> Self {
        let is_given = |it: Value| !matches!(it, Value::Never);
        let excluded =
            ev.field(options, "exclude").map(|it| choices(ev, it, at)).unwrap_or_default();
        let is_in_path = ev.field(versioning, "type").is_none_or(|it| ev.number(it) == Some(0.0));
        let version_prefix = match ev.field(versioning, "prefix") {
            Some(Value::Bool(false)) => "",
            given => given.map_or("v", |it| ev.likely_texts(it)[0]),
        };
        Addressing {
            prefixes: if is_given(prefix) { ev.likely_texts(prefix) } else { vec![""] },
            excluded: excluded.iter().flat_map(|it| Selector::all_of(ev, it.value)).collect(),
            version_prefix: (is_given(versioning) && is_in_path).then_some(version_prefix),
            has_hidden_versions: !is_in_path,
            default_version: ev.field(versioning, "defaultVersion"),
        }
    }

    /// The whole paths of a route with these versions.
    pub fn paths(
        &self,
        ev: &Evaluator<'a>,
        route: Selector<'a>,
        versions: Option<Value<'a>>,
    ) -> Vec<&'a str> {
        let is_excluded = self.excluded.iter().any(|it| it.covers(route.method, route.path));
        let prefixes = if is_excluded { &[""] } else { &self.prefixes[..] };
        let versions = match self.version_prefix.zip(versions.filter(|it| !it.is_nullish())) {
            Some((start, all)) => {
                let segment = |it| if it == NEUTRAL { String::new() } else { [start, it].concat() };
                texts(ev, all).into_iter().map(segment).collect()
            }
            None => vec![String::new()],
        };
        let all = prefixes.iter().cartesian_product(&versions);
        all.map(|(prefix, version)| joined(ev, &[prefix, version, route.path])).collect()
    }
}
