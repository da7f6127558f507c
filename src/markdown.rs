//! Users' text in GitHub's Markdown.

/// A table's cell as a code span, in which neither Markdown nor HTML nor a mention is read.
pub fn cell(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    let text = text.replace("\\|", "\\ |").replace('|', "\\|");
    if text.is_empty() { text } else { format!("{fence}{pad}{text}{pad}{fence}") }
}
