//! Finds the sentences in a comment, among its labels, banners and commented-out code.

use itertools::Itertools;

use super::jsdoc::JsDoc;
use crate::api::words::{capitalized, is_among};

/// A line this long has probably been wrapped.
const WRAPPED: usize = 68;
/// A sentence that ends in one of these goes on.
const CONNECTIVES: &str = "a an and are as at by for from in into is its of on or that the their \
    to using via when which with following";
/// Words before a colon that head a part of a comment.
const LABELS: &str = "access args auth authentication authorization body caution deprecated \
    endpoint example examples expected features file fixme flow hack header headers important \
    input method nb note notes optional output parameters params path payload permission \
    permissions query request required requires response responses returns route security see \
    step steps todo url usage warning xxx";
/// And those that head the sentence that we look for.
const HEADINGS: [&str; 4] = ["description:", "desc:", "purpose:", "summary:"];
const DIRECTIVES: &str = "@ # /// eslint prettier- biome- tslint istanbul TODO FIXME HACK XXX \
    Copyright SPDX src/ ./ http:// https://";
const KEYWORDS: &str = "import export const let var await return type interface function async if";

/// A line without the rules that a banner draws around it.
pub fn undecorated(line: &str) -> &str {
    let is_rule = |c: char| "-=*~_#/+—".contains(c) || ('\u{2500}'..='\u{259f}').contains(&c);
    let shortened = |shorter: &str, line: &str| line.len() - shorter.len() > 1;
    let text = line.trim();
    let start = text.trim_start_matches(is_rule);
    let opens_bold = text.starts_with("**") && start.starts_with(char::is_alphanumeric);
    let text = if shortened(start, text) && !opens_bold { start.trim() } else { line };
    let end = text.trim_end().trim_end_matches(is_rule);
    if shortened(end, text.trim_end()) && !opens_bold { end.trim_end() } else { text }
}

pub fn is_code(line: &str) -> bool {
    let first = line.split([' ', '(']).next().unwrap_or_default();
    let has_operator = line.contains(['=', '{', '(', '"', '\'']);
    (KEYWORDS.split(' ').any(|it| it == first) && has_operator)
        || line.starts_with(['{', '}', ')', ']', '<'])
        || line.ends_with('{')
        || line.ends_with(");")
        || (first.contains('.') && line[first.len()..].starts_with('('))
}

/// For a tool or a colleague: `eslint-disable`, `TODO`, the file's own path.
fn is_aside(line: &str) -> bool {
    DIRECTIVES.split(' ').any(|it| line.starts_with(it))
        || (line.contains('/') && !line.contains(' '))
        || (line.ends_with(".ts") && line.split(' ').count() <= 3)
        || !line.contains(char::is_alphabetic)
}

fn is_label(line: &str) -> bool {
    let Some((head, rest)) = line.split_once(':') else { return false };
    let head =
        head.split('(').next().unwrap_or_default().trim_matches(|c: char| !c.is_alphabetic());
    let words = head.split_whitespace().collect_vec();
    words.len() <= 3 && (rest.trim().is_empty() || words.iter().any(|it| is_among(LABELS, it)))
}

fn is_item(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "• ", "```", "|"].iter().any(|it| line.starts_with(it))
        || (rest.len() < line.len() && (rest.starts_with(". ") || rest.starts_with(") ")))
}

fn is_prose(line: &str) -> bool {
    !(is_aside(line) || is_label(line) || is_item(line) || is_code(line))
}

fn is_unfinished(text: &str) -> bool {
    text.ends_with([',', '—', '–', '+', '&', '→'])
        || text.matches('(').count() > text.matches(')').count()
        || text.rsplit(' ').next().is_some_and(|word| is_among(CONNECTIVES, word))
}

/// Where the first sentence ends, after its mark.
fn sentence_end(text: &str) -> Option<usize> {
    let marks = text.match_indices(['.', '!', '?', '。']);
    marks.map(|(at, mark)| (at + mark.len(), mark)).find_map(|(end, mark)| {
        let (before, after) = text.split_at(end);
        let is_short_form = ["e.g.", "i.e.", " vs.", " incl.", " approx.", " np.", ".."]
            .iter()
            .any(|it| before.ends_with(it));
        let is_closed = before.matches('(').count() <= before.matches(')').count();
        let has_gap = mark == "。" || after.is_empty() || after.starts_with(char::is_whitespace);
        (has_gap && is_closed && !is_short_form).then_some(end)
    })
}

/// The sentence that a text opens with, on one line, and the text after it. A line break ends it
/// only where the next line starts something new.
pub fn first(text: &str) -> Option<(String, &str)> {
    let lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim(), *end - (line.len() - line.trim_end().len())))
    });
    let mut lines = lines.skip_while(|(line, _)| is_aside(line) || is_heading(line) == Some(""));
    let (line, mut end) = lines.next()?;
    let mut line = Some(is_heading(line).unwrap_or(line)).filter(|it| is_prose(it))?;
    let mut sentence = line.to_owned();
    loop {
        if let Some(length) = sentence_end(&sentence) {
            let rest = &text[end - (sentence.len() - length)..];
            return Some((sentence[..length].to_owned(), rest.trim()));
        }
        let goes_on = |(next, _): &(&str, usize)| match is_unfinished(&sentence) {
            true => !next.is_empty() && !is_item(next),
            false if line.ends_with(':') || !is_prose(next) => false,
            false => {
                let word = next.split(' ').next().unwrap_or_default();
                // `Returns …` starts a sentence, though the line before lacks its full stop.
                let is_opening = word.ends_with('s') || is_among("this it the if used only", word);
                next.starts_with(|c: char| c.is_lowercase() || "(`\"'—".contains(c))
                    || (line.len() >= WRAPPED && !is_opening)
            }
        };
        let Some(next) = lines.next().filter(goes_on) else { break };
        (line, end) = next;
        sentence = format!("{sentence} {line}");
    }
    let sentence = sentence.trim_end_matches(':');
    (!is_unfinished(sentence)).then(|| (sentence.to_owned(), text[end..].trim()))
}

/// What follows a heading such as `Purpose:`.
fn is_heading(line: &str) -> Option<&str> {
    let heads = |it: &&str| line.get(..it.len()).is_some_and(|head| head.eq_ignore_ascii_case(it));
    HEADINGS.into_iter().find(heads).map(|it| line[it.len()..].trim())
}

/// `[text](url)` and `{@link text}` as their text.
fn without_links(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some((before, rest)) = text.split_once("](")
        && let Some(((before, words), (_, after))) =
            before.rsplit_once('[').zip(rest.split_once(')'))
    {
        text = [before, words, after].concat();
    }
    while let Some((before, rest)) = text.split_once("{@link ")
        && let Some((words, after)) = rest.split_once('}')
    {
        text = [before, words, after].concat();
    }
    text
}

/// The opening paragraph of the comment on a workflow or a method, less what it tells those who
/// call that from code.
pub fn lead(comment: &str) -> Option<String> {
    const FOR_CODERS: &str = "api route|workflow| hook|customization|documentation|this guide|\
        learn more|used by|this step|you can use";
    let text =
        crate::secrets::mask(&JsDoc::parse(comment).text?).lines().map(undecorated).join("\n");
    let text = without_links(text.trim().split("\n\n").next()?);
    // Whole sentences, however their lines are broken.
    let text = if text.starts_with("This ") { text.replace('\n', " ") } else { text };
    let all = std::iter::successors(first(&text), |(_, rest)| first(rest));
    let subjects =
        ["This workflow ", "The workflow ", "This method ", "Workflow that ", "Workflow to "];
    let mut kept = all.enumerate().filter_map(|(place, (sentence, _))| {
        let predicate = subjects.iter().find_map(|it| sentence.strip_prefix(it));
        let sentence = match predicate {
            Some(rest) if place == 0 => capitalized(rest),
            Some(rest) => format!("It {rest}"),
            None => sentence,
        };
        let lower = sentence.to_lowercase();
        let is_kept = !FOR_CODERS.split('|').any(|it| lower.contains(it));
        (is_kept || place == 0).then(|| is_kept.then(|| sentence.trim_end_matches('.').to_owned()))
    });
    // Later sentences make no sense without the first.
    let opening = kept.next()??;
    Some([opening].into_iter().chain(kept.flatten()).join(". ") + ".")
}
