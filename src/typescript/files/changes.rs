//! Finds the imported names that a file assigns to or mutates. Parsing every file would be slow, so a
//! file is parsed only if a search of its text suggests such a change. Its syntax then decides.

use std::cell::LazyCell;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use rayon::prelude::*;
use regex::Regex;

use super::Sources;
use crate::typescript::syntax::{self, MUTATORS};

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
const CHANGERS: [&str; 4] = ["delete ", "++", "--", "Object.assign("];

pub fn in_files(sources: &dyn Sources, files: &[String]) -> Vec<(String, String)> {
    let code = files.par_iter().filter(|it| it.ends_with(".ts") || it.ends_with(".js"));
    code.flat_map_iter(|it| changed_names(it, &sources.text(it))).collect()
}

/// The names below which a file changes something, and that it may have imported.
fn changed_names(file: &str, text: &str) -> Vec<(String, String)> {
    static FROM: LazyLock<Finder> = LazyLock::new(|| Finder::new(" from"));
    let has_path = |at: &usize| matches!(text.as_bytes()[at + 5..], [b' ', b'"' | b'\'', ..]);
    let (imports, code) =
        text.split_at(FROM.find_iter(text.as_bytes()).filter(has_path).last().unwrap_or(0));
    let is_in_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    let is_changed = |name: &&str| {
        memmem::find_iter(code.as_bytes(), name).any(|at| {
            let (before, after) = (&code[..at], &code[at + name.len()..]);
            after.starts_with(['.', '[', '!', ','])
                && !before.ends_with(|it| it == '.' || is_in_name(it))
                && (CHANGERS.iter().any(|it| before.ends_with(it)) || CHANGE.is_match(after))
        })
    };
    // Paths and `export … from` name nothing that the file can change.
    let clauses = imports.split("import ").skip(1).filter_map(|it| it.split(" from ").next());
    let names = clauses.flat_map(|it| it.split(|it| !is_in_name(it))).filter(|it| !it.is_empty());
    let written = LazyCell::new(|| syntax::written_names(file, text));
    let changed = names.filter(is_changed).filter(|name| written.contains(*name));
    changed.map(|name| (file.to_owned(), name.to_owned())).collect()
}
