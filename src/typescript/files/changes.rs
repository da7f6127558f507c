//! Finds the imported names that a file assigns to or mutates. Parsing every file would be slow, so a
//! file is parsed only if a search of its text suggests such a change. Its syntax then decides.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use rayon::prelude::*;
use regex::Regex;

use super::Sources;
use super::listing::is_test;
use crate::typescript::syntax::{self, ExportWrite, MUTATORS};

/// What follows a name where something below it is changed.
static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
    let (step, mutators) = (r"(?:!?\.[[:word:]$]+|\[[^\]\n]+\])", MUTATORS.join("|"));
    // A prototype is cast only to be changed.
    let pattern = format!(
        r"^(?:{step}+ *(?:[-+*|&?]*=[^=>]|\+\+|--)|{step}*\.(?:(?:{mutators})\(|prototype as ))"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});
/// And what may stand before it instead.
const CHANGERS: [&str; 6] =
    ["delete ", "++", "--", "Object.assign(", "Reflect.set(", "Reflect.defineProperty("];

/// A `require`, with the names that it fills if there are any.
static REQUIRE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\{[^{}]*\}|[[:word:]$]+)[[:space:]]*=[[:space:]]*require\(|require\([^()\n]*\)")
        .expect("the pattern is valid")
});

/// What a file changes of what it has from others.
#[derive(Hash)]
pub struct Changes {
    pub file: String,
    /// The names below which it changes something, and that it may have imported.
    pub names: Vec<String>,
    pub exports: Vec<ExportWrite>,
}

pub fn in_files(sources: &dyn Sources, files: &[String], folder: &str) -> Vec<Changes> {
    let code = files
        .par_iter()
        .filter(|file| [".ts", ".js", ".cjs", ".mjs"].iter().any(|it| file.ends_with(it)));
    code.filter_map(|it| in_file(it, &sources.text(it), folder)).collect()
}

fn is_in_name(it: char) -> bool {
    it.is_alphanumeric() || matches!(it, '_' | '$')
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_name(it)).filter(|it| !it.is_empty())
}

fn seems_changed(name: &str, code: &str) -> bool {
    memmem::find_iter(code.as_bytes(), name).any(|at| {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        after.starts_with(['.', '[', '!', ','])
            && !before.ends_with(|it| it == '.' || is_in_name(it))
            && (CHANGERS.iter().any(|it| before.ends_with(it)) || CHANGE.is_match(after))
    })
}

fn seems_to_change_required(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"require(").is_some()
        && REQUIRE.captures_iter(text).any(|found| match found.get(1) {
            Some(names) => names_in(names.as_str()).any(|it| seems_changed(it, text)),
            None => seems_changed(&found[0], text),
        })
}

fn in_file(file: &str, text: &str, folder: &str) -> Option<Changes> {
    static FROM: LazyLock<Finder> = LazyLock::new(|| Finder::new(" from"));
    let has_path = |at: &usize| matches!(text.as_bytes()[at + 5..], [b' ', b'"' | b'\'', ..]);
    let (imports, code) =
        text.split_at(FROM.find_iter(text.as_bytes()).filter(has_path).last().unwrap_or(0));
    // Paths and `export … from` name nothing that the file can change.
    let clauses = imports.split("import ").skip(1).filter_map(|it| it.split(" from ").next());
    let names: Vec<_> = clauses.flat_map(names_in).filter(|it| seems_changed(it, code)).collect();
    // A test puts its mocks in place of exports, and no server runs it.
    let is_served = !is_test(file, folder);
    (!names.is_empty() || is_served && seems_to_change_required(text)).then(|| {
        let (written, mut exports) = syntax::writes(file, text);
        let names = names.into_iter().filter(|it| written.contains(*it)).map(String::from);
        exports.retain(|_| is_served);
        Changes { file: file.into(), names: names.collect(), exports }
    })
}
