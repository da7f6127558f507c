//! A handler's JSDoc as a summary and a description.

use itertools::Itertools;

use crate::api::Method;
use crate::http::Handler;
use crate::typescript::jsdoc::JsDoc;

/// A longer first line is no summary.
const MAX_SUMMARY: usize = 100;

pub struct Prose {
    pub summary: Option<String>,
    pub description: Option<String>,
    pub deprecated: bool,
    pub internal: bool,
}

/// Comments often open with the method and the path, which the document has already.
fn without_route(line: &str) -> &str {
    let mut words = line.splitn(3, ' ');
    match (words.next().and_then(Method::parse), words.next()) {
        (Some(_), Some(path)) if path.starts_with('/') => {
            words.next().unwrap_or_default().trim_start_matches(['-', '–', '—', ':', ' '])
        }
        _ => line,
    }
}

pub fn of(handler: &Handler) -> Prose {
    let docs = handler.docs.iter().copied().map(JsDoc::parse).collect_vec();
    // A tag counts wherever it stands, and the words come from the first comment that has any.
    let deprecated = docs.iter().any(|doc| doc.deprecated);
    let internal = docs.iter().any(|doc| doc.internal);
    let JsDoc { text, summary, .. } = docs
        .into_iter()
        .find(|doc| doc.text.is_some() || doc.summary.is_some())
        .unwrap_or_default();
    let text = text.unwrap_or_default().lines().map(without_route).join("\n");
    let text = text.trim();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let runs_on = rest.starts_with(char::is_lowercase) && !first.ends_with('.');
    let (summary, description) = match summary {
        None if first.chars().count() <= MAX_SUMMARY && !runs_on => {
            (first.trim_end_matches('.').to_owned(), rest.trim())
        }
        summary => (summary.unwrap_or_default(), text),
    };
    let present = |text: String| Some(text).filter(|text| !text.is_empty());
    Prose {
        summary: present(summary),
        description: present(description.to_owned()),
        deprecated,
        internal,
    }
}
