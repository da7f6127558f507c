//! Compares the fields that a reply has when the caller sends no `fields`. The schemas cannot show that
//! one was dropped, since they mark all of these as optional.

use std::collections::BTreeSet;

use super::Kind;

/// `old` and `new` are as in `x-default-fields`. Each change comes with its field.
pub fn changes(old: &str, new: &str) -> Vec<(Kind, String, &'static str)> {
    let (old, new) = (paths(old), paths(new));
    let lost = uncovered(&old, &new)
        .map(|it| (Kind::DefaultFieldRemoved, it, "is no longer sent by default"));
    let gained =
        uncovered(&new, &old).map(|it| (Kind::DefaultFieldAdded, it, "is now sent by default"));
    lost.chain(gained).collect()
}

/// `*items` is another spelling of `items.*`.
fn paths(list: &str) -> BTreeSet<String> {
    let spelled = |path: &str| match path.strip_prefix('*') {
        Some(relation) if !relation.is_empty() => format!("{relation}.*"),
        _ => path.to_owned(),
    };
    list.split(',')
        .map(|it| it.trim().trim_start_matches('+'))
        .filter(|it| !it.is_empty())
        .map(spelled)
        .collect()
}

fn uncovered<'a>(
    paths: &'a BTreeSet<String>,
    by: &'a BTreeSet<String>,
) -> impl Iterator<Item = String> + 'a {
    let is_covered = move |path: &str| {
        let star = path.rsplit_once('.').map_or("*".into(), |(holder, _)| format!("{holder}.*"));
        let below = format!("{path}.");
        // Medusa adds `id` to every selection.
        path == "id" || by.contains(&star) || by.iter().any(|it| it.starts_with(&below))
    };
    paths.difference(by).filter(move |it| !is_covered(it)).cloned()
}
