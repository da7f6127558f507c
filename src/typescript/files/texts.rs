//! Finds the string literals in a project's code, and its SQL files.

use rayon::prelude::*;
use regex::RegexBuilder;

use super::Sources;
use super::listing::is_test;
use crate::typescript::syntax;

/// Those that match a pattern, in any case. Only a file that matches it is parsed.
pub fn matching(
    sources: &dyn Sources,
    files: &[String],
    folder: &str,
    pattern: &str,
) -> Vec<String> {
    let Ok(pattern) = RegexBuilder::new(pattern).case_insensitive(true).unicode(false).build()
    else {
        return Vec::new();
    };
    let in_file = |file: &String| {
        let mut texts = match &*sources.text(file) {
            text if !pattern.is_match(text) => Vec::new(),
            text if file.ends_with(".sql") => vec![text.to_owned()],
            text => syntax::strings(file, text),
        };
        texts.retain(|it| pattern.is_match(it));
        texts
    };
    files.par_iter().filter(|it| !is_test(it, folder)).flat_map_iter(in_file).collect()
}
