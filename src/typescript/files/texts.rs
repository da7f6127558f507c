//! Finds the string literals in a project's code, and its SQL files.

use rayon::prelude::*;
use regex::RegexBuilder;

use super::Sources;
use super::listing::is_test;
use crate::typescript::syntax;

/// Those that hold a word, in any case. Only a file that holds it is parsed.
pub fn with_word(sources: &dyn Sources, files: &[String], folder: &str, word: &str) -> Vec<String> {
    let Ok(word) =
        RegexBuilder::new(&regex::escape(word)).case_insensitive(true).unicode(false).build()
    else {
        return Vec::new();
    };
    let in_file = |file: &String| {
        let mut texts = match &*sources.text(file) {
            text if !word.is_match(text) => Vec::new(),
            text if file.ends_with(".sql") => vec![text.to_owned()],
            text => syntax::strings(file, text),
        };
        texts.retain(|it| word.is_match(it));
        texts
    };
    files.par_iter().filter(|it| !is_test(it, folder)).flat_map_iter(in_file).collect()
}
