//! The files that are routes, and the path that each is served at.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use walkdir::WalkDir;

use crate::http::pattern::{Span, Token, is_word, spelled};
use crate::project::slashed;

const ENDINGS: [&str; 6] = ["ts", "tsx", "js", "jsx", "mjs", "mts"];

pub struct File {
    pub path: String,
    pub pattern: String,
    pub catch_all: Option<String>,
    /// It belongs to the Pages Router.
    pub is_page: bool,
}

/// The folder that holds `app` and `pages`. `src` counts only where the root has neither.
pub fn base(root: &Path) -> PathBuf {
    if ["app", "pages"].iter().any(|it| root.join(it).is_dir()) {
        root.into()
    } else {
        root.join("src")
    }
}

pub fn find(root: &Path) -> Result<Vec<File>> {
    let base = base(root);
    let below = |top: &str, start: &str| {
        let (top, start) = (base.join(top), base.join(start));
        let walk = start
            .symlink_metadata()
            .is_ok()
            .then(|| WalkDir::new(&start).follow_links(true).sort_by_file_name());
        let files: Result<Vec<_>, _> = walk.into_iter().flatten().collect();
        let files =
            files.with_context(|| format!("cannot list the routes in {}", start.display()))?;
        let files = files.into_iter().filter(|it| {
            it.path().extension().is_some_and(|own| ENDINGS.iter().any(|it| own == *it))
        });
        anyhow::Ok(files.filter_map(move |it| {
            let name = slashed(&it.path().strip_prefix(&top).ok()?.with_extension(""));
            Some((it.path().to_string_lossy().into_owned(), format!("/{name}")))
        }))
    };
    let handlers = below("app", "app")?.filter_map(|(path, name)| {
        let folders = name.strip_suffix("/route").filter(|it| !it.contains("/_"))?;
        let is_shown =
            |it: &&str| !(it.starts_with('(') && it.ends_with(')') || it.starts_with('@'));
        Some(forms(
            &path,
            &folders.split('/').filter(is_shown).join("/").replace("%5F", "_"),
            false,
        ))
    });
    let pages = below("pages", "pages/api")?.filter(|(_, name)| !name.ends_with(".d"));
    let pages =
        pages.map(|(path, name)| forms(&path, name.strip_suffix("/index").unwrap_or(&name), true));
    Ok(handlers.chain(pages).flatten().collect())
}

/// An optional catch-all gives two.
fn forms(path: &str, name: &str, is_page: bool) -> Vec<File> {
    let parameter = |segment: &str| {
        let inner = segment.strip_prefix('[')?.strip_suffix(']')?.trim_matches(['[', ']', '.']);
        Some(inner.replace(|it| !is_word(it), "_"))
    };
    let segment = |text| match parameter(text) {
        Some(name) => spelled(&[Token::Parameter(&name, Span::Segment, None)]),
        None => spelled(&[Token::Text(text)]),
    };
    let pattern =
        format!("/{}", name.split('/').filter(|it| !it.is_empty()).map(segment).join("/"));
    let (folder, last) = name.rsplit_once('/').unwrap_or_default();
    let catch_all = parameter(last).filter(|_| last.contains("..."));
    let without = last.starts_with("[[").then(|| forms(path, folder, is_page));
    without
        .into_iter()
        .flatten()
        .chain([File { path: path.into(), pattern, catch_all, is_page }])
        .collect()
}

/// The first file of this name, with any of the endings.
pub fn with_any_ending(folder: &Path, name: &str) -> Option<String> {
    let file =
        ENDINGS.iter().map(|it| folder.join(format!("{name}.{it}"))).find(|it| it.is_file())?;
    Some(file.to_string_lossy().into_owned())
}
