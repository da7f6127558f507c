//! Chooses the files to evaluate: first those that mention an HTTP client, and then those that import a
//! file which sends a request. Searching the text only saves work, and never decides a finding.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use crate::project::{self, Project};
use crate::typescript::is_test;

const ENDINGS: [&str; 6] = ["ts", "tsx", "js", "jsx", "mjs", "mts"];
const SKIPPED_FOLDERS: [&str; 9] = [
    "node_modules",
    "dist",
    "build",
    "out",
    "coverage",
    "e2e",
    "e2e-tests",
    "integration-tests",
    "cypress",
];
/// A file with longer lines on average is a bundle.
const MAX_LINE_BYTES: usize = 300;
const MAX_FILE_BYTES: u64 = 1 << 20;
const BATCH: usize = 128;

static CLIENT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?-u)\bfetch\b|\baxios\b|ofetch|["'](ky|swr)["'/]"#).ok());
static SERVER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(from |require\()["'](express|hono)["']"#).ok());
static IMPORT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?m)^\s*(import|export \{|export \*)[^"'=(]*["'].*|^.*(require|import)\(.*"#).ok()
});

pub struct Candidates {
    due: VecDeque<String>,
    /// The remaining files, each with the text of its imports.
    others: Vec<(String, String)>,
}

/// The widest folder of the repository whose one backend is this one.
pub fn folder_around(start: &Path, backend: &Path) -> PathBuf {
    let top = start.ancestors().position(|it| it.join(".git").exists()).unwrap_or(0);
    let is_its = |it: &&Path| project::find_backend(it).is_ok_and(|it| it == backend);
    let above = start.ancestors().take(top + 1).skip(1).collect_vec();
    above.into_iter().rfind(is_its).unwrap_or(start).into()
}

impl Candidates {
    pub fn below(folders: &[PathBuf], project: &Project) -> Candidates {
        let paths = folders.iter().flat_map(|it| sources(it, project)).sorted().dedup();
        let read = |path: String| {
            let text = project::read_text(path.as_ref()).ok()?;
            let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
            let is_servers =
                Path::new(&path).starts_with(&project.root) && SERVER.as_ref()?.is_match(&text);
            (text.len() / lines <= MAX_LINE_BYTES && !is_servers).then_some(())?;
            let imports =
                || Some(IMPORT.as_ref()?.find_iter(&text).map(|it| it.as_str()).join(" "));
            Some((path, if CLIENT.as_ref()?.is_match(&text) { None } else { imports() }))
        };
        let all: Vec<_> = paths.collect_vec().into_par_iter().filter_map(read).collect();
        let mut candidates = Candidates { due: VecDeque::new(), others: Vec::new() };
        for (path, imports) in all {
            match imports {
                Some(imports) => candidates.others.push((path, imports)),
                None => candidates.due.push_back(path),
            }
        }
        candidates
    }

    pub fn has_next(&self) -> bool {
        !self.due.is_empty()
    }

    pub fn next_batch(&mut self) -> Vec<String> {
        self.due.drain(..BATCH.min(self.due.len())).collect()
    }

    /// Each sender is a file with the names that it exports.
    pub fn add_importers(&mut self, senders: &[(&str, Vec<&str>)]) {
        let mut names = FxHashSet::default();
        for (path, exports) in senders {
            let mut parts = path.rsplit(['/', '\\']).filter_map(|it| words(it).next());
            names.extend(parts.find(|it| *it != "index"));
            names.extend(exports.iter().copied().filter(|it| *it != "default"));
        }
        let imports_one =
            |(_, imports): &mut (_, String)| words(imports).any(|it| names.contains(it));
        self.due.extend(self.others.extract_if(.., imports_one).map(|(path, _)| path));
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && !"_$-".contains(it)).filter(|it| !it.is_empty())
}

fn sources(folder: &Path, project: &Project) -> Vec<String> {
    let server = project.root.join("src");
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // Of a store's own source, only the dashboard calls it.
        let is_servers = project.framework.is_medusa()
            && entry.path().parent() == Some(&server)
            && name != "admin";
        // Within the source, such a name is a page's or a feature's.
        let is_skipped = SKIPPED_FOLDERS.contains(&&*name)
            && (name == "node_modules" || entry.path().with_file_name("package.json").exists());
        entry.depth() == 0 || !(name.starts_with('.') || is_servers || is_skipped)
    };
    let is_source = |entry: &DirEntry| {
        entry.path().extension().is_some_and(|own| ENDINGS.iter().any(|it| own == *it))
            && entry.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES)
    };
    let top = folder.to_string_lossy();
    let files =
        WalkDir::new(folder).into_iter().filter_entry(is_wanted).flatten().filter(is_source);
    let paths = files.filter_map(|it| it.into_path().into_os_string().into_string().ok());
    paths
        .filter(|it| !is_test(it, &top) && !it.ends_with(".d.ts") && !it.contains(".stories."))
        .collect()
}
