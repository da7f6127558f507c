//! The names that a file may export, and the modules whose exports it passes on.

use bumpalo_herd::Member as Arena;
use memchr::memmem;

use crate::typescript::syntax::{Body, WHOLE_EXPORT};

#[derive(Default)]
pub struct Surface<'a> {
    /// It may list too many, never too few.
    pub names: Vec<&'a str>,
    pub stars: Vec<&'a str>,
    /// Its names show only when it is evaluated, as with `module.exports = …`.
    pub is_computed: bool,
    pub is_broken: bool,
}

const KEYWORDS: &[&str] = &[
    "declare",
    "abstract",
    "async",
    "const",
    "let",
    "var",
    "type",
    "interface",
    "class",
    "enum",
    "function",
    "namespace",
];

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
        .filter(|word| !word.is_empty())
}

impl<'a> Surface<'a> {
    pub fn of(body: Body<'a>) -> Self {
        Surface {
            names: body.exports.0.iter().map(|(name, _)| *name).collect(),
            stars: body.stars.to_vec(),
            is_computed: body.bindings.get(WHOLE_EXPORT).is_some(),
            is_broken: false,
        }
    }

    /// Reads the lines of tsc's output that begin an export.
    pub fn scan(text: &str, arena: &Arena<'a>) -> Self {
        let mut surface = Surface::default();
        for at in memmem::find_iter(text.as_bytes(), "export") {
            let indent = if text[..at].ends_with("__") { 2 } else { 0 };
            if at > indent && !text[..at - indent].ends_with('\n') {
                continue;
            }
            let line = text[at..].lines().next().unwrap_or_default();
            let mut keep = |name: &str| surface.names.push(arena.alloc_str(name));
            if ["exportStar(", "export * from", "export type * from"]
                .iter()
                .any(|it| line.starts_with(it))
            {
                surface
                    .stars
                    .extend(line.split(['"', '\'']).nth(1).map(|it| &*arena.alloc_str(it)));
            } else if line.starts_with("exports.") {
                line.split("exports.").filter_map(|rest| words(rest).next()).for_each(keep);
            } else if ["export {", "export type {", "export *"]
                .iter()
                .any(|it| line.starts_with(it))
            {
                words(line).for_each(keep);
            } else if let Some(name) = words(line).skip(1).find(|word| !KEYWORDS.contains(word)) {
                keep(name);
            }
        }
        surface
    }
}
