//! The files that may start a package's server.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{Manifest, read_text};
use crate::api::words::is_among;

const SCRIPTS: [&str; 6] = ["dev", "start", "serve", "start:dev", "server", "watch"];
/// Words in the name of a script that starts something, and in that of one that does other work.
const STARTING: &str = "dev start serve server backend api prod";
const OTHER_WORK: &str = "test lint build seed migrate db generate format";
const RUNNERS: &str =
    "node nodemon tsx ts-node ts-node-dev tsnd babel-node bun deno vite-node pm2 pm2-runtime";
const USUAL_FOLDERS: &str =
    "src . server api backend app src/server src/backend server/src backend/src app/server";
const USUAL_NAMES: &str = "server index main app worker";
const BUILD_FOLDERS: &str = "dist build out lib .build";
const ENDINGS: [&str; 6] = ["ts", "mts", "tsx", "js", "mjs", "cjs"];
/// Tools' own files, of which the lines with these words name an entry.
const SETTINGS: &str =
    "wrangler.toml wrangler.json wrangler.jsonc nodemon.json Procfile Dockerfile vercel.json";
static NAMING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?:^\s*(?:main\s*=|web:|CMD|ENTRYPOINT)|"(?:main|exec|src)"\s*:)(.*)"#)
        .expect("it is valid")
});

/// The likeliest first.
pub fn all(folder: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let main = manifest.main.as_str().and_then(|it| source_of(folder, it));
    let usual = USUAL_FOLDERS.split(' ').cartesian_product(USUAL_NAMES.split(' '));
    let usual =
        usual.filter_map(|(within, name)| source_of(folder, &format!("{within}/{name}.js")));
    let others = manifest.scripts().filter(|(name, _)| !has_word(name, OTHER_WORK));
    let others = others
        .sorted_by_key(|(name, _)| !has_word(name, STARTING))
        .flat_map(|(_, it)| in_command(folder, it));
    let (serving, rest): (Vec<_>, Vec<_>) = others.partition(|it| {
        it.file_stem()
            .is_some_and(|it| has_word(&it.to_string_lossy(), "server app index main starter www"))
    });
    named(folder, manifest)
        .into_iter()
        .chain(main)
        .chain(usual)
        .chain(serving)
        .chain(rest)
        .unique()
        // Trying one means parsing all of that front end.
        .sorted_by_key(|it| is_front_end(it))
        .collect()
}

/// Whether an entry is, as a rule, that of a front end.
pub fn is_front_end(entry: &Path) -> bool {
    entry.ends_with("main.tsx")
}

/// The entry files that a usual script or a tool's settings name.
pub fn named(folder: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let texts = SETTINGS.split(' ').filter_map(|it| read_text(&folder.join(it)).ok()).collect_vec();
    let settings = texts
        .iter()
        .flat_map(|it| NAMING.captures_iter(it))
        .filter_map(|it| Some(it.get(1)?.as_str()));
    of_nest_cli(folder)
        .into_iter()
        .chain(scripted(folder, manifest))
        .chain(settings.flat_map(|it| in_command(folder, it)))
        .collect()
}

/// What `nest start` runs.
fn of_nest_cli(folder: &Path) -> Option<PathBuf> {
    let settings = super::read_json(&folder.join("nest-cli.json"))?;
    let part = |name, usual| settings[name].as_str().unwrap_or(usual);
    source_of(folder, &[part("sourceRoot", "src"), part("entryFile", "main")].join("/"))
}

pub fn scripted(folder: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    SCRIPTS
        .iter()
        .filter_map(|it| manifest.script(it))
        .flat_map(|it| in_command(folder, it))
        .collect()
}

/// Whether it has a script `start`, or one such as `node:start` that runs a file.
pub fn has_start(folder: &Path, manifest: &Manifest) -> bool {
    manifest.scripts().any(|(name, command)| {
        name == "start" || has_word(name, "start") && !in_command(folder, command).is_empty()
    })
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(|it: char| !it.is_alphanumeric()).any(|it| is_among(words, it))
}

fn in_command(folder: &Path, command: &str) -> Vec<PathBuf> {
    let (mut folder, mut files, mut has_runner) = (folder.to_owned(), Vec::new(), false);
    let words = [""].into_iter().chain(
        command.split([' ', '"', '\'', ';', ',', '[', ']', '\\', '\r']).filter(|it| !it.is_empty()),
    );
    for (before, word) in words.tuple_windows() {
        has_runner = (has_runner || is_among(RUNNERS, before)) && !word.starts_with(['&', '|']);
        let is_tools = word.starts_with(['-', '/'])
            || ["script", ".config.", "node_modules"].iter().any(|it| word.contains(it));
        let is_option = is_among("--ignore --watch -w", before) && !word.contains('.');
        match before {
            "cd" => folder.push(word),
            _ if is_tools || is_option || !(has_runner || word.contains(['/', '.'])) => {}
            _ => {
                files.extend(source_of(&folder, word).or_else(|| {
                    has_runner.then(|| source_of(&folder, &format!("{word}/index")))?
                }))
            }
        }
    }
    files
}

/// The source of a file that a script names, which may be a build's output.
fn source_of(folder: &Path, file: &str) -> Option<PathBuf> {
    let parts = file.split('/').filter(|it| *it != ".").collect_vec();
    let output = parts
        .iter()
        .rev()
        .skip(1)
        .position(|it| is_among(BUILD_FOLDERS, it))
        .map(|it| parts.len() - 2 - it);
    // A build may add folders of its own below its output.
    let sources =
        output.into_iter().flat_map(|at| (at + 1..parts.len()).map(move |from| (at, from)));
    let sources = sources.flat_map(|(at, from)| {
        ["src", ""]
            .map(|it| folder.join(parts[..at].join("/")).join(it).join(parts[from..].join("/")))
    });
    let own = output.is_none_or(|at| parts[at] == "lib").then(|| folder.join(parts.join("/")));
    let find = |it: PathBuf| {
        let has_ending = it.extension().is_some_and(|own| ENDINGS.iter().any(|it| own == *it));
        let stem = if has_ending { it.with_extension("") } else { it.clone() };
        // As `bin/www` has no ending.
        let is_bare = || {
            it.extension().is_none()
                && read_text(&it).is_ok_and(|it| {
                    !it.starts_with("#!") || it.lines().next().is_some_and(|it| it.contains("node"))
                })
        };
        with_any_ending(&stem).or_else(|| is_bare().then_some(it.clone()))
    };
    dunce::canonicalize(sources.chain(own).find_map(find)?).ok()
}

fn with_any_ending(stem: &Path) -> Option<PathBuf> {
    ENDINGS.iter().map(|it| stem.with_added_extension(it)).find(|it| it.is_file())
}
